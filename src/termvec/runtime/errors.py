"""Errors and warnings that are about the user's input. Each message names the cause and the remedy."""

import importlib
import sys
import warnings
from numbers import Integral
from types import ModuleType
from typing import Any


class InputError(ValueError):
    """The documents, a file or an option cannot be used as given."""


class InputTypeError(InputError, TypeError):
    """The input is the wrong kind of object."""


class ModelFileError(InputError):
    """A model file is damaged, foreign or too new."""


class TermvecWarning(UserWarning):
    """The work went on, but the input may not be what was meant."""


def warn(message: str) -> None:
    """Give a TermvecWarning that points at the user's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("termvec.", "sklearn.", "functools")):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, TermvecWarning, stacklevel=level)


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_integer(name: str, value: Any, lowest: int, highest: int | None = None) -> None:
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_integer or value < lowest or (highest is not None and value > highest):
        span = f"of at least {lowest:,}" if highest is None else f"from {lowest:,} to {highest:,}"
        raise InputError(f"{name} must be a whole number {span}; got {value!r}.")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that one of termvec's extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f'This feature needs {module}. Install it with: pip install "termvec[{extra}]" '
            f'(in a clone of termvec: pip install ".[{extra}]").'
        ) from error
