"""Weighted least squares on sparse columns, with one category absorbed as fixed effects."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.core.arrays import Floats, Ints, totals
from engine.core.work import checkpoint, spread
from engine.measures.adjusted.matrix import ModelMatrix, gram
from engine.measures.adjusted.terms import ModelTerm, indicators
from engine.measures.profiles import Profiles

_REDUNDANT = 1e-9
_EXACT_LEVERAGE_BELOW = 60
"""Rows a column, beyond which each row's leverage is too small to be worth computing."""
_BAND = 256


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

    def __init__(
        self,
        terms: Sequence[ModelTerm],
        strata: Ints,
        weights: Floats,
        alike: Profiles | None = None,
    ) -> None:
        """People who are `alike` share their stratum, and their row of every term."""
        self.terms, self.strata, self.weights = tuple(terms), strata, weights
        self.matrix = matrix = ModelMatrix(terms, len(strata), alike)
        count = int(strata.max()) + 1
        self._totals = totals(strata, weights, count)
        self._averager = indicators(strata, count, weights / self._totals[strata]).T.tocsr()
        own, each = matrix.of_rows(strata), matrix.by_row(weights)
        self._means = indicators(own, count, each / self._totals[own]).T.tocsr() @ matrix.rows
        whole = gram(matrix.rows, each)
        within = whole - gram(self._means, self._totals)
        self.inverse, lost = pseudo_inverse(within, whole.diagonal())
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
        slopes = self.inverse @ (self.matrix.rows.T @ self.matrix.by_row(weighted))
        return slopes, self._averager @ values - self._means @ slopes

    def fitted(self, values: Floats) -> Floats:
        slopes, effects = self.solve(values)
        fitted = self.matrix.times(slopes)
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

        rows, strata = self.matrix.rows, self.matrix.of_rows(self.strata)

        def from_columns(start: int) -> Floats:
            part = slice(start, start + 1024)
            centred = rows[part].toarray() - self._means[strata[part]].toarray()
            return sum(
                np.einsum("ij,ij->i", centred[:, :end] @ upper[:end, at:end], centred[:, at:end])
                for at, end in pairwise([*range(0, len(upper), _BAND), len(upper)])
            ) + np.zeros(len(centred))

        rest = np.concatenate(list(spread(from_columns, range(0, len(strata), 1024))))
        return np.minimum(own + self.weights * self.matrix.by_person(rest), 1)
