"""Saving a model to one file that holds only data, and loading it."""

import os
from pathlib import Path
from typing import Any

from termvec import __version__
from termvec.runtime.errors import InputError, InputTypeError, ModelFileError
from termvec.store.container import MAGIC, read_container, write_container
from termvec.store.registry import MODULES, is_listed
from termvec.store.values import Decoder, Encoder
from termvec.tables.paths import atomic_write


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model to a file, whole or not at all.

    Parameters
    ----------
    model : any termvec model, or a scikit-learn Pipeline of them
        One that holds a function of yours, such as a tokenizer, is refused: the file holds no code.
    path : str or path
        The file to write or replace. By custom its name ends in `.tv`.
    """
    if not is_listed(model):
        raise InputTypeError(
            f"Cannot save a {type(model).__module__}.{type(model).__qualname__}. "
            "Call save(model, path) with one of termvec's own models or a Pipeline of them."
        )
    encoder = Encoder()
    encoder.encode(model, "the model")
    with atomic_write(path) as temporary, open(temporary, "wb") as file:
        write_container(file, {"termvec": __version__, "objects": encoder.objects}, encoder.arrays)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` wrote. No code in the file is run, and large arrays are memory-mapped.

    Parameters
    ----------
    path : str or path
        A damaged, foreign or newer file raises `ModelFileError`, a kind of `ValueError`.
    """
    return load_with_version(path)[0]


def load_with_version(path: str | os.PathLike[str]) -> tuple[Any, str]:
    """The model, and the version of termvec that saved it."""
    file = Path(path).expanduser()
    try:
        header, arrays = read_container(file)
        decoder, version = Decoder(arrays), str(header["termvec"])
        if unknown := [name for name, _ in header["objects"] if name not in MODULES]:
            raise ModelFileError(
                f"It holds a {unknown[0]!r} from termvec {version!r}, which termvec {__version__} does not know. "
                "Upgrade termvec."
            )
        return [decoder.build(name, state) for name, state in header["objects"]][-1], version
    except ImportError:  # a missing extra, whose message says what to install
        raise
    except OSError as error:
        raise ModelFileError(f"Cannot load {path}: {error.strerror or error}. Check the path.") from error
    except InputError as error:
        raise ModelFileError(f"Cannot load {path}. {error}") from error
    except Exception as error:
        raise ModelFileError(
            f"Cannot load {path}. The model file is damaged ({type(error).__name__}). Save the model again."
        ) from error


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Whether this is a file that starts as a model does, damaged or not."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC
