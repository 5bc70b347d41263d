"""The track record: errors on compounds that the model had not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gumstock.arrays import Floats, Ints
from gumstock.models.base import Model
from gumstock.recipes.checks import repeatability
from gumstock.recipes.lab import Lab

FOLDS = 5
_FEWEST_COMPOUNDS = 5
# Luck alone can put a useless model's error a tenth under the mean's. So it must be plainly
# smaller, or else smaller compound after compound (a one-sided paired test at 95%).
_PLAINLY_BETTER, _A_LITTLE_BETTER, _SIGNIFICANT = 0.7, 0.95, 1.645


@dataclass(frozen=True)
class TrackRecord:
    property: str
    results: int
    compounds: int
    repeatability: float | None  # the standard deviation among replicates
    repeats: int  # how many results that rests on
    rmse: float | None = None
    rmse_of_mean: float | None = None  # of always guessing the training rows' mean
    r2: float | None = None
    coverage: float | None = None  # of the 95% intervals
    better_than_mean: bool = False


@dataclass(frozen=True)
class HeldOut:
    """Each row's prediction by a model fitted without its compound: rows × properties."""

    value: Floats
    low: Floats
    high: Floats
    mean: Floats


def assign_folds(groups: Ints, rng: np.random.Generator) -> Ints:
    distinct, index = np.unique(groups, return_inverse=True)
    return np.asarray(rng.permutation(len(distinct))[index] % FOLDS)


def hold_out(
    model: Model, lab: Lab, folds: Ints, step: Callable[[], None] = lambda: None
) -> HeldOut:
    """Everything is refitted in each fold: scaling, hyperparameters and the choice of scale."""
    value, low, high, mean = np.full((4, *lab.y.shape), np.nan)
    for fold in range(FOLDS):
        held = folds == fold
        training = lab.take(~held)
        if held.any() and training.measured.any():
            forecasts = model.fit(training).predict(lab.x[held])
            for j, prop in enumerate(lab.properties):
                if forecast := forecasts.get(prop.name):
                    value[held, j] = forecast.value
                    low[held, j], high[held, j] = forecast.interval()
                    mean[held, j] = np.nanmean(training.y[training.measured, j])
        step()
    return HeldOut(value, low, high, mean)


def track_records(lab: Lab, held_out: HeldOut) -> list[TrackRecord]:
    records = []
    for j, prop in enumerate(lab.properties):
        known = lab.measured & np.isfinite(lab.y[:, j])
        rows = known & (lab.side[:, j] == 0) & np.isfinite(held_out.value[:, j])
        counts = (
            prop.name,
            int(known.sum()),
            len(set(lab.compounds[known].tolist())),
            *repeatability(lab, j),
        )
        if len(set(lab.compounds[rows].tolist())) < _FEWEST_COMPOUNDS:
            records.append(TrackRecord(*counts))
            continue
        y = lab.y[rows, j]
        squares = [(guess[rows, j] - y) ** 2 for guess in (held_out.value, held_out.mean)]
        rmse, naive = (float(np.sqrt(errors.mean())) for errors in squares)
        gains = np.bincount(
            np.unique(lab.compounds[rows], return_inverse=True)[1], squares[1] - squares[0]
        )
        steady = gains.mean() * len(gains) ** 0.5 > _SIGNIFICANT * gains.std(ddof=1)
        better = rmse < (_A_LITTLE_BETTER if steady else _PLAINLY_BETTER) * naive
        inside = (y >= held_out.low[rows, j]) & (y <= held_out.high[rows, j])
        varies = bool(np.ptp(y) > 0)
        r2 = float(1 - rmse**2 / y.var()) if varies else None
        records.append(
            TrackRecord(*counts, rmse, naive, r2, float(inside.mean()), varies and better)
        )
    return records
