"""A quick look at every pocket, to pick the few that deserve the full test.

Each pocket also gets a share of the search's false-alarm budget. The shares never depend on who
is in which group, so however the labels are dealt, the chances of a false alarm add up to no
more than the budget.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, sigmoid
from engine.core.work import checkpoint
from engine.measures.subgroups.cuts import SMALLEST, Cuts

FEWEST = 5
"""A pocket needs this many of the group, and this many others."""
_DEPTHS = (0.3, 0.55, 0.15)
"""The budget's shares for pockets of one, two and three conditions."""
_EXTENDED = 40
"""How many of the likeliest pockets of two conditions are given a third."""
_KEPT = 60
_MOST_ODD = 4.5

Pocket = tuple[tuple[int, int], ...]
"""Its conditions, each as (column, condition)."""


@dataclass(frozen=True, eq=False)
class ScreenedGroup:
    """A group, with an entry for each person. Those of unknown group have no `known`."""

    inside: Mask
    known: Mask
    odds: Floats


@dataclass(frozen=True)
class CandidateSubgroup:
    """A pocket and group worth the full test, with its share of the false-alarm budget."""

    suspect: int
    pocket: Pocket
    share: float


@dataclass(frozen=True, eq=False)
class _Batch:
    pockets: Ints
    """Pockets × conditions × (column, condition)."""
    shares: Floats
    odd: Floats
    """How far the whole pocket's decisions fall short of what is expected, as a likelihood."""
    z: Floats
    """Pockets × suspects."""


def screen(
    cuts: Sequence[Cuts], suspects: Sequence[ScreenedGroup], errors: Floats, plain_errors: Floats
) -> tuple[list[CandidateSubgroup], int]:
    """The likeliest leads, and the number of pockets looked at.

    Half of the budget goes to pockets by how oddly they were treated as a whole, going by the
    `plain_errors` of a model without interactions: a group that is wronged drags its pocket down.
    """
    sums = _summands(suspects, errors, plain_errors)
    batches = [b for b in _every(cuts, sums) if len(b.shares)]
    if not batches:
        return [], 0
    budget = sum(float(b.shares.sum()) for b in batches)
    oddness = sum(float(b.shares @ b.odd) for b in batches)
    for b in batches:
        b.shares[:] *= (1 - _DEPTHS[2] * (len(cuts) > 2)) * (1 / budget + b.odd / oddness) / 2
    pairs = [b for b in batches if b.pockets.shape[1] == 2]
    seeds = dict.fromkeys(lead.pocket for lead in _best(pairs, _EXTENDED, np.inf))
    batches += [b for pocket in seeds for b in _extended(pocket, cuts, sums)]
    return _best(batches, _KEPT, 0), sum(len(b.shares) for b in batches)


def _summands(suspects: Sequence[ScreenedGroup], errors: Floats, plain_errors: Floats) -> Floats:
    """A row a person: three figures for the pocket, then six for each suspect."""
    sums = np.empty((len(errors), 3 + 6 * len(suspects)), np.float32)
    sums[:, :3] = np.transpose([np.ones(len(errors)), plain_errors, plain_errors**2])
    for start, suspect in zip(range(3, sums.shape[1], 6), suspects, strict=True):
        chance = sigmoid(suspect.odds) * suspect.known
        luck, weight = suspect.inside - chance, chance * (1 - chance)
        own = [suspect.inside, luck, luck * errors, weight, weight * errors, weight * errors**2]
        sums[:, start : start + 6] = np.array(own, np.float32).T
    return sums


def _totals(bins: Ints, size: int, sums: Floats) -> Floats:
    from scipy.sparse import csc_array

    checkpoint()
    ones, starts = np.ones(len(bins), np.float32), np.arange(len(bins) + 1, dtype=np.int32)
    return csc_array((ones, bins, starts), shape=(size, len(bins))) @ sums


def _every(cuts: Sequence[Cuts], sums: Floats) -> Iterator[_Batch]:
    for at, one in enumerate(cuts):
        totals = one.covers @ _totals(one.bins, one.size, sums)
        yield _judged(totals, _grid(cuts, at), _DEPTHS[0] / len(cuts))
    for (at, one), (other_at, other) in combinations(enumerate(cuts), 2):
        cells = _totals(one.bins * other.size + other.bins, one.size * other.size, sums)
        rows = (one.covers @ cells.reshape(one.size, -1)).reshape(-1, other.size, sums.shape[1])
        totals = (other.covers @ rows).reshape(-1, sums.shape[1])
        yield _judged(totals, _grid(cuts, at, other_at), _DEPTHS[1] / comb(len(cuts), 2))


def _extended(pocket: Pocket, cuts: Sequence[Cuts], sums: Floats) -> Iterator[_Batch]:
    """Pockets with a third condition, each charged as one of all such, looked at or not."""
    rows = np.flatnonzero(members(pocket, cuts))
    sums = sums[rows]
    ways = comb(len(cuts), 3) * np.prod([len(cuts[at].conditions) for at, _ in pocket])
    for at, third in enumerate(cuts):
        if at not in dict(pocket):
            last = _grid(cuts, at)
            pockets = np.hstack([np.broadcast_to(pocket, (len(last), 2, 2)), last])
            batch = _judged(third.covers @ _totals(third.bins[rows], third.size, sums), pockets, 1)
            batch.shares[:] = _DEPTHS[2] / (ways * len(last))
            yield batch


def members(pocket: Pocket, cuts: Sequence[Cuts]) -> Mask:
    """The people who meet all of a pocket's conditions."""
    return np.logical_and.reduce([cuts[at].inside(condition) for at, condition in pocket])


def _grid(cuts: Sequence[Cuts], *columns: int) -> Ints:
    conditions = (
        np.indices([len(cuts[at].conditions) for at in columns]).reshape(len(columns), -1).T
    )
    return np.stack([np.broadcast_to(columns, conditions.shape), conditions], axis=2)


def _judged(totals: Floats, pockets: Ints, share: float) -> _Batch:
    large = totals[:, 0] >= SMALLEST
    totals = totals[large].astype(float)
    people, error, square = totals[:, :3].T
    inside, luck, lucky_error, weight, first, second = (totals[:, 3 + n :: 6] for n in range(6))
    mean = first / np.maximum(weight, 1e-9)
    z = (lucky_error - luck * mean) / np.sqrt(np.maximum(second - first * mean, 0) + 0.05)
    z[(inside < FEWEST) | (people[:, None] - inside < FEWEST)] = 0
    odd = np.exp(np.clip(error / np.sqrt(square + 0.05), -_MOST_ODD, 0) ** 2 / 2)
    return _Batch(pockets[large], np.full(len(z), share / max(len(z), 1)), odd, z)


def _best(batches: Sequence[_Batch], most: int, limit: float) -> list[CandidateSubgroup]:
    """Each suspect's pockets with the lowest rough log p-value after adjustment, up to `limit`."""
    from scipy.special import log_ndtr

    if not batches:
        return []
    shares = np.concatenate([b.shares for b in batches])
    rough = (log_ndtr(np.vstack([b.z for b in batches])) - np.log(shares)[:, None]).round(3)
    starts = np.cumsum([0, *(len(b.shares) for b in batches)])
    order = np.argsort(rough, axis=0, kind="stable")[:most]
    chosen = sorted((rough[row, s], s, row) for s, rows in enumerate(order.T) for row in rows)
    leads = []
    for value, suspect, row in chosen[: most if limit else None]:
        if value < limit:
            at = int(np.searchsorted(starts, row, "right")) - 1
            pocket = tuple(sorted(map(tuple, batches[at].pockets[row - starts[at]].tolist())))
            leads.append(CandidateSubgroup(suspect, pocket, float(shares[row])))
    return leads
