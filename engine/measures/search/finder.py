"""The k nearest people to each of some profiles, by the quickest exact route."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.memo import Memo
from engine.core.work import spread
from engine.measures.search.alike import MOST_TIES, AlikeTree
from engine.measures.search.pairs import TIE, Links, Pairs, joined
from engine.measures.search.pool import Pool
from engine.measures.search.shortlists import Shortlists
from engine.measures.search.tree import LEAF, Leaf, Split, Walk, grow
from engine.measures.space import MetricSpace

_KEEP_ALL_TIES = 1000
"""With no more profiles than this, every tie fits in memory."""
_FEW_NUMBERS = 10
"""Past this many coordinates a k-d tree prunes too little to beat matrix products."""
_FEW_CATEGORIES = 3
"""Up to this many, each subset of the categories can have a k-d tree."""
_QUICKLY_WALKED = 15_000
"""Among so few profiles, the general tree is quicker than those."""

Route = Callable[[Ints], tuple[Pairs, Ints, float]]
"""From askers to the neighbours that it proves, the askers that it leaves open, and its work.

The first two are numbered by their place among the askers given."""


class NeighbourSearch:
    """Searches a pool for each asker's k nearest people.

    Most askers are answered by their own profile, by what an earlier search left `known`, or by a
    k-d tree over those who share all their categories. The rest look where fewer are shared or,
    with many categories, walk the general tree.
    """

    def __init__(
        self,
        space: MetricSpace,
        pool: Pool,
        k: int,
        *,
        known: Shortlists | None = None,
        noted: Shortlists | None = None,
    ) -> None:
        """`noted` is filled in for later searches. The pool must then offer every profile."""
        self.space, self.pool, self.k, self.known, self.noted = space, pool, k, known, noted
        self.candidates = np.flatnonzero(pool.supply)
        self.work = 0.0
        """What the searches so far have cost, in the units of `Walk.work`."""
        self.thinned = False
        """Whether anyone had more ties than were kept."""
        self._trees, self._expected = Memo(), 0
        self._query_work = 400 * 1.6 ** min(len(space.numbers), _FEW_NUMBERS)

    @property
    def worst_work(self) -> float:
        """About the most that one asker's search can cost."""
        numbers, codes = len(self.space.numbers), len(self.space.codes)
        if not codes and numbers <= 6:
            return 10_000
        return len(self.candidates) * (1 + numbers / 40 + codes / 4)

    def recall(self, askers: Ints) -> tuple[list[Links], Ints]:
        """Answer those who need no search, and return the rest."""
        home = self.pool.home[askers]
        alike = self.pool.people(askers, home)
        done, left = alike >= self.k, askers[alike < self.k]
        parts = [Links(askers[done], home[done], 1 / alike[done])]
        left = self._along(self._from_known, left, parts) if self.known else left
        self._expected = len(left)
        return parts, left

    def find(self, askers: Ints) -> list[Links]:
        """Search for askers whom `recall` left."""
        parts: list[Links] = []
        left, space = askers if len(self.candidates) else askers[:0], self.space
        if by_numbers := 0 < len(space.numbers) <= _FEW_NUMBERS:
            left = self._along(self._among_alike, left, parts)
        # A few askers do not repay the growing of more k-d trees, or of a fine general one.
        in_all = len(left) * self._expected / max(len(askers), 1)
        few = len(self.candidates) > 100 * max(LEAF, in_all)
        many = len(self.candidates) > _QUICKLY_WALKED and not few
        if by_numbers and many and len(self._optional) <= _FEW_CATEGORIES:
            left = self._along(self._across_categories, left, parts)
        if len(left):
            leaf = LEAF * (8 if few else 1)
            root = self._trees.once("walk", None, lambda: grow(space, self.candidates, leaf))
            self._along(partial(self._walk, root), left, parts, most=16_000)
        return parts

    def _along(self, route: Route, askers: Ints, parts: list[Links], most: int = 8_000) -> Ints:
        """Send askers along a route in batches. Add its answers to `parts`, and return the rest."""

        def answered(batch: Ints) -> tuple[Links, Ints, float]:
            pairs, rest, work = route(batch)
            return pairs.links(self.k, batch), batch[rest], work

        left = [askers[:0]]
        for links, rest, work in spread(answered, _batches(askers, most)):
            parts.append(links)
            left.append(rest)
            self.work += work
        return np.sort(np.concatenate(left))

    def _from_known(self, askers: Ints) -> tuple[Pairs, Ints, float]:
        assert self.known is not None
        pairs, _ = self.known.take(self.pool.home[askers]).nearest(self.pool, askers, self.k)
        return pairs, np.flatnonzero(np.bincount(pairs.asker, minlength=len(askers)) == 0), 0

    @property
    def _optional(self) -> list[int]:
        """The categories in which neighbours may differ: all but one that must match."""
        return np.flatnonzero(self.space.costs < self.space.reach**2).tolist()

    def _tree(self, differing: tuple[int, ...]) -> AlikeTree:
        shared = [at for at in range(len(self.space.codes)) if at not in differing]
        return self._trees.once(
            differing, None, lambda: AlikeTree(self.space, self.candidates, shared)
        )

    def _among_alike(self, askers: Ints) -> tuple[Pairs, Ints, float]:
        """Find neighbours who are nearer than anyone of another category can be."""
        tree, homes = self._tree(()), self.pool.home[askers]
        wall = float(np.sqrt(self.space.costs.min(initial=self.space.reach**2)))
        first = tree.shortlists(homes, self.noted.width if self.noted else self.k + 3, wall)
        if self.noted:
            self.noted.note(homes, first)
        pairs, *left = tree.nearest(self.pool, askers, self.k, wall, first)
        return pairs.without(rest := np.concatenate(left)), rest, len(askers) * self._query_work

    def _across_categories(self, askers: Ints) -> tuple[Pairs, Ints, float]:
        """Search by the numbers once for each set of categories in which a neighbour may differ.

        Whoever differs in just those is a neighbour only if among the nearest who share the rest.
        """
        space, pool, k, homes = self.space, self.pool, self.k, self.pool.home[askers]
        sets = (x for n in range(_FEW_CATEGORIES + 1) for x in combinations(self._optional, n))
        costs = {differing: float(space.costs[list(differing)].sum()) for differing in sets}
        best, work = joined([]), 0.0
        radius: Floats = np.full(len(askers), space.reach)
        for differing in sorted(costs, key=costs.__getitem__):
            room = (radius + 3 * TIE) ** 2 - costs[differing]
            if not len(asking := np.flatnonzero((room > 0) & (radius >= 0))):
                break
            tree, bound = self._tree(differing), float(room[asking].max() ** 0.5) + 1e-6
            first = tree.shortlists(homes[asking], k + 3, bound)
            pairs, _, unsure = tree.nearest(pool, askers[asking], k, bound, first)
            pairs = pairs.renumbered(asking)
            # Those who share more than they must were met in an earlier, cheaper set.
            rows = space.codes[list(differing)]
            pairs = pairs.take((rows[:, homes[pairs.asker]] != rows[:, pairs.profile]).all(axis=0))
            distance = np.sqrt(pairs.distance**2 + costs[differing])
            best = joined([best, Pairs(pairs.asker, pairs.profile, pairs.people, distance)])
            best = best.in_order()
            radius = np.minimum(radius, best.radius(k, len(askers)))
            radius[asking[unsure]] = -1
            best, work = best.within(radius), work + len(asking) * self._query_work
        return best, np.flatnonzero(radius < 0), work

    def _walk(self, root: Split | Leaf, askers: Ints) -> tuple[Pairs, Ints, float]:
        space, k = self.space, self.k
        ties = MOST_TIES if len(space.profiles) > _KEEP_ALL_TIES else _KEEP_ALL_TIES
        # Where the tree prunes next to nothing, a longer list costs next to nothing more.
        noted = self.noted if len(space.numbers) > _FEW_NUMBERS else None
        pool = Pool(self.pool.supply.clip(max=1), self.pool.home) if noted else self.pool
        walk = Walk(space, askers, pool, noted.width if noted else k, ties)
        pairs = walk.run(root)
        self.thinned |= walk.thinned
        if noted:
            noted.note(pool.home[askers], Shortlists.of(pairs, len(askers), noted.width))
            people = self.pool.people(askers[pairs.asker], pairs.profile)
            pairs = Pairs(pairs.asker, pairs.profile, people, pairs.distance).take(people > 0)
            pairs = pairs.within(pairs.radius(k, len(askers)))
        return pairs, askers[:0], walk.work


def _batches(items: Ints, most: int) -> list[Ints]:
    """An even number of equal batches, whatever the machine, or one if it is small."""
    if len(items) < 1000:
        return [items] if len(items) else []
    return np.array_split(items, 2 * -(-len(items) // (2 * most)))
