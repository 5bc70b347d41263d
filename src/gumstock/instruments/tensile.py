"""Stress against strain up to the break."""

from dataclasses import replace

import numpy as np

from gumstock.arrays import Floats
from gumstock.instruments import mechanics
from gumstock.instruments.curves import (
    Analysed,
    Curve,
    CutOff,
    Findings,
    Key,
    NotThisTest,
    Plot,
    Test,
    Trace,
    curve_of,
    each,
    those_that_fit,
)
from gumstock.instruments.material import fit_materials
from gumstock.instruments.options import Options
from gumstock.instruments.recordings import Recording
from gumstock.instruments.signals import crossing, restarts
from gumstock.instruments.timing import in_time
from gumstock.laws.harmonics import swings
from gumstock.wording import rounded

_MODULI = {f"M{percent}": percent / 100 for percent in (50, 100, 200, 300)}
_KEYS = {
    **dict.fromkeys(_MODULI, Key("MPa")),
    "strength": Key("MPa", "tensile strength"),
    "elongation": Key("%", "elongation at break"),
    "elongation_at_peak": Key("%", joined=False),
    "force_max": Key("N", joined=False),
}
_ALWAYS = tuple(_KEYS)[:6]


_HELD = "it is held at one strain, not pulled"


class _Held(NotThisTest):
    pass


def _curves(recordings: list[Recording], options: Options) -> list[Curve]:
    held = []

    def read(recording: Recording) -> list[Curve]:
        try:
            return _pulls(recording, options)
        except _Held:
            held.append(recording)
            raise

    curves = those_that_fit(in_time(recordings), read)
    if held and not any(curve.x.values.max() > 0.3 for curve in curves):
        raise _Held(_HELD)  # and its other steps are the ramps to and from the hold
    return curves


def _pulls(recording: Recording, options: Options) -> list[Curve]:
    recording, stress, strain = mechanics.stress_and_strain(recording, options)
    if len(recording) < 3 or not np.ptp(strain.values):
        raise NotThisTest(
            "its strain does not change"
            if len(recording) > 2
            else "it has fewer than three readings"
        )
    if "time" not in recording.signals and np.median(np.diff(strain.values)) < 0 < strain.values[0]:
        backwards = slice(None, None, -1)
        recording, strain, stress = (
            recording.take(backwards),
            strain.take(backwards),
            stress.take(backwards),
        )
    furthest, hardest = (s.values[np.abs(s.values).argmax()] for s in (strain, stress))
    if strain.unit == "1" and np.ptp(strain.values) < mechanics.NO_STRAIN:
        raise _Held(_HELD)
    # Machines count a compression as positive, as negative, or as one of each.
    if recording.facts.get("deformation") == "compression" or strain.values @ stress.values < 0:
        strain = replace(strain, values=-np.sign(furthest) * strain.values)
        stress = replace(stress, values=-np.sign(hardest) * stress.values)
    # With no clock, specimens one below the other show only by the strain's jump back to zero.
    parts = (
        [slice(None)]
        if "time" in recording.signals
        else restarts(np.abs(strain.values) if strain.values.max() < 1e-3 else strain.values)
    )
    curves = []
    for part in (part for part in parts if len(strain.values[part]) >= 3):
        own = recording.take(part)
        _require_a_pull(
            np.abs(strain.values[part] - strain.values[part][0]), np.abs(stress.values[part])
        )
        curve = curve_of(
            own,
            strain.take(part),
            stress.take(part),
            "temperature",
            "speed",
            force=own.signals.get("force"),
        )
        stated = own.facts.get("elongation")
        if (
            len(parts) == 1
            and isinstance(stated, float)
            and strain.name == "strain"
            and not strain.open
            and strain.values.max() < 0.9 * stated
        ):
            raise CutOff(
                f"it is cut off: it states an elongation of {rounded(100 * stated)}%, "
                f"and its readings end at {rounded(100 * strain.values.max())}%"
            )
        curves.append(curve)
    return curves


def _require_a_pull(travel: Floats, load: Floats) -> None:
    if len(swings(travel)[0]) > 2:
        raise NotThisTest("it is cycled, not pulled once")
    held = (travel > 0.98 * travel.max()) & (load > 0.05 * load.max())
    if len(load) > 10 and held.mean() > 0.5:
        raise _Held(_HELD)


def _loading(strain: Floats, stress: Floats) -> tuple[int, str]:
    """How many readings come before the specimen gave way, and how the test ended."""
    top = int(stress.argmax())
    after = stress[top:]
    fallen = np.flatnonzero(after < 0.2 * stress[top])
    end = top + int(fallen[0]) if len(fallen) else len(stress)
    if strain[end - 1] < strain[top] - 0.05 * abs(strain[top]):
        return top + 1, "unloaded"
    while end - 1 > top and stress[end - 2] - stress[end - 1] > 0.1 * stress[top]:
        end -= 1
    return end, "break" if after.min() < 0.9 * stress[top] else "no drop"


def _analyse(curve: Curve, _: Options) -> Findings:
    findings = Findings(dict.fromkeys(_ALWAYS))
    strain, stress, mode = curve.x.values, curve.y.values, curve.conditions.get("mode", "uniaxial")
    x = curve.x.scaled(100, "%", "engineering strain")
    y = curve.y.scaled(1, "MPa", "engineering stress")
    pulled = strain.max() > 0 and stress.max() > 0.05 * np.abs(stress).max()
    end, ending = _loading(strain, stress) if pulled else (int(strain.argmin()) + 1, "compressed")
    findings.details |= {"measure": "engineering", "ending": ending}
    plot = Plot(x.label, y.label, [Trace("measured", x.values, stress)])
    findings.plots.append(plot)
    findings.loading = strain, stress = strain[:end], stress[:end]
    findings.overlay("As measured", x.label, y.label, x.values[:end], stress)
    shares = strain / np.abs(strain).max(), stress / (np.abs(stress).max() or 1)
    findings.overlay("Normalised", "strain / highest", "stress / highest", *shares)
    if mode != "uniaxial" or not pulled:
        findings.without(
            _ALWAYS,
            f"those are for uniaxial tension, and this is {mode if pulled else 'compression'}",
        )
        return findings
    last, top = float(strain.max()), int(stress.argmax())
    for key, level in _MODULI.items():
        value = crossing(stress, strain, level)
        reason = (
            f"it {'broke' if ending == 'break' else 'ends'} at {rounded(100 * last)}%"
            if last < level
            else "the readings start above that strain"
        )
        findings.put(key, value, curve.x, curve.y, otherwise=reason)
        if value is not None and not curve.x.open:
            plot.marks[key] = (100 * level, value)
    if ending == "unloaded":
        findings.without(["strength", "elongation"], "the specimen was unloaded, not broken")
    else:
        findings.put("strength", stress[top], curve.y)
        findings.put("elongation", 100 * last, curve.x)
        if not curve.x.open:
            findings.put("elongation_at_peak", 100 * strain[top])
        plot.marks["strength"] = (float(x.values[top]), float(stress[top]))
    if (force := curve.others.get("force")) and not force.open:
        findings.put("force_max", np.nanmax(force.values))
    if ending == "no drop":
        findings.remarks.append(
            "the file ends with no fall in stress, so its last reading is taken as the break"
        )
    if curve.x.name == "strain from travel":
        findings.remarks.append(
            "the strain is from the travel, "
            "which overstates it for a dumbbell unless an extensometer measured it"
        )
    return findings


def _over_specimens(specimens: list[Analysed], _: Options) -> Findings | None:
    findings = Findings({})
    uniaxial = [
        found
        for curve, found in specimens
        if curve.conditions.get("mode", "uniaxial") == "uniaxial"
    ]
    for key in _ALWAYS if uniaxial else ():
        values = [value for found in uniaxial if (value := found.properties[key]) is not None]
        findings.properties[key] = float(np.median(values)) if values else None
    fit_materials(findings, specimens)
    return findings


TENSILE = Test(
    "tensile",
    "Tensile tests",
    _KEYS,
    _ALWAYS,
    mechanics.QUANTITIES,
    ("area", "length", "mode", "card", "law", "bulk_modulus", "allow_unstable", "prony"),
    _curves,
    each(_analyse),
    "After ASTM D412. All stresses and strains are engineering ones: "
    "force over the original section. "
    "A compound's value is the median of its specimens.",
    ("mode",),
    _over_specimens,
)
