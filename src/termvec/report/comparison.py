"""The page of a `Comparison`."""

from typing import Any

from termvec.report.figures import BLUE, GREY, axis, hover_box, named_axis, trace
from termvec.tasks.comparison import WORSE, Comparison


def contents(result: Comparison) -> dict[str, Any]:
    table, style = result.table, result.metric.style
    traces = [
        trace(
            "scatter",
            [hover_box(row.representation, f"{row.score:{style}} ({row.low:{style}} to {row.high:{style}})")],
            x=[row.score],
            y=[place],
            error_x={"array": [row.high - row.score], "arrayminus": [row.score - row.low], "width": 0},
            mode="markers",
            marker={"color": GREY if row.verdict == WORSE else BLUE, "size": 11},
        )
        for place, row in enumerate(table.itertuples())
    ]
    layout = {
        "height": 90 + 28 * len(table),
        "xaxis": axis(result.metric.caption.capitalize(), tickformat=style),
        "yaxis": named_axis("", table["representation"].tolist(), autorange="reversed"),
    }
    return {"figures": {"scores": {"data": traces, "layout": layout}}, "worse": WORSE}
