import pickle
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer

import termvec as tv
from termvec.runtime.errors import InputError, ModelFileError
from termvec.store import container, model_file
from termvec.store.model_file import is_model_file

X = np.random.default_rng(0).random((12, 6))


def carrying(value):
    """A model with `value` among its parameters."""
    return tv.LSA(2).fit(X).set_params(random_state=value)


@pytest.fixture
def path(tmp_path):
    tv.save(carrying(0), tmp_path / "model.tv")
    return tmp_path / "model.tv"


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 2**70, -0.1, float("inf"), float("nan"), "é\0\ud800"],
        (1, (2, [3])),
        {"object": 0, 7: {None: (1,)}, (1, 2): 3},
        [{"a"}, frozenset({1})],
        [np.float32(0.1), np.int8(-3), np.bool_(True), np.str_("x"), np.datetime64("2020-02-29")],
        [np.float32, np.int64, np.dtype("uint8")],
        [b"\xff", Path("a/b"), re.compile(r"\w+", re.IGNORECASE)],
        np.array(["007", "किताब"]),
        np.array([["a", 1], [None, 2.5]], object),
        np.arange(12, dtype=np.int16).reshape(3, 4).T[::2],
        np.zeros((0, 3), np.float32),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_come_back_with_their_types(value, path):
    tv.save(carrying(value), path)
    assert repr(tv.load(path).random_state) == repr(value)


@pytest.mark.parametrize(
    "value, plain", [(float, np.float64), ({"a": 1}.keys(), ["a"]), (np.array([1, 2], ">i4"), np.array([1, 2], "<i4"))]
)
def test_other_values_come_back_as_their_equals(value, plain, path):
    tv.save(carrying(value), path)
    assert repr(tv.load(path).random_state) == repr(plain)


def test_a_pipeline_keeps_its_steps_but_not_its_cache(path):
    model = make_pipeline(tv.LSA(3), "passthrough", tv.SphericalKMeans(2)).fit(X)
    tv.save(model.set_params(memory="cache"), path)
    loaded = tv.load(path)
    assert list(loaded.named_steps) == list(model.named_steps) and loaded.memory is None
    np.testing.assert_array_equal(loaded.transform(X), model.transform(X))


def test_an_unfitted_model_among_the_parameters_keeps_its_own(path):
    tv.save(carrying(make_pipeline(tv.Vectorizer(min_df=3), tv.LSA(7))), path)
    assert (
        repr(tv.load(path).random_state.steps) == "[('vectorizer', Vectorizer(min_df=3)), ('lsa', LSA(n_components=7))]"
    )


def test_a_model_met_twice_is_stored_once(path):
    step = tv.LSA(6).fit(X)
    tv.save(Pipeline([("first", step), ("second", step)]), path)
    loaded = tv.load(path)
    assert loaded[0] is loaded[1]


def test_a_mapped_model_and_its_file_never_change_each_other(path, monkeypatch):
    monkeypatch.setattr(container, "SMALLEST_MAPPED_FILE", 0)
    content, changed, kept = path.read_bytes(), tv.load(path), tv.load(path)
    expected = kept.transform(X)
    changed.components_[:] = 0
    assert path.read_bytes() == content
    tv.save(changed, path)
    np.testing.assert_array_equal(kept.transform(X), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(kept)).transform(X), expected)
    assert not tv.load(path).components_.any()


class Subclass(tv.LSA):
    pass


@pytest.mark.parametrize(
    "model, message",
    [
        (carrying(str.split), r"LSA.random_state: it is a function \(split\).*never runs code"),
        (carrying(object()), "LSA.random_state: it holds a builtins.object"),
        (carrying(np.array([1j])), "holds no complex128"),
        (make_pipeline(carrying(0), Normalizer()), "Pipeline.steps: it holds a sklearn.*Normalizer"),
        (tv.LSA(), "LSA has not been fitted"),
        (make_pipeline(tv.Vectorizer()), "Vectorizer has not been fitted"),
        (Subclass(2).fit(X), "Subclass"),
        ("model.tv", r"save\(model, path\)"),
    ],
)
def test_what_cannot_be_saved_is_refused_and_the_old_file_kept(model, message, path):
    content = path.read_bytes()
    with pytest.raises(InputError, match=message):
        tv.save(model, path)
    assert path.read_bytes() == content


def test_an_interrupted_save_leaves_only_the_old_file(path, monkeypatch):
    def write_half(file, *_):
        file.write(container.MAGIC)
        raise KeyboardInterrupt

    content = path.read_bytes()
    monkeypatch.setattr(model_file, "write_container", write_half)
    with pytest.raises(KeyboardInterrupt):
        tv.save(carrying(1), path)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == content


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda content: b"", "is empty"),
        (lambda content: pickle.dumps({}), "not a termvec model"),
        (lambda content: content[:20], "cut short"),
        (lambda content: content[:-1], r"cut short, at \d+ of \d+ bytes"),
        (lambda content: content + b"\n", "size"),
        (lambda content: content.replace(b"false", b"true "), "checksum"),
        (lambda content: content[:8] + struct.pack("<Q", 2) + content[16:], "format 2.*Upgrade"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(change, message, path):
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(ModelFileError, match=f"model.tv.*{message}"):
        tv.load(path)


def test_a_class_that_is_not_listed_is_never_built(path):
    with path.open("wb") as file:
        container.write_container(file, {"termvec": "9.0", "objects": [["collections.Counter", {}]]}, [])
    with pytest.raises(ModelFileError, match="collections.Counter.*9.0.*Upgrade"):
        tv.load(path)


def test_only_a_file_with_the_mark_is_a_model_file(path):
    assert is_model_file(path)
    for other in (path.parent, path.with_name("missing.tv"), Path(__file__)):
        assert not is_model_file(other)
        with pytest.raises(ModelFileError, match="Cannot load"):
            tv.load(other)
