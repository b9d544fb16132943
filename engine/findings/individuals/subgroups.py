"""Hidden subgroups: pockets in which a group is treated worse than the others there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.context.audit import AuditContext
from engine.context.budget import multiplicity
from engine.context.tracing import cases_where
from engine.core.arrays import Floats, Mask
from engine.core.findings import Finding, Observed, Verdict
from engine.core.formats import Cell, listed, show
from engine.core.sections import (
    Axis,
    Block,
    Chart,
    Field,
    People,
    Section,
    Series,
    Sheet,
    Statement,
    View,
)
from engine.data.columns import Categories, Column, Numbers
from engine.findings.individuals.matched import gap_field
from engine.findings.individuals.scan_columns import further_columns
from engine.findings.shared.peer_context import PeerContext, sample_notes
from engine.findings.wording import worded
from engine.measures.amounts import Moments
from engine.measures.concentration import Lags
from engine.measures.individuals.relevance import relevance
from engine.measures.subgroups.cuts import Condition
from engine.measures.subgroups.scan import Subgroup, scan
from engine.measures.surrogate.cross_fitting import SurrogateModels

MOST_COLUMNS = 24
MOST_GROUPS = 12
METHOD = (
    "Subgroup scan. A pocket is one to three conditions on the columns, with at least 20 people. "
    "In each, a group is compared with the others there, after allowing for the factors and for "
    "the group's gap overall, so a site that favours few of anyone is no finding. The test is a "
    "permutation of the group's labels within the pocket, weighted by a model of the group and "
    "worked out by saddlepoint. Each pocket has a share of the scan's false alarms, fixed without "
    "looking at anyone's group: more for simple pockets and for those that did badly as a whole. "
    "A pocket is reported if its gap is a tenth of a standard deviation or more, and remains "
    "without the people of any stronger one. The scan ignores "
    "sampling weights. Gaps picked for being large tend to overstate.",
)


@dataclass(frozen=True, eq=False)
class Pocket:
    found: Subgroup
    where: str
    place: str
    """The job or unit that it lies in, if just one."""
    members: Mask
    others: Mask

    @property
    def inside(self) -> Mask:
        return self.members | self.others

    @property
    def description(self) -> str:
        found = self.found
        text = (
            f"{found.attribute.name} is {found.attribute.labels[found.group]}, where {self.where}"
        )
        return f"{text} (class {found.target.label})" if found.target.label else text

    def level(self, who: Mask) -> float:
        return self.found.target.plain(float(self.found.target.values[who].mean()))


def run(context: AuditContext) -> Iterator[Section]:
    spec = context.spec
    s, cohort = spec.similarity, PeerContext.of(context)
    if not (s.subgroups and (spec.features or s.pockets) and cohort.attributes):
        return
    judged = cohort.counted if spec.features else ()
    names = further_columns(PeerContext(context, context), judged, MOST_COLUMNS)
    cohort = PeerContext.of(context, names)
    counted = cohort.counted if spec.features else ()
    further = [cohort.population.column(name) for name in names]
    models = cohort.surrogates([*counted, *further], "scan")
    weights = relevance(models, cohort.targets)
    ranked = sorted(
        models.columns, key=lambda c: (isinstance(c, Numbers), -weights[c.name], c.name)
    )
    columns = {c.name: c for c in (*cohort.attributes, *ranked[:MOST_COLUMNS])}
    groups = [(a, group) for a in cohort.attributes for group in cohort.groups(a, MOST_GROUPS)]
    ordered = [columns[name] for name in sorted(columns)]
    found, seen = scan(models, ordered, groups, cohort.targets, multiplicity(context, "pockets"))
    pockets = [_pocket(cohort, one, columns) for one in found]
    each = [_finding(cohort, pocket, models) for pocket in pockets]
    each[:1] = [x.but(headline=True).having(more=len(each) - 1 or None) for x in each[:1]]
    blocks: list[Block] = [
        worded(each[0]) if each else _none_found(seen),
        *([_chart(cohort, pockets)] if pockets else []),
        _sheet(cohort, pockets),
    ]
    if seen:
        text = f"The scan combined {', '.join(columns)}"
        text += (
            f", and left out {len(ranked) - MOST_COLUMNS:,} more columns"
            if len(ranked) > MOST_COLUMNS
            else ""
        )
        every = sum(np.count_nonzero(a.counts()) for a in cohort.attributes)
        text += (
            f". It covers the largest {len(groups)} of {every:,} groups"
            if every > len(groups)
            else ""
        )
        blocks.append(Statement(f"{text}. Its p-values allow for the whole search.", "note"))
    yield Section(
        key="subgroups",
        view=View.INDIVIDUALS,
        title="Hidden subgroups",
        blocks=(*blocks, *cohort.notes, *sample_notes(models)),
        findings=tuple(each),
        method=METHOD,
    )


def _pocket(cohort: PeerContext, found: Subgroup, columns: dict[str, Column]) -> Pocket:
    inside = np.logical_and.reduce([c.holds(columns[c.column]) for c in found.conditions])
    codes = found.attribute.codes
    where = listed(_words(cohort, c, columns[c.column]) for c in found.conditions)
    job, place = columns.get(cohort.spec.evidence.within or ""), ""
    if isinstance(job, Categories) and np.ptp(jobs := job.codes[inside]) == 0 and jobs[0] >= 0:
        place = job.labels[jobs[0]]
    return Pocket(
        found,
        where,
        place,
        inside & (codes == found.group),
        inside & (codes >= 0) & (codes != found.group),
    )


def _words(cohort: PeerContext, condition: Condition, column: Column) -> str:
    name, value = condition.column, condition.value
    if condition.relation == "blank":
        return f"{name} is blank"
    if isinstance(column, Categories):
        return f"{name} is {column.labels[int(value)]}"
    order, kind = (
        dict(cohort.spec.similarity.orders).get(name),
        cohort.population.table.typed(name).kind,
    )
    if kind == "date":
        text, ends = str(np.datetime64(int(value), "D")), (" or earlier", " or later")
    elif order and kind == "category":
        text, ends = order[int(value)], (" or below", " or above")
    else:
        text, ends = f"{value:{',' if abs(value) >= 10_000 else ''}.10g}", (" or less", " or more")
    return (
        f"{name} is {text}"
        + {"is": "", "at most": ends[0], "at least": ends[1]}[condition.relation]
    )


def _none_found(seen: int) -> Statement:
    if not seen:
        return Statement(
            "There are too few people, or too few columns, to look for pockets.", "unsure"
        )
    return Statement(
        f"In none of {seen:,} pockets did a group do clearly worse than the others there, "
        "beyond any gap it has overall. A small pocket could still be missed."
    )


def _finding(cohort: PeerContext, pocket: Pocket, models: SurrogateModels) -> Finding:
    found = pocket.found
    own, base = (
        Observed(level=pocket.level(x), n=int(x.sum())) for x in (pocket.members, pocket.others)
    )
    about = cohort.finding("subgroup", found.attribute, found.target)
    if not found.target.logistic and cohort.spec.features:
        # Factors such as the grade make most of a raw gap in amounts.
        errors = (found.target.values - models.expected(found.target)) * found.target.unit
        blanks = {x.column for x in found.conditions if x.relation == "blank"}
        about = about.having(
            adjusted=errors[pocket.members].mean() - errors[pocket.others].mean(),
            divide=Categories("", np.where(pocket.inside, 0, 1), (cases_where(pocket.where), "")),
            incomplete=not blanks.isdisjoint(cohort.spec.features),
            holds_job=bool(pocket.place) and _holds_job(cohort, pocket, errors),
        )
    return about.having(conditions=pocket.where).but(
        verdict=Verdict.FLAG,
        group=found.attribute.labels[found.group],
        place=pocket.place,
        estimate=found.gap * found.target.unit,
        p_adjusted=found.p_adjusted,
        own=own,
        base=base,
        headline=False,
    )


def _holds_job(cohort: PeerContext, pocket: Pocket, errors: Floats) -> bool:
    """Test whether the gap in the pocket's job lies in the pocket alone."""
    jobs = cohort.population.categories(cohort.spec.evidence.within or "")
    codes, inside = pocket.found.attribute.codes, pocket.inside
    rest = (jobs.codes == jobs.labels.index(pocket.place)) & ~inside & (codes >= 0)
    places = np.select([inside, rest], [0, 1], -1)
    sides = Moments.of(errors, (np.where(codes == pocket.found.group, 0, 1), 2), (places, 2))
    lags = Lags.between(sides[0], sides[1], cohort.spec.better)
    return bool(lags.worse[0]) and lags.carried_by(np.array([True, False]))


def _chart(cohort: PeerContext, pockets: Sequence[Pocket]) -> Chart:
    shown, style = pockets[:10], cohort.level_style
    own, others = ([p.level(getattr(p, side)) for p in shown] for side in ("members", "others"))
    tips = [
        f"{p.description}: {show(a, style)} against {show(b, style)}"
        for p, a, b in zip(shown, own, others, strict=True)
    ]
    places = range(len(shown))
    return Chart(
        title="Each pocket's group, beside the others there",
        x=Axis("Rate" if style == "percent" else cohort.population.outcome.name, style),
        y=Axis(
            categories=tuple(f"{p.found.attribute.labels[p.found.group]}: {p.where}" for p in shown)
        ),
        series=(
            Series(
                "The group",
                own,
                places,
                mark="bars",
                colour=[p.found.group for p in shown],
                tips=tips,
            ),
            Series("Others there", others, places, mark="bars", colour=-1, tips=tips),
        ),
        description="; ".join(tips),
    )


def _sheet(cohort: PeerContext, pockets: Sequence[Pocket]) -> Sheet:
    style = cohort.level_style
    fields = (
        Field("description", "Who"),
        Field("n", "People", "count"),
        Field("rate", "Their rate" if style == "percent" else "Their mean", style),
        Field("others_n", "Others there", "count"),
        Field("others_rate", "Others' rate" if style == "percent" else "Others' mean", style),
        replace(
            gap_field(cohort),
            title="Further gap" + (" (points)" if style == "percent" else ""),
            help="What is left after allowing for the factors and for the group's gap overall.",
        ),
        Field("p_adjusted", "Adjusted p", "p"),
    )
    rows: list[dict[str, Cell]] = [
        {
            "description": p.description,
            "n": int(p.members.sum()),
            "rate": p.level(p.members),
            "others_n": int(p.others.sum()),
            "others_rate": p.level(p.others),
            "gap": p.found.gap * p.found.target.unit,
            "p_adjusted": p.found.p_adjusted,
        }
        for p in pockets
    ]

    def drill(row: int, key: str) -> People:
        pocket = pockets[row]
        if key.startswith("others"):
            return cohort.context.people(f"Others where {pocket.where}", pocket.others)
        return cohort.context.people(pocket.description, pocket.members)

    return Sheet(
        "Pockets, strongest evidence first",
        fields,
        rows,
        file="subgroups",
        shown=bool(rows),
        drill=drill,
    )
