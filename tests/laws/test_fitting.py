import lmfit
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from gumstock.laws.fitting import fit_each, fit_law
from gumstock.laws.hyperelastic import MATERIALS
from gumstock.laws.kinetics import ISAYEV_DENG, KAMAL_SOUROUR, NTH_ORDER, arrhenius_about
from gumstock.laws.law import LINE
from gumstock.laws.softening import KRAUS, KRAUS_LOSS
from gumstock.laws.viscoelastic import LOG_POWER, wlf_down_to

STRAINS = np.geomspace(0.1, 100, 25)
MINUTES = np.linspace(0.2, 20, 60)
STRETCHES = np.linspace(1.05, 6, 40)
CASES = [
    (KRAUS, STRAINS, [900, 200, 4, 0.6]),
    (KRAUS_LOSS, STRAINS, [120, 20, 3, 0.55]),
    (NTH_ORDER, MINUTES, [12, 2.05, 0.5, 1.4]),
    (ISAYEV_DENG, MINUTES, [12, 2.05, 3, 2.2]),
    (KAMAL_SOUROUR, MINUTES, [12, 0.02, 0.9, 1.1, 1.3]),
    (arrhenius_about(160), np.linspace(140, 190, 8), [1.5, 95]),
    (LOG_POWER, np.geomspace(10, 1000, 30), [4, -0.1]),
    (LINE, np.linspace(0, 30, 8), [50, -0.7]),
    (wlf_down_to(-30), np.linspace(-30, 70, 15), [8.86, 101.6]),
    (MATERIALS["neo-hooke"].law, STRETCHES, [0.4]),
    (MATERIALS["mooney-rivlin"].law, STRETCHES, [0.4, 0.1]),
    (MATERIALS["yeoh"].law, STRETCHES, [0.3, -0.002, 0.0001]),
    (MATERIALS["arruda-boyce"].law, STRETCHES, [0.5, 4.5]),
    (MATERIALS["ogden-1"].law, STRETCHES, [0.5, 2.6]),
]
every_law = pytest.mark.parametrize(
    ("law", "x", "truth"), CASES, ids=[case[0].name for case in CASES]
)


def noisy(law, x, truth, rng, share=0.004):
    clean = law(x, np.array(truth, dtype=float))
    return clean + rng.normal(0, share * np.ptp(clean), len(x))


@every_law
def test_with_no_start_it_finds_what_lmfit_finds_from_the_truth(law, x, truth):
    y = noisy(law, x, truth, np.random.default_rng(1))
    start = lmfit.create_params(**dict(zip(law.names, truth, strict=True)))
    theirs = lmfit.minimize(lambda p: law(x, np.array(list(p.valuesdict().values()))) - y, start)
    ours = fit_law(law, x, y)
    assert ours.rmse**2 * len(x) <= theirs.chisqr * (1 + 1e-4)
    for name, estimate in ours.parameters.items():
        peer = theirs.params[name]
        assert estimate.value == pytest.approx(peer.value, abs=0.05 * peer.stderr)
        # Ours also allow for uneven scatter, which widens them where a few points decide.
        assert 1.9 * peer.stderr < (estimate.high - estimate.low) / 2 < 8 * peer.stderr


@every_law
def test_intervals_hold_the_truth_about_95_times_in_100(law, x, truth):
    rng = np.random.default_rng(2)
    fits = fit_each(law, [(x, noisy(law, x, truth, rng)) for _ in range(300)])
    held = [
        e.low <= value <= e.high
        for fit in fits
        for e, value in zip(fit.parameters.values(), truth, strict=True)
    ]
    assert 0.92 < np.mean(held) < 0.99  # 300 curves leave a standard error of 0.013


def test_intervals_hold_when_the_scatter_grows_with_the_value():
    rng, truth = np.random.default_rng(3), [3000, 300, 4, 0.6]
    clean = KRAUS(STRAINS, np.array(truth))
    fits = fit_each(KRAUS, [(STRAINS, clean * rng.normal(1, 0.01, 25)) for _ in range(400)])
    for name, value in zip(KRAUS.names, truth, strict=True):
        assert (
            np.mean([f.parameters[name].low <= value <= f.parameters[name].high for f in fits])
            > 0.91
        )


@every_law
def test_the_printed_formula_is_the_curve(law, x, truth):
    if law is KAMAL_SOUROUR:  # it has no closed form, so its equation is integrated instead
        rise, k1, k2, m, n = truth
        rate = lambda _, a: (k1 + k2 * a**m) * (1 - a) ** n  # noqa: E731
        expected = rise * solve_ivp(rate, (0, x[-1]), [0.0], t_eval=x, rtol=1e-9, atol=1e-12).y[0]
    else:
        expected = eval(law.formula, vars(np) | dict(zip(law.names, truth, strict=True)) | {"x": x})
    assert law(x, np.array(truth, dtype=float)) == pytest.approx(
        expected, abs=0.003 if law is KAMAL_SOUROUR else 1e-9
    )


@settings(max_examples=40)
@given(
    st.floats(-6, 9),
    st.floats(-3, 3),
    st.floats(0.02, 0.8),
    st.floats(0.5, 30),
    st.floats(0.3, 1.2),
)
def test_any_kraus_curve_is_recovered_in_any_units(log_height, log_unit, floor, gamma_c, m):
    truth = np.array([10**log_height, floor * 10**log_height, gamma_c * 10**log_unit, m])
    strain = STRAINS * 10**log_unit
    assert fit_law(KRAUS, strain, KRAUS(strain, truth)).values == pytest.approx(truth, rel=1e-4)


def test_curves_of_different_lengths_fit_together_as_they_do_alone():
    rng = np.random.default_rng(4)
    curves = [
        (x, noisy(KRAUS, x, [900, 200, 4, 0.6], rng)) for x in (STRAINS, STRAINS[::3], STRAINS[2:])
    ]
    for together, curve in zip(fit_each(KRAUS, curves), curves, strict=True):
        alone = fit_law(KRAUS, *curve)
        assert together.values == pytest.approx(alone.values, rel=1e-5)
        assert together.parameters["m"].high == pytest.approx(alone.parameters["m"].high, rel=1e-4)


def test_a_sweep_that_stops_early_does_not_determine_its_end():
    early = np.geomspace(0.01, 1, 15)
    fit = fit_law(
        KRAUS, early, noisy(KRAUS, early, [900, 200, 10, 0.6], np.random.default_rng(5), 0.03)
    )
    assert {"G_inf", "gamma_c"} <= set(fit.undetermined) and "G0" not in fit.undetermined


def test_a_minute_at_160_is_1_927_at_150():
    assert np.exp(arrhenius_about(160)(np.array([150.0]), np.array([0, 100.0]))) == pytest.approx(
        1.927, abs=5e-4
    )
