"""The models that `--model` can name."""

from gumstock.errors import InputError
from gumstock.models.base import Model
from gumstock.models.gp import GaussianProcess
from gumstock.wording import listed

MODELS: dict[str, Model] = {"gp": GaussianProcess()}


def model_named(name: str) -> Model:
    if name.casefold() not in MODELS:
        raise InputError(
            f"--model: there is no model '{name}'. Choose {listed(MODELS, last='or')}."
        )
    return MODELS[name.casefold()]
