"""Whether a gap is spread over many places, or a few of them carry it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Mask, divide
from engine.measures.amounts import Moments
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


def clearest_cut(lags: Sequence[Lags]) -> tuple[int, int] | None:
    """Find the group and the cut of some ordered places at which a gap clearly changes, if any.

    The cut is the number of places below it.
    """
    best, found = _APART, None
    for group, own in enumerate(lags):
        weighted, information = (own.value * own.information).cumsum(), own.information.cumsum()
        below, above = information[:-1], information[-1] - information[:-1]
        step = divide(weighted[-1] - weighted[:-1], above) - divide(weighted[:-1], below)
        z = np.nan_to_num(np.abs(step) * np.sqrt(below * above / (information[-1] or 1)))
        if z.max() > best:
            best, found = z.max(), (group, int(z.argmax()) + 1)
    return found


def holds_within(crossed: Lags, bands: Lags) -> bool:
    """Test whether two bands differ within jobs too, and not just by which jobs they hold.

    `crossed` has every job in the first band, then every job in the second.
    """
    (lower, upper), (a, b) = crossed.value.reshape(2, -1), crossed.information.reshape(2, -1)
    information = np.nan_to_num(divide(a * b, a + b))
    if not information.any():
        return True
    step, overall = (upper - lower) @ information / information.sum(), np.diff(bands.value)[0]
    return bool(step / overall > 0.5)
