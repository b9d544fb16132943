import numpy as np
import pytest

from engine.learning.cutoffs import Cutoff
from engine.learning.evaluation import Evaluator
from engine.learning.fold import Fold
from engine.learning.indicators import WORTH_A_MATRIX, Indicators
from engine.learning.logistic import DesignMatrix
from engine.learning.rule import decisions
from engine.learning.tickets import TICKETS, TicketScores
from engine.methods import mean_shift
from engine.spec.outcome import Outcome
from tests.studies import applicants, described, problem_of


@pytest.mark.parametrize("sizes", [(3,), (4, 2, 5), (101, 30, 2, 9, 9, 9, 9), (2000, 2)])
@pytest.mark.parametrize("turns", [1, 3])
def test_a_design_multiplies_as_its_full_table_does(sizes, turns):
    random = np.random.default_rng(len(sizes))
    numbers, codes = random.normal(size=(2, 30)), [random.integers(0, n, 30 * turns) for n in sizes]
    design = DesignMatrix(numbers, Indicators(codes, sizes))
    ones = [row[:, None] == np.arange(size) for size, row in zip(sizes, codes, strict=True)]
    table = np.column_stack([np.ones(30 * turns), np.tile(numbers, turns).T, *ones])
    points, weights = random.normal(size=design.width), random.normal(size=len(table))
    assert np.allclose(design.scores(points), table @ points)
    assert np.allclose(design.totals(weights), weights @ table)
    assert np.allclose(design.products(weights), table.T * weights @ table)


def test_each_tickets_move_is_where_its_draw_falls():
    fold = Fold.numbered(problem_of(*described(applicants(200, groups=3))), 0)
    repair = mean_shift.by_feature(fold)("school")
    draws = (np.random.default_rng(0).permutation(TICKETS) + 0.5) / TICKETS
    plainly = (repair.chances()[0].cumsum(axis=2)[..., None] < draws).sum(axis=2)
    assert np.ptp(plainly, axis=2).any()
    assert (repair.moves()[0] == plainly).all()


@pytest.mark.parametrize("kind", ["yes-no", "classes", "amount"])
def test_settings_count_together_as_they_do_alone(kind):
    columns = applicants(120)
    if kind == "classes":
        columns["y"] = np.array(["low", "middle", "top"])[np.digitize(columns["skill"], [0, 1])]
    decision = "y" if kind == "yes-no" else Outcome(column="y", kind=kind)
    fold = Fold.numbered(problem_of(*described(columns, decision)), 0)
    evaluator, settings = Evaluator(fold), list(mean_shift.sweep(fold))
    for setting, counts in zip(settings, evaluator.of(settings), strict=True):
        for name, alone in vars(evaluator.count(setting.decided)).items():
            assert np.allclose(getattr(counts, name), alone)


@pytest.mark.parametrize("seed", range(5))
def test_tickets_pass_a_cut_off_as_they_do_when_all_are_written_out(seed):
    random = np.random.default_rng(seed)
    base, groups = random.normal(size=5000).round(1), random.integers(3, size=5000)
    tables = [random.choice([0, 0, 0, -1, 0.5], (size, TICKETS)) for size in (4, 9)[: seed % 3]]
    kinds = [random.integers(len(table), size=5000) for table in tables]
    plainly = base + sum(
        (t[k].T for t, k in zip(tables, kinds, strict=True)), np.zeros((TICKETS, 1))
    )
    scores, cutoffs = TicketScores(base, tables, kinds), np.array([0.05, 0.55, -0.25])
    decided = decisions(Cutoff(at=cutoffs[2], by_group=cutoffs[:2]), scores, groups)
    assert (decided == (plainly >= cutoffs[groups]).mean(axis=0)).all()
    people, tickets = random.integers(5000, size=50), random.integers(TICKETS, size=50)
    assert np.allclose(scores.dealt(people, tickets), plainly[tickets, people])


def test_totals_are_the_same_to_the_bit_once_they_use_a_matrix():
    random = np.random.default_rng(0)
    codes, values = [random.integers(n, size=500) for n in (40, 50, 3)], random.normal(size=500)
    indicators = Indicators(codes, (40, 50, 3))
    first, *_, last = (np.concatenate(indicators.totals(values)) for _ in range(WORTH_A_MATRIX + 1))
    assert (first == last).all() and np.allclose(last, values @ indicators.toarray())
