"""The ranked findings of the shared cases, with every suggested answer accepted."""

import pandas as pd
import pytest
from pytest import approx

from engine.audit.runner import Auditor
from engine.data.reading import read_table
from engine.export.findings_table import findings_table
from engine.export.tables import grids
from engine.findings.ranking import rank
from engine.findings.wording.briefs import brief
from engine.spec import Spec
from engine.understanding.suggestion import suggest
from tests.shared import shared


def audited(name):
    table = read_table(shared(f"cases/conclusions/{name}.csv"))
    spec = suggest(table, Spec()).changed_in("study", enabled=False)
    return Auditor(table).finish(spec).sections


def flags(sections):
    return [x for x in rank(sections) if x.finding.flagged]


def overall(top, code):
    found = (x.finding for x in top.with_evidence)
    return next(x for x in found if x.code == code and not (x.place or x.step))


@pytest.mark.parametrize("name", ["pay_curve", "hire_curve", "job_codes", "blanks", "offices"])
def test_a_gap_that_the_features_explain_is_told_once_as_such(name):
    (top,) = flags(audited(name))
    assert (top.finding.code, top.finding.figures["explanation"]) == ("gap", "explained")
    assert overall(top, "adjusted-gap").figures["fate"] == "vanishes"
    assert not any(x.finding.flagged and x.finding.code == "similar-people" for x in top.evidence)


def test_a_hidden_pay_gap_leads():
    (top,) = flags(audited("pay_hidden"))
    assert (top.finding.code, top.finding.group) == ("adjusted-gap", "F")
    assert top.finding.estimate.low < -0.05 < top.finding.estimate.high < -0.04


def test_a_gap_in_every_job_is_one_finding_with_no_place():
    (top,) = flags(audited("many_real"))
    assert (top.finding.place, top.finding.figures["explanation"]) == ("", "unexplained")
    assert not overall(top, "within-gap").figures["carried"]


def test_simpsons_paradox_is_one_finding():
    (top,) = flags(audited("simpson"))
    assert top.finding.group == "F" and top.finding.figures["ahead"]
    assert overall(top, "gap").estimate.high < 1
    men = (pd.read_csv(shared("cases/conclusions/simpson.csv")).sex == "M").sum()
    told = brief(top.finding)
    assert told.title.startswith("Men") and told.body.startswith(f"This rests on {men:,} men")


def test_an_interval_agrees_with_its_test():
    sections = audited("few")
    found = rank(sections)[0].finding
    assert found.verdict == "cannot-tell" and found.p_adjusted == approx(0.07, abs=0.005)
    row = next(x for x in grids(sections) if x.file == "groups").records()[1]
    assert found.estimate.high > 1 and row["ratio_high"] > 1 and row["gap_high"] > 0


@pytest.mark.parametrize("name", ["applicants", "applicants_steps"])
def test_three_problems_are_located_and_nothing_else_is_flagged(name):
    sections = audited(name)
    rows = [x for x in findings_table(sections).records() if x["rank"] and x["verdict"] == "flag"]
    assert {
        (x["code"], x["place"], x["step"][:6], x["group"][:5], round(x["estimate"], 2))
        for x in rows
    } == {
        ("gap", "Sales", "Resume", "Hispa", 0.54),
        ("gap", "Warehouse", "Assess", "Black", 0.56),
        ("gap", "Engineering", "Interv", "Femal", 0.62),
    }
    assert [x["rank"] for x in rows] == [1, 2, 3]
    assert next(x for x in rows if x["place"] == "Sales")["shortfall"] == approx(51.3, abs=0.05)
    strata = next(x for x in grids(sections) if x.file == "by_stratum").records()
    (sales,) = (x for x in strata if (x["stratum"], x["group"]) == ("Sales", "Hispanic or Latino"))
    assert sales["ratio"] < 0.7


def test_layoffs_are_told_by_their_own_rate_in_the_units_that_carry_them():
    found = flags(audited("rif"))
    assert {
        (x.finding.place, x.finding.group, round(x.finding.estimate.value, 1)) for x in found
    } == {
        ("Marketing", "Female", 4.3),
        ("IT", "40 and over", 2.4),
    }
    assert {(x.finding.unit, x.finding.figures["size"]) for x in found} == {
        ("adverse-ratio", "large")
    }
    for top in found:
        within = overall(top, "within-gap")
        assert not within.flagged or within.figures["carriers"] == [top.finding.place]


def test_estimated_groups_keep_their_gap():
    found = flags(audited("auto"))[0].finding
    assert (found.code, found.group, found.reference) == ("adjusted-gap", "p_black", "p_white")
    assert found.figures["each"] == approx(0.30, abs=0.03)
