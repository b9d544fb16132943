"""Each person's nearest peers outside their own group. A blank group is not a group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, Sparse, search_runs
from engine.measures.neighbours import NeighbourGraph, PeerGraph
from engine.measures.profiles import profiles
from engine.measures.search.finder import NeighbourSearch
from engine.measures.search.pairs import weights_of
from engine.measures.search.pool import Pool
from engine.measures.search.sampling import BUDGET, search_within_budget
from engine.measures.search.shortlists import Shortlists
from engine.measures.space import MetricSpace

_LARGE = 0.25
"""A group with this share of the people gets a search tree without them; the rest share one."""


class GroupProfiles:
    """People who share a profile and a group, and so have the same peers."""

    def __init__(self, space: MetricSpace, groups: Ints) -> None:
        found = profiles([space.profiles.of, groups], len(groups))
        self.of, self.counts = found.of, found.counts
        self.profile = space.profiles.of[found.example]
        self.group = groups[found.example].astype(np.intp)
        self._width = int(self.group.max(initial=0)) + 2
        self._keys = self.profile * self._width + self.group
        self._first = np.append(0, np.bincount(self.profile).cumsum())

    def alongside(self, cells: Ints, profile: Ints) -> Ints:
        """The cell in which each cell's group has each profile; -1 if there is none."""
        keys = profile * self._width + self.group[cells]
        at = search_runs(self._keys, self._first, profile, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[at] == keys, at, -1)


@dataclass(frozen=True, eq=False)
class CrossGroupGraph(PeerGraph):
    """Everyone's k nearest neighbours in other groups. Each profile in each group is an asker."""

    groups: Ints
    cells: GroupProfiles

    @property
    def asker(self) -> Ints:
        return self.cells.of

    def may_pair(self, person: int, others: Ints) -> Mask:
        return (self.groups[others] >= 0) & (self.groups[others] != self.groups[person])

    def peers_mean(self, values: Floats | Mask) -> Floats:
        """The mean of `values` over each person's peers; NaN where not measured."""
        by_cell = np.bincount(self.asker, values) * (self.cells.group >= 0)
        means = self.weights @ np.bincount(self.cells.profile, by_cell) - self._own @ by_cell
        return np.where(self.measured, means, np.nan)[self.asker]

    def contrast(self, group: int, weights: Floats | None) -> Floats:
        """Each person's weight in the sum, over a group, of a value less the peers' mean of it."""
        inside = self.groups == group
        asking = inside * self.stands_for[self.asker] * (1 if weights is None else weights)
        used = (np.bincount(self.asker, asking) @ self.weights)[self.space.profiles.of]
        return np.where(inside, asking, -used * (self.groups >= 0))

    @cached_property
    def _own(self) -> Sparse:
        """The part of `weights` that would fall on a cell's own group, cell by cell."""
        from scipy.sparse import csr_array

        weights, size = self.weights, len(self.measured)
        # A peer's profile can hold the asker's group only if it holds several.
        edges = np.flatnonzero((np.bincount(self.cells.profile) > 1)[weights.indices])
        asker = weights.indptr.searchsorted(edges, "right") - 1
        own = self.cells.alongside(asker, weights.indices[edges].astype(np.intp))
        there = own >= 0
        return csr_array((weights.data[edges[there]], (asker[there], own[there])), (size, size))


Peers = NeighbourGraph | CrossGroupGraph


def cross_group_graph(
    space: MetricSpace,
    groups: Ints,
    k: int,
    *,
    only: int | None = None,
    also: Mask | None = None,
    known: Shortlists | None = None,
    seed: int = 0,
    budget: float = BUDGET,
) -> CrossGroupGraph:
    """The k nearest people in other groups, for everyone or `only` for one group.

    If askers must be sampled, the people marked in `also` get their peers all the same.
    """
    cells, size = GroupProfiles(space, groups), len(space.profiles)
    wanted = cells.group >= 0 if only is None else cells.group == only
    extra = None if also is None else np.bincount(cells.of, also) > 0
    anyone = _anyone_else(cells, size)
    links, left = NeighbourSearch(space, anyone, k, known=known).recall(np.flatnonzero(wanted))
    stands_for, thinned = wanted.astype(float), False
    stands_for[left] = 0
    searches = _searches(cells, left, anyone)
    for pool, askers in searches:
        finder = NeighbourSearch(space, pool, k)
        share = budget / len(searches)
        found, counted = search_within_budget(finder, askers, seed, share, cells.group, extra)
        links += found
        stands_for += counted
        thinned |= finder.thinned
        del finder
    weights = weights_of(links, (len(wanted), size))
    return CrossGroupGraph(
        groups, cells, weights=weights, asked_for=stands_for, thinned=thinned, space=space
    )


def _supply(cells: GroupProfiles, offered: Mask, size: int) -> Ints:
    return np.bincount(cells.profile, cells.counts * offered, size).astype(np.int32)


def _anyone_else(cells: GroupProfiles, size: int) -> Pool:
    """Everyone of a known group, with each asker's own barred."""
    known = cells.group >= 0
    everyone, counts = _supply(cells, known, size), np.append(cells.counts, 0)
    sole, own = np.full(size, -1, np.int32), cells.group.astype(np.int32)
    alone = known & (cells.counts == everyone[cells.profile])
    sole[cells.profile[alone]] = cells.group[alone]

    def barred(askers: Ints, profiles: Ints) -> Ints:
        theirs = sole.take(profiles)
        found = everyone.take(profiles) * (theirs == own.take(askers))
        if (mixed := theirs < 0).any():
            askers = np.broadcast_to(askers, mixed.shape)
            found[mixed] = counts[cells.alongside(askers[mixed], profiles[mixed].astype(np.intp))]
        return found

    return Pool(everyone, cells.profile, barred, (own, sole))


def _searches(cells: GroupProfiles, askers: Ints, anyone: Pool) -> list[tuple[Pool, Mask]]:
    """The pools to search, each with the cells that ask in it."""
    small = np.bincount(askers, minlength=len(cells.group)) > 0
    known, searches = cells.group >= 0, []
    sizes = np.bincount(cells.group[known], cells.counts[known])
    for group in np.flatnonzero(sizes >= _LARGE * sizes.sum()):
        inside = cells.group == group
        if (small & inside).any():
            others = _supply(cells, known & ~inside, len(anyone.supply))
            searches.append((Pool(others, cells.profile), small & inside))
            small &= ~inside
    return [*searches, (anyone, small)] if small.any() else searches


def peers_of(peers: Peers, person: int, most: int) -> tuple[Ints, Floats]:
    """A person's peers and their distances, nearest first. Of many tied, `most` are given."""
    row, space = peers.asker[person], peers.space
    near = peers.weights.indices[peers.weights.indptr[row] : peers.weights.indptr[row + 1]]
    distances = space.distances(np.full(len(near), space.profiles.of[person]), near)
    found: list[int] = []
    away: list[float] = []
    for at in np.argsort(distances.round(9), kind="stable")[:most]:
        members = space.profiles.members(near[at])
        members = members[peers.may_pair(person, members)][: most - len(found)]
        found += members.tolist()
        away += [distances[at]] * len(members)
    return np.array(found, np.intp), np.array(away)


def nearest_distance(peers: Peers, people: Ints) -> Floats:
    """How far each of some measured people is from their nearest peer."""
    rows = peers.weights[peers.asker[people]]
    own = np.repeat(peers.space.profiles.of[people], np.diff(rows.indptr))
    distances = peers.space.distances(own, rows.indices)
    return np.minimum.reduceat(distances, rows.indptr[:-1]) if len(people) else distances
