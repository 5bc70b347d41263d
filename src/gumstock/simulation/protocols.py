"""Each protocol as stages. In flow the thermostat is global, and so adds no stress."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from gumstock.simulation.parameters import Parameters
from gumstock.simulation.stages import Kind, Stage

WINDOW = 10.0  # percent of strain, on each side of the strain at which a stress is read
OBSERVATIONS = 100
_PER_CYCLE = 10


def _flow(p: Parameters, name: str, kind: Kind, time: float) -> Stage:
    axis = 2 if kind == "stretch" else 0
    return Stage(
        name, kind, p.steps_in(time), p.step, p.temperature, observations=OBSERVATIONS, axis=axis
    )


def _ramp(p: Parameters, name: str, kind: Kind, percent: float, rate: float) -> Stage:
    per_time = rate * p.units.rate
    return replace(_flow(p, name, kind, percent / 100 / per_time / p.units.duration), rate=per_time)


def _equilibrate(p: Parameters, steps: int) -> list[Stage]:
    observations = min(max(steps // 100, 20), OBSERVATIONS)
    return [replace(p.resting("at rest", steps), observations=observations)]


def _stretch(p: Parameters, _: int) -> list[Stage]:
    return [_ramp(p, "stretch", "stretch", p.strain + WINDOW, p.strain_rate)]


def _oscillate(p: Parameters, _: int) -> list[Stage]:
    """One more cycle than asked for, as the first is left out."""
    stages = []
    for percent in p.amplitudes:
        stage = _flow(p, f"oscillation at {percent:g}%", "oscillate", (p.cycles + 1) * p.period)
        stage = replace(
            stage,
            amplitude=percent / 100,
            period=p.period * p.units.duration,
            observations=_PER_CYCLE * (p.cycles + 1),
        )
        stages.append(stage)
    return stages


def _cessation(p: Parameters, _: int) -> list[Stage]:
    return [
        _ramp(p, "shear", "shear", p.shear_strain, p.shear_rate),
        _flow(p, "recovery", "nvt", p.rest),
    ]


@dataclass(frozen=True)
class Protocol:
    stages: Callable[[Parameters, int], list[Stage]]
    parameters: tuple[str, ...] = ()  # those that nothing else uses


PROTOCOLS = {
    "equilibrate": Protocol(_equilibrate),
    "stretch": Protocol(_stretch, ("strain", "strain_rate")),
    "oscillate": Protocol(_oscillate, ("amplitudes", "period", "cycles")),
    "cessation": Protocol(_cessation, ("shear_rate", "shear_strain", "rest")),
}


def idle_parameters(protocols: Collection[str]) -> dict[str, str]:
    """Those that none of these protocols uses, each with the protocol that would."""
    others = (name for name in PROTOCOLS if name not in protocols)
    return {parameter: name for name in others for parameter in PROTOCOLS[name].parameters}
