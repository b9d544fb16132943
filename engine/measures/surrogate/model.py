"""A penalised additive model, logistic or linear, with a table for each clear interaction."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from engine.core.arrays import Floats, sigmoid, softplus
from engine.core.work import checkpoint
from engine.data.columns import Numbers
from engine.measures.newton import Iterate, Objective, newton
from engine.measures.surrogate.design import Encoder, SplineDesign

_HELD, _LOOSE = 1.0, 0.003
"""Penalties on the effects of a many-valued category."""
_MOST_TABLES = 6
_MOST_CROSSED = 16
_CLEAR = 5.0
"""Standard deviations by which a table's chi-squared must pass what chance gives."""
_BENT = 5.0
"""The gain in log-likelihood that a free curve must bring."""
_SETTLED = 0.05
"""A gain in log-likelihood too small to go on for."""


@dataclass(frozen=True, eq=False)
class Effects:
    """An effect for each bin of one feature, or of two crossed."""

    features: tuple[int, ...]
    values: Floats
    penalty: float


@dataclass(frozen=True, eq=False)
class AdditiveModel:
    """A fitted additive model. A linear one's target must be in standard deviations."""

    logistic: bool
    slopes: Floats
    tables: tuple[Effects, ...]

    def scores(self, design: SplineDesign) -> Floats:
        scores = (self.slopes.astype(np.float32) @ design.matrix).astype(float)
        for table in self.tables:
            scores += table.values[design.bins(table.features).codes]
        return scores

    def expected(self, scores: Floats) -> Floats:
        return sigmoid(scores) if self.logistic else scores

    def reversed(self) -> "AdditiveModel":
        """The model of the opposite answer."""
        tables = tuple(replace(table, values=-table.values) for table in self.tables)
        return AdditiveModel(self.logistic, -self.slopes, tables)

    def terms(self, design: SplineDesign) -> Floats:
        """What each feature adds to each person's score. Two features halve their interaction."""
        owned = (design.owner == np.arange(len(design.fine))[:, None]) * self.slopes
        terms = (owned.astype(np.float32) @ design.matrix).astype(float)
        for table in self.tables:
            part = table.values[design.bins(table.features).codes] / len(table.features)
            for at in table.features:
                terms[at] += part
        return terms


def fit(
    design: SplineDesign,
    target: Floats,
    weights: Floats,
    *,
    logistic: bool,
    start: AdditiveModel | None = None,
) -> AdditiveModel:
    """Fit a ridge-penalised additive model. Features that `start` lacks begin at zero."""
    slopes = np.zeros(len(design.owner))
    tables: dict[tuple[int, ...], Effects] = {
        (at,): Effects((at,), np.zeros(design.fine[at].size), _HELD) for at in design.many_valued
    }
    if start is not None:
        slopes[: len(start.slopes)] = start.slopes
        tables |= {table.features: table for table in start.tables}
    elif logistic:
        slopes[0] = np.log((weights @ target + 0.5) / (weights @ (1 - target) + 0.5))
    return _backfit(
        AdditiveModel(logistic, slopes, tuple(tables.values())), design, target, weights
    )


def with_weak_penalties(
    model: AdditiveModel, design: SplineDesign, target: Floats, weights: Floats
) -> AdditiveModel:
    """The model with many-valued categories all but free, so that no value's errors lean one way.

    Across thousands of small jobs, the lean that a penalty leaves adds up to a false gap.
    """
    if not model.tables:
        return model
    tables = tuple(replace(table, penalty=_LOOSE) for table in model.tables)
    return _backfit(replace(model, tables=tables), design, target, weights)


def with_interactions(
    model: AdditiveModel, design: SplineDesign, target: Floats, weights: Floats
) -> AdditiveModel:
    """The model with tables for the steps and interactions that its errors clearly show."""
    expected = model.expected(model.scores(design))
    errors = weights * (target - expected)
    variances = weights**2 * expected * (1 - expected) if model.logistic else errors**2
    floor = max(4 * float(variances.mean()), 1.0 if model.logistic else 1e-3)
    strongest = np.argsort(-model.terms(design).std(1).round(4), kind="stable")[:_MOST_CROSSED]
    chosen = sorted(strongest.tolist())
    singles = [(at,) for at in chosen if at not in design.many_valued]
    clear = []
    for features in (*singles, *combinations(chosen, 2)):
        checkpoint()
        bins = design.bins(features)
        variance = np.bincount(bins.codes, variances)
        freedom = max(float((variance / (variance + floor)).sum()), 1.0)
        chi = float((np.bincount(bins.codes, errors) ** 2 / (variance + floor)).sum())
        if chi - freedom > _CLEAR * (2 * freedom) ** 0.5:
            clear.append((freedom - chi, features, bins.size))
    added = tuple(Effects(f, np.zeros(size), 2.0) for _, f, size in sorted(clear)[:_MOST_TABLES])
    if not added:
        return model
    return _backfit(replace(model, tables=model.tables + added), design, target, weights)


def link_of(
    model: AdditiveModel, design: SplineDesign, target: Floats
) -> Callable[[Floats], Floats]:
    """From scores to expected values: the model's own curve, unless a free one fits far better.

    Rates that level off short of 0 and 1, and amounts that multiply, need the free one.
    """
    scores, ones = model.scores(design), np.ones(len(design))
    if len(model.slopes) + sum(np.count_nonzero(t.values) for t in model.tables) > len(design) / 10:
        return model.expected  # scores that hug their own people would be sharpened further
    encoder = Encoder([Numbers("", scores)])

    def encoded(scores: Floats) -> SplineDesign:
        return encoder.encode([Numbers("", scores)], len(scores))

    free = fit(encoded(scores), target, ones, logistic=model.logistic)
    before, after = (
        float(_losses(s, target, model.logistic).sum())
        for s in (scores, free.scores(encoded(scores)))
    )
    noise = 1 if model.logistic else 2 * after / len(design)
    if before - after < _BENT * noise:
        return model.expected
    return lambda scores: free.expected(free.scores(encoded(scores)))


def _losses(scores: Floats, target: Floats, logistic: bool) -> Floats:
    if logistic:
        return softplus(scores) - target * scores
    return (target - scores) ** 2 / 2


def _backfit(
    model: AdditiveModel, design: SplineDesign, target: Floats, weights: Floats
) -> AdditiveModel:
    """Refit by backfitting: a Newton step for each table in turn, then one for all the slopes."""
    design, target, weights = design.merged(target, weights)
    slopes, effects = model.slopes.copy(), [table.values.copy() for table in model.tables]
    bins = [design.bins(table.features) for table in model.tables]
    scores, gain, inverse = model.scores(design), np.inf, None

    def derivatives(scores: Floats) -> tuple[Floats, Floats]:
        expected = model.expected(scores)
        curve = weights * expected * (1 - expected) if model.logistic else weights
        return weights * (target - expected), curve

    def scores_of(trial: Floats) -> Floats:
        moved = (trial - slopes).astype(np.float32)
        return scores + moved @ design.matrix if moved.any() else scores

    objective = Objective(
        scores=scores_of,
        gradient=lambda at, scores: (
            design.penalty * at - design.matrix @ derivatives(scores)[0].astype(np.float32)
        ),
        inverse_hessian=lambda scores: np.linalg.inv(
            _gram(design.matrix, derivatives(scores)[1]) + np.diag(design.penalty)
        ),
        loss=lambda at, scores: float(
            weights @ _losses(scores, target, model.logistic) + design.penalty @ at**2 / 2
        ),
    )
    for _ in range(30):
        if inverse is None or (model.logistic and gain > 25):
            inverse = objective.inverse_hessian(scores)
        gain = 0.0
        for table, values, cells in zip(model.tables, effects, bins, strict=True):
            total, curve = (np.bincount(cells.codes, d, cells.size) for d in derivatives(scores))
            slope = total - table.penalty * values
            step = np.clip(slope / (curve + table.penalty), -1.5, 1.5)
            values += step
            scores += step[cells.codes]
            gain += float(step @ slope) / 20  # tables creep on long after it stops mattering
        before = Iterate(objective, slopes)
        after = newton(before, tolerance=0, steps=1, inverse_hessian=inverse).last
        slopes, scores, gain = after.coefficients, after.scores, gain + (before.loss - after.loss)
        if gain < _SETTLED:
            break
    tables = (replace(t, values=v) for t, v in zip(model.tables, effects, strict=True))
    return AdditiveModel(model.logistic, slopes, tuple(tables))


def _gram(matrix: Floats, weights: Floats) -> Floats:
    gram, roots = np.zeros((len(matrix), len(matrix))), np.sqrt(weights).astype(np.float32)
    for start in range(0, len(weights), 2048):
        checkpoint()
        tile = matrix[:, start : start + 2048] * roots[start : start + 2048]
        gram += tile @ tile.T
    return gram
