"""The first experiments: a design as recipes in random order, and what it can estimate."""

from dataclasses import dataclass, replace

import numpy as np

from gumstock.arrays import Floats, Mask
from gumstock.errors import InputError
from gumstock.models.terms import MOST_TERMS, Terms, aliases, design_matrix, separable
from gumstock.recipes.lab import Lab
from gumstock.search import classical, optimal
from gumstock.specs.rounding import tidy
from gumstock.specs.rules import Linear, without_steps
from gumstock.specs.space import Space, distinct
from gumstock.wording import exact, listed

_BENT = 0.04  # in coded units
_USUAL_CENTRES = 3
_MOST_OPTIMAL_TERMS = 300
_ORDERS = ("quadratic", "interaction", "linear")


@dataclass(frozen=True)
class Request:
    design: str
    runs: int | None  # in all, with centre points and replicates
    centres: int | None
    replicates: int
    order: str | None
    axial: str


@dataclass(frozen=True)
class Design:
    x: Floats
    is_centre: Mask
    order: str | None = None  # the surface that an optimal design was chosen for
    axial: float | None = None
    bent: tuple[str, ...] = ()  # factors whose steps moved them off the design's levels


@dataclass(frozen=True)
class Estimate:
    """What a plan, with any past recipes, can tell of one kind of surface."""

    surface: str
    terms: int
    estimable: int
    spare_runs: int  # degrees of freedom left for the error
    aliased: dict[str, list[str]]


def make_design(lab: Lab, space: Space, request: Request, rng: np.random.Generator) -> Design:
    if request.runs is not None and request.runs % request.replicates:
        raise InputError(
            f"--runs {request.runs} is not a multiple of --replicates {request.replicates}."
        )
    once = None if request.runs is None else request.runs // request.replicates
    if request.design in ("optimal", "space-filling"):
        design = _chosen(lab, space, request, once, rng)
    else:
        design = _textbook(lab, space, request, once)
    order = rng.permutation(len(design.x) * request.replicates) % len(design.x)
    return replace(design, x=design.x[order], is_centre=design.is_centre[order])


def estimates(lab: Lab, space: Space, x: Floats, rng: np.random.Generator) -> list[Estimate]:
    everything, pool = np.vstack([lab.x[lab.has_recipe], x]), optimal.candidates(space, rng)
    found = []
    for order in reversed(_ORDERS):
        terms = Terms(lab.with_recipes(pool), space, order)
        if len(terms.terms) <= MOST_TERMS:
            # Terms that no allowed recipes could separate are not the plan's failing.
            possible = [terms.terms[k] for k in separable(design_matrix(terms.terms, terms(pool)))]
            lost = aliases(possible, design_matrix(possible, terms(everything)))
            estimable = len(possible) - len(lost)
            found.append(
                Estimate(order, len(possible), estimable, len(everything) - estimable, lost)
            )
    return found


def _chosen(
    lab: Lab, space: Space, request: Request, runs: int | None, rng: np.random.Generator
) -> Design:
    pool, past = optimal.candidates(space, rng), lab.x[lab.has_recipe]
    if len(pool) < 2:
        raise InputError("The spec allows only one recipe. Give some inputs a min and a max.")
    terms = {order: Terms(lab.with_recipes(pool), space, order) for order in _ORDERS}
    centre = _centre(space, pool, terms["linear"])

    def needs(order: str, centres: int) -> int:
        """The fewest runs that estimate this surface, given the past recipes."""
        if len(terms[order].terms) > _MOST_OPTIMAL_TERMS:
            if order == request.order:
                raise InputError(
                    f"--order {order} has over {_MOST_OPTIMAL_TERMS} terms in these inputs, "
                    "the most that a plan takes. Screen them first."
                )
            return MOST_TERMS
        given = np.vstack([past, *[centre] * min(centres, 1)])
        rank, held = (
            len(separable(design_matrix(terms[order].terms, terms[order](x))))
            for x in (np.vstack([pool, given]), given)
        )
        return rank - held + centres

    asked = request.centres
    if runs is None:
        runs = (
            needs(
                request.order or ("quadratic" if needs("quadratic", 0) <= 21 else "linear"),
                asked or 2,
            )
            + 4
        )
    order = request.order or next(
        (order for order in _ORDERS if needs(order, asked or 0) < runs), "linear"
    )
    # Two at the centre show the test's noise, if the surface can spare them.
    centres = asked if asked is not None else 2 * (needs(order, 2) <= runs > 5)
    if (
        request.design == "optimal"
        and (needed := needs(order, centres)) > runs
        and (request.order or centres >= runs)
    ):
        raise InputError(
            f"The {order} surface in these inputs needs {needed * request.replicates} runs. "
            "Allow more with --runs."
        )
    if centres >= runs:
        raise InputError(f"--centre {centres} leaves no other run. Allow more with --runs.")
    fixed, count = np.vstack([past, *[centre] * centres]), runs - centres
    if request.design == "optimal":
        guarded = terms["quadratic" if needs("quadratic", 0) < MOST_TERMS else order]
        x = optimal.d_optimal(space, pool, fixed, count, terms[order], guarded, rng)
    else:
        x = optimal.space_filling(
            space.sample(max(3000, 20 * count), rng), fixed, count, terms["linear"], rng
        )
    return Design(
        np.vstack([x, *[centre] * centres]),
        np.arange(runs) >= count,
        order if request.design == "optimal" else None,
    )


def _centre(space: Space, pool: Floats, terms: Terms) -> Floats:
    """The allowed recipe nearest to the middle of the ranges."""
    middle = (space.low + space.high) / 2
    options = np.vstack([space.round(np.array([middle, pool.mean(axis=0)])), pool])
    return np.asarray(options[(terms.coding(options) ** 2).sum(axis=1).round(6).argmin()])


def _textbook(lab: Lab, space: Space, request: Request, runs: int | None) -> Design:
    factors, balance = _factors(space)
    space = _narrowed(space, factors, balance)
    levels = [len(space.axes[j].choices or (0, 1)) for j in factors]
    listed_inputs = [space.axes[j].name for j in factors if space.axes[j].choices]
    curved = request.design in ("ccd", "box-behnken")
    if listed_inputs and (curved or (request.design == "screening" and max(levels) > 2)):
        raise InputError(
            f"A {request.design} design cannot vary the choices of {listed(listed_inputs)}. "
            "Use --design optimal."
        )
    if listed_inputs and request.centres:
        raise InputError(f"--centre: {listed(listed_inputs)} has choices, and so no centre.")
    match request.design:
        case "factorial":
            coded = classical.factorial(levels, runs and runs - (request.centres or 0))
        case "screening":
            coded = classical.screening(len(factors), runs and runs - (request.centres or 0))
        case "box-behnken":
            coded = classical.box_behnken(len(factors))
        case _:
            coded = classical.central_composite(len(factors), 1.0)
    if runs is not None and not curved:  # spare runs repeat the design before they crowd its centre
        coded = np.tile(coded, (max((runs - (request.centres or 0)) // len(coded), 1), 1))
    usual = 0 if listed_inputs else _USUAL_CENTRES
    centres = (
        request.centres
        if request.centres is not None
        else usual
        if runs is None
        else max(runs - len(coded), 0) * bool(usual)
    )
    if runs is not None and (
        len(coded) + centres != runs or (curved and not centres and request.centres is None)
    ):
        needed = (
            len(coded) + (centres or (curved and request.centres is None))
        ) * request.replicates
        raise InputError(
            f"This {request.design} design in {len(factors)} factors takes {needed} runs, "
            f"not {request.runs}. Change --runs, or use --design optimal."
        )
    axial = (
        classical.axial_distance(len(factors), centres, request.axial)
        if request.design == "ccd"
        else None
    )
    if axial is not None:
        coded = classical.central_composite(len(factors), axial)
    x = _as_recipes(
        lab,
        space,
        factors,
        balance,
        np.vstack([coded, np.zeros((centres, len(factors)))]),
        request.design,
    )
    span = (space.high - space.low)[factors]
    off = np.abs(
        2 * (x[:, factors] - space.low[factors]) / span - 1 - np.pad(coded, ((0, centres), (0, 0)))
    ).max(axis=0)
    bent = [
        space.axes[j].name
        for j, miss in zip(factors, off, strict=True)
        if miss > _BENT and not space.axes[j].choices
    ]
    return Design(x, np.arange(len(x)) >= len(coded), axial=axial, bent=tuple(bent))


def _narrowed(space: Space, factors: list[int], balance: list[tuple[int, Linear]]) -> Space:
    """Of two that share a sum, the factor keeps to the range that its partner can make up."""
    axes = list(space.axes)
    for j, rule in balance:
        if len(partners := [k for k in factors if rule.weights[k]]) == 1:
            [k], rest = (
                partners,
                rule.low - np.delete(rule.weights * space.low, [j, *partners]).sum(),
            )
            low, high = sorted(
                round(float(rest - rule.weights[j] * end) / rule.weights[k], 8)
                for end in (axes[j].low, axes[j].high)
            )
            axes[k] = replace(axes[k], low=max(axes[k].low, low), high=min(axes[k].high, high))
    return Space(axes, space.rules)


def _factors(space: Space) -> tuple[list[int], list[tuple[int, Linear]]]:
    """The inputs that a design sets, and those that make up a fixed sum, like one polymer."""
    factors, balance = [j for j, axis in enumerate(space.axes) if axis.free], []
    for rule in space.rules:
        if (
            isinstance(rule, Linear)
            and rule.low == rule.high
            and (members := [j for j in factors if rule.weights[j]])
        ):
            widest = max(
                reversed(members),
                key=lambda j: round(float(abs(rule.weights[j]) * (space.high - space.low)[j]), 6),
            )
            factors.remove(widest)
            balance.append((widest, rule))
    if not factors:
        raise InputError("The spec leaves nothing to vary. Give some inputs a min and a max.")
    return factors, balance


def _as_recipes(
    lab: Lab,
    space: Space,
    factors: list[int],
    balance: list[tuple[int, Linear]],
    coded: Floats,
    design: str,
) -> Floats:
    x = np.tile(space.low, (len(coded), 1))
    for j, column in zip(factors, (coded.T + 1) / 2, strict=True):
        axis = space.axes[j]
        choices = np.array(axis.choices or ())
        x[:, j] = (
            choices[np.round(column * (len(choices) - 1)).astype(int)]
            if axis.choices
            else axis.low + column * (axis.high - axis.low)
        )
    for j, rule in reversed(balance):
        x[:, j] += (rule.low - x @ rule.weights) / rule.weights[j]
    loose = Space(without_steps(space.axes), space.rules)
    rounded = []
    for point in np.where(
        np.abs(x - tidy(x)) < 1e-12, tidy(x), x
    ):  # a range's end, less float error
        near, broken = space.round(point[None]), loose.objections(point)
        if broken or not len(near):
            amounts = (
                f"{name} {value if isinstance(value, str) else exact(round(value or 0, 4))}"
                for name, value in lab.recipe(point).items()
            )
            raise InputError(
                f"A {design} design needs the run {listed(amounts)}, which breaks "
                f"{listed(broken) or 'the steps'}. Use --design optimal, which obeys every rule."
            )
        rounded.append(near[0])
    if len(distinct(np.array(rounded))) < len(distinct(coded)):
        raise InputError(
            f"The spec's steps are too coarse for the levels of a {design} design. "
            "Allow finer steps."
        )
    return np.array(rounded)
