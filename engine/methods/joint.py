"""Both kinds of fairness at once: the most consistent rule for a given gap and accuracy.

Level L bounds the gap at 1 - L times that with no repair. The plainest way to such a gap is a
cut-off for each group, which treats neighbours from different groups differently. Each variant
gives up a little of that rule's accuracy, and buys as much consistency with it as it can.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats
from engine.learning.fold import Fold, Setting
from engine.methods.method import Method
from engine.methods.search.constraints import constraints_of
from engine.methods.search.family import RuleFamily
from engine.methods.search.group_predictor import fit_group_predictor
from engine.methods.search.pairs import training_neighbours
from engine.methods.search.path import LEVELS, setting_of, solution_path

ACCURATE, CONSISTENT = "accuracy first", "consistency first"
SPENT = {ACCURATE: 0.004, CONSISTENT: 0.02}
"""The accuracy that each variant may give up."""
BLURS = (0.15, 0.08)
CARE = 4.0
"""Within that allowance, what consistency is worth in accuracy."""
CHANGE = (
    "Retrain for accuracy, a narrow gap and consistency together. The factors stand in for the "
    "group in part, so that the points for the group itself can be fewer."
)


def plain_accuracy(plain: RuleFamily) -> Floats:
    """At each level, with an offset for each group and nothing else. A curve evens out the luck."""
    found = [plain.seen.accuracy(plain.seen_results(c)) for c in solution_path(plain, BLURS[:1])]
    return np.polyval(np.polyfit(LEVELS, found, 2), LEVELS)


def sweep(fold: Fold) -> Iterator[Setting]:
    """Follow each variant's most consistent rule as the bound on the gap tightens."""
    yield from (fold.baseline().renamed(variant, 0) for variant in SPENT)
    aims = constraints_of(fold)
    plainly = plain_accuracy(RuleFamily(fold, *aims, groups=True))
    neighbours = training_neighbours(fold)
    family = RuleFamily(fold, *aims, features=True, groups=True, guess=fit_group_predictor(fold))
    for variant, spent in SPENT.items():
        path = solution_path(family, BLURS, plainly - spent, neighbours, CARE)
        for level, coefficients in zip(LEVELS, path, strict=True):
            yield replace(setting_of(family, coefficients, variant, level), changes=(CHANGE,))


METHOD = Method(
    "joint",
    "Joint optimisation",
    "Trains one rule for three aims at once: accuracy, a narrow gap between groups, and the same "
    "result for similar people. It leans on the group as little as accuracy allows.",
    sweep,
    group_aware=True,
    local=True,
    kinds=("yes-no", "amount"),
    handicaps=((CONSISTENT, 0.01),),
)
