"""Reweighing some records fully and the rest at a lower level (Zhou (2022), 4.1.2)."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.work import checkpoint
from engine.learning.fold import Fold, Setting
from engine.learning.problem import StudyRows
from engine.measures.profiles import profiles
from engine.methods.method import Method, coarse_first
from engine.methods.retraining import Records, retrained
from engine.methods.reweighing import full_weights, of_groups, weighed

STEPS = 10


def places(rows: StudyRows, groups: Ints, seed: int) -> Floats:
    """Each row's place, from 0 to 1, in a shuffle of those with its group and outcome."""
    outcome = np.nan_to_num(rows.target, nan=2).astype(np.intp)
    order = np.argsort(profiles([rows.cell, outcome, rows.weight], len(outcome)).of)
    order = np.random.default_rng(seed).permutation(order)
    checkpoint()
    strata = (3 * groups[rows.cell] + outcome).astype(np.uint16)
    order = order[np.argsort(strata[order], kind="stable")]
    sizes, rank = np.bincount(strata), np.empty(len(order))
    rank[order] = np.arange(len(order)) + 0.5
    return (rank - (sizes.cumsum() - sizes)[strata]) / sizes[strata]


def mixtures(fold: Fold, lower: float) -> Iterator[Records]:
    """Each share of fully reweighed records. Its level is the average record's."""
    groups, seed = fold.problem.groups, fold.problem.spec.seed
    full = full_weights(fold.training.groups, fold.cases.n_groups, fold.train)

    def mixed(share: float, weights: Floats, place: Floats) -> Floats:
        return 1 + (weights - 1) * np.where(place < share, 1, lower)

    def of_rows(share: float, rows: StudyRows) -> Floats:
        return mixed(share, of_groups(full, groups, rows), places(rows, groups, seed))

    training = of_groups(full, groups, fold.train_rows), places(fold.train_rows, groups, seed)
    for step in coarse_first(range(STEPS + 1)):
        share = step / STEPS
        if level := round(lower + (1 - lower) * share, 9):
            rest = f"the rest {lower:.0%} of the way" if lower else "leave the rest as they are"
            yield Records(
                level,
                weighed(fold, mixed(share, *training)),
                f"In training, fully reweigh a random {share:.0%} of the records of each group "
                f"and outcome, and {rest}.",
                partial(of_rows, share),
            )


def sweep(fold: Fold) -> Iterator[Setting]:
    """Fully reweigh a growing share of the records, and retrain."""
    return retrained(fold, mixtures(fold, fold.study.lower_level))


METHOD = Method(
    "mixed-reweighing",
    "Reweighing at mixed levels",
    "Fully reweighs a random share of the past records, and the rest less or not at all. It does "
    "about what reweighing them all part of the way does.",
    sweep,
    group_aware=True,
    local=True,
)
