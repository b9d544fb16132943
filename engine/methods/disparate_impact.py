"""The disparate-impact remover (Feldman and others, 2015; Zhou (2022), A.3)."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from engine.core.arrays import Floats, Mask, edges_of
from engine.core.errors import InputError
from engine.core.formats import listed, show
from engine.learning.encoding import Cases, Encoding
from engine.learning.fold import Fold, Setting
from engine.learning.rule import Repair
from engine.learning.rule_step import FloatArray
from engine.methods.method import ANY_OUTCOME, Method, levels
from engine.spec.base import Frozen

MOST_KNOTS = 256
_KNOT_SHARES = np.linspace(0, 1, MOST_KNOTS) - 1e-12
AT_A_TIME = 8192

Distribution = tuple[Floats, Floats]
"""The distinct values, and the share of people at or below each."""


class Knots(Frozen):
    """Full repair adds `shifts` at `values`, a blend between them, and the end's beyond them."""

    values: FloatArray
    shifts: FloatArray


class QuantileMaps(Repair):
    """Moves each group's numbers toward the median group's quantiles."""

    KIND = "quantile maps"
    NEEDS_GROUP = True
    level: float
    knots: tuple[tuple[Knots | None, ...], ...]
    """For each number and each group."""

    def shifts(self, cases: Cases) -> Floats:
        """What full repair adds."""
        shifts = np.zeros(cases.numbers.shape)
        for group in range(cases.n_groups):
            members = np.flatnonzero(cases.groups == group)
            for values, out, by_group in zip(cases.numbers, shifts, self.knots, strict=True):
                if (knots := by_group[group]) is not None:
                    # Rising values find their knots much sooner, even counting the sort.
                    rising = members[values[members].argsort()]
                    out[rising] = np.interp(values[rising], knots.values, knots.shifts)
        return shifts if cases.blank is None else shifts * ~cases.blank

    def apply(self, cases: Cases) -> Cases:
        return shifted(cases, self.shifts(cases), self.level)

    def describe(self, encoding: Encoding) -> tuple[str, ...]:
        names = listed(number.column for number in encoding.numbers)
        return (
            f"Move each person's {names} {show(self.level, 'percent')} of the way to the value "
            "that someone of the same rank has in the middle group.",
        )


def shifted(cases: Cases, shifts: Floats, level: float) -> Cases:
    """The same people with `level` times `shifts` added to their numbers."""
    numbers = shifts * level
    numbers += cases.numbers
    return cases.with_numbers(numbers)


def fit(cases: Cases, people: Floats, counted: Mask) -> QuantileMaps:
    """Full repair toward the median of the counted groups. `cases` are in their groups' order."""
    edges = edges_of(cases.groups, cases.n_groups)
    knots = []
    for row, values in enumerate(cases.numbers):
        weights = people if cases.blank is None else people * ~cases.blank[row]
        spreads = [_distribution(values[a:b], weights[a:b]) for a, b in pairwise(edges)]
        voters = [s for s, counts in zip(spreads, counted, strict=True) if counts and s]
        knots.append(_knots(spreads, voters) if voters else (None,) * len(spreads))
    return QuantileMaps(level=1, knots=tuple(knots))


def _distribution(values: Floats, weights: Floats) -> Distribution | None:
    distinct, place = np.unique(values, return_inverse=True)
    counts = np.bincount(place, weights, len(distinct))
    held = counts > 0
    return (distinct[held], counts[held].cumsum() / counts.sum()) if held.any() else None


def _ranked(values: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """A group's values at its knots, and their ranks. People who tie share their middle rank."""
    ranks = shares - (shares - np.concatenate([[0], shares[:-1]])) / 2 - 1e-12
    if len(values) <= MOST_KNOTS:
        return values, ranks
    kept = np.searchsorted(shares, _KNOT_SHARES)
    kept = np.bincount(kept.clip(0, len(values) - 1)).nonzero()[0]
    return values[kept], ranks[kept]


def _quantiles(values: Floats, up_to: Floats, ranks: Floats) -> Floats:
    """A distribution's values at some rising ranks, by searching for whichever are fewer."""
    if len(ranks) < 2 * len(values):
        return values[up_to[:-1].searchsorted(ranks)]
    ends = np.concatenate([[0], ranks.searchsorted(up_to[:-1], "right"), [len(ranks)]])
    return values.repeat(ends[1:] - ends[:-1])


def _median_quantiles(voters: list[Distribution], ranks: Floats) -> Floats:
    """The median of the voters' quantiles at some rising ranks."""
    quantiles, middle = np.array([_quantiles(*v, ranks) for v in voters]).T.copy(), len(voters) // 2
    quantiles.sort(axis=1)
    return (quantiles[:, middle] + quantiles[:, -1 - middle]) / 2


def _knots(
    spreads: list[Distribution | None], voters: list[Distribution]
) -> tuple[Knots | None, ...]:
    """Each group's knots for one number."""
    own = [spread and _ranked(*spread) for spread in spreads]
    ranks = np.unique(np.concatenate([some[1] for some in own if some]))
    parts = np.split(ranks, range(AT_A_TIME, len(ranks), AT_A_TIME))
    targets = np.concatenate([_median_quantiles(voters, part) for part in parts])
    return tuple(
        some and Knots(values=some[0], shifts=targets[ranks.searchsorted(some[1])] - some[0])
        for some in own
    )


def sweep(fold: Fold) -> Iterator[Setting]:
    """Repair the numbers by a growing share, and retrain at each level."""
    if not fold.encoding.numbers:
        raise InputError("It repairs numbers, and every factor here is a category.")
    yield fold.baseline()
    maps = fit(fold.training, fold.train.people, fold.problem.counted)
    shifts, learner = maps.shifts(fold.cases), fold.learner()
    training_shifts = shifts.take(fold.train.at, axis=1)
    for level in levels():
        scorer = learner.fit(shifted(fold.training, training_shifts, level), fold.train, level)
        repaired = shifted(fold.cases, shifts, level)
        yield fold.setting("", level, scorer, maps.changed(level=level), repaired)


METHOD = Method(
    "disparate-impact",
    "Disparate-impact remover",
    "Moves each group's numbers toward a common spread, keeping people's order within their "
    "group, then retrains the model.",
    sweep,
    group_aware=True,
    default=True,
    kinds=ANY_OUTCOME,
)
