"""What a report says of itself, and what is told to the user instead."""

import re

import pytest

from engine.audit.runner import Auditor
from engine.context.kinds import kinds
from engine.data.table import Table
from engine.export.contents import facts, privacy, reminders, title
from engine.export.folder import export_pdf
from engine.spec.source import Recode
from tests.handover import SPEC, pages

INSTRUCTION = re.compile(
    r"\b(Choose|Check|Confirm|confirm it|Say which|Still to be|set the|[Yy]our?)\b"
)


def audited(kind="general", smallest=5, spec=SPEC, **report):
    sex = ["Female"] * 40 + ["Male"] * 41
    race = ["White", "White", "Asian", "Asian"] * 20 + ["Pacific Islander"]
    table = Table.from_columns(
        {"sex": sex, "race": race, "result": ["hired", "no"] * 40 + ["hired"]}
    )
    spec = spec.changed(
        protected=("sex", "race"),
        evidence=spec.evidence.changed(kind=kind, smallest_cell=smallest),
        report=spec.report.changed(**report),
    )
    return Auditor(table).finish(spec)


def printed(audit, tmp_path):
    told = export_pdf(audit, tmp_path / "report.pdf")
    return pages((tmp_path / "report.pdf").read_bytes()), told


def test_the_report_names_the_groups_that_give_someone_away(tmp_path):
    (first, *rest), _ = printed(audited(), tmp_path)
    assert "identify someone" in first and "(1 person)" not in first
    assert "identify someone: Pacific Islander (1 person)" in " ".join(rest)
    assert "The public version hides small groups" in " ".join(rest) and "Internal" in first


def test_a_public_report_names_a_small_group_only_if_it_shows_it():
    assert privacy(audited(public=True)) == "This report names no one."
    assert "Pacific Islander (1 person)" in privacy(audited(smallest=0, public=True))
    assert "public version" not in privacy(audited(smallest=0))


@pytest.mark.parametrize("kind", kinds())
def test_a_public_report_gives_no_instructions_and_is_titled_by_its_kind(kind, tmp_path):
    found, _ = printed(audited(kind, public=True), tmp_path)
    assert not INSTRUCTION.findall(" ".join(found))
    assert kinds()[kind].report_title and kinds()[kind].report_title in found[0]


def test_the_user_is_told_what_the_public_is_not(tmp_path):
    found, told = printed(audited("nyc-ll144", public=True), tmp_path)
    assert "does not state: date of the audit" in found[0]
    assert "Still to be stated" in told and "smallest cell to 0" in told
    assert any("column of pay" in text for text in reminders(audited("uk-pay", public=True)))


def test_the_users_title_wins_and_the_kind_is_still_given():
    audit = audited("us-hiring", title="Spring")
    assert (title(audit), facts(audit)[0][1]) == ("Spring", "US hiring and promotion")


def test_auditing_a_prepared_table_takes_no_step_twice():
    swap = Recode(column="sex", changes=(("Female", "Male"), ("Male", "Female")))
    once = audited(spec=SPEC.changed(source=SPEC.source.changed(steps=(swap,))))
    again = Auditor(once.population.table).population(once.spec)
    sex = again.groups("sex")
    assert again.table.steps == (swap,)
    assert (sex.codes == sex.labels.index("Female")).sum() == 41
