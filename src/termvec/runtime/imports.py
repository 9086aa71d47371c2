"""Putting off an import that a library makes and termvec does not need."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


def defer_import(name: str) -> None:
    """Make `import name` do nothing until the module is used. `importlib`'s LazyLoader loads at that statement."""
    sys.modules.setdefault(name, _StandIn(name))


class _StandIn(ModuleType):
    def __getattr__(self, attribute: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), attribute)
