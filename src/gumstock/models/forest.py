"""A random forest."""

from functools import partial

from sklearn.ensemble import RandomForestRegressor

from gumstock.arrays import Floats
from gumstock.models.base import Task
from gumstock.models.calibrated import (
    Calibrated,
    PointModel,
    Predictor,
    Standardised,
    cross_predict,
)
from gumstock.models.coding import Coding

_TREES, _TREES_TO_CALIBRATE = 100, 15


class Forest(PointModel):
    def learn(self, task: Task[Coding]) -> Calibrated:
        # Out-of-bag errors would be free, but they let a compound's repeats predict each other.
        held_out = cross_predict(
            partial(self._train, _TREES_TO_CALIBRATE), task, self.inner_folds(task, 4)
        )
        return Calibrated(self._train(_TREES, task.features, task.y), task, held_out)

    def _train(self, trees: int, features: Floats, y: Floats) -> Predictor:
        return Standardised(
            RandomForestRegressor(trees, random_state=self.seed % 2**32), features, y
        )
