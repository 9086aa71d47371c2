"""The pages, as a real browser shows them."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import termvec as tv
from termvec.dense.word_map import WordMap
from termvec.runtime.errors import InputError
from termvec.tasks.comparison import ACCURACY, Comparison

# Texts that HTML, a script, Plotly or a template could take for markup.
MARKUP = ["</script><script>ran=1</script>", "<img src=x onerror=ran=1>", "<b>&lt;</b> $x$ %{y} {{7}}"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's page offline. Afterwards, check that it asked for nothing and that no text became markup."""
    page, faults = browser.new_page(offline=True), []
    page.set_default_timeout(120_000)  # parsing Plotly is slow on a busy machine
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))

    def open_page(result, **options):
        tv.Report(result, **options).write(tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_selector("body[data-drawn]")
        return page

    yield open_page
    assert not faults
    assert page.evaluate("window.ran") is None
    assert page.locator("main img, main script").count() == 0
    page.close()


def hover(page, point):
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    return page.locator(".hovertext").text_content()


@pytest.fixture(scope="module")
def ratings():
    model = tv.TextClassifier().fit(["awful", "fine", "superb"], [1, 2, 3])
    return tv.evaluate(model, ["awful", "fine", "superb", "superb"], [1, 2, 3, 1])


def test_ratings(show, ratings):
    page = show(ratings)
    assert page.locator(".score b").all_text_contents() == ["75.0%", "0.500", "0.778", "1"]
    assert page.evaluate("confusion.data[0].z") == [[0.5, 0, 0.5], [0, 1, 0], [0, 0, 1]]
    assert hover(page, page.locator("#errors .point").last) == "1 (25.0%)off by +2"
    assert page.locator("article mark.wrong").all_text_contents() == ["superb"]
    buttons = " ".join(page.locator(".modebar-btn").evaluate_all("all => all.map(button => button.dataset.title)"))
    assert "Download" in buttons and not any(word in buttons.lower() for word in ("share", "cloud"))
    page.set_viewport_size({"width": 400, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 400")


def test_labels_terms_and_documents_stay_text(show):
    whole = tv.Analyzer(tokenizer=".+")
    model = tv.TextClassifier(tv.Vectorizer(analyzer=whole)).fit(MARKUP, MARKUP)
    page = show(tv.evaluate(model, MARKUP, MARKUP[1:] + MARKUP[:1]), title=MARKUP[0])
    assert page.title() == page.locator("h1").text_content() == MARKUP[0]
    for place in (
        ".xtick text",
        ".ytick text",
        "#terms h3",
        "#terms li:first-child bdi",
        "article .text",
        "#labels td.text",
    ):
        assert sorted(page.locator(place).all_text_contents()) == sorted(MARKUP), place
    assert f"labelled {sorted(MARKUP)[1]}," in hover(page, page.locator("#confusion .hm image"))


def test_clusters(show):
    page = show(tv.cluster(MARKUP, n_clusters=3))
    assert sorted(page.locator("blockquote").all_text_contents()) == sorted(MARKUP)
    page.evaluate("Plotly.relayout('map', {annotations: []})")
    for point, typical in zip(
        page.locator("#map .scatterlayer .point").all(), page.locator("blockquote").all(), strict=True
    ):
        page.mouse.move(0, 0)
        page.locator(".hovertext").wait_for(state="detached")
        assert hover(page, point).endswith(typical.text_content())


def test_word_map(show):
    table = pd.DataFrame({"word": [*MARKUP, "covered"], "x": [0, 1, 2, 2], "y": [0, 1, 2, 1.99], "count": 7})
    page = show(WordMap(table, n_words=4, vector_size=2, loss=[2.0, 1.0]))
    assert page.locator("#map .textpoint").all_text_contents() == [*MARKUP, ""]
    assert hover(page, page.locator("#map .point").nth(1)) == f"{MARKUP[1]}7 times"
    assert page.locator("#loss .point").count() == 2


def test_comparison(show):
    scores = np.array([0.9, 0.89, 0.5])
    table = pd.DataFrame({"representation": MARKUP, "score": scores, "low": scores - 0.02, "high": scores + 0.02})
    table = table.assign(verdict=["best", "within noise", "worse"], columns=5, seconds=1.0, megabytes=1.0)
    page = show(Comparison(table, MARKUP[0], None, ACCURACY, {MARKUP[1]: MARKUP[0]}, "", command=MARKUP[1]))
    assert page.locator(".ytick").all_text_contents() == MARKUP
    assert page.locator("pre").text_content() == MARKUP[1]
    assert hover(page, page.locator("#scores .point").last) == f"{MARKUP[2]}50.0% (48.0% to 52.0%)"


def test_a_notebook_shows_the_same_figures(browser, ratings):
    page = browser.new_page(offline=True)
    page.set_content(tv.Report(ratings)._repr_html_())
    page.frame_locator("iframe").locator("body[data-drawn]").wait_for()
    assert page.frame_locator("iframe").locator("#errors .point").count() == 2
    assert tv.Report(ratings).figures["errors"].data[0].y == (3, 1)


def test_a_heat_map_of_many_labels_keeps_the_most_confused():
    names = [f"topic{number:02}" for number in range(30)]
    model = tv.TextClassifier(tv.Vectorizer()).fit(names * 2, names * 2)
    figure = tv.Report(tv.evaluate(model, [*names, "topic29"], [*names, "topic27"])).figures["confusion"]
    assert figure.layout.xaxis.ticktext == figure.layout.yaxis.ticktext == (*names[:18], "topic27", "topic29")


def test_a_fitted_word_model_shows_its_words_and_its_loss():
    model = tv.Word2Vec(vector_size=8, epochs=3).fit(["red fox", "red hen"])
    figures = tv.Report(model).figures
    assert len(figures["map"].data[0].x) == 3
    np.testing.assert_allclose(figures["loss"].data[0].y, model.loss_)


def test_a_text_cut_in_the_middle_of_an_emoji(ratings, tmp_path):
    tv.Report(tv.evaluate(ratings.model, ["awful \ud83d"], [3])).write(tmp_path / "page.html")
    assert ">awful</mark> ?<" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_refuses_other_objects():
    with pytest.raises(InputError, match="cannot show a TextClassifier"):
        tv.Report(tv.TextClassifier())
