"""Memory budgets, as users write them."""

import re
from numbers import Integral
from typing import Any

from termvec.runtime.errors import InputError
from termvec.runtime.memory import available_memory

SMALLEST_BUDGET = 10**6

_SIZE = re.compile(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", re.IGNORECASE)


def default_budget() -> int:
    return max(available_memory() // 2, SMALLEST_BUDGET)


def budget_bytes(max_memory: Any) -> int:
    """The bytes in a size such as "1GB", "512 MiB", "1.5g" or 10**9."""
    size = int(max_memory) if isinstance(max_memory, Integral) else 0
    if isinstance(max_memory, str) and (found := _SIZE.fullmatch(max_memory.strip())):
        number, prefix, is_binary = found.groups()
        size = int(float(number) * (1024 if is_binary else 1000) ** " kmgt".index((prefix or " ").lower()))
    if size < SMALLEST_BUDGET:
        raise InputError(f'max_memory must be a size of at least 1MB, such as "500MB" or "2GB"; got {max_memory!r}.')
    return size
