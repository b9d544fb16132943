"""The advice starts from today's decisions, and its counts are what applying its rule gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from engine import cli
from engine.data.table import Table
from engine.findings.tradeoffs import advice
from engine.learning.jobs import Quotas
from engine.learning.linear import Linear
from engine.learning.practice import category_points, points_needed, practice_of
from engine.spec.evidence import Evidence
from engine.spec.outcome import Outcome, Score
from engine.spec.study import Limits
from engine.study.advice import Advice, Obstacle, Outlook
from engine.study.applying import apply_rule
from engine.study.saving import saved
from engine.study.swaps import swaps_of
from tests.experiments.advice import SEX, followed, shares
from tests.shared import shared
from tests.studies import applicants, described, results_of
from tests.study.test_study import neighbours

GOOD = Outcome(column="good", favourable=("yes",))
REPAID = Outcome(column="repaid", favourable=("yes",))
SCORE, TWO = Score(column="score"), ("test", "exp")
US = Evidence(kind="us-hiring")
QUICK = ("drop-features", "reject-option")


def case(name, features=TWO, **more):
    frame = pd.read_csv(shared(f"cases/repairs/{name}.csv"))
    more.setdefault("methods", QUICK)
    return frame, results_of(*described(frame, "hired", "yes", "sex", features, **more))


def tabulated(groups, before, after):
    moves = pd.DataFrame({"gain": after > before, "lose": after < before})
    return list(moves.groupby(np.asarray(groups)).sum().itertuples(name=None))


def advised(frame, results):
    """The advice's figures, once its counts are checked against its saved rule."""
    finding = advice.recommendation(results)
    rule = saved(results.problem, results.recommended.point)
    after = apply_rule(rule, Table.from_columns(dict(frame))).results
    counted = tabulated(frame.sex, (frame.hired == "yes").to_numpy(), after)
    assert sorted(finding.figures["swaps"]) == counted
    assert after.sum() == pytest.approx((frame.hired == "yes").sum(), rel=0.02)
    return finding.figures


def compared(frame, results):
    """The same for the best rule that reads the group, as if it were the advice."""
    choice = results.advice.group_aware
    swaps = swaps_of(results.problem, choice.point)
    return advised(frame, replace(results, advice=Advice(Outlook.CHANGE, choice, swaps)))


@pytest.mark.parametrize("more", [{}, {"score": SCORE, "truth": GOOD}])
def test_a_process_within_the_limits_is_left_alone(more):
    _, results = case("fair_today", **more)
    assert results.advice.outlook is Outlook.WITHIN_LIMITS and results.recommended is None
    assert results.today.value("gap") == pytest.approx(-0.001, abs=5e-4)


def test_with_a_score_the_score_is_repaired_and_costs_half_a_point():
    frame, results = case("scorecard", score=SCORE, truth=GOOD)
    repaired = results.advice.group_aware
    assert repaired.point.setting.rule.reads == ("score",)
    assert repaired.change["balanced_accuracy"].value == pytest.approx(-0.005, abs=0.003)
    compared(frame, results)
    dropped = results.curves["drop-features"][-1]
    assert results.today.value("balanced_accuracy") - dropped.value("balanced_accuracy") > 0.19


@pytest.mark.parametrize("evidence", [US, Evidence()])
def test_a_rule_that_reads_the_group_is_only_a_comparison(evidence):
    _, results = case("scorecard", score=SCORE, truth=GOOD, evidence=evidence)
    assert results.advice.outlook is Outlook.OUT_OF_REACH and results.recommended is None
    assert results.advice.group_aware.point.method.name == "reject-option"


def test_outcomes_known_only_for_the_accepted_give_bounds_that_hold_the_truth():
    frame, results = case("accepted_only", score=SCORE, truth=REPAID)
    figures = compared(frame, results)
    selected = swaps_of(results.problem, results.advice.group_aware.point).after > 0
    assert "accuracy_change" not in figures
    assert figures["well_today"] == pytest.approx((frame.repaid.dropna() == "yes").mean())
    assert figures["worst"] < (frame.good[selected] == "yes").mean() < figures["best"]
    assert figures["worst"] == pytest.approx((frame.repaid[selected] == "yes").mean())


def test_direct_bias_is_met_by_one_formula_which_is_a_change():
    figures = advised(*case("direct"))
    assert figures["today"] == pytest.approx(0.303, abs=0.001) and figures["after"] < 0.02
    assert figures["changed"] == 757


@pytest.mark.parametrize("truth", [GOOD, None])
def test_a_proxy_is_dropped_however_much_that_disagrees_with_the_past(truth):
    limits = Limits(max_loss=0.01)
    figures = advised(*case("proxy", (*TWO, "club"), truth=truth, limits=limits, methods=None))
    assert figures["stop"] == ["club"] and figures["after"] < 0.01
    if truth:
        assert [figures["accuracy"], figures["new_accuracy"]] == pytest.approx(
            [0.71, 0.88], abs=0.005
        )


def test_the_command_line_keeps_todays_number_and_its_swaps_are_those_of_apply(tmp_path):
    path, out = shared("cases/repairs/selective.csv"), tmp_path / "out"
    words = "--protected sex --decision hired --favourable yes --features test,exp"
    words += " --methods drop-features,equal-selection"
    assert cli.run(["repair", str(path), *words.split(), "--out", str(out)]) == 0
    choices, swaps = (pd.read_csv(out / f"{name}.csv") for name in ("choices", "swaps"))
    assert choices.recommended.sum() == 1
    assert choices.set_index("method").selection_rate["today"] == pytest.approx(0.1)
    for row in choices.dropna(subset="rule_file").itertuples():
        words = [str(out / row.rule_file), str(path), "--allow-group-aware"]
        assert cli.run(["apply", *words, "--out", str(tmp_path / row.method)]) == 0
        new = pd.read_csv(tmp_path / row.method / "decisions.csv")
        own = swaps[swaps.method == row.method][["group", "gain", "lose"]]
        counted = tabulated(new.sex, new.hired == "yes", new.new_decision)
        assert sorted(own.itertuples(index=False, name=None)) == counted
        assert new.new_decision.sum() == pytest.approx(400, rel=0.05)


def test_a_score_that_is_no_formula_gets_no_rule_that_turns_it_around():
    frame = pd.read_csv(shared("cases/repairs/card.csv"))
    features, score = ("utilization", "dti", "delinquencies"), Score(column="vendor_score")
    more = {"score": score, "evidence": Evidence(kind="us-lending"), "methods": ("blind", *QUICK)}
    results = results_of(*described(frame, "decision", "Approved", "race", features, **more))
    assert results.advice.outlook is Outlook.OUT_OF_REACH
    assert results.today.value("ratio") == pytest.approx(0.55, abs=0.01)


def test_pay_gets_curves_but_no_advice_and_those_who_would_lose_are_counted():
    columns = applicants(400, mixed=False)
    columns["y"] = 500 + 50 * columns["skill"] + np.random.default_rng(0).normal(0, 30, 400)
    results = results_of(
        *described(columns, Outcome(column="y", kind="amount"), methods=("mean-shift",))
    )
    assert results.advice.outlook is Outlook.COMPARISON and results.recommended is None
    point = results.choices["mean-shift"].point
    after = apply_rule(saved(results.problem, point), Table.from_columns(columns)).results
    counts = swaps_of(results.problem, point).counts()
    assert counts == tabulated(columns["group"], columns["y"], after)
    assert min(lose for _, _, lose in counts) > 0


@pytest.mark.parametrize("seed", range(3))
def test_every_rules_swaps_are_its_saved_rules_and_each_job_keeps_its_number(seed):
    columns = applicants(350, seed, groups=2 + seed)
    columns["job"] = np.array(["x", "y", "z", None])[np.arange(350) % 4]
    columns["y"] = columns["y"] | (columns["job"] == "x") & (columns["years"] > 3)
    methods, within = ("mean-shift", "reweighing", "blind"), Evidence(within="job")
    features = ["skill", "years", "school"]
    results = results_of(
        *described(columns, features=features, methods=methods[seed : seed + 1], evidence=within)
    )
    for choice in results.choices.values():
        applied = apply_rule(saved(results.problem, choice.point), Table.from_columns(columns))
        counts = swaps_of(results.problem, choice.point).counts()
        assert counts == tabulated(columns["group"], columns["y"], applied.results)
        more = np.bincount(np.arange(350) % 4, applied.chances - columns["y"])
        assert np.abs(more).max() < 1


@pytest.mark.parametrize("seed", range(5))
def test_cutoffs_by_job_come_as_near_as_any_could(seed):
    random = np.random.default_rng(seed)
    scores, jobs = random.integers(8, size=60) * 1.0, random.integers(12, size=60)
    people = random.integers(1, 4, 60) * 1.0
    wanted = np.bincount(jobs, people * (random.random(60) < 0.4), 13)
    found = Quotas(jobs, people, wanted).cutoffs(scores)
    assert np.isnan(found[12])
    for job in np.unique(jobs):
        misses = [
            abs(people @ ((jobs == job) & (scores >= at)) - wanted[job])
            for at in (found[job], *range(9))
        ]
        assert misses[0] == min(misses)


def test_todays_figures_and_the_changes_from_them_match_their_plain_definitions():
    columns = applicants(400, mixed=False)
    columns["skill"] = columns["skill"].round()
    columns["good"] = np.where(columns["skill"] + np.arange(400) % 3 > 1, "yes", "no")
    results = results_of(*described(columns, features=["skill", "years"], truth=GOOD, methods=()))
    y, today = columns["y"], results.today
    rates = pd.Series(y).groupby(columns["group"]).mean()
    expected = {
        "gap": rates["B"] - rates["A"],
        "consistency": 1 - np.abs(y - neighbours(columns) @ y).mean(),
        "balanced_accuracy": balanced_accuracy_score(columns["good"] == "yes", y),
    }
    assert {name: today.value(name) for name in expected} == pytest.approx(expected)
    choice = results.choices["baseline"]
    for name, change in choice.change.items():
        assert change.value == pytest.approx(abs(choice.point.value(name)) - abs(today.value(name)))
        assert change.low < change.value < change.high


def test_a_formula_that_counts_a_criterion_the_other_way_is_caught():
    results = results_of(*described(applicants(1000), methods=()))
    rule, practice = results.baseline.setting.rule, practice_of(results.problem)
    scorer = rule.scorer
    assert isinstance(scorer, Linear) and not practice.turned(scorer, rule.encoding)
    backward = scorer.changed(numbers=scorer.numbers * [-1, 1, 1], values=-scorer.values)
    assert set(practice.turned(backward, rule.encoding)) >= {"skill", "school"}


def test_following_the_advice_helps_fresh_people():
    names = ("hiring-blanks-even", "hiring-curve-unfair", "hiring-formula-direct")
    runs = [run for name in names for run in followed(name, 1, 12_000, (SEX,))]
    found = shares(runs)
    assert found["The true gap widens"][0] == 0 < found["A change is advised"][0]
    assert found["It is at least halved, where it can be"] == (1, 1)
    assert all(all(run.covered) for run in runs)


def test_a_formula_that_explains_nothing_is_not_advised_though_it_closes_the_gap():
    random = np.random.default_rng(0)
    group, noise = random.integers(2, size=600), random.normal(size=600)
    columns = {"group": np.array(["A", "B"])[group], "noise": noise}
    results = results_of(
        *described(columns | {"y": (random.random(600) < 0.2 + 0.5 * group) * 1}, methods=())
    )
    assert results.choices["baseline"].change["gap"].high < 0
    assert results.recommended is None and results.advice.nearest[1] is Obstacle.LOTTERY


def test_the_points_shown_give_the_rules_decisions_by_hand():
    columns = applicants(300)
    results = results_of(*described(columns, features=["skill", "years", "school"], methods=()))
    rule = results.baseline.setting.rule
    total = pd.Series(columns["school"]).map(category_points(rule.scorer, rule.encoding)["school"])
    for number, points in zip(rule.encoding.numbers, rule.scorer.numbers, strict=True):
        total += points / number.spread * columns[number.column]
    after = swaps_of(results.problem, results.baseline).after
    assert ((total >= points_needed(rule)) == after).all()
