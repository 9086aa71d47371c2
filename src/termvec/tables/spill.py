"""Temporary files of columns, in Arrow's format."""

import uuid
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from termvec.runtime.arrays import kernel_array
from termvec.runtime.errors import InputError
from termvec.runtime.executor import spilling_to


def spill(path: Path, columns: Any) -> None:
    """Write a table, or a dict of equally long arrays. A task that runs twice leaves the file's readers unharmed."""
    table, partial = pa.table(columns), path.with_name(uuid.uuid4().hex)
    with spilling_to(path.parent.parent):
        with pa.OSFile(str(partial), "wb") as file, pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table)
        partial.replace(path)


def unspill(path: Path) -> pa.Table:
    """What `spill` wrote, memory-mapped."""
    try:
        with pa.memory_map(str(path)) as file:
            return pa.ipc.open_file(file).read_all()
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"The temporary file {path} is gone or damaged ({error}). Run again, with a folder that nothing else "
            "cleans in TMPDIR or --temp-dir."
        ) from error


def spill_array(path: Path, array: np.ndarray) -> None:
    spill(path, {"values": array})


def unspill_array(path: Path) -> np.ndarray:
    """It must not be written to."""
    return kernel_array(unspill(path)["values"].to_numpy())
