"""What every chart shares. Charts are plain Plotly JSON, which spares a command the import of Plotly's classes."""

import html
import textwrap
from collections.abc import Sequence
from typing import Any

Figure = dict[str, Any]

BLUE, ORANGE, GREY, INK = "#2563c9", "#d9730d", "#9aa5b4", "#1c2430"
PALETTE = (
    *(BLUE, ORANGE, "#1a936f", "#c9356b", "#7b4fc9", "#0e9bb5", "#8c5a3c", "#8a9a1b"),
    *("#e377c2", "#44546a", "#e0b000", "#7fb2f0", "#a31515", "#62c98d", "#b79ced", "#f29e85"),
)
HOVER_LENGTH, HOVER_WIDTH, LABEL_LENGTH = 280, 56, 32

_AXIS = {"automargin": True, "gridcolor": "#e9edf2", "zeroline": False, "title": {"standoff": 10}}
THEME = {
    "layout": {
        "font": {"family": "-apple-system, 'Segoe UI', Roboto, Arial, sans-serif", "size": 13, "color": INK},
        "margin": {"l": 10, "r": 10, "t": 24, "b": 10},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "align": "left", "font": {"color": INK}},
        "showlegend": False,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def shorten(text: Any, length: int = LABEL_LENGTH) -> str:
    """`text` on one line of at most `length` characters."""
    line = " ".join(str(text).split(maxsplit=length))
    return line if len(line) <= length else line[: length - 1] + "…"


def label(text: Any, length: int = LABEL_LENGTH) -> str:
    """A user's text for a chart. Plotly reads tags in any string, and in a notebook also TeX between dollars."""
    return html.escape(shorten(text, length), quote=False).replace("$", "&#36;")


def hover_box(heading: Any, text: Any) -> str:
    """A user's text for `hovertext`. Never put it in a `hovertemplate`, which would also expand `%{...}`."""
    lines = textwrap.wrap(shorten(text, HOVER_LENGTH), HOVER_WIDTH)
    return "<br>".join([f"<b>{label(heading, HOVER_WIDTH)}</b>", *(label(line, HOVER_WIDTH) for line in lines)])


def trace(kind: str, hover: Sequence[Any], **settings: Any) -> dict[str, Any]:
    return {"type": kind, "hoverinfo": "text", "hovertext": hover, **settings}


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "fixedrange": True, **settings}


def named_axis(title: str, names: Sequence[Any], **settings: Any) -> dict[str, Any]:
    """An axis with a name at each of 0, 1, 2... Given as values, names might be merged or taken for dates."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [label(name) for name in names]}
    return axis(title, showgrid=False, **ticks, **settings)


def map_figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    """Points in a plane whose axes mean nothing."""
    hidden = {"visible": False}
    return {"data": traces, "layout": {"height": 640, "xaxis": hidden, "yaxis": hidden, **layout}}
