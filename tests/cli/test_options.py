import pytest


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("vectorize", ["--weighting", "tfdif"], "tfdif"),
        ("vectorize", ["--stem"], "language"),
        ("train", ["--language", "klingon"], "klingon"),
        ("train", ["--min-df", "1.5"], "min_df"),
        ("index", ["--strip", "htlm"], "htlm"),
    ],
)
def test_a_bad_value_is_refused_before_the_file_is_read(run, tmp_path, command, options, message):
    (tmp_path / "empty.csv").touch()
    output = "out.npz" if command == "vectorize" else "out.tv"
    assert message in run(command, "empty.csv", *options, "-o", output, status=1).err
