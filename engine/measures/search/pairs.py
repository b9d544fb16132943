"""Candidate neighbours, and cutting them down to the nearest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, Sparse

TIE = 1e-9
"""Distances this close are equal. Otherwise a change of units would break ties."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each entry says that `people` people of `profile` lie at `distance` from `asker`."""

    asker: Ints
    profile: Ints
    people: Ints
    distance: Floats

    def __len__(self) -> int:
        return len(self.asker)

    def take(self, which: Ints | Mask) -> Self:
        return type(self)(*(values[which] for values in vars(self).values()))

    def renumbered(self, askers: Ints) -> Self:
        return type(self)(askers[self.asker], self.profile, self.people, self.distance)

    def without(self, askers: Ints) -> Self:
        return self.take(np.isin(self.asker, askers, invert=True)) if len(askers) else self

    def in_order(self) -> Self:
        """Sorted by asker, nearest first."""
        order = np.argsort(self.distance)
        askers = self.asker[order].astype(np.min_scalar_type(self.asker.max(initial=0)))
        return self.take(order[np.argsort(askers, kind="stable")])

    def radius(self, k: int, askers: int) -> Floats:
        """The distance to each asker's k-th person, infinite if there are fewer.

        Each asker's entries must be together, nearest first.
        """
        radius = np.full(askers, np.inf)
        first = np.flatnonzero(np.diff(self.asker, prepend=-1))
        before = np.cumsum(self.people) - self.people
        before -= np.repeat(before[first], np.diff(first, append=len(self)))
        kth = np.flatnonzero((before < k) & (before + self.people >= k))
        radius[self.asker[kth]] = self.distance[kth]
        return radius

    def within(self, radius: Floats) -> Self:
        return self.take(self.distance <= radius[self.asker] + TIE)

    def shares(self, k: int, askers: int) -> Floats:
        """The weight of each person among their asker's k nearest; an asker's sum to 1.

        Those tied at the k-th distance share what the nearer ones leave. Entries must be as
        `radius` needs them, with none beyond it.
        """
        tied = self.distance >= self.radius(k, askers)[self.asker] - TIE
        nearer = np.bincount(self.asker, self.people * ~tied, askers)
        sharing = np.bincount(self.asker, self.people * tied, askers)
        each = (k - nearer) / np.maximum(sharing, 1)
        return np.where(tied, each[self.asker], 1) / np.minimum(nearer + sharing, k)[self.asker]

    def links(self, k: int, askers: Ints) -> "Links":
        """The `shares`, with the askers given these numbers."""
        ends = (x.astype(np.int32) for x in (askers[self.asker], self.profile))
        return Links(next(ends), next(ends), self.shares(k, len(askers)))


class Links(NamedTuple):
    """Each entry gives the weight that each person of a profile has among an asker's nearest."""

    asker: Ints
    profile: Ints
    share: Floats


def weights_of(parts: Sequence[Links], shape: tuple[int, int]) -> Sparse:
    """Gather links as a matrix, with a row an asker and a column a profile."""
    from scipy.sparse import csr_array

    columns = zip(zip(*parts, strict=True), (np.int32, np.int32, float), strict=True)
    asker, profile, share = (np.concatenate(values, dtype=kind) for values, kind in columns)
    return csr_array((share, (asker, profile)), shape=shape)


def joined(parts: Sequence[Pairs]) -> Pairs:
    """Concatenate several sets of pairs."""
    if len(parts) == 1:
        return parts[0]
    none = np.empty(0, np.int32)
    return Pairs(
        np.concatenate([none, *(part.asker for part in parts)]),
        np.concatenate([none, *(part.profile for part in parts)]),
        np.concatenate([none, *(part.people for part in parts)]),
        np.concatenate([np.empty(0), *(part.distance for part in parts)]),
    )
