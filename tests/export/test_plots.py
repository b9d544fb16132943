"""The report's plots, as Typst draws them."""

import io
import json
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader

from engine.core.sections import Axis, Chart, Guide, Series
from engine.export.charts import drawn
from tests.export.test_pdf import is_archival, report, said
from tests.handover import pages, python


def odd_chart(seed):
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
    return Chart("", axis(), axis(), series, guides, half=seed % 2 == 0)


def paths(plot):
    """The numbers in each path of a plot's picture."""
    found = ElementTree.fromstring(plot["marks"]).iterfind(".//{*}path")
    return [np.array(re.findall(r"-?[\d.]+", path.get("d")), float) for path in found]


def printed(chart):
    return report(chart, headlines=(said("A flag."),))


@pytest.mark.parametrize("seed", range(30))
def test_odd_charts_are_printed_in_an_archival_pdf(seed):
    json.dumps(drawn(chart := odd_chart(seed)), allow_nan=False)
    assert is_archival(printed(chart))


def test_a_line_passes_through_the_ticks_that_its_values_name():
    line = Series("", [0, 10, math.nan, 40], [0.2, 0.6, 0.5, 0.4], "line")
    plot = drawn(Chart("", Axis(), Axis(style="percent"), (line,)))
    across, up = ({label: at for at, label in ticks} for ticks in plot["ticks"])
    expected = [across["0"], up["20%"], across["10"], up["60%"], across["40"], up["40%"]]
    assert paths(plot)[0] == pytest.approx(expected, abs=0.11) and up["60%"] < up["20%"]
    assert re.search(r'd="M[^LM]+L[^LM]+M[^LM]+"', plot["marks"])


def test_bars_are_printed_in_proportion():
    bars = Series("", [0, 1], [100, 300], "bars")
    plot = drawn(Chart("", Axis(categories=("a", "b")), Axis(), (bars,)))
    (_, low, _, short, _), (_, base, _, tall, _) = paths(plot)[0].reshape(2, 5)
    assert low == base == plot["size"][1]
    assert (base - tall) / (low - short) == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize(("low", "high", "arrows"), [(0.2, 0.8, 0), (0.2, 9, 1), (-math.inf, 9, 2)])
def test_an_interval_that_runs_off_the_plot_ends_in_an_arrow(low, high, arrows):
    point = Series("", [0.5], [0.5], y_interval=([low], [high]))
    marks = drawn(Chart("", Axis(), Axis(limits=(0, 1)), (point,)))["marks"]
    assert marks.partition("</g>")[2].count("M") == arrows


def test_a_plots_words_are_text_and_its_marks_no_bitmap():
    names = ("<svg>&amp;", "#set text(red) $x$", "Zoë *b*")
    series = tuple(Series(name, [0, 1], [at, 1], "line", at) for at, name in enumerate(names))
    guides = (Guide("x", 0.5, "_limit_"),)
    pdf = printed(Chart("Lines", Axis(categories=("[a]", "</b>")), Axis("\\up"), series, guides))
    text = " ".join(pages(pdf))
    assert all(words in text for words in (*names, "_limit_", "[a]", "</b>", "\\up"))
    assert not any(page.images for page in PdfReader(io.BytesIO(pdf)).pages)


def test_the_command_line_exports_without_qt(tmp_path):
    code = "import main, sys; main.main(sys.argv[1:]); sys.exit('PySide6' in sys.modules)"
    ran = python(code, "repair", "--example", "pay", "--out", tmp_path)
    assert ran.returncode == 0, ran.stderr
    assert "The gap left against the money" in " ".join(
        pages((tmp_path / "appendix.pdf").read_bytes())
    )
