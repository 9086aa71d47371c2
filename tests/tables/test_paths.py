import errno
import os
import stat

import pytest

from termvec.runtime.errors import InputError
from termvec.tables.paths import atomic_write, check_outputs


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "full")])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(saved, tmp_path, failure):
    path = saved("old")
    with pytest.raises(type(failure)) as raised, atomic_write(path) as temporary:
        temporary.write_text("half")
        raise failure
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    assert getattr(raised.value, "filename", str(path)) == str(path)


def test_a_replaced_file_keeps_its_mode_and_its_links(saved, tmp_path):
    path, link = saved("old"), tmp_path / "link.csv"
    path.chmod(0o600)
    link.symlink_to(path)
    with atomic_write(link) as temporary:
        temporary.write_text("new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode), link.is_symlink()) == ("new", 0o600, True)


def test_a_named_pipe_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with atomic_write(pipe) as target:
        assert target == pipe
    assert pipe.is_fifo()


def test_an_output_never_replaces_an_input(saved, tmp_path):
    path = saved("text", "data/a.csv")
    (tmp_path / "soft.csv").symlink_to(path)
    os.link(path, tmp_path / "hard.csv")
    for output in path, tmp_path / "data/../data/a.csv", tmp_path / "soft.csv", tmp_path / "hard.csv":
        with pytest.raises(InputError, match="is an input"):
            check_outputs(output, inputs=[path])
    for source in tmp_path / "data", tmp_path / "data/*.csv":
        with pytest.raises(InputError, match="is an input"):
            check_outputs(table=path, inputs=[None, source])
    check_outputs(tmp_path / "data/b.csv", None, table="-", inputs=[path, "not/a-file"])


def test_bad_outputs_are_refused(tmp_path):
    for outputs, message in [
        ([tmp_path], "is a folder"),
        ([tmp_path / "missing/a.csv"], "there is no folder"),
        ([tmp_path / "a", tmp_path / "a"], "Two outputs"),
        (["-"], "cannot go to standard output"),
    ]:
        with pytest.raises(InputError, match=message):
            check_outputs(*outputs)
    for table in tmp_path / "a.xlsx", "-.doc":
        with pytest.raises(InputError, match="End it in .csv"):
            check_outputs(table=table)
