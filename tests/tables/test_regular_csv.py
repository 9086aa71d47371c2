import csv
import io
import random

from termvec.tables import regular_csv
from termvec.tables.reader import Reader


def strictly(text):
    """The rows up to the first that is not valid, and whether that was all of them."""
    rows = []
    try:
        for row in csv.reader(io.StringIO(text, newline=None), strict=True):
            if len(row) not in (0, 2):
                return rows, False
            rows.append(row or ["", ""])
    except csv.Error:
        return rows, False
    return rows, True


def test_the_quick_parser_agrees_with_the_strict_one_or_gives_up(monkeypatch):
    monkeypatch.setattr(regular_csv, "BLOCK_BYTES", 32)
    chance = random.Random(0)
    cells = ["a", "é b", "", '""', '"a,b"', '"a""b"', '"a\nb"', '"a\r\n\r\nb"'] * 12 + ['"', 'a"b', '"a"b', ",", "\n"]
    finished = 0
    for _ in range(400):
        ends = chance.choices(["\n", "\r\n", "\r", "\n\n"], k=10)
        text = "".join(",".join(chance.choices(cells, k=2)) + end for end in ends)[: chance.choice([None, -1])]
        blocks = list(regular_csv.regular_blocks(io.BytesIO(f"h,h\n{text}".encode("utf-8-sig")), ",", '"', 1, 2))
        rows = [[a.as_py(), b.as_py()] for block in filter(None, blocks) for a, b in zip(*block, strict=True)]
        expected, is_valid = strictly(text)
        assert rows == expected[: len(rows)]
        if blocks[-1] is not None:
            assert is_valid and rows == expected
            finished += 1
    assert 100 < finished < 400


def test_the_careful_parser_takes_over_at_the_right_row(saved, monkeypatch):
    monkeypatch.setattr(regular_csv, "BLOCK_BYTES", 64)
    texts = [f"row {n}" for n in range(50)] + ['a 5" pizza', "last row"]
    rows = Reader(saved("text,n\n\n" + "".join(f"{text},1\n" for text in texts))).read()
    assert (rows.texts.to_pylist(), rows.numbers.tolist()) == (texts, list(range(3, 55)))
