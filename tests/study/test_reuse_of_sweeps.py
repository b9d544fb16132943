"""A sweep is kept until a setting that it read changes."""

import gc
from dataclasses import replace

import pytest

from engine.context.audit import AuditContext
from engine.learning.fold import Fold
from engine.methods import METHODS
from engine.spec.study import Limits
from engine.study.runner import runner_of
from tests.studies import applicants, described, results_of

NAMES = ("drop-features", "mean-shift", "mixed-reweighing")


def studier(methods=NAMES):
    population, spec = described(applicants(150, mixed=False), methods=methods)

    def study(**changes):
        changed = spec.changed(study=spec.study.changed(**changes))
        return runner_of(AuditContext(population, changed), "group").finish(changed.study)

    return study


def redone(before, after):
    return {name for name, sweep in after.sweeps.items() if sweep is not before.sweeps[name]}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"limits": Limits(max_gap=0.2), "frontier": True, "prototypes": 4}, set()),
        ({"shift_order": ("years",)}, {"mean-shift"}),
        ({"lower_level": 0.5}, {"mixed-reweighing"}),
        ({"cutoff": "accuracy"}, {"baseline", *NAMES}),
    ],
)
def test_only_the_methods_that_read_a_setting_are_redone(changes, expected):
    study = studier()
    before, after = study(), study(**changes)
    assert redone(before, after) == expected
    fresh = results_of(*described(applicants(150, mixed=False), methods=NAMES, **changes))
    for name in NAMES:
        assert [p.figures for p in after.curves[name]] == [p.figures for p in fresh.curves[name]]


def test_a_new_method_need_not_declare_what_it_reads(monkeypatch):
    def sweep(fold):
        yield fold.baseline().renamed("", fold.study.gain / 1000)

    monkeypatch.setitem(METHODS, "new", replace(METHODS["drop-features"], name="new", sweep=sweep))
    study = studier(("drop-features", "new"))
    before, after = study(), study(gain=500)
    assert redone(before, after) == {"new"}
    assert after.curves["new"][0].setting.level == 0.5


def test_the_blind_search_is_redone_for_a_new_measure_but_not_for_a_new_limit():
    study = studier(("blind",))
    first = study()
    assert not redone(first, study(limits=Limits(max_gap=0.1)))
    assert redone(first, study(measure="opportunity_gap")) == {"blind"}


def test_a_fold_is_freed_as_soon_as_it_ends():
    gc.collect()
    before = sum(isinstance(x, Fold) for x in gc.get_objects())
    gc.disable()
    try:
        assert results_of(*described(applicants(150))).choices
        assert sum(isinstance(x, Fold) for x in gc.get_objects()) == before
    finally:
        gc.enable()
