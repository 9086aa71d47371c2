"""Names for outputs that the user did not name."""

import itertools
import os
from pathlib import Path


def unused_path(name: str) -> Path:
    """`name`, or if something already has it, the first that is free of name-2, name-3..."""
    path = Path(name)
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(option for option in itertools.chain([path], numbered) if not os.path.lexists(option))
