import json

import numpy as np
import pytest

import termvec as tv
from termvec.store.container import FORMAT, read_container
from termvec.store.registry import MODULES, find_class
from tests.store.samples import FOLDER, MODELS, outputs

FILES = sorted(FOLDER.glob("*/*.tv"))


@pytest.mark.filterwarnings("ignore:The vectors know")
@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_an_old_file_gives_what_its_model_gave(path):
    expected, found = json.loads(path.with_suffix(".json").read_text()), outputs(tv.load(path))
    assert found.keys() == expected.keys() and expected
    for name, values in expected.items():
        if np.asarray(values).dtype.kind == "f":
            np.testing.assert_allclose(found[name], values, rtol=1e-4, atol=1e-6)
        else:
            assert found[name] == values


def test_every_class_and_sample_has_a_file():
    current = [path for path in FILES if path.parent.name == f"format-{FORMAT}"]
    held = {name for path in current for name, _ in read_container(path)[0]["objects"]}
    missing = (set(MODULES) - held) | (set(MODELS) - {path.stem for path in current})
    assert not missing, "Add a model to tests/store/samples.py and run: python -m tests.store.samples"


def test_every_public_model_can_be_saved():
    models = {name for name in tv.__all__ if hasattr(getattr(tv, name), "fit")}
    assert all(find_class(name) is getattr(tv, name) for name in models) and "Vectorizer" in models
