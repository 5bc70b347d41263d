"""The default model: a Gaussian process per property."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas
from scipy.special import log_ndtr

from gumstock.arrays import Floats, Ints
from gumstock.models.base import Declined, PerProperty, Task
from gumstock.models.features import Features
from gumstock.models.kernel import Kernel, factorise
from gumstock.models.scales import Scale, candidate_scales
from gumstock.models.tuning import tune
from gumstock.recipes.lab import Lab
from gumstock.specs.space import Space

MOST_RESULTS = 4000  # per property: memory grows with the square, and time with the cube
# Hyperparameters tuned on n compounds are themselves uncertain: variances grow by this over n.
_DOUBT = 10.0
_ELASTICITY = 0.7  # doubling an ingredient may well move a property by a fifth
_BOUND_PASSES = 12


@dataclass
class Process:
    """A Gaussian process at fixed hyperparameters, conditioned on standardised results."""

    kernel: Kernel
    features: Floats
    root: Floats
    alpha: Floats
    scale: Scale
    centre: float
    spread: float
    noise: float
    doubt: float

    def mean(self, features: Floats) -> Floats:
        return np.asarray(
            self.kernel(features, self.features) @ self.alpha * self.spread + self.centre
        )

    def marginal(self, features: Floats) -> tuple[Floats, Floats]:
        mean, explained = self._condition(features)
        variance = self.kernel.diagonal(features) - np.einsum("ij,ij->j", explained, explained)
        return mean, np.maximum(variance, 1e-12) * self.doubt * self.spread**2

    def joint(self, features: Floats) -> tuple[Floats, Floats]:
        mean, explained = self._condition(features)
        covariance = self.kernel(features, features) - explained.T @ explained
        return mean, covariance * self.doubt * self.spread**2

    def _condition(self, features: Floats) -> tuple[Floats, Floats]:
        between = self.kernel(features, self.features)
        mean = between @ self.alpha * self.spread + self.centre
        return mean, blas.dtrmm(1.0, self.root, between.T, lower=True, overwrite_b=True)


def condition(
    kernel: Kernel, features: Floats, targets: Floats, extra_variance: Floats
) -> tuple[Floats, Floats]:
    root = factorise(kernel(features, features), kernel.noise**2 + extra_variance)
    return root, root @ targets @ root


@dataclass(frozen=True)
class GaussianProcess(PerProperty[Features]):
    rbf: bool = False  # the squared-exponential curve in place of Matérn's
    takes_bounds = True

    def encode(self, lab: Lab, space: Space | None) -> Features:
        return Features(lab, space)

    def learn(self, task: Task[Features]) -> Process:
        if len(task.y) > MOST_RESULTS:
            raise Declined(
                f"it has {len(task.y):,} results, and this model takes up to {MOST_RESULTS:,}"
            )
        return _learn(task, self.rbf)


def _learn(task: Task[Features], rbf: bool) -> Process:
    features, made_by, y, side, prop = task.features, task.made_by, task.y, task.side, task.prop
    recipes = len(set(task.replicates.tolist()))
    scales = candidate_scales(y, prop.low, prop.high)
    versions = np.array([scale.to_model(y) for scale in scales])
    slopes = np.array([scale.log_slope(y) for scale in scales])
    centres = versions.mean(axis=1)
    # A handful of results, or results that are all alike, understate how far a property can move.
    least = (0.15 if recipes < 4 or side.all() else 0.01 * (np.ptp(y) == 0)) * (
        np.abs(y).mean() or 1.0
    )
    spreads = np.maximum(versions.std(axis=1), least * np.exp(slopes.mean(axis=1)))
    versions = (versions - centres[:, None]) / spreads[:, None]
    slopes -= np.log(spreads)[:, None]
    # Results that barely differ because the recipes barely did say nothing of a large change.
    wide = _ELASTICITY * np.abs(y).mean() * np.exp(slopes[0].mean()) * made_by.unexplored
    inputs = made_by.inputs

    extra = np.zeros(len(y))
    kernel, best = tune(features, inputs, versions, slopes, extra, wide, rbf)
    targets = versions[best]
    for _ in range(2 if side.any() else 0):
        targets, extra = _stand_ins_for_bounds(kernel, features, versions[best], side)
        kernel, _ = tune(features, inputs, targets[None], slopes[[best]], extra, wide, rbf)
    doubt, spread = (
        1 + _DOUBT / max(len(set(task.compounds.tolist())), recipes**0.5),
        float(spreads[best]),
    )
    return Process(
        kernel,
        features,
        *condition(kernel, features, targets, extra),
        scales[best],
        float(centres[best]),
        spread,
        kernel.noise * spread * doubt**0.5,
        doubt,
    )


def _stand_ins_for_bounds(
    kernel: Kernel, features: Floats, z: Floats, side: Ints
) -> tuple[Floats, Floats]:
    """A value and an added variance that say what each bound says (expectation propagation).

    ">600" where 800 is expected says nothing; where 500 is expected, it says "about 600".
    """
    bounded = side != 0
    sign, limit = side[bounded], z[bounded]
    # The bounded rows given the exact ones: all passes then work on this small block.
    mean, covariance = np.zeros(len(limit)), kernel(features[bounded], features[bounded])
    if not bounded.all():
        root, alpha = condition(kernel, features[~bounded], z[~bounded], np.zeros(1))
        between = kernel(features[bounded], features[~bounded])
        explained = between @ root.T
        mean, covariance = between @ alpha, covariance - explained @ explained.T
    precision, pull = np.full(len(limit), 1.0), limit.copy()
    for _ in range(_BOUND_PASSES):
        root = factorise(covariance.copy(), kernel.noise**2 + 1 / precision)
        weight = (root * root).sum(axis=0)
        expected = pull / precision - root @ (pull / precision - mean) @ root / weight
        variance = np.maximum(1 / weight - 1 / precision, kernel.noise**2)
        margin = sign * (expected - limit) / np.sqrt(variance)
        hazard = np.exp(-(margin**2) / 2 - np.log(2 * np.pi) / 2 - log_ndtr(margin))
        shrink = np.clip(hazard * (hazard + margin), 1e-4, 1 - 1e-4)
        wanted = shrink / (variance * (1 - shrink))
        moved = expected + sign * np.sqrt(variance) * hazard / shrink
        precision, pull = (precision + wanted) / 2, (pull + wanted * moved) / 2
    targets, extra = z.copy(), np.zeros(len(z))
    targets[bounded], extra[bounded] = pull / precision, 1 / precision
    return targets, extra
