"""The sheet to weigh from: one printed page for each recipe."""

from collections.abc import Mapping

import numpy as np

from gumstock.recipes.materials import Mix
from gumstock.results import Answer, PlannedRow, SuggestedRow
from gumstock.wording import exact, rounded
from gumstock.workbook.book import Book
from gumstock.workbook.schema import MIX_SHEETS

Batch = Mapping[str, SuggestedRow | PlannedRow]  # by the id that each has in the workbook

_STAGES = (
    ("masterbatch", "Stage 1: masterbatch", "Masterbatch total"),
    ("final", "Stage 2: add to the masterbatch", "Batch total"),
)


def write_mix_sheets(book: Book, answer: Answer, batch: Batch) -> None:
    sheet, breaks = book.start(MIX_SHEETS, [34, 11, 11, 11, 13, 16]), []
    units = (c.unit for c in answer.columns if c.role == "ingredient" and c.unit)
    unit = next(units, "phr")
    for compound, row in batch.items():
        book.add([f"Mix sheet: {compound}"], "title")
        if row.mix is None:
            book.add(["The inputs are not known to be weights, so they are given as they are."])
        else:
            _weighings(book, row.mix, unit)
        for column in answer.columns:
            if column.name in row.inputs and (row.mix is None or column.role == "setting"):
                aim = "aim for " * (column.class_ == "measured")
                book.add([aim + column.name, row.inputs[column.name], column.unit or None])
        book.add()
        breaks.append(book.row)
    sheet.set_h_pagebreaks(breaks[:-1])


def _weighings(book: Book, mix: Mix, unit: str) -> None:
    chamber = f"{exact(mix.litres)} L chamber, fill factor {exact(mix.fill)}"
    book.add([f"{chamber}, compound density {rounded(mix.density, 4)} g/cm³"])
    book.add(["Ingredient", unit, "weight %", "volume %", "Weigh (g)", "Weighed (g)"], "header")
    totals = np.zeros(4)
    for stage, heading, total in _STAGES:
        if lines := [line for line in mix.lines if line.stage == stage]:
            book.add([heading, *[None] * 5], "section")
            for line in lines:
                figures = [line.phr, line.weight_percent, 100 * line.volume_fraction, line.grams]
                totals += figures
                styles = [None, None, "2 places", "2 places", "grams", "box"]
                book.add([line.ingredient, *figures, None], styles)
            book.add([total, *totals], "total")
