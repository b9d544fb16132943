"""Array types, sums and ratios over coded arrays, the sigmoid and the softmax."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.core.work import checkpoint

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Sparse = csr_array
else:
    Sparse = Any  # so that annotations do not import scipy at launch

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Coded = tuple[Ints | Mask, int]
"""Codes, one a person, and how many values they take. A person with code -1 is not counted."""

_BLOCK = 1 << 16


def totals(codes: Ints, values: Floats | Mask | None, size: int) -> Floats:
    """The sum of `values`, or else the count, under each code from 0 to `size` less one."""
    return np.bincount(codes, values, size).astype(float, copy=False)


def edges_of(codes: Ints, size: int) -> Ints:
    """Where each code from 0 to `size` less one begins, and the last ends. `codes` are sorted."""
    return np.searchsorted(codes, np.arange(size + 1))


def search_runs(keys: Ints, edges: Ints, runs: Ints, wanted: Ints) -> Ints:
    """`keys.searchsorted(wanted)`, given the run of keys that each falls in. Most hold one key."""
    first = edges[runs]
    sizes = edges[runs + 1] - first
    found = first + (sizes > 0) * (keys.take(first, mode="clip") < wanted)
    found[sizes > 1] = keys.searchsorted(wanted[sizes > 1])
    return found


def divide(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """NaN where there is no denominator: such a figure is undefined, never 0."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def sigmoid(scores: Floats) -> Floats:
    """The logistic function, from log odds to probabilities. Quicker than scipy's `expit`."""
    chances = np.asarray(np.negative(scores))
    most = 700 if chances.itemsize > 4 else 80
    chances.clip(-most, most, out=chances)
    np.exp(chances, out=chances)
    chances += 1
    return np.divide(1, chances, out=chances)


def softplus(scores: Floats) -> Floats:
    """log(1 + exp(scores)) without overflow: the logistic loss when the outcome is 0."""
    return np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))


def softmax(scores: Floats) -> Floats:
    """The softmax down each column, in place. A floor keeps out subnormals, which are slow."""
    scores -= scores.max(axis=0)
    np.maximum(scores, -30, out=scores)
    np.exp(scores, out=scores)
    scores *= 1 / scores.sum(axis=0)
    return scores


def crosstab(columns: Sequence[Coded], amounts: Floats | None = None) -> Floats:
    """The people, or the sum of `amounts`, in each cell of the columns' cross-table."""
    shape = [size + 1 for _, size in columns]
    cells = math.prod(shape)
    shift = sum(math.prod(shape[at + 1 :]) for at in range(len(shape)))
    sums = np.zeros(cells)
    # Blocks stay in the processor's cache, and need no index as long as the file.
    block = max(_BLOCK, 2 * cells)
    for start in range(0, len(columns[0][0]), block):
        checkpoint()
        part = slice(start, start + block)
        index = columns[0][0][part].astype(np.intp)
        for codes, size in columns[1:]:
            index *= size + 1
            index += codes[part]
        index += shift
        sums += np.bincount(index, None if amounts is None else amounts[part], cells)
    return sums.reshape(shape)[(slice(1, None),) * len(shape)]
