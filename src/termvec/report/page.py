"""`Report`: a result as one HTML page that needs nothing beside it."""

import html
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from importlib.metadata import version
from typing import Any

import jinja2
from markupsafe import Markup

from termvec.report.figures import THEME, shorten
from termvec.runtime.errors import InputTypeError
from termvec.tables.paths import PathLike, atomic_write

# The page NAME is the function `contents` in termvec/report/NAME.py, laid out by templates/NAME.html.
# Results are known by name so that showing one kind does not import the others' kernels.
PAGES = {"Evaluation": "evaluation", "Comparison": "comparison", "Clustering": "clustering", "WordMap": "word_map"}
NOTEBOOK_HEIGHT = 900


class Report:
    """A result as one self-contained HTML page, which works offline and shows in a notebook.

    The page quotes some of the documents, so share it only with those who may read them.

    Parameters
    ----------
    result
        What `evaluate`, `compare` or `cluster` returned; or word vectors, their `map()`, or a fitted word model.
    title : str, optional
        The page's heading.
    """

    def __init__(self, result: Any, title: str | None = None) -> None:
        self.result, self.title = result, title
        if type(vectors := getattr(result, "wv", result)).__name__ == "WordVectors":
            self.result = replace(vectors.map(), loss=list(getattr(result, "loss_", ())))
        if type(self.result).__name__ not in PAGES:
            raise InputTypeError(
                f"A Report cannot show a {type(result).__name__}. "
                "Give it the result of evaluate, compare or cluster, word vectors, or a fitted word model."
            )
        self._page = PAGES[type(self.result).__name__]

    @property
    def figures(self) -> dict[str, Any]:
        """The page's charts by name, as Plotly figures to show or restyle singly."""
        from plotly.graph_objects import Figure

        figures = self._contents["figures"]
        return {name: Figure(**figure).update_layout(template=THEME) for name, figure in figures.items()}

    def to_html(self) -> str:
        """The whole page."""
        from plotly.offline import get_plotlyjs

        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("termvec.report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters.update(format=format, shorten=shorten)
        return environment.get_template(f"{self._page}.html").render(
            self._contents,
            result=self.result,
            title=self.title,
            theme=THEME,
            plotly=Markup(get_plotlyjs()),
            version=version("termvec"),
        )

    def write(self, path: PathLike) -> None:
        """Write the page to the file `path`."""
        with atomic_write(path) as temporary:
            temporary.write_text(self.to_html(), encoding="utf-8", errors="replace")

    def _repr_html_(self) -> str:
        # A sandboxed frame keeps the page's styles and scripts apart from the notebook's.
        return (
            f'<iframe title="termvec report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {NOTEBOOK_HEIGHT}px; border: 0" srcdoc="{html.escape(self.to_html())}">'
            "</iframe>"
        )

    @cached_property
    def _contents(self) -> dict[str, Any]:
        return import_module(f"termvec.report.{self._page}").contents(self.result)
