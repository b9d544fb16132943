"""Pricing: what each group paid against its control, in basis points and in money."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.context.audit import AuditContext
from engine.context.like_for_like import discounted
from engine.context.loans import (
    approvals,
    basis_points_in,
    loan_amounts,
    loans_made,
    pricing_context,
)
from engine.core.arrays import Floats, divide
from engine.core.findings import Finding, Role, Terms, Verdict
from engine.core.formats import Cell
from engine.core.sections import Axis, Chart, Field, Guide, Section, Sheet, Statement, View
from engine.findings.groups import adjusted
from engine.findings.groups.adjusted import AdjustedView
from engine.findings.groups.lending.bases import allowed_for, bases, shown_as, who
from engine.findings.shared import sheets
from engine.findings.wording import worded
from engine.measures.intervals import Estimates

METHOD = (
    "Pricing. The price is a second outcome, compared like for like among the loans that were "
    "made, with the same groups, controls and factors as the decision. A basis point is a "
    "hundredth of a percentage point. The money at stake is a flagged gap times the total lent to "
    "the group: a year's extra interest on the opening balances. It allows for no repayment, later "
    "years or discounting, and is not a measure of damages."
)
_UNITS = {1: "basis points", 100: "percent, as 6.5", 10_000: "a fraction, as 0.065"}
_FIELDS = shown_as(
    Field("n", "Loans", "count"),
    Field("mean", "Average price", "number", shown=False),
    Field("control_mean", "Control's average", "number", shown=False),
    Field("gap", "Raw gap", "tenths", "The group's average minus the control's, in basis points."),
    Field("adjusted_gap", "Adjusted gap", "tenths", "What the factors do not explain."),
    Field("lent", "Total lent", "count", shown=False),
    Field("at_stake", "At stake a year", "count", "A flagged gap times the total lent."),
    sheets.P_ADJUSTED,
    sheets.FINDING,
)


def run(context: AuditContext) -> Iterator[Section]:
    if approvals(context) is None or not (price := context.spec.evidence.lending.price):
        return
    priced = pricing_context(context, price)
    unit = basis_points_in(priced.population.numbers(price))
    gaps = [(x, at) for x in (PriceGaps(v, unit) for v in bases(priced)) for at in x.view.order]
    if not gaps:
        return
    each, rows = (
        [discounted(priced, x.finding(at)) for x, at in gaps],
        [x.row(at) for x, at in gaps],
    )
    leads = [x for x in each if x.flagged] or [_none_flagged(each, price)]
    marked = [
        (at, x) for at in range(len(each)) if each[at].flagged for x in ("adjusted_gap", "finding")
    ]
    made = int(np.count_nonzero(loans_made(context)))
    note = (
        f"{price} is read as {_UNITS[int(unit)]}, and lower is better. Of {made:,} loans made, "
        f"{len(priced.population):,} have a price. {allowed_for(priced)}"
    )
    title = f"Gaps in {price} on every basis, in basis points"
    yield Section(
        key="pricing",
        view=View.GROUPS,
        title="Pricing",
        blocks=(
            *map(worded, leads),
            _chart(price, gaps, rows),
            Sheet(title, _FIELDS, rows, file="pricing", marked=frozenset(marked)),
            Statement(note, "note"),
        ),
        findings=(*leads, *(x.but(headline=False) for x in each if not x.flagged)),
        method=(METHOD, adjusted.METHOD),
    )


def _none_flagged(each: list[Finding], price: str) -> Finding:
    told = any(x.verdict is Verdict.NO_FLAG for x in each)
    unsure = [x.group for x in each if x.verdict is Verdict.CANNOT_TELL]
    found = Finding(code="prices-alike", verdict=Verdict.of(False, unsure=not told))
    leaky = list(each[0].figures.get("leaky", ()))
    return found.but(terms=Terms(outcome=price)).having(too_few=not leaky and unsure, leaky=leaky)


def _chart(price: str, gaps: list[tuple["PriceGaps", int]], rows: list[dict[str, Cell]]) -> Chart:
    ends = [(x.after.value[at], x.after.low[at], x.after.high[at]) for x, at in gaps]
    return sheets.dots(
        title=f"The gap in {price} that remains, against each control",
        axis=Axis("Basis points", "count"),
        labels=[str(row["label"]) for row in rows],
        figures=Estimates(*np.transpose(ends)),
        order=np.arange(len(rows)),
        guides=(Guide("x", 0, "No gap"),),
        codes=[int(at) for _, at in gaps],
    )


@dataclass(frozen=True, eq=False)
class PriceGaps:
    """One basis's gaps in the price. `unit` is the basis points in one unit of it."""

    view: AdjustedView
    unit: float

    @cached_property
    def after(self) -> Estimates:
        return self.view.remainder.shown.over(1 / self.unit)

    @cached_property
    def lent(self) -> Floats:
        """The total lent to each group. A loan with no amount counts as the group's average."""
        context, grouping = self.view.context, self.view.grouping
        population, name = context.population, context.spec.evidence.lending.amount
        if name is None:
            return np.full(len(grouping.labels), np.nan)
        amounts = loan_amounts(population, name)
        known = np.isfinite(amounts)
        weights = np.ones(len(amounts)) if population.weights is None else population.weights

        def total(values: Floats) -> Floats:
            if grouping.chances:
                return np.array([chance @ values for chance in grouping.chances])
            return grouping.column.counts(values)

        mean = divide(total(np.where(known, amounts, 0) * weights), total(known * weights))
        return mean * total(weights)

    def at_stake(self, group: int) -> float | None:
        money = float(self.after.value[group] / 10_000 * self.lent[group])
        return money if self.view.remainder.flagged[group] and money > 0 else None

    def finding(self, group: int) -> Finding:
        view = self.view
        about = view.context.finding("price-gap", view.grouping)
        return (
            view.remainder.finding(about, group)
            .but(
                role=Role.MAIN,
                overturns=False,
                shortfall=self.at_stake(group),
                own=self.view.whole.observed(group),
                base=self.view.whole.observed(view.whole.reference),
            )
            .having(
                factors=view.factors,
                raw_points=float(view.whole.gap[group] * self.unit),
                points=self.after[group],
                lent=float(self.lent[group]),
                regressed=bool(view.grouping.chances),
            )
        )

    def row(self, group: int) -> dict[str, Cell]:
        whole, remainder = self.view.whole, self.view.remainder
        return who(self.view, group) | {
            "mean": self.view.whole.observed(group).level,
            "control_mean": float(whole.base),
            "gap": float(whole.gap[group] * self.unit),
            "adjusted_gap": self.after[group],
            "lent": float(self.lent[group]),
            "at_stake": self.at_stake(group) or "",
            "p_adjusted": float(remainder.p_adjusted[group]),
            "finding": remainder.labels()[group],
        }
