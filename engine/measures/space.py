"""The distance between people.

Squared distance is a weighted sum over the features, in which each feature adds 2 on average
between two people picked at random:

- a number adds its squared difference in standard deviations;
- an ordered category is the number of its place in the order;
- any other category adds a fixed cost where it differs, so a yes/no column counts the same
  whether it is written as words or as 0 and 1.

A blank category is one more category. A blank number is as far from a known one as a random
person's would be, and equals another blank.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.errors import InputError
from engine.data.columns import Column, Numbers, values_of
from engine.measures.profiles import Profiles, profiles
from engine.spec.similarity import Similarity

_NARROW = 12
_TILE = 50_000
"""Values compared at once, so that they stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class MetricSpace:
    """Where each profile lies. `numbers` and `codes` have a row a feature, a column a profile."""

    profiles: Profiles
    numbers: Floats
    codes: Ints
    costs: Floats
    """What a difference in each row of `codes` adds to the squared distance."""
    reach: float
    """Peers are within this distance; only a difference in a must-match column exceeds it."""
    unit: float
    """The distance between people who differ by one standard deviation on every feature."""

    @cached_property
    def precision(self) -> type[np.floating]:
        """What a search may pick candidates in. Many finely graded numbers leave few near ties."""
        some = np.sort(self.numbers[:, :: len(self.profiles) // 200 + 1])
        fine = (np.diff(some) > 1e-3).sum(1) > 50
        return np.float32 if fine.sum() > 10 else np.float64

    def distances(self, these: Ints, those: Ints) -> Floats:
        """The distance within each pair of profiles."""
        squares = np.empty(len(these))
        step = _TILE // (len(self.numbers) + len(self.codes) + 1) + 1
        for start in range(0, len(these), step):
            a, b = these[start : start + step], those[start : start + step]
            (numbers, codes), (their_numbers, their_codes) = self._rows(a), self._rows(b)
            gaps, differ = numbers - their_numbers, codes != their_codes
            squares[start : start + step] = np.einsum("ij,ij->i", gaps, gaps) + differ @ self.costs
        return np.sqrt(squares)

    def _rows(self, some: Ints) -> tuple[Floats, Ints]:
        """A row for each profile. With many features, a copy laid out that way is worth keeping."""
        if len(self.numbers) + len(self.codes) <= _NARROW:
            return self.numbers.take(some, 1).T, self.codes.take(some, 1).T
        return self._by_profile[0].take(some, 0), self._by_profile[1].take(some, 0)

    @cached_property
    def _by_profile(self) -> tuple[Floats, Ints]:
        return np.ascontiguousarray(self.numbers.T), np.ascontiguousarray(self.codes.T)


def space_of(columns: Sequence[Column], similarity: Similarity) -> MetricSpace:
    """The space of some features and must-match columns. Features of weight 0 play no part."""
    if not columns:
        raise InputError("Choose the factors that people are judged on.")
    people = len(values_of(columns[0]))
    columns = sorted(columns, key=lambda column: column.name)
    exact = [c for c in columns if c.name in similarity.must_match]
    graded = [
        in_order(c, similarity)
        for c in columns
        if c.name not in similarity.must_match and similarity.weight(c.name) > 0
    ]
    graded = [c for c in graded if not all_differ(c)]
    found = profiles([*exact, *graded], people)

    numbers: list[Floats] = []
    codes: list[Ints] = []
    costs: list[float] = []
    total_weight = 0.0
    for column in graded:
        weight, column = similarity.weight(column.name), column.take(found.example)
        if isinstance(column, Numbers):
            axes = _axes(column.values, found.counts)
            numbers += [axis * weight**0.5 for axis in axes]
            total_weight += weight if axes else 0
        elif (differ := gini_simpson(column.codes, found.counts)) > 0:
            codes.append(_shuffled(column.codes))
            costs.append(2 * weight / differ)
            total_weight += weight
    reach = float(np.sqrt(sum(np.ptp(axis) ** 2 for axis in numbers) + sum(costs))) + 1
    if exact:
        codes.append(profiles([c.take(found.example) for c in exact], len(found)).of)
        costs.append((reach + 1) ** 2)
    return MetricSpace(
        found,
        np.array(numbers, float).reshape(len(numbers), len(found)),
        np.array(codes, np.int32).reshape(len(codes), len(found)),
        np.array(costs),
        reach,
        total_weight**0.5 or 1.0,
    )


def in_order(column: Column, similarity: Similarity) -> Column:
    """An ordered category as its place in the order, blank if it has none; others as they are."""
    order = dict(similarity.orders).get(column.name)
    if order is None or isinstance(column, Numbers):
        return column
    place = {label: float(at) for at, label in enumerate(order)}
    places = np.array([*(place.get(label, np.nan) for label in column.labels), np.nan])
    return Numbers(column.name, places[column.codes])


def standardised(values: Floats, weights: Floats | Ints | None = None) -> Floats:
    """Standard deviations from the mean; 0 for a blank, and throughout a constant column."""
    known = np.isfinite(values)
    counted = known if weights is None else known & (weights > 0)
    seen, shares = values[counted], None if weights is None else weights[counted]
    if not len(seen) or seen.min() == seen.max():
        return np.zeros(len(values))
    centred = np.where(known, values - np.average(seen, weights=shares), 0)
    centred /= np.abs(centred).max()  # so that no choice of units overflows the squares
    return centred / np.sqrt(np.average(centred[counted] ** 2, weights=shares))


def _axes(values: Floats, counts: Ints) -> list[Floats]:
    """The coordinates that a number needs: its value and whether it is blank, if they vary."""
    axes = [standardised(values, counts), (~np.isfinite(values)).astype(float)]
    return [axis for axis in axes if len(axis) and np.ptp(axis) > 0]


def all_differ(column: Column) -> bool:
    """Whether no two people share a category, so that it adds the same to every distance."""
    if isinstance(column, Numbers) or len(column.labels) < len(column.codes):
        return False
    return bool(column.counts().max(initial=0) <= 1 and (column.codes < 0).sum() <= 1)


def gini_simpson(codes: Ints, counts: Floats | Ints) -> float:
    """The Gini-Simpson index: the chance that two random people's categories differ."""
    shares = np.bincount(np.add(codes, 1, dtype=np.intp), counts) / (counts.sum() or 1)
    return 1 - float(shares @ shares) if len(codes) else 0.0


def _shuffled(codes: Ints) -> Ints:
    """Codes from 0 in a fixed scrambled order, so that labels which sort together get no edge."""
    return np.random.default_rng(0).permutation(int(codes.max()) + 2)[codes]
