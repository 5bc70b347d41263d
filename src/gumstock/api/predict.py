"""`predict`: the properties of new recipes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from gumstock.api.check import describe_columns
from gumstock.api.learning import (
    Learned,
    Progress,
    described,
    extrapolation_warnings,
    learn,
    one_blas_thread,
    predicted_rows,
    trusted,
)
from gumstock.api.reading import Data, ReadOptions, SpecLike, read_project, read_recipes
from gumstock.api.saving import JSON, REPORT, input_paths, write_files
from gumstock.errors import InputError
from gumstock.recipes.checks import recipe_warnings
from gumstock.recipes.lab import Lab
from gumstock.recipes.materials import Materials
from gumstock.results import Interval, Predicted, PredictedRow, behind_the_answer
from gumstock.specs.limits import line_warnings, spec_lines
from gumstock.specs.recipe_space import stated_space
from gumstock.specs.spec import Spec
from gumstock.tables.files import FilePath
from gumstock.wording import listed


@dataclass(frozen=True, repr=False)
class Prediction(Predicted):
    learned: Learned = behind_the_answer()
    read_from: list[Path] = behind_the_answer()

    def _tables_html(self) -> str:
        from gumstock.report.pages import forecasts_html

        return forecasts_html(self)

    def save(self, folder: FilePath, overwrite: bool = False) -> Path:
        """Write the report and the JSON."""
        from gumstock.report.pages import predict_page

        page = predict_page(self, self.learned.lab, self.learned.held_out)
        return write_files(
            folder,
            {REPORT: page.encode(), JSON: self.to_json().encode()},
            overwrite,
            self.read_from,
        )


def predict(
    data: Data,
    new: Data,
    spec: SpecLike | None = None,
    *,
    model: str = "gp",
    seed: int = 0,
    keep_suspects: bool = False,
    progress: Progress | None = None,
    **options: Unpack[ReadOptions],
) -> Prediction:
    """Predict every property of the recipes in `new`, with 95% intervals for one test.

    With a spec, each row also has its chance to pass. `options` are those of `read_lab`.
    """
    project = read_project(data, spec, options)
    lab, warnings = trusted(project.lab, keep_suspects)
    aligned = read_recipes(new, lab, options)
    lab, recipes = aligned.history, aligned.new
    lines = [] if project.spec is None else spec_lines(project.spec, lab)
    known = np.flatnonzero(aligned.predictable)
    with one_blas_thread():
        learned = learn(lab, None, model, seed, progress, lines)
        found = predicted_rows(learned, [recipes.ids[i] for i in known], recipes.x[known], lines)
    by_row = dict(zip(known.tolist(), found, strict=True))
    nothing = {prop.name: Interval() for prop in lab.properties}
    rows = [
        by_row.get(i) or PredictedRow.unknown(compound, recipes.recipe(recipes.x[i]), nothing)
        for i, compound in enumerate(recipes.ids)
    ]
    warnings = [
        *project.notes,
        *recipes.notes,
        *aligned.notes,
        *recipe_warnings(recipes),
        *learned.warnings,
        *line_warnings(lines),
        *_rule_warnings(project.spec, lab, recipes.take(known)),
        *extrapolation_warnings(rows),
        *warnings,
    ]
    warnings += Materials(lab).cost_notes(recipes.x[known])
    return Prediction(
        lab.source,
        describe_columns(lab),
        warnings,
        rows,
        described(lines),
        learned.records,
        learned,
        input_paths(data, new, spec),
    )


def _rule_warnings(spec: Spec | None, lab: Lab, recipes: Lab) -> list[str]:
    """A chance to pass speaks of the tests alone, so say what else of the spec a recipe breaks."""
    if spec is None or not recipes.ids:
        return []
    try:
        space = stated_space(spec, lab, recipes.x)
    except InputError as error:  # such as a cost cap with a price missing
        return [f"The spec's ranges, rules and cost are not checked. {error}"]
    x = space.fill_blanks(recipes.x)
    return [
        f"{recipes.ids[i]} breaks {listed(space.objections(x[i]))}, which its chance leaves out."
        for i in np.flatnonzero(~space.contains(x))
    ]
