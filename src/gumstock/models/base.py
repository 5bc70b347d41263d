"""What every model offers: forecasts for single recipes, and joint draws for a batch."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import log_ndtr, ndtri

from gumstock.arrays import Floats
from gumstock.models.features import Features
from gumstock.models.scales import Scale
from gumstock.recipes.lab import Lab
from gumstock.specs.space import Space

_CHUNK = 2000  # recipes at a time, which bounds the memory


@dataclass(frozen=True)
class Forecast:
    """One property of several recipes: normal on the model's scale."""

    scale: Scale
    mean: Floats
    sd: Floats

    @property
    def value(self) -> Floats:
        """The median."""
        return self.scale.from_model(self.mean)

    def quantile(self, chance: float | Floats) -> Floats:
        return self.scale.from_model(self.mean + self.sd * ndtri(chance))

    def interval(self) -> tuple[Floats, Floats]:
        return self.quantile(0.025), self.quantile(0.975)

    def log_chance(self, low: float, high: float) -> Floats:
        """Of a value from low to high; accurate far into the tails, where the search starts."""
        edges = self.scale.to_model(np.array([low, high]))
        a, b = ((np.clip(edge, -1e12, 1e12) - self.mean) / self.sd for edge in edges)
        if high == np.inf or low == -np.inf:
            return np.asarray(np.maximum(log_ndtr(-a if high == np.inf else b), -1e6))
        upper, lower = log_ndtr(np.where(a > 0, -a, b)), log_ndtr(np.where(a > 0, -b, a))
        return np.asarray(
            np.maximum(upper + np.log(-np.expm1(np.minimum(lower - upper, -1e-300))), -1e6)
        )


class Posterior(Protocol):
    """What has been learned of one property, on its model scale."""

    scale: Scale
    noise: float  # the standard deviation of a test

    def marginal(self, features: Floats) -> tuple[Floats, Floats]:
        """Mean and variance, without test noise."""

    def joint(self, features: Floats) -> tuple[Floats, Floats]:
        """Mean and covariance, without test noise."""


@dataclass(frozen=True)
class Fitted:
    features: Features
    posteriors: Mapping[str, Posterior]  # a property with no results has none

    def predict(
        self, x: Floats, names: Iterable[str] | None = None, noise: bool = True
    ) -> dict[str, Forecast]:
        chunks = [
            self.features(x[start : start + _CHUNK]) for start in range(0, max(len(x), 1), _CHUNK)
        ]
        forecasts = {}
        for name in self.posteriors if names is None else names:
            posterior = self.posteriors[name]
            mean, variance = np.hstack([posterior.marginal(chunk) for chunk in chunks])
            forecasts[name] = Forecast(
                posterior.scale, mean, np.sqrt(variance + noise * posterior.noise**2)
            )
        return forecasts

    def draws(
        self,
        x: Floats,
        count: int,
        rng: np.random.Generator,
        names: Iterable[str] | None = None,
        noise: bool = True,
    ) -> dict[str, Floats]:
        """`count` possible outcomes of all the recipes together, in each property's own units."""
        features, draws = self.features(x), {}
        for name in self.posteriors if names is None else names:
            posterior = self.posteriors[name]
            mean, covariance = posterior.joint(features)
            covariance += np.eye(len(x)) * (posterior.noise**2 * max(noise, 1e-3))
            normal = rng.standard_normal((count, len(x))) @ np.linalg.cholesky(covariance).T
            draws[name] = posterior.scale.from_model(mean + normal)
        return draws


class Model(Protocol):
    def fit(self, lab: Lab, space: Space | None = None) -> Fitted:
        """Learn each property from the measured rows that have a result for it."""
