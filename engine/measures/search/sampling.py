"""Searching for a sample of the askers, when searching for all would take too long."""

import numpy as np

from engine.core.arrays import Floats, Ints, Mask
from engine.measures.search.finder import NeighbourSearch
from engine.measures.search.pairs import Links

BUDGET = 6e9
"""The work, roughly in nanoseconds, past which only a sample of people is measured."""
PILOT = 2000
"""The smallest sample of askers. Its cost tells how many more can be afforded."""


def search_within_budget(
    finder: NeighbourSearch,
    wanted: Mask,
    seed: int,
    budget: float,
    strata: Ints | None = None,
    also: Mask | None = None,
) -> tuple[list[Links], Floats]:
    """Neighbours for the askers wanted or for a seeded sample, and how many each stands for.

    The sample is dealt evenly among the `strata`, so a small one is measured whole. Askers who
    need no search are never left out. If there is a sample, those wanted and `also` marked are
    searched for too, but stand for nobody.
    """
    stands_for = wanted.astype(float)
    links, costly = finder.recall(np.flatnonzero(wanted))
    if len(costly) <= PILOT or len(costly) * finder.worst_work <= budget:
        return links + finder.find(costly), stands_for
    costly = np.random.default_rng(seed).permutation(costly)
    if strata is None:
        strata = np.zeros(len(wanted), np.int8)
    else:
        costly = costly[np.argsort(_turns(strata[costly]), kind="stable")]
    links += finder.find(np.sort(costly[:PILOT]))
    size = max(PILOT, PILOT * budget / max(finder.work, 1) // 100 * 100)
    if size < len(costly) / 1.5:
        taken = costly[: int(size)]
        stands_for[costly] = 0
        stratum = strata[taken]
        stands_for[taken] = np.bincount(strata[costly])[stratum] / np.bincount(stratum)[stratum]
    rest = np.sort(costly[PILOT:])
    rest = rest[(stands_for[rest] > 0) | (False if also is None else also[rest])]
    return links + finder.find(rest), stands_for


def _turns(strata: Ints) -> Ints:
    """How many of its own stratum come before each item."""
    order, sizes = np.argsort(strata, kind="stable"), np.bincount(strata)
    turns = np.empty(len(strata), np.intp)
    turns[order] = np.arange(len(strata)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return turns
