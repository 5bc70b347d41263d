import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import wilcoxon
from sheets import simple_frame
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import gumstock
from gumstock import InputError
from gumstock.models.families import OPTIONS
from gumstock.models.scores import Errors, paired_p


def scores(answer, name):
    return {row.model: row for row in answer.rows if row.property == name}


def test_scores_by_family_agree_with_scikit_learn():
    frame = simple_frame(40).assign(Campaign=np.arange(40) % 7 + 101)
    row = scores(gumstock.fit(frame, model="linear", hold_out="campaign"), "Hardness")["linear"]
    x, y = frame[["NR", "N330", "Oil"]], frame["Hardness"]
    predicted = cross_val_predict(
        LinearRegression(), x, y, groups=frame["Campaign"], cv=LeaveOneGroupOut()
    )
    assert (row.rmse, row.mae, row.r2) == pytest.approx(
        [f(y, predicted) for f in (root_mean_squared_error, mean_absolute_error, r2_score)]
    )
    assert row.rmse_interval[0] < row.rmse < row.rmse_interval[1] and row.r2_training > row.r2


def test_an_outside_table_is_scored_by_the_model_of_all_the_data():
    frame, outside = simple_frame(30), simple_frame(10, seed=1).drop(columns="Elongation")
    answer = gumstock.fit(frame, model="linear", validate=outside)
    predicted = (
        LinearRegression().fit(frame.iloc[:, 1:4], frame["Hardness"]).predict(outside.iloc[:, 1:4])
    )
    assert answer.rows[0].validation.rmse == pytest.approx(
        root_mean_squared_error(outside["Hardness"], predicted)
    )
    assert answer.rows[1].validation is None and any(
        "no results for Elongation" in w for w in answer.warnings
    )


def test_the_papers_cov_is_not_coverage():
    y = np.array([1.0, 2, 3, 4])  # twice its standard deviation is 2.58
    errors = Errors.of(y, y + np.array([0, 2.5, -2.7, 1]), y + 1, y + 2)
    assert (errors.paper_cov, errors.coverage) == (0.75, 0)


def test_a_tie_is_called_a_tie():
    a, b = np.random.default_rng(0).random((2, 12))
    assert (paired_p(a, a), paired_p(a, b)) == (1, pytest.approx(wilcoxon(a, b).pvalue))
    rows = scores(gumstock.fit(simple_frame(40), model="linear,rsm:linear,mean"), "Hardness")
    assert (
        sorted(row.standing for row in rows.values()) == ["best", "tie", "worse"]
        and rows["mean"].standing == "worse"
    )


def test_repeated_splits_give_the_spread():
    row = gumstock.fit(simple_frame(), model="ridge", repeats=20).rows[0]
    assert row.r2_over_splits[0] < row.r2 < row.r2_over_splits[1]


@pytest.mark.parametrize("seed", range(2))
def test_the_tyre_studys_modulus_is_not_predictable(tyre_example, seed):
    steps = []
    answer = gumstock.fit(tyre_example[0], seed=seed, progress=lambda *step: steps.append(step))
    assert [warning.split()[0] for warning in answer.warnings if "not predictable" in warning] == [
        "modulus"
    ]
    assert list(scores(answer, "modulus")) == list(OPTIONS) and steps[-1] == (
        len(steps),
        len(steps),
    )
    assert (
        answer.surfaces["modulus"].r2 == pytest.approx(0.74, abs=0.005)
        and answer.surfaces["modulus"].r2_predicted < 0
    )


def test_rows_of_one_blend_flatter_a_score_by_row(tmp_path):
    data, spec = gumstock.example("foam-blends", tmp_path)
    rows = scores(gumstock.fit(data, model="gp,rsm", as_published=True), "Hardness")
    assert (
        rows["gp"].as_published.r2 > 0.999 and rows["gp"].r2 < 0.95 and rows["rsm"].coverage > 0.8
    )
    assert (
        gumstock.fit(data, model="mean", hold_out="blend")
        .summary[0]
        .startswith("330 rows of 11 families")
    )
    for answer in (
        gumstock.suggest(data, spec),
        gumstock.suggest(data, match="Midsole", method="distance"),
    ):
        assert (answer.verdict, answer.blocking) == ("out-of-reach", ["n_relax"])


def test_what_cannot_be_scored_is_said_and_the_rest_finishes():
    frame = simple_frame(8).assign(Tear=40, Rebound=[50, 51, *[None] * 6])
    answer = gumstock.fit(frame, model="linear,rsm,oracle")
    assert (
        scores(answer, "Hardness")["linear"].r2 > 0.9
        and scores(answer, "Hardness")["rsm"].rmse is None
    )
    for said in (
        "no model 'oracle'",
        "Tear is constant",
        "Rebound has exact results for 2",
        "rsm is not scored on Hardness and Elongation",
    ):
        assert any(said in warning for warning in answer.warnings), said
    assert len(json.loads(answer.to_json())["rows"]) == 8 and isinstance(
        answer.to_frame(), pd.DataFrame
    )
    answer.save("out")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "forrest"}, "Did you mean 'forest'"),
        ({"model": "gp:cubic"}, "gp:rbf"),
        ({"hold_out": "patent"}, "--hold-out.*no 'patent'"),
        ({"axes": "NR,BR"}, "apart"),
        ({"repeats": 0}, "--repeats"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gumstock.fit(simple_frame(), **options)
