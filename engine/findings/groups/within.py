"""The gap within jobs, sites or years, with a warning when pooling them misleads."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.context.audit import AuditContext
from engine.core.findings import Finding, Role, led_by
from engine.core.formats import listed, show
from engine.core.sections import Axis, Block, Chart, Field, Section, Series, Sheet, Statement, View
from engine.findings.groups.breakdown import Breakdown
from engine.findings.groups.strata_summary import breakdown, carried, may_quote, may_tell
from engine.findings.shared import sheets
from engine.findings.wording import worded

MOST_STRATA_DRAWN = 12

RATES = (
    "Within strata. Each group is compared with the reference in every stratum that has both. "
    "Odds ratios and ratios of rates are pooled by Mantel and Haenszel's method. The p-value is "
    "the Cochran-Mantel-Haenszel test without continuity correction; the adjusted one has the "
    "correction and is multiplied for the pairs of groups and the report's other tests. "
    "Whether the gap is the same "
    "everywhere is tested by Breslow-Day with Tarone's correction, leaving out strata with one "
    "group or one outcome. The shortfall is summed over strata. Weighted data uses effective sizes."
)
AMOUNTS = (
    "Amounts within strata. Each group's mean is compared with the reference's in every stratum "
    "that has both, and the differences are averaged with weights nm/(n+m). The interval and test "
    "allow for unequal spreads; the adjusted p-value is multiplied by the number of pairs."
)


def run(context: AuditContext) -> Iterator[Section]:
    spec = context.spec
    if spec.evidence.within is None:
        return
    for grouping in context.recorded:
        # A public pay report compares the sexes only.
        if context.public and (grouping.parts or (context.kind.pay and not grouping.standard)):
            continue
        if found := breakdown(context, grouping):
            yield _section(found)


def _findings(found: Breakdown) -> tuple[Finding, ...]:
    """List what remains of each gap. A public report keeps one, with the figures that are safe."""
    context, remainder, grouping = found.context, found.remainder, found.overall.grouping
    about = context.finding("within-gap", grouping, role=Role.QUALIFIER)
    about = about.having(strata=found.strata.name, pooled=True, public=context.public)
    lead, news = (
        remainder.finding(about, remainder.focus),
        remainder.newsworthy and not remainder.confirms,
    )
    lead = lead.having(**carried(found, remainder.focus))
    if not context.public:
        groups = np.flatnonzero(found.overall.others).tolist()
        each = (remainder.finding(about, x).having(**carried(found, x)) for x in groups)
        return led_by(lead, each, headline=news and not grouping.parts)
    if not may_tell(found, remainder.focus):
        lead = about.but(code="strata-withheld")
    elif not may_quote(found, remainder.focus):
        lead = lead.but(estimate=None)
    return led_by(lead.but(p_adjusted=None), headline=news)


def _section(found: Breakdown) -> Section:
    grouping, name, findings = found.overall.grouping, found.strata.name, _findings(found)
    lead = findings[0]
    blocks: list[Block] = [worded(lead)]
    if lead.overturns and not lead.flagged:
        blocks.append(
            Statement(
                f"Much of the overall gap comes from which {name} people are in. That needs its "
                "own explanation if the organisation had a hand in it."
            )
        )
    if found.context.public:
        text = f"Figures for each {name} are left out, since small ones could identify people."
        blocks.append(Statement(text, "note"))
    else:
        blocks += [] if grouping.parts else [_chart(found)]
        blocks += [_summary(found), found.sheet("by_stratum", shown=False, local=True)]
        blocks += [*_silent(found), *found.blanks()]
    return Section(
        key=f"within/{grouping.name}",
        view=View.GROUPS,
        title=f"By {grouping.name}, within each {name}",
        blocks=tuple(blocks),
        findings=findings,
        method=(RATES if found.stratified else AMOUNTS,),
        topic=grouping.name,
    )


def _silent(found: Breakdown) -> list[Statement]:
    if found.stratified is None:
        return []
    group = found.remainder.focus
    silent = np.flatnonzero(found.cells.people.any(0) & ~found.stratified.telling[group])
    text = (
        f"For {found.overall.grouping.labels[group]}, these lack one of the two groups or one of "
        "the outcomes, so the tests leave them out: "
        f"{listed(found.strata.labels[x] for x in silent)}."
    )
    return [Statement(text, "note")] if len(silent) else []


def _summary(found: Breakdown) -> Sheet:
    whole, remainder, strata = found.overall, found.remainder, found.stratified
    grouping = whole.grouping
    order = np.flatnonzero(whole.others)
    order = order[np.argsort(~remainder.flagged[order], kind="stable")]
    kind = "Ratio" if strata else "Gap"
    columns: dict[str, Any] = {
        "attribute": grouping.name,
        "group": grouping.labels,
        "reference": grouping.labels[whole.reference],
        "within": found.strata.name,
        "pooled": remainder.before,
        "stratified": remainder.shown,
        "odds_ratio": None,
        "p_value": found.within[1],
        "p_adjusted": remainder.p_adjusted,
        "finding": remainder.labels(),
    }
    odds, more = [Field("odds_ratio", "Odds ratio within", "ratio", shown=False)], []
    if strata:
        columns |= {
            "odds_ratio": strata.odds_ratio,
            "p_value": strata.p_value(),
            "p_corrected": found.within[1],
            "shortfall": strata.shortfall,
            "p_breslow_day": strata.breslow_day()[1],
            "strata_tested": strata.telling.sum(1),
        }
        pooled = "The group's odds over the reference's, within strata (Mantel-Haenszel), "
        pooled += "with the usual interval."
        odds = [Field("odds_ratio", "Odds ratio within", "ratio", pooled)]
        same = "Breslow-Day's test. Below 0.05, the gap differs between strata."
        more = [
            Field("shortfall", "Shortfall", "tenths"),
            Field("p_breslow_day", "Same gap everywhere (p)", "p", same),
            Field("p_corrected", "p-value, corrected", "p", shown=False),
            Field("strata_tested", "Strata tested", "count", shown=False),
        ]
    return Sheet(
        title=f"Against {grouping.labels[whole.reference]}, pooled and within each "
        f"{found.strata.name}",
        fields=(
            sheets.ATTRIBUTE,
            sheets.GROUP,
            *odds,
            Field("p_value", "p-value", "p"),
            Field("pooled", f"{kind}, pooled", remainder.style),
            Field("stratified", f"{kind} within", remainder.style),
            *more,
            sheets.P_ADJUSTED,
            *sheets.hidden(sheets.FINDING, sheets.REFERENCE, Field("within", "Within")),
        ),
        rows=sheets.ColumnarRows(columns, order),
        file="strata",
        folded=True,
        marked=sheets.marks(order, remainder.flagged, "stratified", "p_adjusted"),
        drill=lambda row, _: found.context.members(grouping, int(order[row]), "", None),
    )


def _chart(found: Breakdown) -> Chart:
    labels, figure = found.overall.grouping.labels, found.figure
    pair = found.overall.reference, found.remainder.focus
    strata = sheets.largest(found.cells.people.sum(0), MOST_STRATA_DRAWN)
    names = tuple(found.strata.labels[x] for x in strata)
    series = []
    for group, shift in zip(pair, (-0.14, 0.14), strict=True):
        figures = found.estimates(group, strata)
        series.append(
            Series(
                name=labels[group],
                x=figures.value.tolist(),
                y=(np.arange(len(strata)) + shift).tolist(),
                colour=group,
                x_interval=(figures.low.tolist(), figures.high.tolist()),
                tips=[
                    f"{labels[group]}, {name}: {show(figures[at], figure.style)}"
                    for at, name in enumerate(names)
                ],
            )
        )
    some = np.count_nonzero(found.cells.people.sum(0)) > len(strata)
    title = f"{figure.title} in each {found.strata.name}"
    return Chart(
        title=f"{title} (the {len(strata)} largest)" if some else title,
        x=Axis(figure.title, figure.style),
        y=Axis(categories=names),
        series=tuple(series),
        description=f"{title}, for {labels[pair[0]]} and {labels[pair[1]]}, with 95% intervals.",
        drill=lambda which, mark: found.behind(pair[which], int(strata[mark])),
    )
