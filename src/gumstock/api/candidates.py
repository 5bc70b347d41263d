"""Recipes that the user has written, for `suggest` to choose among."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from gumstock.api.reading import Data, ReadOptions, read_recipes
from gumstock.arrays import Floats
from gumstock.errors import InputError
from gumstock.recipes.lab import Lab
from gumstock.specs.recipe_space import Allowed, stated_space
from gumstock.specs.spec import Spec
from gumstock.wording import listed


@dataclass(frozen=True)
class Candidates:
    history: Lab
    recipes: Lab
    allowed: Allowed  # what the spec itself demands of them

    def ids_of(self, x: Floats) -> list[str]:
        waiting = defaultdict(list)
        for compound, row in zip(self.recipes.ids, self.recipes.x, strict=True):
            waiting[row.tobytes()].append(compound)
        return [waiting[row.tobytes()].pop(0) for row in x]


def read_candidates(file: Data, history: Lab, spec: Spec, options: ReadOptions) -> Candidates:
    """Those that can be predicted, obey the spec's rules, and are not being tested already."""
    aligned = read_recipes(file, history, options)
    history, recipes, keep = aligned.history, aligned.new, aligned.predictable.copy()
    space, notes = stated_space(spec, history, recipes.x), [*recipes.notes, *aligned.notes]
    x = space.fill_blanks(recipes.x)
    for i in np.flatnonzero(keep & ~space.contains(x)):
        keep[i] = False
        notes.append(f"{recipes.ids[i]} is left out: it breaks {listed(space.objections(x[i]))}.")
    for j in np.flatnonzero(history.pending):
        for i in np.flatnonzero(
            keep & np.isclose(recipes.x, history.x[j], equal_nan=True).all(axis=1)
        ):
            keep[i] = False
            notes.append(
                f"{recipes.ids[i]} is left out: it is {history.ids[j]}, which awaits its results."
            )
    if not keep.any():
        raise InputError(
            "\n".join([f"{recipes.source}: no candidate is left to rank.", *notes[:10]])
        )
    return Candidates(history, recipes.take(keep), Allowed(space, None, notes))
