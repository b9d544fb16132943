"""Every group's matched test, and the one verdict that it shares with the like-for-like model."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from engine.context.audit import AuditContext
from engine.context.budget import multiplicity
from engine.context.groupings import Grouping
from engine.context.like_for_like import factor_names
from engine.context.peers import peer_columns
from engine.core.arrays import Mask
from engine.core.estimate import ALPHA, Estimate
from engine.data.columns import Categories, Numbers
from engine.findings.shared.like_for_like import ModelTest
from engine.findings.shared.peer_context import LEAST_PEOPLE, PeerContext
from engine.measures.individuals.matched import (
    MatchedGap,
    Matching,
    matched_gap,
    matching,
    propensity_p_value,
)
from engine.measures.surrogate.targets import Target

WIDE = 0.2
"""An interval that reaches this many standard deviations of the decision clears no group."""
_CONTRADICTS = 1.5
"""The half-widths of a matched interval by which it must miss the model's gap to dispute it."""


@dataclass(frozen=True, eq=False)
class MatchedTest:
    attribute: Categories
    target: Target
    result: MatchedGap
    p_adjusted: float
    model: ModelTest
    """Of the same columns."""

    @property
    def stands_out(self) -> bool:
        """Whether the matched test alone would flag the group."""
        return self.p_adjusted < ALPHA

    @property
    def modelled(self) -> bool:
        """Whether the model alone would flag the group."""
        return bool(self.model.behind[self.result.group])

    @property
    def disputed(self) -> bool:
        """Whether the two disagree. A matched test that is merely too coarse does not."""
        gap = self.result.gap
        if self.stands_out or not self.modelled or gap is None:
            return self.stands_out and not self.modelled
        modelled = self.model.to_the_rest(self.result.group) / self.target.unit
        return gap.high >= 0 and modelled < min(gap.value - _CONTRADICTS * (gap.value - gap.low), 0)

    @property
    def flagged(self) -> bool:
        return self.modelled and not self.disputed

    @property
    def telling(self) -> bool:
        gap = self.result.gap
        return gap is not None and gap.low > -WIDE * self.target.deviation

    @property
    def label(self) -> str:
        group = self.attribute.labels[self.result.group]
        return f"{group}: {self.target.label}" if self.target.label else group

    def given(self, cohort: PeerContext) -> Matching:
        return _given(cohort, self.model, self.target, self.attribute, self.result.group)


def in_units(gap: Estimate | None, target: Target) -> Estimate | None:
    if gap is None:
        return None
    return Estimate(gap.value * target.unit, *sorted(x * target.unit for x in (gap.low, gap.high)))


def _given(
    cohort: PeerContext, model: ModelTest, target: Target, attribute: Categories, group: int
) -> Matching:
    given = matching(cohort.models, target, attribute, group, cohort.population.weights)
    blanks = {factor.name for factor in model.groups.fit.everyone.incomplete}
    complete = np.ones(len(cohort.population), bool)
    for column in (x for x in cohort.counted if x.name in blanks):
        complete &= np.isfinite(column.values) if isinstance(column, Numbers) else column.codes >= 0
    return replace(given, complete=complete)


def is_shared(context: AuditContext) -> bool:
    """Whether the matched test and the like-for-like gap compare people on the same columns."""
    if not context.spec.features or isinstance(context.population.outcome, Categories):
        return False
    cohort = PeerContext.of(context)
    counted = cohort.counted if peer_columns(context) else ()
    return bool(counted) and {x.name for x in counted} == set(factor_names(context))


def disputed(context: AuditContext, grouping: Grouping) -> Mask:
    """The groups on which the matched test and the like-for-like model disagree."""
    found = np.zeros(len(grouping.labels), bool)
    if not grouping.chances and is_shared(context):
        cohort = PeerContext.of(context)
        for attribute in (x for x in cohort.attributes if x.name == grouping.name):
            found[[test.result.group for test in _tests(cohort, attribute) if test.disputed]] = True
    return found


def matched_tests(cohort: PeerContext) -> dict[Categories, list[MatchedTest]]:
    """Each protected column's tests, the strongest evidence first."""
    return {attribute: _tests(cohort, attribute) for attribute in cohort.attributes}


def _tests(cohort: PeerContext, attribute: Categories) -> list[MatchedTest]:
    grouping = next(x for x in cohort.audit.singles if x.name == attribute.name)
    count = len(cohort.groups(attribute)) * len(cohort.targets)
    share = multiplicity(cohort.audit, "adjusted", grouping)
    names = [column.name for column in cohort.counted]
    models = {
        target.label: ModelTest.of(cohort.audit, grouping, names, target.label)
        for target in cohort.targets
    }

    def compute() -> list[MatchedTest]:
        found = []
        for group, target in product(cohort.groups(attribute), cohort.targets):
            given = _given(cohort, models[target.label], target, attribute, group)
            result = matched_gap(cohort.across(attribute), group, target, given)
            if result is None or result.people < LEAST_PEOPLE:
                continue
            p_value = result.p_value * count
            if p_value < 1:
                second = propensity_p_value(cohort.models, target, attribute, group)
                p_value = max(p_value, second * count)
            found.append(
                MatchedTest(attribute, target, result, min(p_value, 1), models[target.label])
            )
        return found

    def strength(test: MatchedTest) -> tuple[bool, bool, float, float]:
        gap = test.result.gap.value if test.result.gap else np.inf
        # Rounding's noise must not choose among gaps that are equal.
        return not test.flagged, not test.disputed, test.p_adjusted, round(gap, 9)

    key = cohort.across(attribute), cohort.models
    tests = cohort.population.memo.once(f"matched {attribute.name}", key, compute)
    # A change of reference or of budget changes the verdicts, but not the matching.
    judged = (
        replace(x, model=models[x.target.label], p_adjusted=min(x.p_adjusted * share, 1))
        for x in tests
    )
    return sorted(judged, key=strength)
