import numpy as np
import pytest
from scipy import stats

from engine import saved
from engine.audit.runner import Auditor
from engine.context.audit import AuditContext
from engine.data.reading import read_table
from engine.data.table import Table
from engine.export.tables import grids
from engine.findings.groups.snapshots import snapshot
from engine.spec.outcome import Outcome
from tests.handover import ANSWERS, SPEC, applicants, evenhand, files, rows


def compared(before, now, spec=SPEC, later_spec=None):
    """The comparison's headline, and its rows by group."""
    earlier = snapshot(
        AuditContext(
            Auditor(Table.from_columns({**before, "old": before["sex"]})).population(spec), spec
        )
    )
    spec = (later_spec or spec).changed(report=spec.report.changed(earlier=earlier))
    sections = Auditor(Table.from_columns(now)).finish(spec).sections
    found = [section for section in sections if "periods" in section.title]
    table = [row for grid in grids(found) if grid.file == "changes" for row in grid.records()]
    return found[0].blocks[0], {row["group"]: row for row in table}


def hires(**groups):
    pairs = [(g, i < hired) for g, (hired, size) in groups.items() for i in range(size)]
    return {"sex": [g for g, _ in pairs], "result": ["hired" if h else "no" for _, h in pairs]}


def test_next_quarter_is_compared_without_the_old_data_and_that_audit_repeats(tmp_path):
    old = applicants(tmp_path / "q1.csv", women=(240, 400), men=(250, 400))
    evenhand("audit", old, *ANSWERS, "--notes", "About Q1", "--out", tmp_path / "q1")
    old.unlink()
    new = applicants(tmp_path / "q2.csv", women=(120, 400), men=(250, 400))
    ran = evenhand("reuse", tmp_path / "q1" / "audit.json", new, "--out", tmp_path / "q2")
    assert "went from 0.96 in q1 to 0.48 in q2" in " ".join(ran.out.split())
    assert b"About Q1" not in (tmp_path / "q2" / "audit.json").read_bytes()
    women = rows(tmp_path / "q2" / "changes.csv")[0]
    assert (women["n_before"], women["rate_now"], women["change"]) == ("400", "0.3", "0.5")
    evenhand("run", tmp_path / "q2" / "audit.json", "--out", tmp_path / "again")
    assert files(tmp_path / "q2") == files(tmp_path / "again")
    first = (tmp_path / "q1" / "audit.json").read_bytes()
    evenhand("reuse", tmp_path / "q1" / "audit.json", new, "--out", tmp_path / "q1")
    assert (tmp_path / "q1" / "earlier" / "audit.json").read_bytes() == first


def test_a_flag_that_has_gone_names_its_group(tmp_path):
    old = applicants(tmp_path / "q1.csv", women=(120, 400), men=(250, 400))
    evenhand("audit", old, *ANSWERS, "--out", tmp_path / "q1")
    new = applicants(tmp_path / "q2.csv", women=(245, 400), men=(250, 400))
    ran = evenhand("reuse", tmp_path / "q1" / "audit.json", new, "--out", tmp_path / "q2")
    assert "Gone since q1: the flag on the gap for women." in " ".join(ran.out.split())
    assert rows(tmp_path / "q2" / "follow_up.csv")[0]["finding"] == "Gap for women"


def test_a_question_about_the_new_file_can_be_answered(tmp_path):
    old, audit = applicants(tmp_path / "q1.csv"), tmp_path / "a.json"
    saved.save(audit, read_table(old), SPEC)
    new = applicants(tmp_path / "q2.csv")
    new.write_text(new.read_text().replace("Zqx0100,", "Zqx0100,one,too many,"))
    assert "--ragged leave-out" in evenhand("reuse", audit, new).err
    assert "59 of 99" in " ".join(
        evenhand("reuse", audit, new, "--ragged", "leave-out").out.split()
    )
    assert evenhand("reuse", audit, new, "--header-row", "-4").status == 2


def test_an_audit_saved_before_it_ran_is_compared_through_its_data(tmp_path):
    old, audit = applicants(tmp_path / "q1.csv"), tmp_path / "a.json"
    saved.save(audit, read_table(old), SPEC)
    new = applicants(tmp_path / "q2.csv", seed=1)
    assert saved.reuse(audit, new).spec.report.earlier[0].name == "q1.csv"
    old.unlink()
    assert "cannot be compared" in saved.reuse(audit, new).warnings[0]


def test_the_test_is_that_of_an_interaction_in_a_log_binomial_model():
    import statsmodels.api as sm

    counts = np.array([(3000, 9000), (4000, 8000), (2100, 7000), (2900, 6000)])
    design = [[1, 1, 0, 0], [1, 0, 0, 0], [1, 1, 1, 1], [1, 0, 1, 0]]
    people = np.ravel([(yes, size - yes) for yes, size in counts])
    family = sm.families.Binomial(sm.families.links.Log(), check_link=False)
    with pytest.warns(match="Log link"):
        fit = sm.GLM([1, 0] * 4, np.repeat(design, 2, axis=0), family, freq_weights=people).fit()
    lead, found = compared(hires(F=counts[0], M=counts[1]), hires(F=counts[2], M=counts[3]))
    ends = [found["F"][key] for key in ("change_low", "change_high")]
    assert found["F"]["change"] == pytest.approx(np.exp(fit.params[3]))
    assert ends == pytest.approx(np.exp(fit.conf_int()[3]), rel=1e-3)
    assert found["F"]["p_value"] == pytest.approx(fit.pvalues[3], rel=0.02)
    # The first look spends a ninth of the false alarms.
    assert 0.05 / 9 < found["F"]["p_adjusted"] < 0.05 and lead.tone == "plain"


def test_hiring_fewer_of_everyone_is_no_change():
    lead, found = compared(hires(F=(400, 1000), M=(800, 1000)), hires(F=(100, 1000), M=(200, 1000)))
    assert "no change" in lead.text
    assert found["F"]["change"] == pytest.approx(1)


def test_a_gap_that_changed_sides_is_not_called_narrower():
    lead, _ = compared(hires(F=(300, 1000), M=(600, 1000)), hires(F=(600, 1000), M=(450, 1000)))
    assert "reversed" in lead.text


def test_amounts_agree_with_welch_when_the_reference_is_constant():
    rng = np.random.default_rng(0)
    before, now = rng.normal(50, 5, 30), rng.normal(55, 9, 12)
    spec = SPEC.changed(decision=Outcome(column="pay", kind="amount"))
    periods = [
        {"sex": ["F"] * len(pay) + ["M"] * 20, "pay": [*pay, *[70.0] * 20]} for pay in (before, now)
    ]
    _, found = compared(*periods, spec)
    welch = stats.ttest_ind(now, before, equal_var=False)
    assert found["F"]["p_value"] == pytest.approx(welch.pvalue)
    ends = [found["F"][key] for key in ("change_low", "change_high")]
    assert ends == pytest.approx(list(welch.confidence_interval()))


def test_a_group_too_small_to_keep_is_named_and_not_compared():
    people = hires(F=(5, 20), M=(9, 20), X=(1, 4))
    assert compared(people, hires(F=(5, 20), M=(9, 20), X=(5, 20)))[1].keys() == {"F", "M"}


def test_a_reversed_meaning_is_refused():
    people = hires(F=(5, 20), M=(9, 20))
    opposite = SPEC.changed(decision=Outcome(column="result", favourable=("no",)))
    assert "another outcome as favourable" in compared(people, people, SPEC, opposite)[0].text
