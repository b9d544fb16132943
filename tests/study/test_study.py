"""The study's figures against the same things worked out person by person."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, r2_score

from engine.context.audit import AuditContext
from engine.core.errors import InputError
from engine.learning.effects import everyone, flip_share
from engine.learning.evaluation import TEST
from engine.learning.fold import Fold
from engine.learning.splits import PARTS
from engine.methods import METHODS
from engine.spec.outcome import Outcome, Score
from engine.spec.source import Source
from engine.spec.study import Limits
from engine.study.results import Chooser, pareto_front
from engine.study.runner import runner_of
from engine.study.sweeps import BASELINE, Sweep, run
from tests.shared import shared
from tests.studies import applicants, described, problem_of, results_of, thesis

QUICK = ("drop-features", "disparate-impact", "mean-shift", "reweighing", "reject-option")


def table(results):
    points = [p for ps in results.curves.values() for p in ps]
    points += [choice.point for choice in results.choices.values()]
    return np.array([[p.setting.level, *(p.value(name) for name in p.figures)] for p in points])


def neighbours(columns):
    """Each person's weights on the five nearest others, ties shared."""
    x = np.array([(v - v.mean()) / v.std() for v in (columns["skill"], columns["years"])]).T
    distance = np.linalg.norm(x[:, None] - x, axis=2).round(9) + np.diag(np.full(len(x), np.inf))
    fifth = np.sort(distance, axis=1)[:, 4:5]
    nearer, tied = distance < fifth, distance == fifth
    return (nearer + tied * (5 - nearer.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)) / 5


def held_out(problem, columns, method, level):
    """Each person's result and their neighbours' mean, under the rule that did not see them."""
    own, theirs, crowd = (
        np.zeros(len(problem.rows.at)),
        np.zeros(len(problem.rows.at)),
        everyone(problem),
    )
    near = neighbours(columns)
    for number in range(PARTS):
        fold = Fold.numbered(problem, number)
        decided = crowd.decide(next(s for s in method.sweep(fold) if s.level == level).rule)
        tested = problem.rows.part == number
        own[tested], theirs[tested] = decided[tested], (near @ decided)[tested]
    return own, theirs


@pytest.mark.parametrize("groups", [2, 3])
def test_figures_match_their_plain_definitions(groups):
    columns = applicants(300, groups=groups, mixed=False)
    columns["skill"] = columns["skill"].round(0)
    results = results_of(*described(columns, methods=("disparate-impact",)))
    point = next(p for p in results.curves["disparate-impact"] if p.setting.level == 0.5)
    own, theirs = held_out(results.problem, columns, point.method, 0.5)
    frame = pd.DataFrame(columns).assign(new=own)
    rates = frame.groupby("group").new.mean()
    true = frame[frame.y == 1].groupby("group").new.mean()
    expected = {
        "gap": rates.min() - rates.max(),
        "ratio": rates.min() / rates.max(),
        "selection_rate": own.mean(),
        "consistency": 1 - np.abs(own - theirs).mean(),
        "balanced_accuracy": balanced_accuracy_score(frame.y, own),
        "opportunity_gap": true.min() - true.max() if groups > 2 else true["B"] - true["A"],
    }
    assert {name: point.value(name) for name in expected} == pytest.approx(expected)
    assert all(e.low <= e.value <= e.high for e in point.figures.values())


def test_amounts_match_their_plain_definitions():
    columns = applicants(300, mixed=False)
    pay = columns["y"] = 500 + 80 * columns["skill"] + np.random.default_rng(1).normal(0, 40, 300)
    results = results_of(*described(columns, Outcome(column="y", kind="amount"), methods=QUICK))
    assert set(results.declined) == {"reweighing", "reject-option"}
    point = next(p for p in results.curves["mean-shift"] if p.setting.level == 0.25)
    own, theirs = held_out(results.problem, columns, point.method, 0.25)
    means = pd.Series(own).groupby(columns["group"]).mean()
    assert point.value("gap") == pytest.approx((means["B"] - means["A"]) / pay.std())
    assert point.value("ratio") == pytest.approx(means["B"] / means["A"])
    assert point.value("balanced_accuracy") == pytest.approx(r2_score(pay, own))
    assert point.value("consistency") == pytest.approx(1 - np.abs(own - theirs).mean() / pay.std())
    assert abs(results.curves["mean-shift"][-1].value("gap")) < 0.02


def test_feature_repairs_close_the_gap_between_classes():
    columns = applicants(1500)
    columns["y"] = np.array(["low", "middle", "top"])[np.digitize(columns["skill"], [-0.5, 0.5])]
    results = results_of(*described(columns, Outcome(column="y", kind="classes"), methods=QUICK))
    shares = pd.crosstab(columns["group"], columns["y"], normalize="index")
    assert results.baseline.value("gap") == pytest.approx(-np.ptp(shares, axis=0).max(), abs=0.03)
    assert results.baseline.value("balanced_accuracy") > 0.9
    assert results.curves["disparate-impact"][-1].value("gap") > results.baseline.value("gap") / 4


def test_row_order_units_and_the_order_of_features_change_no_figure():
    columns = applicants(300, groups=3)
    order = np.random.default_rng(1).permutation(300)
    changed = {name: values[order] for name, values in reversed(columns.items())}
    changed |= {"years": changed["years"] * 12, "skill": changed["skill"] * 1000 + 7}
    first, second = (table(results_of(*described(c, methods=QUICK))) for c in (columns, changed))
    assert second == pytest.approx(first, abs=1e-6, nan_ok=True)


def test_parts_are_even_by_group_and_outcome_and_keep_a_persons_rows_together():
    columns = applicants(700)
    problem = problem_of(*described(columns))
    counts = pd.crosstab([columns["group"], columns["y"]], problem.rows.part)
    assert np.ptp(counts, axis=1).max() == 1
    columns["id"] = np.array([f"p{at // 4}" for at in range(700)])
    problem = problem_of(*described(columns, features=["skill"], source=Source(person="id")))
    assert pd.Series(problem.rows.part).groupby(columns["id"]).nunique().max() == 1


def test_repeating_every_person_does_not_narrow_the_intervals():
    columns = applicants(400) | {"id": np.array([f"p{at}" for at in range(400)])}
    widths = []
    for times in (1, 4):
        repeated = {name: np.tile(values, times) for name, values in columns.items()}
        settings = {"features": ["skill"], "source": Source(person="id"), "methods": ()}
        gap = results_of(*described(repeated, **settings)).baseline.figures["gap"]
        widths.append(gap.high - gap.low)
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


def test_sampling_weights_change_the_rates():
    columns = applicants(500)
    columns["w"] = np.where(columns["skill"] > 0, 5.0, 1.0)
    settings = {"features": ["skill"], "source": Source(weight="w"), "cutoff": "rate"}
    rate = results_of(*described(columns, methods=(), **settings)).baseline.value("selection_rate")
    assert rate == pytest.approx(np.average(columns["y"], weights=columns["w"]), abs=0.02)
    assert abs(rate - columns["y"].mean()) > 0.08


def test_a_sample_agrees_with_the_whole_within_its_wider_intervals():
    columns = applicants(20_000, mixed=False)
    whole, sample = (
        results_of(*described(columns, methods=(), cutoff="rate", most_people=most))
        for most in (20_000, 3000)
    )
    assert sample.problem.sampled and not whole.problem.sampled
    assert len(sample.problem.rows.at) < 4000
    for name in ("gap", "consistency", "balanced_accuracy"):
        rough, exact = sample.baseline.figures[name], whole.baseline.figures[name]
        assert rough.low < exact.value < rough.high
        assert rough.high - rough.low > 1.5 * (exact.high - exact.low)


def test_the_files_own_score_is_cut_where_the_user_says():
    columns = applicants(400, mixed=False)
    score = Score(column="skill", higher_is_better=False, cutoff=0.25)
    columns["skill"] *= -1
    columns["skill"][:10] = np.nan
    results = results_of(*described(columns, features=(), score=score))
    assert results.problem.unscored == 10
    assert results.baseline.value("selection_rate") == pytest.approx(
        (columns["skill"][10:] <= 0.25).mean()
    )
    assert results.baseline.figures["consistency"] is None
    assert abs(results.curves["reject-option"][-1].value("gap")) < 0.03


def test_truth_known_only_for_the_accepted_gives_no_error_rates():
    columns = applicants(600)
    columns["repaid"] = np.where(columns["y"], np.where(columns["years"] > 4, "yes", "no"), None)
    settings = {
        "features": ["skill", "years"],
        "truth": Outcome(column="repaid", favourable=("yes",)),
    }
    assert problem_of(*described(columns, **settings)).target == "decision"
    results = results_of(*described(columns, target="truth", methods=(), **settings))
    assert results.problem.target == "truth of the accepted"
    assert results.baseline.figures["opportunity_gap"] is None
    assert results.baseline.value("balanced_accuracy") > 0.95


def test_a_protected_column_among_the_features_is_not_read():
    results = results_of(*described(applicants(200), features=["skill", "group", "y"], methods=()))
    assert results.baseline.setting.rule.reads == ("skill",)


def test_limits_choose_without_refitting():
    population, spec = described(applicants(2000, mixed=False), methods=("reject-option",))
    trial = runner_of(AuditContext(population, spec), spec.protected[0])
    trial.finish(spec.study)

    def chosen(**limits):
        study = spec.study.changed(limits=Limits(**{"max_gap": None} | limits))
        assert list(trial.run(study)) == [0]
        return trial.results(study).choices["reject-option"]

    assert chosen(max_gap=0.9).point.setting.level == 0
    assert abs(chosen(max_gap=0.15).point.value("gap")) == pytest.approx(0.14, abs=0.03)
    assert chosen(min_ratio=0.8).point.value("ratio") == pytest.approx(0.83, abs=0.06)
    assert chosen(min_consistency=0.92).point.value("consistency") == pytest.approx(
        0.925, abs=0.015
    )
    impossible = chosen(max_gap=0.01, min_consistency=0.999)
    assert not impossible.meets and impossible.folds_met == 0


def test_the_flip_test_counts_the_people_in_the_band():
    columns = applicants(500, mixed=False)
    results = results_of(*described(columns, methods=("reject-option",)))
    rule = results.curves["reject-option"][-1].setting.rule
    scores = rule.scorer.scores(rule.encoding.encode(everyone(results.problem).columns, 500))
    low, high = sorted(rule.decider.by_group)
    inside = ((scores >= low) & (scores < high)).mean()
    assert flip_share(results.problem, rule) == pytest.approx(inside) and inside > 0.1


def test_only_unbeaten_settings_are_on_the_frontier():
    results = results_of(*described(applicants(400), methods=("disparate-impact", "reject-option")))
    points = [p for ps in results.curves.values() for p in ps if p.setting.level]

    def merits(p):
        return np.round(
            [-abs(p.value("gap")), p.value("consistency"), p.value("balanced_accuracy")], 9
        )

    beaten = [
        p
        for p in points
        if any((merits(q) >= merits(p)).all() and (merits(q) > merits(p)).any() for q in points)
    ]
    assert beaten and set(pareto_front(points, "gap")) == set(points) - set(beaten)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (applicants(20), "too few people"),
        (applicants(200) | {"y": np.arange(200) < 3}, "too few people"),
        (applicants(200) | {"group": np.array(["A"] * 199 + ["B"])}, "needs two groups"),
    ],
)
def test_what_cannot_be_studied_says_why(columns, cause):
    with pytest.raises(InputError, match=cause):
        results_of(*described(columns | {"y": columns["y"].astype(int)}))


def test_compas_by_race_matches_an_independent_trial():
    """Gap, consistency and accuracy from a separate implementation, with other folds."""
    results = results_of(*thesis("compas", "race", methods=("mean-shift", "reject-option")))
    for name, expected in {
        "baseline": (-0.196, 0.990, 0.674),
        "reject-option": (-0.042, 0.929, 0.667),
        "mean-shift": (-0.049, 0.930, 0.667),
    }.items():
        point = results.choices[name].point
        found = [point.value(n) for n in ("gap", "consistency", "balanced_accuracy")]
        assert found == pytest.approx(expected, abs=0.015)


def test_a_setting_that_meets_the_limit_only_where_it_was_chosen_is_refuted():
    results = results_of(*described(applicants(1500), methods=("reject-option",)))
    assert results.choices["reject-option"].meets
    assert results.advice.group_aware.point.method.name == "reject-option"
    problem, study = results.problem, results.study
    done = {
        sweep.method.name: sweep for sweep in (Sweep(BASELINE), Sweep(METHODS["reject-option"]))
    }
    list(run(problem, list(done.values()), study))
    for number, fold in done["reject-option"].counts.items():
        for counts in fold.values():
            counts.by_group[TEST] = done["baseline"].counts[number]["", 0].by_group[TEST]
    choice = Chooser.of(problem, study, done["baseline"]).choose(done["reject-option"])
    assert choice.refuted and not choice.meets


@pytest.mark.parametrize(
    ("name", "decision", "favourable", "protected", "features"),
    [
        ("compas", "two_year_recid", "0", "race", "age decile_score priors_count"),
        ("german", "credit", "good", "age", "month credit_amount status savings"),
    ],
)
def test_each_saved_rule_behaves_as_reported(name, decision, favourable, protected, features):
    frame = pd.read_csv(shared(f"data/{name}.csv"))
    results = results_of(*described(frame, decision, favourable, protected, features.split()))
    crowd, good = everyone(results.problem), frame[decision].astype(str) == favourable
    for choice in results.choices.values():
        chances = crowd.decide(choice.point.setting.rule)
        rate, accuracy = (choice.point.figures[n] for n in ("selection_rate", "balanced_accuracy"))
        assert rate.low <= chances.mean() <= rate.high
        found = (chances[good].mean() + 1 - chances[~good].mean()) / 2
        assert max(accuracy.low, 0.53) <= found <= accuracy.high + 0.01
        assert not choice.meets or choice.folds_met >= 4
