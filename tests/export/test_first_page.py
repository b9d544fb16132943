"""Page 1, the memo and the officer's record, on whole audits."""

import io
from functools import cache

import docx
import numpy as np
import pytest

from engine.audit.runner import Auditor
from engine.core.findings import Finding, Phrasing
from engine.core.work import Progress
from engine.data.table import Table
from engine.export.first_page import summary_of
from engine.export.memo import memo_bytes
from engine.export.pdf import pdf_bytes
from engine.export.spelling import paper, speller
from engine.export.tables import grids
from engine.findings.wording.names import who
from engine.spec import Spec
from engine.spec.outcome import Outcome
from tests.groups.auditing import YES, people
from tests.handover import SPEC, applicants, evenhand, files, pages, readable
from tests.shared import shared

PAY = Outcome(column="pay", kind="amount")


def table(women=(30, 100), men=(60, 100), yes="hired", no="refused", **more):
    results = [yes if at < n else no for n, size in (women, men) for at in range(size)]
    sex = ["Female"] * women[1] + ["Male"] * men[1]
    return Table.from_columns({"sex": sex, "result": results, **more})


def audited(data=None, spec=SPEC, **report):
    return Auditor(data or table()).finish(spec.changed_in("report", **report))


def words_of(memo):
    document = docx.Document(io.BytesIO(memo))
    cells = (cell.text for each in document.tables for row in each.rows for cell in row.cells)
    return "\n".join([*(x.text for x in document.paragraphs), *cells])


@cache
def recorded_spec():
    record = summary_of(audited()).items[0].record
    record = record.changed(owner="Zqx Owner", status="explained", note="<b>R&D</b> {x} #read")
    return SPEC.changed(report=SPEC.report.with_record(record))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("conclusions/applicants_steps.csv", "In Sales, Hispanic applicants passed the Resume"),
        ("conclusions/simpson.csv", "Men were hired at 79.9% of the rate of women"),
        ("first-run/arrested.csv", "Black people were arrested 3 times as often as White"),
        ("faults/uk_letters.csv", "does not state: snapshot date"),
        ("faults/blank.csv", "blank more often for some groups"),
    ],
)
def test_page_one_is_short_and_in_the_files_words(name, expected, tmp_path):
    assert evenhand("audit", shared(f"cases/{name}"), "--suggest", "--out", tmp_path).status == 0
    found = pages((tmp_path / "report.pdf").read_bytes())
    assert expected in found[0] and len(found[0].split()) <= 300 and len(found) <= 10


@pytest.mark.parametrize(
    ("women", "men", "tone"),
    [
        ((5, 10), (5, 10), "unsure"),
        ((500, 1000), (500, 1000), "clear"),
        ((3, 99), (60, 99), "flag"),
    ],
)
def test_a_tick_needs_the_power_to_show_a_gap(women, men, tone):
    summary = summary_of(audited(table(women, men)))
    assert [x.tone for x in summary.answers] == [tone, "plain"]
    assert bool(summary.items) == (tone == "flag") != bool(summary.action)


@pytest.mark.parametrize(
    ("parts", "label", "name"),
    [
        (("Sex", "Race"), "Female × Black or African American", "Black women"),
        (("Age (cut at 40)",), "40 and over", "staff aged 40 and over"),
        (("Disability",), "Yes", "staff whose Disability is Yes"),
        (("Ethnicity",), "W", "staff whose Ethnicity is W"),
        (("Geschlecht",), "w", "women"),
        (("female",), "0", "men"),
    ],
)
def test_groups_are_named_as_people_speak(parts, label, name):
    assert who(Finding(code="gap", parts=parts, phrasing=Phrasing(people="staff")), label) == name


def test_the_users_verb_is_followed_and_an_adverse_one_is_told_by_its_own_rate():
    spec = SPEC.changed(decision=Outcome(column="result", favourable=("a",)))
    audit = audited(
        table((28, 100), yes="a", no="b"), spec, verb="were moved", verb_is_adverse=True
    )
    item = summary_of(audit).items[0]
    assert item.title == "Women were moved 1.8 times as often as men"
    assert item.body.startswith("72 of 100 against 40 of 100: about 16 more moved")
    assert audit.sections[0].title == "Share not moved by sex"


def test_a_us_audit_is_respelled_but_the_users_text_is_not():
    us = SPEC.changed_in("evidence", kind="us-hiring")
    audit = audited(table(**{"Labour grade": ["Centre"] * 200}), us)
    text = "Favourable labour at the centre: Labour grade is Centre. Two analyses"
    assert speller(audit)(text) == (
        "Favorable labor at the center: Labour grade is Centre. Two analyses"
    )
    assert speller(audited())(text) == text
    assert (paper(us), paper(SPEC)) == ("us-letter", "a4")
    assert "avourable" not in " ".join(pages(pdf_bytes(audit))) + words_of(memo_bytes(audit))


def test_the_memo_repeats_and_keeps_the_users_text_as_text():
    memo = memo_bytes(audited(spec=recorded_spec(), legend="Privileged & <x>"))
    assert memo == memo_bytes(audited(spec=recorded_spec(), legend="Privileged & <x>"))
    document = docx.Document(io.BytesIO(memo))
    assert document.sections[0].header.paragraphs[0].text == "Privileged & <x>"
    assert (len(document.inline_shapes), len(document.tables)) == (1, 2)
    assert all(x in words_of(memo) for x in ("<b>R&D</b> {x} #read", "Zqx Owner", "30 of 100"))


def test_a_record_follows_its_finding_and_outlives_it_but_is_never_published():
    again = audited(table((20, 100)), recorded_spec())
    assert "Owner: Zqx Owner. <b>R&D</b>" in pages(pdf_bytes(again))[0]
    gone = summary_of(audited(table((60, 100)), recorded_spec()))
    assert not gone.items and [x.owner for x in gone.earlier] == ["Zqx Owner"]
    public = audited(spec=recorded_spec(), public=True)
    assert "Zqx" not in " ".join(pages(pdf_bytes(public))) + words_of(memo_bytes(public))


def test_editing_a_record_reruns_no_analysis():
    auditor = Auditor(table())
    auditor.finish(SPEC)
    assert sum(isinstance(x, Progress) for x in auditor.run(recorded_spec())) == 1


def test_the_folder_opens_with_an_index_and_its_memo_names_no_one(tmp_path):
    evenhand("audit", applicants(tmp_path / "a.csv"), "--suggest", "--out", tmp_path / "out")
    found = files(tmp_path / "out")
    index = found[min(x for x in found if not x.startswith("."))].decode()
    assert all(x in index and x in found for x in ("memo.docx", "report.pdf", "appendix.pdf"))
    assert "Zqx0" not in readable(tmp_path / "out")


def test_an_example_keeps_its_own_preparation_on_the_command_line():
    ran = evenhand("audit", "--example", "layoff")
    assert ran.status == 0 and "were laid off" in ran.out


@pytest.mark.parametrize(
    ("senior_women", "less", "title", "said"),
    [
        (100, 3, "Women are paid 12.0% less than men on average", "Not explained by job."),
        (40, 3, "Women are paid 24.0% less than men on average", "narrows it, but a gap remains."),
        (40, -2, "Men fare worse than women, like for like", "like for like is the better guide."),
    ],
)
def test_a_public_pay_finding_says_who_is_behind(senior_women, less, title, said):
    senior = np.r_[np.arange(200) < senior_women, np.arange(200) < 100]
    women = np.arange(400) < 200
    pay = 20 + 10 * senior - less * women + np.tile([-0.5, 0.5], 200)
    columns = {"sex": np.where(women, "Female", "Male"), "job": np.where(senior, "Lead", "Clerk")}
    spec = Spec(decision=PAY, protected=("sex",))
    spec = spec.changed_in("evidence", within="job")
    audit = audited(Table.from_columns(columns | {"pay": pay}), spec, public=True)
    item = summary_of(audit).items[0]
    assert item.title == title and said in item.body
    assert item.body.endswith("tests no other factor, and no job on its own.")
    assert summary_of(audit).answers[1].text == "A public report leaves that out."


def test_a_public_reversal_is_one_finding_and_empty_crossings_give_no_one_away():
    counts = {("Female", "Clerk"): (100, 400), ("Male", "Clerk"): (10, 100)}
    counts |= {("Female", "Lead"): (80, 100), ("Male", "Lead"): (260, 400)}
    crossed = {(*key, race): n for key, n in counts.items() for race in ("Black", "White")}
    columns = people(crossed | {("Non-binary", "Clerk", "Black"): (1, 2)}, ("sex", "job", "race"))
    spec = Spec(decision=YES, protected=("sex", "race"), evidence={"within": "job"})
    audit = audited(Table.from_columns(columns), spec, public=True)
    (item,) = summary_of(audit).items
    assert item.title.startswith("Men") and "fewer" not in item.body
    rows = next(x for x in grids(audit.sections) if x.file == "groups").records()
    assert [x["finding"] for x in rows if "Non-binary" in x["group"]] == ["Hidden"] * 3


def test_a_pay_gap_that_the_factors_narrow_is_never_said_to_be_understated():
    random, women = np.random.default_rng(1), np.arange(400) < 200
    grade = np.tile(np.arange(10), 40) - women * (np.arange(400) % 10 == 9) * 3
    pay = np.exp(10.5 + 0.15 * grade - 0.02 * women + random.normal(0, 0.02, 400))
    columns = {"sex": np.where(women, "Female", "Male"), "points": grade, "pay": pay}
    spec = Spec(decision=PAY, protected=("sex",), features=("points",), study={"enabled": False})
    (item,) = summary_of(audited(Table.from_columns(columns), spec)).items
    raw, like_for_like = (abs(bar.value) for bar in item.bars)
    assert like_for_like < raw / 2 and "understate" not in item.body


def test_a_pocket_of_pay_is_sized_like_for_like():
    random, size = np.random.default_rng(0), 4000
    women, shift = random.random(size) < 0.5, random.integers(5, size=size)
    points = random.integers(8, size=size) - women * (shift == 0)
    pay = 50_000 + 4000 * points - 5000 * women * (shift == 0) + random.normal(0, 2000, size)
    columns = {"sex": np.where(women, "Female", "Male"), "points": points, "pay": pay}
    columns["shift"] = np.array(list("ABCDE"))[shift]
    spec = Spec(decision=PAY, protected=("sex",), features=("points",), study={"enabled": False})
    item = summary_of(audited(Table.from_columns(columns), spec)).items[0]
    assert "shift is A, women" in item.title and item.title.endswith("like for like")
    assert [bar.value for bar in item.bars] == pytest.approx([-9000, -5000], rel=0.15)


def test_a_public_report_with_no_flag_says_what_it_did_not_look_for():
    columns = {"sex": np.repeat(["Female", "Male"], 200), "pay": np.tile([19.5, 20.5], 200)}
    audit = audited(
        Table.from_columns(columns), Spec(decision=PAY, protected=("sex",)), public=True
    )
    assert summary_of(audit).answers[0].text == (
        "No flag by sex. A public report does not look for gaps in single jobs or sites."
    )
