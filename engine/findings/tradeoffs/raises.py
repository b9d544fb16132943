"""The cost to close the like-for-like pay gaps that the audit flagged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.context.audit import AuditContext
from engine.context.groupings import Grouping
from engine.context.legal_cuts import legal_cuts
from engine.context.like_for_like import adjusted_groups, factor_names
from engine.context.tracing import traced
from engine.core.errors import InputError
from engine.core.findings import Finding, Verdict
from engine.core.formats import Cell, listed
from engine.core.sections import (
    Axis,
    Block,
    Chart,
    Control,
    Controls,
    Field,
    Guide,
    Section,
    Series,
    Sheet,
    Statement,
    View,
)
from engine.findings.causes import POCKET, causes, traced_places
from engine.findings.tradeoffs import raise_list
from engine.findings.tradeoffs.controls import setting
from engine.findings.wording import worded
from engine.findings.wording.templates import value_of
from engine.findings.wording.what_if import PLANS, money
from engine.measures.adjusted.gaps import Gaps
from engine.measures.concentration import Lags
from engine.study.payroll import Payroll, is_pay, payroll
from engine.study.raises import CLOSED, PayGap, Plan, Planner, RaiseLimits

BUILDS_ON = ("adjusted-gap", "pooled-gap", POCKET)
_MOST_CURVES = 4
METHOD = (
    "Raises. Expected pay is the like-for-like model's, once each flagged gap is taken out. Each "
    "gap is closed in turn, among the people of its group who are paid under their expected pay. "
    "Those furthest below it are lifted first, and no further than closes the gap. No one passes "
    "it by more than one standard deviation of the pay that the factors leave unexplained: the top "
    "of their peers' usual range. A budget goes first to the raises that move the gaps most for "
    "their cost. "
    "The other plan reads no group: it lifts everyone below that range to its foot, the furthest "
    "below first. The gaps left come from fitting the model anew to the raised pay. The curves are "
    "a linear approximation, drawn through those figures."
)
COUNSEL = (
    "The plan that closes the gaps reads each person's group, so ask counsel before using it. "
    "Check each person's record first: something that is not in the file may explain their pay. "
    "Totals leave out back pay, benefits and payroll taxes."
)


def run(context: AuditContext, *flags: Finding) -> Iterator[Section]:
    if not (is_pay(context) and context.singles and factor_names(context)):
        return
    gaps, wanted = gaps_to_close(context, flags), context.spec.what_if
    if context.repeated:
        if not gaps:
            return
        raise InputError(
            "Some people have several rows, so their raises would be counted twice. In the Data "
            "tab, keep each person's latest row."
        )
    pay, names = payroll(context), raise_list.names_of(context.population, context.spec)
    fixed, strangers = raise_list.fixed_raises(names, context.population.rows, wanted.overrides)
    planner, limits = (
        Planner(context, gaps, pay.per_year),
        RaiseLimits(fixed, wanted.budget, wanted.cap),
    )
    plans = {"close-gaps": planner.close_gaps(limits), "underpaid": planner.raise_underpaid(limits)}
    finding = _finding(planner, plans, pay)
    if blank := [x for x in flags if x.figures.get("incomplete")]:
        unplanned = listed(dict.fromkeys(x.figures["conditions"] for x in blank), "or")
        finding = finding.but(headline=True).having(unplanned=unplanned)
    blocks: list[Block] = [worded(finding), _controls(pay, wanted.periods)]
    if gaps:
        blocks += [_chart(planner, plans, pay), _gaps_left(planner, plans)]
    blocks += [_costs(planner, plans, pay), Statement(_basis(planner, pay), "note")]
    if strangers:
        said = (
            f"Raises were set for people who are not in this audit, and are ignored: {strangers}."
        )
        blocks.append(Statement(said, "unsure"))
    yield Section(
        key="raises",
        view=View.TRADEOFFS,
        title="The cost to close the pay gap",
        blocks=(*blocks, Statement(COUNSEL, "note")) if gaps else tuple(blocks),
        findings=(finding,),
        method=(METHOD,),
    )
    yield raise_list.section(planner, plans[wanted.plan], names)


def gaps_to_close(context: AuditContext, flags: Sequence[Finding]) -> list[PayGap]:
    """Take a group's gap in the places that carry it, if any; else overall, and where it is worse.

    As in the ranked findings, the grades or sites that it was traced to take the place of jobs,
    and a pocket counts if it leads. Gaps in places come first, since closing them also narrows
    the overall one.
    """
    groupings = {x.name: x for x in (*context.singles, *legal_cuts(context))}
    job = context.spec.evidence.within
    jobs = context.population.categories(job) if job else None
    located = [x for x in flags if x.figures.get("traced")]
    leads = [x.source for x in causes([x for x in flags if not x.figures.get("incomplete")])]
    pockets = {(x.attribute, x.group): x for x in leads if x.code == POCKET}
    found: dict[tuple[str, int], dict[PayGap, str]] = defaultdict(dict)
    for flag in sorted(flags, key=lambda x: (x.attribute, x.group, x.place)):
        if (grouping := groupings.get(flag.attribute)) is None or flag.step:
            continue
        who = flag.attribute, flag.group
        if flag is pockets.get(who):
            found[who[0], grouping.labels.index(who[1])] |= _in_pocket(context, grouping, flag)
        # A job may show a gap just by having people in the pocket.
        if flag.code == POCKET or (flag.place and who in pockets and flag not in leads):
            continue
        beside = traced_places(x for x in located if (x.attribute, x.group) == who)
        if flag.place and beside and flag.place not in beside:
            continue
        pair = [grouping.labels.index(x) for x in (flag.group, flag.reference)]
        group, reference = pair if value_of(flag.estimate) < 0 else pair[::-1]
        gap = PayGap(grouping, group, reference)
        places = traced(context, grouping.name) if flag.figures.get("traced") else jobs
        if flag.place and places:
            gap = replace(gap, places=places, place=places.labels.index(flag.place))
        own = found[flag.attribute, gap.group]
        if all((x.places, x.place) != (gap.places, gap.place) for x in own):
            own[gap] = flag.figures.get("scope", "")
    gaps = []
    for own in found.values():
        if "carries" in own.values() or all(x.places for x in own):
            gaps += [x for x in own if x.places]
        else:
            gaps += [x for x, scope in own.items() if not x.places or scope == "worse"]
    return sorted(gaps, key=lambda x: not x.places)


def _in_pocket(context: AuditContext, grouping: Grouping, pocket: Finding) -> dict[PayGap, str]:
    """A pocket's gap to the largest other group there, and its scope; none if it is unmeasured."""
    places, group = pocket.figures.get("divide"), grouping.labels.index(pocket.group)
    if places is None or context.repeated:
        return {}
    others = grouping.column.counts((places.codes == 0) & (grouping.column.codes != group))
    reference = int(others.argmax())
    gaps = adjusted_groups(context, grouping).within((places.codes, 2)).against(reference)
    lags = Lags.of(-gaps.value[:, group], gaps.variance[:, group])
    scope = "carries" if lags.carried_by(np.array([True, False])) else "worse"
    return {PayGap(grouping, group, reference, places): scope} if lags.value[0] > 0 else {}


def _about(gap: PayGap) -> tuple[str, str, str]:
    """Name a gap's group, reference and place."""
    labels, place = gap.grouping.labels, gap.places.labels[gap.place] if gap.places else ""
    return labels[gap.group], labels[gap.reference], place


def _name(context: AuditContext, gap: PayGap) -> str:
    group, _, place = _about(gap)
    if place:
        return f"{group} in {place}"
    return f"{group} overall" if context.spec.evidence.within else group


def _finding(planner: Planner, plans: dict[str, Plan], pay: Payroll) -> Finding:
    context, gaps, wanted = planner.context, planner.gaps, planner.context.spec.what_if
    chosen, other = sorted(plans.values(), key=lambda x: x is not plans[wanted.plan])

    def widest(measured: Sequence[Gaps]) -> float | None:
        return min((planner.share(*x).value for x in enumerate(measured)), default=None)

    left = widest(chosen.left)
    finding = Finding(code="pay-plan")
    if gaps:
        finding = context.finding("pay-plan", gaps[0].grouping)
    if len(gaps) == 1:
        group, reference, place = _about(gaps[0])
        finding = finding.but(group=group, reference=reference, place=place)
    return finding.but(
        verdict=Verdict.NO_FLAG,
        estimate=chosen.cost,
        unit="amount",
        neutral=True,
        headline=bool(gaps or chosen.cost),
    ).having(
        plan=wanted.plan,
        group_aware=bool(gaps) and wanted.plan == "close-gaps",
        gaps=[_name(context, gap) for gap in gaps],
        currency=pay.currency,
        of_payroll=chosen.cost / float(planner.pay @ pay.per_year),
        raised=int(np.count_nonzero(chosen.raises)),
        before=widest(planner.before),
        left=left,
        closed=left is not None and left > -2 * CLOSED,
        needed=chosen.needed if chosen.needed > chosen.cost else None,
        over_budget=wanted.budget is not None and chosen.cost > wanted.budget + 0.5,
        other_cost=other.cost,
        other_raised=int(np.count_nonzero(other.raises)),
        other_left=widest(other.left),
    )


def _controls(pay: Payroll, stated: float | None) -> Controls:
    number = partial(Control, kind="number")
    budget = f"Budget a year ({pay.currency})" if pay.currency else "Budget a year"
    controls = [
        Control(label="Plan", kind="choice", choices=PLANS, **setting("plan")),
        number(label=budget, limits=(0, 1e10), step=10_000, **setting("budget")),
        number(label="Largest raise", unit="%", decimals=1, **setting("cap", scale=100)),
    ]
    if pay.guessed or pay.hours or stated or pay.periods not in (None, 1):
        controls.append(
            number(
                label="Paid, times a year",
                help=f"How often {pay.column} is paid: 1 for a salary, 12 for monthly pay, 2080 "
                "for full-time hourly pay.",
                limits=(1, 10_000),
                **setting("periods", otherwise=pay.periods),
            )
        )
    return Controls(tuple(controls))


def _chart(planner: Planner, plans: dict[str, Plan], pay: Payroll) -> Chart:
    context, budget = planner.context, planner.context.spec.what_if.budget
    largest = np.argsort([-float(x.shortfall) for x in planner.before], kind="stable")
    series = tuple(
        Series(
            name=f"{_name(context, planner.gaps[at])}: {PLANS[key].lower()}",
            x=plan.spent.tolist(),
            y=plan.curves[:, at].tolist(),
            mark="line",
            colour=colour,
            dashed=key == "underpaid",
        )
        for colour, at in enumerate(largest[:_MOST_CURVES])
        for key, plan in plans.items()
    )
    guides = [Guide("y", 0, "No gap")]
    if budget is not None and budget < max(plan.needed for plan in plans.values()):
        guides.append(Guide("x", budget, "Budget", edits=("what_if", "budget")))
    return Chart(
        title="The gap left against the money spent",
        x=Axis("Raises a year" + (f" ({pay.currency})" if pay.currency else ""), "count"),
        y=Axis("Like-for-like gap", "percent"),
        series=series,
        guides=tuple(guides),
        description="How each flagged gap narrows as more is spent, under each of the two plans.",
    )


def _gaps_left(planner: Planner, plans: dict[str, Plan]) -> Sheet:
    rows: list[dict[str, Cell]] = []
    for at, gap in enumerate(planner.gaps):
        group, reference, place = _about(gap)
        row: dict[str, Cell] = {"attribute": gap.grouping.name, "place": place, "group": group}
        row |= {"gap": _name(planner.context, gap), "reference": reference}
        row["today"] = planner.share(at, planner.before[at])
        rows.append(row | {_key(x): planner.share(at, plan.left[at]) for x, plan in plans.items()})
    anew = "The gap in a model fitted anew to the raised pay, with its 95% interval."
    fields = (
        Field("attribute", "Protected column", shown=False),
        Field("place", "Job", shown=False),
        Field("group", "Group", shown=False),
        Field("gap", "Gap"),
        Field("reference", "Against"),
        Field("today", "Today", "percent"),
        *(Field(_key(key), title, "percent", anew) for key, title in PLANS.items()),
    )
    return Sheet("The gaps that each plan leaves", fields, rows, "pay_gaps_left")


def _key(plan: str) -> str:
    return plan.replace("-", "_")


def _costs(planner: Planner, plans: dict[str, Plan], pay: Payroll) -> Sheet:
    chosen, rows = planner.context.spec.what_if.plan, list[dict[str, Cell]]()
    for key, plan in plans.items():
        shares = (plan.raises / planner.pay.clip(1e-9))[(plan.raises > 0) & (planner.pay > 0)]
        rows.append(
            {
                "plan": key,
                "title": PLANS[key],
                "chosen": key == chosen,
                "group_aware": key == "close-gaps",
                "raised": int(np.count_nonzero(plan.raises)),
                "cost": plan.cost,
                "currency": pay.currency,
                "of_payroll": plan.cost / float(planner.pay @ pay.per_year),
                "median_raise": float(np.median(shares)) if len(shares) else 0,
                "largest_raise": float(shares.max(initial=0)),
            }
        )
    fields = (
        Field("plan", "Code", shown=False),
        Field("title", "Plan"),
        Field("chosen", "Chosen", "flag", shown=False),
        Field("group_aware", "Reads the group", "flag"),
        Field("raised", "People raised", "count"),
        Field("cost", "Cost a year" + (f" ({pay.currency})" if pay.currency else ""), "count"),
        Field("currency", "Currency", shown=False),
        Field("of_payroll", "Of the payroll", "percent"),
        Field("median_raise", "Median raise", "percent"),
        Field("largest_raise", "Largest raise", "percent"),
    )
    marked = frozenset({(list(plans).index(chosen), "title")})
    return Sheet("What each plan costs", fields, rows, "pay_plans", marked=marked)


def _basis(planner: Planner, pay: Payroll) -> str:
    if pay.hours:
        said = f"{pay.column} is taken to be hourly, for 52 weeks of {pay.hours}"
    elif pay.periods is None:
        said = f"{pay.column} is brought to a year by each person's pay basis"
    elif pay.periods == 1:
        said = f"{pay.column} is taken to be for a year"
    else:
        said = f"{pay.column} is taken to be paid {pay.periods:,g} times a year"
    if pay.guessed:
        said += ", going by its size"
    total = money(float(planner.pay @ pay.per_year), pay.currency)
    allowed = listed(factor_names(planner.context), most=12)
    return f"{said}, so the payroll is {total} a year. Expected pay allows for {allowed}."
