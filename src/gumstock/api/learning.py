"""The steps that `predict` and `suggest` share: clean, fit, validate, and describe predictions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from math import inf, isnan

import numpy as np
from threadpoolctl import threadpool_limits

from gumstock.api.check import lab_warnings
from gumstock.arrays import Floats
from gumstock.errors import InputError
from gumstock.models.base import Fitted
from gumstock.models.experience import outside_experience
from gumstock.models.families import model_named
from gumstock.models.validation import (
    HeldOut,
    TrackRecord,
    compound_folds,
    count_folds,
    hold_out,
    track_records,
)
from gumstock.recipes.lab import Lab
from gumstock.recipes.materials import Materials
from gumstock.recipes.rounds import round_number
from gumstock.results import CurveRow, Interval, PredictedRow, SpecLine
from gumstock.search.objectives import PassChance
from gumstock.specs.limits import Line, overall_desirability
from gumstock.specs.space import Space
from gumstock.tables.forms import one_of
from gumstock.wording import counted, exact, rounded

# Called with the steps done and the steps in all.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Learned:
    lab: Lab  # what the model saw
    fitted: Fitted
    held_out: HeldOut
    records: list[TrackRecord]
    warnings: list[str]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """On these matrices, BLAS threads cost more than they give, even on 3,000 rows."""
    # Freeing one large block makes glibc keep smaller ones for reuse. Otherwise every matrix is
    # mapped afresh, and page faults take a third of a fit's time.
    np.empty(2**21)
    with threadpool_limits(1):
        yield


def random_numbers(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError(f"--seed: {seed} is negative. Give zero or more.")
    return np.random.default_rng(seed)


def trusted(lab: Lab, keep_suspects: bool) -> tuple[Lab, list[str]]:
    """The rows and results fit to learn from, and the warnings that `check` would give."""
    cleaned, warnings = lab_warnings(lab, keep_suspects)
    for kind, columns in (("input", lab.inputs), ("property", lab.properties)):
        if not columns:
            raise InputError(
                f"{lab.source}: no {kind} found. Name the columns with --inputs and --properties."
            )
    if not np.isfinite(cleaned.y[cleaned.measured]).any():
        raise InputError(
            f"{lab.source}: no compound has both a recipe and a result. "
            "Enter results, and check that recipes and results use the same ids."
        )
    return cleaned, warnings


def learn(
    lab: Lab,
    space: Space | None,
    model: str,
    seed: int,
    progress: Progress | None,
    lines: Sequence[Line],
) -> Learned:
    """A model that cannot be fitted to one of the spec's `lines` is an error."""
    folds = compound_folds(lab, random_numbers(seed))
    steps, total = count(1), count_folds(folds) + 2

    def step() -> None:
        if progress:
            progress(next(steps), total)

    family = model_named(model, seed)
    fitted = family.fit(lab, space)
    for line in lines:
        if line.name in fitted.declined:
            raise InputError(
                f"--model {model} cannot predict {line.name}: {fitted.declined[line.name]}. "
                "Choose another model."
            )
    step()
    held_out = hold_out(family, lab, folds, step)
    records = track_records(lab, held_out)
    declined = {
        name: f"{model} is not tested on {name}: with some held out, {why}."
        for name, why in held_out.declined.items()
    }
    declined |= {
        name: f"{model} cannot predict {name}: {why}." for name, why in fitted.declined.items()
    }
    return Learned(
        lab,
        fitted,
        held_out,
        records,
        [w for record in records if (w := declined.get(record.property) or _record_warning(record))]
        + list(_stray_warnings(lab, fitted)),
    )


def _stray_warnings(lab: Lab, fitted: Fitted) -> Iterator[str]:
    for j, prop in enumerate(lab.properties):
        for i in fitted.posteriors[prop.name].strays if prop.name in fitted.posteriors else ():
            expected = rounded(fitted.values(lab.x[[i]], prop.name)[0])
            yield (
                f"{lab.ids[i]}: {prop.name} is {exact(lab.y[i, j])} where the other results point "
                f"to {expected}, so it counts for little. A retest would settle it."
            )


def _record_warning(record: TrackRecord) -> str | None:
    if not record.results:
        return f"{record.property} has no results yet, so it cannot be predicted."
    if record.rmse is None or record.rmse_of_mean is None:
        return (
            f"{record.property} has too few compounds with an exact result "
            f"({counted(record.compounds, 'compound')} in all) to test its predictions."
        )
    if record.r2 is None:
        return (
            f"{record.property} is the same in every compound, "
            "so nothing is known of what changes it."
        )
    if not record.better_than_mean:
        return (
            f"{record.property} is predicted no better than by guessing its mean, luck aside "
            f"(held-out error {rounded(record.rmse)}, against {rounded(record.rmse_of_mean)}). Do "
            "not steer by it."
        )
    return None


def predicted_rows(
    learned: Learned, ids: Sequence[str], x: Floats, lines: list[Line]
) -> list[PredictedRow]:
    lab, forecasts = learned.lab, learned.fitted.predict(x)
    intervals = {
        name: np.column_stack([f.value, *f.interval()]).tolist() for name, f in forecasts.items()
    }
    chances = np.exp(PassChance(learned.fitted, lines).by_line(x, forecasts))
    in_spec = np.exp(PassChance(learned.fitted, lines, truly=True).score(x))
    desirability = overall_desirability(lines, {name: f.value for name, f in forecasts.items()})
    materials = Materials(lab)
    per_kg, per_litre = (_or_none(materials.cost(x, per)) for per in ("kg", "litre"))
    rows = []
    for i, outside in enumerate(outside_experience(lab, x)):
        by_line = {line.name: float(chances[i, k]) for k, line in enumerate(lines) if line.limited}
        rows.append(
            PredictedRow(
                ids[i],
                lab.recipe(x[i]),
                {
                    p.name: Interval(*intervals[p.name][i]) if p.name in intervals else Interval()
                    for p in lab.properties
                },
                bool(outside),
                outside,
                per_kg[i],
                per_litre[i],
                float(chances[i].prod()) if lines else None,
                float(in_spec[i]) if lines else None,
                by_line,
                min(by_line, key=by_line.__getitem__, default=None),
                float(desirability[i]) if lines else None,
            )
        )
    return rows


def extrapolation_warnings(rows: Sequence[PredictedRow | CurveRow]) -> list[str]:
    return [
        f"{row.id} lies outside the lab's experience: {'; '.join(row.outside)}."
        for row in rows
        if row.outside
    ]


def described(lines: Sequence[Line]) -> list[SpecLine]:
    return [
        SpecLine(
            line.name,
            line.low if line.low > -inf else None,
            line.high if line.high < inf else None,
            line.goal,
            line.target,
            str(line),
        )
        for line in lines
    ]


def _or_none(values: Floats) -> list[float | None]:
    return [None if isnan(value) else value for value in values.tolist()]


def new_ids(lab: Lab, how_many: int) -> list[str]:
    """R1-1, R1-2, ...; the next round's are R2-1, R2-2, ..."""
    latest = max((round_number(compound) or 0 for compound in lab.ids), default=0)
    return [f"R{latest + 1}-{number}" for number in range(1, how_many + 1)]


def chosen(flag: str, typed: str, spellings: Mapping[str, str]) -> str:
    try:
        return one_of(spellings)(typed)
    except ValueError as error:
        raise InputError(f"{flag}: {error}.") from None
