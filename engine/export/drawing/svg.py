"""Shapes as SVG, for the report. It holds no text, so nothing in it comes from the user."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from engine.core.arrays import Floats
from engine.export.drawing.shapes import (
    NEUTRAL,
    PALETTE,
    RING,
    Box,
    Ink,
    Intervals,
    Polyline,
    Rectangles,
    Rings,
    Shape,
    Symbols,
)

_PLAIN = {"text": "#1b2430", "surface": "#fff"}
_MOST_SYMBOLS = 5000
"""Of one shape. More would only cover each other, so an even sample of them is drawn."""
_POLYGONS = {
    "s": ([0.71] * 4, 45),
    "d": ([0.5, 0.4] * 2, 0),
    "p": ([0.5] * 5, 0),
    "star": ([0.5, 0.19] * 5, 0),
    "t1": ([0.62] * 3, 0),
    "t2": ([0.62] * 3, 90),
    "t": ([0.62] * 3, 180),
    "t3": ([0.62] * 3, 270),
}
"""How far each corner is from the middle, and the degrees from the top to the first."""
_MARGIN = 5
"""Pixels around the picture, for arrows."""


@dataclass(frozen=True)
class Canvas:
    """Maps a `box` of the chart's units to pixels, with its start at the top left."""

    box: Box
    size: tuple[float, float]

    def at(self, axis: int, values: Floats) -> Floats:
        (start, end), size = self.box[axis], self.size[axis]
        return ((values - start) / ((end - start) or 1) * size).clip(-10 * size, 10 * size)

    def svg(self, shapes: Iterable[tuple[Shape, float]]) -> str:
        """Draw each shape at an opacity. The picture is wider than `size`, by a margin."""
        (width, height), ordered = self.size, sorted(shapes, key=lambda pair: pair[0].depth)
        marks = "".join(self._drawn(*pair) for pair in ordered)
        arrows = "".join(self._arrows(s, o) for s, o in ordered if isinstance(s, Intervals))
        view = f"{-_MARGIN} {-_MARGIN} {width + 2 * _MARGIN} {height + 2 * _MARGIN}"
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" fill="none" '
            f'stroke-linejoin="round"><clipPath id="box"><rect width="{width}" height="{height}"/>'
            f'</clipPath><g clip-path="url(#box)">{marks}</g>{arrows}</svg>'
        )

    def _drawn(self, shape: Shape, opacity: float) -> str:
        x, y, alpha = self.at(0, shape.x), self.at(1, shape.y), shape.alpha * opacity
        fill = f'fill="{_colour(shape.ink)}" fill-opacity="{alpha:.2f}"'
        stroke = f'stroke="{_colour(shape.ink)}" stroke-opacity="{alpha:.2f}"'
        match shape:
            case Polyline():
                known = np.isfinite(shape.x) & np.isfinite(shape.y)
                verbs = np.where(np.append(False, known[:-1]), "L", "M")[known]
                path = _each("{}{:.1f} {:.1f}".format, verbs, x[known], y[known])
                dashes = ' stroke-dasharray="7.2 4.5"' if shape.dashed else ""
                return _path(path, f'{stroke} stroke-width="{shape.width}"{dashes}')
            case Intervals():
                path = _each("M{0:.1f} {2:.1f}L{1:.1f} {3:.1f}".format, *x.T, *y.T)
                return _path(path, f'{stroke} stroke-width="{shape.width}"')
            case Rectangles():
                edges = "M{0:.1f} {2:.1f}H{1:.1f}V{3:.1f}H{0:.1f}z".format
                return _path(_each(edges, *x.T, *y.T), fill)
            case Rings():
                return _path(_stamped(x, y, "o", RING), f'{stroke} stroke-width="{shape.width}"')
        assert isinstance(shape, Symbols)
        step = len(x) // _MOST_SYMBOLS + 1
        outline = ' stroke="#fff" stroke-width="0.7"' if shape.outlined and alpha == 1 else ""
        return _path(_stamped(x[::step], y[::step], shape.name, shape.size), fill + outline)

    def _arrows(self, shape: Intervals, opacity: float) -> str:
        axis, points = shape.axis, (self.at(0, shape.x), self.at(1, shape.y))
        ends, across, path = np.sort(points[axis]), points[1 - axis][:, 0], ""
        seen = (across >= 0) & (across <= self.size[1 - axis])
        for edge, way in ((0, -1), (self.size[axis], 1)):
            for at in across[seen & (ends[:, 0] < edge) & (ends[:, 1] > edge)]:
                corners = np.array([edge + way * np.array([4, -5, -5]), at + np.array([0, 4, -4])])
                path += "M{:.1f} {:.1f}L{:.1f} {:.1f} {:.1f} {:.1f}z".format(
                    *corners[:: -1 if axis else 1].T.ravel()
                )
        alpha = min(1.5 * shape.alpha, 1) * opacity
        return _path(path, f'fill="{_colour(shape.ink)}" fill-opacity="{alpha:.2f}"')


def _colour(ink: Ink) -> str:
    if isinstance(ink, str):
        return _PLAIN[ink]
    return NEUTRAL if ink < 0 else PALETTE[ink % len(PALETTE)]


def _path(steps: str, style: str) -> str:
    return f'<path d="{steps}" {style}/>' if steps else ""


def _each(written: Callable[..., str], *columns: Floats) -> str:
    return "".join(map(written, *(column.tolist() for column in columns)))


def _stamped(x: Floats, y: Floats, name: str, size: float) -> str:
    return _each(("M{:.1f} {:.1f}" + _outline(name, size)).format, x, y)


@cache
def _outline(name: str, size: float) -> str:
    """A symbol's path, in steps from its middle."""
    if name == "o":
        arc = f"a{size / 2:.2f} {size / 2:.2f} 0 1 0"
        return f"m{-size / 2:.2f} 0{arc} {size:.2f} 0{arc} {-size:.2f} 0z"
    if name in _POLYGONS:
        radii, turn = _POLYGONS[name]
        corners = -1j * np.array(radii) * np.exp(2j * np.pi * np.arange(len(radii)) / len(radii))
    else:
        arm, turn = np.array([0.11 - 0.11j, 0.5 - 0.11j, 0.5 + 0.11j]), 45 * (name == "x")
        corners = np.outer(1j ** np.arange(4), arm).ravel()
    steps = np.diff(size * corners * np.exp(1j * np.radians(turn)), prepend=0)
    return "m" + " ".join(f"{step.real:.2f} {step.imag:.2f}" for step in steps) + "z"
