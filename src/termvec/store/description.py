"""What a model file holds, in words."""

import os
import reprlib
from collections.abc import Iterator
from typing import Any

from termvec.store.model_file import load_with_version

_BRIEF = reprlib.Repr()
_BRIEF.maxlist = 20
_BRIEF.maxstring = _BRIEF.maxother = 200


def describe(path: str | os.PathLike[str]) -> dict[str, str]:
    """Labelled lines about a model file, which is loaded and so checked in full."""
    model, version = load_with_version(path)
    lines = {
        "model": type(model).__name__,
        "saved by": f"termvec {version}",
        "size": f"{os.path.getsize(path):,} bytes",
    }
    return lines | dict(_facts(model))


def _facts(model: Any) -> Iterator[tuple[str, str]]:
    if hasattr(model, "get_params"):
        yield from ((name, _BRIEF.repr(value)) for name, value in model.get_params(deep=False).items())
