"""The grades of a pay audit, and the cut above or below which a gap is clearly another."""

import numpy as np

from engine.context.audit import AuditContext
from engine.context.groupings import Grouping
from engine.context.like_for_like import adjusted_groups, factor_names
from engine.core.arrays import Coded, Ints, divide
from engine.data.columns import Categories, Numbers
from engine.data.vocabulary import named
from engine.measures.concentration import Lags, clearest_cut, holds_within

MOST_GRADES = 30
_PEOPLE_A_JOB = 20
"""With smaller jobs than this on average, grades cannot be compared within them."""


def grades_of(context: AuditContext) -> Categories | None:
    """The first factor of an amount that names a few grades, unless the map is by it already."""
    population = context.population
    if not isinstance(population.outcome, Numbers):
        return None
    names = (x for x in factor_names(context) if x != context.spec.evidence.within)
    found = (population.categories(name) for name in names if named(name, "grade"))
    return next((x for x in found if 1 < len(x.labels) <= MOST_GRADES), None)


def grade_bands(context: AuditContext, grouping: Grouping) -> Categories | None:
    """The lower and the upper grades, if some group's like-for-like gap clearly differs there."""
    if (grades := grades_of(context)) is None or grades.name == grouping.name:
        return None
    groups, reference = adjusted_groups(context, grouping), context.reference_of(grouping)

    def lags(places: Coded) -> list[Lags]:
        gaps = groups.within(places).against(reference)
        return list(map(Lags.of, gaps.value.T, gaps.variance.T))

    order = _in_order(context, grades)
    ranks = np.append(np.argsort(order), -1)[grades.codes]
    if (found := clearest_cut(lags((ranks, len(order))))) is None:
        return None
    group, cut = found
    bands = np.where(ranks < 0, -1, ranks >= cut)
    jobs = groups.fit.jobs
    if jobs and jobs[1] * _PEOPLE_A_JOB <= len(bands):
        crossed = np.where((jobs[0] < 0) | (bands < 0), -1, jobs[0] + jobs[1] * bands)
        if not holds_within(lags((crossed, 2 * jobs[1]))[group], lags((bands, 2))[group]):
            return None
    present = order[grades.counts()[order] > 0]
    lower = np.isin(present, order[:cut])
    return Categories(grades.name, bands, tuple(_span(grades, present[x]) for x in (lower, ~lower)))


def _in_order(context: AuditContext, grades: Categories) -> Ints:
    """The grades from lowest to highest: by their number or, if they are words, by mean pay."""
    population = context.population
    column = population.column(grades.name)
    measure = column if isinstance(column, Numbers) else population.outcome
    assert isinstance(measure, Numbers)
    return np.argsort(divide(grades.counts(measure.values), grades.counts()), kind="stable")


def _span(grades: Categories, some: Ints) -> str:
    span = " to ".join(dict.fromkeys(grades.labels[x] for x in (some[0], some[-1])))
    return span if len(grades.labels[some[0]].strip("0123456789.")) > 1 else f"{grades.name} {span}"
