"""The answers of `predict`, `suggest` and `plan`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gumstock.results.answer import Answer, Recipe

if TYPE_CHECKING:
    from gumstock.models.validation import TrackRecord
    from gumstock.recipes.materials import Mix
    from gumstock.search.plans import Estimate
    from gumstock.search.stopping import NextStep, Standing
    from gumstock.search.verdict import Verdict


@dataclass(frozen=True)
class Interval:
    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class PredictedRow:
    id: str
    inputs: Recipe
    predicted: dict[str, Interval]
    extrapolated: bool
    outside: list[str]  # why it is extrapolated
    cost_per_kg: float | None
    cost_per_litre: float | None
    # These need a spec.
    probability: float | None  # that one test passes
    probability_in_spec: float | None  # that the recipe itself is in spec, test noise apart
    chances: dict[str, float]
    likeliest_failure: str | None
    desirability: float | None

    @staticmethod
    def unknown(compound: str, inputs: Recipe, blanks: dict[str, Interval]) -> PredictedRow:
        """Of a recipe that cannot be predicted."""
        return PredictedRow(
            compound, inputs, blanks, True, [], None, None, None, None, {}, None, None
        )


@dataclass(frozen=True)
class Neighbour:
    id: str
    changes: dict[str, float | str]  # new less old; for a text input, the old value


@dataclass(frozen=True)
class SuggestedRow(PredictedRow):
    nearest: Neighbour
    repeat_of: str | None
    chance_of_improving: float | None
    distance: float  # to the targets, as a share of the properties' ranges
    mix: Mix | None


@dataclass(frozen=True)
class SpecLine:
    property: str
    min: float | None
    max: float | None
    goal: str | None
    target: float | None
    text: str


@dataclass(frozen=True)
class Relaxation:
    property: str
    limit: str  # "min" or "max"
    now: float
    needed: float


@dataclass(frozen=True)
class Choices:
    """Recipes that all have at least `least_probability` to pass. Costs are `per` kg or litre."""

    least_probability: float
    per: str
    cheapest: PredictedRow | None
    line_costs: dict[str, float]  # what dropping each line of the spec would save
    goals: list[str]
    front: list[PredictedRow]

    def cost(self, row: PredictedRow) -> float | None:
        return row.cost_per_kg if self.per == "kg" else row.cost_per_litre

    def on_goal(self, row: PredictedRow, goal: str) -> float | None:
        return row.predicted[goal].value if goal in row.predicted else self.cost(row)


@dataclass(frozen=True, repr=False)
class Predicted(Answer):
    rows: list[PredictedRow]
    spec: list[SpecLine]
    track_record: list[TrackRecord]


@dataclass(frozen=True, repr=False)
class Suggested(Answer):
    method: str
    verdict: Verdict
    blocking: list[str]
    summary: list[str]  # the answer in sentences
    rows: list[SuggestedRow]
    batch_size: int  # the first so many rows are the ones to mix
    batch_probability: float
    next_step: NextStep
    best_so_far: Standing | None
    choices: Choices | None
    already_passing: list[str]
    relax: list[Relaxation]
    spec: list[SpecLine]
    rules: list[str]
    allowed: dict[str, str]
    track_record: list[TrackRecord]


@dataclass(frozen=True)
class PlannedRow:
    id: str
    inputs: Recipe
    properties: dict[str, None]  # to be measured
    centre: bool
    repeat_of: str | None
    mix: Mix | None


@dataclass(frozen=True, repr=False)
class Planned(Answer):
    design: str
    summary: list[str]
    rows: list[PlannedRow]  # in the order to run them
    axial: float | None
    estimates: list[Estimate]
    rules: list[str]
    allowed: dict[str, str]
