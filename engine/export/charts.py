"""Charts, laid out for the PDFs' template."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from engine.core.sections import Chart, Series
from engine.core.work import checkpoint
from engine.export.drawing.positions import extent, height, place, thinned, tick_room, ticks
from engine.export.drawing.shapes import FAINT, entries, shapes
from engine.export.drawing.svg import Canvas
from engine.export.typeset import Markup

_MOST_SERIES = 3
_WIDTH, _TALLEST, _LETTER = 680, 900, 6.8
"""A plot's width, the most height that a page has for it, and a label's letter, in pixels."""
_SWATCH = Canvas([(-15, 15), (-7, 7)], (30, 14))


def is_rows(chart: Chart) -> bool:
    """Whether it is a row of dots or bars for each category, which takes little room."""
    simple = all(x.mark in ("points", "bars") and not x.y_interval for x in chart.series)
    rows = bool(chart.y.categories) and not chart.x.categories
    return simple and rows and 0 < len(chart.series) <= _MOST_SERIES


def drawn(chart: Chart) -> dict[str, Any]:
    """Describe a chart to the template."""
    checkpoint()
    about = {"title": chart.title, "alt": chart.description or chart.title or "A chart"}
    return about | (_rows(chart) if is_rows(chart) else _plot(chart))


def _plot(chart: Chart) -> dict[str, Any]:
    """Lay out any chart, in pixels. Its marks are one picture, and the template sets its text."""
    placed = place(chart)
    box = [extent(chart, placed, axis) for axis in (0, 1)]
    tall = min(height(chart, roomy=False) - 30, _TALLEST)
    up = thinned(chart.y.categories, tall / 15) if chart.y.categories else []
    up = up or ticks(*box[1], tall / 34, chart.y.style)
    left = min(max((len(label) for _, label in up), default=0) * _LETTER + 14, _WIDTH * 0.4)
    wide = _WIDTH - left - 16
    if names := chart.x.categories:
        across = thinned(names, wide / min(max(map(len, names)) * _LETTER + 10, 56))
    else:
        across = ticks(*box[0], wide / tick_room(*box[0]), chart.x.style)
    canvas = Canvas([box[0], box[1] if chart.y.categories else box[1][::-1]], (wide, tall))

    def along(axis: int, marks: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
        low, high = box[axis]
        inside = [(at, label) for at, label in marks if low <= at <= high]
        return sorted((round(float(canvas.at(axis, np.array(at))), 1), x) for at, x in inside)

    marks = [(s, FAINT if p.series.faint else 1) for p in placed for s in shapes(p, box, placed)]
    barred = any(series.mark == "bars" for series in chart.series)
    return {
        "kind": "plot",
        "left": left,
        "size": canvas.size,
        "marks": Markup(canvas.svg(marks)),
        "axes": [chart.x.title, chart.y.title],
        "ticks": [along(0, across), along(1, up)],
        "ruled": [not names, not (chart.y.categories and barred)],
        "guides": [
            along(axis, ((x.at, x.label) for x in chart.guides if x.axis == name))
            for axis, name in enumerate("xy")
        ],
        "keys": [
            (Markup(_SWATCH.svg((s, 0.45 if x.faint else 1) for s in x.swatch())), x.name, x.faint)
            for x in entries(replace(chart, unlisted=frozenset()))
        ],
    }


def _marks(series: Series) -> list[tuple[int, float, float, float]]:
    """List the row, the value and the interval's ends of each mark that has a value."""
    lows, highs = series.x_interval or (series.x, series.x)
    return [
        (round(y), x, x if math.isnan(low) else low, x if math.isnan(high) else high)
        for x, y, low, high in zip(series.x, series.y, lows, highs, strict=True)
        if math.isfinite(x) and math.isfinite(y)
    ]


def _rows(chart: Chart) -> dict[str, Any]:
    """Place each mark across the chart, from 0 to 1."""
    marks = [_marks(x) for x in chart.series]
    guides = [x for x in chart.guides if x.axis == "x"]
    values = [v for each in marks for mark in each for v in mark[1:] if math.isfinite(v)]
    values += [x.at for x in guides] + [0 for x in chart.series if x.mark == "bars"]
    low, high = chart.x.limits or (min(values, default=0), max(values, default=1))
    margin = 0 if chart.x.limits and high > low else 0.04 * (high - low) or 0.5
    low, high = low - margin, high + margin

    def at(value: float) -> float:
        return round(min(max((value - low) / (high - low), 0), 1), 4)

    return {
        "kind": "rows",
        "axis": chart.x.title,
        "labels": list(chart.y.categories),
        "zero": at(0),
        "ticks": [(at(x), label) for x, label in ticks(low, high, 7, chart.x.style)],
        "guides": [(at(x.at), x.label) for x in guides if low <= x.at <= high],
        "series": [
            {
                "name": series.name,
                "bars": series.mark == "bars",
                "marks": [(row, at(x), at(a), at(b), a < low, b > high) for row, x, a, b in own],
            }
            for series, own in zip(chart.series, marks, strict=True)
        ],
    }
