"""A chart's plotting area: axes, marks and guides."""

import math
from collections.abc import Collection
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent

from engine.core.sections import Chart
from engine.export.drawing import positions
from engine.export.drawing.shapes import FAINT, shapes
from gui.charts import marks
from gui.charts.axes import GuideLine, Scale
from gui.charts.marks import Pens


class Plot(pg.GraphicsView):  # type: ignore[misc]
    movable = False
    """Whether guides that edit a setting can be dragged."""
    fitted = Signal(int)
    """The width that the left axis took."""

    def __init__(self) -> None:
        self.chart: Chart | None = None
        super().__init__(background=None)
        self.placed: list[positions.Placed] = []
        self.guides: list[GuideLine] = []
        self.hidden_series: Collection[str] = ()
        self.whole = [(0.0, 1.0), (0.0, 1.0)]
        """The range on each axis that shows everything."""
        self._items: dict[Any, str] = {}
        """Each item, with the name of its series."""
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        self._left, self._bottom = Scale("left", self.box), Scale("bottom", self.box)
        self._grid = pg.GraphicsLayout()
        self._grid.setSpacing(0)
        self._grid.addItem(self._left, 0, 0)
        self._grid.addItem(self.box, 0, 1)
        self._grid.addItem(self._bottom, 1, 1)
        self.setCentralItem(self._grid)
        self.setAntialiasing(True)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.box.sigRangeChanged.connect(self._fit)

    def draw(
        self, chart: Chart, ink: Pens, hidden: Collection[str] = (), hold: bool = False
    ) -> None:
        """Draw the chart.

        Leaves out the series named in `hidden`. With `hold`, the axes keep their range.
        """
        self.chart, self.ink, self.hidden_series = chart, ink, hidden
        self.placed = positions.place(chart)
        shown = [placed for placed in self.placed if placed.series.name not in hidden]
        self.whole = [positions.extent(chart, shown, axis) for axis in (0, 1)]
        for item in self._items:
            self.box.removeItem(item)
        self._items = {
            marks.item(shape, ink): p.series.name
            for p in shown
            for shape in shapes(p, self.whole, self.placed)
        }
        for item in self._items:
            self.box.addItem(item, ignoreBounds=True)
        self.single_out("")
        self._draw_guides(chart)
        self.setBackground(ink.colours.surface)
        barred = any(series.mark == "bars" for series in chart.series)
        self._left.dress(chart.y, ink, not (chart.y.categories and barred))
        self._bottom.dress(chart.x, ink, not chart.x.categories)
        self.box.invertY(bool(chart.y.categories))
        headed = any(guide.axis == "x" and guide.label for guide in chart.guides)
        self._grid.setContentsMargins(0, 20 if headed else 8, 16, 0)
        self.setFixedHeight(positions.height(chart, roomy=self.movable))
        if not hold:
            self.show_whole()
        self._fit()

    def single_out(self, name: str) -> None:
        """Fades every other series, if one of that name is in sight."""
        fade = name and name in self._items.values()
        faint = {placed.series.name for placed in self.placed if placed.series.faint}
        for item, owner in self._items.items():
            if fade:
                item.setOpacity(1 if owner == name else 0.13)
            else:
                item.setOpacity(FAINT if owner in faint else 1)

    def show_whole(self) -> None:
        self.box.setRange(xRange=self.whole[0], yRange=self.whole[1], padding=0)

    def _draw_guides(self, chart: Chart) -> None:
        """Draw the reference lines, leaving one that is being dragged where it is."""
        held = {line.guide.edits: line for line in self.guides if line.held}
        for line in self.guides:
            if not line.held:
                self.box.removeItem(line)
        self.guides = list(held.values())
        for guide in chart.guides:
            if guide.edits in held:
                held[guide.edits].guide = guide
            elif math.isfinite(guide.at):
                self.guides.append(GuideLine(guide, self.ink, self.movable and bool(guide.edits)))
                self.box.addItem(self.guides[-1], ignoreBounds=True)

    def _fit(self) -> None:
        if self.chart is not None:
            across, up = self.box.viewRange()
            left = self._left.fit_left(self.chart.y, up, self.height() - 30, self.width() * 0.4)
            self._bottom.fit_bottom(self.chart.x, across, max(self.width() - left - 16, 40))
            self._grid.layout.activate()
            self.fitted.emit(left)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._fit()

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        for item in self._items:
            if isinstance(item, marks.Whiskers):
                item.paint_arrows(painter, self.box)
        taken: list[QRectF] = []
        for line in self.guides:
            line.paint_label(painter, self.box.sceneBoundingRect(), taken)
        if self.chart is not None and not self._items:
            painter.setPen(self.ink.colours.muted)
            area = self.box.sceneBoundingRect()
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Nothing to show")
        if not self.isEnabled():
            painter.fillRect(exposed, self.ink.brush(self.ink.colours.surface, 0.6))
