"""A specification as its form holds it, half typed perhaps, and back."""

from typing import Any

from gumstock.specs.spec import Spec

SOURCE = "The specification"
RULES = {"sum": "The total of", "ratio": "The ratio of two", "at_most": "Only so many of"}


def as_typed(spec: Spec) -> dict[str, Any]:
    typed = spec.model_dump(by_alias=True, exclude_defaults=True, mode="json")
    for rule in typed.get("rules", ()):
        rule["kind"] = kind = next(kind for kind in RULES if kind in rule)
        named = rule.pop("of" if kind == "at_most" else kind)
        rule["names"], rule["weights"] = list(named), named if kind == "sum" else {}
    return typed


def as_spec(typed: dict[str, Any]) -> Spec:
    """A line that was left blank asks for nothing."""
    fields = typed | {
        "rules": [_rule(rule) for rule in typed.get("rules", ()) if rule.get("names")]
    }
    for part, asking in (("properties", {"min", "max", "target", "goal"}), ("inputs", None)):
        lines = typed.get(part, {}).items()
        fields[part] = {name: line for name, line in lines if line.keys() & (asking or line.keys())}
    return Spec.parse(fields, SOURCE)


def _rule(typed: dict[str, Any]) -> dict[str, Any]:
    names = typed["names"]
    limits = {key: typed[key] for key in typed.keys() & {"min", "max", "equals"}}
    if typed["kind"] == "at_most":
        return {"of": names, "at_most": typed.get("at_most")}
    weights = {name: typed.get("weights", {}).get(name, 1) for name in names}
    return limits | ({"sum": weights} if typed["kind"] == "sum" else {"ratio": names})
