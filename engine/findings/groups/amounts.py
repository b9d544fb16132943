"""Gaps in an amount, such as pay, a price or a score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.context.audit import AuditContext
from engine.context.binary_outcomes import beyond_median
from engine.context.budget import multiplicity
from engine.context.groupings import Grouping
from engine.context.legal_cuts import bands_behind, legal_cuts
from engine.core.arrays import Ints, Mask, divide
from engine.core.estimate import ALPHA
from engine.core.findings import Finding, Observed, Terms, Verdict, led_by
from engine.core.formats import Format, amount_style, listed
from engine.core.sections import Axis, Block, Field, Guide, Section, Sheet, Statement, View
from engine.data.columns import Numbers
from engine.findings.groups.distributions import samples_of, spread_chart
from engine.findings.groups.intersections import carried_parts
from engine.findings.groups.rates import context_methods, left_out_notes, reference_note
from engine.findings.groups.strata_summary import strata_summary
from engine.findings.groups.table import GroupTable
from engine.findings.groups.verdicts import (
    BEYOND_CHANCE,
    LEAST_FLAGGED,
    NO_FLAG,
    SMALL_REFERENCE,
    TOO_FEW,
    foremost,
    named,
    outnumbering,
    too_few,
)
from engine.findings.shared import sheets
from engine.findings.shared.sheets import HIDDEN
from engine.findings.wording import worded
from engine.measures.amounts import Means, Moments

LARGE = 0.2

METHOD = (
    "Amounts. A gap is the group's mean minus the reference's, with Welch's interval and p-value. "
    "The standardized gap divides it by the standard deviation pooled within the two groups; from "
    f"{LARGE} it is called large. amounts.csv also divides by that of the whole sample. Flags use "
    "the largest of Welch's p-value, Student's and the least that shuffling could give, against "
    "any group that did better, multiplied by the number of pairs and for the report's other "
    "tests. No flag needs an interval that rules out a large gap. The distances between "
    "distributions are Wasserstein's and Kolmogorov-Smirnov's. Weights are used throughout."
)

ESTIMATED = (
    "Estimated groups, for amounts. Each group's mean comes from regressing the amount on the "
    "probabilities. That assumes that they are well calibrated, and that names and places bear on "
    "the amount only through the group. The conventional figure weights each person by their "
    "probabilities, which assumes that the group itself does not bear on it, and shrinks a gap "
    "toward zero. Nobody is given a group."
)


def run(context: AuditContext) -> Iterator[Section]:
    population, spec = context.population, context.spec
    outcome = population.outcome
    if not isinstance(outcome, Numbers) or spec.decision is None:
        return
    for grouping in (*context.groupings, *legal_cuts(context)):
        # The statutory figures cover other people, and two sets could be subtracted.
        if not ("pay" in context.kind.parts and (grouping.standard or context.public)):
            yield AmountGaps(context, grouping, outcome, spec.decision.higher_is_better).section()


@dataclass(frozen=True, eq=False)
class AmountGaps:
    context: AuditContext
    grouping: Grouping
    amounts: Numbers
    higher_is_better: bool

    @cached_property
    def means(self) -> Means:
        found = self.context.means(self.grouping, self.amounts.values, self.higher_is_better)
        return replace(found, families=multiplicity(self.context, "overall", self.grouping))

    @cached_property
    def style(self) -> Format:
        return amount_style(self.means.moments.mean)

    @cached_property
    def flagged(self) -> Mask:
        return (self.means.adjusted.p_value < ALPHA) & self._enough

    @cached_property
    def _enough(self) -> Mask:
        return self.means.moments.persons >= LEAST_FLAGGED

    @cached_property
    def _behind_reference(self) -> Mask:
        means = self.means
        behind = (means.gap.value < 0) == self.higher_is_better
        return behind & (means.p_cautious * means.tests < ALPHA) & self._enough

    @cached_property
    def unsure(self) -> Mask:
        """The groups whose interval is too wide to rule out a large gap."""
        means, sign = self.means, 1 if self.higher_is_better else -1
        worst = np.maximum(-sign * means.gap.low, -sign * means.gap.high)
        wide = ~(worst <= LARGE * np.sqrt(means.moments.variance[means.reference]))
        return means.compared & ~self.flagged & (wide | (sign * means.standardized <= -LARGE))

    @cached_property
    def order(self) -> Ints:
        merit = self.means.moments.mean * (1 if self.higher_is_better else -1)
        return sheets.ranked(merit, self.means.reference, self.flagged)

    @property
    def _whole_people(self) -> bool:
        """Whether medians and distributions can be shown, each of which is somebody's amount."""
        return not (self.grouping.chances or self.context.public)

    def _against(self, group: int) -> int:
        by_other = self.flagged[group] and not self._behind_reference[group]
        return int(self.means.adjusted.against[group]) if by_other else self.means.reference

    def _observed(self, group: int) -> Observed:
        own, label = self.means.moments[group], self.grouping.labels[group]
        persons = float(own.persons) if self.context.repeated else None
        return Observed(group=label, level=float(own.mean), n=float(own.people), persons=persons)

    @cached_property
    def _about(self) -> Finding:
        code = "gap" if self.amounts is self.context.population.outcome else "score-gap"
        terms = Terms(who=self.context.kind.words.who, outcome=self.amounts.name)
        return self.context.finding(code, self.grouping, unit="amount", terms=terms)

    @cached_property
    def _outnumbering(self) -> Mask:
        return outnumbering(self.means.moments.persons, self.means.reference)

    def finding(self, group: int) -> Finding:
        """Set one group against the reference; a flagged reference, against the group above it."""
        means, other, ample = self.means, self._against(group), bool(self._outnumbering[group])
        pair = means if other == means.reference else replace(means, reference=other)
        main = pair if group == means.reference else means
        size = "small" if abs(pair.standardized[group]) < LARGE else "large"
        flagged, lacking = self.flagged[group], -main.gap.value[group] * means.moments.people[group]
        context, grouping = self.context, self.grouping
        return self._about.but(
            verdict=Verdict.of(self.flagged[group], unsure=self.unsure[group]),
            group=self.grouping.labels[group],
            reference=self.grouping.labels[main.reference],
            estimate=main.gap[group],
            shortfall=float(lacking) if self.higher_is_better and lacking > 0 else None,
            p_adjusted=float(means.adjusted.p_value[group]),
            own=self._observed(group),
            base=self._observed(main.reference),
            rival=None if main is pair else self._observed(other),
        ).having(
            size=size,
            too_few=not ample,
            outnumbering=ample,
            covers=bands_behind(context, grouping, group) if flagged else [],
            carries=carried_parts(context, grouping, means.moments, group) if flagged else [],
        )

    def lead(self) -> Finding:
        """Pick the finding to read aloud: that of the sizeable group furthest behind."""
        means, moments = self.means, self.means.moments
        if not means.compared.any():
            return self._about.but(code="one-group")
        lag = -moments.mean if self.higher_is_better else moments.mean
        group = foremost(
            lag, moments.people, self.flagged if self.flagged.any() else means.compared
        )
        lead = self.finding(group).having(others=named(self.grouping.labels, self.flagged, group))
        if not (lead.flagged and lead.code == "gap"):
            return lead
        return lead.having(
            **strata_summary(self.context, self.grouping, group, self._against(group))
        )

    def _labels(self) -> list[str]:
        means, shown = self.means, self.context.shown(self.grouping)
        reference = np.arange(len(shown)) == means.reference
        worse = [f"Worse than {self.grouping.labels[x]}" for x in means.adjusted.against]
        nobody = means.moments.people == 0
        cases = ~shown, nobody, self._behind_reference, self.flagged, reference, self.unsure
        few = too_few(means.moments.persons, means.reference)
        texts = HIDDEN, "Nobody", BEYOND_CHANCE, np.array(worse), "Reference", few
        return np.select(cases, texts, NO_FLAG).tolist()

    def sheets(self, file: str) -> list[Sheet]:
        context, grouping, means, style = self.context, self.grouping, self.means, self.style
        columns: dict[str, Any] = {
            "attribute": grouping.name,
            "group": grouping.labels,
            "reference": grouping.labels[means.reference] if means.compared.any() else "",
            "n": means.moments.people,
            "people": means.moments.persons,
            "mean": means.moments.mean,
            "gap": means.gap,
            "basis_points": 100 * means.gap.value,
            "relative_gap": means.relative_gap,
            "standardized": means.standardized,
            "p_value": sheets.where(means.compared, means.p_value),
            "p_adjusted": sheets.where(means.adjusted.against >= 0, means.adjusted.p_value),
            "finding": self._labels(),
        }
        scaled = (
            "The gap in standard deviations within the two groups (standardized mean difference)."
        )
        main = [
            context.counted,
            *([sheets.PERSONS] if context.repeated else []),
            Field("mean", "Average", style),
            Field("gap", "Gap", style, "The group's average minus the reference's."),
            Field("standardized", "Standardized gap", "ratio", scaled),
            sheets.P_ADJUSTED,
            sheets.FINDING,
        ]
        more = [
            Field("relative_gap", "Gap as a share", "percent"),
            Field("p_value", "Welch's p", "p"),
        ]
        if (
            context.kind.basis_points
            and file == "amounts"
            and np.nanmax([0, *columns["mean"]]) < 50
        ):
            note = "Hundredths of a point, taking the amount to be a percentage such as 6.5."
            more.insert(0, Field("basis_points", "Gap in basis points", "tenths", note))
        more += self._distributions(columns) if self._whole_people else []
        if grouping.chances:
            given = context.population.weights, context.population.persons
            weighted = Moments.from_chances(self.amounts.values, grouping.chances, *given).mean
            columns["gap_weighted"] = weighted - weighted[means.reference]
            shrunk = (
                "The conventional figure, from weighting by the probabilities. It is too small."
            )
            main.insert(-3, Field("gap_weighted", "Gap, by weighting", style, shrunk))
        rows = sheets.ColumnarRows(columns, self.order, context.shown(grouping))
        drill = context.drill(grouping, self.order, None)
        return [
            Sheet(
                title=f"{self.amounts.name} by {grouping.name}",
                fields=(
                    sheets.ATTRIBUTE,
                    sheets.GROUP,
                    *main,
                    sheets.REFERENCE,
                    *sheets.hidden(*more),
                ),
                rows=rows,
                file=file,
                marked=sheets.marks(self.order, self.flagged, "gap", "finding"),
                drill=drill,
            ),
            Sheet(
                title=f"More on {self.amounts.name} by {grouping.name}",
                fields=(sheets.GROUP, *more),
                rows=rows,
                shown=file == "amounts",
                folded=True,
                drill=drill,
            ),
        ]

    def _distributions(self, columns: dict[str, Any]) -> list[Field]:
        found = samples_of(self.context, self.grouping, self.amounts)
        base, values = found[self.means.reference], self.amounts.values
        whole = np.nanstd(values, ddof=1) if np.count_nonzero(~np.isnan(values)) > 1 else 0.0
        columns["median"] = [sample.median for sample in found]
        columns["wasserstein"] = [sample.distance(base) for sample in found]
        columns["ks"] = [sample.widest_gap(base) for sample in found]
        columns["standardized_whole"] = divide(self.means.gap.value, float(whole))
        apart = "The mean difference between people of equal rank in the two groups (Wasserstein)."
        widest = "The widest gap in rates that any one cut-off would give (Kolmogorov-Smirnov)."
        return [
            Field("median", "Median", self.style),
            Field("wasserstein", "Distance", self.style, apart),
            Field("ks", "Widest gap", "percent", widest),
            Field("standardized_whole", "Gap in whole-sample deviations", "ratio", shown=False),
        ]

    def section(self) -> Section:
        context, grouping, means, name = self.context, self.grouping, self.means, self.amounts.name
        lead, title = self.lead(), f"{name} by {grouping.name}"
        blocks: list[Block] = [worded(lead)]
        notes = [f"{'Higher' if self.higher_is_better else 'Lower'} is counted as better."]
        if means.compared.any():
            notes.append(reference_note(context, grouping, means, "best average"))
            axis, zero = Axis(f"Gap in {name}", self.style), (Guide("x", 0, "No gap"),)
            against = f"Average {title}, against {grouping.labels[means.reference]}"
            blocks.append(
                sheets.dots(
                    title=against,
                    axis=axis,
                    labels=grouping.labels,
                    figures=means.gap,
                    order=self.order,
                    guides=zero,
                )
            )
        blocks += self.sheets("amounts")
        if self._whole_people and not grouping.parts and means.compared.any():
            blocks.append(spread_chart(context, grouping, self.amounts))
        if not context.public and "scoring-rates" not in context.kind.parts:
            question = beyond_median(
                context.population, self.amounts, self.higher_is_better, context.kind.words
            )
            table = GroupTable(context, grouping, question)
            blocks.append(
                table.sheet(f"{question.words.favourable}, by {grouping.name}", shown=False)
            )
        for label, groups in (
            (SMALL_REFERENCE, self._outnumbering),
            (TOO_FEW, ~self._outnumbering),
        ):
            if few := listed(named(grouping.labels, self.unsure & groups)):
                notes.append(f"{label}: {few}.")
        each = map(self.finding, np.flatnonzero(means.compared | self.flagged).tolist())
        blocks.append(Statement(" ".join([*notes, *left_out_notes(context, grouping)]), "note"))
        quiet = grouping.parts or "scoring-rates" in context.kind.parts
        return Section(
            key=f"amounts/{grouping.name}",
            view=View.GROUPS,
            title=f"Average {title}",
            blocks=tuple(blocks),
            findings=led_by(lead, each, headline=not quiet),
            method=(METHOD, *((ESTIMATED,) if grouping.chances else ()), *context_methods(context)),
            topic=grouping.name,
        )
