"""The parts of the searches, against their plain definitions."""

from functools import cache

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.metrics import balanced_accuracy_score, r2_score

from engine.learning.fold import Fold
from engine.measures.neighbours import neighbour_graph
from engine.methods import METHODS
from engine.methods.search import objective as constants
from engine.methods.search.bounds import FIRM, bounds_of
from engine.methods.search.constraints import constraints_of
from engine.methods.search.criteria import criteria_of, in_words
from engine.methods.search.family import RuleFamily
from engine.methods.search.group_predictor import fit_group_predictor
from engine.methods.search.objective import PenalisedObjective, Trial
from engine.methods.search.pairs import training_neighbours
from engine.methods.search.path import at_baseline_rate, gaps_of
from engine.methods.search.weights import search
from engine.spec.outcome import Outcome
from tests.studies import applicants, described, problem_of

KINDS = pytest.mark.parametrize("kind", ["yes-no", "amount"])
MODELS = pytest.mark.parametrize("model", ["logistic", "boosting"])


@cache
def fold_of(kind, model="logistic", people=700, groups=3):
    columns = applicants(people, groups=groups)
    decision = "y"
    if kind == "amount":
        columns["y"] = 900 + 40 * columns["skill"] + 9 * columns["years"] + 30 * columns["y"]
        decision = Outcome(column="y", kind="amount")
    return Fold.numbered(problem_of(*described(columns, decision, model=model)), 0)


def plain_figures(fold, rows, decided):
    """The gap and accuracy, person by person."""
    given, groups = decided[rows.cell], fold.problem.groups[rows.cell]
    gap = np.ptp([given[groups == group].mean() for group in np.unique(groups)])
    if fold.problem.kind == "yes-no":
        return gap, balanced_accuracy_score(rows.target, given)
    scale = rows.target.var() / fold.problem.unit**2
    return gap / fold.problem.unit, 1 - scale * (1 - r2_score(rows.target, given))


@KINDS
@MODELS
def test_the_record_holds_each_candidates_true_figures(kind, model):
    fold = fold_of(kind, model)
    seen, criteria = constraints_of(fold)[1], criteria_of(fold)
    record = search(fold, seen, criteria, gaps_of(seen))
    assert len(record.gap) > 30
    assert len({tuple(weights) for weights in record.weights}) == len(record.gap)
    for at in np.flatnonzero(record.uneven == 0)[::4]:
        decided = at_baseline_rate(fold, "", 1, criteria.reweighted(record.candidate(at))).decided
        expected = plain_figures(fold, fold.seen_rows, decided)
        assert (record.gap[at], record.accuracy[at]) == pytest.approx(expected, abs=1e-4)


@KINDS
def test_disagreement_is_one_less_the_training_rows_own_consistency(kind, monkeypatch):
    monkeypatch.setattr(constants, "CORNER", 1e-9)
    fold = fold_of(kind)
    problem, rows, train = fold.problem, fold.train_rows, constraints_of(fold)[0]
    graph = neighbour_graph([c.take(rows.cell) for c in problem.features], problem.spec.similarity)
    given = fold.baseline().decided[rows.cell] / problem.unit
    found, _ = training_neighbours(fold).disagreement(train.results(fold.baseline().decided))
    assert found == pytest.approx(np.abs(given - graph.peers_mean(given)).mean(), rel=1e-4)


@KINDS
@pytest.mark.parametrize("gap", [0.0, 0.15, 9.0])
def test_the_objective_and_its_gradient_match_a_plain_version(kind, gap):
    fold = fold_of(kind)
    train, seen = constraints_of(fold)
    family = RuleFamily(fold, train, seen, features=True, groups=True)
    bounds, neighbours, blur, care = bounds_of(fold, seen), training_neighbours(fold), 0.2, 3.0
    most = bounds.most(gap, float(seen.accuracy(seen.results(fold.baseline().decided))) - gap)
    rows, design = fold.train_rows, family.design
    inputs = np.vstack([np.ones(len(train.gains)), design.numbers, design.indicators.toarray().T])
    place, groups = np.searchsorted(fold.train.at, rows.cell), fold.problem.groups[rows.cell]

    def plain(coefficients):
        if kind == "yes-no":
            coefficients = coefficients / np.sqrt(coefficients @ family.spread @ coefficients)
        results = coefficients @ inputs
        if kind == "yes-no":
            results = expit(results / blur)
            given = results[place]
            accuracy = (given[rows.target == 1].mean() + 1 - given[rows.target == 0].mean()) / 2
        else:
            given = results[place]
            accuracy = 1 - ((given - (rows.target - train.centre) / train.unit) ** 2).mean()
        rates = [given[groups == group].mean() for group in range(3)]
        past = (bounds.rows @ [given.mean(), *rates, *rates, accuracy] - most).clip(0)
        knee = (care / constants.LEAST_CARE - 1) / (FIRM * constants.STIFFNESS)
        penalty = (past @ past - max(past[0] - knee, 0) ** 2) * constants.STIFFNESS / 2
        apart = np.hypot(neighbours.differences @ results, constants.CORNER) - constants.CORNER
        moved = coefficients - family.unrepaired
        doubt = family.freedom * (constants.DOUBT if kind == "yes-no" else 1)
        distortion = doubt * (moved @ family.spread @ moved) / 2
        return penalty - accuracy + care * neighbours.weights @ apart + distortion

    at = 1.3 * family.unrepaired + np.random.default_rng(1).normal(0, 0.1, design.width)
    trial = Trial(family, at, blur)
    value, gradient = PenalisedObjective(bounds.rows, most, neighbours, care)(trial)
    gradient /= trial.length
    assert value == pytest.approx(plain(at), abs=1e-5)
    assert gradient == pytest.approx(approx_fprime(at, plain), abs=2e-4)
    assert np.abs(gradient).max() > 0.02


@KINDS
@MODELS
def test_a_familys_rule_decides_as_its_coefficients_do(kind, model):
    fold = fold_of(kind, model, people=8000, groups=2)
    train, seen = constraints_of(fold)
    guess = fit_group_predictor(fold)
    family = RuleFamily(fold, train, seen, features=True, groups=True, guess=guess)
    assert guess is not None
    assert family.seen_results(family.unrepaired) == pytest.approx(
        seen.results(fold.baseline().decided), abs=1e-4
    )
    noise = np.random.default_rng(0).normal(0, 0.1, len(family.unrepaired))
    moved = family.unrepaired + family.inverse @ family.size @ noise
    scores = family.scorer(moved).scores(fold.cases)
    decided = scores if kind == "amount" else scores >= family.origin
    assert seen.results(decided) == pytest.approx(family.seen_results(moved), abs=1e-4)


def test_weights_are_worded_for_a_manager():
    weights = {"postcode": 0, "experience": 0.5, "referral": 0, "test": 2}
    assert in_words(weights) == (
        "Drop postcode and referral; count experience half as much; count test twice as much"
    )


@pytest.mark.parametrize("measure", ["gap", "odds_gap"])
def test_groups_that_count_but_have_no_training_rows_are_passed_over(measure):
    columns = applicants(45) | {"group": np.array([f"g{at % 30}" for at in range(45)])}
    population, spec = described(columns, methods=("blind", "joint"), measure=measure)
    fold = Fold.numbered(problem_of(population, spec), 0)
    trained, seen = (set(fold.problem.groups[cells.at]) for cells in (fold.train, fold.seen))
    assert trained < seen
    assert [len(aims.leeway) for aims in constraints_of(fold)] == [len(trained)] * 2
    for name in ("blind", "joint"):
        assert max(setting.level for setting in METHODS[name].sweep(fold)) == 1
