import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "use",
    [
        "rankdata = scipy.stats.rankdata",
        "from scipy.stats import rankdata",
        "import scipy.stats.mstats; rankdata = scipy.stats.mstats.rankdata",
    ],
)
def test_a_deferred_module_loads_when_used(use):
    program = f"""
import sys
from termvec.runtime.imports import defer_import
defer_import("scipy.stats")
import scipy.stats
assert "scipy.stats.distributions" not in sys.modules
{use}
assert rankdata([30, 10, 20]).tolist() == [3, 1, 2]
"""
    subprocess.run([sys.executable, "-c", program], check=True)
