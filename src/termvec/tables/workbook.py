"""Excel and OpenDocument workbooks."""

import contextlib
import datetime
from collections.abc import Iterator
from typing import Any

from termvec.runtime.errors import InputError
from termvec.tables.columns import matches
from termvec.tables.grid import grid_source
from termvec.tables.input_file import InputFile
from termvec.tables.sniffing import Record
from termvec.tables.source import Layout, Source


def workbook_source(file: InputFile, layout: Layout) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with file.open() as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if layout.sheet is None:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        else:
            names = [_find_sheet(file.name, [sheet.name for sheet in sheets], str(layout.sheet))]
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        filled = [sheet for sheet in loaded if sheet.start is not None]
    except CalamineError as error:
        raise InputError(
            f"{file.name} cannot be read as a workbook ({error}). If it is text, use --input-format csv; "
            "otherwise save it again as .xlsx or CSV, without a password."
        ) from error
    if not filled:
        raise InputError(f"{file.name} has no cells to read. Check that it was saved in full, and --sheet.")
    if len(filled) > 1 and layout.asked:
        filled = [sheet for sheet in filled if _has_the_asked(file.name, sheet, layout)] or filled
    if len(filled) > 1:
        listed = ", ".join(repr(sheet.name) for sheet in filled)
        raise InputError(f"{file.name} has several sheets: {listed}. Choose one with --sheet.")
    return _sheet_source(file.name, filled[0], layout)


def _sheet_source(name: str, sheet: Any, layout: Layout) -> Source:
    def records() -> Iterator[Record]:
        for row in sheet.iter_rows(preserve_errors=True):
            yield [cell if type(cell) is str else _as_typed(cell) for cell in row]

    return grid_source(name, records, layout, [f"sheet {sheet.name!r}"])


def _has_the_asked(name: str, sheet: Any, layout: Layout) -> bool:
    with contextlib.suppress(InputError):
        names = _sheet_source(name, sheet, layout).names
        return all(matches(names, asked) for asked in layout.asked)
    return False


def _find_sheet(name: str, sheets: list[str], wanted: str) -> str:
    if wanted.isdecimal() and wanted not in sheets and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    if len(found := matches(sheets, wanted)) != 1:
        raise InputError(f"--sheet {wanted!r} is not one of the sheets of {name}: {', '.join(map(repr, sheets))}.")
    return sheets[found[0]]


def _as_typed(cell: Any) -> str:
    """A cell as a spreadsheet shows it by default: 5 and not 5.0, with 15 digits at most."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    if isinstance(cell, int | datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return cell.value  # an error, such as #N/A
