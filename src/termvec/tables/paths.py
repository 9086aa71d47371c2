"""Finding input files, and writing output files whole or not at all."""

import contextlib
import glob
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from termvec.runtime.errors import InputError

PathLike = str | os.PathLike[str]

STANDARD_STREAM = "-"
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
MATRIX_SUFFIXES = (".npz", ".mtx", ".svm", ".svmlight", ".libsvm", ".parquet")


def expand(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """The paths in order. One that is not the name of a file is tried as a pattern, such as `parts/*.csv`."""
    found: list[Path] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if not (named := _named_by(path)):
            name = os.fspath(path)
            hint = " For a text itself, pipe it in and give - as the file." if " " in name else ""
            raise InputError(f"There is no file '{name}'. Check its name, and the folder you are in.{hint}")
        found += named
    return found


def _named_by(path: PathLike) -> list[Path]:
    name = os.path.expanduser(path)
    if name == STANDARD_STREAM or os.path.exists(name):
        return [Path(name)]
    return sorted(map(Path, glob.glob(name, recursive=True)), key=natural_order)


def natural_order(path: Path) -> tuple[list[str], str]:
    """A sort key that puts part-2 before part-10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts], str(path)


def is_standard_output(path: PathLike | None) -> bool:
    """None and `-` stand for standard output, and `-.jsonl` for standard output in that format."""
    return path is None or os.path.splitext(path)[0] == STANDARD_STREAM


def beside(matrix: PathLike, kind: str) -> Path:
    """Where a matrix's "terms" or "labels" go: vectors.terms.txt for vectors.npz."""
    return Path(matrix).with_suffix(f".{kind}.txt")


def check_suffix(path: PathLike, suffixes: Collection[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        raise InputError(f"The name {os.fspath(path)} gives no format to write. End it in {', '.join(suffixes)}.")
    return suffix


def check_outputs(
    *outputs: PathLike | None, inputs: Iterable[PathLike | None] = (), table: PathLike | None = None
) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would replace an input or each other.

    `table` is one more output, bound for `write_table`. None is ignored everywhere.
    """
    if table is not None and str(table) != STANDARD_STREAM:
        check_suffix(table, TABLE_SUFFIXES)
    if not is_standard_output(table):
        outputs = (table, *outputs)
    sources = [source for path in inputs if path is not None for source in _named_by(path)]
    taken = set()
    for output in (Path(path) for path in outputs if path is not None):
        target = _writable_target(output)
        if target in taken:
            raise InputError(f"Two outputs would both be written to {output}. Give each a name of its own.")
        taken.add(target)
        if target.is_file() and any(_holds(source, target) for source in sources):
            raise InputError(f"{output} is an input, and writing to it would destroy it. Choose another name.")


@contextlib.contextmanager
def atomic_write(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write to, which takes the place of `path` only if the block finishes."""
    target = _writable_target(Path(path))
    if target.exists() and not target.is_file():
        yield Path(path)  # a device or a named pipe is written through, never replaced
        return
    temporary = target.with_name(f".termvec-{os.urandom(6).hex()}{target.suffix[:16]}")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)  # first, so that a private file's contents stay private throughout
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            raise OSError(error.errno, os.strerror(error.errno), os.fspath(path)) from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


def _writable_target(path: Path) -> Path:
    if is_standard_output(path):
        raise InputError("This output cannot go to standard output. Give it a file name.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():
        return path
    target = path.expanduser().resolve()
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError(f"Cannot write {path}: permission denied. Choose another name or folder.")
    return target


def _holds(source: Path, target: Path) -> bool:
    """Whether reading `source` reads the file `target`."""
    if str(source) == STANDARD_STREAM:
        return os.path.samestat(os.fstat(0), target.stat())
    return any(map(source.samefile, (target, *target.parents)))
