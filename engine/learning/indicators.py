"""The 0/1 columns of coded features, kept as codes so that products with them are look-ups."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np

from engine.core.arrays import Floats, Ints, Sparse, totals
from engine.core.once import once

MOST_COMBINED = 1500
"""Neighbouring columns are read as one code, while it has no more values than this."""
MOST_PAIRED = 128
"""The same for codes that are then crossed with each other."""
WORTH_A_MATRIX = 6
"""People who have been added up this often will be many more times."""


def one_hot(codes: Sequence[Ints], sizes: Sequence[int]) -> Sparse:
    """One-hot encode columns of codes as a sparse matrix, a row a person."""
    from scipy.sparse import csr_array

    columns = np.stack(codes, axis=1, dtype=np.int32)
    columns += np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    starts = np.arange(0, columns.size + 1, len(sizes), dtype=np.int32)
    return csr_array((np.ones(columns.size), columns.ravel(), starts), (len(columns), sum(sizes)))


def flat(codes: Sequence[Ints], shape: Sequence[int]) -> Ints:
    """Places in a flattened table. Several times quicker than `ravel_multi_index`."""
    at = codes[0]
    for more, size in zip(codes[1:], shape[1:], strict=True):
        at = at * size + more
    return at


@lru_cache(64)
def _combinations(sizes: tuple[int, ...]) -> Floats:
    """The indicators of every combination of some columns' values, a column a combination."""
    codes = np.indices(sizes).reshape(len(sizes), -1)
    return np.vstack([np.eye(size)[:, row] for size, row in zip(sizes, codes, strict=True)])


@dataclass(frozen=True, eq=False)
class _Bundle:
    """Neighbouring columns as one code."""

    span: slice
    """Its indicators' places among all."""
    codes: Ints
    size: int
    table: Floats | None
    """Of [indicator, code]. A lone column needs none."""

    def by_code(self, values: Floats) -> Floats:
        """Add up values, whose last axis runs over the indicators, for each code."""
        return values if self.table is None else values @ self.table

    def by_indicator(self, values: Floats) -> Floats:
        """Add up values, whose first axis runs over the codes, for each indicator."""
        return values if self.table is None else self.table @ values


class Indicators:
    """A matrix with a row a person, and a 0/1 column for each value of each coded column."""

    def __init__(self, codes: Sequence[Ints], sizes: Sequence[int]) -> None:
        self._codes, self._sizes, self.width = codes, tuple(sizes), sum(sizes)
        self._bundles = list(self._bundled(MOST_COMBINED))
        self._ends = np.cumsum([0, *(bundle.size for bundle in self._bundles)]).tolist()
        self._totalled = 0

    def _bundled(self, most: int) -> Iterator[_Bundle]:
        sizes, first, start = self._sizes, 0, 0
        for end in range(1, len(sizes) + 1):
            if end == len(sizes) or math.prod(sizes[first : end + 1]) > most:
                some = sizes[first:end]
                yield _Bundle(
                    span=slice(start, start + sum(some)),
                    codes=flat(self._codes[first:end], some).astype(np.intp, copy=False),
                    size=math.prod(some),
                    table=_combinations(some) if some[1:] else None,
                )
                first, start = end, start + sum(some)

    def toarray(self) -> Floats:
        return one_hot(self._codes, self._sizes).toarray()

    def scores(self, points: Floats) -> Floats:
        """Each person's sum of points. The last axis of `points` runs over the indicators."""
        parts = (b.by_code(points[..., b.span]).take(b.codes, axis=-1) for b in self._bundles)
        scores = next(parts)
        for part in parts:
            scores += part
        return scores

    def _one_hot(self) -> Sparse:
        return one_hot([b.codes for b in self._bundles], [b.size for b in self._bundles])

    @once
    def _members(self) -> Sparse:
        """A row for each code of each bundle, with 1 for each of its people."""
        return self._one_hot().T.tocsr()

    def _by_indicator(self, sums: Floats) -> list[Floats]:
        spans = zip(self._bundles, pairwise(self._ends), strict=True)
        return [bundle.by_indicator(sums[start:end]) for bundle, (start, end) in spans]

    def totals(self, values: Floats) -> list[Floats]:
        """Each indicator's sum of some values, one a person, in pieces to be joined."""
        self._totalled += 1
        # Both ways add in the same order. The second is far quicker, once its matrix is built.
        if self._totalled <= WORTH_A_MATRIX:
            return [b.by_indicator(totals(b.codes, values, b.size)) for b in self._bundles]
        return self._by_indicator(self._members @ values)

    def crossed(self, values: Floats) -> Floats:
        """The sums of [indicator, row of `values`]."""
        # Person by person, so that each one's values are read once for all the bundles.
        return np.vstack(self._by_indicator(self._one_hot().T @ values.T))

    def products(self, weights: Floats) -> Floats:
        """Each pair of indicators' weighted sum of products."""
        bundles = list(self._bundled(MOST_PAIRED)) if self._bundles[1:] else self._bundles
        products = np.empty((self.width, self.width))
        for one in bundles:
            sums = totals(one.codes, weights, one.size)
            own = np.diag(sums) if one.table is None else (one.table * sums) @ one.table.T
            products[one.span, one.span] = own
        for one, other in combinations(bundles, 2):
            shape = one.size, other.size
            sums = totals(flat([one.codes, other.codes], shape), weights, math.prod(shape))
            block = other.by_indicator(one.by_indicator(sums.reshape(shape)).T)
            products[other.span, one.span], products[one.span, other.span] = block, block.T
        return products
