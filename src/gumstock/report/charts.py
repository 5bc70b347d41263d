"""Plotly figures as plain data, which is far quicker to build than Plotly's own objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from gumstock.arrays import Floats
from gumstock.models.effects import Effect
from gumstock.models.validation import HeldOut
from gumstock.recipes.lab import Lab
from gumstock.results import PredictedRow, SpecLine

# Okabe and Ito's colours, which stay apart for colour-blind readers and in grey print.
_BLUE, _GREY = "#0072B2", "#8A949B"
_SPEC_FILL, _BAND_FILL = "rgba(0,158,115,0.16)", "rgba(0,114,178,0.15)"


@dataclass(frozen=True)
class Chart:
    title: str
    figure: dict[str, Any]


def _chart(
    title: str,
    traces: list[dict[str, Any]],
    x: dict[str, Any],
    y: dict[str, Any],
    height: int = 190,
    **layout: Any,
) -> Chart:
    axis = {
        "gridcolor": "#ECEFF1",
        "zeroline": False,
        "automargin": True,
        "fixedrange": True,
        "nticks": 6,
    }
    plain = {
        "width": 300,
        "height": height,
        "margin": {"l": 42, "r": 10, "t": 6, "b": 26},
        "showlegend": False,
    }
    font = {"family": "system-ui, sans-serif", "size": 11, "color": "#37474F"}
    return Chart(
        title,
        {
            "data": traces,
            "layout": plain | {"font": font, "xaxis": axis | x, "yaxis": axis | y} | layout,
        },
    )


def _padded(values: Sequence[float | None]) -> list[float]:
    known = [value for value in values if value is not None]
    pad = 0.08 * (max(known) - min(known)) or 0.05 * abs(known[0]) or 1.0
    return [min(known) - pad, max(known) + pad]


def _spec_band(line: SpecLine | None, span: list[float]) -> list[dict[str, Any]]:
    if line is None or (line.min is None and line.max is None):
        return []
    y0, y1 = span[0] if line.min is None else line.min, span[1] if line.max is None else line.max
    return [
        {
            "type": "rect",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": y0,
            "y1": y1,
            "fillcolor": _SPEC_FILL,
            "line": {"width": 0},
            "layer": "below",
        }
    ]


def against_spec(lab: Lab, rows: Sequence[PredictedRow], spec: Sequence[SpecLine]) -> list[Chart]:
    """Per property: past results, then each recipe's interval, over the spec's window."""
    lines = {line.property: line for line in spec}
    charts = []
    for j, prop in enumerate(lab.properties):
        shown = [(k, row.predicted[prop.name]) for k, row in enumerate(rows, 1)]
        points = np.array(
            [(k, i.value, i.low, i.high) for k, i in shown if i.value is not None], dtype=float
        )
        if not len(points):
            continue
        known = np.flatnonzero(lab.measured & np.isfinite(lab.y[:, j]))
        line = lines.get(prop.name)
        span = _padded(
            [
                *lab.y[known, j].tolist(),
                *points[:, 2:].ravel().tolist(),
                *((line.min, line.max) if line else ()),
            ]
        )
        at, value, low, high = points.T
        traces = [
            _dots(
                (known * 0.618 % 1 - 0.5) * 0.5,
                lab.y[known, j],
                [lab.ids[i] for i in known],
                _GREY,
                4,
            ),
            _dots(at, value, [rows[int(k) - 1].id for k in at], _BLUE, 9)
            | {
                "error_y": {
                    "array": (high - value).tolist(),
                    "arrayminus": (value - low).tolist(),
                    "thickness": 1.5,
                }
            },
        ]
        ticks = {
            "tickvals": list(range(len(rows) + 1)),
            "ticktext": ["past", *(escape(row.id[:12]) for row in rows)],
            "showgrid": False,
        }
        charts.append(
            _chart(
                prop.label,
                traces,
                ticks | {"range": [-0.6, len(rows) + 0.5]},
                {"range": span},
                shapes=_spec_band(line, span),
            )
        )
    return charts


def _dots(x: Floats, y: Floats, names: list[str], colour: str, size: int) -> dict[str, Any]:
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "text": [escape(name) for name in names],
        "mode": "markers",
        "marker": {"color": colour, "size": size, "opacity": 0.8},
        "hovertemplate": "%{text}: %{y:.4g}<extra></extra>",
    }


def parity(lab: Lab, held_out: HeldOut) -> list[Chart]:
    charts = []
    for j, prop in enumerate(lab.properties):
        rows = np.flatnonzero(
            np.isfinite(held_out.value[:, j] + lab.y[:, j]) & (lab.side[:, j] == 0)
        )
        if len(rows):
            measured, predicted = lab.y[rows, j], held_out.value[rows, j]
            span = _padded([*measured.tolist(), *predicted.tolist()])
            diagonal = {
                "x": span,
                "y": span,
                "mode": "lines",
                "line": {"color": _GREY, "width": 1},
                "hoverinfo": "skip",
            }
            dots = _dots(
                measured, predicted, [lab.ids[i] for i in rows], _BLUE, 6 if len(rows) < 80 else 4
            )
            x, y = (
                {"range": span, "title": {"text": title, "standoff": 4}}
                for title in ("measured", "predicted")
            )
            charts.append(_chart(prop.label, [diagonal, dots], x, y, height=215))
    return charts


def profiles(
    effects: Sequence[Effect], spec: Sequence[SpecLine], most: int = 3
) -> dict[str, list[Chart]]:
    """Per property, the inputs that move it most, on one scale."""
    lines = {line.property: line for line in spec}
    charts = {}
    for name in dict.fromkeys(effect.property for effect in effects):
        strongest = sorted(
            (e for e in effects if e.property == name), key=lambda e: (not e.clear, -e.swing)
        )[:most]
        span = _padded([value for effect in strongest for value in effect.low + effect.high])
        charts[name] = [
            _chart(
                effect.input,
                _profile(effect),
                {},
                {"range": span},
                height=150,
                shapes=_spec_band(lines.get(name), span),
            )
            for effect in strongest
        ]
    return charts


def _profile(effect: Effect) -> list[dict[str, Any]]:
    if isinstance(effect.x[0], str):
        value = np.array(effect.value)
        errors = {
            "array": (effect.high - value).tolist(),
            "arrayminus": (value - effect.low).tolist(),
        }
        return [
            {
                "x": [escape(str(level)[:16]) for level in effect.x],
                "y": effect.value,
                "mode": "markers",
                "error_y": errors,
                "marker": {"color": _BLUE},
            }
        ]
    band = {
        "x": effect.x + effect.x[::-1],
        "y": effect.low + effect.high[::-1],
        "fill": "toself",
        "fillcolor": _BAND_FILL,
    }
    return [
        band | {"mode": "none", "hoverinfo": "skip"},
        {
            "x": effect.x,
            "y": effect.value,
            "mode": "lines",
            "line": {"color": _BLUE},
            "hovertemplate": "%{x:.3g}: %{y:.4g}<extra></extra>",
        },
    ]
