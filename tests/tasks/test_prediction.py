import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import termvec as tv
from termvec.runtime.errors import InputError
from termvec.tasks.prediction import predict_batch, words_first

TEXTS, LABELS = ["great food", "awful service"], ["007", "-1"]


def test_batches_of_any_size_add_up_to_the_models_own_answers():
    model = tv.TextClassifier().fit(TEXTS, LABELS)
    texts = ["awful", "", "great food", "zzz"]
    batches = [predict_batch(model, part, True, True) for part in (texts[:1], texts[1:2], [], texts[2:])]
    table = pa.concat_tables(batches).to_pandas()
    assert table["prediction"].tolist() == model.predict(texts).tolist()
    np.testing.assert_allclose(table[["probability_-1", "probability_007"]], model.predict_proba(texts), atol=1e-6)
    np.testing.assert_allclose(table["confidence"], model.predict_proba(texts).max(axis=1), atol=1e-6)
    awful = model.explain(["awful"]).set_index("term")["contribution"]["awful"]
    assert f"awful ({awful:+.2f})" in table["explanation"][0]
    assert table["explanation"][1] == table["explanation"][3] == ""


def test_runs_of_characters_only_fill_the_places_that_words_leave():
    terms = pd.DataFrame({"document": [0, 0, 0, 1, 1, 1], "term": ["[go]", "good", "[", "[ba]", "[ad]", "bad"]})
    assert words_first(terms, "document", 2)["term"].tolist() == ["good", "[", "[ba]", "bad"]


def test_refusals():
    with pytest.raises(InputError, match="Vectorizer is not a fitted classifier"):
        predict_batch(tv.Vectorizer().fit(TEXTS), TEXTS)
    with pytest.raises(InputError, match="named terms"):
        predict_batch(tv.TextClassifier(tv.Vectorizer(n_features=64)).fit(TEXTS, LABELS), TEXTS, explain=True)
