"""A main finding's page of evidence: each test that bears on it, and the tables behind it."""

from engine.core.findings import Finding, Verdict
from engine.core.formats import Cell, show
from engine.core.sections import Block, Chart, Field, Sheet, Statement
from engine.export.charts import is_rows
from engine.findings.ranking import Ranked
from engine.findings.wording import worded
from engine.findings.wording.claims import style_of
from engine.findings.wording.names import short

_MOST_TESTS = 8
_TESTS = {
    "gap": "As it stands",
    "score-gap": "The score",
    "within-gap": "Within strata",
    "adjusted-gap": "Like for like",
    "pooled-gap": "Like for like, small places",
    "similar-people": "Matched with peers",
    "price-gap": "Price, like for like",
    "subgroup": "Further gap in one pocket",
}
_UNITS = {"ratio": "Ratio {}", "adverse-ratio": "{} times", "rate-difference": "{} points"}
_RESULTS = {Verdict.FLAG: "Flag", Verdict.NO_FLAG: "No flag", Verdict.CANNOT_TELL: "Cannot tell"}
_FIELDS = (
    Field("test", "Test"),
    Field("who", "Who, and where"),
    Field("gap", "Gap (95% interval)"),
    Field("p", "Adjusted p", "p"),
    Field("result", "Result"),
)


def _nearest(top: Ranked) -> list[Ranked]:
    """Order the evidence: that on the same group and at the same place and step first."""
    lead = top.finding

    def distance(each: Ranked) -> tuple[bool, ...]:
        x = each.finding
        return x.group != lead.group, (x.place, x.step) != (lead.place, lead.step), bool(x.place)

    return sorted(top.with_evidence, key=distance)


def main_tests(top: Ranked) -> list[dict[str, Cell]]:
    """List the finding's own test, and one other of the very same gap."""
    same = (x.finding for x in top.with_evidence if x.finding.identity == top.finding.identity)
    return [_row(x) for x in same if x.code in _TESTS and x.estimate is not None][:2]


def tests_sheet(top: Ranked) -> list[Block]:
    found = [x.finding for x in _nearest(top)]
    tests = [x for x in found if x.code in _TESTS and x.estimate is not None]
    if not tests:
        return []
    marked = frozenset((at, "result") for at, x in enumerate(tests[:_MOST_TESTS]) if x.flagged)
    rows = list(map(_row, tests[:_MOST_TESTS]))
    said = (
        "An adjusted p-value is how often chance alone would give such a gap, allowing for the "
        "report's other tests. Under 0.05 is a flag. The tests overlap, so they do not add up."
    )
    if more := len(tests[_MOST_TESTS:]):
        said += f" The workbook's findings list {more:,} more."
    return [
        Sheet("The tests that bear on it", _FIELDS, rows, marked=marked),
        Statement(said, "note"),
    ]


def _row(finding: Finding) -> dict[str, Cell]:
    names = [short(finding, x) for x in (finding.group, finding.reference) if x]
    where = ", ".join(filter(None, (finding.place, finding.step))) or "overall"
    gap = _UNITS.get(finding.unit, "{}").format(show(finding.estimate, style_of(finding)))
    if finding.phrasing.adverse and finding.unit in ("ratio", "rate-difference"):
        # The title tells the unfavourable outcome, and these figures its opposite.
        gap += f", {finding.terms.verb.removeprefix('were ')}"
    return {
        "test": _TESTS[finding.code],
        "who": f"{' against '.join(names)}: {finding.figures.get('conditions') or where}",
        "gap": gap,
        "p": "Withheld" if finding.p_adjusted is None else finding.p_adjusted,
        "result": _RESULTS[finding.verdict],
    }


def exhibits(top: Ranked) -> list[Block]:
    """List what else could go on the page, the most telling first."""
    lead, blocks = top.finding, top.section.blocks
    sheets = [x for x in blocks if isinstance(x, Sheet) and x.shown and x.rows]
    own = [x for x in sheets if lead.step and lead.step in x.title] or sheets
    near = dict.fromkeys(x.section for x in _nearest(top) if x.finding.group == lead.group)
    drawn = (x for each in near for x in each.blocks if isinstance(x, Chart) and x.printed)
    charts = [x for x in drawn if is_rows(x) or lead.code == "change"]
    others = [x.finding for x in top.evidence if x.finding.code not in _TESTS]
    said = [worded(x) for x in others if x.flagged or x.code == "gap-explained"]
    return [*own[:1], *said[:3], *charts[:2]]
