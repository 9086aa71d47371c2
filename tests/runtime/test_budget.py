import pytest

from termvec.runtime.budget import budget_bytes
from termvec.runtime.errors import InputError


@pytest.mark.parametrize(
    ("size", "expected"), [("1GB", 10**9), (" 512 MiB", 2**29), ("1.5g", 15 * 10**8), ("2000000", 2e6), (10**7, 10**7)]
)
def test_sizes(size, expected):
    assert budget_bytes(size) == expected


@pytest.mark.parametrize("size", ["", "lots", "-1GB", "1XB", "512", 512, True, 0.5, "1,5GB"])
def test_what_is_no_budget(size):
    with pytest.raises(InputError, match="such as"):
        budget_bytes(size)
