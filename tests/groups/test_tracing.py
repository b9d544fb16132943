"""A pay gap that lies in some grades or sites is found there, and the raises go there."""

from itertools import combinations

import numpy as np
import pytest

from engine.audit.runner import Auditor
from engine.core.sections import View
from engine.data.table import Table
from engine.findings.ranking import rank
from engine.findings.tradeoffs import raises
from engine.measures.concentration import Lags, change_points
from engine.spec import Spec
from engine.spec.evidence import Evidence
from engine.spec.outcome import Outcome
from engine.spec.similarity import Similarity
from engine.study.raises import Planner, RaiseLimits

WORDS = np.array(["Trainee", "Junior", "Associate", "Specialist", "Senior", "Lead", "Principal"])
CODES = np.array([f"L{number}" for number in range(5, 12)])
JOBS = np.array(["Engineering", "Finance", "Sales", "Support"])
SITES = np.array(["Leeds", "Bristol", "Glasgow", "Cardiff"])


def employer(
    seed, unfair, words=None, within="Family", people=1500, order=(), at=None, site="Site"
):
    """Women are paid `unfair(level, job)` less, in logs. Engineers hold most of the top levels.

    With `at`, the further gap at each site, most engineers and top levels are at the first site.
    `words` are the levels' names, or make them from the level and the job.
    """
    random = np.random.default_rng(seed)
    woman, job = random.random(people) < 0.45, random.integers(4, size=people)
    level = (random.poisson(1.9 - 0.3 * woman + 1.5 * (job == 0))).clip(0, 6) + 1
    years = random.uniform(0, 20, people).round(1)
    fair = np.exp(10.5 + 0.17 * level + 0.006 * years - 0.04 * job + random.normal(0, 0.06, people))
    central = random.random(people) < 0.6 * ((job == 0) | (level >= 5))
    where = random.integers(4, size=people) * ~central
    further = 0 if at is None else np.array(at)[where]
    owed = fair * -np.expm1(-(unfair(level, job) + further) * woman)
    columns = {"Sex": np.where(woman, "Female", "Male"), "Family": JOBS[job], "Years": years}
    names = words(level, job) if callable(words) else level if words is None else words[level - 1]
    columns |= {"Level": names, site: SITES[where], "Salary": (fair - owed).round()}
    features = ("Level", "Years", *["Family"] * (not within), *[site] * (at is not None))
    spec = Spec(
        decision=Outcome(column="Salary", kind="amount"),
        protected=("Sex",),
        features=features,
        evidence=Evidence(within=within),
        similarity=Similarity(orders=order),
    )
    events = Auditor(Table.from_columns(columns)).run(spec, [View.GROUPS])
    return list(events)[-1], owed


def planned(audit):
    found = (x for each in audit.sections for x in each.findings if x.flagged)
    gaps = raises.gaps_to_close(audit.context, [x for x in found if x.code in raises.BUILDS_ON])
    people = len(audit.population)
    limits = RaiseLimits(np.full(people, np.nan))
    return Planner(audit.context, gaps, np.ones(people)).close_gaps(limits)


def traced(audit):
    return [x for each in audit.sections if each.key == "traced/Sex" for x in each.findings]


def by_family(level, job):
    return [f"{JOBS[x][:3].upper()}-{y}" for x, y in zip(job, level, strict=True)]


def untidy(level, job):
    return [
        ("G{}", "Grade {}", "{}", "G0{}", "Gr {}")[at % 5].format(x) for at, x in enumerate(level)
    ]


TRACKS = np.array(["IC1", "IC2", "IC3", "IC4", "M1", "M2", "M3"])
NOWHERE = (0, 0, 0, 0)


@pytest.mark.parametrize(
    ("unfair", "options", "place"),
    [
        (lambda level, job: 0.1 * (level >= 5), {}, "levels 5 to 7"),
        (lambda level, job: 0.1 * (level >= 5), {"words": WORDS}, "levels Senior to Principal"),
        (lambda level, job: 0.1 * (level >= 5), {"words": CODES}, "levels L9 to L11"),
        (lambda level, job: 0.1 * (level >= 5), {"words": by_family}, "levels 5 to 7"),
        (lambda level, job: 0.1 * (level >= 5), {"words": untidy}, "levels 5 to 7"),
        (lambda level, job: 0.1 * (level >= 5), {"words": TRACKS}, "levels M1 to M3"),
        (lambda level, job: 0.1 * (level >= 5), {"at": NOWHERE}, "levels 5 to 7"),
        (lambda level, job: 0.1 * (level >= 5), {"within": None}, "levels 5 to 7"),
        (lambda level, job: 0.06 * (level <= 2), {}, "levels 1 and 2"),
        (lambda level, job: 0.08 * (abs(level - 3.5) < 1), {}, "levels 3 and 4"),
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

    plan = planned(audit)
    assert not plan.raises[owed == 0].any() and plan.cost == pytest.approx(owed.sum(), rel=0.2)


@pytest.mark.parametrize(
    ("at", "site", "place"),
    [
        ((0.08, 0, 0, 0), "Site", "Leeds"),
        ((0, 0, 0.08, 0), "Site", "Glasgow"),
        ((0, 0, 0.08, 0), "Contract", "cases where Contract is Glasgow"),
    ],
)
def test_a_gap_at_one_site_is_told_like_for_like_and_raised_there(at, site, place):
    audit, owed = employer(0, lambda level, job: 0, at=at, site=site)
    first, *others = (x.finding for x in rank(audit.sections))
    assert (first.code, first.group, first.place) == ("adjusted-gap", "Female", place)
    assert first.estimate.value == pytest.approx(np.expm1(-0.08), abs=0.02)
    assert not [x.place for x in others if x.place]
    plan = planned(audit)
    assert not plan.raises[owed == 0].any() and plan.cost == pytest.approx(owed.sum(), rel=0.25)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "unfair", [lambda level, job: 0, lambda level, job: 0.05, lambda level, job: 0.12 * (job == 0)]
)
def test_no_gap_an_even_one_or_one_jobs_is_not_laid_to_grades_or_sites(unfair, seed):
    assert not traced(employer(seed, unfair, at=NOWHERE)[0])


@pytest.mark.parametrize("seed", range(4))
def test_a_job_and_some_grades_with_a_gap_each_are_both_found_and_both_raised(seed):
    audit, owed = employer(seed, lambda level, job: 0.08 * (level >= 5) + 0.08 * (job == 2))
    places = {x.finding.place for x in rank(audit.sections)} - {""}
    assert places == {"Sales", "levels 5 to 7 outside Sales"}
    told = [(x.code, x.place) for each in audit.sections for x in each.findings]
    assert told.count(("adjusted-gap", "Sales")) == 1
    plan = planned(audit)
    assert not plan.raises[owed == 0].any() and plan.cost == pytest.approx(owed.sum(), rel=0.25)


def test_the_users_order_of_the_grades_stands():
    order = (("Level", tuple(WORDS[::-1].tolist())),)
    audit, _ = employer(0, lambda level, job: 0.1 * (level >= 5), WORDS, order=order)
    assert traced(audit)[0].place == "levels Principal to Senior"


def test_words_are_ordered_by_pay_within_jobs_when_one_job_fills_a_grade():
    random, people = np.random.default_rng(0), 3000
    woman, level = random.random(people) < 0.5, random.integers(7, size=people)
    engineer = random.random(people) < np.where(level == 3, 0.9, 0.1)
    pay = 10.5 + 0.1 * level + 0.6 * engineer - 0.1 * woman * (level > 3)
    columns = {"Sex": np.where(woman, "Female", "Male"), "Family": JOBS[1 - engineer]}
    columns |= {"Level": WORDS[level], "Salary": np.exp(pay + random.normal(0, 0.05, people))}
    spec = employer(0, lambda level, job: 0, people=100)[0].spec.changed(features=("Level",))
    audit = list(Auditor(Table.from_columns(columns)).run(spec, [View.GROUPS]))[-1]
    assert traced(audit)[0].place == "levels Senior to Principal"


@pytest.mark.parametrize("seed", range(20))
def test_the_change_points_are_the_best_of_all_sets_of_cuts(seed):
    random = np.random.default_rng(seed)
    value, variance = random.normal(0, 3, 7), random.uniform(0.3, 3, 7)

    def misfit(cuts):
        runs = zip(np.split(value, cuts), np.split(1 / variance, cuts), strict=True)
        return sum(w @ (x - np.average(x, weights=w)) ** 2 for x, w in runs) + 3.3**2 * len(cuts)

    every = (list(cuts) for count in range(7) for cuts in combinations(range(1, 7), count))
    assert change_points([Lags.of(value, variance)]) == min(every, key=misfit)
