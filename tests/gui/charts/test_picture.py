import math

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage

from engine.core.sections import Axis, Chart, Series
from gui import theme
from gui.charts.picture import png
from tests.export.test_plots import odd_chart

BARS = Chart(
    "Bars",
    Axis(categories=("age <25", "<b>older</b>")),
    Axis("People", "count"),
    (Series("", [0, 1], [100, 300], "bars", [0, 1]),),
)


def test_bars_are_drawn_in_proportion(desktop):
    image = QImage.fromData(png(BARS)).convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.array(image.constBits(), int).reshape(image.height(), image.width(), 4)
    warmth = pixels[..., 0] - pixels[..., 2]
    blue, orange = ((sign * warmth > 100).sum(axis=0).max() for sign in (-1, 1))
    assert image.width() == 680 * 3 and orange / blue == pytest.approx(3, abs=0.03)


def test_a_worker_in_a_dark_window_gets_the_same_light_picture(document, settle):
    light, found = png(BARS), []
    theme.apply("dark")
    document.ask(lambda: png(BARS), found.append)
    settle(document)
    assert found == [light]
    assert QImage.fromData(light).pixelColor(1000, 1) == QColor("white")


@pytest.mark.parametrize("seed", range(30))
def test_odd_charts_are_drawn(desktop, seed):
    assert QImage.fromData(png(odd_chart(seed))).width() == 2040


@pytest.mark.parametrize("upright", [False, True])
@pytest.mark.parametrize(("low", "high", "arrows"), [(0.2, 0.8, 0), (0.2, 9, 1), (-math.inf, 9, 2)])
def test_an_interval_that_runs_off_the_chart_ends_in_an_arrow(desktop, upright, low, high, arrows):
    axes, at = (Axis(limits=(0, 1)), Axis(categories=("",))), ([0.5], [0])
    interval = {"y_interval" if upright else "x_interval": ([low], [high])}
    order = -1 if upright else 1
    chart = Chart("", *axes[::order], (Series("", *at[::order], **interval),))
    image = QImage.fromData(png(chart)).convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.array(image.constBits(), int).reshape(image.height(), image.width(), 4)
    wide = (pixels[..., 2] - pixels[..., 0] > 80).sum(axis=int(upright)) > 14
    assert np.count_nonzero(np.diff(wide, prepend=False) & wide) == 1 + arrows
