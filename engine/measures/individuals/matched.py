"""Nearest-neighbour matching: whether a group does worse than its peers in other groups.

Peers are never identical, and where groups differ they are unlike in one direction: a plain
comparison then finds a gap in any fair process. So each person's decision is first reduced by
what the features alone predict (the bias correction of Abadie and Imbens).
"""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, sigmoid
from engine.core.estimate import Z95, Estimate
from engine.data.columns import Categories
from engine.measures.individuals.cross_group import CrossGroupGraph
from engine.measures.surrogate.cross_fitting import SurrogateModels
from engine.measures.surrogate.permutation_test import continuity_correction, permutation_test
from engine.measures.surrogate.targets import Target

LEAST_OVERLAP = 0.15


@dataclass(frozen=True)
class MatchedGap:
    """Figures are in the target's values. A gap of 0 means that the group is treated alike."""

    group: int
    people: float
    """Those who have peers, or whom the sample stands for."""
    own: float
    peers: float
    gap: Estimate | None
    """Corrected. None if the features give the group away, so that no peer is truly alike."""
    p_value: float
    """One-sided: the chance of doing this much worse."""


@dataclass(frozen=True, eq=False)
class Matching:
    """What a matched comparison needs, with an entry for each person."""

    values: Floats
    expected: Floats
    odds: Floats
    """The log odds of being in the group; NaN outside the models' sample."""
    weights: Floats | None
    complete: Mask | None = None
    """Who has no blank that matters. A blank makes nobody alike, so only they are compared."""

    def take(self, rows: Ints) -> "Matching":
        weights = None if self.weights is None else self.weights[rows]
        complete = None if self.complete is None else self.complete[rows]
        return Matching(self.values[rows], self.expected[rows], self.odds[rows], weights, complete)


def matching(
    models: SurrogateModels,
    target: Target,
    attribute: Categories,
    group: int,
    weights: Floats | None,
) -> Matching:
    """Gather the outcomes, predictions and propensity scores for one group's comparison."""
    odds = np.full(models.total, np.nan)
    odds[models.people] = models.odds(attribute, group)
    return Matching(target.values, models.expected(target), odds, weights)


def matched_gap(
    peers: CrossGroupGraph, group: int, target: Target, given: Matching
) -> MatchedGap | None:
    """The bias-corrected matching estimate of a group's gap; None if none of them has a peer.

    The gap is a weighted sum of people's errors, so its variance counts each reuse of a peer.
    """
    contrast = peers.contrast(group, given.weights)
    used = np.flatnonzero(contrast if given.complete is None else contrast * given.complete)
    if not ((contrast[used] > 0).any() and (contrast[used] < 0).any()):
        return None
    contrast, given = contrast[used], given.take(used)
    inside = contrast > 0
    people = float(peers.stands_for[peers.asker[used[inside]]].sum())
    contrast = contrast / np.where(inside, contrast[inside].sum(), -contrast[~inside].sum())

    def sides(values: Floats) -> tuple[float, float]:
        known = np.isfinite(values)
        own, other = (
            float(np.average(values[side], weights=contrast[side])) if side.any() else np.nan
            for side in (known & inside, known & ~inside)
        )
        return own, other

    own, other = sides(given.values)
    # A model of the features absorbs as much of a real gap as it can tell the matched apart.
    overlap = min(1 - float(np.nan_to_num(np.subtract(*sides(sigmoid(given.odds))))), 1)
    if overlap < LEAST_OVERLAP:
        return MatchedGap(group, people, own, other, None, 1.0)
    errors = given.values - given.expected
    gap = float(contrast @ errors)
    error, skew = _spread(contrast, errors, given, target.logistic)
    spared = continuity_correction(target, people) / people
    half, limit = Z95 * error + spared, 1 if target.logistic else np.inf
    ends = np.clip(np.array([gap, gap - half, gap + half]) / overlap, -limit, limit)
    p_value = _lower_tail((gap + spared) / max(error, 1e-12), skew)
    return MatchedGap(group, people, own, other, Estimate(*ends.tolist()), p_value)


def propensity_p_value(
    models: SurrogateModels, target: Target, attribute: Categories, group: int
) -> float:
    """The p-value of a propensity-score test, which holds where the outcome model is wrong."""
    codes = attribute.codes[models.people]
    known = codes >= 0
    odds, errors = models.odds(attribute, group), models.errors(target)
    return permutation_test(codes[known] == group, odds[known], errors[known], target).p_value


def _spread(
    contrast: Floats, errors: Floats, given: Matching, logistic: bool
) -> tuple[float, float]:
    """The gap's standard error, from the model or the errors, whichever is more; and its skew."""
    if logistic:
        second = given.expected * (1 - given.expected)
        third = second * (1 - 2 * given.expected)
    else:
        second, third = (np.full(len(errors), np.mean(errors**power)) for power in (2, 3))
    parts, modelled = contrast * errors, float(contrast**2 @ second)
    variance = max(modelled, float(parts @ parts))
    return variance**0.5, float(contrast**2 @ (contrast * third)) / max(modelled**1.5, 1e-300)


def _lower_tail(z: float, skew: float) -> float:
    """A normal tail, or a gamma's where rare refusals make low totals likelier than that."""
    from scipy.special import gammaincc, ndtr

    if z >= 0 or skew > -1e-3:
        return float(ndtr(z))
    shape = 4 / skew**2
    return float(max(ndtr(z), gammaincc(shape, shape - z * shape**0.5)))
