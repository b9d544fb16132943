"""The study as the command line and the window hand it over."""

import json

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.audit.runner import Audit, Auditor
from engine.core.sections import Chart, People, Section, Sheet, View
from engine.findings.tradeoffs.swap_tables import winners_and_losers
from engine.learning.effects import everyone
from engine.study.swaps import swaps_of
from tests.studies import applicants, described, results_of

FIGURES = ("gap", "ratio", "selection_rate", "consistency", "balanced_accuracy")
COLUMNS = {"attribute", "model", "method", "variant", "level", "group_aware"} | {
    name + end for name in FIGURES for end in ("", "_low", "_high")
}


def test_repair_writes_the_tables_and_a_rule_for_each_choice(tmp_path, capsys):
    columns = applicants(500) | {"site": np.array(["x", "y"])[np.arange(500) % 2]}
    pd.DataFrame(columns).to_csv(tmp_path / "in.csv", index=False)
    words = "--protected group --protected site --decision y --favourable 1 --features skill,years"
    words += " --methods mean-shift,reject-option --min-ratio 0.8"
    arguments = ["repair", str(tmp_path / "in.csv"), *words.split(), "--out", str(tmp_path / "out")]
    assert cli.run(arguments) == 0
    assert "a ratio of at least 0.8" in " ".join(capsys.readouterr().out.split())
    curves, choices = (pd.read_csv(tmp_path / f"out/{n}.csv") for n in ("tradeoff", "choices"))
    assert set(curves) >= COLUMNS <= set(choices)
    assert (
        curves.groupby(["attribute", "method"]).size().drop(["baseline", "today"], level=1).min()
        >= 21
    )
    assert choices.method.tolist() == ["baseline", "mean-shift", "reject-option", "today"] * 2
    assert choices.rule_file[:2].tolist() == ["rules/baseline.json", "rules/mean-shift.json"]
    for row in choices[choices.method != "today"].itertuples():
        rule = json.loads((tmp_path / "out" / row.rule_file).read_text())
        assert (rule["method"], rule["level"]) == (row.method, pytest.approx(row.level))
        assert (rule["group_aware"], rule["protected"]) == (row.group_aware, [row.attribute])


def test_an_unknown_method_is_refused_with_the_known_ones(capsys):
    assert cli.run(["repair", "--example", "hiring", "--methods", "magic"]) == 2
    assert "mean-shift" in capsys.readouterr().err


def test_gains_and_losses_open_the_very_people():
    results = results_of(*described(applicants(), methods=("reject-option",)))
    point = results.curves["reject-option"][-1]
    before, after = applicants()["y"], everyone(results.problem).decide(point.setting.rule)
    sheet, groups = winners_and_losers(swaps_of(results.problem, point)), applicants()["group"]
    for at, row in enumerate(sheet.rows):
        for key, moved in (("gain", after > before), ("lose", after < before)):
            expected = np.flatnonzero(moved & (groups == row["group"]))
            assert sheet.drill(at, key).rows.tolist() == expected.tolist()
            assert row[key] == len(expected)
    assert sheet.rows[0]["lose"] > 10 < sheet.rows[1]["gain"]


def blocks(section, kind):
    return [block for block in section.blocks if isinstance(block, kind)]


def test_points_stream_in_and_any_two_can_be_compared():
    population, spec = described(applicants(), methods=("disparate-impact", "reject-option"))
    events = list(Auditor(population.table, live=True).run(spec))
    first, *_, last = (e for e in events if isinstance(e, Section) and e.key == "tradeoffs group")
    assert isinstance(events[-1], Audit) and last.view is View.TRADEOFFS
    early, late = (blocks(section, Chart)[0] for section in (first, last))
    assert early.series[0].name == late.series[0].name == "Today"
    coarse, fine = (
        next(s for s in chart.series if s.name.startswith("Disparate")) for chart in (early, late)
    )
    assert coarse.x[-1] > coarse.x[0] and len(coarse.x) == 2 < 21 == len(fine.x)
    assert late.drill(0, 0).key == "today"
    detail = late.drill(late.series.index(fine), 10)
    assert "level 0.50" in detail.title and "Exploratory" in detail.blocks[1].text
    both = blocks(detail, Sheet)[-1].drill(3, "setting")
    assert "B is Reject option" in both.blocks[0].text
    assert isinstance(blocks(both, Sheet)[-1].drill(0, "lose"), People)


@pytest.mark.parametrize(
    ("command", "groups", "cause", "still"),
    [
        ("repair", "AB", "too few people to build", "Favourable rate by group"),
        ("audit", "A", "no two groups", "Are similar people treated alike? No flag"),
    ],
)
def test_without_its_main_result_a_command_fails_but_shows_the_rest(
    command, groups, cause, still, tmp_path, capsys
):
    frame = pd.DataFrame(applicants(20)).assign(group=np.resize(list(groups), 20))
    frame.to_csv(tmp_path / "in.csv", index=False)
    words = ["--protected", "group", "--decision", "y", "--favourable", "1", "--features", "skill"]
    assert cli.run([command, str(tmp_path / "in.csv"), *words]) == 2
    out, error = capsys.readouterr()
    out = " ".join(out.split())
    assert cause in error and len(error.splitlines()) == 1
    assert still in out and out.count(cause) == 1
