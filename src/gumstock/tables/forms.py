"""Typed settings, such as a spec or a catalogue: reading TOML, and wording what is wrong in it."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from gumstock.errors import InputError
from gumstock.tables.files import FilePath, decode, read_bytes
from gumstock.tables.names import did_you_mean, name_key
from gumstock.tables.numbers import Kind, read_numbers
from gumstock.wording import listed


def _typed_number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return _parsed(value) if isinstance(value, str) else value


def _parsed(value: str) -> float:
    [reading] = read_numbers([value.strip()], "", set())
    if reading.kind is not Kind.NUMBER or reading.side or reading.error > 0:
        raise ValueError(
            reading.problem if reading.kind is Kind.UNCLEAR else f"'{value}' is not a number"
        )
    if re.search(r"[^\d\s]$", value.strip()):
        raise ValueError(f"'{value}' must be a bare number; a unit goes in the field 'unit'")
    return reading.value


Number = Annotated[float, BeforeValidator(_typed_number)]


def typed_number(text: str, place: str) -> float:
    try:
        return _parsed(text)
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from None


class Form(BaseModel):
    """Validated once, then frozen. Field names may be typed in any letter case."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, populate_by_name=True, defer_build=True
    )

    @classmethod
    def field_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, typed: Any) -> Any:
        if not isinstance(typed, Mapping):
            return typed
        names = cls.field_names()
        known = {name_key(name): name for name in [*names, *cls.model_fields]}
        fields = {}
        for name, value in typed.items():
            field = known.get(name_key(str(name)))
            if field is None:
                hint = did_you_mean(str(name), names) or f" The fields are {listed(names)}."
                raise ValueError(f"'{name}' is not a field here.{hint}")
            if field in fields:
                raise ValueError(f"'{field}' is given twice. Keep one.")
            fields[field] = value
        return fields


F = TypeVar("F", bound=Form)


_WRONG_SHAPE = {
    "model_type": "must be fields in braces, such as { min = 1, max = 2 }",
    "dict_type": "must be names with their values in braces, such as { N330 = 1, silica = 1 }",
    "tuple_type": 'must be a list, such as ["N220", "N330"], or headed in [[two brackets]]',
}


def validate(form: type[F], typed: object, source: str) -> F:
    try:
        return form.model_validate(typed)
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:5]:
            path = [f"no. {part + 1}" if isinstance(part, int) else part for part in problem["loc"]]
            message = _WRONG_SHAPE.get(problem["type"]) or re.sub(
                "^Input should", "must", problem["msg"].removeprefix("Value error, ")
            )
            problems.append(
                ", ".join([source, *path]) + f": {message}" + "." * (message[-1] not in ".?")
            )
        raise InputError("\n".join(problems)) from None


def one_of(spellings: Mapping[str, str]) -> Callable[[object], str]:
    """A validator for a word from a fixed list. Each word maps to its other spellings, by '|'."""
    known = {
        name_key(spelling): word
        for word, others in spellings.items()
        for spelling in [word, *filter(None, others.split("|"))]
    }

    def choose(typed: object) -> str:
        key = name_key(str(typed))
        if word := known.get(key) or known.get(key.removesuffix("s")):
            return word
        raise ValueError(f"'{typed}' must be {listed(spellings, last='or')}")

    return choose


_TOML_HINTS = {
    r"[“”‘’]": 'Use straight quotes (") in place of curly ones.',
    r"^```": "Remove the ``` lines that came with the copied text.",
    r"=\s*-?(?:\d+,|\.)\d": "Write numbers as 0.5 or 2600: not as 0,5, .5 or 2,600.",
    r"^[^=]*[<>≤≥]": "Write a limit as a field: tensile = { min = 18 }.",
    r"=\s*(?:[^\W\d]|\d+:\d)": 'Put a word or a time in quotes: goal = "maximize", max = "7:30".',
    r"[{,]$|,\s*}": "Close the braces on the same line, with no comma before the last one.",
    r'^[^"=#\[]*([^\s"=]\s+[^\s"=]|[^\x00-\x7f]|[()%])[^"=]*=': (
        'Put a name with spaces, brackets or Greek letters in quotes: "tan δ" = { ... }.'
    ),
    "": "A line should look like: hardness = { min = 60, max = 65 }, each name once.",
}


def read_toml(path: FilePath, encoding: str | None = None) -> dict[str, Any]:
    text = decode(read_bytes(path), str(path), encoding).replace("\u00a0", " ")
    text += "\n"  # or a fault in the last line has no line number
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # also endless digits or brackets
        at = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip()[:200] if at else ""
        hint = next(hint for sign, hint in _TOML_HINTS.items() if re.search(sign, line))
        raise InputError(f"{path}: not valid TOML. {error}: {line}\n{hint}") from None
