"""`plan`: the first experiments, or more of them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from gumstock.api.check import describe_columns, lab_warnings
from gumstock.api.learning import chosen, new_ids, one_blas_thread, random_numbers
from gumstock.api.reading import Data, ReadOptions, SpecLike, read_project, read_spec
from gumstock.api.saving import JSON, REPORT, WORKBOOK, input_paths, write_files
from gumstock.api.summary import describe_allowed
from gumstock.errors import InputError
from gumstock.recipes.catalogue import load_catalogue
from gumstock.recipes.lab import Lab
from gumstock.recipes.materials import Materials
from gumstock.results import Planned, PlannedRow, behind_the_answer
from gumstock.search.designs import Design, Request
from gumstock.search.plans import Estimate, estimates, make_design
from gumstock.specs.axes import UNMEASURED
from gumstock.specs.facts import in_the_labs_names, input_entries, with_facts
from gumstock.specs.planning import with_the_specs_columns
from gumstock.specs.recipe_space import recipe_space
from gumstock.specs.rules import Linear
from gumstock.specs.space import Space, distinct
from gumstock.specs.spec import Spec
from gumstock.tables.files import FilePath
from gumstock.wording import counted, listed, rounded

MOST_RUNS = 1000
_DESIGNS = {
    "optimal": "d-optimal",
    "factorial": "full factorial|fractional factorial|fractional",
    "screening": "plackett-burman",
    "ccd": "central composite",
    "box-behnken": "bbd",
    "space-filling": "",
}


@dataclass(frozen=True, repr=False)
class Plan(Planned):
    history: Lab = behind_the_answer()
    spec_as_given: Spec = behind_the_answer()
    read_from: list[Path] = behind_the_answer()

    def save(self, folder: FilePath, overwrite: bool = False) -> Path:
        """Write the report, the workbook to fill in for `suggest`, and the JSON."""
        from gumstock.report.pages import plan_page
        from gumstock.workbook.write import write_workbook

        workbook = write_workbook(
            self.history, in_the_labs_names(self.spec_as_given, self.history), self
        )
        files = {
            REPORT: plan_page(self).encode(),
            WORKBOOK: workbook,
            JSON: self.to_json().encode(),
        }
        return write_files(folder, files, overwrite, self.read_from)


def plan(
    spec: SpecLike,
    runs: int | None = None,
    *,
    design: str = "optimal",
    data: "Data | None" = None,
    centre: int | None = None,
    replicates: int = 1,
    order: str | None = None,
    axial: str | None = None,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Plan:
    """Plan `runs` experiments in all, in random order. With `data`, they extend its recipes.

    `centre` is the number of centre points, and `replicates` how often the whole design is run.
    `order` is the surface for an optimal design, and `axial` a central composite's distance.
    """
    request = _request(design, runs, centre, replicates, order, axial)
    wanted = read_spec(spec, options.get("encoding"))
    if data is not None:
        project = read_project(data, wanted, options, extending=True)
        history, warnings = project.lab, project.notes
    elif named := [flag for flag in ("inputs", "properties", "ignore") if options.get(flag)]:
        raise InputError(
            f"--{named[0]} names columns of --data, which is not given. "
            "A plan's columns are the spec's."
        )
    elif not wanted.inputs:
        raise InputError(
            f"{wanted.source}: a plan needs [inputs], such as sulfur = {{ min = 1, max = 3 }}."
        )
    else:
        empty = Lab.empty(
            wanted.source, load_catalogue(options.get("catalogue"), options.get("encoding"))
        )
        history, warnings = with_facts(with_the_specs_columns(empty, wanted), wanted), []
    lab, findings = lab_warnings(history, keep_suspects=False)
    allowed, rng = recipe_space(wanted, lab), random_numbers(seed)
    space = (
        allowed.space
        if request.design in ("optimal", "space-filling")
        else _for_a_textbook_design(allowed.space, wanted, lab)
    )
    with one_blas_thread():
        made = make_design(lab, space, request, rng)
        if len(made.x) > MOST_RUNS:
            raise InputError(
                f"This design has {len(made.x):,} runs, and a plan takes up to {MOST_RUNS:,}. "
                "Give --runs."
            )
        estimable = estimates(lab, space, made.x, rng)
    made = replace(
        made, x=np.where([axis.origin == UNMEASURED for axis in space.axes], np.nan, made.x)
    )
    materials = Materials(lab.with_recipes(made.x))
    rows = _rows(lab, made, new_ids(history, len(made.x)), materials, wanted)
    warnings += [*allowed.notes, *findings, *materials.mixing_notes(made.x)]
    for rule in (rule for rule in allowed.space.rules if rule not in space.rules):
        if odd := listed((rows[i].id for i in np.flatnonzero(~rule.holds(made.x))), most=12):
            warnings.append(
                f"{odd}: the design's pattern goes against '{rule.text}'. Narrow the ranges, "
                "or use --design optimal."
            )
    if made.bent:
        warnings.append(
            f"The steps of {listed(made.bent)} move the runs off the design's levels, "
            "so it is not quite balanced. Allow finer steps."
        )
    if aimed := listed(
        c.name
        for c, axis in zip(lab.inputs, space.axes, strict=True)
        if c.class_ == "measured" and axis.free
    ):
        warnings.append(
            f"{aimed} is measured, not set: the plan gives values to aim for, "
            "and the workbook takes those that you find."
        )
    if estimable[0].aliased:
        warnings.append(
            "These runs are too few to tell each input's effect apart: "
            f"that takes {estimable[0].terms}."
        )
    if not lab.properties:
        warnings.append(
            "The spec has no [properties], so the workbook has no result columns. "
            "Add them to its Lab sheet."
        )
    return Plan(
        source=wanted.source,
        columns=describe_columns(lab.with_recipes(made.x)),
        warnings=warnings,
        design=request.design,
        summary=_summary(request, made, estimable, int(lab.has_recipe.sum())),
        rows=rows,
        axial=made.axial,
        estimates=estimable,
        rules=list(dict.fromkeys(rule.text for rule in space.rules)),
        allowed=describe_allowed(lab, space),
        history=history,
        spec_as_given=wanted,
        read_from=input_paths(spec, data),
    )


def _request(
    design: str,
    runs: int | None,
    centres: int | None,
    replicates: int,
    order: str | None,
    axial: str | None,
) -> Request:
    design = chosen("--design", design, _DESIGNS)
    for flag, value, least in (
        ("runs", runs, 1),
        ("centre", centres, 0),
        ("replicates", replicates, 1),
    ):
        if value is not None and not least <= value <= MOST_RUNS:
            raise InputError(f"--{flag}: give a number from {least} to {MOST_RUNS:,}, not {value}.")
    for flag, option, owner in (("order", order, "optimal"), ("axial", axial, "ccd")):
        if option is not None and design != owner:
            raise InputError(f"--{flag} goes with --design {owner}, not {design}.")
    orders = dict.fromkeys(("linear", "interaction", "quadratic"), "")
    axials = {"orthogonal": "", "rotatable": "", "face": "faced|face-centred|face-centered"}
    return Request(
        design,
        runs,
        centres,
        replicates,
        order and chosen("--order", order, orders),
        chosen("--axial", axial or "orthogonal", axials),
    )


def _for_a_textbook_design(space: Space, spec: Spec, lab: Lab) -> Space:
    """Its levels are fixed, so our own steps become finer and our habits give way."""
    stepped = [j for j, entry in input_entries(spec, lab).items() if entry.step]
    axes = [
        axis if j in stepped else replace(axis, step=round(axis.step / 10, 10))
        for j, axis in enumerate(space.axes)
    ]
    return Space(
        axes, [rule for rule in space.rules if isinstance(rule, Linear) or not rule.yields]
    )


def _rows(
    lab: Lab, design: Design, ids: list[str], materials: Materials, spec: Spec
) -> list[PlannedRow]:
    first = {lab.x[i].tobytes(): lab.ids[i] for i in np.flatnonzero(lab.has_recipe)[::-1]}
    rows = []
    for compound, x, is_centre in zip(ids, design.x, design.is_centre.tolist(), strict=True):
        earlier = first.setdefault(x.tobytes(), compound)
        mix = materials.mix(x, spec.mixer.volume, spec.mixer.fill_factor)
        results = dict.fromkeys(prop.name for prop in lab.properties)
        rows.append(
            PlannedRow(
                compound,
                lab.recipe(x),
                results,
                is_centre,
                None if earlier == compound else earlier,
                mix,
            )
        )
    return rows


def _summary(request: Request, design: Design, estimable: list[Estimate], past: int) -> list[str]:
    what = {
        "optimal": f"D-optimal design for the {design.order} surface",
        "ccd": "central composite design",
        "box-behnken": "Box–Behnken design",
    }
    sentences = [
        f"A {what.get(request.design, f'{request.design} design')}: "
        f"{counted(len(design.x), 'run')} of {counted(len(distinct(design.x)), 'recipe')}, "
        f"{design.is_centre.sum()} at the centre. Mix them in this order, which is random."
    ]
    if design.axial is not None:
        sentences.append(
            f"The axial distance is {rounded(design.axial, 5)} ({request.axial}); "
            "no run lies outside the ranges."
        )
    names = {
        "linear": "each input's own effect",
        "interaction": "every two-way interaction",
        "quadratic": "each input's curvature",
    }
    estimable = [e for k, e in enumerate(estimable) if not k or e.terms > estimable[k - 1].terms]
    can, cannot = (
        listed(names[e.surface] for e in estimable if bool(e.aliased) == lacking)
        for lacking in (False, True)
    )
    verdicts = [f"can estimate {can}"] * bool(can) + [f"cannot separate {cannot}"] * bool(cannot)
    subject = f"With the {counted(past, 'past recipe')}, it" if past else "It"
    sentences.append(f"{subject} {listed(verdicts, last='but')}.")
    return sentences
