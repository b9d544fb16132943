"""A search tree over numbers and categories, walked by thousands of askers at once.

Each split raises a lower bound on an asker's distance to one side, and askers whose bound passes
their k-th distance so far go no further. A leaf is compared with all who reach it in one matrix
product, and the few candidates that pass are measured again exactly.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.work import checkpoint
from engine.measures.search.pairs import TIE, Pairs, joined
from engine.measures.search.pool import Pool
from engine.measures.space import MetricSpace

LEAF = 320
_TILE = 384
"""Askers in one matrix product, so that its result stays in the processor's cache."""
_FEW_VALUES = 24
"""A category with more values in a leaf is compared directly, not through indicators."""
_BUFFER = 300_000


@dataclass(frozen=True, eq=False)
class Leaf:
    """The profiles at the end of a branch, with a matrix that gives distances to them."""

    profiles: Ints
    features: Ints
    values: Ints
    """With `features`, the (category, value) that each indicator stands for."""
    many_valued: tuple[int, ...]
    matrix: Floats
    """[numbers, indicators, 1] @ matrix is the squared distance less the asker's squared norm."""


@dataclass(frozen=True, eq=False)
class Split:
    """A node that divides profiles along one feature."""

    feature: int
    """A row of the space's numbers or, counting on from them, of its codes."""
    span: tuple[float, float]
    """The range that earlier splits left the feature."""
    sides: tuple[tuple[tuple[float, float], Split | Leaf], ...]


def grow(
    space: MetricSpace,
    members: Ints,
    leaf: int = LEAF,
    spans: dict[int, tuple[float, float]] | None = None,
) -> Split | Leaf:
    """Halve some profiles, again and again, along whichever feature parts them most."""
    checkpoint()
    if len(members) <= leaf:
        return _leaf(space, members)
    rows, spans = [*space.numbers, *space.codes], spans or {}
    feature = _widest(space, members[:: len(members) // 128])
    values = rows[feature][members]
    if values.min() == values.max():
        feature = next(at for at, row in enumerate(rows) if np.ptp(row[members]) > 0)
        values = rows[feature][members]
    middle = np.partition(values, len(values) // 2)[len(values) // 2]
    low = min(values < middle, values <= middle, key=lambda m: abs(2 * m.sum() - len(m)))
    sides = []
    for side in (low, ~low):
        span = (float(values[side].min()), float(values[side].max()))
        sides.append((span, grow(space, members[side], leaf, spans | {feature: span})))
    return Split(feature, spans.get(feature, (-np.inf, np.inf)), tuple(sides))


def _widest(space: MetricSpace, sample: Ints) -> int:
    """The feature that adds most to the squared distance within a sample."""
    codes, numbers = space.codes.take(sample, 1), space.numbers.take(sample, 1)
    differing = np.hstack([codes[:, n:] != codes[:, :-n] for n in (7, 31, 59)]).mean(1)
    spreads = np.concatenate([2 * numbers.var(1), space.costs * differing])
    return int(np.argmax(spreads.round(7)))


def _leaf(space: MetricSpace, members: Ints) -> Leaf:
    codes, numbers = space.codes.take(members, 1), space.numbers.take(members, 1)
    ordered, first = np.sort(codes), np.ones(codes.shape, bool)
    first[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    many = np.flatnonzero(first.sum(1) > _FEW_VALUES)
    first[many] = False
    features, values = first.nonzero()[0], ordered[first]
    matches = (codes[features] == values[:, None]) * space.costs[features, None]
    constant = (numbers**2).sum(0) + space.costs.sum()
    matrix = np.vstack([-2 * numbers, -matches, constant], dtype=space.precision)
    return Leaf(members, features, values, tuple(many.tolist()), matrix)


class Walk:
    """One batch of askers' search for their k nearest people.

    Of the profiles tied at the k-th distance, about `most_ties` are kept.
    """

    def __init__(
        self, space: MetricSpace, askers: Ints, pool: Pool, k: int, most_ties: int
    ) -> None:
        self.space, self.askers, self.pool = space, askers, pool
        self.k, self.most_ties = k, most_ties
        self.own = pool.home[askers]
        self.numbers, self.codes = space.numbers.take(self.own, 1), space.codes.take(self.own, 1)
        self.rows = [*self.numbers, *self.codes]
        self.norms = (self.numbers**2).sum(0)
        self.rough = self.numbers.astype(space.precision, copy=False)
        self.rounding = 1e-13 if space.precision is np.float64 else 3e-5
        self.noise = self.rounding * (self.norms + space.costs.sum() + 1)
        self.limit = np.full(len(askers), space.reach**2)
        """The squared distance beyond which each asker need not look."""
        self.home = np.zeros(len(askers), np.int64)
        self.found: list[Pairs] = []
        self.unsettled = 0
        self.thinned = False
        self.work = 0.0
        """Roughly nanoseconds, but counted and not timed, so that every machine agrees."""

    def run(self, root: Split | Leaf) -> Pairs:
        everyone = np.arange(len(self.askers))
        self._go_home(root, everyone)
        self._settle()
        self._visit(root, everyone, np.zeros(len(everyone)))
        return self._settle()

    def _go_home(self, node: Split | Leaf, who: Ints) -> None:
        """Try each asker's own leaf first: it gives a tight limit for the rest of the walk."""
        if not len(who):
            return
        if isinstance(node, Leaf):
            self.home[who] = id(node)
            self._compare(node, who, first=True)
            return
        (low_span, low), (_, high) = node.sides
        is_low = self.rows[node.feature][who] <= low_span[1]
        self._go_home(low, who[is_low])
        self._go_home(high, who[~is_low])

    def _visit(self, node: Split | Leaf, who: Ints, bound: Floats) -> None:
        if isinstance(node, Leaf):
            self._compare(node, who[self.home[who] != id(node)], first=False)
            return
        values = self.rows[node.feature][who]
        others = bound - self._outside(node.feature, values, node.span)
        for span, child in node.sides:
            bound = others + self._outside(node.feature, values, span)
            near = np.flatnonzero(bound <= self.limit[who])
            if len(near):
                self._visit(child, who[near], bound[near])

    def _outside(self, feature: int, values: Floats, span: tuple[float, float]) -> Floats:
        """The least that a feature adds to the squared distance to anyone within a span."""
        if feature < len(self.numbers):
            return (values - np.minimum(np.maximum(values, span[0]), span[1])) ** 2
        cost = self.space.costs[feature - len(self.numbers)]
        return cost * ((values < span[0]) | (values > span[1]))

    def _compare(self, leaf: Leaf, everyone: Ints, *, first: bool) -> None:
        checkpoint()
        for start in range(0, len(everyone), _TILE):
            who = everyone[start : start + _TILE]
            squares = self._squares(leaf, who)
            if first and len(leaf.profiles) > self.k:
                kth = np.partition(squares, self.k, axis=1)[:, self.k] + self.norms[who]
                self.limit[who] = np.minimum(
                    self.limit[who], self._beyond(np.sqrt(np.abs(kth) + self.noise[who]), who)
                )
            hits = np.flatnonzero(squares <= (self.limit[who] - self.norms[who])[:, None])
            row, column = np.divmod(hits, len(leaf.profiles))
            asker, profile = who[row], leaf.profiles[column]
            self.found.append(Pairs(asker, profile, profile[:0], self.norms[:0]))
            self.unsettled += len(hits)
            self.work += squares.size * (0.6 + len(leaf.matrix) / 40 + len(leaf.many_valued))
            self.work += 200 * len(hits)
            if self.unsettled > _BUFFER + 8 * len(self.askers) and not first:
                self._settle()

    def _squares(self, leaf: Leaf, who: Ints) -> Floats:
        codes = self.codes.take(who, axis=1)
        left = np.ones((len(leaf.matrix), len(who)), leaf.matrix.dtype)
        left[: len(self.numbers)] = self.rough.take(who, axis=1)
        left[len(self.numbers) : -1] = codes[leaf.features] == leaf.values[:, None]
        squares = left.T @ leaf.matrix
        for at in leaf.many_valued:
            same = np.flatnonzero(codes[at, :, None] == self.space.codes[at, leaf.profiles])
            squares.ravel()[same] -= self.space.costs[at]
        if self.pool.sides is not None:
            asking, held = self.pool.sides
            np.putmask(squares, asking[self.askers[who], None] == held[leaf.profiles], np.inf)
        return squares

    def _beyond(self, radius: Floats, who: Ints | slice = slice(None)) -> Floats:
        return (radius + 2 * TIE) ** 2 * (1 + 4 * self.rounding) + self.noise[who]

    def _settle(self) -> Pairs:
        """Measure the candidates exactly, keep the nearest, and tighten the limits."""
        asker, profile = (met := joined(self.found)).asker, met.profile
        people = self.pool.people(self.askers[asker], profile)
        pairs = Pairs(asker, profile, people, self.space.distances(self.own[asker], profile))
        pairs = pairs.take((people > 0) & (pairs.distance <= self.space.reach)).in_order()
        radius = pairs.radius(self.k, len(self.askers))
        pairs = pairs.within(radius)
        self.limit = np.minimum(self.limit, self._beyond(radius))

        tied = pairs.distance >= radius[pairs.asker] - TIE
        full = np.bincount(pairs.asker, tied, len(self.askers)) > self.most_ties
        self.limit[full] = (radius[full] - 2 * TIE) ** 2 - self.noise[full]
        self.thinned = bool(full.any())
        self.found, self.unsettled = [pairs], 0
        return pairs
