"""A chart's axes and guides."""

import textwrap
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from engine.core.sections import Axis, Guide
from engine.export.drawing.positions import thinned, tick_room, ticks
from gui import theme
from gui.charts.marks import Pens


class Scale(pg.AxisItem):  # type: ignore[misc]
    """An axis with round numbers over a faint grid, or with names cut to fit."""

    def __init__(self, side: str, box: Any) -> None:
        super().__init__(side, linkView=box, maxTickLength=0)
        self.setZValue(-1000)
        self.setStyle(
            tickFont=theme.font(12),
            tickTextOffset=8 if side == "left" else 6,
            hideOverlappingLabels=False,
            tickAlpha=255,
        )
        self._metrics = QFontMetrics(theme.font(12))

    def dress(self, axis: Axis, ink: Pens, ruled: bool) -> None:
        colours = ink.colours
        self.setPen(ink.pen(colours.edge, alpha=self.orientation == "bottom"))
        self.setTickPen(ink.pen(colours.line, alpha=0.55 if axis.categories else 1))
        self.setTextPen(colours.text if axis.categories else colours.muted)
        self.setGrid(255 if ruled else False)

    def boundingRect(self) -> QRectF:
        """Widen the bounds to hold the end labels.

        pyqtgraph drops a label that is not wholly inside, as those at the ends are not.
        """
        return super().boundingRect().adjusted(-30, -10, 30, 10)

    def fit_left(self, axis: Axis, reach: list[float], height: float, widest: float) -> float:
        """Sets the ticks, and returns the width that they take."""
        if axis.categories:
            names = thinned(axis.categories, height / 15)
            marks = [(at, self._cut(name, widest)) for at, name in names]
        else:
            marks = ticks(reach[0], reach[1], height / 34, axis.style)
        self.setTicks([marks])
        width = max((self._metrics.horizontalAdvance(text) for _, text in marks), default=0) + 14
        self.setWidth(width)
        return width

    def fit_bottom(self, axis: Axis, reach: list[float], width: float) -> None:
        if axis.categories:
            longest = max(map(self._metrics.horizontalAdvance, axis.categories))
            names = thinned(axis.categories, width / min(longest + 10, 56))
            slot = width / len(names) - 6
            marks = [(at, self._wrapped(name, slot)) for at, name in names]
        else:
            marks = ticks(reach[0], reach[1], width / tick_room(*reach), axis.style)
        self.setTicks([marks])
        lines = 1 + max((text.count("\n") for _, text in marks), default=0)
        self.setHeight(lines * self._metrics.lineSpacing() + 9)

    def _cut(self, name: str, width: float) -> str:
        return self._metrics.elidedText(
            " ".join(name.split()), Qt.TextElideMode.ElideMiddle, int(width)
        )

    def _wrapped(self, name: str, width: float) -> str:
        if self._metrics.horizontalAdvance(name) <= width:
            return name
        lines = textwrap.wrap(name, max(int(width / 6.6), 1), break_long_words=False)
        return "\n".join(
            self._cut(line, width) for line in [*lines[:2], " ".join(lines[2:])] if line
        )


class GuideLine(pg.InfiniteLine):  # type: ignore[misc]
    """A reference line. One that edits a setting is solid, accented, and can be dragged."""

    def __init__(self, guide: Guide, ink: Pens, movable: bool) -> None:
        colours = ink.colours
        self.guide, self._ink, self.draggable = guide, ink, movable
        self.held = False
        self._colour = colours.accent if movable else colours.muted
        super().__init__(
            guide.at,
            angle=90 if guide.axis == "x" else 0,
            pen=ink.pen(self._colour, 2 if movable else 1.2, dashed=not movable),
        )
        self.setZValue(2)
        self.tag = QRectF()
        """Where its label was last painted."""

    def is_under(self, spot: QPointF) -> bool:
        """Whether the line, or its label, can be taken hold of there."""
        gap = spot - self.scenePos()
        near = abs(gap.x() if self.guide.axis == "x" else gap.y()) <= 6
        return self.draggable and (near or self.tag.contains(spot))

    def paint_label(self, painter: QPainter, area: QRectF, taken: list[QRectF]) -> None:
        """Paint the label beside the line, inside `area`, and clear of the labels in `taken`."""
        spot = self.scenePos()
        upright = self.guide.axis == "x"
        middle = area.center()
        inside = QPointF(spot.x(), middle.y()) if upright else QPointF(middle.x(), spot.y())
        if not self.guide.label or not area.contains(inside):
            return
        painter.setFont(theme.font(11, bold=self.draggable))
        metrics = painter.fontMetrics()
        words = self.guide.label
        if self.draggable:
            words = f"‹  {words}  ›" if upright else f"{words}  ↕"
        text = metrics.elidedText(words, Qt.TextElideMode.ElideRight, int(area.width()) - 8)
        place = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 2)
        if upright:
            place.moveCenter(QPointF(spot.x(), area.top() - place.height() / 2))
        else:
            place.moveBottomRight(QPointF(area.right(), spot.y() - 2))
        place.moveLeft(max(area.left(), min(place.left(), area.right() - place.width())))
        place.moveTop(max(place.top(), 0))
        for other in sorted(taken, key=QRectF.top):
            if place.intersects(other):
                aside = other.right() - place.left()
                if place.center().x() < other.center().x():
                    aside = other.left() - place.right()
                beside = upright and abs(aside) < place.width() / 2
                place.translate(*((aside, 0) if beside else (0, other.bottom() - place.top())))
        taken.append(place)
        self.tag = place
        colours = self._ink.colours
        painter.setPen(Qt.PenStyle.NoPen)
        fill, alpha = (colours.accent, 1.0) if self.draggable else (colours.surface, 0.8)
        painter.setBrush(self._ink.brush(fill, alpha))
        painter.drawRoundedRect(place, 4, 4)
        painter.setPen(colours.on_accent if self.draggable else self._colour)
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
