"""Values that cannot be what was meant: a slipped decimal point, or one past physical limits."""

from dataclasses import dataclass, replace

import numpy as np

from gumstock.arrays import Floats
from gumstock.recipes.lab import Lab
from gumstock.recipes.phr import rubber_parts
from gumstock.recipes.sums import POLYMER_TOLERANCE
from gumstock.wording import exact

_FEWEST_VALUES = 5
_SMALLEST_GAP = 3.0  # between a slip and the nearest sound value, as a factor
_OPTIONAL_CLASSES = ("oil", "resin", "aid", "pigment", "other")
_SHIFTS = (0.1, 10.0, 0.01, 100.0, 0.001, 1000.0)


@dataclass(frozen=True)
class Slip:
    row: int
    column: int
    in_recipe: bool
    impossible: bool
    message: str


def find_slips(lab: Lab) -> list[Slip]:
    slips = []
    for j, column in enumerate(lab.inputs):
        if column.levels is None:
            values = lab.x[:, j]
            for i, meant in _shifted(values, lab).items():
                # A small dose of what a recipe can do without is a trial, not a slip.
                optional = (values == 0).any() or column.class_ in _OPTIONAL_CLASSES
                if values[i] > meant or not optional:
                    message = _slip_message(lab.ids[i], column.name, values[i], meant)
                    slips.append(Slip(i, j, True, False, message))
    for j, prop in enumerate(lab.properties):
        values = lab.y[:, j]
        shifted = _shifted(np.where(lab.side[:, j] == 0, values, np.nan), lab)
        outside = (values < prop.low) | (values > prop.high)
        for i in sorted({*shifted, *np.flatnonzero(outside).tolist()}):
            if i in shifted:
                message = _slip_message(lab.ids[i], prop.name, values[i], shifted[i])
            else:
                limit = (
                    f"below {exact(prop.low)}"
                    if values[i] < prop.low
                    else f"above {exact(prop.high)}"
                )
                message = f"{lab.ids[i]}: {prop.name} is {exact(values[i])}, and cannot be {limit}."
            slips.append(Slip(i, j, False, bool(outside[i]), message))
    # A polymer's amount is vouched for when the recipe's polymers still sum to 100.
    sound = np.abs(rubber_parts(lab.x, lab.inputs) - 100) <= POLYMER_TOLERANCE
    return [
        s
        for s in slips
        if not (s.in_recipe and lab.inputs[s.column].class_ == "polymer" and sound[s.row])
    ]


def without_slips(lab: Lab, slips: list[Slip]) -> Lab:
    """The table less each doubtful result, and less each row with a doubtful recipe."""
    y = lab.y.copy()
    keep = np.ones(len(lab.ids), dtype=bool)
    for slip in slips:
        if slip.in_recipe:
            keep[slip.row] = False
        else:
            y[slip.row, slip.column] = np.nan
    return replace(lab, y=y).take(keep)


def _slip_message(compound: str, name: str, value: float, meant: float) -> str:
    return (
        f"{compound}: {name} is {exact(value)}, far from all others. "
        f"A slipped decimal point ({exact(meant)})?"
    )


def _shifted(values: Floats, lab: Lab) -> dict[int, float]:
    """Rows whose value stands far from a tight bulk, and lands in it when the point is moved."""
    rows = np.flatnonzero(np.nan_to_num(values) > 0)
    if len(rows) < _FEWEST_VALUES:
        return {}
    logs = np.log(values[rows])
    distance = np.abs(logs - np.median(logs))
    far = distance > max(4 * 1.4826 * float(np.median(distance)), np.log(4.5))
    low, high = values[rows[~far]].min(), values[rows[~far]].max()
    for value in values[rows[np.argsort(distance)]]:  # a long tail is joined to the bulk
        if low / _SMALLEST_GAP < value < high * _SMALLEST_GAP:
            low, high = min(low, value), max(high, value)
    apart = rows[(values[rows] < low) | (values[rows] > high)]
    found = {}
    for i in apart.tolist() if len(apart) <= max(1, len(rows) // 8) else ():
        value = values[i]
        if len(set(lab.compounds[values == value])) > 1:  # typed twice, so meant
            continue
        meant = [value * shift for shift in _SHIFTS if low / 1.35 <= value * shift <= high * 1.35]
        if meant:
            found[i] = float(meant[0])
    return found
