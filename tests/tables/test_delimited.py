import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termvec.runtime.errors import InputError, TermvecWarning
from termvec.tables.reader import Reader

TEXTS = ["Great café, lovely crème brûlée", "Slow service; cold soup", 'She said "never"\nand left', "It's £5 a head"]
STARS = ["5", "1", "2", "4"]
HEADER = [["review", "stars"]]
BODY = [list(row) for row in zip(TEXTS, STARS, strict=True)]


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


CLEAN = written(HEADER + BODY)
VARIANTS = {
    "clean": CLEAN,
    "semicolons": written(HEADER + BODY, delimiter=";"),
    "tabs": written(HEADER + BODY, delimiter="\t"),
    "pipes": written(HEADER + BODY, delimiter="|"),
    "all quoted": written(HEADER + BODY, quoting=csv.QUOTE_ALL),
    "single quotes": written(HEADER + BODY, quotechar="'"),
    "backslashes": CLEAN.replace('""never""', r"\"never\""),
    "space after separator": written([[b, a] for a, b in HEADER + BODY])
    .replace("stars,", "stars, ")
    .replace(',"', ', "'),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "blank rows": written([[], *HEADER, [], *BODY[:2], ["", ""], [" "], *BODY[2:], [], ["", ""]]),
    "title": written([["Reviews of March"], [], *HEADER, *BODY]),
    "title over semicolons": "Export, March\n" + written(HEADER + BODY, delimiter=";", quoting=csv.QUOTE_ALL),
    "padded title": written([["Reviews of March", ""], ["", ""], *HEADER, *BODY]),
    "separator line": "sep=;\n" + written(HEADER + BODY, delimiter=";"),
    "trailing separators": written([[*row, ""] for row in HEADER + BODY]),
    "separators after the data only": written(HEADER + [[*row, ""] for row in BODY]),
    "pandas index": written([["", *HEADER[0]], *([n, *row] for n, row in enumerate(BODY))]),
    "spaced header": written([[" Review ", "STARS"], *BODY]),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_like_the_clean_file(saved, variant):
    path = saved(VARIANTS[variant])
    rows = Reader(path, text="review", label="stars").read()
    assert (rows.texts.to_pylist(), rows.labels) == (TEXTS, STARS)
    assert Reader(path).read().texts.to_pylist() == TEXTS


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.text("ab é,;\t|\"'\\\n#", min_size=1).map(lambda text: f"x{text}"), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    path.write_bytes(written([["id", "text"], *enumerate(texts)], delimiter=separator).encode())
    assert Reader(path, text="text").read().texts.to_pylist() == texts


def test_cells_are_read_as_typed(saved):
    rows = Reader(saved("text,label\nNone,yes\nN/A,no\nnull,007\n# 1,1.50\n"), label="label").read()
    assert rows.texts.to_pylist() == ["None", "N/A", "null", "# 1"]
    assert rows.labels == ["yes", "no", "007", "1.50"]


@pytest.mark.parametrize(
    ("cell", "encoding", "text"),
    [
        ('"late, ""quoted""\ncell"', "utf-8", 'late, "quoted"\ncell'),
        ("the café’s crème brûlée", "utf-8", "the café’s crème brûlée"),
        ("the café’s crème brûlée", "cp1252", "the café’s crème brûlée"),
        ("とても美味しいラーメンでした", "cp932", "とても美味しいラーメンでした"),
    ],
)
def test_a_first_quote_or_accent_at_row_30001(saved, cell, encoding, text):
    content = "text,stars\n" + "a plain row of words that fills the first megabyte,1\n" * 30_000 + f"{cell},5\n"
    rows = Reader(saved(content.encode(encoding))).read()
    assert (len(rows), rows.texts[-1].as_py(), rows.numbers[-1]) == (30_001, text, 30_002)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Очень вкусный борщ и быстрое обслуживание", "cp1251"),
        ("とても美味しいラーメンでした。また行きたいです", "cp932"),
    ],
)
def test_legacy_encodings(saved, text, encoding):
    assert Reader(saved(f"text,stars\n{text},5\n".encode(encoding))).read().texts.to_pylist() == [text]


def test_a_stray_byte_after_the_detected_start_is_named(saved):
    content = "text,stars\n" + "crème brûlée à la café,5\n" * 10_000
    with pytest.raises(InputError, match="not utf-8 text throughout: see line 10,002.*--encoding"):
        Reader(saved(content.encode() + b"caf\xe9,1\n")).read()


def test_colour_codes_are_text(saved):
    assert Reader(saved("text,n\n\x1b[31mred\x1b[0m,1\n")).read().texts.to_pylist() == ["\x1b[31mred\x1b[0m"]


def test_a_missing_header_is_told_by_the_numbers(saved):
    reader = Reader(saved(written(BODY)), text=1, label=2)
    assert reader.read().labels == STARS
    assert "no header" in reader.summary()


def test_a_missing_header_is_told_by_a_label_that_recurs(saved):
    content = "Sport;'Ein Tor; \"endlich\"'\nWeb;Neues im Netz\nSport;'Geht''s noch'\n"
    rows = Reader(saved(content), text=2, label=1).read()
    assert rows.texts.to_pylist() == ['Ein Tor; "endlich"', "Neues im Netz", "Geht's noch"]


def test_a_header_of_odd_names_is_told_from_the_values_below(saved):
    content = "v1,v2,,\n" + "".join(f"{'ham' if n % 3 else 'spam'},message number {n},,\n" for n in range(12))
    rows = Reader(saved(content)).read()
    assert (len(rows), rows.text_columns) == (12, ["v2"])


def test_a_doubtful_header_is_asked_about(saved):
    path = saved("Lyon\nParis\nNice\n")
    with pytest.raises(InputError, match="row 1 .Lyon.*--header or --no-header"):
        Reader(path).read()
    assert len(Reader(path, header=False).read()) == 3
    assert len(Reader(path, header=True).read()) == 2


def test_details_above_the_table_are_passed_by_name_or_asked_about(saved):
    path = saved(written([["Review export", "March"], ["By", "Ann"], [], *HEADER, *BODY]))
    with pytest.raises(InputError, match="--skip 0 or --skip 3"):
        Reader(path).read()
    for reader in Reader(path, text="review"), Reader(path, skip=3):
        assert reader.read().texts.to_pylist() == TEXTS
        assert "rows above the table left out" in reader.summary()


def test_a_label_mistaken_for_a_column_name_moves_no_header(saved):
    with pytest.raises(InputError, match="no column 'spam'"):
        Reader(saved("kind,text\nham,see you\nspam,buy now\nspam,win big\n"), text=2, label="spam").read()


def test_one_column_keeps_its_commas_and_its_empty_rows(saved):
    rows = Reader(saved('review\ngood, cheap\n\nslow, cold, dear\n"a ""b"""\n\n\n')).read()
    assert rows.texts.to_pylist() == ["good, cheap", "", "slow, cold, dear", 'a "b"']


def test_quotes_that_are_only_text(saved):
    rows = Reader(saved('text\tstars\n"Great" food\t2\n5" pizza\t3\n', "a.tsv")).read()
    assert rows.texts.to_pylist() == ['"Great" food', '5" pizza']


def test_apostrophes_that_would_join_rows_are_asked_about(saved):
    path = saved("text,stars\n'tis good,1\nfor the dogs',2\n")
    with pytest.raises(InputError, match="quote or text.*--quote none"):
        Reader(path).read()
    assert Reader(path, quote="none").read().texts.to_pylist() == ["'tis good", "for the dogs'"]


def test_rows_above_a_ragged_one_are_no_title(saved):
    with pytest.raises(InputError, match="row 3 has 3 cells, but the table has 2 columns"):
        Reader(saved("text,stars\nfine,1\n" + "good, cheap,5\n" * 9)).read()


def test_a_first_row_with_an_empty_cell_is_not_taken_for_a_title(saved):
    path = saved("no stars given,\n" + written(BODY))
    with pytest.raises(InputError, match="--skip 0 or --skip 1"):
        Reader(path).read()
    assert Reader(path, skip=0, header=False).read().texts.to_pylist() == ["no stars given", *TEXTS]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("good, cheap,5\n", "row 6 has 3 cells, but the table has 2 columns"),
        ('"never closed,5\nnext row,1\n', "quote opened in row 6.*--quote none"),
        ('"never closed,5\n"next, row",1\n', "quote opened in row 6"),
        ("broken\nrow,5\nbroken,\n", None),
    ],
)
def test_a_row_that_does_not_fit_is_named(saved, rows, message):
    reader = Reader(saved(CLEAN + rows), text="review")
    if message:
        with pytest.raises(InputError, match=message):
            reader.read()
    else:
        with pytest.warns(TermvecWarning, match="1 row with fewer than 2 cells, starting at row 6"):
            assert len(reader.read()) == 7


def test_a_row_broken_by_a_bare_line_end_is_refused(saved):
    with pytest.raises(InputError, match="rows 3 and 4 look like one row"):
        Reader(saved("id,text,stars\n1,fine,3\n2,first half\nsecond half,5\n3,good,4\n4,bad,1\n")).read()


def test_row_numbers_count_what_was_left_out(saved):
    reader = Reader(saved(VARIANTS["blank rows"]))
    assert reader.read().numbers.tolist() == [4, 5, 8, 9]
    assert "5 blank rows left out" in reader.summary()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"separator": "::"}, "one character"),
        ({"separator": '"'}, "different characters"),
        ({"encoding": "klingon"}, "no encoding 'klingon'"),
        ({"encoding": "ascii"}, "see line 2"),
        ({"skip": 99}, "empty after row 99"),
        ({"format": "doc"}, "must be one of"),
    ],
)
def test_bad_settings(saved, setting, message):
    with pytest.raises(InputError, match=message):
        Reader(saved(CLEAN), **setting).read()


def test_files_joined_end_to_end_give_their_header_once(saved):
    reader = Reader(saved(CLEAN.encode("utf-8-sig") * 2), label="stars")
    assert reader.read().labels == STARS * 2
    assert "1 repeated header left out" in reader.summary()


def test_columns_named_by_numbers_are_asked_about(saved):
    with pytest.raises(InputError, match="--header or --no-header"):
        Reader(saved("0,1\n" + "".join(f"some words {n},{n + 2}\n" for n in range(10)))).read()


@pytest.mark.parametrize(
    ("content", "choice"),
    [
        ("a, b\tx\nc, d\ty\ne, f\tx\n", {}),
        ("My title\n\nreview\tstars\na, b\t1\nc, d\t2\ne, f\t3\n", {"text": "review"}),
        ("x;a, b\ny;c, d\nx;e, f\n", {"text": 2, "separator": ";"}),
        ("x|'a, b'\ny|'c, d'\nx|'e, f'\n", {"text": 2}),
    ],
)
def test_a_table_named_txt(saved, content, choice):
    assert Reader(saved(content, "a.txt"), **choice).read().texts.to_pylist() == ["a, b", "c, d", "e, f"]


def test_a_whole_header_line_is_not_taken_for_one_name(saved):
    path = saved("review,stars\ncold soup,1\n", "a.tsv")
    with pytest.raises(InputError, match="one column or several.*--separator"):
        Reader(path, text="review").read()
    assert Reader(path, separator=",").read().texts.to_pylist() == ["cold soup"]
    assert len(Reader(saved('"Why, then?"\ncold soup\n'), text="why").read()) == 1


def test_one_column_of_tab_separated_text_needs_no_quoting(saved):
    rows = Reader(saved('text\n"Great" food\nslow, cold\n', "a.tsv")).read()
    assert rows.texts.to_pylist() == ['"Great" food', "slow, cold"]
