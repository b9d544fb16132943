"""However a file marks the place of a pay gap, page 1 names it and the raises go there."""

import numpy as np
import pytest

from engine.audit.runner import Auditor
from engine.data.table import Table
from engine.findings.ranking import rank
from engine.findings.wording.briefs import brief
from engine.findings.wording.what_if import pay_plan_in_brief
from engine.spec import Spec
from engine.spec.evidence import Evidence
from engine.spec.outcome import Outcome
from tests.groups.test_tracing import JOBS, planned

PEOPLE = 3000


def payroll(seed, unfair, heading="Site", labels=("Leeds", "York", "Hull", "Bath")):
    """Women are paid `unfair(site, job, years)` less, in logs."""
    random = np.random.default_rng(seed)
    woman, job = random.random(PEOPLE) < 0.5, random.integers(4, size=PEOPLE)
    site, years = random.integers(len(labels), size=PEOPLE), random.integers(18, size=PEOPLE)
    level = random.normal(0, 0.08, len(labels))[site] + 0.05 * job + 0.01 * years
    fair = np.exp(10.6 + level + random.normal(0, 0.05, PEOPLE))
    owed = fair * -np.expm1(-unfair(site, job, years) * woman)
    columns = {"Sex": np.where(woman, "Female", "Male"), "Family": JOBS[job], "Years": years}
    columns |= {heading: np.array(labels)[site], "Salary": (fair - owed).round()}
    spec = Spec(
        decision=Outcome(column="Salary", kind="amount"),
        protected=("Sex",),
        features=(heading, "Years"),
        evidence=Evidence(within="Family"),
    )
    return Auditor(Table.from_columns(columns)).finish(spec), owed


def titles(audit):
    return [brief(x.finding).title for x in rank(audit.sections) if x.finding.flagged]


def at_second_site(site, job, years):
    return 0.12 * (site == 1)


@pytest.mark.parametrize(
    ("unfair", "options", "opening"),
    [
        (at_second_site, {"heading": "Union", "labels": (0, 1)}, "In cases where Union is 1,"),
        (
            at_second_site,
            {"heading": "Location code", "labels": (101, 205, 310, 412)},
            "In cases where Location code is 205,",
        ),
        (at_second_site, {"labels": [f"Store {x}" for x in range(45)]}, "In Store 1,"),
        # Pockets cut a number at fixed percentiles, and this is the 75th.
        (lambda site, job, years: 0.1 * (years >= 14), {}, "Where Years is 14 or more,"),
        (
            lambda site, job, years: 0.15 * (site == 0) * (job == 2),
            {},
            "Where Family is Sales and Site is Leeds,",
        ),
        (lambda site, job, years: 0.08 * (job == 2), {}, "In Sales,"),
    ],
)
def test_the_only_flag_names_the_place_and_only_it_gets_raises(unfair, options, opening):
    audit, owed = payroll(1, unfair, **options)
    (title,) = titles(audit)
    assert title.startswith(opening)
    plan = planned(audit)
    assert not plan.raises[owed == 0].any() and plan.cost == pytest.approx(owed.sum(), rel=0.2)


@pytest.mark.parametrize("seed", range(3))
def test_an_even_gap_is_laid_to_none_of_many_sites(seed):
    stores = [f"Store {x}" for x in range(120)]
    (title,) = titles(payroll(seed, lambda site, job, years: 0.04, labels=stores)[0])
    assert title.startswith("Women are paid")


def test_a_gap_among_blanks_is_listed_beside_a_sites_and_said_to_be_left_out_of_the_cost():
    audit, _ = payroll(
        0,
        lambda site, job, years: np.array([0.15, 0.05, 0, 0])[site],
        labels=("", "York", "Hull", "Bath"),
    )
    assert [x.partition(",")[0] for x in titles(audit)] == ["Where Site is blank", "In York"]
    (plan,) = (x for each in audit.sections for x in each.findings if x.code == "pay-plan")
    assert plan.place == "York"
    assert "The gap where Site is blank is not costed" in pay_plan_in_brief(plan)


def test_a_total_over_several_years_says_how_many_rows_it_covers():
    random, people = np.random.default_rng(0), np.tile(np.arange(200), 3)
    woman, years = people % 2 == 0, random.integers(18, size=200)[people]
    pay = 40_000 + 500 * years - 4_000 * woman + random.normal(0, 900, 200)[people]
    columns = {"Employee ID": people, "Sex": np.where(woman, "Female", "Male"), "Years": years}
    spec = Spec(
        decision=Outcome(column="Salary", kind="amount"), protected=("Sex",), features=("Years",)
    )
    table = Table.from_columns(columns | {"Salary": pay.round()})
    audit = Auditor(table).finish(spec.changed_in("source", person="Employee ID"))
    body = brief(rank(audit.sections)[0].finding).body
    assert "Among 100 women" in body and " in all, over their 300 rows" in body
