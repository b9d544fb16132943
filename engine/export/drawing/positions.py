"""Where a chart's marks and ticks go."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats
from engine.core.formats import Format, show
from engine.core.sections import Axis, Chart, Series

_ONE_LINE = 42
"""A category's name of so many characters needs no second line on paper."""


@dataclass(frozen=True, eq=False)
class Placed:
    """A series, moved aside where it would hide another. Index 0 is x and 1 is y."""

    series: Series
    at: tuple[Floats, Floats]
    along: int
    """The axis that a bar grows along."""
    thickness: float
    variant: int
    """How many series of other names had its colour before it. Each has another symbol."""

    def interval(self, axis: int) -> Floats | None:
        ends = (self.series.x_interval, self.series.y_interval)[axis]
        return None if ends is None else np.array(ends, float)

    def codes(self) -> list[int]:
        colour = self.series.colour
        return np.broadcast_to(np.asarray(colour, int), len(self.at[0])).tolist()


def place(chart: Chart) -> list[Placed]:
    along = 0 if chart.y.categories else 1
    points = [[np.array(s.x, float), np.array(s.y, float)] for s in chart.series]
    rivals = side_by_side(chart)
    spots = np.unique(np.concatenate([[], *(points[n][1 - along] for n in rivals)]))
    spots = spots[np.isfinite(spots)]
    listed = chart.x.categories or chart.y.categories
    slot = 1.0 if listed or len(spots) < 2 else float(np.diff(spots).min())
    lanes = len(rivals) if _collide(chart) else 1
    thickness = slot * (0.66 if listed and lanes == 1 else 0.8 if listed else 0.9) / lanes
    for lane, n in enumerate(rivals if lanes > 1 else ()):
        points[n][1 - along] += (lane - (lanes - 1) / 2) * thickness
    return [
        Placed(series, (x, y), along, thickness, variant)
        for series, (x, y), variant in zip(chart.series, points, variants(chart), strict=True)
    ]


def code_of(series: Series) -> int:
    """A series' colour code: neutral if its marks differ in colour."""
    codes = np.unique(series.colour)
    return int(codes[0]) if len(codes) == 1 else -1


def variants(chart: Chart) -> list[int]:
    named: dict[int, dict[str, int]] = {}
    found = []
    for series in chart.series:
        names = named.setdefault(code := code_of(series), {})
        counts = series.name and code >= 0
        found.append(names.setdefault(series.name, len(names)) if counts else 0)
    return found


def side_by_side(chart: Chart) -> list[int]:
    """The series that share out the room of each category."""
    listed = bool(chart.x.categories) != bool(chart.y.categories)
    marks = ("bars", "points") if listed else ("bars",)
    return [n for n, series in enumerate(chart.series) if series.mark in marks]


def _collide(chart: Chart) -> bool:
    series = [chart.series[n] for n in side_by_side(chart)]
    spots = [spot for s in series for spot in set(s.y if chart.y.categories else s.x)]
    return len(set(spots)) < len(spots)


def height(chart: Chart, roomy: bool) -> int:
    """A chart's height, which is greater in the window than on a printed page."""
    if not chart.y.categories:
        return (280 if chart.half else 320) if roomy else 210
    lanes = len(side_by_side(chart)) if _collide(chart) else 1
    count = len(chart.y.categories)
    each = 32 if count <= 8 else 25 if count <= 20 else 19
    if not roomy and max(map(len, chart.y.categories)) <= _ONE_LINE:
        each = min(each, 21)
    each = max(each, min(13 * lanes + 8, 110))
    return min(count * each, 4000) + 30 + 18 * any(g.axis == "x" for g in chart.guides)


def extent(chart: Chart, placed: list[Placed], axis: int) -> tuple[float, float]:
    """The stretch of an axis that shows everything, with room for whole symbols."""
    scale = (chart.x, chart.y)[axis]
    if scale.categories:
        return -0.5, len(scale.categories) - 0.5
    bars = [p for p in placed if p.series.mark == "bars"]
    grounded = any(p.along == axis for p in bars)
    if scale.limits is not None and all(map(math.isfinite, scale.limits)):
        low, high = scale.limits
    else:
        fixed = [guide.at for guide in chart.guides if guide.axis == "xy"[axis]] + [0] * grounded
        sides = [p.at[axis] + k * p.thickness for p in bars if p.along != axis for k in (-1, 1)]
        values = _finite([np.array(fixed), *sides, *(p.at[axis] for p in placed)])
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        ends = _finite([ends.ravel() for p in placed if (ends := p.interval(axis)) is not None])
        # One wild interval runs off the edge, rather than squeezing everything else.
        reach = max(2 * (high - low), abs(low), abs(high)) or math.inf
        if high > low and sum(p.series.mark == "line-points" for p in placed) > 2:
            reach = (high - low) / 5
        low = max(ends.min(initial=low), low - reach)
        high = min(ends.max(initial=high), high + reach)
    room = (high - low) * 0.04 or abs(high) * 0.05 or 0.5
    return float(low - room * (low != 0 or not grounded)), float(high + room)


def _finite(parts: list[Floats]) -> Floats:
    values = np.concatenate([[], *parts])
    return values[np.isfinite(values)]


def round_step(least: float) -> float:
    """The first of 1, 2 and 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(k * power for k in (1, 2, 5, 10) if k * power >= least)


def ticks(low: float, high: float, most: float, style: Format) -> list[tuple[float, str]]:
    """Choose round tick values, each with just the digits that tell it from the next."""
    step = max(round_step((high - low) / max(most, 2.5)), style == "count")
    factor = 100 if style in ("percent", "points") else 1
    places = max(0, -math.floor(math.log10(step * factor) + 1e-9))
    unit = "%" if style == "percent" else ""
    values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    grouping = "," if style == "count" or max(-low, high) >= 10_000 else ""
    return [(v, f"{v * factor:z{grouping}.{places}f}{unit}".replace("-", "−")) for v in values]


def caption(chart: Chart, series: Series, mark: int) -> str:
    """The tooltip text of one mark."""
    if mark < len(series.tips):
        return series.tips[mark]
    lines = [_reading(chart.x, series.x[mark]), _reading(chart.y, series.y[mark])]
    return "\n".join(filter(None, [series.name, *lines]))


def _reading(axis: Axis, value: float) -> str:
    if axis.categories and 0 <= round(value) < len(axis.categories):
        return axis.categories[round(value)]
    shown = show(float(value), axis.style)
    return f"{axis.title}: {shown}" if axis.title else shown


def thinned(names: tuple[str, ...], room: float) -> list[tuple[float, str]]:
    """Name every category, or evenly spaced ones if there is `room` for only so many."""
    return [(at, names[at]) for at in range(0, len(names), math.ceil(len(names) / max(room, 1)))]


def tick_room(low: float, high: float) -> float:
    """The pixels that each tick along the bottom needs."""
    return max(58, 9 * len(f"{max(abs(low), abs(high)):,.0f}") + 16)
