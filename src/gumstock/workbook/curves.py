"""Predicted curves as a spreadsheet: one long table, which `curves` could read again."""

from gumstock.results import Curves, HeldOutCurve
from gumstock.workbook.book import INTERVAL, Book


def write_curves(answer: Curves) -> bytes:
    book = Book()
    held_out = answer.rows is answer.held_out
    lines = (
        [row.id, *values]
        for row in answer.rows
        if (curve := row.curve) is not None
        for values in zip(
            curve.x,
            curve.value,
            curve.low,
            curve.high,
            *([row.measured] if isinstance(row, HeldOutCurve) else []),
            strict=True,
        )
    )
    header = [
        "Compound",
        answer.x_label,
        f"predicted {answer.y_label}",
        *INTERVAL,
        *["measured"] * held_out,
    ]
    book.table("Held out" if held_out else "Predicted", header, lines)
    book.notes(answer.warnings)
    return book.close()
