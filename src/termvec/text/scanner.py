"""The scanner's second pass: cut folded text into words or characters, and number them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from termvec.runtime.arrays import offsets_of
from termvec.runtime.jit import kernel
from termvec.runtime.simd import VECTOR_BYTES, bitmask, load, splat, trailing_zeros
from termvec.runtime.threads import PerThread, parallel_map
from termvec.text.documents import Documents
from termvec.text.folding import decode
from termvec.text.lexicon import Lexicon
from termvec.text.stream import END, TokenStream, translate, translation_table
from termvec.text.strings import BREAK, SEPARATOR, Strings

_ONE = np.uint64(1)
_CHARACTER_WIDTH = np.repeat(np.array([1, 2, 3, 4, 0], np.uint8), [0xC0, 0x20, 0x10, 0x08, 0x08])  # by first byte
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])

Fold = Callable[[Strings], Strings]


def scan_words(documents: Documents, fold: Fold, skip_single_characters: bool = False) -> TokenStream:
    """The runs of bytes between separators in each folded document."""
    lexicons = PerThread(Lexicon)

    def scan_batch(texts: Strings) -> tuple[np.ndarray, np.ndarray, Lexicon]:
        folded = fold(texts)
        edges = np.empty(folded.offsets[-1] + 3 * len(folded.offsets), np.int64)
        offsets = np.empty(len(folded.offsets), np.int64)
        edge_count = _find_edges(folded.data, folded.offsets, skip_single_characters, edges, offsets)
        lexicon = lexicons.get()
        return lexicon.add_spans(folded.data, edges[:edge_count]), offsets, lexicon

    batches = documents.map_batches(scan_batch, "Reading words")
    if len(batches) == 1:
        ids, offsets, lexicon = batches[0]
        return TokenStream(ids, offsets, lexicon.words)
    merged = max(lexicons.all(), key=len)
    tables = {merged: translation_table(np.arange(len(merged)))}
    tables |= {other: translation_table(merged.add(other.words)) for other in lexicons.all() if other is not merged}
    return _concatenate(batches, [tables[lexicon] for _, _, lexicon in batches], merged.words)


def scan_characters(documents: Documents, fold: Fold) -> TokenStream:
    """The characters of each folded document, with each run of white space as one space. Its words are sorted."""
    batches = documents.map_batches(lambda texts: _decode_batch(fold(texts), True, False), "Reading characters")
    return _number_characters(batches)


def characters_of(words: Strings, pad: bool = False) -> TokenStream:
    """Each word as a document of characters, between two spaces if `pad`. The stream's words are sorted."""
    return _number_characters([_decode_batch(words, False, pad)])


def _decode_batch(texts: Strings, merge_spaces: bool, pad: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The code points, their offsets by document, and the distinct code points."""
    codes = np.empty(texts.offsets[-1] + 3 * len(texts), np.int32)
    offsets = np.empty(len(texts.offsets), np.int64)
    highest = _decode_texts(texts.data, texts.offsets, merge_spaces, pad, codes, offsets)
    codes = codes[: offsets[-1]]
    seen = np.zeros(highest + 2, bool)
    _mark(codes, seen)
    return codes, offsets, seen[:END].nonzero()[0]


def _number_characters(batches: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> TokenStream:
    alphabet = batches[0][2] if len(batches) == 1 else np.unique(np.concatenate([seen for _, _, seen in batches]))
    ranks = np.empty(alphabet[-1] + 2 if len(alphabet) else 1, np.int32)
    ranks[alphabet] = np.arange(len(alphabet))
    ranks[END] = END
    return _concatenate(batches, [ranks] * len(batches), Strings.of(list(map(chr, alphabet.tolist()))))


def _concatenate(batches: Sequence[tuple[Any, ...]], tables: list[np.ndarray], words: Strings) -> TokenStream:
    """Join batches that start with ids and offsets, passing each one's ids through its table."""
    if len(batches) == 1:
        ids, offsets = batches[0][:2]
        translate(ids, tables[0], ids)
        return TokenStream(ids, offsets, words)
    starts = offsets_of(np.array([len(batch[0]) for batch in batches]))
    ids = np.empty(starts[-1], np.int32)
    parallel_map(lambda at: translate(batches[at][0], tables[at], ids[starts[at] :]), range(len(batches)))
    offsets = [batch[1][:-1] + start for batch, start in zip(batches, starts, strict=False)]
    return TokenStream(ids, np.concatenate([*offsets, starts[-1:]]), words)


@kernel
def _find_edges(
    data: np.ndarray, offsets: np.ndarray, skip_single_characters: bool, edges: np.ndarray, token_offsets: np.ndarray
) -> int:
    """Write each token's start and end, with a BREAK token after each document. Returns the number of edges."""
    closing_break = offsets[-1]
    data[closing_break] = BREAK
    count = token_offsets[0] = 0
    for document in range(len(offsets) - 1):
        first_edge, end = count, offsets[document + 1]
        carry = np.uint64(0)
        for block in range(offsets[document], end + 1, VECTOR_BYTES):
            inside = bitmask(load(data, block) < splat(np.uint8(SEPARATOR)))
            if end - block < VECTOR_BYTES:
                inside &= (_ONE << np.uint64(end - block)) - _ONE
            changes = inside ^ (inside << _ONE | carry)
            carry = inside >> np.uint64(63)
            while changes:
                edges[np.uint64(count)] = block + np.int64(trailing_zeros(changes))
                count += 1
                changes &= changes - _ONE
        if skip_single_characters:
            last_edge, count = count, first_edge
            for edge in range(first_edge, last_edge, 2):
                token_start, token_end = edges[np.uint64(edge)], edges[np.uint64(edge + 1)]
                edges[np.uint64(count)] = token_start
                edges[np.uint64(count + 1)] = token_end
                count += 2 * (token_end - token_start > _CHARACTER_WIDTH[data[np.uint64(token_start)]])
        edges[count] = closing_break
        edges[count + 1] = closing_break + 1
        count += 2
        token_offsets[document + 1] = count >> 1
    return count


@kernel
def _decode_texts(
    data: np.ndarray, offsets: np.ndarray, merge_spaces: bool, pad: bool, codes: np.ndarray, code_offsets: np.ndarray
) -> int:
    """Write the code points, with END for each BREAK and after each text. Returns a bound on the highest."""
    count = code_offsets[0] = 0
    all_bits = 32
    for text in range(len(offsets) - 1):
        codes[count] = 32
        count += pad
        position, end, after_space = offsets[text], offsets[text + 1], False
        while position < end:
            if data[np.uint64(position)] >= BREAK:
                codes[count] = END
                count += data[position] == BREAK
                position, after_space = position + 1, False
                continue
            code, position = decode(data, position)
            all_bits |= code
            is_space = merge_spaces & _IS_SPACE[np.uint64(code if code < len(_IS_SPACE) else 0)]
            if is_space & after_space:
                codes[count - 1] = 32
            else:
                codes[np.uint64(count)] = code
                count += 1
            after_space = is_space
        codes[count] = 32
        codes[count + pad] = END
        count += pad + 1
        code_offsets[text + 1] = count
    return all_bits


@kernel
def _mark(codes: np.ndarray, seen: np.ndarray) -> None:
    for position in range(len(codes)):
        seen[codes[position]] = True
