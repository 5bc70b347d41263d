"""What a careful user of scikit-learn would write for `fit` and `predict`. It draws no report.

usage: python benchmarks/scikit_job.py DATA PROPERTIES [NEW]

With NEW: a Gaussian process for each property, its five-fold error, and intervals for NEW.
Without: nine models in five folds, then fitted to all rows. Folds run on every core.
"""

import sys
import warnings

import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor


def process(inputs):
    kernel = ConstantKernel() * Matern([3.0] * inputs, nu=2.5) + WhiteKernel(0.1)
    return GaussianProcessRegressor(kernel, normalize_y=True)


def nine(inputs):
    return [
        DummyRegressor(),
        LinearRegression(),
        RidgeCV(),
        make_pipeline(PolynomialFeatures(2), LinearRegression()),
        process(inputs),
        GridSearchCV(SVR(), {"C": [1, 10, 100], "gamma": [0.003, 0.02, 0.15]}, cv=3),
        RandomForestRegressor(),
        XGBRegressor(n_estimators=160, learning_rate=0.1, max_depth=5, n_jobs=1),
        MLPRegressor(hidden_layer_sizes=(32, 32), learning_rate_init=0.01, max_iter=400),
    ]


def main(data, properties, new=None):
    table, properties = pd.read_csv(data, index_col=0), properties.split(",")
    x, folds = table.drop(columns=properties), KFold(5, shuffle=True, random_state=0)
    for name in properties:
        for model in [process(x.shape[1])] if new else nine(x.shape[1]):
            scaled = (
                model if new else TransformedTargetRegressor(model, transformer=StandardScaler())
            )
            whole = make_pipeline(StandardScaler(), scaled)
            print(name, cross_val_score(whole, x, table[name], cv=folds, n_jobs=-1).mean())
            whole.fit(x, table[name])
            if new:
                print(whole.predict(pd.read_csv(new, index_col=0)[x.columns], return_std=True))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
