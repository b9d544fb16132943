"""The plot in the window: hovering, clicking, zooming and dragging, by mouse or by keyboard."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QRubberBand, QToolTip

from engine.export.drawing import positions, shapes
from gui.charts import marks
from gui.charts.axes import GuideLine
from gui.charts.plot import Plot
from gui.widgets import announce, tip

Mark = tuple[int, int]
"""A series, and a place in it."""

_NEAR = 14
_STEPS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class LivePlot(Plot):
    movable = True

    picked = Signal(int, int)
    dragged = Signal(object, float, object)
    """The path of a setting, its new value, and the gesture."""
    zoomed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.mark: Mark | None = None
        self.is_zoomed = False
        self._halo: list[Any] = []
        self._pressed: QPoint | None = None
        self._taken_at = 0.0
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)

    @property
    def is_held(self) -> bool:
        return self.is_zoomed or any(line.held for line in self.guides)

    def _guide_at(self, pixel: QPoint) -> GuideLine | None:
        return next((line for line in self.guides if line.is_under(self.mapToScene(pixel))), None)

    def _shift(self, line: GuideLine, pixels: int) -> None:
        """Moves a guide from where it was taken hold of, to a round value."""
        axis = "xy".index(line.guide.axis)
        low, high = self.box.viewRange()[axis]
        step = positions.round_step((high - low) / 400)
        value = self._taken_at + pixels * self.box.viewPixelSize()[axis] * (-1 if axis else 1)
        value = round(round(min(max(value, low), high) / step) * step, 12)
        line.setValue(value)
        self.dragged.emit(line.guide.edits, value, line)

    def pixel(self, mark: Mark) -> QPoint:
        x, y = (values[mark[1]] for values in self.placed[mark[0]].at)
        return self.mapFromScene(self.box.mapViewToScene(QPointF(x, y)))

    def _mark_at(self, pixel: QPoint) -> Mark | None:
        spot = self.box.mapSceneToView(self.mapToScene(pixel))
        point, sizes = (spot.x(), spot.y()), self.box.viewPixelSize()
        best, nearest = None, float(_NEAR)
        for n, placed in self._shown():
            gaps = [np.abs(placed.at[axis] - point[axis]) / sizes[axis] for axis in (0, 1)]
            if placed.series.mark == "bars":
                along, ends = placed.along, placed.at[placed.along]
                gaps[along][(ends * point[along] > 0) & (np.abs(ends) > abs(point[along]))] = 0
                beside = gaps[1 - along] - placed.thickness / 2 / sizes[1 - along]
                gaps[1 - along] = np.maximum(beside, 0)
            distances = np.nan_to_num(np.hypot(*gaps), nan=np.inf)
            if len(distances) and distances.min() <= nearest:
                best, nearest = (n, int(distances.argmin())), distances.min()
        return best

    def _shown(self) -> list[tuple[int, positions.Placed]]:
        return [
            (n, p) for n, p in enumerate(self.placed) if p.series.name not in self.hidden_series
        ]

    def point_at(self, mark: Mark | None) -> None:
        """Rings the mark and shows what it says."""
        if mark == self.mark:
            return
        self.mark = mark
        while self._halo:
            self.box.removeItem(self._halo.pop())
        if mark is None or self.chart is None:
            QToolTip.hideText()
            return
        placed = self.placed[mark[0]]
        x, y = (values[[mark[1]]] for values in placed.at)
        halo = (*shapes.intervals(placed, [mark[1]], self.whole), shapes.rings(x, y, "text"))
        self._halo = [marks.item(shape, self.ink) for shape in halo]
        for item in self._halo:
            self.box.addItem(item, ignoreBounds=True)
        words = positions.caption(self.chart, placed.series, mark[1])
        QToolTip.showText(self.mapToGlobal(self.pixel(mark)), tip(words), self, QRect(), 60_000)
        if self.hasFocus():
            announce(self, words)

    def zoom(self, area: QRect | None) -> None:
        """Zoom to a rectangle of pixels, or back to the whole."""
        self.point_at(None)
        self.is_zoomed = area is not None
        if area is None:
            self.show_whole()
        else:
            scene = self.mapToScene(area).boundingRect()
            self.box.setRange(self.box.mapSceneToView(scene).boundingRect(), padding=0)
        self.zoomed.emit(self.is_zoomed)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = event.position().toPoint() if left else None
        if self._pressed is not None and (line := self._guide_at(self._pressed)):
            line.held, self._taken_at = True, line.value()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel, chart, shapes = event.position().toPoint(), self.chart, Qt.CursorShape
        if self._pressed is None:
            line = self._guide_at(pixel)
            self.point_at(None if line else self._mark_at(pixel))
            opens = self.mark and chart and chart.drill
            shape = shapes.PointingHandCursor if opens else shapes.ArrowCursor
            self.viewport().setCursor(shapes.OpenHandCursor if line else shape)
        elif line := next((line for line in self.guides if line.held), None):
            moved = pixel - self._pressed
            self._shift(line, moved.x() if line.guide.axis == "x" else moved.y())
        elif chart and not (chart.x.categories or chart.y.categories):
            area = QRect.span(self._pressed, pixel)
            self._band.setGeometry(area)
            self._band.setVisible(min(area.width(), area.height()) > 8)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        for line in self.guides:
            if line.held:
                line.held, pressed = False, None
        if self._band.isVisible():
            self._band.hide()
            if min(high - low for low, high in self.box.viewRange()) > 1e-6:
                self.zoom(self._band.geometry())
        elif pressed is not None and (mark := self._mark_at(event.position().toPoint())):
            self.picked.emit(*mark)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows walk the marks, Enter opens one, and Shift with an arrow moves a guide."""
        across, down = _STEPS.get(Qt.Key(event.key()), (0, 0))
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.mark:
            self.picked.emit(*self.mark)
        elif not (across or down) or self.chart is None:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            axis = "x" if across else "y"
            for line in [g for g in self.guides if g.draggable and g.guide.axis == axis][:1]:
                self._taken_at = line.value()
                self._shift(line, 8 * (across + down))
        else:
            self._walk(*((down, across) if self.chart.y.categories else (across, down)))

    def _walk(self, marks_on: int, series_on: int) -> None:
        stops = [
            (n, mark)
            for n, placed in self._shown()
            for mark in np.flatnonzero(np.isfinite(placed.at[0] + placed.at[1])).tolist()
        ]
        if self.mark not in stops:
            self.point_at(stops[0] if stops else None)
        elif marks_on:
            self.point_at(stops[(stops.index(self.mark) + marks_on) % len(stops)])
        elif self.mark is not None:
            now, place = self.mark
            series = sorted({n for n, _ in stops})
            then = series[(series.index(now) + series_on) % len(series)]
            self.point_at(min((s for s in stops if s[0] == then), key=lambda s: abs(s[1] - place)))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._walk(0, 0)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.point_at(None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.point_at(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
