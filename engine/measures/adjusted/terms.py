"""Factors as sparse columns: a linear spline for a number, and an indicator for each category."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, Sparse, totals
from engine.data.columns import Categories, Column, values_of
from engine.measures.profiles import profiles

MOST_LEVELS = 400
"""Values of a category that get a column. The category with the most is absorbed, and has all."""
_MOST_KNOTS, _MOST_CROSSED_LEVELS, _MOST_SATURATED = 16, 16, 32
_BEND, _LEVEL, _CROSSED, _FREE = 0.5, 0.25, 0.25, 0.002
"""Ridge penalties of the logistic fit."""


@dataclass(frozen=True, eq=False)
class ModelTerm:
    """The columns of one factor, or of two crossed. `owners` numbers those factors."""

    owners: tuple[int, ...]
    table: Sparse
    """A row for each of the `codes` or, without them, for each person."""
    penalty: Floats
    codes: Ints | None = None

    def matrix(self) -> Sparse:
        """A row a person."""
        return self.table if self.codes is None else self.table[self.codes]

    def take(self, people: Ints) -> Self:
        if self.codes is None:
            return replace(self, table=self.table[people])
        return replace(self, codes=self.codes[people])

    def times(self, slopes: Floats) -> Floats:
        return self.table @ slopes if self.codes is None else (self.table @ slopes)[self.codes]


def indicators(codes: Ints, size: int, values: Floats | None = None) -> Sparse:
    """A row a person, with 1 or their value under their code. A code of -1 leaves the row empty."""
    from scipy.sparse import csr_array

    kept = codes >= 0
    starts = np.zeros(len(codes) + 1, np.int32)
    np.cumsum(kept, out=starts[1:])
    data = np.ones(starts[-1]) if values is None else values[kept]
    return csr_array((data, codes[kept].astype(np.int32), starts), shape=(len(codes), size))


def hats(values: Floats, knots: Floats) -> Sparse:
    """The linear B-spline basis, and a last column for blanks."""
    from scipy.sparse import csr_array

    blank = np.isnan(values)
    place = np.where(blank, len(knots), np.interp(values, knots, np.arange(len(knots))))
    left = np.minimum(place.astype(np.int32), len(knots) - 1)
    data = np.column_stack([1 - (place - left), place - left]).ravel()
    columns = np.column_stack([left, left + 1]).ravel()
    starts = np.arange(0, len(data) + 1, 2, dtype=np.int32)
    matrix = csr_array((data, columns, starts), shape=(len(values), len(knots) + 1))
    matrix.eliminate_zeros()
    return matrix


def plain_term(
    owners: tuple[int, ...], table: Sparse, penalty: float = _FREE, codes: Ints | None = None
) -> ModelTerm:
    return ModelTerm(owners, table, penalty * np.eye(table.shape[1]), codes)


class Factor:
    """A column with its distinct values numbered in order. Blanks take the last number."""

    def __init__(self, at: int, column: Column) -> None:
        self.at, self.name = at, column.name
        self.numeric = not isinstance(column, Categories)
        values = values_of(column)
        self.blank: Mask = values < 0 if isinstance(column, Categories) else ~np.isfinite(values)
        last = np.int32(len(column.labels)) if isinstance(column, Categories) else np.nan
        found = profiles([np.where(self.blank, last, values)], len(values))
        self.codes, self.counts, self.size = found.of.astype(np.int32), found.counts, len(found)
        self.distinct = values[found.example[~self.blank[found.example]]].astype(float)
        self.cuts: list[int] = []
        """The codes at which the outcome was found to jump."""

    def bins(self, count: int) -> Ints:
        """For each distinct value, its bin among about `count` of equal size; blanks are apart."""
        known = self.counts[: len(self.distinct)]
        middle = (np.cumsum(known) - known / 2) / max(known.sum(), 1)
        bins = np.append((middle * count).astype(int), count)[: self.size]
        return np.unique(bins, return_inverse=True)[1]

    def knots(self, count: int) -> Floats:
        """Values that people really have, so that a change of units changes nothing."""
        if len(self.distinct) <= min(2 * count - 2, _MOST_SATURATED):
            return self.distinct
        reached = np.cumsum(self.counts[: len(self.distinct)])
        # Halfway between quantiles of people and of values, as most may share one value.
        share = (reached / reached[-1] + np.linspace(0, 1, len(reached))) / 2
        inner = np.searchsorted(share, np.linspace(0, 1, count)[1:-1])
        return self.distinct[np.unique([0, *inner, len(reached) - 1])]

    def spline(self, count: int) -> ModelTerm:
        knots = self.knots(min(count, _MOST_KNOTS))
        widths, each = np.diff(knots), np.eye(len(knots), len(knots) + 1)
        rises = np.diff(each, axis=0)
        bends = np.diff(rises / widths[:, None], axis=0)
        bends *= np.minimum(widths[1:], widths[:-1])[:, None]
        penalty = _BEND * bends.T @ bends + _FREE * rises.T @ rises
        penalty[-1, -1] = _LEVEL
        # The commonest knot is the baseline: leaving it out keeps the matrix sparse.
        basis = hats(np.append(self.distinct, np.nan)[: self.size], knots)
        mass = basis.T @ self.counts
        kept = np.flatnonzero((mass > 0) & (np.arange(len(mass)) != mass[:-1].round(6).argmax()))
        return ModelTerm((self.at,), basis[:, kept], penalty[np.ix_(kept, kept)], self.codes)

    def step(self, cut: int) -> Sparse:
        """An indicator for the smaller side of a cut."""
        above = (self.codes >= cut) & ~self.blank
        side = above if above.mean() < 0.5 else ~above & ~self.blank
        return indicators(side.astype(np.int8) - 1, 1)

    def levels(self, least: float = 1) -> ModelTerm:
        """An indicator for each value that `least` people have, but for the commonest."""
        common = self._commonest[1 : MOST_LEVELS + 1]
        common = np.sort(common[self.counts[common] >= least])
        place = np.full(self.size, -1)
        place[common] = np.arange(len(common))
        return plain_term((self.at,), indicators(place, len(common)), _LEVEL, self.codes)

    @cached_property
    def _commonest(self) -> Ints:
        return np.argsort(-self.counts, kind="stable")

    def coarse(self) -> Ints:
        """Each person's cell, among a few, in which to look for interactions."""
        if self.numeric:
            tiers = np.searchsorted(sorted(self.cuts), np.arange(self.size), "right")
            return np.unique(self.bins(4) + tiers, return_inverse=True)[1][self.codes]
        place = np.full(self.size, min(self.size, _MOST_CROSSED_LEVELS) - 1)
        common = self._commonest[:_MOST_CROSSED_LEVELS]
        place[common] = np.arange(len(common))
        return place[self.codes]

    def margin(self, knots: int) -> Sparse:
        """A small basis to cross with another factor's. A jump may depend on that factor too."""
        from scipy.sparse import hstack

        if self.numeric:
            return hstack([self.spline(knots).matrix(), *map(self.step, self.cuts)], format="csr")
        cells = self.coarse()
        return indicators(cells - 1, max(int(cells.max()), 1))


def crossed(first: Factor, second: Factor, knots: int) -> ModelTerm:
    """The tensor product of two factors' small bases."""
    from scipy.sparse import csr_array

    a, b = first.margin(knots), second.margin(knots)
    owner = np.repeat(np.arange(a.shape[0]), np.diff(a.indptr))
    rows = b[owner]
    each = np.diff(rows.indptr)
    columns = np.repeat(a.indices, each) * b.shape[1] + rows.indices
    data = np.repeat(a.data, each) * rows.data, columns, rows.indptr[a.indptr]
    matrix = csr_array(data, shape=(a.shape[0], a.shape[1] * b.shape[1]))
    used = np.flatnonzero(totals(columns, None, matrix.shape[1]))
    return plain_term((first.at, second.at), matrix[:, used], _CROSSED)
