import json
import pickle
import sys

import huggingface_hub
import numpy as np
import onnxruntime
import pytest
from tokenizers import Tokenizer

import termvec as tv
from termvec.dense.pretrained import load_embedder
from termvec.dense.transformer_files import find_folder
from termvec.runtime.errors import InputError

NAME = "Xenova/all-MiniLM-L6-v2"
TEXTS = ["The guest adored the dessert", "A customer loved this cake", "The train to Leeds leaves at nine tonight"]


@pytest.fixture(scope="module")
def embedder():
    return tv.TransformerEmbedder(NAME).fit()


@pytest.fixture(scope="module")
def states():
    """Each text's token vectors, from the network alone."""
    source = find_folder(NAME, None)
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json")).compile()
    session = onnxruntime.InferenceSession(source / "onnx/model.onnx")
    rows = [np.array([tokenizer.encode(text, padding=None).ids]) for text in TEXTS]
    feeds = [{"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0} for ids in rows]
    return [session.run(None, feed)[0][0] for feed in feeds]


@pytest.fixture
def folder(tmp_path, embedder):
    source = find_folder(NAME, embedder._to_state()["params"]["revision"])
    (tmp_path / "model.onnx").symlink_to(source / "onnx/model.onnx")
    (tmp_path / "tokenizer.json").symlink_to(source / "tokenizer.json")
    (tmp_path / "1_Pooling").mkdir()
    return tmp_path


def test_a_paraphrase_is_nearer_than_an_unrelated_sentence(embedder):
    guest, customer, train = embedder.transform(TEXTS)
    assert guest @ customer > guest @ train + 0.3


def test_batched_vectors_equal_each_texts_own_mean(embedder, states):
    vectors = embedder.transform([TEXTS[0], "", *TEXTS[1:], " "])
    means = np.array([own.mean(axis=0) for own in states])
    assert np.allclose(vectors[[0, 2, 3]], means / np.linalg.norm(means, axis=1, keepdims=True), atol=1e-5)
    assert not vectors[[1, 4]].any() and embedder.transform([]).shape == (0, 384)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda own: own[0]),
        ({"pooling_mode_max_tokens": True}, lambda own: own.max(axis=0)),
        ({"pooling_mode": "lasttoken"}, lambda own: own[-1]),
    ],
)
def test_a_folders_own_pooling_is_used(folder, states, settings, pool):
    (folder / "1_Pooling/config.json").write_text(json.dumps(settings))
    vectors = tv.TransformerEmbedder(folder, normalize=False).transform(TEXTS)
    assert np.allclose(vectors, [pool(own) for own in states], atol=1e-4)


def test_a_layer_missing_from_the_network_is_refused(folder):
    (folder / "modules.json").write_text('[{"type": "sentence_transformers.models.Dense"}]')
    with pytest.raises(InputError, match="mean and Dense"):
        tv.TransformerEmbedder(folder).fit()


def test_a_long_document_is_the_mean_of_its_windows(folder, embedder):
    short = tv.TransformerEmbedder(folder, max_length=7, normalize=False)
    whole, *halves = short.transform([" ".join(TEXTS[:2]), *TEXTS[:2]])
    assert np.allclose(whole, np.mean(halves, axis=0), atol=1e-5)
    ending_in_cake, ending_in_trains, cake = embedder.transform(
        ["so " * 520 + text * 9 for text in TEXTS[1:]] + ["cake"]
    )
    assert ending_in_cake @ cake > ending_in_trains @ cake + 0.05


def test_saving_pins_the_revision_and_settings(embedder, tmp_path):
    tv.save(embedder, tmp_path / "m.tv")
    loaded = tv.load(tmp_path / "m.tv")
    assert (len(loaded.revision), loaded.pooling, loaded.max_length) == (40, "mean", 256)
    assert np.array_equal(pickle.loads(pickle.dumps(loaded)).transform(TEXTS), embedder.transform(TEXTS))


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ImportError, match=r'pip install "termvec\[transformers\]"'):
        tv.TransformerEmbedder(NAME).fit()


@pytest.mark.parametrize("name", ["words.tv", "words", "modles/words.tv", "a/glove.6B.txt", "models/words", "./a/b"])
def test_a_mistyped_file_name_is_not_downloaded(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: pytest.fail("a download began"))
    (tmp_path / "models").mkdir()
    with pytest.raises(InputError, match="There is no file"):
        load_embedder(name)
