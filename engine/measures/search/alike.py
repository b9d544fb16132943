"""Searching by the numbers alone, among people who share some categories."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Ints
from engine.measures.profiles import profiles
from engine.measures.search.pairs import TIE, Pairs, joined
from engine.measures.search.pool import Pool
from engine.measures.search.shortlists import Shortlists
from engine.measures.space import MetricSpace

MOST_TIES = 100
"""Past this many profiles tied at the k-th distance, a search stops collecting more."""


class AlikeTree:
    """A k-d tree of some profiles, with each combination of the `shared` categories set apart."""

    def __init__(self, space: MetricSpace, candidates: Ints, shared: Sequence[int]) -> None:
        from scipy.spatial import cKDTree

        self._space, self._candidates = space, candidates.astype(np.int32)
        self._cell = None
        if len(shared):
            self._cell = profiles(space.codes[list(shared)], len(space.profiles)).of * 1.0
            self._cell *= 2 * space.reach
        self._tree = cKDTree(self._points(candidates), leafsize=24, balanced_tree=False)

    def _points(self, some: Ints) -> np.ndarray:
        axes = [*self._space.numbers, *([] if self._cell is None else [self._cell])]
        return np.column_stack([axis.take(some) for axis in axes])

    def shortlists(self, homes: Ints, width: int, bound: float) -> Shortlists:
        """The nearest profiles to each, of those that are nearer than `bound`."""
        distance, place = self._tree.query(self._points(homes), width, distance_upper_bound=bound)
        sure = np.minimum(distance[:, -1], bound)
        return Shortlists(self._candidates.take(place, mode="clip"), distance, sure)

    def nearest(
        self, pool: Pool, askers: Ints, k: int, bound: float, first: Shortlists
    ) -> tuple[Pairs, Ints, Ints]:
        """Each asker's k nearest people within `bound`, looking wider than `first` if need be.

        Also the askers who have fewer there, all of whom are given; and those with too many ties
        or barred people to tell, who get none. All are numbered by their place in `askers`.
        """
        parts, short, asking, lists = [], [], np.arange(len(askers)), first
        while True:
            pairs, radius = lists.nearest(pool, askers[asking], k)
            parts.append(pairs.renumbered(asking))
            open_ = radius + 2 * TIE >= lists.sure
            whole = np.flatnonzero(open_ & (lists.sure == bound))
            all_there = lists.take(whole)
            people = pool.people(askers[asking[whole], None], all_there.profile)
            parts.append(all_there.within(all_there.sure, people).renumbered(asking[whole]))
            short.append(asking[whole])
            asking = asking[open_ & (lists.sure < bound)]
            if not len(asking) or 3 * lists.width > k + MOST_TIES:
                return joined(parts), np.concatenate(short), asking
            lists = self.shortlists(pool.home[askers[asking]], 3 * lists.width, bound)
