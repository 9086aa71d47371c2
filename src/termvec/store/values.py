"""Models as JSON and arrays, and back. Each JSON object here has one key, which names the kind of value."""

import re
from collections.abc import KeysView, Mapping, ValuesView
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from termvec.runtime.errors import InputError
from termvec.runtime.state import State, require
from termvec.store.container import ARRAY_TYPES
from termvec.store.registry import find_class, is_listed

_PLAIN = {type(None), bool, int, float, str}
_UNFITTED = "unfitted"
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}


class Encoder:
    """Collects `objects`, each as [class name, state] after those it holds, and the `arrays` that they refer to."""

    def __init__(self) -> None:
        self.objects: list[list[Any]] = []
        self.arrays: list[np.ndarray] = []
        self._met: dict[int, tuple[Any, Any]] = {}  # holding each value keeps its id from being reused
        self._depth_in_params = 0  # only a parameter may be unfitted: it is the pattern for a fitted copy

    def encode(self, value: Any, where: str) -> Any:
        """`where` names the value for the user, should it have to be refused."""
        if type(value) in _PLAIN:
            return value
        if id(value) not in self._met:
            self._met[id(value)] = value, self._encode_new(value, where)
        return self._met[id(value)][1]

    def _encode_new(self, value: Any, where: str) -> Any:
        if is_listed(value):
            self.objects.append([type(value).__name__, self._encode_state(value)])
            return {"object": len(self.objects) - 1}
        match value:
            case np.generic():
                return {"scalar": self._encode_array(np.asarray(value), where)}
            case np.dtype() if ARRAY_TYPES.fullmatch(value.str):
                return {"dtype": value.str}
            case type() if value in (bool, int, float) or issubclass(value, np.bool_ | np.integer | np.floating):
                return {"type": self.encode(np.dtype(value), where)}
            case list() | range() | KeysView() | ValuesView():
                return self._encode_all(value, where)
            case tuple():
                return {"tuple": self._encode_all(value, where)}
            case set() | frozenset():  # sorted, so that a model always gives the same bytes
                kind = "set" if isinstance(value, set) else "frozenset"
                return {kind: self._encode_all(sorted(value, key=repr), where)}
            case Mapping():
                return {"dict": [self._encode_all(value, where), self._encode_values(value, where)]}
            case bytes():
                return {"bytes": value.hex()}
            case PurePath():
                return {"path": value.as_posix()}
            case re.Pattern():
                return {"regex": [self.encode(value.pattern, where), value.flags]}
        if hasattr(value, "__array__") and not callable(value):
            return self._encode_array(np.asarray(value), where)
        raise _refusal(value, where)

    def _encode_state(self, model: Any) -> dict[str, Any]:
        name = type(model).__name__
        try:
            state = {"steps": model.steps} if name == "Pipeline" else model._to_state()
        except AttributeError as error:  # NotFittedError is one
            if any(attribute.endswith("_") for attribute in vars(model)):
                raise
            if not self._depth_in_params:
                raise InputError(f"This {name} has not been fitted. Call fit before saving it.") from error
            state = {_UNFITTED: model.get_params(deep=False)}
        encoded = {}
        for key, item in state.items():
            are_params = key in ("params", _UNFITTED)
            self._depth_in_params += are_params
            encoded[key] = self.encode(item, name if are_params else f"{name}.{key}")
            self._depth_in_params -= are_params
        return encoded

    def _encode_all(self, items: Any, where: str) -> list[Any]:
        if set(map(type, items)) <= _PLAIN:  # a long list of words costs no call for each
            return list(items)
        return [self.encode(item, where) for item in items]

    def _encode_values(self, mapping: Mapping[Any, Any], where: str) -> list[Any]:
        return [item if type(item) in _PLAIN else self.encode(item, f"{where}.{key}") for key, item in mapping.items()]

    def _encode_array(self, array: np.ndarray, where: str) -> Any:
        if array.dtype.kind in "OT":
            return {"items": [self._encode_all(array.ravel().tolist(), where), array.shape]}
        dtype = array.dtype.newbyteorder("<")
        if not ARRAY_TYPES.fullmatch(dtype.str):
            raise InputError(f"Cannot save {where}: a model file holds no {array.dtype}. Use plain numbers or text.")
        self.arrays.append(np.asarray(array, dtype, order="C"))
        return {"array": len(self.arrays) - 1}


def _refusal(value: Any, where: str) -> InputError:
    if callable(value):
        return InputError(
            f"Cannot save {where}: it is a function ({getattr(value, '__name__', type(value).__name__)}), and a model "
            "file holds only data, so that opening one never runs code. Use built-in options instead, apply the "
            "function to the documents beforehand, or use pickle for files that you alone will open."
        )
    kind = f"{type(value).__module__}.{type(value).__qualname__}"
    return InputError(
        f"Cannot save {where}: it holds a {kind}, and a model file holds only termvec's own models and plain data. "
        "Replace it, or use pickle for files that you alone will open."
    )


class Decoder:
    """Rebuilds what an `Encoder` collected. A malformed value may raise any exception."""

    def __init__(self, arrays: list[np.ndarray]) -> None:
        self._arrays = arrays
        self._objects: list[Any] = []

    def build(self, name: str, encoded_state: dict[str, Any]) -> Any:
        """The next object, which may refer to the earlier ones."""
        state = {key: self._decode(item) for key, item in encoded_state.items()}
        if name == "Pipeline":
            model = _build_pipeline(state)
        elif _UNFITTED in state:
            require(hasattr(find_class(name), "fit"), f"a {name} cannot be unfitted")
            model = find_class(name)(**state[_UNFITTED])
        else:
            model = find_class(name)._from_state(state)
        self._objects.append(model)
        return model

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return value if set(map(type, value)) <= _PLAIN else [self._decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        [(kind, content)] = value.items()
        content = self._decode(content)
        match kind:
            case "object":
                return self._objects[content]
            case "array":
                return self._arrays[content]
            case "scalar":
                return content[()]
            case "items":
                return np.fromiter(content[0], object).reshape(content[1])
            case "dict":
                return dict(zip(*content, strict=True))
            case "dtype":
                require(ARRAY_TYPES.fullmatch(content), "it names an unknown type")
                return np.dtype(content)
            case "type":
                return content.type
            case "bytes":
                return bytes.fromhex(content)
            case "path":
                return Path(content)
            case "regex":
                return re.compile(*content)
        return _COLLECTIONS[kind](content)


def _build_pipeline(state: State) -> Any:
    """Only the steps are kept: a Pipeline's `memory` names a folder of pickles, which it would open."""
    steps = [(name, step) for name, step in state["steps"]]
    are_models = all(is_listed(step) or step in (None, "passthrough") for _, step in steps)
    require(steps and are_models and all(isinstance(name, str) for name, _ in steps), "a Pipeline's steps are wrong")
    return find_class("Pipeline")(steps)
