"""The grades of a pay audit: which they are, their order, and the name of a run of them."""

import re

import numpy as np

from engine.context.audit import AuditContext
from engine.context.cache import cached
from engine.context.like_for_like import factor_names
from engine.core.arrays import Floats, Ints, divide, totals
from engine.data.columns import Categories, Numbers
from engine.data.vocabulary import named
from engine.measures.space import in_order

MOST_GRADES = 30
_BACKFITS = 10
_LEFT_OVER = 0.1
"""The share of the variance between grades that their numbers may leave to the rest of a label."""
_NUMBERED = re.compile(r"\D*(\d{1,4})\D?")


@cached
def grades_of(context: AuditContext) -> Categories | None:
    """The first factor of an amount that names a few grades, with its labels in order.

    None if there is none, or the map is by it already.
    """
    population = context.population
    if not isinstance(population.outcome, Numbers):
        return None
    names = (x for x in factor_names(context) if x != context.spec.evidence.within)
    found = (_ranked(context, population.categories(x)) for x in names if named(x, "grade"))
    return next((x for x in found if 1 < len(x.labels) <= MOST_GRADES), None)


def _ranked(context: AuditContext, grades: Categories) -> Categories:
    """Order grades as the user did, by their number, or else by their pay within jobs."""
    column = in_order(context.population.column(grades.name), context.spec.similarity)
    if isinstance(column, Numbers):
        return _sorted(grades, divide(grades.counts(column.values), grades.counts()))
    parts = [_NUMBERED.fullmatch(label) for label in grades.labels]
    if parts and all(parts):
        numbers, place = np.unique([int(x[1]) for x in parts if x], return_inverse=True)
        if len({re.sub(r"\d.*", "", label).casefold() for label in grades.labels}) == 1:
            return _sorted(grades, place)
        # ENG-3, OPS-3 and "Grade 3" are one level, but IC3 and M3 need not be.
        codes = np.append(place, -1)[grades.codes]
        merged = Categories(grades.name, codes, tuple(map(str, numbers)))
        levels, left = _pay_within_jobs(context, merged)
        between = np.nansum(divide(grades.counts(left) ** 2, grades.counts()))
        explained = levels[codes[codes >= 0]].var() * len(left)
        if between < _LEFT_OVER * explained or len(grades.labels) > MOST_GRADES:
            return merged
    return _sorted(grades, _pay_within_jobs(context, grades)[0])


def _sorted(grades: Categories, by: Floats | Ints) -> Categories:
    order = np.argsort(by, kind="stable")
    codes = np.append(np.argsort(order), -1)[grades.codes]
    return Categories(grades.name, codes, tuple(grades.labels[x] for x in order))


def _pay_within_jobs(context: AuditContext, grades: Categories) -> tuple[Floats, Floats]:
    """Fit pay by grade and job together: each grade's level, and each person's residual."""
    population, name = context.population, context.spec.evidence.within
    assert isinstance(population.outcome, Numbers)
    pay, known = population.outcome.values, grades.codes >= 0
    job = np.add(population.categories(name).codes, 1, dtype=np.intp) if name else 0 * known
    pay, by_job = np.log(pay) if pay.min() > 0 else pay, np.zeros(len(pay))
    for _ in range(_BACKFITS):
        levels = divide(grades.counts(pay - by_job), grades.counts())
        left = np.where(known, pay - np.append(levels, 0)[grades.codes], 0)
        by_job = (totals(job, left, 1) / totals(job, known, 1).clip(1))[job]
    return levels, left - by_job


def span(grades: Categories, some: Ints) -> str:
    """Name a run of grades, as in "levels 5 to 7"."""
    word = next((x for x in ("level", "band") if x in grades.name.casefold()), "grade")
    ends = dict.fromkeys(re.sub(f"(?i)^{word} ", "", grades.labels[x]) for x in some[[0, -1]])
    return f"{word}{'s' * (len(ends) > 1)} {(' and ' if len(some) == 2 else ' to ').join(ends)}"
