import math

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage

from engine.core.sections import Axis, Chart, Guide, Series
from gui import theme
from gui.charts.picture import png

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
    random = np.random.default_rng(seed)
    size = int(random.choice([0, 1, 2, 40]))

    def values():
        pool = [0, 1, -1, 1e-9, 1e12, math.nan, math.inf, 0.5]
        return random.choice(random.choice(pool, random.integers(1, 4)), size)

    def axis():
        names = tuple("x" * int(random.integers(300)) for _ in range(random.choice([0, 0, 1, 60])))
        return Axis("", str(random.choice(["count", "percent", "number"])), names)

    series = tuple(
        Series(str(n), values(), values(), mark, n - 1, (values(), values()), ringed=(0,)[:size])
        for n, mark in enumerate(random.choice(["points", "line", "steps", "bars"], seed % 4))
    )
    guides = (Guide("x", 1, "One"), Guide("x", 1, "Two"), Guide("y", math.nan, "None"))
    chart = Chart("", axis(), axis(), series, guides, half=seed % 2 == 0)
    assert QImage.fromData(png(chart)).width() == 2040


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
