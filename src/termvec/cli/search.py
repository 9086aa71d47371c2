"""termvec search"""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import termvec as tv
from termvec.cli.options import Input, TableOutput, option
from termvec.cli.printing import deliver, is_on_screen, say
from termvec.runtime.errors import InputError
from termvec.tables.escaping import printable
from termvec.tables.paths import check_outputs

MOST_TERMS = 12  # a whole document as the query shares dozens, of which the last say little


def search(
    index: Annotated[Path, Argument(metavar="INDEX", help="An index from `termvec index`.")],
    source: Input,
    queries: Annotated[list[str] | None, Argument(metavar="[QUERY]...", help="Put each query in quotes.")] = None,
    query_file: Annotated[
        str | None, option("--queries", "FILE", "Take the queries from a table or text file.")
    ] = None,
    like: Annotated[list[str] | None, option("--like", "ID", "Find documents like this stored one.")] = None,
    top: Annotated[int, Option("--top", "-k", metavar="N", min=1, help="The most hits for each query.")] = 10,
    output: TableOutput = None,
) -> None:
    """Search an index, and show each hit's text with the terms that made it."""
    if sum(map(bool, (queries, query_file, like))) != 1:
        raise InputError("Say what to search for in one way: a query in quotes, --queries FILE or --like ID.")
    if queries and not all(map(str.strip, queries)):
        raise InputError("A query is empty. Give some words to search for.")
    check_outputs(table=output, inputs=[index, query_file])
    if not isinstance(loaded := tv.load(index), tv.SearchIndex):
        raise InputError(f"{index} holds a {type(loaded).__name__}, not an index. Make one with `termvec index`.")

    if like:
        numbered = loaded.ids.dtype.kind == "i"
        ids = [int(id) if numbered and id.removeprefix("-").isdecimal() else id for id in like]
        hits = loaded.similar(ids, top, explain=True)
        hits["terms"] = [list(terms)[:MOST_TERMS] for terms in hits["terms"]]
    else:
        asked = queries or source.read(query_file or "").texts.to_pylist()
        hits = loaded.search(asked, top, explain=True)
        hits["query"] = [asked[query] for query in hits["query"]]
    hits["text"] = loaded.texts(hits["id"])
    if hits.empty:
        say("Nothing was found.")
    if is_on_screen(output):
        _show_hits(loaded, hits, "Like " if like else "")
    else:
        deliver(hits.assign(terms=[", ".join(terms) for terms in hits["terms"]]), output)


def _show_hits(index: Any, hits: Any, heading: str) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    from termvec.report.highlighting import highlight_hit

    console = Console(highlight=False)
    for query, rank, id, score, terms, text in hits.itertuples(index=False):
        if rank == 1:
            console.print(Text(_one_line(f"{heading}{query}") + "\n", "underline"))
        about = f"  score {score:.3f}" + (f"  {_one_line(', '.join(terms))}" if terms else "")
        console.print(Text.assemble((f"{rank}. id {_one_line(str(id))}", "cyan"), (about, "dim")))
        excerpt = highlight_hit(text, index.locate(text, terms))
        pieces = [(_one_line(piece.text), "bold yellow" if piece.pull else "") for piece in excerpt]
        console.print(Padding(Text.assemble(*pieces), (0, 0, 1, 3), expand=False))


def _one_line(text: str) -> str:
    return printable(re.sub(r"\s+", " ", text))
