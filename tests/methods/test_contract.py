"""What every method promises."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from engine.data.columns import Numbers
from engine.learning.fold import Fold
from engine.learning.peers import Peers
from engine.learning.rule import Rule
from engine.methods import METHODS
from engine.spec import Spec
from engine.spec.outcome import Outcome
from engine.study.folds import FoldJob, count_fold
from tests.studies import applicants, described, problem_of

CASES = [(name, kind) for name, method in METHODS.items() for kind in method.kinds]
each = pytest.mark.parametrize(("name", "kind"), CASES)


@cache
def problem_for(kind):
    columns = applicants(280, groups=3)
    columns["group"] = np.where(np.arange(280) % 40, columns["group"], None)
    if kind == "yes-no":
        age = {"age": np.where(np.arange(280) % 3, "young", "old")}
        features = [name for name in columns if name not in ("group", "y")]
        population, spec = described(columns | age, features=features, explanatory="school")
        return problem_of(population, spec.changed(protected=("group", "age")))
    columns["y"] = columns["skill"] + columns["y"]
    if kind == "classes":
        columns["y"] = np.array(["low", "middle", "top"])[np.digitize(columns["y"], [0, 1])]
    return problem_of(*described(columns, Outcome(column="y", kind=kind)))


def swept(name, problem):
    fold = Fold.numbered(problem, 0)
    return fold, list(METHODS[name].sweep(fold))


@cache
def first_fold(name, kind):
    return swept(name, problem_for(kind))


@each
def test_level_0_is_the_baseline_and_levels_run_to_1(name, kind):
    fold, settings = first_fold(name, kind)
    assert settings[0].level == 0
    for setting in settings:
        if setting.level == 0:
            baseline = fold.baseline(setting.rule.group_aware)
            assert np.array_equal(setting.decided, baseline.decided)
    assert len({(s.variant, s.level) for s in settings}) == len(settings) > 1
    assert all(0 <= setting.level <= 1 for setting in settings)


@each
def test_a_seed_repeats_and_nothing_is_learned_from_test_rows(name, kind):
    problem = problem_for(kind)
    rows, tested = problem.rows, problem.rows.part == 0
    only_tested = np.bincount(rows.cell[~tested], minlength=len(problem)) == 0

    def spoiled(column):
        if isinstance(column, Numbers):
            return replace(column, values=np.where(only_tested, 3 - column.values, column.values))
        return replace(column, codes=np.where(only_tested, 0, column.codes))

    other = np.where(tested, np.roll(rows.target, 1), rows.target)
    changed = replace(
        problem,
        rows=replace(rows, target=other, today=other),
        features=tuple(map(spoiled, problem.features)),
        peers=Peers(problem.peers.at, problem.peers.means[::-1], problem.peers.stands_for),
    )
    before, after = first_fold(name, kind)[1], swept(name, changed)[1]
    assert only_tested.sum() > 30
    assert [s.rule.model_dump_json() for s in after] == [s.rule.model_dump_json() for s in before]


@each
def test_a_saved_rule_decides_the_same_in_a_batch_and_one_at_a_time(name, kind):
    fold, settings = first_fold(name, kind)
    problem = fold.problem
    for setting in settings[:: -(-len(settings) // 6)] + settings[1:2]:
        rule = Rule.model_validate_json(setting.rule.model_dump_json())
        assert rule.describe() == setting.rule.describe()
        needed = {*rule.reads, *[problem.attribute.name] * rule.group_aware}
        columns = {key: column for key, column in problem.columns.items() if key in needed}
        decided = rule.decide(rule.encoding.encode(columns, len(problem)))
        assert decided == pytest.approx(setting.decided, abs=1e-6)
        for at in np.arange(0, len(problem), 40)[:, None]:
            one = rule.encoding.encode({key: c.take(at) for key, c in columns.items()}, 1)
            assert rule.decide(one) == pytest.approx(decided[..., at], abs=1e-6)
        assert kind == "amount" or 0 <= decided.min() <= decided.max() <= 1 + 1e-9
        assert METHODS[name].group_aware or not rule.group_aware


@pytest.mark.parametrize(("name", "kind"), [x for x in CASES if not METHODS[x[0]].local])
def test_it_can_go_to_a_worker_and_come_back_unless_it_is_local(name, kind):
    problem, (_, settings) = problem_for(kind), first_fold(name, kind)
    job = FoldJob(
        0, [(METHODS[name], True)], Spec(study=problem.spec.study), first=False, last=True
    )
    sent = pickle.loads(pickle.dumps((problem.detached(), job), 5))
    [counted] = pickle.loads(pickle.dumps(count_fold(*sent), 5))
    for setting in settings:
        rule = counted.settings[setting.variant, setting.level].rule
        assert rule.model_dump() == setting.rule.model_dump()
