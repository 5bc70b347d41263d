"""xlsx, xls and ods files as grids."""

import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from numbers import Real

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from gumstock.errors import InputError
from gumstock.tables.grid import MOST_CELLS, Broken, Cell, Cells, Grid, too_many_cells

_MOST_UNPACKED_BYTES = 400 * 2**20
_MOST_MERGED_CELLS = 10_000
_PERCENT_FORMAT = re.compile(rb'<xf [^>]*numFmtId="(?:9|10)"|formatCode="[^"]*0%')
_FORMULA_WITHOUT_VALUE = re.compile(rb"(?:</f>|<f [^>]*/>)\s*(?:<v\s*/>|<v></v>|</c>)")
_FAR_CELL = re.compile(rb'<c r="(?:[A-Z]+\d{6}|[A-Z]{3})[^>/]*>')
_NOT_CALCULATED = Broken("a formula that was never calculated (open the file and save it again)")


def read_spreadsheet(data: bytes, source: str) -> list[Grid]:
    """The visible sheets. Every cell of a merged range holds the range's value."""
    try:
        xml = _xlsx_parts(data, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        # calamine allocates the whole rectangle up to a stray cell, and shows no formats.
        sparse = bool(_FAR_CELL.search(xml))
        placeholders = b'fullCalcOnLoad="1"' in xml and b"</f><v>0</v>" in xml
        streamed = {}
        if (
            sparse
            or placeholders
            or _PERCENT_FORMAT.search(xml)
            or _FORMULA_WITHOUT_VALUE.search(xml)
        ):
            streamed = _stream(data, placeholders)
        grids = []
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                cells = streamed.get(sheet.name, {})
                if not sparse:
                    cells = _load(book, sheet.name, cells, source)
                grids.append(Grid.of(source, sheet.name, cells))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{source}: cannot be opened as a spreadsheet ({error}). "
            "Open it in Excel or LibreOffice and save it as xlsx, with no password."
        ) from None
    return grids


def as_cell(value: object) -> Cell:
    match value:
        case str() if long := re.fullmatch(
            r"PT(\d{1,6})H(\d\d)M(\d\d(?:\.\d+)?)S", value
        ):  # ods, past 24:00
            return timedelta(hours=int(long[1]), minutes=int(long[2]), seconds=float(long[3]))
        case None | str():
            return value
        case CellError():
            return Broken(f"the spreadsheet error {value.value}")
        case Real():
            return float(value)
        case time():
            return datetime.combine(date.min, value) - datetime.min
        case datetime() if value.year <= 1900:  # a time past 24:00, in a format that hides it
            return value - datetime(1899, 12, 31)
        case timedelta() | date():
            return value
    return str(value)


def _xlsx_parts(data: bytes, source: str) -> bytes:
    if not data.startswith(b"PK"):
        return b""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        if sum(part.file_size for part in parts) > _MOST_UNPACKED_BYTES:
            raise too_many_cells(source)
        wanted = ("xl/worksheets/", "xl/styles", "xl/workbook")
        return b"".join(archive.read(part) for part in parts if part.filename.startswith(wanted))


def _load(book: CalamineWorkbook, name: str, streamed: Cells, source: str) -> Cells:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.height * sheet.width > MOST_CELLS:
        raise too_many_cells(source)
    top, left = sheet.start or (0, 0)
    rows: Sequence[Sequence[object]] = [] if streamed else sheet.to_python(preserve_errors=True)
    cells = streamed or {
        (i, j): as_cell(value)
        for i, row in enumerate(rows, top)
        for j, value in enumerate(row, left)
        if value != ""
    }
    for (top, left), (bottom, right) in merged:
        if (bottom - top + 1) * (right - left + 1) <= _MOST_MERGED_CELLS:
            for i in range(top, bottom + 1):
                for j in range(left, right + 1):
                    cells[i, j] = cells.get((top, left))
    return cells


def _stream(data: bytes, zero_is_placeholder: bool) -> dict[str, Cells]:
    """Read cell by cell, with what only the format or the formula shows."""
    from openpyxl import load_workbook

    sheets: dict[str, Cells] = {}
    with warnings.catch_warnings(action="ignore"):  # about features that only writing would lose
        values = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        formulas = load_workbook(io.BytesIO(data), read_only=True)
        for shown, typed in zip(values.worksheets, formulas.worksheets, strict=True):
            shown.reset_dimensions()
            typed.reset_dimensions()
            cells = sheets[shown.title] = {}
            for i, rows in enumerate(zip(shown.rows, typed.rows, strict=True)):
                for j, (cell, formula) in enumerate(zip(*rows, strict=True)):
                    value = as_cell(cell.value)
                    missing = value is None and cell.data_type == "n"
                    if formula.data_type == "f" and (
                        missing or (zero_is_placeholder and value == 0)
                    ):
                        value = _NOT_CALCULATED
                    elif cell.data_type == "e":
                        value = Broken(f"the spreadsheet error {value}")
                    elif isinstance(value, float) and re.search(r"0%", cell.number_format):
                        value = f"{value * 100:.12e} %"
                    if value is not None:
                        cells[i, j] = value
    return sheets
