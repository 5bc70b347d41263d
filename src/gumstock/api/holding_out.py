"""What `fit` holds out besides compounds: whole families, and an outside table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gumstock.arrays import Ints
from gumstock.errors import InputError
from gumstock.models.base import Fitted
from gumstock.models.comparison import Score
from gumstock.models.scores import Errors
from gumstock.recipes.align import Aligned
from gumstock.recipes.lab import Lab, Named
from gumstock.recipes.lookup import find_column
from gumstock.tables.grid import as_text
from gumstock.tables.names import id_key
from gumstock.wording import listed


def families(lab: Lab, name: str) -> Ints:
    """A number per row, by notes, an input or the ids. A blank is a family of its own."""
    columns = {label: [as_text(cell) for cell in cells] for label, cells in lab.labels.items()}
    columns |= {
        c.name: ["" if np.isnan(value) else str(value) for value in values]
        for c, values in zip(lab.inputs, lab.x.T, strict=True)
    }
    columns |= {header: list(lab.ids) for header in lab.id_headers}
    named = [next((c for c in lab.inputs if c.name == label), Named(label)) for label in columns]
    cells = list(columns.values())[find_column(name, named, lab.catalogue, "--hold-out")]
    keys = [
        id_key(cell) or f" {compound}" for cell, compound in zip(cells, lab.compounds, strict=True)
    ]
    if len(set(keys)) < 2:
        raise InputError(
            f"--hold-out: '{name}' is the same in every row, "
            f"so nothing would be left to learn from."
        )
    return np.asarray(np.unique(keys, return_inverse=True)[1])


def validation_errors(
    rows: list[Score], fitted: Mapping[str, Fitted], outside: Aligned
) -> tuple[list[Score], list[str]]:
    """Each model, fitted to all the data, on the outside table's exact results."""
    table, lab = outside.new, outside.history
    usable = outside.predictable[:, None] & np.isfinite(table.y) & (table.side == 0)
    if not usable.any():
        raise InputError(
            f"--validate: {table.source} has no results for "
            f"{listed((p.name for p in lab.properties), last='or')}."
        )
    names, scored = [prop.name for prop in lab.properties], []
    for row in rows:
        j = names.index(row.property)
        if usable[:, j].any() and row.property in fitted[row.model].posteriors:
            forecast = fitted[row.model].predict(table.x[usable[:, j]], [row.property])[
                row.property
            ]
            row = replace(
                row,
                validation=Errors.of(
                    table.y[usable[:, j], j], forecast.value, *forecast.interval()
                ),
            )
        scored.append(row)
    notes = [*table.notes, *outside.notes]
    if missing := listed(
        name for name, any_result in zip(names, usable.any(axis=0), strict=True) if not any_result
    ):
        notes.append(f"{table.source} has no results for {missing}.")
    seen = {recipe.tobytes() for recipe in lab.x[lab.measured]}
    if again := listed(
        (compound for compound, x in zip(table.ids, table.x, strict=True) if x.tobytes() in seen),
        most=12,
    ):
        notes.append(
            f"{again}: in {table.source}, but the same recipe is in the data, "
            f"which flatters the validation."
        )
    return scored, notes
