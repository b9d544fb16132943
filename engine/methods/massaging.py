"""Massaging (Kamiran and Calders, 2009; Zhou (2022), A.1).

Each group's labels are changed until its rate is everyone's, starting with the records about
which the model most disagrees with the label. With two groups, each has the same number changed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from engine.core.arrays import Floats, edges_of
from engine.core.formats import listed, show
from engine.learning.cutoffs import AsScored, Ranking
from engine.learning.effects import everyone
from engine.learning.fold import Fold, Setting
from engine.learning.problem import CellTotals, StudyRows
from engine.methods.method import Method, levels
from engine.methods.retraining import Records, retrained


@dataclass(frozen=True, eq=False)
class RelabellingOrder:
    """The order in which labels change. Records whose scores tie change by equal shares."""

    needed: Floats
    """The favourable labels that each group gains at level 1; negative if it loses them."""
    gain: Floats
    """What each cell gains if all its records change."""
    start: Floats
    """The level at which each cell's records start to change."""
    span: Floats
    """How much further the level must rise for all of them to have changed."""

    def gained(self, level: float) -> Floats:
        return self.gain * ((level - self.start) / self.span).clip(0, 1)


def relabelling_order(scores: Floats, edges: list[int], labels: CellTotals) -> RelabellingOrder:
    """The order of relabelling. `edges` has where each known group's cells begin, then the end."""
    gain, start, span = np.zeros(len(scores)), np.zeros(len(scores)), np.ones(len(scores))
    groups, bad = [slice(a, b) for a, b in pairwise(edges)], labels.bad
    known, good = (np.array([y[g].sum() for g in groups]) for y in (labels.known, labels.good))
    needed = known * good.sum() / max(known.sum(), 1e-300) - good
    for cells, need in zip(groups, needed, strict=True):
        if abs(need) < 1e-9:
            continue
        gain[cells] = bad[cells] if need > 0 else -labels.good[cells]
        ranking = Ranking.of(scores[cells] * np.sign(need))
        reached = ranking.selected(gain[cells]) / need
        tied = np.diff(ranking.ends, prepend=-1)
        start[cells][ranking.order] = reached[:-1].repeat(tied)
        span[cells][ranking.order] = np.diff(reached).clip(1e-100).repeat(tied)
    return RelabellingOrder(needed, gain, start, span)


def relabelling_order_of(fold: Fold) -> RelabellingOrder:
    """The order in which a fold's training records are relabelled, by the baseline's scores."""
    edges = edges_of(fold.training.groups, fold.cases.n_groups)
    scores = fold.baseline().rule.scorer.scores(fold.training)
    return relabelling_order(scores, edges.tolist(), fold.train)


def relabelled(fold: Fold, waiting: RelabellingOrder, level: float, rows: StudyRows) -> Floats:
    """Anyone's outcome, changed if their score is past the last training record's to change."""
    studied, ranker = everyone(fold.problem), fold.baseline().rule.changed(decider=AsScored())
    at = np.searchsorted(studied.at, rows.at)
    scores, groups, outcomes = studied.decide(ranker)[at], studied.groups[at], rows.target.copy()
    trained, gained = ranker.decide(fold.training), waiting.gained(level)
    for group, sign in enumerate(np.sign(waiting.needed)):
        changed = np.flatnonzero((fold.training.groups == group) & (gained != 0))
        if len(changed):
            last = changed[(sign * trained[changed]).argmin()]
            past = sign * (scores - trained[last])
            share = np.where(np.abs(past) < 1e-9, gained[last] / waiting.gain[last], past > 0)
            outcomes += sign * share * ((groups == group) & (rows.target == (sign < 0)))
    return outcomes


def sweep(fold: Fold) -> Iterator[Setting]:
    """Relabel ever more borderline training records, and retrain."""
    waiting, train = relabelling_order_of(fold), fold.train

    def records(level: float) -> Records:
        named = zip(fold.encoding.groups, level * waiting.needed, strict=True)
        changes = [
            f"{show(abs(count), 'count')} of {name} as {'' if count > 0 else 'un'}favourable"
            for name, count in named
            if abs(count) > 0.5
        ]
        said = listed(changes, most=12) or "less than one record a group"
        labels = replace(train, good=train.good + waiting.gained(level))
        change = f"In training, relabel the most borderline records: {said}."
        return Records(level, labels, change, outcomes=partial(relabelled, fold, waiting, level))

    return retrained(fold, map(records, levels(10)))


METHOD = Method(
    "massaging",
    "Massaging",
    "Changes the outcome of the most borderline past records, in training only, until the groups "
    "look equally successful. It runs with a model that is blind to the group and with one that "
    "sees it.",
    sweep,
    group_aware=True,
    local=True,
    caution="The model learns from outcomes that were changed because of people's group.",
)
