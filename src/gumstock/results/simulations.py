"""The answer of `simulate`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gumstock.results.answer import Answer, Failure, ReadRow, as_json, behind_the_answer

if TYPE_CHECKING:
    from gumstock.models.scores import Errors
    from gumstock.simulation.analysis import SimulatedCurve


@dataclass(frozen=True)
class SimulatedRow:
    id: str
    inputs: dict[str, Any]
    properties: dict[str, float | None]
    errors: dict[str, float | None]  # standard errors
    status: str  # finished, failed, queued or planned
    role: str  # run, validation or confirmation
    curves: dict[str, SimulatedCurve]


@dataclass(frozen=True)
class SurrogateScore:
    model: str
    sound: Errors | None
    augmented: Errors | None  # inside each training fold
    as_published: Errors | None
    validation: Errors | None


@dataclass(frozen=True)
class SurrogateStudy:
    label: str
    scores: list[SurrogateScore]
    better_than_mean: bool  # of any model, held out
    importance: dict[str, dict[str, float]]  # by model: each input's mean |SHAP|, largest first
    seed_spread: float | None  # the standard deviation of runs that differ in their seed alone
    fits: dict[str, Any] = behind_the_answer()  # the answers of `fit`, by the name of each report


@dataclass(frozen=True)
class Found:
    """The parameters that came nearest to a spec."""

    inputs: dict[str, float]
    confirmed: bool  # the mean of runs with fresh seeds meets it
    properties: dict[str, float]


@dataclass(frozen=True, repr=False)
class Simulated(Answer):
    system: str
    protocol: list[str]
    engine: str
    summary: list[str]
    rows: list[SimulatedRow] | list[ReadRow]  # the runs; or a lab's rows, with their descriptors
    core_hours: float  # a rough estimate for all the runs
    failed: list[Failure]
    surrogate: SurrogateStudy | None
    found: Found | None
    runs: list[SimulatedRow] = behind_the_answer()
    varied: list[str] = behind_the_answer()

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | ({} if self.rows is self.runs else {"runs": as_json(self.runs)})
