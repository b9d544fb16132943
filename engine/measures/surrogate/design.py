"""A surrogate model's design matrix: linear splines for numbers, indicators for categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.core.arrays import Floats, Ints, totals
from engine.data.columns import Categories, Column, Numbers
from engine.measures.profiles import profiles

_FEW = 24
"""A category with more values has a table of effects, not a column for each value."""
_KNOTS = (0.02, 0.12, 0.3, 0.5, 0.7, 0.88, 0.98)
_FINE, _COARSE = 48, 6
_FREE, _LEVEL, _BEND = 0.01, 0.1, 1.0
"""Penalties: next to none on a slope, little on a category's level, more on a bend."""


@dataclass(frozen=True, eq=False)
class Bins:
    """Each person's bin, and the number of bins."""

    codes: Ints
    size: int


@dataclass(frozen=True, eq=False)
class SplineDesign:
    """Some people, encoded. Each feature also has fine and coarse bins, for tables of effects."""

    matrix: Floats
    """A row a coordinate, a column a person. The first row is all ones."""
    owner: Ints
    """The feature that each coordinate belongs to; -1 for the first."""
    penalty: Floats
    fine: tuple[Bins, ...]
    coarse: tuple[Bins, ...]
    many_valued: tuple[int, ...]
    profile: Ints | None = None
    """If many people are alike in every feature, a number that only those alike share."""

    def __len__(self) -> int:
        return self.matrix.shape[1]

    def take(self, people: Ints) -> Self:
        fine, coarse = (
            tuple(Bins(b.codes[people], b.size) for b in bins) for bins in (self.fine, self.coarse)
        )
        matrix = self.matrix.take(people, 1)
        profile = None if self.profile is None else self.profile[people]
        return replace(self, matrix=matrix, fine=fine, coarse=coarse, profile=profile)

    def merged(self, target: Floats, weights: Floats) -> tuple[Self, Floats, Floats]:
        """The same fit's inputs, with people who are alike as one who has their mean target."""
        if self.profile is None:
            return self, target, weights
        kinds = profiles([self.profile], len(self))
        total, good = (totals(kinds.of, x, len(kinds)) for x in (weights, weights * target))
        return self.take(kinds.example), good / total, total

    def joined(self, other: Self) -> Self:
        """These features, then the other's, which must be categories."""
        count, codes = len(self.fine), [bins.codes for bins in other.fine]
        return type(self)(
            np.vstack([self.matrix, other.matrix[1:]]),
            np.append(self.owner, other.owner[1:] + count),
            np.append(self.penalty, other.penalty[1:]),
            self.fine + other.fine,
            self.coarse + other.coarse,
            self.many_valued + tuple(at + count for at in other.many_valued),
            None if self.profile is None else profiles([self.profile, *codes], len(self)).of,
        )

    def bins(self, features: tuple[int, ...]) -> Bins:
        """One feature's fine bins, or the crossing of two features' coarse ones."""
        if len(features) == 1:
            return self.fine[features[0]]
        a, b = (self.coarse[at] for at in features)
        return Bins(a.codes * b.size + b.codes, a.size * b.size)


Coordinates = list[tuple[Floats, float]]


class _Number:
    def __init__(self, column: Numbers, bends: int) -> None:
        seen = np.sort(column.values[np.isfinite(column.values)])
        self.blanks = len(seen) < len(column.values)
        seen = seen if len(seen) else np.zeros(1)
        self.low, self.range = seen[0], np.ptp(seen) or 1.0
        self.high, scaled = seen[-1], (seen - self.low) / self.range
        self.centre, self.deviation = scaled.mean(), scaled.std() or 1.0
        self.knots = _quantiles(seen, np.array(_KNOTS if bends > 2 else _KNOTS[::3]))[: bends + 1]
        if len(self.knots) <= bends / 2:  # mostly one value, as with a bonus that few get
            spread = _quantiles(np.unique(seen), np.linspace(0, 0.9, bends + 1 - len(self.knots)))
            self.knots = np.union1d(self.knots, spread)
        self.cuts = [_quantiles(seen, np.arange(1, n) / n) for n in (_FINE, _COARSE)]
        self.many_valued = False

    def encode(self, column: Column) -> tuple[Coordinates, Bins, Bins]:
        assert isinstance(column, Numbers)
        known = np.isfinite(column.values)
        values = np.clip(np.where(known, column.values, self.low), self.low, self.high)
        line = known * ((values - self.low) / self.range - self.centre) / self.deviation
        rows = [(line, _FREE)]
        for low, high in zip(self.knots[:-1], self.knots[1:], strict=True):
            rows.append((np.clip((values - low) / (high - low), 0, 1), _BEND))
        if self.blanks:
            rows.append((~known, _LEVEL))
        fine, coarse = (
            Bins(np.where(known, np.searchsorted(cuts, values) + 1, 0), len(cuts) + 2)
            for cuts in self.cuts
        )
        return rows, fine, coarse


class _Category:
    def __init__(self, column: Categories, few: int) -> None:
        counts = np.bincount(np.add(column.codes, 1, dtype=np.intp), None, len(column.labels) + 1)
        self.common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        self.many_valued = len(self.common) > few
        self.coarse = np.zeros(len(counts), np.intp)
        self.coarse[self.common[:_FEW]] = np.arange(len(self.common[:_FEW])) + 1

    def encode(self, column: Column) -> tuple[Coordinates, Bins, Bins]:
        assert isinstance(column, Categories)
        codes = np.add(column.codes, 1, dtype=np.intp)
        rows = [] if self.many_valued else [(codes == code, _LEVEL) for code in self.common]
        coarse = Bins(self.coarse[codes], int(self.coarse.max()) + 1)
        return rows, Bins(codes, len(self.coarse)), coarse


class Encoder:
    """Learns knots and bins from some people, and then encodes anyone."""

    def __init__(self, columns: Sequence[Column]) -> None:
        bends = 6 if len(columns) <= 20 else 2 if len(columns) <= 100 else 0
        few = _FEW if len(columns) <= 40 else 2
        self._parts = [
            _Number(c, bends) if isinstance(c, Numbers) else _Category(c, few) for c in columns
        ]

    def encode(self, columns: Sequence[Column], people: int) -> SplineDesign:
        rows, owner, penalty = [np.ones(people, np.float32)], [-1], [_FREE]
        fine, coarse = [], []
        for at, (part, column) in enumerate(zip(self._parts, columns, strict=True)):
            coordinates, small, large = part.encode(column)
            rows += [values.astype(np.float32) for values, _ in coordinates]
            penalty += [cost for _, cost in coordinates]
            owner += [at] * len(coordinates)
            fine.append(small)
            coarse.append(large)
        many = tuple(at for at, part in enumerate(self._parts) if part.many_valued)
        return SplineDesign(
            np.array(rows), np.array(owner), np.array(penalty), tuple(fine), tuple(coarse), many
        )


def _quantiles(ordered: Floats, shares: Floats) -> Floats:
    """Values that people really have, so that a change of units moves nobody across one."""
    return np.unique(ordered[(shares * (len(ordered) - 1)).astype(np.intp)])
