"""Whether a recipe lies outside what the lab has tried."""

import numpy as np

from gumstock.arrays import Floats
from gumstock.models.features import Features
from gumstock.recipes.lab import Lab
from gumstock.wording import exact

_MARGIN = 0.02  # of an input's range
_RIDGE = 0.01
_FURTHER = 1.5  # than the leverage of the most unusual past recipe


def outside_experience(lab: Lab, x: Floats) -> list[list[str]]:
    """For each recipe, the ways in which it is unlike the measured ones."""
    tried = lab.x[lab.measured]
    reasons: list[list[str]] = [[] for _ in x]
    for column, past, values in zip(lab.inputs, tried.T, x.T, strict=True):
        past = past[np.isfinite(past)]
        if column.levels is not None or not len(past):
            for i in np.flatnonzero(np.isfinite(values) & ~np.isin(values, past)):
                reasons[i].append(f"{column.name} {column.shown(values[i])} was never tried")
            continue
        low, high, margin = past.min(), past.max(), _MARGIN * np.ptp(past) + 1e-9
        span = (
            f"{exact(round(low, 4))} to {exact(round(high, 4))}"
            if high > low
            else f"only {exact(low)}"
        )
        for i in np.flatnonzero((values < low - margin) | (values > high + margin)):
            reasons[i].append(f"{column.name} is {exact(values[i])} (tried: {span})")
    # Each input may be in range and their combination still be new.
    features = Features(lab)
    centre = features(tried).mean(axis=0)
    past, new = features(tried) - centre, features(x) - centre
    inverse = np.linalg.inv(past.T @ past + _RIDGE * np.eye(past.shape[1]))
    usual, leverage = ((points @ inverse * points).sum(axis=1) for points in (past, new))
    for i in np.flatnonzero(leverage > _FURTHER * usual.max() + 1e-9):
        reasons[i] = reasons[i] or [
            "each input is in range, but no past recipe combines them this way"
        ]
    return reasons
