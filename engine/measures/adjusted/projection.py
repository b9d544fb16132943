"""Weighted least squares on sparse columns, with one category absorbed as fixed effects."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.core.arrays import Floats, Ints, Sparse, totals
from engine.core.work import checkpoint, spread
from engine.measures.adjusted.terms import ModelTerm, indicators

_REDUNDANT = 1e-9
_EXACT_LEVERAGE_BELOW = 60
"""Rows a column, beyond which each row's leverage is too small to be worth computing."""
_BAND = 256
_BLOCK = 1 << 16
_DENSE_CELLS = 1 << 19


def side_by_side(terms: Sequence[ModelTerm], rows: int) -> Sparse:
    """The terms' columns, a row a person. Several times quicker than `hstack`."""
    from scipy.sparse import csr_array

    # Each term gets as many slots in every row as its fullest row needs.
    slots = np.cumsum([0, *(np.diff(term.table.indptr).max() for term in terms)])
    whole = np.int32 if rows * int(slots[-1]) < 2**31 else np.int64
    data, columns, start = np.empty((rows, slots[-1])), np.empty((rows, slots[-1]), whole), 0
    for term, (first, end) in zip(terms, pairwise(slots), strict=True):
        checkpoint()
        table = term.table
        filled = np.arange(end - first) < np.diff(table.indptr)[:, None]
        for out, entries in ((data, table.data), (columns, table.indices + start)):
            padded = np.zeros(filled.shape, out.dtype)
            padded[filled] = entries
            out[:, first:end] = padded if term.codes is None else padded.take(term.codes, axis=0)
        start += table.shape[1]
    ends = (np.arange(rows + 1) * slots[-1]).astype(whole)
    matrix = csr_array((data.ravel(), columns.ravel(), ends), shape=(rows, start))
    matrix.eliminate_zeros()
    return matrix


def gram(matrix: Sparse, weights: Floats, precision: type[np.floating] = np.float64) -> Floats:
    """X'WX, summed over blocks of rows."""
    from scipy.sparse import csr_array

    matrix, (rows, columns) = csr_array(matrix), matrix.shape
    dense = matrix.nnz * 12 > rows * columns
    step = max(_DENSE_CELLS // max(columns, 1), 2048) if dense else _BLOCK

    def product(start: int) -> Floats:
        ends = matrix.indptr[start : start + step + 1]
        entries = slice(ends[0], ends[-1])
        roots = np.repeat(np.sqrt(weights[start : start + step]), np.diff(ends))
        values = (matrix.data[entries] * roots).astype(precision, copy=False)
        shape = len(ends) - 1, columns
        part = csr_array((values, matrix.indices[entries], ends - ends[0]), shape=shape)
        if not dense:
            return (part.T.tocsr() @ part).toarray()
        return (part := part.toarray()).T @ part

    total = np.zeros((columns, columns))
    for block in spread(product, range(0, rows, step)):
        total += block
    return total


def pseudo_inverse(square: Floats, scale: Floats) -> tuple[Floats, Floats]:
    """A generalised inverse, and the directions in which `square` is nothing beside `scale`."""
    unit = 1 / np.sqrt(np.where(scale > 0, scale, 1))
    scaled = square * np.outer(unit, unit)
    with suppress(np.linalg.LinAlgError):
        # This succeeds just when no direction is lost, and is far quicker than finding them.
        np.linalg.cholesky(scaled - _REDUNDANT * np.eye(len(unit)))
        return np.linalg.inv(scaled) * np.outer(unit, unit), np.empty((len(unit), 0))
    sizes, directions = np.linalg.eigh(scaled)
    kept, directions = sizes > _REDUNDANT, directions * unit[:, None]
    return directions[:, kept] / sizes[kept] @ directions[:, kept].T, directions[:, ~kept]


class Projection:
    """Columns may be redundant. `strata` numbers the absorbed category from 0, with no gaps."""

    def __init__(self, terms: Sequence[ModelTerm], strata: Ints, weights: Floats) -> None:
        self.terms, self.strata, self.weights = tuple(terms), strata, weights
        self.matrix = side_by_side(terms, len(strata))
        count = int(strata.max()) + 1
        self._totals = totals(strata, weights, count)
        self._averager = indicators(strata, count, weights / self._totals[strata]).T.tocsr()
        self._means = self._averager @ self.matrix
        whole = gram(self.matrix, weights)
        self.gram = whole - gram(self._means, self._totals)
        self.inverse, lost = pseudo_inverse(self.gram, whole.diagonal())
        self._columns = len(whole) - lost.shape[1]
        self.rank = count + self._columns
        ends = np.cumsum([0, *(term.table.shape[1] for term in terms)])
        self.spans = [slice(a, b) for a, b in pairwise(ends)]

    def centred(self, values: Floats) -> Floats:
        """Less the mean of each row's stratum."""
        means = (self._averager @ values).take(self.strata, axis=0)
        return np.subtract(values, means, out=means)

    def solve(self, values: Floats) -> tuple[Floats, Floats]:
        """The columns' coefficients and the strata's effects, for one column of values or many."""
        checkpoint()
        weighted = self.centred(values)
        np.multiply(weighted.T, self.weights, out=weighted.T)
        slopes = self.inverse @ (self.matrix.T @ weighted)
        return slopes, self._averager @ values - self._means @ slopes

    def fitted(self, values: Floats) -> Floats:
        slopes, effects = self.solve(values)
        fitted = self.matrix @ slopes
        fitted += effects.take(self.strata, axis=0)
        return fitted

    @cached_property
    def leverage(self) -> Floats:
        """How far the fit follows each row's own value, from 0 to 1."""
        own = self.weights / self._totals[self.strata]
        if len(own) - len(self._totals) > _EXACT_LEVERAGE_BELOW * self._columns:
            return own + (1 - own) * self._columns / (len(own) - len(self._totals))

        # The inverse is symmetric, so half of it will do.
        upper = np.triu(self.inverse) + np.triu(self.inverse, 1)

        def from_columns(start: int) -> Floats:
            part = slice(start, start + 1024)
            centred = self.matrix[part].toarray() - self._means[self.strata[part]].toarray()
            return sum(
                np.einsum("ij,ij->i", centred[:, :end] @ upper[:end, at:end], centred[:, at:end])
                for at, end in pairwise([*range(0, len(upper), _BAND), len(upper)])
            ) + np.zeros(len(centred))

        rest = np.concatenate(list(spread(from_columns, range(0, len(own), 1024))))
        return np.minimum(own + self.weights * rest, 1)
