"""The map of where the problem is: every job or unit, by step, by group."""

from collections.abc import Iterator, Sequence
from math import comb
from typing import Any

import numpy as np

from engine.context import budget
from engine.context.audit import AuditContext
from engine.context.grades import grades_of
from engine.context.groupings import Grouping
from engine.context.legal_cuts import legal_cuts
from engine.context.tracing import other_factors, traced
from engine.core.findings import Finding
from engine.core.formats import amount_style, capital, listed
from engine.core.sections import Block, Field, Section, Sheet, Statement, View
from engine.core.work import Progress
from engine.data.columns import Categories
from engine.findings.causes import causes
from engine.findings.groups.cell_findings import flagged_cells
from engine.findings.groups.cells import Cells
from engine.findings.groups.heat_map import HeatMap, behind, place_name
from engine.findings.groups.steps import steps_of
from engine.findings.groups.verdicts import BEYOND_CHANCE, NO_FLAG
from engine.findings.shared import sheets
from engine.findings.wording import worded
from engine.measures.adjusted.gaps import LEAST_PEOPLE
from engine.measures.cells import levels
from engine.measures.tally import Tally

MOST_TOLD = 3
_MOST_ROWS_SHOWN = 60

METHOD = (
    "The map. In each place and at each step, a group is compared with a reference chosen among "
    "the people there, unless one was named, and with the two largest groups there; a flag "
    "names the largest of them that shows the gap. Both need "
    f"{LEAST_PEOPLE} people. A cell is tested as it stands, as in the group tables, and like for "
    "like, by the model of that step. Places too small for that are pooled, and compared like for "
    "like. P-values allow for all pairs, places and steps; places share the false alarms by the "
    "square root of their size, and intervals are widened to agree. A place is said to carry a gap "
    "if the same two groups show none in the other places together (at 1%), and that fits better "
    "than one gap everywhere. Gaps picked for being large tend to overstate."
)
TRACED = (
    "Tracing a gap. Grades are put in order of their number or, if they are words, of pay within "
    "jobs, and cut wherever a group's like-for-like gap clearly changes (Z over 3.3). Another "
    "factor is taken value by value, if one value clearly differs from the rest (by a higher Z, "
    "past ten values). A job whose gap clearly differs from the others' within those places is "
    "set apart, and the test repeated. Of several factors, the one that fits best is used. "
    "P-values allow for every run of grades, or every factor, that could have been chosen."
)


def run(context: AuditContext) -> Iterator[Section | Progress]:
    name = context.spec.evidence.within
    if name is None or isinstance(context.population.outcome, Categories):
        return
    places, steps = context.population.categories(name), [*steps_of(context), None]
    for grouping in (*context.singles, *legal_cuts(context)):
        if grouping.name != name:
            yield Progress(f"Mapping the gaps by {grouping.name}")
            families = budget.multiplicity(context, "map", grouping) * len(steps)
            layers = [Cells(context, grouping, places, step, families) for step in steps]
            yield _section(grouping, layers)


def by_factor(context: AuditContext) -> Iterator[Section]:
    """Cut the map by the factor whose values carry a like-for-like pay gap, if one does."""
    for grouping in (*context.singles, *legal_cuts(context)):
        if (places := traced(context, grouping.name)) is None:
            continue
        if places.banded and (grades := grades_of(context)):
            choices = comb(len(grades.labels), 2)
        else:
            choices = len(other_factors(context))
        family: budget.Family = "grades" if places.banded else "factors"
        families = budget.multiplicity(context, family, grouping) * choices
        cells = Cells(context, grouping, places, None, families, places.banded)
        # The jobs that are set apart have their own tests, in the map by job.
        found = flagged_cells(cells) if len(cells.place) else []
        found = [x for x in found if x.place not in places.apart]
        adjusted = (x for x in found if x.code == "adjusted-gap" and x.flagged)
        located = {(x.group, x.place) for x in adjusted if x.figures["scope"]}
        found = [x for x in found if (x.group, x.place) in located]
        if found := [x.having(traced=True, apart=places.apart) for x in found]:
            sheet = _sheet(cells, "traced", places.apart)
            yield Section(
                key=f"traced/{grouping.name}",
                view=View.GROUPS,
                title=f"Where the gaps are, by {grouping.name} and {places.name}",
                blocks=(*_told(grouping, places.name, [cells], found), sheet),
                findings=tuple(found),
                method=(TRACED, METHOD, budget.METHOD),
                topic=grouping.name,
            )


def _section(grouping: Grouping, layers: list[Cells]) -> Section:
    name, tested = layers[0].places.name, [x for x in layers if len(x.place)]
    findings = [finding for cells in tested for finding in flagged_cells(cells)]
    blocks: list[Block] = [*_told(grouping, name, tested, findings)]
    if tested:
        heat = HeatMap(tested)
        blocks += [heat.sheet(), heat.key(), *map(_sheet, tested)]
    return Section(
        key=f"map/{grouping.name}",
        view=View.GROUPS,
        title=f"Where the gaps are, by {grouping.name}",
        blocks=tuple(blocks),
        findings=tuple(findings),
        method=(METHOD, budget.METHOD),
        topic=grouping.name,
    )


def _told(
    grouping: Grouping, name: str, layers: list[Cells], findings: list[Finding]
) -> list[Statement]:
    if not layers:
        text = f"By {grouping.name}, no {name} has {LEAST_PEOPLE} people in each of two groups."
        return [Statement(text, "unsure")]
    if not findings:
        count = sum(int(np.count_nonzero(x.group != x.reference)) for x in layers)
        text = (
            f"By {grouping.name}, no single {name} is flagged, in {count:,} comparisons. A gap in "
            "a small one could still be missed."
        )
        return [Statement(text)]
    leads = [cause.lead for cause in causes(findings)]
    said = [worded(lead) for lead in leads[:MOST_TOLD]]
    if rest := listed(dict.fromkeys(f"{x.group} in {x.place or name}" for x in leads[MOST_TOLD:])):
        said.append(Statement(f"Also flagged: {rest}.", "flag"))
    return said


def _sheet(cells: Cells, file: str = "map", without: Sequence[str] = ()) -> Sheet:
    """List every tested cell. It is shown for amounts, as the like-for-like gap of each job."""
    labels, rates = np.array(cells.grouping.labels, object), isinstance(cells.own, Tally)
    names = np.array([place_name(cells, x) for x in range(cells.coded[1])], object)
    flagged, scale = cells.told, cells.adjusted.scale
    order = np.flatnonzero((cells.group != cells.reference) & ~np.isin(names, without)[cells.place])
    order = order[np.argsort(~cells.unexplained[order], kind="stable")]
    verdicts = np.select(
        [cells.unexplained, cells.flagged & cells.explained, flagged],
        ["Gap remains like for like", "Gap explained", BEYOND_CHANCE],
        NO_FLAG,
    )
    style = "percent" if rates else amount_style(levels(cells.own))
    raw = "adverse_ratio" if cells.rare else "ratio" if rates else "gap"
    columns: dict[str, Any] = {
        "attribute": cells.grouping.name,
        "place": names[cells.place],
        "step": cells.step.key if cells.step else "",
        "group": labels[cells.group],
        "reference": labels[cells.reference],
        "n": cells.own.people,
        "level": levels(cells.own),
        "reference_n": cells.base.people,
        "reference_level": levels(cells.base),
        raw: cells.estimate,
        "shortfall": np.maximum(cells.shortfall, 0),
        "p_adjusted": cells.p_adjusted,
        "adjusted_gap": cells.adjusted_estimate,
        "adjusted_shortfall": np.maximum(cells.adjusted_shortfall, 0),
        "adjusted_p_adjusted": cells.adjusted_p,
        "finding": verdicts,
    }
    name = f"band of {cells.places.name}" if cells.banded else cells.places.name
    level = "rate" if rates else "average"
    modelled = bool(np.isfinite(cells.adjusted.value).any())
    gap_style = "points" if rates else "percent" if scale == "log" else style
    titles = {"adverse_ratio": "Ratio of unfavourable rates", "ratio": "Ratio", "gap": "Raw gap"}
    lacks = "The favourable decisions, or the total amount, that would close the gap."
    fields = (
        sheets.ATTRIBUTE,
        Field("place", capital(name)),
        Field("step", "Step", shown=False),
        sheets.GROUP,
        Field("reference", "Against"),
        cells.context.counted,
        Field("level", f"Their {level}", style, shown=False),
        Field("reference_n", "In the reference", "count", shown=False),
        Field("reference_level", f"The reference's {level}", style, shown=False),
        Field(raw, titles[raw], "ratio" if rates else style),
        Field("shortfall", "Raw shortfall", "tenths", shown=False),
        Field("p_adjusted", "Adjusted p", "p", shown=False),
        Field("adjusted_gap", "Gap that remains", gap_style, shown=modelled),
        Field("adjusted_shortfall", "Shortfall", "count", lacks, modelled and scale != "units"),
        Field("adjusted_p_adjusted", "Adjusted p, like for like", "p", shown=False),
        sheets.FINDING,
    )
    return Sheet(
        title=f"Each {name}, by {cells.grouping.name}, against its own reference",
        fields=fields,
        rows=sheets.ColumnarRows(columns, order),
        file=file,
        shown=not rates and len(order) <= _MOST_ROWS_SHOWN,
        marked=sheets.marks(order, flagged, "finding"),
        drill=lambda row, _: behind(cells, cells.place[order[row]], cells.group[order[row]]),
    )
