"""A pay gap that lies in some grades is found there, and the raises go there."""

import numpy as np
import pytest

from engine.audit.runner import Auditor
from engine.core.sections import View
from engine.data.table import Table
from engine.findings.ranking import rank
from engine.findings.tradeoffs import raises
from engine.spec import Spec
from engine.spec.evidence import Evidence
from engine.spec.outcome import Outcome
from engine.study.raises import Planner, RaiseLimits

WORDS = np.array(["Trainee", "Junior", "Associate", "Specialist", "Senior", "Lead", "Principal"])
JOBS = np.array(["Engineering", "Finance", "Sales", "Support"])


def employer(seed, unfair, words=False, within="Family", people=1500):
    """Women are paid `unfair(level, job)` less, in logs. Engineers hold most of the top levels."""
    random = np.random.default_rng(seed)
    woman, job = random.random(people) < 0.45, random.integers(4, size=people)
    level = (random.poisson(1.9 - 0.3 * woman + 1.5 * (job == 0))).clip(0, 6) + 1
    years = random.uniform(0, 20, people).round(1)
    fair = np.exp(10.5 + 0.17 * level + 0.006 * years - 0.04 * job + random.normal(0, 0.06, people))
    owed = fair * -np.expm1(-unfair(level, job) * woman)
    columns = {"Sex": np.where(woman, "Female", "Male"), "Family": JOBS[job], "Years": years}
    columns |= {"Level": WORDS[level - 1] if words else level, "Salary": (fair - owed).round()}
    spec = Spec(
        decision=Outcome(column="Salary", kind="amount"),
        protected=("Sex",),
        features=("Level", "Years") if within else ("Level", "Years", "Family"),
        evidence=Evidence(within=within),
    )
    events = Auditor(Table.from_columns(columns)).run(spec, [View.GROUPS])
    return list(events)[-1], owed


def by_grade(audit):
    return [x for each in audit.sections if each.key == "grades/Sex" for x in each.findings]


@pytest.mark.parametrize(
    ("unfair", "options", "place"),
    [
        (lambda level, job: 0.1 * (level >= 5), {}, "Level 5 to 7"),
        (lambda level, job: 0.1 * (level >= 5), {"words": True}, "Senior to Principal"),
        (lambda level, job: 0.1 * (level >= 5), {"within": None}, "Level 5 to 7"),
        (lambda level, job: 0.06 * (level <= 2), {}, "Level 1 to 2"),
    ],
)
def test_the_first_finding_names_the_grades_and_only_they_get_raises(unfair, options, place):
    audit, owed = employer(0, unfair, **options)
    first, *others = (x.finding for x in rank(audit.sections))
    assert not [x.place for x in others if x.place]
    assert (first.code, first.group, first.place) == ("adjusted-gap", "Female", place)
    truth = np.expm1(-unfair(np.arange(1, 8), 0).max())
    assert first.estimate.low < truth < first.estimate.high
    assert first.estimate.value == pytest.approx(truth, abs=0.02)

    found = (x for each in audit.sections for x in each.findings if x.flagged)
    gaps = raises.gaps_to_close(audit.context, [x for x in found if x.code in raises.BUILDS_ON])
    limits = RaiseLimits(np.full(len(owed), np.nan))
    plan = Planner(audit.context, gaps, np.ones(len(owed))).close_gaps(limits)
    assert not plan.raises[owed == 0].any() and plan.cost == pytest.approx(owed.sum(), rel=0.2)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "unfair", [lambda level, job: 0, lambda level, job: 0.05, lambda level, job: 0.12 * (job == 0)]
)
def test_no_gap_an_even_one_or_one_jobs_is_not_laid_to_grades(unfair, seed):
    assert not by_grade(employer(seed, unfair)[0])
