"""Text without columns: one document a line, fastText's labelled lines, or one document a file."""

import mimetypes
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from termvec.runtime.errors import InputError
from termvec.tables.input_file import InputFile, TextFile
from termvec.tables.paths import natural_order
from termvec.tables.source import TEXT, TEXTS, Layout, Piece, Source, grouped, without_blank_end

LABEL_PREFIX = "__label__"
_LABEL = re.compile(rf"{LABEL_PREFIX}(?<!\S{LABEL_PREFIX})(\S+)\s*")


def lines_source(text: TextFile, layout: Layout) -> Source:
    def pieces(positions: list[int]) -> Iterator[Piece]:
        for lines, numbers in _numbered_lines(text, layout):
            yield Piece([pa.array(lines, TEXT)] * len(positions), numbers)

    return Source(text.name, ["text"], pieces, ["one text a line", text.encoding], text=0)


def fasttext_source(text: TextFile, layout: Layout) -> Source:
    def pieces(positions: list[int]) -> Iterator[Piece]:
        source.left_out["blank row"] = 0
        for lines, numbers in _numbered_lines(text, layout):
            kept = np.array([bool(line.strip()) for line in lines])
            source.left_out["blank row"] += len(lines) - int(kept.sum())
            parts = [_LABEL.split(line) for line in lines if line.strip()]  # text and labels by turns
            labels = pa.array([part[1::2] for part in parts], TEXTS)
            texts = pa.array(["".join(part[::2]).strip() for part in parts], TEXT)
            yield Piece([(labels, texts)[position] for position in positions], numbers[kept])

    source = Source(text.name, ["label", "text"], pieces, ["fastText lines", text.encoding], text=1, label=0)
    return source


def _numbered_lines(text: TextFile, layout: Layout) -> Iterator[tuple[list[str], np.ndarray]]:
    seen = (layout.skip or 0) + bool(layout.header)
    lines = without_blank_end(islice(text.lines(), seen, None), str.isspace)
    for group in grouped(lines, lambda step: sum(map(len, step))):
        yield [line.removesuffix("\n") for line in group], np.arange(len(group)) + seen + 1
        seen += len(group)


def files_below(folder: Path) -> list[Path]:
    """Every file in the folder and its subfolders, in order, apart from hidden ones."""

    def fail(error: OSError) -> None:
        raise error

    files, visited = [], set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = [f for f in folders if not _is_hidden(f) and os.path.realpath(Path(parent, f)) not in visited]
        files += [path for name in names if not _is_hidden(name) and (path := Path(parent, name)).is_file()]
    return sorted(files, key=natural_order)


class Folder(NamedTuple):
    name: str
    path: Path
    files: list[Path]
    tables: int  # how many files were left out as tables


def folder_source(folder: Folder, layout: Layout) -> Source:
    """One document a file. The subfolder that a file is in, however deep, is its label."""
    if not folder.files:
        raise InputError(f"The folder {folder.name} holds no text files. Give a folder of them, or a table.")
    labelled = any(path.parent != folder.path for path in folder.files)

    def documents() -> Iterator[tuple[str, str, str | None]]:
        encodings: dict[str, None] = {}
        source.left_out |= {"table file": folder.tables, "non-text file": 0}
        for path in folder.files:
            file = InputFile(path)
            encoding = None if _is_media(path) else layout.encoding or file.detect_encoding()
            if encoding is None:
                source.left_out["non-text file"] += 1
                continue
            text = TextFile(file, encoding)
            encodings[text.encoding] = None
            parts = os.fsencode(path.relative_to(folder.path).as_posix()).decode(errors="replace").split("/")
            yield "/".join(parts), "".join(text.lines()).removesuffix("\n"), parts[0] if len(parts) > 1 else None
        source.details[1:] = encodings

    def pieces(positions: list[int]) -> Iterator[Piece]:
        seen = 0
        for group in grouped(documents(), lambda step: sum(len(text) for _, text, _ in step)):
            columns = [pa.array([document[position] for document in group], TEXT) for position in positions]
            yield Piece(columns, np.arange(len(group)) + seen + 1)
            seen += len(group)

    names = ["file", "text", "label"] if labelled else ["file", "text"]
    source = Source(folder.name, names, pieces, ["one text a file"], text=1, label=2 if labelled else None)
    return source


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "_SUCCESS")) or name.lower() in ("__macosx", "desktop.ini", "thumbs.db")


def _is_media(path: Path) -> bool:
    kind = mimetypes.types_map.get(path.suffix.lower(), "")
    return kind.startswith(("image/", "audio/", "video/", "application/pdf"))
