"""Intervals for rates, and for their differences and ratios."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from engine.core.arrays import Floats, Mask, divide
from engine.core.estimate import ALPHA, Z95, Estimate
from engine.measures.tally import Tally

_WIDEST_LOG_RATIO = 25.0


@dataclass(frozen=True, eq=False)
class Estimates:
    """Many figures with their intervals. `value` is NaN where a figure is undefined."""

    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def around(cls, value: Floats, margin: Floats) -> Self:
        return cls(value, value - margin, value + margin)

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, index: int) -> Estimate | float | None:
        """None if undefined, and a bare number if it has no interval."""
        value, low, high = (float(x[index]) for x in (self.value, self.low, self.high))
        if np.isnan(value):
            return None
        return value if math.isnan(low) or math.isnan(high) else Estimate(value, low, high)

    def only(self, kept: Mask) -> Self:
        return type(self)(*(np.where(kept, x, np.nan) for x in (self.value, self.low, self.high)))

    def fixed_at(self, index: int, value: float) -> Self:
        """Set one figure that is known exactly, as a reference's ratio to itself."""
        here = np.arange(len(self)) == index
        rest = self.only(~here)
        known = here & ~np.isnan(self.value)
        return type(self)(np.where(known, value, rest.value), rest.low, rest.high)

    def over(self, base: float) -> Self:
        return type(self)(self.value / base, self.low / base, self.high / base)

    def widened(self, z: float, *, ratios: bool = False) -> Self:
        """Widen to intervals of `z` standard errors, not 1.96; for `ratios`, in logarithms."""
        value, ends = self.value, (self.low, self.high)
        if z == Z95:
            return self
        with np.errstate(all="ignore"):
            if ratios:
                return type(self)(value, *(value * (x / value) ** (z / Z95) for x in ends))
            return type(self)(value, *(value + (x - value) * z / Z95 for x in ends))

    def agreeing(self, parity: float, p_value: Floats, z: Floats | float = Z95) -> Self:
        """Move the end nearest `parity` wherever an interval and its test at `z` disagree.

        That end then comes from the test itself (Miettinen's test-based limit).
        """
        with np.errstate(all="ignore"):
            evidence = critical_z(p_value)
            clear = (self.low > parity) | (self.high < parity)
            moved = (clear != (evidence > z)) & np.isfinite(self.value) & ~np.isnan(evidence)
            end = self.value + (parity - self.value) * np.minimum(z / evidence, 2)
        low = np.where(moved & (self.value > parity), end, self.low)
        high = np.where(moved & (self.value < parity), end, self.high)
        return type(self)(self.value, np.maximum(low, 0) if parity else low, high)

    def exp(self) -> Self:
        with np.errstate(over="ignore"):
            return type(self)(np.exp(self.value), np.exp(self.low), np.exp(self.high))


def critical_z(p_value: Floats) -> Floats:
    """Convert two-sided p-values to standard deviations."""
    from scipy.special import ndtri

    return np.abs(ndtri(np.maximum(p_value, 1e-300) / 2))


def bonferroni_z(comparisons: float) -> float:
    """The Bonferroni critical value at which so many 95% intervals all hold at once."""
    return Z95 if comparisons == 1 else -NormalDist().inv_cdf(ALPHA / 2 / comparisons)


def rate_interval(tally: Tally, z: float = Z95) -> Estimates:
    """Each rate with Wilson's score interval."""
    rate, pull = tally.rate, divide(z**2, tally.size)
    centre = (rate + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    low, high = np.where(rate == 0, 0, centre - margin), np.where(rate == 1, 1, centre + margin)
    return Estimates(rate, low, high)


def gap_interval(group: Tally, reference: Tally, z: float = Z95) -> Estimates:
    """The group's rate minus the reference's, with Newcombe's interval. Parity is 0."""
    ours, theirs = rate_interval(group, z), rate_interval(reference, z)
    gap = ours.value - theirs.value
    return Estimates(
        gap,
        gap - np.hypot(ours.value - ours.low, theirs.high - theirs.value),
        gap + np.hypot(ours.high - ours.value, theirs.value - theirs.low),
    )


def ratio_interval(group: Tally, reference: Tally, z: Floats | float = Z95) -> Estimates:
    """The group's rate over the reference's, with Koopman's score interval. Parity is 1.

    The interval leaves out 1 exactly when the gap is more than `z` standard deviations.
    """
    ratio = divide(group.rate, reference.rate)
    a, b = group.successes, reference.successes
    n, m = (np.where(x.size > 0, x.size, np.nan) for x in (group, reference))
    side = np.array([1, -1]).reshape(2, *[1] * ratio.ndim) * z
    # Not from 1 itself, where two rates of 100% leave the test undecided.
    logs, step = np.zeros((2, *ratio.shape)) - side / 100, _WIDEST_LOG_RATIO
    for _ in range(40):
        trial, step = np.exp(logs), step / 2
        linear = trial * (n + b) + a + m
        root = np.sqrt(np.maximum(linear**2 - 4 * trial * (n + m) * (a + b), 0))
        theirs = 2 * (a + b) / (linear + root)
        ours = trial * theirs
        variance = ours * (1 - ours) / n + trial * ours * (1 - theirs) / m
        too_low = group.rate - trial * reference.rate > side * np.sqrt(np.maximum(variance, 0))
        logs += np.where(too_low, step, -step)
    low, high = np.exp(logs)
    return Estimates(ratio, np.where(a == 0, 0, low), high).only(~np.isnan(ratio))


def odds_ratio_interval(group: Tally, reference: Tally, z: float = Z95) -> Estimates:
    """The group's odds over the reference's, with Woolf's interval. Undefined at an empty cell."""
    cells = (cell for x in (group, reference) for cell in (x.successes, x.size - x.successes))
    a, b, c, d = (np.where(cell > 0, cell, np.nan) for cell in cells)
    error = np.sqrt(1 / a + 1 / b + 1 / c + 1 / d)
    return Estimates.around(np.log(a * d / (b * c)), z * error).exp()
