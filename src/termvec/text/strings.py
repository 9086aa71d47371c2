"""Many strings in one UTF-8 buffer, with no Python object for each."""

from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa

from termvec.runtime.arrays import kernel_array, split_by_size
from termvec.runtime.state import State, checked_array, checked_offsets, require
from termvec.runtime.threads import parallel_map

# UTF-8 never uses these two bytes, so they can stand between tokens.
SEPARATOR = 0xFF
BREAK = 0xFE

_TIES_PER_TASK = 4096
_FEW = 16  # up to this many strings, a Python loop is quicker than a call into Arrow


class Strings:
    """String i is `data[offsets[i]:offsets[i + 1]]`. Lone surrogates are kept, as three bytes each."""

    __slots__ = ("data", "offsets")

    def __init__(self, data: np.ndarray, offsets: np.ndarray) -> None:
        self.data = data
        self.offsets = offsets

    @classmethod
    def of(cls, values: Any) -> Self:
        """From a list of `str` or an Arrow string array, neither with missing values."""
        if not isinstance(values, list):
            return cls._of_arrow(values)
        if len(values) > _FEW:
            try:
                return cls._of_arrow(pa.array(values, pa.large_string(), from_pandas=False))
            except UnicodeEncodeError:
                pass
        encoded = [value.encode("utf-8", "surrogatepass") for value in values]
        offsets = np.array([0, *accumulate(map(len, encoded))], np.int64)
        return cls(np.frombuffer(bytearray().join(encoded), np.uint8), offsets)

    @classmethod
    def _of_arrow(cls, array: Any) -> Self:
        if not len(array):
            return cls.of([])
        if array.type != pa.large_string():
            array = array.cast(pa.large_string())
        if isinstance(array, pa.ChunkedArray):
            array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
        _, offset_buffer, data_buffer = array.buffers()
        offsets = np.frombuffer(offset_buffer, np.int64, len(array) + 1, 8 * array.offset)
        data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
        return cls(kernel_array(data), offsets - offsets[0])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Strings)
            and np.array_equal(self.offsets, other.offsets)
            and np.array_equal(self.data, other.data)
        )

    def to_arrow(self) -> Any:
        return pa.LargeStringArray.from_buffers(len(self), pa.py_buffer(self.offsets), pa.py_buffer(self.data))

    def to_list(self) -> list[str]:
        if len(self) > _FEW:
            try:
                return self.to_arrow().to_numpy(zero_copy_only=False).tolist()
            except (pa.ArrowException, UnicodeDecodeError):
                pass
        data = self.data[: self.offsets[-1]].tobytes()
        return [data[start:end].decode("utf-8", "surrogatepass") for start, end in pairwise(self.offsets.tolist())]

    def take(self, indices: Any) -> Self:
        return self._of_arrow(self.to_arrow().take(np.asarray(indices, np.int64)))

    def replace(self, indices: np.ndarray, values: "Strings") -> Self:
        sources = np.arange(len(self))
        sources[indices] = len(self) + np.arange(len(values))
        return self._of_arrow(pa.concat_arrays([self.to_arrow(), values.to_arrow()]).take(sources))

    def argsort(self) -> np.ndarray:
        """The order by code point. Eight bytes settle most places, and Arrow compares the rest in full."""
        import pyarrow.compute as pc

        padded = np.concatenate([self.data, np.zeros(8, np.uint8)])
        eight_bytes_at = np.ndarray(len(self.data) + 1, ">u8", padded, strides=(1,))
        surplus_bits = (64 - 8 * np.minimum(np.diff(self.offsets), 8)).astype(np.uint64)
        prefixes = eight_bytes_at[self.offsets[:-1]] >> surplus_bits << surplus_bits
        order = prefixes.argsort()
        prefixes = prefixes[order]
        tied = np.zeros(len(self), bool)
        tied[1:] = prefixes[1:] == prefixes[:-1]
        tied[:-1] |= tied[1:]
        places = tied.nonzero()[0]

        def settle(span: tuple[int, int]) -> None:
            part = places[group_starts[span[0]] : group_starts[span[1]]]
            undecided = order[part]
            order[part] = undecided[pc.array_sort_indices(self.to_arrow().take(undecided)).to_numpy()]

        group_starts = np.append(np.diff(prefixes[places], prepend=~prefixes[places[:1]]).nonzero()[0], len(places))
        parallel_map(settle, split_by_size(group_starts, _TIES_PER_TASK))
        return order

    def _to_state(self) -> State:
        return {"data": self.data, "offsets": self.offsets}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        data = checked_array(state, "data", np.uint8)
        strings = cls(data, checked_offsets(state, "offsets", len(data)))
        try:
            strings.to_arrow().validate(full=True)
        except pa.ArrowInvalid:
            require(_decodes(strings), "its text is not UTF-8")
        return strings


def _decodes(strings: Strings) -> bool:
    try:
        strings.to_list()
    except UnicodeDecodeError:
        return False
    return True
