"""What a model gives to be saved, and the checks on what it gets back.

A class that can be saved has `_to_state(self) -> State` and a class method `_from_state(cls, state)`.
A state holds JSON values, tuples, NumPy arrays and other such objects, nested in dicts and lists. Kernels check no
bounds, so `_from_state` verifies every shape and index that one of them will rely on.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from termvec.runtime.errors import ModelFileError

State = dict[str, Any]


def require(condition: Any, what: str) -> None:
    if not condition:
        raise ModelFileError(f"The model file is damaged: {what}. Save the model again.")


def checked_array(
    state: State,
    name: str,
    dtype: DTypeLike,
    shape: tuple[int | None, ...] = (None,),
    within: range | None = None,
) -> np.ndarray:
    """The array `state[name]`, verified to have this type and shape (None is any length) and values `within`."""
    array: Any = state.get(name)
    require(isinstance(array, np.ndarray) and array.dtype == dtype, f"{name} is not an array of {np.dtype(dtype)}")
    fits = array.ndim == len(shape) and all(want in (None, got) for want, got in zip(shape, array.shape, strict=True))
    require(fits, f"{name} has the wrong shape")
    if within is not None and array.size:
        require(within.start <= array.min() and array.max() < within.stop, f"{name} holds a value out of range")
    return array


def checked_offsets(state: State, name: str, end: int) -> np.ndarray:
    """The int64 array `state[name]`, verified to rise from 0 to `end`."""
    offsets = checked_array(state, name, np.int64)
    rises = len(offsets) and offsets[0] == 0 and offsets[-1] == end and (offsets[1:] >= offsets[:-1]).all()
    require(rises, f"{name} is out of order")
    return offsets
