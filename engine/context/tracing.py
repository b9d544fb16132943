"""Tracing a pay gap to the grades, sites or other values of a factor between which it differs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.context.audit import AuditContext
from engine.context.cache import cached
from engine.context.grades import grades_of, span
from engine.context.legal_cuts import legal_cuts
from engine.context.like_for_like import adjusted_groups, factor_names
from engine.core.arrays import Ints
from engine.core.formats import listed
from engine.data.columns import Categories, Column, Numbers
from engine.data.meanings import says_yes
from engine.data.roles import WORK
from engine.data.vocabulary import named, words
from engine.measures.concentration import Lags, change_points, odd_ones_out

MOST_FACTORS = 5
MOST_VALUES = 200
_PEOPLE_A_VALUE = 10
_MOST_CROSSED = 3_000
_PEOPLE_A_JOB = 20
_MOST_APART = 3
"""If more jobs than this have gaps of their own, the map by job tells the story."""

Measure = Callable[[Ints, int], list[Lags]]
"""From each person's place and the number of places, each group's gaps there."""


@dataclass(frozen=True, eq=False)
class Places(Categories):
    """Runs of grades or a factor's values, followed by the jobs that are `apart` from them."""

    apart: tuple[str, ...] = ()
    banded: bool = False
    """They are runs of grades."""


@cached
def other_factors(context: AuditContext) -> list[Categories]:
    """An amount's first factors that divide people into kinds, besides the job and the grade."""
    population, grades = context.population, grades_of(context)
    if not isinstance(population.outcome, Numbers):
        return []
    taken = context.spec.evidence.within, grades and grades.name
    columns = (population.column(name) for name in factor_names(context) if name not in taken)
    kinds = (population.categories(x.name) for x in columns if _is_nominal(x))
    most = min(MOST_VALUES, len(population) / _PEOPLE_A_VALUE)
    few = (x for x in kinds if 1 < len(x.labels) <= most)
    return sorted(few, key=lambda x: (not _is_place(x), x.name))[:MOST_FACTORS]


def _is_nominal(factor: Column) -> bool:
    """Categories are, and so are numbers that are codes or stand for yes and no."""
    if isinstance(factor, Categories):
        return True
    known = factor.values[~np.isnan(factor.values)]
    if (known % 1).any() or not len(known):
        return False
    return named(words(factor.name).rpartition(" ")[2], "code") or bool(np.ptp(known) == 1)


@cached
def traced(context: AuditContext, name: str) -> Places | None:
    """The places between which some group's like-for-like gap clearly differs, if any.

    `name` is that of a protected column, or of a legal cut of one. Factors that go together show
    each other's gaps, so only the one that fits best is taken.
    """
    grouping = next(x for x in (*context.singles, *legal_cuts(context)) if x.name == name)
    grades, reference = grades_of(context), context.reference_of(grouping)

    def measure(codes: Ints, size: int) -> list[Lags]:
        gaps = adjusted_groups(context, grouping).within((codes, size)).against(reference)
        return list(map(Lags.of, gaps.value.T, gaps.variance.T))

    def fit(places: Places) -> float:
        return max(lags.heterogeneity for lags in measure(places.codes, len(places.labels)))

    factors = (x for x in (grades, *other_factors(context)) if x and x.name != name)
    found = [y for x in factors if (y := _divided(context, x, measure, banded=x is grades))]
    return max(found, key=fit) if found[1:] else next(iter(found), None)


def _divided(
    context: AuditContext, factor: Categories, measure: Measure, *, banded: bool
) -> Places | None:
    """Divide people by one factor, if gaps differ by it.

    A job with a gap of its own would lend it to the places that it fills, so it is taken out of
    them, and follows them as a further place.
    """
    values, size = factor.codes.astype(np.intp), len(factor.labels)
    cut = change_points if banded else _all_or_none
    if not (cuts := cut(measure(values, size))):
        return None
    strata, apart = len(cuts) + 1, list[int]()
    jobs, names = _jobs(context, _MOST_CROSSED // strata)
    if names:
        width = len(names) + 1
        crossed = np.where(values < 0, -1, np.searchsorted(cuts, values, "right") * width + jobs)
        apart = odd_ones_out(measure(crossed, strata * width), strata, _MOST_APART + 1)
        if len(apart) > _MOST_APART:
            return None
        if apart := sorted(set(apart) - {len(names)}):
            values = np.where(np.isin(jobs, apart), -1, values)
            cuts = cut(measure(values, size))
    if not cuts:
        return None
    codes = np.where(values < 0, -1, np.searchsorted(cuts, values, "right"))
    for at, job in enumerate(apart, len(cuts) + 1):
        codes[jobs == job] = at
    if banded:
        filled = factor.counts(values >= 0) > 0
        labels = [span(factor, run[filled[run]]) for run in np.split(np.arange(size), cuts)]
    else:
        labels = _named(context, factor)
    others = tuple(names[job] for job in apart)
    outside = f" outside {listed(others)}" if others else ""
    return Places(factor.name, codes, (*(x + outside for x in labels), *others), others, banded)


def _all_or_none(lags: Sequence[Lags]) -> list[int]:
    """Cut between all the places, if one of them is clearly not like the rest."""
    return list(range(1, len(lags[0].value))) if odd_ones_out(lags, 1, 1) else []


def _is_place(factor: Categories) -> bool:
    return named(factor.name, *WORK)


def _named(context: AuditContext, factor: Categories) -> list[str]:
    """Name a factor's values so that none reads as nonsense after "In", or as a job."""
    job = context.spec.evidence.within
    jobs = set(context.population.categories(job).labels if job else ())
    worded = not any(x.isdigit() or says_yes(x) is not None for x in factor.labels)
    bare = _is_place(factor) and worded and jobs.isdisjoint(factor.labels)
    return [x if bare else cases_where(f"{factor.name} is {x}") for x in factor.labels]


def cases_where(conditions: str) -> str:
    """Name a place that has no name of its own."""
    return f"cases where {conditions}"


def _jobs(context: AuditContext, most: int) -> tuple[Ints, list[str]]:
    """The largest jobs that places can be compared in. Everyone else has the code after theirs."""
    if (name := context.spec.evidence.within) is None:
        return np.zeros(len(context.population), np.intp), []
    jobs = context.population.categories(name)
    sizes = jobs.counts()
    large = np.sort(np.argsort(-sizes, kind="stable")[:most])
    large = large[sizes[large] >= _PEOPLE_A_JOB]
    place = np.full(len(jobs.labels) + 1, len(large))
    place[large] = np.arange(len(large))
    return place[jobs.codes], [jobs.labels[x] for x in large]
