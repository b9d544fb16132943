"""A model's sparse matrix, with one row for all the people who are alike in its factors."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.core.arrays import Floats, Ints, Sparse
from engine.core.work import checkpoint, spread
from engine.measures.adjusted.terms import ModelTerm, indicators
from engine.measures.profiles import Profiles

_BLOCK = 1 << 16
_DENSE_CELLS = 1 << 19


class ModelMatrix:
    """The terms' columns. With `alike`, `rows` has one for each profile, else for each person."""

    def __init__(self, terms: Sequence[ModelTerm], people: int, alike: Profiles | None) -> None:
        self._alike = alike
        if alike is not None:
            terms, people = [term.take(alike.example) for term in terms], len(alike)
        self.rows = side_by_side(terms, people)
        self.width: int = self.rows.shape[1]

    @cached_property
    def _adder(self) -> Sparse:
        assert self._alike is not None
        return indicators(self._alike.of, len(self._alike)).T.tocsr()

    def by_row(self, values: Floats) -> Floats:
        """Add up people's values for each row."""
        return values if self._alike is None else self._adder @ values

    def by_person(self, values: Floats) -> Floats:
        return values if self._alike is None else values.take(self._alike.of, axis=0)

    def of_rows(self, codes: Ints) -> Ints:
        """Each row's code, from people's codes that are the same for all who are alike."""
        return codes if self._alike is None else codes[self._alike.example]

    def times(self, slopes: Floats) -> Floats:
        """A value for each person."""
        return self.by_person(self.rows @ slopes)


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
