"""A chart in the window."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtGui import QGuiApplication

from engine.core.sections import Chart
from engine.export.drawing.shapes import entries
from gui import theme
from gui.charts.figure import Figure
from gui.charts.interaction import LivePlot
from gui.charts.legend import Legend
from gui.charts.marks import Pens
from gui.charts.picture import picture, png
from gui.document import Document
from gui.findings.block import BlockView, TitledView
from gui.forms.binding import bound
from gui.widgets import button, column, discard, row


class ChartView(TitledView):
    chart: Chart

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = LivePlot()
        self.figure = Figure(self.plot)
        self._whole = button("Zoom out", partial(self.plot.zoom, None), "link")
        self.head.insertWidget(1, self._whole)
        self.setLayout(column(self.head, self.figure, None, gap=4))
        self.setMinimumWidth(1)
        self._whole.hide()
        self.plot.zoomed.connect(self._whole.setVisible)
        self.plot.picked.connect(self._open)
        self.plot.dragged.connect(self._set)
        self.figure.legend.changed.connect(self.draw)
        self.figure.legend.pointed.connect(self.plot.single_out)
        theme.current().changed.connect(self.draw)

    def show_block(self, chart: Chart) -> None:
        if self.plot.is_zoomed and chart.title != self.chart.title:
            self.plot.zoom(None)
        self.chart = chart
        self.entitle(chart.title)
        self.plot.setAccessibleName(f"Chart: {chart.title}")
        self.plot.setAccessibleDescription(chart.description)
        self.draw()

    def draw(self) -> None:
        self.plot.point_at(None)
        ink = Pens(theme.colours(), self.devicePixelRatio())
        self.figure.draw(self.chart, ink, self.plot.is_held)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange and self.plot.chart is not None:
            self.draw()
        return super().event(event)

    def _open(self, series: int, mark: int) -> None:
        if self.chart.drill is not None:
            self.drill(partial(self.chart.drill, series, mark))

    def _set(self, path: tuple[str, ...], value: float, gesture: object) -> None:
        bound(".".join(path)).edit(self.document, value, True, gesture)

    def copy(self) -> None:
        hidden = self.figure.legend.hidden_series
        QGuiApplication.clipboard().setImage(picture(self.chart, hidden))
        self.document.tell("The chart is on the clipboard.")

    def save(self) -> None:
        content = partial(png, self.chart, set(self.figure.legend.hidden_series))
        self.save_bytes("Save the chart", f"{self.chart.title or 'Chart'}.png", content)


class Charts(BlockView):
    """One chart, or two side by side. Two with the same series have one legend between them."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.views: list[ChartView] = []
        self.legend = Legend()
        self._pair = row(gap=24)
        self.setLayout(column(self._pair, self.legend, gap=0))
        self.legend.hide()

    def show_charts(self, charts: list[Chart]) -> Iterator[None]:
        while len(self.views) > len(charts):
            discard(self.views.pop())
        shared = len(charts) == 2 and entries(charts[0]) == entries(charts[1])
        if not shared:
            self.legend.hide()
        for place, chart in enumerate(charts):
            if place == len(self.views):
                self.views.append(ChartView(self.document))
                self.legend.changed.connect(self.views[place].draw)
                self.legend.pointed.connect(self.views[place].plot.single_out)
                self._pair.addWidget(self.views[place], 1)
            view = self.views[place]
            view.section = self.section
            view.figure.use_legend(self.legend if shared else None)
            view.show_block(chart)
            yield
