"""The `termvec` command: finds the subcommand, runs it, and turns what goes wrong into one clean line."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import termvec
from termvec.cli.groups import as_command
from termvec.cli.printing import say
from termvec.runtime.errors import InputError
from termvec.runtime.imports import defer_import

# The command NAME is the function NAME in termvec/cli/NAME.py. Only the one that is asked for gets imported.
COMMANDS = {
    "vectorize": "Turn texts into a matrix of vectors.",
    "terms": "List the most frequent words or n-grams.",
    "embed": "Train word vectors.",
    "neighbors": "List the words nearest to a word.",
    "index": "Build a search index of texts.",
    "search": "Search an index.",
    "match": "Join two lists on similar spellings, or find near-duplicates.",
    "cluster": "Group texts by topic.",
    "train": "Train a classifier, and score it on held-out rows.",
    "predict": "Label texts with a trained classifier.",
    "compare": "Find which representation classifies your texts best.",
    "info": "Describe a saved model.",
    "demo": "Run the main jobs on a bundled sample.",
    "warmup": "Compile every kernel ahead of time.",
}

FAILED, INTERRUPTED = 1, 130
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    if arguments is None:
        arguments = sys.argv[1:]
        # The process is ours. Looking for garbage among the libraries' objects, as they load and at exit, finds none.
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        defer_import("scipy.stats")  # scikit-learn imports it, which would be a third of a small job
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack some of a text's characters
    arguments = list(arguments)
    # Being asked to stop unwinds like Ctrl-C, so that unfinished files are removed.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            typer.main.get_command(_application(arguments)).main(arguments, prog_name="termvec")
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("TERMVEC_TRACEBACK"):
            raise
        say(f"Error: {_explain(error)}")
    finally:
        signal.signal(signal.SIGTERM, previous)
    return FAILED


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """The arguments as their metavars spell them. Typer would add marks of its own, as in {FILE...}..."""
        arguments = [parameter for parameter in self.params if parameter.param_type_name == "argument"]
        return ["[OPTIONS]", *(str(argument.metavar) for argument in arguments)]


def _application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        help=termvec.__doc__,
        epilog="Run termvec COMMAND --help for a command's options.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120},
    )
    app.callback()(_options)
    chosen = next((argument for argument in arguments if not argument.startswith("-")), None)
    for name, summary in COMMANDS.items():
        if name == chosen:
            app.command(name, cls=_Command)(as_command(getattr(import_module(f"termvec.cli.{name}"), name)))
        else:
            app.command(name, short_help=summary)(lambda: None)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"termvec {termvec.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    say(f"Warning: {message}")


def _explain(error: Exception) -> str:
    if isinstance(error, InputError | ImportError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Use fewer rows, shorter --ngrams or a higher --min-df."
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    return f"{type(error).__name__}: {error}\nThis is a fault in termvec. Set TERMVEC_TRACEBACK=1 to see where."
