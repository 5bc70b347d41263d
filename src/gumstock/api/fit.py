"""`fit`: validate, compare and explain models."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Unpack

import numpy as np

from gumstock.api.check import describe_columns
from gumstock.api.explaining import Explainer
from gumstock.api.holding_out import families, validation_errors
from gumstock.api.learning import Progress, random_numbers, threads_for, trusted
from gumstock.api.reading import (
    Data,
    Names,
    ReadOptions,
    SpecLike,
    read_project,
    read_recipes,
    split_names,
)
from gumstock.api.saving import JSON, REPORT, input_paths, write_files
from gumstock.arrays import Ints
from gumstock.errors import InputError
from gumstock.models.anova import SurfaceTables, surface_tables
from gumstock.models.base import Fitted, Model, Step
from gumstock.models.comparison import Score, compare, held_out_errors
from gumstock.models.families import OPTIONS, model_named
from gumstock.models.polynomial import Polynomial
from gumstock.models.slices import Surface
from gumstock.models.validation import (
    FEWEST_COMPOUNDS,
    FOLDS,
    HeldOut,
    assign_folds,
    exact_results,
    hold_out,
)
from gumstock.recipes.lab import Lab
from gumstock.results import Compared, Explained, behind_the_answer
from gumstock.specs.limits import spec_lines
from gumstock.specs.recipe_space import recipe_space
from gumstock.tables.files import FilePath
from gumstock.wording import counted, listed, rounded

MOST_REPEATS = 999
_FAMILY_FOLDS = 10


@dataclass(frozen=True, repr=False)
class Fit(Compared):
    explainer: Explainer = behind_the_answer()
    read_from: list[Path] = behind_the_answer()

    @cached_property
    def explained(self) -> Explained:
        """Correlations, SHAP values, gradients, effects and surfaces, computed on first use."""
        with threads_for(self.explainer.lab):
            return self.explainer.everything()

    def surface(self, name: str, across: str, up: str, points: int = 41) -> Surface:
        """One property over two inputs, on a grid of `points` × `points`, by its best model."""
        return self.explainer.surface_named(name, across, up, points)

    def save(self, folder: FilePath, overwrite: bool = False) -> Path:
        """Write the report and the JSON."""
        from gumstock.report.fit_page import fit_page

        files = {REPORT: fit_page(self, self.explained).encode(), JSON: self.to_json().encode()}
        return write_files(folder, files, overwrite, self.read_from)


def fit(
    data: Data,
    spec: SpecLike | None = None,
    *,
    model: Names = None,
    hold_out: str | None = None,
    repeats: int = 1,
    augment: bool = False,
    as_published: bool = False,
    validate: "Data | None" = None,
    axes: Names = None,
    seed: int = 0,
    keep_suspects: bool = False,
    progress: Progress | None = None,
    **options: Unpack[ReadOptions],
) -> Fit:
    """Score the models (all of them by default) on the same held-out compounds.

    `hold_out` names a column whose families are held out whole, `validate` is an outside table
    to score too, and `axes` the two inputs of the surfaces. `options` are those of `read_lab`.
    """
    if not 1 <= repeats <= MOST_REPEATS:
        raise InputError(f"--repeats: give a number from 1 to {MOST_REPEATS}, not {repeats}.")
    rng = random_numbers(seed)
    models, warnings = _models(split_names(model) or list(OPTIONS), seed)
    project = read_project(data, spec, options, family_column=hold_out)
    lab, findings = trusted(project.lab, keep_suspects)
    outside = None if validate is None else read_recipes(validate, lab, options, with_results=True)
    lab = lab if outside is None else outside.history
    lab = lab.take(lab.measured)
    space = None if project.spec is None else recipe_space(project.spec, lab).space
    lines = [] if project.spec is None else spec_lines(project.spec, lab)
    groups = lab.compounds if hold_out is None else families(lab, hold_out)
    folds = FOLDS if hold_out is None else _FAMILY_FOLDS
    splits = [assign_folds(groups, rng, folds) for _ in range(repeats)]
    if repeats > 1 and len(set(groups.tolist())) <= folds:
        splits = splits[:1]
        warnings.append(
            "--repeats changes nothing here: each group is held out alone, "
            "so there is only one split."
        )
    if shared := int((np.bincount(np.unique([lab.compounds, groups], axis=1)[0]) > 1).sum()):
        warnings.append(
            f"{counted(shared, 'recipe')} occur in more than one family of {hold_out}, "
            f"so a held-out family is not wholly new."
        )
    explainer = Explainer(lab, space, lines, split_names(axes), seed, augment)

    done, fits = count(1), len(splits) * len(set(splits[0].tolist()))
    total = len(models) * (1 + fits * (1 + augment) + FOLDS * as_published)

    def step() -> None:
        if progress:
            progress(next(done), total)

    with threads_for(lab):
        study = _Study(lab, models, splits, step, seed, augment)
        held_out = study.held_out(study.in_use)
        fitted = {
            name: next(family.fit_each([lab], space, step)) for name, family in study.in_use.items()
        }
        rows = compare(lab, held_out, groups, rng)
        column = {prop.name: j for j, prop in enumerate(lab.properties)}
        if augment:
            plain = study.held_out(models)
            rows = [
                replace(
                    r, without_augmenting=held_out_errors(lab, plain[r.model], column[r.property])
                )
                for r in rows
            ]
        if as_published:
            table, published = study.as_published(rng)
            rows = [
                replace(
                    r, as_published=held_out_errors(table, [published[r.model]], column[r.property])
                )
                for r in rows
            ]
        if outside is not None:
            rows, notes = validation_errors(rows, fitted, outside)
            warnings += notes
        # Tests of significance on made-up rows would be false, so a surface is fitted to the real
        # ones.
        rsm = next((name for name in models if name.startswith("rsm")), None)
        surfaces = (
            {}
            if rsm is None
            else _surfaces(models[rsm].fit(lab, space) if augment else fitted[rsm])
        )
    best = {
        name: min(scored, key=lambda row: row.rmse or 0).model
        for name in column
        if (scored := [row for row in rows if row.property == name and row.rmse is not None])
    }
    warnings += [*_score_warnings(lab, rows, best, fitted, held_out), *_alias_warnings(surfaces)]
    return Fit(
        source=lab.source,
        columns=describe_columns(lab),
        warnings=[*project.notes, *warnings, *findings],
        summary=_summary(groups, hold_out, splits, augment, as_published),
        rows=rows,
        best=best,
        surfaces=surfaces,
        explainer=replace(
            explainer,
            fitted=fitted,
            held_out={name: some[0] for name, some in held_out.items()},
            best=best,
        ),
        read_from=input_paths(data, spec, validate),
    )


def _models(names: list[str], seed: int) -> tuple[dict[str, Model], list[str]]:
    """A name that is unknown costs only its own rows, unless no name is known."""
    models, problems = {}, []
    for name in names:
        try:
            models[name.casefold()] = model_named(name, seed)
        except InputError as error:
            problems.append(str(error))
    if not models:
        raise InputError("\n".join(problems))
    return models, problems


@dataclass(frozen=True)
class _Study:
    lab: Lab
    models: dict[str, Model]
    splits: list[Ints]
    step: Step
    seed: int
    augment: bool

    @property
    def in_use(self) -> Mapping[str, Model]:
        if not self.augment:
            return self.models
        from gumstock.models.augmentation import Augmented

        return {name: Augmented(model, self.seed) for name, model in self.models.items()}

    def held_out(self, models: Mapping[str, Model]) -> dict[str, list[HeldOut]]:
        return {
            name: [
                hold_out(model, self.lab, folds, self.step, with_training=True)
                for folds in self.splits
            ]
            for name, model in models.items()
        }

    def as_published(self, rng: np.random.Generator) -> tuple[Lab, dict[str, HeldOut]]:
        """Folds by row, made after any augmenting: near-copies of test rows are trained on."""
        table = self.lab
        if self.augment:
            from gumstock.models.augmentation import augment

            table = augment(table, rng).lab
        folds = assign_folds(np.arange(len(table.ids)), rng)
        # With rows as the unit, a model's own inner folds go by row too.
        table = replace(table, by_row=True)
        return table, {
            name: hold_out(model, table, folds, self.step) for name, model in self.models.items()
        }


def _surfaces(fitted: Fitted) -> dict[str, SurfaceTables]:
    return {
        name: surface_tables(p)
        for name, p in fitted.posteriors.items()
        if isinstance(p, Polynomial) and np.ptp(p.task.y)
    }


def _alias_warnings(surfaces: dict[str, SurfaceTables]) -> Iterator[str]:
    for lost in dict.fromkeys(
        tuple(surface.aliased) for surface in surfaces.values() if surface.aliased
    ):
        names = [name for name, surface in surfaces.items() if tuple(surface.aliased) == lost]
        twins = surfaces[names[0]].aliased
        terms = listed(
            (
                f"{term} (from {listed(twins[term], most=3)})" if twins[term] else term
                for term in lost
            ),
            most=10,
        )
        yield (
            f"The data cannot separate these terms, "
            f"so the surface of {listed(names)} leaves them out: {terms}."
        )


def _score_warnings(
    lab: Lab,
    rows: list[Score],
    best: dict[str, str],
    fitted: dict[str, Fitted],
    held_out: dict[str, list[HeldOut]],
) -> Iterator[str]:
    scorable = []
    for j, prop in enumerate(lab.properties):
        exact = exact_results(lab, j)
        scores = [row for row in rows if row.property == prop.name]
        if (compounds := len(set(lab.compounds[exact].tolist()))) < FEWEST_COMPOUNDS:
            yield (
                f"{prop.name} has exact results for {counted(compounds, 'compound')}: "
                f"too few to score. That takes {FEWEST_COMPOUNDS}."
            )
        elif not np.ptp(lab.y[exact, j]):
            yield (
                f"{prop.name} is constant: the same in every compound, "
                f"so there is nothing to predict."
            )
        else:
            scorable.append(prop.name)
            leader = next((row for row in scores if row.model == best.get(prop.name)), None)
            if leader and not leader.better_than_mean and [row.model for row in scores] != ["mean"]:
                yield (
                    f"{prop.name} is not predictable from this data: held out, "
                    f"it is predicted no better than by its mean, luck aside "
                    f"(best error {rounded(leader.rmse or 0)}, by {leader.model}; "
                    f"the mean's is {rounded(leader.rmse_of_mean or 0)})."
                )
        if (bounds := int(np.count_nonzero(lab.side[:, j]))) and set(fitted) != {"gp"}:
            yield (
                f"{prop.name} has {counted(bounds, 'bound')} such as >600. "
                f"Only gp learns from them, and none is scored."
            )
    for model in fitted:
        reasons = {
            name: f"with some held out, {why}"
            for split in held_out[model]
            for name, why in split.declined.items()
        }
        reasons = {
            name: why
            for name, why in (reasons | dict(fitted[model].declined)).items()
            if name in scorable
        }
        for why in dict.fromkeys(reasons.values()):
            yield (
                f"{model} is not scored on "
                f"{listed(name for name in reasons if reasons[name] == why)}: {why}."
            )
        unseen = [
            r.property
            for r in rows
            if r.model == model and r.rmse is None and r.property in set(scorable) - set(reasons)
        ]
        if unseen:
            yield (
                f"{model} is not scored on {listed(unseen)}: "
                f"all its results are in one held-out group."
            )


def _summary(
    groups: Ints, column: str | None, splits: list[Ints], augment: bool, as_published: bool
) -> list[str]:
    held = f"{len(set(groups.tolist()))} " + (
        "compounds" if column is None else f"families of {column}"
    )
    again = f", repeated {len(splits)} times" * (len(splits) > 1)
    sentences = [
        f"{len(groups)} rows of {held}, each held out whole: "
        f"{len(set(splits[0].tolist()))} folds{again}."
    ]
    if augment:
        sentences.append(
            "Each training fold is augmented on its own, and only real rows are scored."
        )
    if as_published:
        sentences.append(
            f"'As published' {'augments first and then ' * augment}splits by row, "
            f"so near-copies of a test row are trained on. It is no accuracy for a new recipe."
        )
    return sentences
