"""The Gaussian process's covariance, and the search for its hyperparameters.

k(x, x') = signal² · Matérn-5/2(r) + trend² · u·u' + a constant,  u = x / lengths,  r = |u − u'|

Trend and curve share the lengths, so an input that does not matter drops out of both.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from gumstock.arrays import Floats, Ints

CONSTANT = 4.0
_JITTER = 1e-7

# Log-normal priors, for inputs that span 1 and results with a standard deviation of 1:
# the median, and the standard deviation of the logarithm. They carry a fit on ten rows.
_LENGTH, _SIGNAL, _TREND, _NOISE = (1.5, 0.65), (1.0, 0.7), (1.5, 0.7), (0.3, 0.8)
_FURTHEST = 5.0  # from the prior's median, in its standard deviations
_CLOSE_ENOUGH = 0.3  # twice the gain in log posterior that is not worth another step
_MOST_STEPS = 25


@dataclass(frozen=True)
class Kernel:
    lengths: Floats  # one per feature
    signal: float
    trend: float
    noise: float

    def __call__(self, a: Floats, b: Floats) -> Floats:
        products, r = self._geometry(a, b)
        products *= self.trend**2
        products += _matern(r, self.signal)[0]
        products += CONSTANT
        return products

    def diagonal(self, a: Floats) -> Floats:
        return np.asarray(self.signal**2 + self.trend**2 * ((a / self.lengths) ** 2).sum(axis=1) + CONSTANT)

    def _geometry(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        """u·u' and √5·r. In-place steps: these arrays are most of a fit's time."""
        u, v = a / self.lengths, b / self.lengths
        products = u @ v.T
        r = products * -10
        r += 5 * (u * u).sum(axis=1)[:, None]
        r += 5 * (v * v).sum(axis=1)
        np.abs(r, out=r)
        return products, np.sqrt(r, out=r)

    def with_slopes(self, a: Floats) -> tuple[Floats, Floats, Floats]:
        """Among the rows of `a`: the whole covariance, its curve, and −2·d(curve)/d(r²)."""
        covariance, r = self._geometry(a, a)
        curve, slope = _matern(r, self.signal)
        slope *= 5 / 3
        covariance *= self.trend**2
        covariance += curve
        covariance += CONSTANT
        return covariance, curve, slope


def _matern(r: Floats, signal: float) -> tuple[Floats, Floats]:
    """signal²·e⁻ʳ times (1 + r + r²/3), and times (1 + r). Overwrites r."""
    decay = 2 * np.log(signal) - r
    np.exp(decay, out=decay)
    slope = decay * r
    r *= slope
    r /= 3
    slope += decay
    r += slope
    return r, slope


def factorise(covariance: Floats, noise_variance: Floats) -> Floats:
    """The inverse of the lower Cholesky factor, with noise added. Overwrites `covariance`."""
    covariance.flat[:: len(covariance) + 1] += noise_variance + _JITTER
    factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    return np.asarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])


class Tuned(NamedTuple):
    kernel: Kernel
    version: int  # which version of the results has the most evidence


def tune(features: Floats, inputs: Ints, versions: Floats, log_slopes: Floats, extra_variance: Floats) -> Tuned:
    """The most probable hyperparameters, and the most probable of several scalings of one result.

    Newton steps with the average information matrix (as in REML) take about six evaluations
    where L-BFGS takes thirty, and each costs about the same.
    """
    groups = np.eye(inputs.max() + 1)[inputs]
    medians, spreads = np.array([*[_LENGTH] * groups.shape[1], _SIGNAL, _TREND, _NOISE]).T
    centre = np.log(medians)

    def kernel_at(theta: Floats) -> Kernel:
        return Kernel(np.exp(theta[inputs]), *np.exp(theta[-3:]).tolist())

    def evaluate(theta: Floats) -> tuple[float, Floats, Floats, int]:
        loss, gradient, information, version = evidence(kernel_at(theta), features, groups, versions, log_slopes, extra_variance)
        pull = (theta - centre) / spreads
        return loss + pull @ pull / 2, gradient + pull / spreads, information + np.diag(spreads**-2), version

    theta = centre
    loss, gradient, information, version = evaluate(theta)
    for _ in range(_MOST_STEPS):
        step = -np.linalg.solve(information, gradient)
        step = np.clip(theta + step, centre - _FURTHEST * spreads, centre + _FURTHEST * spreads) - theta
        if -step @ gradient < _CLOSE_ENOUGH:
            break
        step /= max(1.0, np.abs(step).max())
        for share in (1.0, 0.4, 0.1):
            if (trial := evaluate(theta + share * step))[0] < loss:
                break
        else:
            break
        theta = theta + share * step
        loss, gradient, information, version = trial
    return Tuned(kernel_at(theta), version)


def evidence(
    kernel: Kernel, features: Floats, groups: Floats, versions: Floats, log_slopes: Floats, extra_variance: Floats
) -> tuple[float, Floats, Floats, int]:
    """Minus the log evidence of the best version, and its gradient and information matrix.

    The parameters are the logarithms of each group's length, signal, trend and noise.
    """
    covariance, curve, slope = kernel.with_slopes(features)
    root = factorise(covariance, kernel.noise**2 + extra_variance)
    whitened = versions @ root.T
    misfits = (whitened * whitened).sum(axis=1) / 2 - log_slopes
    version = int(misfits.argmin())
    alpha = whitened[version] @ root
    loss = misfits[version] - np.log(root.diagonal()).sum()

    u = features / kernel.lengths
    trend, width = kernel.trend**2, u.shape[1]
    # Each column is dK/dθ · alpha, which needs no n × n matrix per parameter.
    moments = slope @ (alpha[:, None] * np.hstack([u, u * u, np.ones((len(u), 1))]))
    along = u * (alpha @ u)
    by_length = u * u * moments[:, -1:] - 2 * u * moments[:, :width] + moments[:, width:-1] - 2 * trend * along
    pushes = np.column_stack(
        [by_length @ groups, 2 * curve @ alpha, 2 * trend * along.sum(axis=1), 2 * kernel.noise**2 * alpha]
    )
    inverse = root.T @ root
    slope *= inverse
    by_trend = trend * ((root @ u) ** 2).sum(axis=0)
    lengths_trace = (u * (u * slope.sum(axis=1)[:, None] - slope @ u)).sum(axis=0) - by_trend
    traces = np.array([*(lengths_trace @ groups), np.vdot(inverse, curve), by_trend.sum(), kernel.noise**2 * inverse.trace()])
    white = root @ pushes
    return float(loss), traces - alpha @ pushes / 2, white.T @ white / 2, version
