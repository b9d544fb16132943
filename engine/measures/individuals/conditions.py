"""Lipschitz and related conditions on pairs (Dwork and others; Zhou (2022), eq. 3.1 and 3.2)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints, search_runs
from engine.measures.neighbours import NeighbourGraph
from engine.measures.profiles import profiles, shuffled
from engine.measures.search.pairs import TIE

MOST_CHECKED = 60_000
"""Past this many distinct people, an even selection of them is checked."""
_ALL_PAIRS = 300
_PAIRS = 40_000


@dataclass(frozen=True)
class Violations:
    """Of the pairs of a person and a nearest peer, the share that breaks a condition."""

    share: float | None
    """0 means that it holds; None, that it applies to no pair."""
    covered: float
    """The share of all such pairs to which the condition applies."""
    sampled: bool


def epsilon_violations(
    graph: NeighbourGraph, values: Floats, close: float, tolerance: float
) -> Violations:
    """Check (ε, ε′): peers within `close` (in the space's unit) get values within `tolerance`."""
    radius = close * graph.space.unit + TIE
    return breaches(graph, values, lambda distance: np.where(distance <= radius, tolerance, np.nan))


def lipschitz_violations(
    graph: NeighbourGraph, scores: Floats, constant: float = 1.0
) -> Violations:
    """Check that peers' scores differ by at most `constant` times their distance.

    Pass probabilities for Dwork's total-variation form. With scores in standard deviations, a
    weighted sum of unrelated features never breaks it. NaN scores are left out.
    """
    return breaches(graph, scores, lambda distance: constant * distance)


def breaches(
    graph: NeighbourGraph, values: Floats, allowed: Callable[[Floats], Floats]
) -> Violations:
    """Pairs whose values differ by more than is `allowed` at their distance; NaN exempts a pair.

    Peers are counted by searching sorted values, so identical people cost nothing.
    """
    known = np.isfinite(values)
    levels, level = np.unique(values[known], return_inverse=True)
    width = len(levels) + 1
    keys, counts = np.unique(graph.profile[known] * width + level, return_counts=True)
    before = np.append(0, np.cumsum(counts))
    asking = np.flatnonzero(graph.measured[keys // width])
    step = len(asking) // MOST_CHECKED + 1
    asking = asking[::step]
    edges = graph.weights[keys[asking] // width].tocoo()
    cell, peer = asking[edges.row], edges.col.astype(np.intp)
    own, value = keys[cell] // width, levels[keys[cell] % width]
    room = allowed(graph.space.distances(own, peer)) + TIE
    applies = ~np.isnan(room)

    runs = np.append(0, np.bincount(keys // width, minlength=len(graph.measured)).cumsum())

    def below(level: Ints) -> Ints:
        return before[search_runs(keys, runs, peer, peer * width + level)]

    low, high = (
        np.searchsorted(levels, value - room),
        np.searchsorted(levels, value + room, "right"),
    )
    there = before[runs[peer + 1]] - before[runs[peer]]
    weight = edges.data * counts[cell] * graph.stands_for[own]
    pairs = weight * (there - (own == peer))
    broken = weight * (there - below(high) + below(low))
    checked = float(pairs[applies].sum())
    share = float(broken[applies].sum()) / checked if checked else None
    return Violations(share, checked / (float(pairs.sum()) or 1), graph.sampled or step > 1)


@dataclass(frozen=True)
class Preservation:
    """How much a repair changes the distance between two people; 0 means not at all."""

    mean: float
    largest: float
    """The smallest ε″ of equation 3.2 that the pairs checked allow."""
    within: float | None
    across: float | None
    """The mean over pairs in one group, and over pairs in different groups."""
    typical: float
    """The mean distance before the repair, for scale."""


def distance_preservation(
    before: Floats, after: Floats, groups: Ints | None = None, seed: int = 0
) -> Preservation:
    """Measure how much a repair changes the distances between people.

    `before` and `after` have a row a person, on one scale, such as the original deviations.

    Takes every pair of a few hundred people, and seeded random pairs of more.
    """
    people = len(before)
    groups = np.zeros(people, np.int8) if groups is None else groups
    these: Ints
    those: Ints
    if people <= _ALL_PAIRS:
        these, those = np.triu_indices(people, 1)
    else:
        order = shuffled([profiles(before.T, people).of, groups], people, seed)
        rng = np.random.default_rng(seed)
        first = np.arange(_PAIRS) % people
        these, those = order[first], order[(first + rng.integers(1, people, _PAIRS)) % people]
    batches = np.array_split(np.arange(len(these)), 20)
    was, now = (
        np.concatenate([np.linalg.norm(x[these[b]] - x[those[b]], axis=1) for b in batches])
        for x in (before, after)
    )
    change, same = np.abs(now - was), groups[these] == groups[those]

    def mean(values: Floats) -> float | None:
        return float(values.mean()) if len(values) else None

    return Preservation(
        mean(change) or 0.0,
        float(change.max(initial=0)),
        mean(change[same]),
        mean(change[~same]),
        mean(was) or 0.0,
    )
