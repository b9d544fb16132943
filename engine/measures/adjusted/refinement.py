"""Score tests that find the steps, codes, interactions and bends that a fit has missed.

None of them sees the groups, so the formula cannot be tuned toward a gap or away from one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.core.arrays import Floats, Ints, totals
from engine.core.work import checkpoint
from engine.measures.adjusted.projection import pseudo_inverse
from engine.measures.adjusted.terms import Factor, ModelTerm, hats, plain_term

_CHANCE = 1e-3
_CLEAR_STEP = 14.0
"""A chi-squared that the best of a number's many cuts seldom reaches by chance."""
_USUAL_NUMBERS = 8
_MOST_CUTS = 2048
_MOST_INTERACTIONS = 3


@dataclass(frozen=True, eq=False)
class Misfit:
    """Each row's weighted residual, and the variance that chance alone would give it."""

    scores: Floats
    variances: Floats

    def excess(self, cells: Ints, fitted: int) -> float:
        """The cells' chi-squared over its degrees of freedom, or 0 if chance could give it."""
        from scipy.special import chdtri

        size = int(cells.max()) + 1
        variance = totals(cells, self.variances, size)
        floor = float(self.variances.mean())
        freedom = max(int(np.count_nonzero(variance)) - fitted, 1)
        chi = float((totals(cells, self.scores, size) ** 2 / (variance + floor)).sum())
        return chi - freedom if chi > chdtri(freedom, _CHANCE) else 0.0


def is_code(factor: Factor, misfit: Misfit, knots: int, people: int) -> bool:
    """Whether a number's values each have an effect of their own, as job codes do."""
    if not knots < factor.size <= people / 3:
        return False
    # A jump or a sharp bend leaves neighbouring values' residuals alike; codes do not.
    sums = totals(factor.codes, misfit.scores, factor.size)
    z = sums / np.sqrt(totals(factor.codes, misfit.variances, factor.size) + 1e-300)
    rough = min(np.median(z**2), np.median(np.diff(z) ** 2) / 2)
    return misfit.excess(factor.codes, 0) > 0 and float(rough) > 0.8


def steps(factor: Factor, misfit: Misfit, knots: Floats, numbers: int) -> ModelTerm | None:
    """The clearest jump in a number, given its spline and its `cuts`, to which this adds.

    The more `numbers` are searched, the clearer a jump must be.
    """
    known, cuts = len(factor.distinct), factor.cuts
    if known <= len(knots):
        return None
    bins = np.arange(known) if known <= _MOST_CUTS else factor.bins(_MOST_CUTS)[:known]
    firsts = np.flatnonzero(np.diff(bins, prepend=-1))
    score, variance = (
        np.add.reduceat(totals(factor.codes, x, factor.size)[:known], firsts)
        for x in (misfit.scores, misfit.variances)
    )
    basis = hats(factor.distinct[firsts], knots).toarray()
    basis = np.column_stack([basis, *(firsts >= cut for cut in cuts)])
    weighted = basis * variance[:, None]
    square = basis.T @ weighted
    inverse = pseudo_inverse(square, square.diagonal())[0]
    score = score - weighted @ (inverse @ (basis.T @ score))
    below = np.cumsum(weighted, 0)[:-1]
    information = np.cumsum(variance)[:-1] - ((below @ inverse) * below).sum(1)
    chi = np.cumsum(score)[:-1] ** 2 / (np.maximum(information, 0) + misfit.variances.mean())
    if chi.max() < _CLEAR_STEP + 2 * np.log(max(numbers / _USUAL_NUMBERS, 1)):
        return None
    cuts.append(int(firsts[chi.round(6).argmax() + 1]))
    return plain_term((factor.at,), factor.step(cuts[-1]), 0.02)


def interactions(
    factors: Sequence[Factor], misfit: Misfit, done: set[tuple[int, ...]]
) -> list[tuple[Factor, Factor]]:
    """The pairs of factors whose cross-table the fit misses most clearly."""
    cells = {factor: factor.coarse() for factor in factors}
    sizes = {factor: int(codes.max()) + 1 for factor, codes in cells.items()}
    found = []
    for a, b in combinations(factors, 2):
        checkpoint()
        if (a.at, b.at) not in done and min(sizes[a], sizes[b]) > 1:
            fitted = sum(0 if x.numeric else sizes[x] - 1 for x in (a, b))
            found.append((misfit.excess(cells[a] * sizes[b] + cells[b], fitted), a, b))
    found.sort(key=lambda entry: -round(entry[0], 6))
    return [(a, b) for excess, a, b in found[:_MOST_INTERACTIONS] if excess]


def bent_link(index: Factor, misfit: Misfit) -> ModelTerm | None:
    """A curve of the fitted score, for amounts that add and rates that level off early."""
    if index.size < 10 or not misfit.excess(index.bins(8)[index.codes], 2):
        return None
    return plain_term((), hats(index.distinct[index.codes], index.knots(8))[:, 1:-2])
