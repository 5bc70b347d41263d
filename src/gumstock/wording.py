"""Numbers and lists as they read in a sentence."""

from collections.abc import Iterable
from math import floor, log10

SYNTHETIC = "Synthetic data: these numbers are made up, not measured."
SIMULATED = (
    "Simulated data: these numbers are a coarse model's. Read them as trends, not as test results."
)
# How a column of a lab's sheet begins if it came from a simulation of its recipe.
DESCRIPTOR = "simulated "


def exact(value: float) -> str:
    """A number as it was typed or will be weighed, without the float's last digits.

    >>> exact(0.1 + 0.2), exact(-0.0), exact(1300.0)
    ('0.3', '0', '1300')
    """
    return f"{value + 0.0:.10g}"


def rounded(value: float, digits: int = 3) -> str:
    """An estimate to a few significant digits, never in exponent form.

    >>> rounded(62.349), rounded(1287.4), rounded(-0.012345)
    ('62.3', '1287', '-0.0123')
    """
    if value == 0:
        return "0"
    return f"{value:.{min(max(digits - 1 - floor(log10(abs(value))), 0), 10)}f}"


def percent(chance: float) -> str:
    """A chance that never claims certainty.

    >>> percent(0.9999), percent(0.004), percent(0.5)
    ('>99%', '<1%', '50%')
    """
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def listed(items: Iterable[str], most: int | None = None, last: str = "and") -> str:
    """Join names for a sentence.

    >>> listed("abc"), listed("abcd", most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    names = list(items)
    if most is not None and len(names) > most:
        names = [*names[:most], f"{len(names) - most} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def labelled(name: str, unit: str) -> str:
    """A heading or an axis's title.

    >>> labelled("Tensile", "MPa"), labelled("tan δ", "")
    ('Tensile (MPa)', 'tan δ')
    """
    return f"{name} ({unit})" if unit else name


def weighted_sum(weights: Iterable[float], terms: Iterable[str]) -> str:
    """A sum as one would write it.

    >>> weighted_sum([1, 0, -0.06], ["silane", "oil", "silica"])
    'silane − 0.06 × silica'
    """
    parts = [
        f"{'−' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):.6g} × '}{term}"
        for weight, term in sorted(zip(weights, terms, strict=True), key=lambda pair: pair[0] < 0)
        if weight
    ]
    return " ".join(parts).removeprefix("+ ")


def duration(seconds: float) -> str:
    """
    >>> duration(12.3), duration(600), duration(40_000)
    ('12 s', '10 min', '11 h')
    """
    size, unit = (1, "s") if seconds < 100 else (60, "min") if seconds < 6000 else (3600, "h")
    return f"{rounded(max(seconds / size, 1), 2)} {unit}"
