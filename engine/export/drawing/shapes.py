"""A series as lines, symbols, bars, whiskers and rings, in the chart's own units."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.sections import Chart
from engine.export.drawing.positions import Placed, code_of, variants

Box = list[tuple[float, float]]
"""The range on each axis."""
Ink = int | Literal["text", "surface"]
"""A place in the palette, or the colour of the text or of the paper."""

# fmt: off
PALETTE = (
    "#1f6fd0", "#dd6b0d", "#12906b", "#c23c8c", "#7452c9", "#a98400", "#0e96b5", "#cf3a32",
    "#5f8a14", "#8a5635", "#24407f", "#d9668a", "#0b5f5a", "#7b1f6b", "#333333",
)
# fmt: on
NEUTRAL = "#5c7091"
JOINED = ("line", "line-points", "steps")
FAINT = 0.2
"""The opacity of a faint series."""
RING = 17

# Their number shares no factor with the palette's, so no pair of colour and symbol repeats soon.
_SYMBOLS = ("o", "s", "t1", "d", "t", "star", "+", "t2", "x", "t3", "p")
_SIZES = {"o": 1.0, "s": 0.88, "d": 1.3, "star": 1.55, "+": 1.25, "x": 1.25}


def symbol(code: int, variant: int = 0) -> tuple[str, float]:
    """A code's symbol, by pyqtgraph's name, and the scale at which it is as heavy as a circle."""
    name = _SYMBOLS[(max(code, 0) + 3 * variant) % len(_SYMBOLS)]
    return name, _SIZES.get(name, 1.1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Shape:
    x: Floats
    y: Floats
    ink: Ink
    depth: float
    """Shapes of greater depth are drawn on top."""
    alpha: float = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Polyline(Shape):
    """It breaks where a value is not finite."""

    dashed: bool
    width: float = 1.8


@dataclass(frozen=True, eq=False, kw_only=True)
class Symbols(Shape):
    name: str
    size: float
    outlined: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Rectangles(Shape):
    """`x` and `y` have a row for each, with its two edges."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Intervals(Shape):
    """`x` and `y` have a row for each, with its two ends. One past the chart's edge is an arrow."""

    axis: int
    width: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Rings(Shape):
    width: float = 1.6


def shapes(placed: Placed, box: Box, peers: list[Placed]) -> list[Shape]:
    """List what a series is drawn with. `peers` are all of the chart's series."""
    series, (x, y) = placed.series, placed.at
    seen = np.isfinite(x) & np.isfinite(y)
    if not seen.any():
        return []
    codes = np.array(placed.codes())
    alone = all(peer.series.name == series.name for peer in peers)
    # A line or a bar among others carries its symbol, unless points of its colour do already.
    pointed = {code_of(peer.series) for peer in peers if peer.series.mark == "points"}
    stamped = not alone and code_of(series) not in pointed
    joined = series.mark in JOINED
    made: list[Shape] = [_line(placed, int(codes[0]))] if joined else []
    for code in dict.fromkeys(codes[seen].tolist()):
        rows = np.flatnonzero(seen & (codes == code))
        if series.mark == "bars":
            made.append(_bars(placed, rows, code))
        # Among rival lines, a few whiskers each show the precision. Pointing shows any other.
        some = rows[:: math.ceil(len(rows) / 7)] if joined and not alone else rows
        if not (series.faint or (joined and any(peer.series.faint for peer in peers))):
            made += intervals(placed, some, box, faint=joined)
        if series.mark in ("points", "line-points") or (joined and len(rows) == 1):
            size = 5 if len(x) > 200 else 7 if joined or len(x) > 40 else 11
            made.append(_symbols(placed, rows, code, size))
        elif joined and stamped and code >= 0:
            rows = rows[((np.arange(4) + 0.2 + code * 0.23 % 0.7) * len(rows) / 4).astype(int)]
            made.append(_symbols(placed, rows, code, 7))
        elif series.mark == "bars" and stamped and code >= 0 and len(x) <= 25:
            made.append(_stamps(placed, rows, code, box[placed.along]))
    if ringed := [mark for mark in series.ringed if seen[mark]]:
        made.append(rings(x[ringed], y[ringed], int(codes[ringed[0]])))
        made += intervals(placed, ringed, box) if joined else []
    return made


def rings(x: Floats, y: Floats, ink: Ink) -> Rings:
    return Rings(x=x, y=y, ink=ink, depth=5)


def _line(placed: Placed, code: int) -> Polyline:
    x, y = placed.at
    if placed.series.mark == "steps":
        x, y = np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]
    return Polyline(x=x, y=y, ink=code, depth=1, dashed=placed.series.dashed)


def _symbols(placed: Placed, rows: Ints, code: int, size: float) -> Symbols:
    (x, y), (name, scale) = (values[rows] for values in placed.at), symbol(code, placed.variant)
    alpha = 0.6 if len(x) > 200 else 1
    return Symbols(
        x=x, y=y, ink=code, depth=3, alpha=alpha, name=name, size=size * scale, outlined=True
    )


def _stamps(placed: Placed, rows: Ints, code: int, reach: tuple[float, float]) -> Symbols:
    """Put the series' symbol in the middle of each bar that is long enough to hold it."""
    rows = rows[np.abs(placed.at[placed.along][rows]) > (reach[1] - reach[0]) * 0.04]
    x, y = (values[rows] / (1 + (axis == placed.along)) for axis, values in enumerate(placed.at))
    name, scale = symbol(code, placed.variant)
    return Symbols(x=x, y=y, ink="surface", depth=0.2, name=name, size=6 * scale, outlined=False)


def _bars(placed: Placed, rows: Ints, code: int) -> Rectangles:
    along, across = (placed.at[axis][rows, None] for axis in (placed.along, 1 - placed.along))
    edges = np.sort(along * [0, 1]), across + placed.thickness * np.array([-0.47, 0.47])
    x, y = edges[:: -1 if placed.along else 1]
    return Rectangles(x=x, y=y, ink=code, depth=0, alpha=0.4 if placed.series.dashed else 0.9)


def intervals(placed: Placed, rows: Any, box: Box, faint: bool = False) -> list[Shape]:
    """List whiskers for marks of one colour. An open end runs off the edge."""
    mark, made = placed.series.mark, list[Shape]()
    ink: Ink = "text" if mark == "bars" else placed.codes()[rows[0]]
    width = {"bars": 1.3, "points": 2.2}.get(mark, 1.2)
    alpha = 0.8 if mark == "bars" else 0.2 if faint else 0.7
    for axis, (low, high) in enumerate(box):
        if (ends := placed.interval(axis)) is not None:
            pairs = np.clip(ends[:, rows], 2 * low - high, 2 * high - low).T
            known = np.isfinite(pairs).all(axis=1)
            across = placed.at[1 - axis][rows][known, None].repeat(2, axis=1)
            x, y = (pairs[known], across)[:: -1 if axis else 1]
            made.append(
                Intervals(x=x, y=y, ink=ink, depth=0.5, alpha=alpha, axis=axis, width=width)
            )
    return made


@dataclass(frozen=True)
class Entry:
    """One line of a legend."""

    name: str
    code: int
    mark: str
    dashed: bool
    variant: int
    faint: bool

    def swatch(self) -> list[Shape]:
        """What stands beside the name, in pixels from its middle."""
        (name, scale), middle, code = symbol(self.code, self.variant), np.zeros(1), self.code

        def sign(ink: Ink, size: float) -> Symbols:
            return Symbols(
                x=middle, y=middle, ink=ink, depth=1, name=name, size=size * scale, outlined=False
            )

        if self.mark == "bars":
            bar = Rectangles(x=np.array([[-12.0, 12]]), y=np.array([[-6.0, 6]]), ink=code, depth=0)
            return [bar, sign("surface", 6.3)] if code >= 0 else [bar]
        if self.mark not in JOINED:
            return [sign(code, 9)]
        ends = np.array([-15.0, 15])
        line = Polyline(x=ends, y=np.zeros(2), ink=code, depth=0, dashed=self.dashed)
        return [line] if code < 0 and self.mark != "line-points" else [line, sign(code, 9)]


def entries(chart: Chart) -> list[Entry]:
    """List the legend's entries: one for each name, and none if there is only one."""
    named: dict[str, Entry] = {}
    for s, variant in zip(chart.series, variants(chart), strict=True):
        named.setdefault(s.name, Entry(s.name, code_of(s), s.mark, s.dashed, variant, s.faint))
    named.pop("", None)
    return [entry for name, entry in named.items() if len(named) > 1 and name not in chart.unlisted]
