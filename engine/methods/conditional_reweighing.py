"""Reweighing within the values of an explanatory column (Zhou (2022), 4.1.3)."""

from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.errors import InputError
from engine.data.columns import Categories, Column
from engine.learning.fold import Fold, Setting
from engine.learning.problem import StudyRows
from engine.methods.method import Method
from engine.methods.reweighing import by_outcome, independence_weights, looked_up, toward

BANDS = 10
"""A number with more values than this is cut into this many equally full bands."""
MOST_STRATA = 10_000


def strata_of(column: Column, train: StudyRows) -> Ints:
    """Each person's stratum. Blanks make one of their own."""
    if isinstance(column, Categories):
        return np.add(column.codes, 1, dtype=np.intp)
    known = np.isfinite(column.values)
    train = train.take(known[train.at])
    edges = np.unique(values := column.values[train.at])
    if len(edges) > BANDS:
        shares = np.arange(1, BANDS) / BANDS - 1e-9
        edges = np.quantile(values, shares, weights=train.weight, method="inverted_cdf")
    return np.where(known, np.searchsorted(edges, column.values) + 1, 0)


def sweep(fold: Fold) -> Iterator[Setting]:
    """Reweigh toward independence of outcome and group within each stratum."""
    name, groups, train = fold.study.explanatory, fold.problem.groups, fold.train_rows
    if name is None:
        raise InputError("Choose the column that fairly explains part of the difference.")
    strata = strata_of(fold.problem.population.column(name), train)
    shape = (int(strata.max()) + 1, fold.cases.n_groups + 1)
    if shape[0] > MOST_STRATA:
        raise InputError(f'"{name}" has more than {MOST_STRATA:,} values. Choose a broader column.')

    def slots(rows: StudyRows) -> Ints:
        return strata[rows.at] * shape[1] + groups[rows.cell]

    observed = by_outcome(train, slots(train), shape[0] * shape[1]).reshape(2, *shape)
    if (observed[..., :-1] > 0).all(axis=0).sum(axis=1).max() < 2:
        raise InputError(
            f'No value of "{name}" is shared by two groups that both have each outcome there, so '
            "there is nothing to even out. Choose another column."
        )
    table = independence_weights(observed).reshape(2, -1)

    def full(rows: StudyRows) -> Floats:
        return looked_up(table, slots(rows), rows)

    return toward(fold, full, f"among people who are alike in {name}")


METHOD = Method(
    "conditional-reweighing",
    "Conditional reweighing",
    "Reweighs past records so that the groups look equally successful among people who are alike "
    "in one column of your choice, such as the job applied for.",
    sweep,
    group_aware=True,
    local=True,
    caution="It leaves in place the part of the gap that goes with the explanatory column.",
)
