"""A spec typed on sheets of a workbook."""

import re
from collections.abc import Sequence
from typing import Any

from gumstock.errors import InputError
from gumstock.specs.spec import Spec
from gumstock.tables.forms import validate
from gumstock.tables.grid import Broken, Cell, Grid, as_text
from gumstock.tables.names import name_key, words
from gumstock.tables.numbers import is_number, is_placeholder, read_numbers
from gumstock.tables.units import split_header
from gumstock.workbook.schema import LIST_FIELDS, ONE_ROW, SPEC_TABLES, split_items

_SPEC_WORDS = {"spec", "specs", "specification", "specifications"}
_PART_NAMES = {part: part for part in SPEC_TABLES} | {
    "property": "properties",
    "input": "inputs",
    "ingredient": "inputs",
    "ingredients": "inputs",
    "rule": "rules",
}
_NAME_HEADERS = {"name", "", *_PART_NAMES}
_IN_ONE_CELL = {"requirement", "requirements", "limit", "limits", "spec", "specification"}
_REMARKS = {"note", "notes", "comment", "comments", "remark", "remarks", "method"}
_FIELDS = {
    part: {name_key(name): name for name in form.field_names()}
    for part, (form, _) in SPEC_TABLES.items()
}
_SPELLINGS = {"minimum": "min", "maximum": "max", "lower": "min", "upper": "max", "units": "unit"}


def _key(cell: Cell) -> str:
    key = name_key(split_header(as_text(cell))[0])
    return _SPELLINGS.get(key, key)


def _is_header(row: list[Cell]) -> bool:
    keys = [_key(cell) for cell in row if cell is not None]
    fields = sum(
        key in _IN_ONE_CELL or any(key in known for known in _FIELDS.values()) for key in keys
    )
    named = bool(keys) and keys[0] in _NAME_HEADERS
    return fields + named > len(keys) / 2 and fields > 0 and not any(map(is_number, row))


def _sheet_part(grid: Grid) -> str | None:
    return next((_PART_NAMES[word] for word in words(grid.sheet) if word in _PART_NAMES), None)


def is_spec_sheet(grid: Grid) -> bool:
    """By its name, and by its header: a sheet called 'Properties' may well hold results."""
    part = _sheet_part(grid)
    called_spec = not _SPEC_WORDS.isdisjoint(words(grid.sheet))
    if part in ("rules", *ONE_ROW) and _is_pairs(grid.rows, part):
        return True
    headers = [row for row in grid.rows[:10] if _is_header(row)]
    if called_spec:
        return bool(headers) or part is not None
    allowed = {*_NAME_HEADERS, *_REMARKS, *_FIELDS.get(part or "", ())}
    return part is not None and any(all(_key(cell) in allowed for cell in row) for row in headers)


def _is_pairs(rows: list[list[Cell]], part: str) -> bool:
    """Field names down the side, each with its value."""
    return (
        part in ONE_ROW
        and bool(rows)
        and all(len(row) == 2 and _key(row[0]) in _FIELDS[part] for row in rows)
    )


def read_spec_sheets(grids: Sequence[Grid], source: str) -> Spec | None:
    typed: dict[str, Any] = {}
    for grid in grids:
        part = _sheet_part(grid)
        if part and _is_pairs(grid.rows, part):
            grid = grid.turn()
        header: list[str] = []
        for i, row in enumerate(grid.rows):
            filled = list(dict.fromkeys(cell for cell in row if cell is not None))
            if len(filled) == 1 and _key(filled[0]) in _PART_NAMES:
                part, header = _PART_NAMES[_key(filled[0])], []
            elif _is_header(row):
                header = [_key(cell) for cell in row]
                part = _PART_NAMES.get(_key(filled[0])) or (
                    "rules" if {"sum", "ratio", "of"} & set(header) else part
                )
            elif header:
                _add_row(typed, part or "properties", header, grid, i)
    return Spec.parse(typed, source) if typed else None


def _add_row(typed: dict[str, Any], part: str, header: list[str], grid: Grid, i: int) -> None:
    form, name_header = SPEC_TABLES[part]
    name = ""
    fields: dict[str, object] = {}
    for j, (key, cell) in enumerate(zip(header, grid.rows[i], strict=True)):
        if is_placeholder(cell) or key in _REMARKS:
            continue
        if isinstance(cell, Broken):
            raise InputError(f"{grid.place(i, j)}: {cell}. Type the value.")
        if key in _NAME_HEADERS and not name:
            name = as_text(cell)
        elif key in _IN_ONE_CELL:
            fields |= _limits(as_text(cell), grid.place(i, j))
        else:
            field = _FIELDS[part].get(key, key)
            fields[field] = _value(field, cell, grid.place(i, j))
    if not fields or set(fields) == {"unit"}:  # a name with nothing asked of it yet
        return
    place = f"{grid.where}, row {grid.row_numbers[i] + 1}"
    validate(form, fields, f"{place} ({name})" if name else place)
    if part == "rules":
        typed.setdefault(part, []).append(fields)
    elif name_header is None:
        typed.setdefault(part, {}).update(fields)
    elif not name or name in typed.setdefault(part, {}):
        raise InputError(f"{place}: each row needs a name of its own under '{name_header}'.")
    else:
        typed[part][name] = fields


def _value(field: str, cell: Cell, place: str) -> object:
    if field not in LIST_FIELDS:
        return cell if isinstance(cell, float) else as_text(cell)
    items = split_items(as_text(cell), field)
    if field != "sum":
        return items
    weights: dict[str, object] = {}
    for item in items:
        before = re.fullmatch(r"(?P<weight>-?[\d.,]+) ?[*×] ?(?P<name>[^=]+)", item)
        term = before or re.fullmatch(r"(?P<name>.+?) ?= ?(?P<weight>[^=]+)", item)
        name = term["name"].strip('" ') if term else item
        if name in weights:
            raise InputError(f"{place}: '{name}' is in the sum twice. Keep one.")
        weights[name] = term["weight"] if term else 1.0
    return weights


def _limits(text: str, place: str) -> dict[str, object]:
    """A requirement typed in one cell.

    >>> [_limits(text, "") for text in ("65 ± 5", "min. 18", "≤ 0.1", "60 to 65")]
    [{'min': 60.0, 'max': 70.0}, {'min': 18.0}, {'max': 0.1}, {'min': '60', 'max': '65'}]
    """
    if window := re.fullmatch(r"(-?[\d.,]+) ?(?:-|–|to) ?(-?[\d.,]+)", text):
        return {"min": window[1], "max": window[2]}
    worded = re.fullmatch(r"(.*?) ?\b(min|max)(?:imum|\.|\b) ?(.*)", text.lower())
    [reading] = read_numbers(
        [f"{'<' if worded[2] == 'max' else '>'}{worded[1]}{worded[3]}" if worded else text],
        "",
        set(),
    )
    if not re.search(r"[^\W\d]$", worded[1] + worded[3] if worded else text):
        if reading.side:
            return {"min" if reading.side > 0 else "max": reading.value}
        if reading.error > 0:
            return {"min": reading.value - reading.error, "max": reading.value + reading.error}
    raise InputError(
        f"{place}: '{text}' is not a limit. Type it as 60-65, 65 ± 5, ≥ 18 or ≤ 0.1, with no unit."
    )
