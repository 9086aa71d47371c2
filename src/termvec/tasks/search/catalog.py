"""The ids and texts of an index's documents. A removed document keeps its row until the index is compacted."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np

from termvec.runtime.errors import InputError, InputTypeError
from termvec.runtime.memory import with_room
from termvec.runtime.state import State, checked_array, require
from termvec.text.documents import Documents
from termvec.text.strings import Strings


class Catalog:
    def __init__(self) -> None:
        self.n_rows = self.n_alive = 0
        self._ids = np.empty(0, np.int64)  # of objects, once an id is a string
        self._alive = np.empty(0, bool)
        self._next_id = 0
        self._row_by_id: dict[Any, int] | None = None  # searching does without it
        self._batches: list[Documents | Strings] = []
        self._batch_starts: list[int] = []

    @property
    def alive(self) -> np.ndarray:
        return self._alive[: self.n_rows]

    def new_ids(self, ids: Any, count: int) -> np.ndarray:
        """Checked ids for `count` new documents. By default they follow the greatest integer id so far."""
        checked = _as_ids(range(self._next_id, self._next_id + count) if ids is None else ids)
        if len(checked) != count:
            raise InputError(f"There are {count:,} documents and {len(checked):,} ids. Give one id for each document.")
        if ids is not None:
            taken, seen = self._rows(), set()
            for id in checked.tolist():
                if id in taken:
                    raise InputError(f"The id {id!r} is already in the index. To replace a document, remove it first.")
                if id in seen:
                    raise InputError(f"The id {id!r} is given to more than one document. Make the ids unique.")
                seen.add(id)
        return checked

    def add(self, ids: np.ndarray, texts: Documents | Strings) -> None:
        rows = range(self.n_rows, self.n_rows + len(ids))
        self._ids = with_room(self._ids.astype(np.result_type(self._ids, ids), copy=False), rows.stop)
        self._alive = with_room(self._alive, rows.stop)
        self._ids[rows.start : rows.stop], self._alive[rows.start : rows.stop] = ids, True
        numbers = [id for id in ids if isinstance(id, int)] if ids.dtype == object else ids
        self._next_id = max(self._next_id, int(np.max(numbers, initial=-1)) + 1)
        if self._row_by_id is not None:
            self._row_by_id.update(zip(ids.tolist(), rows, strict=True))
        self._batches.append(texts)
        self._batch_starts.append(rows.start)
        self.n_rows, self.n_alive = rows.stop, self.n_alive + len(ids)

    def remove(self, rows: np.ndarray) -> None:
        """`rows` are distinct and alive."""
        for id in self._ids[rows].tolist():
            del self._rows()[id]
        self._alive[rows] = False
        self.n_alive -= len(rows)

    def rows_of(self, ids: Any) -> np.ndarray:
        rows = self._rows()
        try:
            return np.array([rows[id] for id in _as_ids(ids).tolist()], np.int64)
        except KeyError as error:
            example = f" Its ids look like {next(iter(rows))!r}." if rows else ""
            raise InputError(f"The index has no document with the id {error.args[0]!r}.{example}") from None

    def __contains__(self, id: Any) -> bool:
        return id in self._rows()

    def ids_at(self, rows: np.ndarray) -> np.ndarray:
        return self._ids[rows]

    def texts_at(self, rows: np.ndarray) -> list[str]:
        texts = np.empty(len(rows), object)
        owners = np.searchsorted(self._batch_starts, rows, side="right") - 1
        order = np.argsort(owners, kind="stable")
        for places in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(rows) else ():
            owner = owners[places[0]]
            batch, own = self._batches[owner], rows[places] - self._batch_starts[owner]
            texts[places] = batch.take(own).to_list() if isinstance(batch, Strings) else batch[own].texts()
        return texts.tolist()

    def _rows(self) -> dict[Any, int]:
        if self._row_by_id is None:
            rows = np.flatnonzero(self.alive)
            self._row_by_id = dict(zip(self._ids[rows].tolist(), rows.tolist(), strict=True))
        return self._row_by_id

    def state(self) -> State:
        """Of the living documents alone."""
        rows = np.flatnonzero(self.alive)
        ids: Any = self._ids[rows]
        if ids.dtype == object:
            ids = Strings.of(ids.tolist()) if all(isinstance(id, str) for id in ids) else ids.tolist()
        return {"ids": ids, "next_id": self._next_id, "texts": Strings.of(self.texts_at(rows))}

    @classmethod
    def from_state(cls, state: State) -> Self:
        catalog, ids, texts = cls(), state["ids"], state["texts"]
        if isinstance(ids, np.ndarray):
            ids = checked_array(state, "ids", np.int64)
        else:
            ids = _as_ids(ids.to_list() if isinstance(ids, Strings) else ids)
        require(isinstance(texts, Strings) and len(texts) == len(ids), "the ids and the texts differ in number")
        catalog._next_id = int(state["next_id"])
        catalog.add(ids, texts)
        return catalog


def _as_ids(ids: Any) -> np.ndarray:
    """One id or several, as int64 if all are integers and otherwise as objects."""
    try:
        if isinstance(ids, range):
            return np.arange(ids.start, ids.stop, ids.step, dtype=np.int64)
        given = _as_list(ids)
        if set(map(type, given)) - {int, str}:
            given = [_as_id(id) for id in given]
        return np.array(given, object if any(isinstance(id, str) for id in given) else np.int64)
    except OverflowError:
        raise InputError("An id is too large for 64 bits. Give the ids as strings.") from None


def _as_list(ids: Any) -> list[Any]:
    for method in ("to_pylist", "to_list"):
        if hasattr(ids, method):
            return getattr(ids, method)()
    ids = ids.tolist() if isinstance(ids, np.ndarray) else ids
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else [ids]


def _as_id(id: Any) -> int | str:
    if isinstance(id, str):
        return str(id)
    # pandas turns a row's integers into floats when it also holds a score.
    if (isinstance(id, Integral) and not isinstance(id, bool)) or (isinstance(id, float) and id.is_integer()):
        return int(id)
    raise InputTypeError(f"An id must be a string or a whole number, and none may be missing; got {id!r:.60}.")
