import math

import numpy as np
import pytest

from engine.core.sections import Axis, Chart, Guide, Series
from engine.export.drawing.positions import extent, place, ticks
from engine.export.drawing.shapes import symbol
from gui.theme import DARK, LIGHT


@pytest.mark.parametrize(
    ("low", "high", "style", "words"),
    [
        (0, 1, "ratio", ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]),
        (0.979, 0.991, "percent", ["98.0%", "98.5%", "99.0%"]),
        (-0.11, 0.06, "points", ["−10", "−5", "0", "5"]),
        (0, 2.1, "count", ["0", "1", "2"]),
        (2019.8, 2022.4, "number", ["2020", "2021", "2022"]),
        (0, 45_000, "number", ["0", "10,000", "20,000", "30,000", "40,000"]),
    ],
)
def test_ticks_are_round_and_unabridged(low, high, style, words):
    assert [text for _, text in ticks(low, high, 5, style)] == words


def test_bars_in_one_category_do_not_overlap():
    bars = tuple(Series(str(n), [0, 1], [1, 2], "bars", n) for n in range(3))
    placed = place(Chart("", Axis(categories=("a", "b")), Axis(), bars))
    middles = np.sort(np.concatenate([p.at[0] for p in placed]))
    assert np.diff(middles).min() >= placed[0].thickness - 1e-9
    assert np.round(middles).tolist() == [0, 0, 0, 1, 1, 1]


def test_the_range_holds_every_mark_and_guide_but_not_a_wild_interval():
    ends = ([0.2, 0.1, 0.9], [0.7, 900, math.inf])
    series = Series("", [0.5, 1, math.nan], [0, 1, 2], x_interval=ends)
    chart = Chart("", Axis(), Axis(), (series,), (Guide("x", 1.4),))
    low, high = extent(chart, place(chart), 0)
    assert low < 0.1 and 1.4 < high < 4


def test_fifteen_series_differ_in_colour_and_neighbours_in_symbol():
    for colours in (LIGHT, DARK):
        assert len({colours.series(code) for code in range(15)}) == 15
    assert len({symbol(code) for code in range(11)}) == 11
    assert len({(LIGHT.series(code), symbol(code)) for code in range(100)}) == 100
