"""Quick routes against the plain ones."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import random_array

from engine.core.arrays import search_runs
from engine.data.columns import Categories, Numbers
from engine.measures.adjusted import projection
from engine.measures.adjusted.gaps import LikeForLike
from engine.measures.adjusted.model import OutcomeModel
from engine.measures.adjusted.terms import plain_term
from engine.measures.surrogate.cross_fitting import SurrogateModels
from engine.measures.surrogate.model import fit
from engine.measures.surrogate.targets import Target


def test_searching_by_runs_is_searching():
    random = np.random.default_rng(0)
    keys, wanted = np.unique(random.integers(1000, size=150)), random.integers(1000, size=2000)
    edges = keys.searchsorted(np.arange(0, 1001, 10))
    assert (search_runs(keys, edges, wanted // 10, wanted) == keys.searchsorted(wanted)).all()


def test_terms_stand_side_by_side_and_leverage_is_the_hat_matrix(monkeypatch):
    monkeypatch.setattr(projection, "_BAND", 4)
    random = np.random.default_rng(1)
    codes, strata = random.integers(30, size=60), np.arange(60) % 3
    shapes = (30, 5), (60, 6), (30, 0)
    tables = [random_array(shape, density=0.4, rng=random, format="csr") for shape in shapes]
    terms = [plain_term((), x, codes=codes if x.shape[0] == 30 else None) for x in tables]
    plainly = np.hstack([tables[0].toarray()[codes], tables[1].toarray()])
    fitted = projection.Projection(terms, strata, np.ones(60))
    assert (fitted.matrix.rows.toarray() == plainly).all()
    whole = np.hstack([plainly, np.eye(3)[strata]])
    assert fitted.leverage == pytest.approx(np.diag(whole @ np.linalg.pinv(whole)))


@pytest.mark.parametrize("logistic", [True, False])
def test_merging_people_who_are_alike_changes_no_surrogate(logistic):
    random = np.random.default_rng(2)
    years, site = random.integers(12, size=4000), random.integers(30, size=4000)
    values = years / 4 + site % 3 - 2 + random.logistic(size=4000)
    target = Target((values > 0) * 1.0 if logistic else values / values.std(), logistic)
    columns = Numbers("years", years * 1.0), Categories("site", site, tuple(map(str, range(30))))
    models = SurrogateModels(columns, [target], [])
    given = target.values[models.people], random.uniform(0.5, 2, 4000)
    assert models.design.profile is not None
    merged, apart = (
        fit(design, *given, logistic=logistic).scores(design)
        for design in (models.design, replace(models.design, profile=None))
    )
    assert merged == pytest.approx(apart, abs=1e-3)


def test_among_many_numbers_a_real_step_is_found_and_chance_ones_seldom():
    by_chance = 0
    for random in map(np.random.default_rng, range(8)):
        numbers = random.normal(size=(60, 2000))
        amounts = numbers[0] + (numbers[1] > 0.3) + random.normal(size=2000)
        model = OutcomeModel(amounts, [Numbers(f"x{at:02}", x) for at, x in enumerate(numbers)])
        real = model.factors.pop(1)
        assert real.distinct[real.cuts[0]] == pytest.approx(0.3, abs=0.05)
        by_chance += sum(len(factor.cuts) for factor in model.factors.values())
    assert by_chance <= 2


@pytest.mark.parametrize("binary", [True, False])
def test_merging_people_who_are_alike_changes_no_like_for_like_gap(monkeypatch, binary):
    random = np.random.default_rng(4)
    years, site, group = (random.integers(size, size=900) for size in (9, 12, 3))
    values = years * (site % 2) / 4 - group / 3 + random.logistic(size=900)
    years = np.where(random.random(900) < 0.05, np.nan, years)
    columns = Numbers("years", years), Categories("site", site, tuple(map(str, range(12))))
    weights = random.uniform(0.5, 2, 900)

    def gaps():
        fitted = LikeForLike(values > 0 if binary else values, columns, weights=weights)
        found = fitted.by((group, 3)).against(0)
        return fitted.model.projection.matrix.rows.shape[0], [found.value[1:], found.error[1:]]

    rows, merged = gaps()
    monkeypatch.setattr("engine.measures.adjusted.model.repeated", lambda *_: None)
    people, apart = gaps()
    assert rows <= 9 * 12 < people and np.allclose(merged, apart, rtol=1e-8)
