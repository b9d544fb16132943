"""Equal opportunity, equalized odds and equal selection rates, by a cut-off for each group.

Level L finds the most accurate rule that leaves no more than 1 - L of the baseline's gap.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.errors import InputError
from engine.learning.build_problem import features_of, model_of
from engine.learning.cutoffs import Cutoff
from engine.learning.fold import Fold, Setting
from engine.learning.problem import CellTotals, Problem
from engine.methods.equalising.criteria import (
    ODDS,
    OPPORTUNITY,
    PARITY,
    Criterion,
    randomised_thresholds,
)
from engine.methods.equalising.curves import RocCurve, curves_of
from engine.methods.method import Method, levels
from engine.spec import Spec

FROM_SCORES, FROM_DECISIONS = "from scores", "from decisions"


@dataclass(frozen=True, eq=False)
class Basis:
    """What a sweep was worked out from. It is each of its settings' detail."""

    curves: dict[int, RocCurve]
    scores: Floats
    groups: Ints
    rows: CellTotals


def check_truth(problem: Problem) -> None:
    """Raises InputError unless it is known how the people who were refused would have done."""
    unasked = problem.spec.truth and not problem.spec.study.target
    if problem.target == "truth of the accepted" or (problem.target == "decision" and unasked):
        raise InputError(
            "What later happened is known only for the people accepted, so error rates are "
            "undefined: nobody knows how many of those refused were qualified."
        )
    if problem.target == "decision" and problem.model == "decision":
        raise InputError("It needs a column that says what later happened.")


def counted_groups(problem: Problem) -> dict[int, str]:
    """The labels of the groups that limits apply to, by their codes."""
    return {at: name for at, name in enumerate(problem.attribute.labels) if problem.counted[at]}


def basis_of(fold: Fold, criterion: Criterion, scores: Floats) -> Basis:
    """The curves of the groups that are large enough to count. `scores` are every cell's."""
    # Selection rates need no outcomes, so training rows cannot flatter them.
    rows = fold.seen if criterion is PARITY and keeps_total(fold) else fold.tuning
    counted = counted_groups(fold.problem)
    scores, groups = scores[rows.at], fold.cases.groups[rows.at]
    curves = curves_of(scores, groups, rows, list(counted))
    criterion.check(curves, counted)
    return Basis(curves, scores, groups, rows)


def keeps_total(fold: Fold) -> bool:
    """Whether the number selected is the user's choice, and so must stay as it is."""
    own = fold.encoding.score if fold.problem.model == "score" else None
    return fold.study.cutoff == "rate" or bool(own and own.cutoff is not None)


def _sweep(fold: Fold, criterion: Criterion, variant: str) -> Iterator[Setting]:
    baseline = fold.baseline().renamed(variant, 0)
    cutoff, groups = baseline.rule.decider, fold.cases.groups
    assert isinstance(cutoff, Cutoff)
    scores = baseline.rule.scorer.scores(fold.cases)
    basis = basis_of(fold, criterion, scores if variant == FROM_SCORES else baseline.decided)
    curves, usual = basis.curves, cutoff.at if variant == FROM_SCORES else 0.5
    yield baseline
    every, steps = list(curves.values()), levels(20 if variant == FROM_SCORES else 10)
    slacks = (1 - np.array(steps)) * criterion.gap(every, usual)
    selected = sum(c.people[c.cut(usual)] for c in every) if keeps_total(fold) else None
    mixes = criterion.mixes(every, slacks, usual, selected=selected)
    if variant == FROM_DECISIONS:
        curves = {group: replace(c, cutoff=lambda _: cutoff.at) for group, c in curves.items()}
    basis = replace(basis, scores=scores[basis.rows.at])
    for level, decider in zip(
        steps, randomised_thresholds(curves, mixes, fold.cases.n_groups, cutoff.at), strict=True
    ):
        yield replace(
            baseline,
            level=level,
            rule=baseline.rule.changed(decider=decider),
            decided=decider.decide(scores, groups),
            detail=basis,
        )


def sweep(criterion: Criterion, fold: Fold) -> Iterator[Setting]:
    """Narrow a criterion's gap in steps, from scores and from decisions as the problem allows."""
    if criterion is not PARITY:
        check_truth(fold.problem)
    if fold.problem.model != "decision":
        yield from _sweep(fold, criterion, FROM_SCORES)
    if fold.problem.model == "decision" or criterion is not PARITY:
        yield from _sweep(fold, criterion, FROM_DECISIONS)


def _usual(spec: Spec) -> bool:
    """They run unasked where there are later outcomes, and the score is all that is repaired."""
    alone = spec.study.model == "score" or not features_of(spec)
    return model_of(spec) == "score" and spec.truth is not None and alone


def _method(name: str, criterion: Criterion, description: str) -> Method:
    return Method(
        name,
        criterion.title,
        description,
        partial(sweep, criterion),
        group_aware=True,
        local=True,
        default_when=_usual,
        retrains=False,
        from_decisions=True,
        caution="Where it decides at random, two people with the same record can get different "
        "results. Groups too small to count keep the common cut-off.",
    )


EQUAL_OPPORTUNITY = _method(
    "equal-opportunity",
    OPPORTUNITY,
    "Gives each group its own cut-off, so that qualified people are selected equally often in "
    "every group. From decisions alone, it has to change some of them at random.",
)
EQUALIZED_ODDS = _method(
    "equalized-odds",
    ODDS,
    "Makes both kinds of mistake equally common in every group, with cut-offs by group and a "
    "draw for some people. Every group ends up with the accuracy of the one that is served worst.",
)
EQUAL_SELECTION = _method(
    "equal-selection",
    PARITY,
    "Gives each group its own cut-off, so that all are selected equally often (demographic "
    "parity) at the least cost in accuracy. People who tie at a cut-off are decided by a draw.",
)
