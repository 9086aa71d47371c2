"""Write reference.md from the commands' options and the docstrings: `python docs/reference.py`."""

import importlib
import inspect
import re
from collections import defaultdict
from pathlib import Path

import typer

import termvec as tv
from termvec.cli.app import COMMANDS
from termvec.cli.groups import as_command

INTRODUCTION = """# Reference

This page is made by `python docs/reference.py`. `termvec COMMAND --help` and Python's `help` say the same.
The classes of `termvec.sklearn` take [scikit-learn's parameters](migrating.md).
"""
# Members that other modules use, but that users need not rely on.
INTERNAL = {"assemble", "documents", "excerpt", "require_same", "scan", "shape", "spellings", "with_phrases"}


def cell(text):
    return " ".join((text or "").split()).replace("|", "\\|")


def commands():
    """Each command with its own options, then the options that several share."""
    parsed, users = {}, defaultdict(list)
    for name in COMMANDS:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(name)(as_command(getattr(importlib.import_module(f"termvec.cli.{name}"), name)))
        parsed[name] = typer.main.get_command(app)
        for option in parsed[name].params:
            flags = " ".join([*option.opts, *option.secondary_opts]) if option.param_type_name == "option" else ""
            users[f"| `{f'{flags} {option.metavar or str()}'.strip() or option.name}` | {cell(option.help)} |"].append(
                name
            )
    header = "\n| Option | Meaning |\n|---|---|"
    yield "## Commands"
    for name, command in parsed.items():
        yield f"\n### `termvec {name}`\n\n{inspect.cleandoc(command.help)}"
        if own := [row for row, names in users.items() if name in names and len(names) < 4]:
            yield from (header, *own)
    shared = defaultdict(list)
    for row, names in users.items():
        if len(names) >= 4:
            shared[tuple(names)].append(row)
    yield "\n## Shared options"
    for names, rows in shared.items():
        yield f"\nIn {'every command' if len(names) == len(COMMANDS) else ', '.join(f'`{name}`' for name in names)}:"
        yield from (header, *rows)


def signature(function):
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return str(inspect.Signature([parameter for parameter in parameters if parameter.name != "self"]))


def library():
    yield "\n## Python"
    for name in tv.__all__:
        item = getattr(tv, name)
        text = re.split(r"\nExamples\n-+\n|\n>>> ", inspect.getdoc(item))[0].strip()
        parameters = "" if item is tv.InputError else signature(item)
        yield f"\n### `tv.{name}`\n\n```text\ntv.{name}{parameters}\n\n{text}\n```"
        members = inspect.getmembers(item) if inspect.isclass(item) else []
        rows = []
        for member, value in members:
            function = value.fget if isinstance(value, property) else getattr(value, "func", value)
            function = inspect.unwrap(function) if callable(function) else None
            is_ours = str(getattr(function, "__module__", "")).startswith("termvec")
            if member.startswith(("_", "set_")) or member in INTERNAL or not is_ours:
                continue
            call = signature(value) if callable(value) else ""
            summary = (function.__doc__ or "").partition("\n\n")[0]
            rows.append(f"| `{member}{cell(call)}` | {cell(summary)} |")
        if rows:
            yield from ("\n| Member | Meaning |\n|---|---|", *rows)


def page():
    return "\n".join([INTRODUCTION, *commands(), *library()]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8")
