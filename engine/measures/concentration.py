"""Whether a gap is spread over many places, or a few of them carry it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Mask, divide
from engine.measures.amounts import Moments
from engine.measures.intervals import bonferroni_z
from engine.measures.tally import Tally

_ELSEWHERE = 2.33
"""The Z from which the other places, together, show the gap too (1%, one-sided)."""
_APART = 3.3
"""The Z from which a place that was picked for looking bad clearly differs from the others."""
_OWN_SPREAD = 5


@dataclass(frozen=True, eq=False)
class Lags:
    """How far one group is behind another in each place, on a scale that places share."""

    value: Floats
    information: Floats
    """One over the variance, and 0 where the place tells nothing."""

    @classmethod
    def of(cls, value: Floats, variance: Floats) -> "Lags":
        told = np.isfinite(value) & (variance > 0)
        return cls(np.where(told, value, 0), np.where(told, divide(1, variance), 0))

    @classmethod
    def between(cls, ours: Tally | Moments, theirs: Tally | Moments, better: int = 1) -> "Lags":
        """Peto's log odds ratio for rates, and the difference of means for amounts."""
        if isinstance(ours, Tally) and isinstance(theirs, Tally):
            a, n, b, m = ours.successes, ours.size, theirs.successes, theirs.size
            margins = n * m * (a + b) * (n + m - a - b)
            information = divide(margins, (n + m) ** 2 * np.maximum(n + m - 1, 0))
            excess = divide(n * (a + b), n + m) - a
            return cls.of(divide(excess, information), divide(1, information))
        assert isinstance(ours, Moments) and isinstance(theirs, Moments)
        spare = np.maximum([ours.size - 1, theirs.size - 1], 0)
        usual = divide(np.nansum(spare * [ours.variance, theirs.variance]), spare.sum())
        errors = [
            np.where(x.size >= _OWN_SPREAD, x.error, divide(usual, x.size)) for x in (ours, theirs)
        ]
        return cls.of((theirs.mean - ours.mean) * better, errors[0] + errors[1])

    @property
    def z(self) -> Floats:
        return self.value * np.sqrt(self.information)

    @property
    def heterogeneity(self) -> float:
        """Cochran's Q, less two for each place that tells something (Akaike's penalty)."""
        common = self.value @ self.information / (self.information.sum() or 1)
        misfit = (self.value - common) ** 2 @ self.information
        return float(misfit - 2 * np.count_nonzero(self.information))

    def carried_by(self, suspects: Mask) -> bool:
        """Test whether the gap lies in these places alone.

        The others must show none together, and "only here" must fit better than "everywhere".
        """
        inside, outside = self.information[suspects].sum(), self.information[~suspects].sum()
        if not (inside > 0 and outside > 0):
            return False
        weighted = self.value * self.information
        here, there = weighted[suspects].sum() / inside, weighted[~suspects].sum() / outside
        elsewhere, apart = there * outside**0.5, (here - there) / (1 / inside + 1 / outside) ** 0.5
        least = _APART if suspects.sum() > 1 else 0
        return bool(elsewhere < _ELSEWHERE and apart > max(elsewhere, least))

    @property
    def worse(self) -> Mask:
        """Mark the places whose gap is clearly wider than that of all the others together."""
        weighted = self.value * self.information
        outside = np.maximum(self.information.sum() - self.information, 0)
        there = divide(weighted.sum() - weighted, outside)
        variance = divide(1, self.information) + divide(1, outside)
        return (self.value - there) / np.sqrt(variance) > _APART


def change_points(lags: Sequence[Lags]) -> list[int]:
    """Cut some ordered places into runs of one gap each, for the group that they fit best.

    Each cut is the number of places below it, and must gain as much fit as a Z of 3.3.
    """
    return max(map(_optimal_partition, lags), key=lambda found: found[0])[1]


def _optimal_partition(lags: Lags) -> tuple[float, list[int]]:
    """The cuts of the best penalised fit, with what they gain over having none."""
    weighted, information = (
        np.append(0, x.cumsum()) for x in (lags.value * lags.information, lags.information)
    )
    best, starts = [_APART**2], [list[int]()]
    for end in range(1, len(weighted)):
        fit = divide((weighted[end] - weighted[:end]) ** 2, information[end] - information[:end])
        totals = best + np.nan_to_num(fit) - _APART**2
        best.append(totals[start := int(totals.argmax())])
        starts.append([*starts[start], start])
    return best[-1] - totals[0], starts[-1][1:]


def odd_ones_out(crossed: Sequence[Lags], strata: int, most: int) -> list[int]:
    """Pick, one by one, the places where some group's gap is clearly not that of the rest.

    Each group has every place in the first stratum, then in the second, and so on.
    """
    value = np.array([x.value.reshape(strata, -1) for x in crossed])
    information = np.array([x.information.reshape(strata, -1) for x in crossed])
    found: list[int] = []
    # Bonferroni at 1%, so chance picks one of many places no more often than one of ten.
    least = max(_APART, bonferroni_z(5 * value.shape[2]))
    while len(found) < most:
        weighted, whole = value * information, information.sum(2, keepdims=True)
        share = np.nan_to_num(divide(information, whole))
        score = (weighted - share * weighted.sum(2, keepdims=True)).sum(1)
        z = np.nan_to_num(divide(np.abs(score), np.sqrt((information * (1 - share)).sum(1))))
        if z.max() <= least:
            break
        # Of two places, each is as odd as the other. The one with the wider gap is meant.
        ranked = (z > z.max() - 1e-6) * np.abs(divide(weighted.sum(1), information.sum(1)))
        found.append(int(np.nan_to_num(ranked).max(0).argmax()))
        information[..., found[-1]] = 0
    return found
