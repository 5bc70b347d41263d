"""The Payne paper's study of a series of strain sweeps, put together."""

from collections.abc import Callable, Mapping

import numpy as np

from gumstock.api.curve_data import CurveData
from gumstock.arrays import Floats, Ints
from gumstock.laws.softening import intact_over_time, kraus_storage
from gumstock.models.curves.benchmark import feature_sets, run_benchmark
from gumstock.models.curves.series import Description, Series, common_strains, describe
from gumstock.recipes.fillers import Composition
from gumstock.recipes.lab import Lab
from gumstock.results import Kinetics, PayneStudy
from gumstock.tables.names import name_key, words
from gumstock.wording import listed


def payne_study(
    data: CurveData,
    composition: Composition,
    descriptors: Mapping[str, Floats],
    reformation_rate: float | None,
    as_published: bool,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> tuple[PayneStudy | None, list[str]]:
    lab = composition.lab
    strain = common_strains([(trace.x, trace.y) for trace in data.traces])
    if not len(strain) or min(trace.y[0] for trace in data.traces) <= 0:
        return None, [
            "The sweeps share too little of a range of strain, or start with no modulus, "
            "so they are not compared as a series."
        ]
    rows, firsts = np.unique(data.rows, return_index=True)
    series = _series(data, composition, rows, strain)
    description = describe(series, _rubbery_moduli(lab, rows), rng)
    notes = _notes(series, description, data)
    benchmark = None
    if len(set(zip(series.polymers, series.loadings.tolist(), strict=True))) < 2:
        notes.append(
            "The compounds do not differ in polymer family or filler loading, "
            "so the paper's network is not tested."
        )
    else:
        traits = np.column_stack(
            [np.empty((len(rows), 0)), *composition.traits(lab.x[rows]).values()]
        )
        sets = feature_sets(
            series, traits, {name: table[firsts] for name, table in descriptors.items()}
        )
        benchmark = run_benchmark(series, sets, description.gamma_c, as_published, rng, progress)
        tested = {score.held_out for score in benchmark.ablation}
        if untested := [
            axis for axis in ("filler class", "loading", "polymer") if axis not in tested
        ]:
            notes.append(
                f"No {listed(untested, last='or')} is held out, "
                f"as the series has too few to choose from."
            )
    kinetics = (
        None if reformation_rate is None else _kinetics(series, description, reformation_rate)
    )
    return PayneStudy(description, benchmark, kinetics, series), notes


def _series(data: CurveData, composition: Composition, rows: Ints, strain: Floats) -> Series:
    from scipy.interpolate import PchipInterpolator

    lab, normalised, readings = composition.lab, [], []
    for row in rows:
        own = [data.traces[i] for i in np.flatnonzero(data.rows == row)]
        once = [np.unique(trace.x, return_index=True) for trace in own]
        curves = np.array(
            [
                PchipInterpolator(np.log(x), trace.y[at])(np.log(strain))
                for trace, (x, at) in zip(own, once, strict=True)
            ]
        )
        normalised.append((curves / curves[:, :1]).mean(axis=0))
        x = np.concatenate([trace.x for trace in own])
        y = np.concatenate([trace.y for trace in own])
        readings.append((np.sort(x), y[np.argsort(x, kind="stable")]))
    x = lab.x[rows]
    return Series(
        [lab.ids[i] for i in rows],
        composition.lab.compounds[rows],
        composition.polymers(x),
        composition.classes(x),
        composition.grade_names(x),
        composition.amounts(x).sum(axis=1),
        strain,
        np.array(normalised),
        readings,
    )


def _rubbery_moduli(lab: Lab, rows: Ints) -> Floats:
    columns = [
        j
        for j, prop in enumerate(lab.properties)
        if "rubbery" in words(prop.name) or name_key(prop.name) == "plateaumodulus"
    ]
    best = max(columns, key=lambda j: np.isfinite(lab.y[rows, j]).sum(), default=None)
    return (
        np.full(len(rows), np.nan)
        if best is None
        else np.where(lab.side[rows, best] == 0, lab.y[rows, best], np.nan)
    )


def _notes(series: Series, description: Description, data: CurveData) -> list[str]:
    notes, compounds = [], description.compounds
    low, high = description.strain_range
    if any(trace.x[0] < low / 1.05 or trace.x[-1] > 1.05 * high for trace in data.traces):
        notes.append(
            f"Drops are from {low:.3g} to {high:.3g}% strain, the range that every sweep covers."
        )
    if flat := [c.id for c in compounds if c.kraus is None]:
        notes.append(
            f"{listed(flat, most=8)}: no Kraus fit, "
            f"as it shows no steady softening over five strains or more."
        )
    if doubtful := [c.id for c in compounds if c.kraus and not c.kraus["gamma_c"].determined]:
        notes.append(
            f"γc is not determined by the sweep for {len(doubtful)} of {len(compounds)} compounds "
            f"({listed(doubtful, most=4)}). "
            f"The collapse and the trends in γc rest on it all the same, so read them with care."
        )
    if bare := list(dict.fromkeys(c.polymer for c in compounds if c.matrix_drop is None)):
        notes.append(
            f"There is no unfilled compound of {listed(bare, last='or')}, "
            f"so those drops are not split into matrix and filler."
        )
    if description.dma is None:
        notes.append(
            "There is no correlation with the DMA, as fewer than four compounds have a rubbery "
            "modulus in the sheet ('measure dma --join' adds it)."
        )
    return notes


def _kinetics(series: Series, description: Description, rate: float) -> Kinetics | None:
    """The compound of middle drop, held at the last strain and then at the first."""
    fitted = [i for i in np.argsort(series.drops) if description.fits[i]]
    if not fitted:
        return None
    i = fitted[len(fitted) // 2]
    fits = {series.ids[k]: fit.values for k, fit in enumerate(description.fits) if fit}
    g0, g_inf, gamma_c, m = fits[series.ids[i]]
    first, last = series.strain[[0, -1]]
    time = np.linspace(0, 11 / rate, 221)
    amplitude = np.where((time >= 0.999 / rate) & (time < 4.999 / rate), last, first)
    modulus = g_inf + (g0 - g_inf) * intact_over_time(time, amplitude, gamma_c, m, rate)
    return Kinetics(
        rate,
        {
            name: float(1 / (rate * (1 + (last / values[2]) ** (2 * values[3]))))
            for name, values in fits.items()
        },
        series.ids[i],
        time.tolist(),
        amplitude.tolist(),
        modulus.tolist(),
        kraus_storage(amplitude, g0, g_inf, gamma_c, m).tolist(),
    )
