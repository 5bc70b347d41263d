"""Stress against strain up to the break."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gumstock.arrays import Floats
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
from gumstock.instruments.mechanics import NO_STRAIN, QUANTITIES, STRAINS, stress_and_strain
from gumstock.instruments.options import Options
from gumstock.instruments.recordings import Recording, Signal
from gumstock.instruments.signals import crossing, noise, restarts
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


class _Held(NotThisTest):
    def __init__(self) -> None:
        super().__init__("it is held at one strain, not pulled")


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
        raise _Held  # and its other steps are the ramps to and from the hold
    return curves


def _pulls(recording: Recording, options: Options) -> list[Curve]:
    recording, stress, strain = stress_and_strain(_with_last_strain_kept(recording), options)
    if len(recording) < 3:
        raise NotThisTest("it has fewer than three readings")
    if not np.ptp(strain.values):
        raise NotThisTest("its strain does not change")
    if "time" not in recording.signals and np.median(np.diff(strain.values)) < 0 < strain.values[0]:
        back = slice(None, None, -1)  # listed from the last reading to the first
        recording, strain, stress = recording.take(back), strain.take(back), stress.take(back)
    if strain.unit == "1" and np.ptp(strain.values) < NO_STRAIN:
        raise _Held
    strain, stress = _signed(strain, stress, recording.facts.get("deformation") == "compression")
    parts = [slice(None)] if "time" in recording.signals else _one_below_another(strain, stress)
    curves = []
    for part in parts:
        own, x, y = recording.take(part), strain.take(part), stress.take(part)
        _require_a_pull(np.abs(x.values - x.values[0]), np.abs(y.values))
        if len(parts) == 1:
            _require_whole(x, own.facts.get("elongation"))
        if not x.open and (slack := _slack(x.values, y.values)):
            taut = np.maximum.accumulate(x.values >= slack)
            own, x, y = own.take(taut), replace(x, values=x.values[taut] - slack), y.take(taut)
            own = own.noting(
                f"it bears no load up to {rounded(100 * slack, 2)}% strain, "
                "which is taken for slack and subtracted"
            )
        curves.append(curve_of(own, x, y, "temperature", "speed", force=own.signals.get("force")))
    return curves


def _with_last_strain_kept(recording: Recording) -> Recording:
    """An extensometer that is taken off leaves blanks or its last reading; the load goes on."""

    def kept(signal: Signal) -> Signal:
        known = np.flatnonzero(np.isfinite(signal.values))
        rows = np.minimum(np.arange(len(recording)), known.max(initial=0))
        return signal.take(rows) if signal.name in STRAINS else signal

    return replace(recording, signals={name: kept(s) for name, s in recording.signals.items()})


def _signed(strain: Signal, stress: Signal, compression: bool) -> tuple[Signal, Signal]:
    """Machines count a compression as positive, as negative, or as one of each."""
    furthest, hardest = (s.values[np.abs(s.values).argmax()] for s in (strain, stress))
    if strain.unit == "1" and furthest < -1:  # no compression goes that far
        sign = 1
    elif compression or strain.values @ stress.values < 0:
        sign = -1
    else:
        return strain, stress
    return (
        replace(strain, values=sign * np.sign(furthest) * strain.values),
        replace(stress, values=sign * np.sign(hardest) * stress.values),
    )


def _one_below_another(strain: Signal, stress: Signal) -> list[slice]:
    """With no clock, specimens show only by the strain's jump back to zero."""
    travel = np.abs(strain.values) if strain.values.max() < 1e-3 else strain.values
    # A gauge that snaps back at the break begins no specimen.
    return [
        part
        for part in restarts(travel)
        if len(travel[part]) >= 3
        and any(np.ptp(values[part]) > 0.05 * np.ptp(values) for values in (travel, stress.values))
    ]


def _require_a_pull(travel: Floats, load: Floats) -> None:
    if len(swings(travel)[0]) > 2:
        raise NotThisTest("it is cycled, not pulled once")
    held = load[(travel > 0.98 * travel.max()) & (load > 0.05 * load.max())]
    if len(load) > 10 and len(held) > 0.5 * len(load) and held.max() < 1.5 * held[0]:
        raise _Held


def _require_whole(strain: Signal, stated: float | str | None) -> None:
    measured = strain.name == "strain" and not strain.open
    if measured and isinstance(stated, float) and strain.values.max() < 0.9 * stated:
        raise CutOff(
            f"it is cut off: it states an elongation of {rounded(100 * stated)}%, "
            f"and its readings end at {rounded(100 * strain.values.max())}%"
        )


def _slack(strain: Floats, stress: Floats) -> float:
    """The strain at which a loose specimen begins to bear load, or 0. A soft start is no slack."""
    loading = slice(int(stress.argmax()) + 1)
    strain, stress = strain[loading], stress[loading]
    low = max(0.002 * stress[-1], 4 * noise(stress))
    taut, further = (crossing(strain, stress, level) for level in (low, 3 * low))
    if taut is None or further is None or not (loose := stress[strain < taut]).size:
        return 0.0
    origin = taut - (further - taut) / 2
    sudden = origin - strain[0] > max(0.02, 3 * (further - taut))
    return origin if sudden and origin > 0 and np.median(np.abs(loose)) < low else 0.0


def _loading(strain: Floats, stress: Floats) -> tuple[int, str]:
    """How many readings come before the specimen gave way, and how the test ended."""
    top = int(stress.argmax())
    after = stress[top:]
    fallen = np.flatnonzero(after < 0.2 * stress[top])
    end = top + int(fallen[0]) if len(fallen) else len(stress)
    gradual = end - top > min(5, 0.1 * top)
    if gradual and strain[end - 1] < strain[top] - 0.05 * abs(strain[top]):
        return top + 1, "unloaded"
    # At the break, an extensometer's arms fly apart or snap together.
    usual = np.abs(np.diff(strain[: top + 1])).max(initial=0)
    leaps = np.flatnonzero(np.abs(np.diff(strain[top:end])) > 5 * usual)
    end = top + int(leaps[0]) + 1 if len(leaps) else end
    while end - 1 > top and stress[end - 2] - stress[end - 1] > 0.1 * stress[top]:
        end -= 1
    return end, "break" if after.min() < 0.9 * stress[top] else "no drop"


def _followed(strain: Floats, stress: Floats) -> int:
    """How many readings come before the strain stands still under a rising stress, if it does."""
    last = int(np.argmax(strain >= 0.995 * strain.max()))
    stuck = stress.argmax() > last + 2 and stress[last] < 0.9 * stress.max()
    return last + 1 if stuck else len(strain)


def _mishaps(curve: Curve, end: int) -> Iterator[str]:
    """What went wrong in a pull that breaks after `end` readings, and cannot be put right."""
    stress, top = curve.y.values, int(curve.y.values.argmax())
    least = 0.01 * stress[top] + 8 * noise(stress[: top + 1])
    if len(slips := np.flatnonzero(-np.diff(stress[: top + 1]) > 0.1 * stress[:top] + least)):
        where = "" if curve.x.open else f" at {rounded(100 * curve.x.values[slips[0]])}%"
        yield (
            f"the stress drops suddenly{where} and recovers, as when a specimen slips in the "
            "grips, so the values from there on are doubtful"
        )
    rest = float(np.median(stress[end:])) if len(stress) - end > 10 else 0.0
    offset = rest if rest < 0 else np.clip(stress[0], 0, rest)
    if abs(offset) > 0.01 * stress[top]:
        yield (
            f"it reads {rounded(rest, 2)} {curve.y.unit} after the break, "
            "so the load cell's zero, and every stress, may be off by that much"
        )
    if curve.x.from_grips:
        yield (
            "the strain is from the travel, "
            "which overstates it for a dumbbell unless an extensometer measured it"
        )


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
    strain, stress = strain[:end], stress[:end]
    followed = _followed(strain, stress) if pulled else end
    findings.loading = strain[:followed], stress[:followed]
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
    ended = f"it {'broke' if ending == 'break' else 'ends'} at {rounded(100 * last)}%"
    if followed < end:
        ended = "the strain stands still while the stress rises, as with the extensometer taken off"
    for key, level in _MODULI.items():
        value = crossing(stress, strain, level)
        reason = ended if last < level else "the readings start above that strain"
        findings.put(key, value, curve.x, curve.y, otherwise=reason)
        if value is not None and not curve.x.open:
            plot.marks[key] = (100 * level, value)
    if ending == "unloaded":
        findings.without(["strength", "elongation"], "the specimen was unloaded, not broken")
    else:
        findings.put("strength", stress[top], curve.y)
        findings.put(
            "elongation", 100 * last if followed == end else None, curve.x, otherwise=ended
        )
        if not curve.x.open and followed == end:
            findings.put("elongation_at_peak", 100 * strain[top])
        plot.marks["strength"] = (float(x.values[top]), float(stress[top]))
    if (force := curve.others.get("force")) and not force.open:
        findings.put("force_max", np.nanmax(force.values))
    if ending == "no drop":
        findings.remarks.append(
            "the file ends with no fall in stress, so its last reading is taken as the break"
        )
    findings.remarks += _mishaps(curve, end)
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
    QUANTITIES,
    ("area", "length", "mode", "card", "law", "bulk_modulus", "allow_unstable", "prony"),
    _curves,
    each(_analyse),
    "After ASTM D412. All stresses and strains are engineering ones: "
    "force over the original section. "
    "A compound's value is the median of its specimens.",
    ("mode",),
    _over_specimens,
)
