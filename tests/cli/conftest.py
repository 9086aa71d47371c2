import pytest

from termvec.cli.app import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run a command in an empty folder, check its exit status, and return what it printed as `.out` and `.err`."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, status=0):
        capsys.readouterr()
        actual = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert actual == status, printed.err
        assert "fault in termvec" not in printed.err
        return printed

    return run_command
