"""Shapes as pyqtgraph items."""

from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from engine.export.drawing.shapes import (
    RING,
    Intervals,
    Polyline,
    Rectangles,
    Rings,
    Shape,
    Symbols,
)
from gui.theme import Colours


@dataclass(frozen=True)
class Pens:
    """Makes the pens that a chart is drawn with.

    pyqtgraph's pens are measured in device pixels, so they are scaled by `ratio`.
    """

    colours: Colours
    ratio: float

    def pen(self, colour: str, width: float = 1, dashed: bool = False, alpha: float = 1) -> QPen:
        pen = QPen(self.brush(colour, alpha), width * self.ratio)
        pen.setCosmetic(True)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if dashed:
            pen.setDashPattern([4, 2.5])
        return pen

    def brush(self, colour: str, alpha: float = 1) -> QBrush:
        made = QColor(colour)
        made.setAlphaF(alpha)
        return QBrush(made)


def item(shape: Shape, ink: Pens) -> Any:
    """Build a shape's graphics item."""
    x, y, colour = shape.x, shape.y, ink.colours.series(shape.ink)
    brush = ink.brush(colour, shape.alpha)
    match shape:
        case Polyline():
            pen = ink.pen(colour, shape.width, shape.dashed)
            made = pg.PlotCurveItem(x, y, pen=pen, connect="finite", antialias=True)
        case Intervals():
            made = Whiskers(shape, ink.pen(colour, shape.width, alpha=shape.alpha))
        case Rectangles():
            edges = {"x0": x[:, 0], "x1": x[:, 1], "y0": y[:, 0], "y1": y[:, 1]}
            made = pg.BarGraphItem(**edges, brush=brush, pen=pg.mkPen(None))
        case Rings():
            made = _scatter(shape, size=RING, brush=None, pen=ink.pen(colour, shape.width))
        case Symbols():
            outline = ink.pen(ink.colours.surface, 0.7) if shape.outlined else None
            made = _scatter(shape, symbol=shape.name, size=shape.size, brush=brush, pen=outline)
    made.setZValue(shape.depth)
    return made


def _scatter(shape: Shape, **style: Any) -> Any:
    """Make symbols that ignore the mouse. The plot finds the mark under it by itself."""
    many = len(shape.x) > 2000
    made = pg.ScatterPlotItem(x=shape.x, y=shape.y, useCache=many, antialias=True, **style)
    made.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
    return made


class Whiskers(pg.PlotCurveItem):  # type: ignore[misc]
    """Intervals along one axis."""

    def __init__(self, shape: Intervals, pen: QPen) -> None:
        super().__init__(shape.x.ravel(), shape.y.ravel(), pen=pen, connect="pairs", antialias=True)
        self.ends, across = (shape.x, shape.y)[:: -1 if shape.axis else 1]
        self.axis, self.across, self.colour = shape.axis, across[:, 0], pen.color()

    def paint_arrows(self, painter: QPainter, box: Any) -> None:
        """Paint arrows where an interval runs past the edge of the view, as it is now zoomed."""
        (low, high), (first, last) = box.viewRange()[:: -1 if self.axis else 1]
        seen = (self.across >= first) & (self.across <= last)
        colour = QColor(self.colour)
        colour.setAlphaF(min(1.5 * colour.alphaF(), 1) * self.opacity())
        painter.save()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for edge, other in ((low, high), (high, low)):
            crossing = (self.ends[:, 0] < edge) & (self.ends[:, 1] > edge)
            for at in self.across[seen & crossing]:
                tip, far = (
                    box.mapViewToScene(QPointF(at, x) if self.axis else QPointF(x, at))
                    for x in (edge, other)
                )
                inward = (far - tip) / max((far - tip).manhattanLength(), 1)
                base, side = tip + inward * 5, QPointF(inward.y(), inward.x()) * 4.5
                painter.drawPolygon([tip - inward * 4, base + side, base - side])
        painter.restore()
