"""A chart as a picture, for a file or the clipboard."""

from collections.abc import Collection

import shiboken6
from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QImage, QPainter, QRegion
from PySide6.QtWidgets import QWidget

from engine.core.sections import Chart
from gui import theme
from gui.charts.figure import Figure
from gui.charts.marks import Pens
from gui.charts.plot import Plot
from gui.widgets import column, holder, label
from gui.worker import on_window_thread

WIDTH = 680
RATIO = 3


def png(chart: Chart, hidden: Collection[str] = ()) -> bytes:
    image = on_window_thread(lambda: picture(chart, hidden))
    buffer = QBuffer()
    image.save(buffer, "PNG", 60)  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def picture(chart: Chart, hidden: Collection[str] = ()) -> QImage:
    """Render a chart with its title and legend, light and at three pixels a point."""
    figure = Figure(Plot())
    figure.legend.hidden_series = set(hidden)
    box = column(figure, margins=16)
    sheet = holder(box)
    box.insertWidget(0, title := label(chart.title))
    title.setFont(theme.font(14, bold=True))
    title.setStyleSheet(f"color: {theme.LIGHT.text}")
    try:
        figure.draw(chart, Pens(theme.LIGHT, RATIO))
        sheet.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        box.setSizeConstraint(box.SizeConstraint.SetNoConstraint)
        sheet.resize(WIDTH, 400)
        sheet.show()
        sheet.resize(WIDTH, max(sheet.heightForWidth(WIDTH), box.minimumSize().height()))
        image = QImage(sheet.size() * RATIO, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(RATIO)
        image.fill(theme.LIGHT.surface)
        with QPainter(image) as painter:
            sheet.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
        return image
    finally:
        shiboken6.delete(sheet)
