"""Past each stated limit the refusal comes before the memory or the time is spent."""

import subprocess
import sys

import pytest

PROGRAM = """
import resource, numpy as np, scipy.sparse as sp, psutil, pytest
import termvec as tv

texts = ["red fox", "red hen"]
names = [getattr(tv, name) for name in tv.__all__]
tv.Vectorizer().fit(texts)
room = psutil.Process().memory_info().vms + (3 << 30)
resource.setrlimit(resource.RLIMIT_AS, (room, room))
wide = sp.eye(200, 2**31 - 2, format="csr")

for message, call in [
    ("1 GiB", lambda: tv.Vectorizer().fit(["a" * (2**30 + 1)])),
    ("1,000", lambda: tv.Vectorizer(ngram_range=(1, 1001)).fit(texts)),
    ("268,435,456", lambda: tv.Vectorizer(n_features=2**28 + 1).fit(texts)),
    ("2,147,483,646", lambda: tv.Vectorizer("count", n_features=2**31).fit(texts)),
    ("2,000", lambda: tv.TextClassifier().fit(texts * 2001, [f"c{row // 2}" for row in range(4002)])),
    ("10,000", lambda: tv.Word2Vec(vector_size=10**9).fit(texts)),
    ("10,000", lambda: tv.GloVe(window=10**9).fit(texts)),
    ("100,000", lambda: tv.FastText(epochs=10**9).fit(texts)),
    ("top_k", lambda: tv.similarity(sp.eye(3_000_000, format="csr"))),
    ("GB is free", lambda: tv.LSA(200).fit(wide)),
    ("GB is free", lambda: tv.SphericalKMeans(200).fit(wide)),
    ("GB is free", lambda: tv.LinearClassifier().fit(wide, np.arange(200) // 2)),
]:
    with pytest.raises(tv.InputError, match=message):
        call()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_refusals_come_under_a_cap_on_memory_and_time():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
