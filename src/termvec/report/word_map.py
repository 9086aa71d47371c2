"""The page of a `WordMap`."""

from typing import Any

import numpy as np

from termvec.dense.word_map import WordMap
from termvec.report.figures import BLUE, Figure, axis, hover_box, label, map_figure, trace

# The room that a printed word needs, as a share of the map's sides.
LETTER_WIDTH, LINE_HEIGHT = 0.0075, 0.028


def contents(result: WordMap) -> dict[str, Any]:
    table = result.table
    words = table["word"].tolist()
    notes = [f"{count:,} times" for count in table["count"]] if "count" in table else [""] * len(words)
    has_room = _has_room(words, table[["x", "y"]].to_numpy())
    points = trace(
        "scatter",
        [hover_box(word, note) for word, note in zip(words, notes, strict=True)],
        x=table["x"].tolist(),
        y=table["y"].tolist(),
        text=[label(word) if fits else "" for word, fits in zip(words, has_room, strict=True)],
        mode="markers+text",
        textposition="top center",
        textfont={"size": 12},
        cliponaxis=False,
        marker={"color": BLUE, "size": 6, "opacity": 0.55},
    )
    figures = {"map": map_figure([points])}
    if len(result.loss) > 1:
        figures["loss"] = _loss_curve([float(loss) for loss in result.loss])
    return {"figures": figures}


def _has_room(words: list[str], places: np.ndarray) -> np.ndarray:
    """Which words to print so that none covers another. Earlier words go first; the rest show on hover."""
    x, y = (places / np.maximum(np.ptp(places, axis=0), 1e-12)).T
    half_widths = np.array([len(word) + 1 for word in words]) * LETTER_WIDTH / 2
    printed = np.zeros(len(words), bool)
    for word in range(len(words)):
        overlaps = (np.abs(x - x[word]) < half_widths + half_widths[word]) & (np.abs(y - y[word]) < LINE_HEIGHT)
        printed[word] = not (overlaps & printed).any()
    return printed


def _loss_curve(losses: list[float]) -> Figure:
    epochs = list(range(1, len(losses) + 1))
    hover = [hover_box(f"{loss:.4g}", f"epoch {epoch}") for epoch, loss in zip(epochs, losses, strict=True)]
    curve = trace("scatter", hover, x=epochs, y=losses, line={"color": BLUE})
    ticks = {"dtick": 1} if len(losses) <= 20 else {}
    return {"data": [curve], "layout": {"height": 280, "xaxis": axis("Epoch", **ticks), "yaxis": axis("Mean loss")}}
