"""Reweighing over every combination of the protected columns (Zhou (2022), 4.1.3)."""

from collections.abc import Iterator

import numpy as np

from engine.context.audit import AuditContext
from engine.context.cache import cached
from engine.core.arrays import Floats, Ints
from engine.core.errors import InputError
from engine.core.formats import listed
from engine.learning.fold import Fold, Setting
from engine.learning.problem import StudyRows
from engine.measures.profiles import profiles
from engine.methods.method import Method
from engine.methods.reweighing import by_outcome, independence_weights, looked_up, toward


@cached
def combinations(context: AuditContext) -> tuple[Ints, int]:
    """Each person's combination of groups, and how many there are. The last is "unknown"."""
    columns = [grouping.column for grouping in context.singles]
    found = profiles(columns, len(columns[0].codes))
    unknown = np.any([column.codes < 0 for column in columns], axis=0)
    return np.where(unknown, len(found), found.of), len(found) + 1


def sweep(fold: Fold) -> Iterator[Setting]:
    """Reweigh toward independence of the outcome and the combination of groups."""
    problem, train = fold.problem, fold.train_rows
    names = [grouping.name for grouping in problem.context.singles]
    if len(names) < 2:
        raise InputError("It needs two or more protected columns. With one, use reweighing.")
    slots, size = combinations(problem.context)
    table = independence_weights(by_outcome(train, slots[train.at], size))

    def full(rows: StudyRows) -> Floats:
        return looked_up(table, slots[rows.at], rows)

    return toward(fold, full, f"for every combination of {listed(names)}")


METHOD = Method(
    "joint-reweighing",
    "Reweighing over all protected columns",
    "Reweighs past records so that every combination of groups, such as each sex within each "
    "race, looks equally successful. One set of weights then serves every protected column.",
    sweep,
    group_aware=True,
    local=True,
)
