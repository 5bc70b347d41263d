"""What each input does to each property, around one recipe."""

from dataclasses import dataclass

import numpy as np

from gumstock.arrays import Floats
from gumstock.models.base import Fitted
from gumstock.recipes.lab import Lab
from gumstock.recipes.sums import constant_sums

_POINTS = 13


@dataclass(frozen=True)
class Effect:
    input: str
    property: str
    x: list[float | str | None]
    value: list[float]
    low: list[float]  # 95% on the true value, without test noise
    high: list[float]
    change: float  # from the lowest value to the highest; for text, the widest difference
    swing: float  # between the lowest prediction and the highest
    clear: bool  # whether the model is 95% sure of the direction of the change


def effects(fitted: Fitted, lab: Lab, around: Floats) -> list[Effect]:
    """Each varied input over its range in the data; its partners in a fixed sum make room."""
    tried = lab.x[lab.measured]
    sums: list[Floats] = [
        np.isin(range(len(lab.inputs)), group).astype(float) for group, _ in constant_sums(lab)
    ]
    if lab.polymers_sum_to_100:
        sums.insert(0, np.array([column.rubber_share for column in lab.inputs]))
    found = []
    for j, column in enumerate(lab.inputs):
        values = np.unique(tried[np.isfinite(tried[:, j]), j])
        if len(values) < 2:
            continue
        x = np.tile(around, (len(values) if column.levels else _POINTS, 1))
        x[:, j] = values if column.levels else np.linspace(values[0], values[-1], _POINTS)
        if (weights := next((weights for weights in sums if weights[j]), None)) is not None:
            partners = (weights > 0) & (np.arange(len(weights)) != j)
            shares = (around if around[partners].any() else np.nanmean(tried, axis=0))[partners]
            room = np.maximum(np.nansum(around * weights) - x[:, j] * weights[j], 0)
            x[:, partners] = room[:, None] * shares / (shares @ weights[partners] or 1.0)
        for name, forecast in fitted.predict(x, noise=False).items():
            value, (low, high) = forecast.value, forecast.interval()
            ends = [int(value.argmin()), int(value.argmax())] if column.levels else [0, -1]
            mean, covariance = fitted.posteriors[name].joint(fitted.features(x[ends]))
            clear = np.ptp(mean) ** 2 > 1.96**2 * (covariance.trace() - 2 * covariance[0, 1])
            shown = [column.shown(amount) for amount in x[:, j]]
            change = float(value[ends[1]] - value[ends[0]])
            found.append(
                Effect(
                    column.name,
                    name,
                    shown,
                    value.tolist(),
                    low.tolist(),
                    high.tolist(),
                    change,
                    float(np.ptp(value)),
                    bool(clear),
                )
            )
    return found
