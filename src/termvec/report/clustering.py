"""The page of a `Clustering`."""

from typing import Any

from termvec.report.figures import INK, PALETTE, hover_box, label, map_figure, trace
from termvec.tasks.clustering import Clustering

CLUSTERS_NAMED_ON_MAP = 30


def contents(result: Clustering) -> dict[str, Any]:
    points = result.map()
    terms = dict(zip(result.table["cluster"], result.table["terms"], strict=True))
    traces, names = [], []
    for cluster, members in points[points["cluster"] >= 0].groupby("cluster"):
        name, colour = f"{cluster}: {terms[cluster]}", PALETTE[cluster % len(PALETTE)]
        traces.append(
            trace(
                "scatter",
                [hover_box(name, text) for text in members["text"]],
                x=members["x"].tolist(),
                y=members["y"].tolist(),
                name=label(name),
                mode="markers",
                marker={"color": colour, "size": 6 if len(points) > 500 else 9, "opacity": 0.7},
            )
        )
        place = {"x": float(members["x"].median()), "y": float(members["y"].median())}
        look = {"showarrow": False, "bgcolor": "white", "bordercolor": colour, "font": {"color": INK}, "opacity": 0.9}
        names.append({"text": f"<b>{cluster}</b>", **place, **look})
    return {
        "figures": {
            "map": map_figure(
                traces, showlegend=True, legend={"itemsizing": "constant"}, annotations=names[:CLUSTERS_NAMED_ON_MAP]
            )
        },
        "palette": PALETTE,
        "n_drawn": int((points["cluster"] >= 0).sum()),
        "n_clustered": int((result.labels >= 0).sum()),
    }
