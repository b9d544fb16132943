import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from engine.learning.boosting.trees import RIDGE, interaction_tree, ordered_tree
from engine.learning.fold import Fold
from engine.learning.rule import Rule, Scorer
from engine.learning.tickets import TICKETS
from engine.spec.outcome import Outcome
from tests.studies import applicants, described, problem_of, thesis


def fold_of(columns, **more):
    return Fold.numbered(problem_of(*described(columns, model="boosting", **more)), 0)


def crossed(n=3000):
    """Outcomes that only a pair of features can explain."""
    random = np.random.default_rng(0)
    x, school = random.normal(size=n), random.choice(["north", "south"], n)
    columns = {"group": random.choice(["A", "B"], n), "x": x, "school": school}
    return columns | {"y": ((x > 0) == (school == "north")).astype(int)}


def auc(scores, tally):
    labels = np.repeat([1, 0], len(tally.at))
    return roc_auc_score(
        labels, np.tile(scores[tally.at], 2), sample_weight=np.r_[tally.good, tally.bad]
    )


def test_it_ranks_adult_as_well_as_scikit_learns_boosting():
    fold = Fold.numbered(problem_of(*thesis("adult", "sex", model="boosting")), 0)
    x, rows = fold.cases.numbers.T, fold.train_rows
    theirs = HistGradientBoostingClassifier(random_state=0, max_iter=50, learning_rate=0.2)
    theirs = theirs.fit(x[rows.cell], rows.target).decision_function(x)
    ours = fold.baseline().rule.scorer.scores(fold.cases)
    assert auc(ours, fold.test) > auc(theirs, fold.test) - 0.005


def test_it_finds_an_interaction_with_no_main_effect():
    fold = fold_of(crossed())
    assert auc(fold.baseline().rule.scorer.scores(fold.cases), fold.test) > 0.99


def test_a_tree_on_one_input_finds_the_steps():
    slope, curvature = np.repeat([-40.0, 10, 50], [3, 4, 2]), np.full(9, 100.0)
    leaves = [-120 / (300 + RIDGE), 40 / (400 + RIDGE), 100 / (200 + RIDGE)]
    assert ordered_tree(slope, curvature, 4) == pytest.approx(np.repeat(leaves, [3, 4, 2]))


@pytest.mark.parametrize("seed", range(5))
def test_a_tree_on_two_inputs_is_the_best_of_all_of_them(seed):
    random = np.random.default_rng(seed)
    slope, curvature = random.normal(0, 5, (4, 5)), random.uniform(1, 9, (4, 5))

    def worth(g, h):
        return g.sum() ** 2 / (h.sum() + RIDGE)

    def side(g, h):
        return max(worth(g[:, :j], h[:, :j]) + worth(g[:, j:], h[:, j:]) for j in range(6))

    best = max(
        side(g[:i], h[:i]) + side(g[i:], h[i:])
        for g, h in ((slope, curvature), (slope.T, curvature.T))
        for i in range(1, len(g))
    )
    found, values = interaction_tree(slope, curvature)
    assert found == pytest.approx(best - worth(slope, curvature))
    assert (values * slope).sum() == pytest.approx(best)


def test_order_and_units_change_nothing():
    columns = applicants(900)
    order = np.random.default_rng(1).permutation(900)
    other = {name: values[order] for name, values in columns.items()}
    other |= {"skill": other["skill"] * 1e6 + 3, "years": other["years"] / 7}
    one, two = (f.baseline().rule.scorer.scores(f.cases) for f in map(fold_of, (columns, other)))
    assert one == pytest.approx(two)


def test_it_reads_only_what_it_may():
    fold = fold_of(applicants(900))
    scorer = fold.learner().fit(fold.training, fold.train, 1, without=("skill", "test"))
    assert set(scorer.reads(fold.encoding)) == {"years", "school"}
    kept = {name: fold.problem.columns[name] for name in ("years", "school")}
    bare = fold.encoding.encode(kept, len(fold.cases))
    assert (scorer.scores(bare) == scorer.scores(fold.cases)).all()


def test_it_may_see_the_group():
    columns = crossed()
    fold = fold_of(columns | {"group": columns["school"]}, features=["x"])
    blind, seeing = fold.baseline().rule, fold.baseline(True).rule
    assert (blind.group_aware, seeing.group_aware) == (False, True)
    assert auc(blind.scorer.scores(fold.cases), fold.test) < 0.6
    assert auc(seeing.scorer.scores(fold.cases), fold.test) > 0.99


@pytest.mark.parametrize("kind", ["yes-no", "classes", "amount"])
def test_every_outcome_is_learned_saved_and_dealt(kind):
    columns = crossed()
    north, x = columns["school"] == "north", columns["x"]
    y = {"yes-no": columns["y"], "classes": north * (1 + (x > 0)), "amount": 1e4 * north * (x > 0)}
    decision = "y" if kind == "yes-no" else Outcome(column="y", kind=kind)
    fold = fold_of(columns | {"y": y[kind]}, decision=decision)
    setting, test = fold.baseline(), fold.test
    missed = np.abs(setting.decided[..., test.at] - test.good / test.known).mean()
    assert missed < 0.1 * fold.problem.unit
    loaded = Rule.model_validate_json(setting.rule.model_dump_json())
    assert (loaded.decide(fold.cases) == setting.decided).all()
    moves = {0: np.random.default_rng(0).integers(3, size=(3, 3, TICKETS))}
    plainly = Scorer.scores_if(loaded.scorer, fold.cases, moves)
    np.testing.assert_allclose(
        loaded.scorer.scores_if(fold.cases, moves).of(), plainly.of(), atol=1e-9
    )
