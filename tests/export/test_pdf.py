import io

import pytest
from pypdf import PdfReader

from engine.core.estimate import Estimate
from engine.core.findings import Finding, Observed, Role, Verdict
from engine.core.sections import Axis, Chart, Field, Section, Series, Sheet, Statement, View
from engine.export.layout import MOST_ROWS, fitted
from engine.export.pdf import appendix_bytes, pdf_bytes
from tests.handover import audit_of, pages

BARS = Series("Rate", [0.3, 0.6], [0, 1], "bars")
CHART = Chart("Rates", Axis(), Axis(categories=("F", "M")), (BARS,), description="Two bars")


def said(text, verdict="flag", key=""):
    """A finding that is worded as `text`."""
    role = Role.NOTICE if key == "basis" else Role.MAIN
    return Finding(code="self-assessment", verdict=Verdict(verdict), role=role).having(cause=text)


def gap(topic, p, explained=False):
    own, base = Observed(group="B", level=0.2, n=100), Observed(group="A", level=0.5, n=100)
    about = Finding(code="gap", verdict=Verdict.FLAG, attribute=topic, group="B", unit="ratio")
    found = [about.but(own=own, base=base, p_adjusted=p)]
    if explained:
        within = about.but(code="within-gap", verdict=Verdict.NO_FLAG, role=Role.QUALIFIER)
        found.append(within.but(neutral=True).having(strata="job"))
    return Section(f"rates/{topic}", View.GROUPS, "rates", (CHART,), tuple(found), topic=topic)


def report(*blocks, headlines=(), write=appendix_bytes, **settings):
    section = Section("a", View.GROUPS, "Found", blocks, headlines, method=("By counting.",))
    return write(audit_of(section, **settings))


def is_archival(pdf):
    metadata = PdfReader(io.BytesIO(pdf)).root_object["/Metadata"].get_data()
    return b"pdfaid:part>2" in metadata and b"pdfuaid:part>1" in metadata


def test_the_report_has_the_findings_and_the_appendix_the_detail():
    parts = {"headlines": (said("Women were hired less."),), "notes": "We will look."}
    first, *rest = pages(report(Statement("In detail."), write=pdf_bytes, **parts))
    assert "Women were hired less" in first and "not a legal conclusion" in first
    rest, fingerprint = " ".join(rest), audit_of().population.table.fingerprint
    places = [rest.index(x) for x in ("Finding 1", "We will look.", fingerprint, "Signature")]
    assert places == sorted(places) and "By counting." not in rest
    appendix = " ".join(pages(report(Statement("In detail."), **parts)))
    assert appendix.index("In detail.") < appendix.index(fingerprint) < appendix.index("By count")


def test_sections_can_be_left_out_and_a_legend_heads_every_page():
    audit = audit_of(gap("sex", 0.01), evidence_pages=False, sign_off=False, legend="Privileged")
    found = pages(pdf_bytes(audit))
    assert not any("Finding 1" in x or "Signature" in x for x in found)
    assert all("Privileged" in x for x in (*found, *pages(appendix_bytes(audit))))


def test_it_is_tagged_and_archival_and_its_charts_have_descriptions():
    pdf = report(CHART)
    assert is_archival(pdf)
    assert PdfReader(io.BytesIO(pdf)).root_object["/MarkInfo"]["/Marked"]
    assert b"(Two bars)" in pdf


@pytest.mark.parametrize("paper", ["a4", "us-letter"])
def test_a_full_first_page_keeps_its_notice_and_counts_the_flags_left_off(paper):
    basis = Section("basis", View.GROUPS, "Basis", (), (said("A self-assessment.", key="basis"),))
    gaps = (gap(f"g{n}", 0.1**n) for n in range(2, 32))
    audit = audit_of(*gaps, basis, paper=paper, title="Long " * 40)
    first, second, *rest = pages(pdf_bytes(audit))
    assert len(first.split()) <= 300 and "A self-assessment." in first and "g31 is B" in first
    assert f"{30 - first.count('of the rate of')} more flags are inside" in first
    assert "Finding 1" in second and "g2 is B" in " ".join(rest)


def test_a_flag_on_the_first_page_keeps_what_explains_it():
    found = (gap(f"g{n}", 0.01, explained=True) for n in range(30))
    first = pages(pdf_bytes(audit_of(*found)))[0]
    told = first.count("Explained by job") + first.count("(explained)")
    assert 1 < first.count("of the rate of") == told < 30


def test_only_the_first_curve_of_a_flag_is_printed():
    curves = tuple(Chart(name, Axis(), Axis(), ()) for name in ("Curve one", "Curve two"))
    flagged = Section("a", View.GROUPS, "A", (*curves, CHART), (said("A flag."),))
    audit = audit_of(flagged, Section("b", View.GROUPS, "B", curves[1:]))
    text = " ".join(pages(appendix_bytes(audit)))
    assert text.count("Curve one") == 1 and "Curve two" not in text


@pytest.mark.parametrize(
    "text",
    ['#read("report.typ")', "*bold* _it_ $x^2$ <b>age</b> <25 @ref [a] `b` // c", 'a\\b "q" -- ~'],
)
def test_markup_is_printed_as_typed(text):
    sheet = Sheet(text, (Field("a", "A"),), [{"a": text}])
    found = " ".join(pages(report(Statement(text), sheet, organisation=text)))
    assert found.count(text) == 4
    assert text in " ".join(pages(report(write=pdf_bytes, notes=text)))


@pytest.mark.parametrize(
    "word", ["Peña", "Ελληνικά", "Русский", "漢字", "한국어", "ไทย", "אבג", "कमल"]
)
def test_any_script_is_drawn(word):
    pdf = report(Statement(word))
    assert is_archival(pdf)
    assert word in " ".join(pages(pdf))


def test_a_character_that_no_font_has_is_spelled_out():
    pdf = report(Statement("a\U000e0fffb\x00c\ue000d\ufeffe\uffff\U00031500"))
    assert is_archival(pdf)
    assert "b[U+0000]c[U+E000]de[U+FFFF][U+31500]" in " ".join(pages(pdf))


def test_a_long_table_is_cut_but_keeps_its_flags_and_says_where_the_rest_is():
    rows = [{"a": f"row{n}."} for n in range(5000)]
    sheet = Sheet("Long", (Field("a", "Who"),), rows, "long", marked=frozenset({(4321, "a")}))
    text = " ".join(pages(report(sheet)))
    assert all(words in text for words in ("row0.", "row4321.", "of 5,000 rows. All are in long"))
    assert f"row{MOST_ROWS}." not in text


def test_a_name_written_right_to_left_does_not_turn_round_the_figures_after_it():
    assert "(12, 30)" in " ".join(pages(report(Statement("Of אבג (12, 30) were hired."))))


def test_a_wide_table_is_split_and_loses_no_column():
    fields = (Field("who", "Who"), *(Field(f"c{n}", f"Column {n}", "count") for n in range(30)))
    row = {"who": "Ada", **{f"c{n}": Estimate(700 + n, 1, 999_999) for n in range(30)}}
    sheet = Sheet("Wide", fields, [row])
    parts = fitted(sheet)["parts"]
    assert len(parts) > 3
    assert all(part["titles"][0] == "Who" for part in parts)
    text = " ".join(pages(report(sheet)))
    assert all(str(700 + n) in text for n in range(30))


def test_an_audit_with_no_findings_and_no_title_still_has_a_report():
    assert "General fairness audit" in pages(pdf_bytes(audit_of(title=" ")))[0]
