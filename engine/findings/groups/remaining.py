"""What becomes of a gap once like is compared with like, by strata or by regression."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.context.audit import AuditContext
from engine.context.budget import Family, multiplicity
from engine.context.groupings import Grouping
from engine.core.arrays import Floats, Mask, crosstab, divide
from engine.core.errors import InputError
from engine.core.estimate import ALPHA
from engine.core.findings import Finding, Observed, Role, Unit, Verdict
from engine.core.formats import Format, amount_style
from engine.data.columns import Numbers, YesNo
from engine.findings.groups.verdicts import (
    BEYOND_CHANCE,
    NO_FLAG,
    foremost,
    sizeable_reference,
    too_few,
)
from engine.measures.intervals import Estimates, bonferroni_z
from engine.measures.parity import count_tests
from engine.measures.significance import LEAST_TOTAL

Fate = Literal[
    "", "remains", "narrows-remains", "narrows", "vanishes", "widens", "reverses", "steady"
]
STEADY = 0.75
"""The share of a gap that must be left for it to be called about as wide as before."""
_UNITS: dict[Format, Unit] = {"ratio": "ratio", "points": "rate-difference", "percent": "share"}


@dataclass(frozen=True, eq=False)
class Overall:
    """The comparison of everyone together, of rates or of amounts."""

    grouping: Grouping
    reference: int
    people: Floats
    gap: Floats
    ratio: Floats
    p_value: Floats
    base: float
    """The reference's own rate or mean."""
    style: Format
    """Of a gap."""
    tests: float
    """What the p-value of this comparison is multiplied by."""
    further: float
    """The same, for the comparison that follows it up."""
    better: int = 1
    """1 if a higher figure is better, and -1 if a lower one is."""
    persons: Floats | None = None
    """The different people among `people`, if anyone has several rows."""

    def observed(self, group: int) -> Observed:
        return Observed(
            group=self.grouping.labels[group],
            level=float(self.base + (0 if group == self.reference else self.gap[group])),
            n=float(self.people[group]),
            persons=None if self.persons is None else float(self.persons[group]),
        )

    @property
    def others(self) -> Mask:
        return (self.people > 0) & (np.arange(len(self.people)) != self.reference)

    @property
    def z(self) -> float:
        """The critical value of the further comparison."""
        return bonferroni_z(self.further)

    def adjust(self, p_value: Floats) -> Floats:
        """Adjust the p-values of the further comparison."""
        return np.minimum(p_value * self.further, 1)


def overall(
    context: AuditContext,
    grouping: Grouping,
    reference: int | None = None,
    family: Family = "strata",
) -> Overall:
    """Compare everyone together. A picked reference too small to divide further gives way."""
    outcome, decision, shown = (
        context.population.outcome,
        context.spec.decision,
        context.shown(grouping),
    )
    hidden = int(np.count_nonzero(crosstab([grouping.coded])[~shown])) if context.public else 0

    def tests(people: Floats, *, picked: bool) -> tuple[float, float]:
        # Hidden groups count, or the rest would look more certain.
        count = count_tests(np.append(people, np.ones(hidden)), picked=picked)
        first, then = (multiplicity(context, x, grouping) for x in ("overall", family))
        return count * first, count * then

    if isinstance(outcome, YesNo):
        rates = context.compare(grouping, context.tally(grouping, outcome.values).only(shown))
        reference = sizeable_reference(rates) if reference is None else reference
        rates = rates if reference is None else replace(rates, reference=reference)
        base = rates.tally.rate[rates.reference]
        ratio = divide(rates.tally.rate, base)
        figures = rates.tally.people, rates.gap.value, ratio, rates.p_value, base
        counts = tests(rates.tally.people, picked=rates.picked)
        persons = rates.tally.persons if context.repeated else None
        return Overall(grouping, rates.reference, *figures, "points", *counts, 1, persons)
    if not isinstance(outcome, Numbers) or decision is None:
        raise InputError("It needs a yes-or-no decision or an amount. Choose a favourable class.")
    means = context.means(grouping, outcome.values, decision.higher_is_better)
    means = means if reference is None else replace(means, reference=reference)
    base, ratio = means.moments.mean[means.reference], 1 + means.relative_gap
    figures = means.moments.people, means.gap.value, ratio, means.p_cautious, base
    style, better = amount_style(means.moments.mean), 1 if decision.higher_is_better else -1
    counts = tests(means.moments.people, picked=means.picked)
    persons = means.moments.persons if context.repeated else None
    return Overall(grouping, means.reference, *figures, style, *counts, better, persons)


@dataclass(frozen=True, eq=False)
class Remainder:
    """`after` is a ratio or a share if `style` says so, and otherwise a gap."""

    overall: Overall
    after: Estimates
    p_adjusted: Floats
    style: Format
    doubts: NDArray[np.str_] | None = None
    """For each group, what its answer depends on ("model" or "blanks"), if anything."""
    wide: Mask | bool = False
    """The groups whose interval is too wide to rule out even a very large gap."""
    usual: Estimates | None = None
    """`after` with 95% intervals, if its own are wider."""

    @cached_property
    def _doubts(self) -> NDArray[np.str_]:
        return np.full(len(self.p_adjusted), "") if self.doubts is None else self.doubts

    @property
    def before(self) -> Floats:
        if self.style == "percent":
            return self.overall.ratio - 1
        return self.overall.ratio if self.style == "ratio" else self.overall.gap

    @cached_property
    def shown(self) -> Estimates:
        """`after`, with intervals that agree with the adjusted test."""
        whole, ratios = self.overall, self.style == "ratio"
        found = self.after.widened(whole.z, ratios=ratios)
        if self.doubts is not None:
            return found
        p_value = np.where(self.p_adjusted < 1, self.p_adjusted / whole.further, 1)
        return found.agreeing(int(ratios), p_value, whole.z)

    def _lag(self, figure: Floats) -> Floats:
        """How far behind the reference each group is; negative if it is ahead."""
        return (int(self.style == "ratio") - figure) * self.overall.better

    @cached_property
    def flagged(self) -> Mask:
        return (self.p_adjusted < ALPHA) & (self._doubts == "")

    @cached_property
    def flagged_before(self) -> Mask:
        return self.overall.p_value * self.overall.tests < ALPHA

    @cached_property
    def changed(self) -> Mask:
        """Outside the interval; or outside the usual one, if even that shows no gap."""
        changed = (self.before < self.after.low) | (self.before > self.after.high)
        if (usual := self.usual) is None:
            return changed
        none_left = self._lag(usual.low) * self._lag(usual.high) < 0
        return changed | (none_left & ((self.before < usual.low) | (self.before > usual.high)))

    @cached_property
    def focus(self) -> int:
        """The group to speak of: flagged now, or else before, and furthest behind."""
        lag, people = self._lag(self.after.value), self.overall.people
        known = self.overall.others & ~np.isnan(lag)
        for chosen, by in (
            (self.flagged & (lag > 0), lag),
            (self._doubts != "", np.abs(lag)),
            (self.flagged_before & (self._lag(self.before) > 0), self._lag(self.before)),
            (self.flagged | self.flagged_before, np.abs(lag)),
            (known, lag),
        ):
            if chosen.any():
                return foremost(np.nan_to_num(by), people, chosen)
        return int(self.overall.others.argmax())

    @property
    def newsworthy(self) -> bool:
        return bool(self.flagged[self.focus] or self.flagged_before[self.focus])

    @property
    def confirms(self) -> bool:
        """Whether it only repeats what the overall comparison says."""
        group = self.focus
        return bool(self.flagged[group] and self.flagged_before[group] and not self.changed[group])

    @cached_property
    def _unclear(self) -> Mask:
        unclear = np.isnan(self.p_adjusted) | (self.flagged_before & ~self.changed)
        return unclear | self.wide | (self.overall.people < LEAST_TOTAL)

    def labels(self) -> list[str]:
        """Word each group's verdict for its row of the table."""
        few = too_few(self.overall.people, self.overall.reference)
        cases = self.flagged, self._doubts != "", self._unclear
        depends = np.char.add("Depends on the ", self._doubts)
        return np.select(cases, [BEYOND_CHANCE, depends, few], NO_FLAG).tolist()

    def fate(self, group: int) -> Fate:
        """Classify what becomes of the group's gap; empty if there are too few to tell."""
        was, now = self._lag(self.before)[group], self._lag(self.after.value)[group]
        narrower = self.changed[group] and was != 0 and now / was < 1
        if self.flagged[group]:
            if was * now < 0:
                return "reverses"
            if not self.flagged_before[group] and self.changed[group] and not narrower:
                return "widens"
            return "narrows-remains" if narrower else "remains"
        if not narrower:
            ends = self._lag(np.array([self.after.low[group], self.after.high[group]]))
            return "steady" if (ends * was > 0).all() and now / was > STEADY else ""
        # Only a gap that is beyond chance can be said to reverse.
        return "vanishes" if now / was < 0.25 else "narrows"

    def finding(self, about: Finding, group: int) -> Finding:
        """Fill in `about` with what remains of one group's gap."""
        whole, flagged, undefined = (
            self.overall,
            self.flagged[group],
            np.isnan(self.after.value[group]),
        )
        doubt = str(self._doubts[group])
        fate = self.fate(group) if (flagged or self.flagged_before[group]) and not doubt else ""
        explained = not flagged and fate in ("narrows", "vanishes")
        unsure = undefined or (
            not explained and (self.flagged_before[group] or self._unclear[group])
        )
        labels = whole.grouping.labels
        return about.but(
            verdict=Verdict.of(flagged, unsure=unsure or doubt),
            group=labels[group],
            reference=labels[whole.reference],
            estimate=self.shown[group],
            unit=_UNITS.get(self.style, "amount"),
            p_adjusted=float(self.p_adjusted[group]),
            own=whole.observed(group),
            base=whole.observed(whole.reference),
            role=Role.QUALIFIER,
            neutral=explained,
            overturns=explained or fate in ("reverses", "widens"),
        ).having(
            before=float(self.before[group]),
            fate=fate,
            undefined=bool(undefined),
            doubt=doubt,
            ahead=bool(self._lag(self.after.value)[group] < 0),
        )

    def findings(self, about: Finding) -> list[Finding]:
        return [self.finding(about, x) for x in np.flatnonzero(self.overall.others).tolist()]
