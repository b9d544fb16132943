"""The grades of a pay audit, and the bands of them between which a gap clearly differs."""

import re
from dataclasses import dataclass

import numpy as np

from engine.context.audit import AuditContext
from engine.context.groupings import Grouping
from engine.context.like_for_like import adjusted_groups, factor_names
from engine.core.arrays import Coded, Ints, divide
from engine.core.formats import listed
from engine.data.columns import Categories, Numbers
from engine.data.vocabulary import named
from engine.measures.concentration import Lags, change_points, odd_ones_out
from engine.measures.space import in_order

MOST_GRADES = 30
_PEOPLE_A_JOB = 20
_MOST_APART = 3
"""If more jobs than this have gaps of their own, the map by job tells the story."""
_BACKFITS = 10
_NUMBERED = re.compile(r"(\D*)(\d{1,4})\D?")


@dataclass(frozen=True, eq=False)
class Bands(Categories):
    """Runs of grades, followed by the jobs that are `apart` from them."""

    apart: tuple[str, ...] = ()


def grades_of(context: AuditContext) -> Categories | None:
    """The first factor of an amount that names a few grades, unless the map is by it already."""
    population = context.population
    if not isinstance(population.outcome, Numbers):
        return None
    names = (x for x in factor_names(context) if x != context.spec.evidence.within)
    found = (population.categories(name) for name in names if named(name, "grade"))
    return next((x for x in found if 1 < len(x.labels) <= MOST_GRADES), None)


def grade_bands(context: AuditContext, grouping: Grouping) -> Bands | None:
    """Bands of grades between which some group's like-for-like gap clearly differs, if any.

    A job with a gap of its own would lend it to the grades that it fills, so it is taken out of
    the bands, and follows them as a further place.
    """
    if (grades := grades_of(context)) is None or grades.name == grouping.name:
        return None
    groups, reference = adjusted_groups(context, grouping), context.reference_of(grouping)

    def lags(codes: Ints, size: int) -> list[Lags]:
        gaps = groups.within((codes, size)).against(reference)
        return list(map(Lags.of, gaps.value.T, gaps.variance.T))

    jobs, names = _jobs(context)
    order = _in_order(context, grades, (jobs, len(names) + 1))
    ranks, apart = np.append(np.argsort(order), -1)[grades.codes], list[int]()
    if (cuts := change_points(lags(ranks, len(order)))) and names:
        strata, size = len(cuts) + 1, len(names) + 1
        crossed = np.where(ranks < 0, -1, np.searchsorted(cuts, ranks, "right") * size + jobs)
        apart = odd_ones_out(lags(crossed, strata * size), strata, _MOST_APART + 1)
        if len(apart) > _MOST_APART:
            return None
        if apart := sorted(set(apart) - {len(names)}):
            ranks = np.where(np.isin(jobs, apart), -1, ranks)
            cuts = change_points(lags(ranks, len(order)))
    if not cuts:
        return None
    codes = np.where(ranks < 0, -1, np.searchsorted(cuts, ranks, "right"))
    for at, job in enumerate(apart, len(cuts) + 1):
        codes[jobs == job] = at
    others = tuple(names[job] for job in apart)
    outside = f" outside {listed(others)}" if others else ""
    filled = grades.counts(ranks >= 0) > 0
    bands = (_span(grades, run[filled[run]]) + outside for run in np.split(order, cuts))
    return Bands(grades.name, codes, (*bands, *others), others)


def _jobs(context: AuditContext) -> tuple[Ints, list[str]]:
    """The jobs large enough to compare grades in. Everyone else has the code after theirs."""
    if (name := context.spec.evidence.within) is None:
        return np.zeros(len(context.population), np.intp), []
    jobs = context.population.categories(name)
    large = np.flatnonzero(jobs.counts() >= _PEOPLE_A_JOB)
    place = np.full(len(jobs.labels) + 1, len(large))
    place[large] = np.arange(len(large))
    return place[jobs.codes], [jobs.labels[x] for x in large]


def _in_order(context: AuditContext, grades: Categories, jobs: Coded) -> Ints:
    """Rank the grades by the user's order, by their number, or else by pay within jobs."""
    population = context.population
    column = in_order(population.column(grades.name), context.spec.similarity)
    if isinstance(column, Numbers):
        return np.argsort(divide(grades.counts(column.values), grades.counts()), kind="stable")
    parts = [_NUMBERED.fullmatch(label) for label in grades.labels]
    if len({x and x[1].casefold() for x in parts}) == 1 and parts[0]:
        return np.argsort([int(x[2]) for x in parts if x], kind="stable")
    assert isinstance(population.outcome, Numbers)
    pay, (job, size) = population.outcome.values, jobs
    rest = pay = np.log(pay) if pay.min() > 0 else pay
    for _ in range(_BACKFITS):
        levels = divide(grades.counts(rest), grades.counts())
        left = (pay - levels[grades.codes]) * (grades.codes >= 0)
        rest = pay - (np.bincount(job, left, size) / np.bincount(job, None, size).clip(1))[job]
    return np.argsort(levels, kind="stable")


def _span(grades: Categories, some: Ints) -> str:
    """Name a run of grades, as in "levels 5 to 7"."""
    word = next((x for x in ("level", "band") if x in grades.name.casefold()), "grade")
    ends = dict.fromkeys(re.sub(f"(?i)^{word} ", "", grades.labels[x]) for x in some[[0, -1]])
    return f"{word}{'s' * (len(ends) > 1)} {(' and ' if len(some) == 2 else ' to ').join(ends)}"
