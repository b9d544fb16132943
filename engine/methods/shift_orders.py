"""The order in which mean shift takes the features (Zhou (2022), 4.2.2 and 5.2)."""

from collections.abc import Callable

import numpy as np

from engine.core.errors import InputError
from engine.core.estimate import ALPHA
from engine.core.formats import listed
from engine.core.work import checkpoint
from engine.learning.fold import Fold
from engine.learning.rule import Repair, scored
from engine.learning.subsample import subsample
from engine.learning.tickets import TicketScores
from engine.measures.proxies.wasserstein import distances

MOST_READ = 50_000_000
"""The values read in trying every feature's repair, past which a sample of cells serves."""


def in_order(fold: Fold, repair_of: Callable[[str], Repair], reference: int) -> list[str]:
    """The user's list, or else the features that differ by group beyond chance.

    `repair_of` gives the full repair of each feature alone.
    """
    chosen = fold.study.shift_order
    if not isinstance(chosen, str):
        if unknown := [name for name in chosen if name not in fold.associations]:
            raise InputError(f"Its order names {listed(unknown)}, which is not among the factors.")
        return list(dict.fromkeys(chosen))
    names = [name for name, found in fold.associations.items() if found.p_value < ALPHA]
    if chosen == "association":
        return names
    first = _nearest(fold, reference) if chosen == "distance" else _gap_left(fold, repair_of)
    return sorted(names, key=lambda name: round(first(name), 9))


def _nearest(fold: Fold, reference: int) -> Callable[[str], float]:
    """Minus the Wasserstein distance from the reference to the furthest counted group."""
    counted, train = np.flatnonzero(fold.problem.counted).tolist(), fold.train

    def of(name: str) -> float:
        column = fold.problem.columns[name].take(train.at)
        found = distances(column, fold.training.groups, counted, reference, train.people)
        return -max((each.wasserstein for each in found if each), default=0)

    return of


def _gap_left(fold: Fold, repair_of: Callable[[str], Repair]) -> Callable[[str], float]:
    """How far apart the groups' mean scores still are once a feature alone is repaired."""
    cases, labels = subsample(fold, max(MOST_READ // len(fold.associations) ** 2, 2000))
    scorer, counted = fold.baseline().rule.scorer, fold.problem.counted
    sizes = np.bincount(cases.groups, labels.people, len(counted))[: len(counted)]
    present = np.flatnonzero(counted & (sizes > 0))

    def of(name: str) -> float:
        checkpoint()
        repair = repair_of(name)
        scores = scored(scorer, repair, repair.apply(cases))
        scores = scores.reduced(np.mean) if isinstance(scores, TicketScores) else scores
        scores = np.atleast_2d(scores) / fold.problem.unit
        totals = [np.bincount(cases.groups, row * labels.people)[present] for row in scores]
        return float(np.ptp(totals / sizes[present], axis=1).max()) if len(present) else 0

    return of
