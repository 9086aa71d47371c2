"""The page of an `Evaluation`."""

from typing import Any

import numpy as np
import pandas as pd

from termvec.report.figures import BLUE, ORANGE, Figure, axis, hover_box, named_axis, shorten, trace
from termvec.report.highlighting import highlight
from termvec.tasks.evaluation import Evaluation
from termvec.tasks.prediction import words_first

MISTAKES_SHOWN = 12
TERMS_A_LABEL, TERMS_CONSIDERED = 10, 150
LABELS_IN_HEAT_MAP = 20
LETTERS_ACROSS = 45  # what fits under the heat map without slanting the labels


def contents(result: Evaluation) -> dict[str, Any]:
    confusion = _most_confused(result.confusion)
    figures = {"confusion": _heat_map(confusion, result.confusion.sum(axis=1))}
    if result.errors is not None and len(result.confusion) > 2:
        figures["errors"] = _histogram(result.errors)
    mistakes = result.mistakes.head(MISTAKES_SHOWN)
    return {
        "figures": figures,
        "labels_drawn": len(confusion),
        "top_terms": _top_terms(result.model),
        "mistakes": [
            (mistake, highlight(mistake.text, result.model, mistake.prediction, mistake.label))
            for mistake in mistakes.itertuples()
        ],
    }


def _top_terms(model: Any) -> list[tuple[Any, pd.DataFrame]]:
    if not getattr(model, "has_terms_", False):
        return []
    terms = model.top_terms(TERMS_CONSIDERED)
    terms = words_first(terms[terms["weight"] > 0], "label", TERMS_A_LABEL)
    return list(terms.groupby("label", sort=False))


def _most_confused(confusion: pd.DataFrame) -> pd.DataFrame:
    """All of a small confusion matrix; of a large one, the labels of its largest cells off the diagonal."""
    if len(confusion) <= LABELS_IN_HEAT_MAP:
        return confusion
    wrong = confusion.to_numpy(copy=True)
    np.fill_diagonal(wrong, 0)
    cells = np.argsort(-wrong, axis=None, kind="stable")[: LABELS_IN_HEAT_MAP**2]
    kept = np.sort(pd.unique(np.column_stack(np.unravel_index(cells, wrong.shape)).ravel())[:LABELS_IN_HEAT_MAP])
    return confusion.iloc[kept, kept[kept < wrong.shape[1]]]


def _heat_map(confusion: pd.DataFrame, totals: pd.Series) -> Figure:
    counts = confusion.to_numpy()
    shares = counts / np.maximum(totals.loc[confusion.index].to_numpy(), 1)[:, None]
    hover = [
        [
            hover_box(f"{count:,} ({share:.0%})", f"labelled {shorten(true, 80)}, predicted {shorten(predicted, 80)}")
            for predicted, count, share in zip(confusion.columns, row_counts, row_shares, strict=True)
        ]
        for true, row_counts, row_shares in zip(confusion.index, counts, shares, strict=True)
    ]
    cells = trace(
        "heatmap",
        hover,
        z=shares.round(4).tolist(),
        text=[[f"{count:,}" if count else "" for count in row] for row in counts],
        texttemplate="%{text}",
        textfont={"size": 13 if len(counts) <= 10 else 11},
        colorscale=[[0, "#f4f7fc"], [0.25, "#b5cdf2"], [1, "#1a4aa0"]],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    is_crowded = len(counts) * max(len(shorten(name)) for name in confusion.columns) > LETTERS_ACROSS
    layout = {
        "height": max(320, 80 + 26 * len(counts)) + 140 * is_crowded,
        "xaxis": named_axis("Predicted", list(confusion.columns), tickangle=-40 if is_crowded else 0),
        "yaxis": named_axis("True label", list(confusion.index), autorange="reversed"),
    }
    return {"data": [cells], "layout": layout}


def _histogram(errors: pd.Series) -> Figure:
    bars = trace(
        "bar",
        [hover_box(f"{count:,} ({count / errors.sum():.1%})", f"off by {error:+g}") for error, count in errors.items()],
        x=errors.index.tolist(),
        y=errors.tolist(),
        marker={"color": [ORANGE if error else BLUE for error in errors.index]},
    )
    ticks = {"tickvals": errors.index.tolist()} if len(errors) <= 13 else {}
    layout = {"height": 320, "xaxis": axis("Predicted minus true", **ticks), "yaxis": axis("Documents")}
    return {"data": [bars], "layout": layout}
