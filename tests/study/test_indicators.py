import numpy as np
import pytest

from engine.learning.evaluation import Evaluator
from engine.learning.fold import Fold
from engine.learning.indicators import Indicators
from engine.learning.logistic import DesignMatrix
from engine.learning.tickets import TICKETS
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
