import os
import signal
import subprocess
import sys
import warnings

import pandas as pd
import pytest

import termvec
from termvec.cli import terms
from termvec.cli.app import COMMANDS, main
from termvec.cli.printing import deliver, say
from termvec.runtime.errors import InputError
from termvec.runtime.threads import thread_count


@pytest.fixture
def command(monkeypatch):
    """Make `termvec terms` run this function."""

    def replace(work):
        monkeypatch.setattr(terms, "terms", lambda: work())

    return replace


def test_help_loads_no_numerical_library():
    program = "import sys; from termvec.cli.app import main; main(['--help']); print(*sys.modules)"
    words = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert set(COMMANDS) <= set(words)
    assert not {"numpy", "pyarrow", "rich"} & set(words)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(run, name):
    assert f"Usage: termvec {name}" in run(name, "--help").out


def test_usage_marks_repeated_and_optional_arguments_once(run):
    assert run("predict", "--help").out.startswith("Usage: termvec predict [OPTIONS] MODEL FILE...\n")
    assert run("search", "--help").out.startswith("Usage: termvec search [OPTIONS] INDEX [QUERY]...\n")


def test_version_and_a_mistyped_command(run):
    assert run("--version").out == f"termvec {termvec.__version__}\n"
    assert "No such command" in run("vectorise", status=2).err


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (InputError("Use \x1b[31m."), 1, "Error: Use \\x1b[31m.\n"),
        (OSError(28, "No space left on device", "a.csv"), 1, "Error: a.csv: No space left on device.\n"),
        (MemoryError(), 1, "ran out of memory"),
        (KeyError("x"), 1, "TERMVEC_TRACEBACK=1"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_failure_is_a_clean_line(command, capsys, error, status, message):
    def fail():
        raise error

    command(fail)
    assert main(["terms"]) == status
    printed = capsys.readouterr().err
    assert message in printed and "Traceback" not in printed


def test_being_terminated_unwinds_like_ctrl_c(command, run):
    command(lambda: signal.raise_signal(signal.SIGTERM))
    run("terms", status=130)


def test_warnings_and_threads(command, run):
    command(lambda: warnings.warn(f"{thread_count()} threads", stacklevel=1))
    assert run("terms", "--threads", 7).err == "Warning: 7 threads\n"
    assert "from 1 to" in run("terms", "--threads", 0, status=1).err


def test_a_closed_pipe_ends_quietly():
    program = "from termvec.cli import app, terms; terms.terms = lambda: print('x'); app.main(['terms'])"
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-c", program], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""


def test_markup_and_escape_codes_are_printed_as_text(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    hostile = "[red]:smile:\x1b]0;title\x07"
    deliver(pd.DataFrame({hostile: [hostile] * 201, "score": 0.12345}), None)
    say(hostile)
    printed = capsys.readouterr()
    shown = "[red]:smile:\\x1b]0;title\\x07"
    assert (printed.out.count(shown), printed.out.count("0.123"), printed.err.count(shown)) == (201, 200, 1)
    assert "first 200 of 201 rows" in printed.err


def test_a_table_too_wide_for_the_screen_loses_no_column(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    deliver(pd.DataFrame({"prediction": ["sport"]} | {f"probability_{label}": 0.125 for label in range(8)}), None)
    printed = capsys.readouterr().out
    assert "sport" in printed and printed.count("0.125") == 8
    assert all(f"probability_{label}" in printed for label in range(8))


def test_a_character_that_the_terminal_lacks_is_spelled_out():
    program = r"from termvec.cli import app, terms; terms.terms = lambda: print('caf\xe9'); app.main()"
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([sys.executable, "-c", program, "terms"], env=ascii_only, capture_output=True)
    assert done.stdout.strip() == rb"caf\xe9"
