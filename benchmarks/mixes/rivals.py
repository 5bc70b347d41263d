"""The simple rivals: chance, a ridge quadratic with desirability, and the first prototype."""

import os
import runpy
from functools import cache

import numpy as np
import pandas as pd
from problems import BATCH

_POOL = 20_000


def random(problem, history, candidates, rng):
    if candidates is not None:
        return candidates.sample(BATCH, random_state=rng), {}
    return problem.scatter(BATCH, rng), {}


def ridge(problem, history, candidates, rng):
    """The most desirable of many recipes. Desirability falls smoothly outside each limit."""
    from sklearn.linear_model import RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures

    pool = problem.scatter(_POOL, rng) if candidates is None else candidates
    x = pd.get_dummies(pd.concat([history[list(pool)], pool])).to_numpy(float)
    x = MinMaxScaler((-1, 1)).fit_transform(x)
    y = history[list(problem.limits)].to_numpy()
    low, high = np.array([*problem.limits.values()]).T
    model = make_pipeline(
        PolynomialFeatures(2), RidgeCV(np.logspace(-3, 2, 11), alpha_per_target=True)
    )
    predicted = model.fit(x[: len(y)], y).predict(x[len(y) :]).reshape(len(pool), -1)
    margins = np.minimum(predicted - low, high - predicted) / (0.25 * y.std(axis=0))
    return pool.iloc[np.logaddexp(0, -margins).sum(axis=1).argsort()[:BATCH]], {}


@cache
def _prototype():
    return runpy.run_path(os.environ["PROTOTYPE"])


def prototype(problem, history, candidates, rng):
    """The script that the environment variable PROTOTYPE names. It takes no list of candidates."""
    low, high = np.array(list(problem.ranges.values())).T
    shares = np.delete((history[list(problem.ranges)].to_numpy() - low) / (high - low), 1, axis=1)
    limits = np.array(list(problem.limits.values()))
    y = history[list(problem.limits)].to_numpy()
    chosen, chances, models = _prototype()["recommend"](shares, y, limits, rng, BATCH)
    means, sds = np.array([model.predict(chosen - 0.5) for model in models]).transpose(1, 2, 0)
    half = 1.96 * np.hypot(sds, [model.noise for model in models])
    stated = {"low": np.exp(means - half), "high": np.exp(means + half), "chance_in_spec": chances}
    return problem.recipes(np.insert(chosen, 1, 0, axis=1)), stated
