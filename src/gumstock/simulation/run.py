"""All that determines one run, and its name."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

from gumstock.simulation.filled_melt import FilledMelt
from gumstock.simulation.natural_rubber import NaturalRubber
from gumstock.simulation.obstacles import obstacle
from gumstock.simulation.parameters import Parameters
from gumstock.simulation.protocols import PROTOCOLS, idle_parameters
from gumstock.simulation.stages import Stage

SYSTEMS: dict[str, type[Parameters]] = {"filled-melt": FilledMelt, "natural-rubber": NaturalRubber}
# Raise it with any change to what a run computes, so that a stored run is not taken for a new one.
METHOD_VERSION = 1
_USUAL_FRAMES = 20


def digest(settings: dict[str, Any]) -> str:
    numbers_alike = json.loads(json.dumps(settings), parse_int=float)
    return sha256(json.dumps(numbers_alike, sort_keys=True).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Run:
    system: str
    parameters: Parameters
    protocols: tuple[str, ...] = ("equilibrate",)
    steps: int | None = None
    frames: int = 0
    engine: str = "builtin"
    alone: bool = False  # it then keeps a trajectory unasked, but is the same run as in a campaign

    @property
    def frames_kept(self) -> int:
        return self.frames or _USUAL_FRAMES * self.alone

    def _settings(self, protocols: tuple[str, ...]) -> dict[str, Any]:
        idle = set(idle_parameters(protocols))
        values = self.parameters.model_dump(exclude=idle) | {"timestep": self.parameters.step}
        return {
            "method": METHOD_VERSION,
            "engine": self.engine,
            "system": self.system,
            "parameters": values,
        }

    @cached_property
    def settings(self) -> dict[str, Any]:
        own = {"protocol": self.protocols, "steps": self.resting_steps, "frames": self.frames}
        return self._settings(self.protocols) | own

    @property
    def order(self) -> dict[str, Any]:
        """All that another process needs to carry it out."""
        return self.settings | {"alone": self.alone}

    @classmethod
    def from_order(cls, order: dict[str, Any]) -> Self:
        form = SYSTEMS[order["system"]]
        return cls(
            order["system"],
            form.model_validate(form.usual | order["parameters"]),
            tuple(order["protocol"]),
            order["steps"],
            order["frames"],
            order["engine"],
            order["alone"],
        )

    @cached_property
    def name(self) -> str:
        return f"run-{digest(self.settings)}"

    @cached_property
    def prepared_name(self) -> str:
        """Runs that differ only in their protocols and rates share one prepared state."""
        return f"state-{digest(self._settings(()))}"

    @property
    def resting_steps(self) -> int:
        return self.steps or self.parameters.sampled_steps

    @cached_property
    def parts(self) -> list[tuple[str, list[Stage]]]:
        """The protocols in turn. Every run is first sampled at rest."""
        names = ("equilibrate",) * (self.protocols[0] != "equilibrate") + self.protocols
        return [(n, PROTOCOLS[n].stages(self.parameters, self.resting_steps)) for n in names]

    @property
    def stages(self) -> list[Stage]:
        return [stage for _, stages in self.parts for stage in stages]

    def work(self, prepared: bool = False) -> int:
        """In bead-steps."""
        stages = self.stages if prepared else self.parameters.preparation() + self.stages
        return self.parameters.beads * sum(stage.steps for stage in stages)

    def obstacle(self) -> str | None:
        """Why it cannot be run, with the remedy."""
        try:
            return self.parameters.obstacle() or obstacle(self.parameters, self.stages, self.frames)
        except ArithmeticError:
            return "A count, time or rate is far beyond any that can be run. Check its exponent."
