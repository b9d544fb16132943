"""A chart's key. Pointing at an entry singles out its series, and a click hides it.

A click on a faint series brings it forward instead.
"""

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from engine.core.sections import Chart
from engine.export.drawing import shapes
from engine.export.drawing.shapes import Entry, entries
from gui import theme
from gui.flow import Flow
from gui.theme import Colours
from gui.widgets import empty, tip

_SWATCH = 36
_POINTING = {
    QEvent.Type.Enter: True,
    QEvent.Type.FocusIn: True,
    QEvent.Type.Leave: False,
    QEvent.Type.FocusOut: False,
}


class Key(QAbstractButton):
    pointed = Signal(str)
    """Its name while the mouse or the focus is on it, and then nothing."""

    def __init__(self, series: Entry, colours: Colours) -> None:
        super().__init__()
        self.series, self._colours = series, colours
        self.setFont(theme.font(12))
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(f"Show {series.name}")
        action = "bring forward or fade" if series.faint else "hide or show"
        self.setToolTip(tip(f"{series.name}\nClick to {action}"))

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.series.name) + _SWATCH + 6, 20)

    def event(self, event: QEvent) -> bool:
        if (arrived := _POINTING.get(event.type())) is not None:
            self.pointed.emit(self.series.name if arrived else "")
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        series, font = self.series, self.font()
        font.setStrikeOut(not self.isChecked() and not series.faint)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(self._colours.accent)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            painter.setOpacity(1 if self.isChecked() and self.isEnabled() else 0.45)
            painter.setFont(font)
            painter.setPen(self._colours.text)
            area = self.rect().adjusted(_SWATCH, 0, 0, 0)
            cut = Qt.TextElideMode.ElideRight
            name = painter.fontMetrics().elidedText(series.name, cut, area.width())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, name)
            self._paint_swatch(painter)

    def _paint_swatch(self, painter: QPainter) -> None:
        painter.translate(17, 10)
        for shape in self.series.swatch():
            colour, x, y = QColor(self._colours.series(shape.ink)), shape.x.ravel(), shape.y.ravel()
            if isinstance(shape, shapes.Polyline):
                pen = QPen(colour, shape.width, c=Qt.PenCapStyle.FlatCap)
                if shape.dashed:
                    pen.setDashPattern([2, 1.5])
                painter.setPen(pen)
                painter.drawLine(QPointF(x[0], y[0]), QPointF(x[1], y[1]))
            elif isinstance(shape, shapes.Symbols):
                painter.scale(shape.size, shape.size)
                painter.fillPath(Symbols[shape.name], colour)
            else:
                painter.fillRect(QRectF(QPointF(x[0], y[0]), QPointF(x[1], y[1])), colour)


class Legend(QWidget):
    changed = Signal()
    pointed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.hidden_series: set[str] = set()
        self.chosen_series: set[str] = set()
        """Faint series that the user has brought forward."""
        self._listed: object = None
        self._flow = Flow(gap=8, leading=0)
        self.setLayout(self._flow)

    def list_series(self, chart: Chart, colours: Colours) -> None:
        listed = entries(chart)
        if (listed, colours) != self._listed:
            self._listed = listed, colours
            self.hidden_series &= {entry.name for entry in listed if not entry.faint}
            empty(self._flow)
            for entry in listed:
                key = Key(entry, colours)
                shown = entry.name not in self.hidden_series
                key.setChecked(entry.name in self.chosen_series if entry.faint else shown)
                key.toggled.connect(self._toggled)
                key.pointed.connect(self.pointed)
                self._flow.addWidget(key)
        self.setVisible(bool(listed))

    def _toggled(self) -> None:
        key = self.sender()
        assert isinstance(key, Key)
        toggled = self.chosen_series if key.series.faint else self.hidden_series
        toggled ^= {key.series.name}
        self.changed.emit()
