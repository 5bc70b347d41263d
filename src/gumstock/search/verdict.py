"""Likely, possible or out of reach; and whether the data is enough to say the last."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from gumstock.arrays import Mask
from gumstock.models.validation import TrackRecord
from gumstock.recipes.lab import Lab
from gumstock.specs.limits import Line
from gumstock.specs.space import Space
from gumstock.wording import counted, listed

Verdict = Literal["likely", "possible", "out-of-reach"]

LIKELY = 0.5
HOPELESS = 0.01
_FEWEST_COMPOUNDS = 8
_EXPLORED = 0.5  # the share of an allowed range that the data must span


def passes(lab: Lab, lines: Sequence[Line]) -> Mask:
    """The measured rows that met every limit, in every repeat. '>600' meets a min of 500."""
    names = [prop.name for prop in lab.properties]
    passing = lab.measured.copy()
    for line in lines:
        j = names.index(line.name)
        y, side = lab.y[:, j], lab.side[:, j]
        met = (np.where(side < 0, -np.inf, y) >= line.low) & (
            np.where(side > 0, np.inf, y) <= line.high
        )
        met &= np.isfinite(y)
        passing &= np.isin(lab.replicates, lab.replicates[met])
        passing &= ~np.isin(lab.replicates, lab.replicates[~met & np.isfinite(y)])
    return passing


def doubts(
    lab: Lab, space: Space, blocking: Sequence[str], records: Sequence[TrackRecord]
) -> list[str]:
    """Why the data cannot show that these properties are out of reach; empty if it can."""
    found = []
    for j, record in enumerate(records):
        if record.property not in blocking:
            continue
        tried = lab.x[lab.measured & np.isfinite(lab.y[:, j])]
        if record.compounds < _FEWEST_COMPOUNDS:
            found.append(
                f"{record.property} has results for only {counted(record.compounds, 'compound')}"
            )
        elif not record.better_than_mean:
            found.append(f"{record.property} is predicted no better than by its mean")
        unexplored = []
        for column, axis, values in zip(lab.inputs, space.axes, tried.T, strict=True):
            values = values[np.isfinite(values)]
            if column.levels is not None:
                explored = bool(np.isin(axis.choices or (), values).all())
            else:
                # From the allowed range to the nearest data: all of it must be near some.
                reach = max(values.max(initial=axis.high), axis.high) - min(
                    values.min(initial=axis.low), axis.low
                )
                explored = len(values) > 0 and np.ptp(values) >= _EXPLORED * reach
            if not explored:
                unexplored.append(column.name)
        if unexplored:
            found.append(
                f"the data covers only a corner of what is allowed for {listed(unexplored, most=6)}"
            )
    return list(dict.fromkeys(found))
