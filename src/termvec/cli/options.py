"""The options that commands share, so that each is spelled and understood in one way."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import termvec as tv
from termvec.cli.groups import OptionGroup
from termvec.cli.printing import say
from termvec.runtime.errors import InputError

if TYPE_CHECKING:
    from termvec.tables.reader import Reader
    from termvec.tables.rows import Rows


def option(flag: str, metavar: str | None, help: str) -> Any:
    return Option(*flag.split(), metavar=metavar, help=help, show_default=False)


Files = Annotated[
    list[str],
    Argument(metavar="FILE...", help="Tables, text files, a folder of them, a pattern, or - for standard input."),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model saved by termvec.")]
Label = Annotated[str | None, option("--label", "COLUMN", "The column of labels.")]
Model = Annotated[
    str | None,
    option("--model", "MODEL", "A saved vectorizer, embedder or pipeline; a file of word vectors; or a transformer."),
]
ReportFile = Annotated[Path | None, option("--report", "FILE", "Write a self-contained HTML page.")]
TableOutput = Annotated[
    Path | None, option("--output -o", "FILE", "A .csv, .tsv, .jsonl or .parquet file. [default: standard output]")
]


@dataclass
class Input(OptionGroup):
    """How to read the user's files."""

    text: Annotated[
        list[str] | None,
        option("--text", "COLUMN", "The column of text: its name, the start of it, or its number. Repeat to join."),
    ] = None
    format: Annotated[
        str | None,
        option("--input-format", "NAME", "csv, tsv, jsonl, parquet, xlsx, lines or fasttext. [default: detected]"),
    ] = None
    encoding: Annotated[str | None, option("--encoding", "NAME", "Such as utf-8 or cp1252. [default: detected]")] = None
    separator: Annotated[
        str | None, option("--separator", "CHARACTER", "Between cells, such as ';' or tab. [default: detected]")
    ] = None
    quote: Annotated[str | None, option("--quote", "CHARACTER", "Around cells, or none. [default: detected]")] = None
    header: Annotated[
        bool | None, option("--header/--no-header", None, "Whether a row names the columns. [default: detected]")
    ] = None
    skip: Annotated[int | None, option("--skip", "N", "Lines to leave out above the table. [default: detected]")] = None
    sheet: Annotated[str | None, option("--sheet", "NAME", "The sheet of a workbook, by name or number.")] = None

    def reader(self, files: str | Path | Sequence[str | Path], **wanted: Any) -> "Reader":
        """A `Reader` of these files; `wanted` holds its `label`, `columns` and `all_columns`."""
        from termvec.tables.reader import Reader

        return Reader(files, **(self.given() | wanted))

    def read(self, files: str | Path | Sequence[str | Path], **wanted: Any) -> "Rows":
        """Read every row, and say what was read."""
        reader = self.reader(files, **wanted)
        rows = reader.read()
        say(reader.summary())
        return rows


@dataclass
class Analysis(OptionGroup):
    """How text becomes tokens."""

    language: Annotated[
        str | None, option("--language", "NAME", "The language for stop words, stems and lemmas, such as english.")
    ] = None
    lowercase: Annotated[bool, option("--lowercase/--no-lowercase", None, "Fold letter case. [default: yes]")] = True
    strip: Annotated[
        list[str] | None, option("--strip", "WHAT", "Remove any of html, urls, accents, numbers; separate by commas.")
    ] = None
    stop_words: Annotated[bool, option("--stop-words", None, "Remove the stop words of --language.")] = False
    stop_words_file: Annotated[
        Path | None, option("--stop-words-file", "FILE", "Remove the words in this file, one a line.")
    ] = None
    stem: Annotated[bool, option("--stem", None, "Reduce words to their stems in --language.")] = False
    lemmatize: Annotated[bool, option("--lemmatize", None, "Reduce words to their lemmas in --language.")] = False
    min_length: Annotated[int | None, option("--min-length", "N", "Remove words shorter than this.")] = None
    tokenizer: Annotated[str | None, option("--tokenizer", "REGEX", "A pattern that matches each token.")] = None
    phrases: Annotated[bool, option("--phrases", None, "Find collocations such as 'new york' and join them.")] = False

    def __post_init__(self) -> None:
        """Refuse bad values before any file is read."""
        if settings := self._settings():
            tv.Analyzer(**settings)._recipe  # noqa: B018

    def analyzer(self, texts: Any = None) -> Any:
        """The `Analyzer` asked for, or None if no option was given. With --phrases, it learns them from `texts`."""
        if self.phrases and texts is not None:
            return self.corpus(texts).analyzer
        settings = self._settings()
        if self.stop_words_file:
            settings["stop_words"] = _word_list(self.stop_words_file)
        return tv.Analyzer(**settings) if self.given() else None

    def _settings(self) -> dict[str, Any]:
        """The `Analyzer`'s parameters, apart from those that take reading a file."""
        if self.stop_words and self.stop_words_file:
            raise InputError("--stop-words and --stop-words-file each give a stop list. Use one of them.")
        settings = {name: value for name, value in self.given().items() if name not in ("phrases", "stop_words_file")}
        if self.strip:
            settings["strip"] = tuple(step for steps in self.strip for step in steps.replace(",", " ").split())
        return settings

    def corpus(self, texts: Any) -> Any:
        """`texts` as a `Corpus`, whose analyzer any model fitted on it adopts."""
        corpus = tv.Corpus(texts, self.analyzer())
        return tv.Phrases().fit(corpus).transform(corpus) if self.phrases else corpus


@dataclass
class Terms(OptionGroup):
    """Which terms are counted."""

    ngram_range: Annotated[str | None, option("--ngrams", "RANGE", "Lengths of terms, such as 2 or 1-3.")] = None
    unit: Annotated[str | None, option("--unit", "NAME", "Make terms of: word, char or char_wb.")] = None
    min_df: Annotated[
        str | None, option("--min-df", "N", "Keep terms in at least this many documents (5), or this share (0.01).")
    ] = None
    max_df: Annotated[
        str | None, option("--max-df", "N", "Keep terms in at most this many documents (900), or this share (0.9).")
    ] = None
    max_features: Annotated[int | None, option("--max-features", "N", "Keep only the most frequent terms.")] = None
    vocabulary: Annotated[Path | None, option("--vocabulary", "FILE", "Count just these terms, one a line.")] = None

    def __post_init__(self) -> None:
        """Refuse bad values before any file is read."""
        if self.given():
            from termvec.sparse.options import check_options

            check_options(tv.Vectorizer(**self._settings(read_words=lambda path: [])))

    def vectorizer(self, **defaults: Any) -> Any:
        """An unfitted `Vectorizer` with the command's own `defaults`, and over them the options that were given."""
        return tv.Vectorizer(**(defaults | self._settings(_word_list)))

    def _settings(self, read_words: Callable[[Path], list[str]]) -> dict[str, Any]:
        parsers: dict[str, Callable[[Any], Any]] = {
            "ngram_range": _ngram_range,
            "min_df": _count_or_share,
            "max_df": _count_or_share,
            "vocabulary": read_words,
            "norm": lambda name: None if name == "none" else name,
        }
        return {name: parsers[name](value) if name in parsers else value for name, value in self.given().items()}


@dataclass
class Vectors(Terms):
    """Which terms are counted, and how they are weighted."""

    weighting: Annotated[
        str | None, option("--weighting", "NAME", "binary, count, tf, tfidf, tfidf-textbook or bm25.")
    ] = None
    sublinear_tf: Annotated[
        bool | None, option("--sublinear-tf/--no-sublinear-tf", None, "Use 1 + ln(count) in place of the count.")
    ] = None
    norm: Annotated[str | None, option("--norm", "NAME", "Scale rows by l2, l1 or none. [default: l2 for tfidf]")] = (
        None
    )
    n_features: Annotated[
        int | None, option("--n-features", "N", "Hash terms into this many columns, and keep no vocabulary.")
    ] = None
    dtype: Annotated[str | None, option("--dtype", "NAME", "The type of the values. [default: float32]")] = None


def load_vectorizer(name: str | Path, *fixed: OptionGroup) -> Any:
    """The model behind --model. It settles the options in `fixed`, so giving one of those is an error."""
    from termvec.store.model_file import is_model_file

    path = Path(name).expanduser()
    is_saved = path.suffix == ".tv" or is_model_file(path)
    # Other programs' word vectors come with no analyzer, so there the user may still choose one.
    analysis = next((group for group in fixed if isinstance(group, Analysis) and not is_saved), Analysis())
    flags = [flag for group in fixed if group is not analysis for flag in group.given_flags()]
    if flags := flags + ["--phrases"] * analysis.phrases:
        raise InputError(f"{name} already fixes how text becomes vectors. Leave out {', '.join(flags)}, or --model.")
    if not is_saved:
        from termvec.dense.pretrained import load_embedder

        return load_embedder(str(name), analysis.analyzer())
    model = tv.load(path)
    if type(model).__name__ == "WordVectors":  # by name, to spare other models the import
        return tv.DocumentEmbedder(model)
    takes_a_matrix = hasattr(model, "n_features_in_")
    if takes_a_matrix or not hasattr(model, "transform") or isinstance(model, tv.Phrases):
        raise InputError(
            f"{path} holds a {type(model).__name__}, which does not turn text into vectors. "
            "Give a model from `termvec vectorize --save` or `termvec embed`."
        )
    return model


def _word_list(path: Path) -> list[str]:
    from termvec.tables.reader import Reader

    return [line.strip() for line in Reader(path, format="lines").read().texts.to_pylist() if line.strip()]


def _ngram_range(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d+)(?:\s*[-–,]\s*(\d+))?", text.strip())):
        raise InputError(f"--ngrams takes a length such as 2, or a range such as 1-3; got {text!r}.")
    return int(found[1]), int(found[2] or found[1])


def _count_or_share(text: str) -> int | float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise InputError(f"--min-df and --max-df take a count (5) or a share (0.2); got {text!r}.") from None
