"""The k-nearest-neighbour graph: each person's nearest peers.

A person is not their own neighbour. Everyone tied at the k-th distance shares the remaining
weight equally, so row order cannot matter. Someone with fewer than k possible peers (a must-match
column can see to that) is compared with those there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, Sparse
from engine.data.columns import Column
from engine.measures.search.finder import NeighbourSearch
from engine.measures.search.pairs import weights_of
from engine.measures.search.pool import everyone_else
from engine.measures.search.sampling import BUDGET, search_within_budget
from engine.measures.search.shortlists import Shortlists
from engine.measures.space import MetricSpace, space_of
from engine.spec.similarity import Similarity

SPARE = 9
"""A shortlist has this many places beyond k, so that most hold k people of other groups too."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PeerGraph:
    """Weighted links from askers, who are sets of like people, to the profiles of their peers."""

    weights: Sparse
    """The weight of each person of a profile (column) among an asker's (row) peers."""
    asked_for: Floats
    """How many askers each stands for: 1, more if it was sampled, 0 if it was not asked."""
    thinned: bool
    """Whether some people had so many ties that a fixed selection stands for them."""
    space: MetricSpace

    @cached_property
    def measured(self) -> Mask:
        """The askers that have peers: not those unasked, unsampled or without any."""
        return np.diff(self.weights.indptr) > 0

    @cached_property
    def stands_for(self) -> Floats:
        """Each asker's weight in an average; 0 if it is not measured."""
        return self.asked_for * self.measured

    @property
    def sampled(self) -> bool:
        return bool((self.asked_for > 1).any())


@dataclass(frozen=True, eq=False, kw_only=True)
class NeighbourGraph(PeerGraph):
    """Everyone's k nearest neighbours. Each profile is an asker.

    The peers' mean for person i of profile u is (weights @ totals)[u] - weights[u, u] * y[i].
    People of one profile are at distance 0. They may still differ on a feature of weight 0.
    """

    shortlists: Shortlists
    """What the search came to know, which spares further ones in the same space."""

    @property
    def profile(self) -> Ints:
        """Each person's profile, which is their row in `weights`."""
        return self.space.profiles.of

    @property
    def asker(self) -> Ints:
        return self.profile

    def peers_mean(self, values: Floats | Mask) -> Floats:
        """The mean of `values` over each person's neighbours; NaN where not measured."""
        totals = np.bincount(self.profile, values, len(self.measured))
        means = np.where(self.measured, self.weights @ totals, np.nan)
        return means[self.profile] - self.weights.diagonal()[self.profile] * values

    def may_pair(self, person: int, others: Ints) -> Mask:
        return others != person


def budget_of(similarity: Similarity) -> float:
    """The most work that a neighbour search may do before it samples."""
    return np.inf if similarity.everyone else BUDGET


def neighbour_graph(
    features: Sequence[Column],
    similarity: Similarity,
    asking: Ints | Mask | None = None,
    *,
    seed: int = 0,
    budget: float = BUDGET,
) -> NeighbourGraph:
    """Neighbours, from among everyone, for the people `asking` (by default, everyone).

    `features` includes any must-match columns.
    """
    space = space_of(features, similarity)
    return graph_in(space, similarity.neighbours, asking, seed=seed, budget=budget)


def graph_in(
    space: MetricSpace,
    k: int,
    asking: Ints | Mask | None = None,
    *,
    known: Shortlists | None = None,
    seed: int = 0,
    budget: float = BUDGET,
) -> NeighbourGraph:
    """The same in a space that is at hand, perhaps with what is `known` from another graph."""
    size = len(space.profiles)
    wanted = np.zeros(size, bool)
    wanted[space.profiles.of if asking is None else space.profiles.of[asking]] = True
    lists = known or Shortlists.empty(size, k + SPARE)
    pool = everyone_else(space.profiles.counts)
    finder = NeighbourSearch(space, pool, k, known=known, noted=None if known else lists)
    links, stands_for = search_within_budget(finder, wanted, seed, budget)
    thinned = finder.thinned
    del finder  # Its trees are as large as the matrix that is built next.
    return NeighbourGraph(
        weights=weights_of(links, (size, size)),
        asked_for=stands_for,
        thinned=thinned,
        space=space,
        shortlists=lists,
    )
