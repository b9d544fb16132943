"""The cells of the map at one step: each group in each place, against a reference from there.

A cell is tested twice, as it stands and like for like. Arrays have one entry a tested cell.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from engine.context.audit import AuditContext
from engine.context.binary_outcomes import BinaryOutcome
from engine.context.cache import cached
from engine.context.groupings import Grouping
from engine.context.like_for_like import (
    adjusted_groups,
    factor_names,
    fit_among,
    membership,
    other_groups,
)
from engine.core.arrays import Coded, Floats, Ints, Mask, divide
from engine.core.estimate import ALPHA
from engine.core.work import checkpoint
from engine.data.columns import Categories
from engine.findings.groups.breakdown import cross_table
from engine.findings.groups.steps import steps_of
from engine.findings.groups.verdicts import told_adversely
from engine.measures.adjusted.gaps import LEAST_PEOPLE, Gaps, LikeForLike, PlaceGaps
from engine.measures.amounts import Moments, mean_gap_interval
from engine.measures.cells import levels, local_references, p_values
from engine.measures.concentration import Lags
from engine.measures.intervals import Estimates, critical_z, ratio_interval
from engine.measures.tally import Tally

Scope = Literal["", "carries", "worse"]
"""A flagged cell is part of a wider gap, carries the whole gap, or is worse than the others."""


@cached
def _step_model(context: AuditContext, key: str) -> LikeForLike | None:
    outcome = next(x.outcome for x in steps_of(context) if x.key == key)
    if not ((outcome == 1).any() and (outcome == 0).any()):
        return None
    return fit_among(context, outcome == 1, outcome >= 0)


@dataclass(frozen=True, eq=False)
class Cells:
    """Places too small to compare any two groups are pooled, as one more place after the rest."""

    context: AuditContext
    grouping: Grouping
    places: Categories
    step: BinaryOutcome | None
    """None for the decision itself."""
    families: float
    """What p-values are multiplied by, before the places and pairs here."""
    banded: bool = False
    """Each place holds several values of its column, which is then still a factor within it."""

    @property
    def better(self) -> int:
        return 1 if self.step else self.context.spec.better

    @cached_property
    def factors(self) -> list[str]:
        """What is allowed for, besides the place."""
        own = None if self.banded else self.places.name, self.grouping.name
        return [name for name in factor_names(self.context) if name not in own]

    @cached_property
    def table(self) -> Tally | Moments:
        """A row a group, and a column for every place."""
        return cross_table(self.context, self.grouping, self.places, self.step)

    @cached_property
    def rare(self) -> bool:
        """Whether cells are told by the rate of the unfavourable outcome."""
        return isinstance(self.table, Tally) and told_adversely(self.context.kind, self.table)

    @cached_property
    def alone(self) -> Ints:
        """The places that are tested on their own."""
        return np.flatnonzero((self.table.persons >= LEAST_PEOPLE).sum(0) > 1)

    @cached_property
    def small(self) -> Mask:
        """The places that are pooled."""
        small = self.table.people.sum(0) > 0
        small[self.alone] = False
        return small & (small.sum() > 1)

    @cached_property
    def coded(self) -> Coded:
        """Each row's position in `alone`, or the one after it if its place is pooled."""
        position = np.append(np.where(self.small, len(self.alone), -1), -1)
        position[self.alone] = np.arange(len(self.alone))
        return position[self.places.codes], len(self.alone) + 1

    @cached_property
    def counts(self) -> Tally | Moments:
        """A row a group, and a column for each position in `coded`."""
        names = (*(self.places.labels[x] for x in self.alone), "")
        merged = Categories(self.places.name, self.coded[0], names)  # type: ignore[arg-type]
        return cross_table(self.context, self.grouping, merged, self.step)

    @cached_property
    def _enough(self) -> Mask:
        enough = self.counts.persons >= LEAST_PEOPLE
        return enough & (enough.sum(0) > 1)

    @cached_property
    def place(self) -> Ints:
        return np.nonzero(self._enough.T)[0]

    @cached_property
    def group(self) -> Ints:
        return np.nonzero(self._enough.T)[1]

    @cached_property
    def pooled(self) -> Mask:
        return self.place == len(self.alone)

    @cached_property
    def _named(self) -> Mask:
        """The places that have enough of the reference that was named beforehand."""
        fixed = self.context.fixed_reference(self.grouping)
        return np.zeros(self.coded[1], bool) if fixed is None else self._enough[fixed]

    @cached_property
    def rivals(self) -> Ints:
        """For each place (a column), its reference and then its two largest groups.

        A small reference that was lucky then hides no gap between large groups.
        """
        context, persons = self.context, self.counts.persons * self._enough
        merit, fixed = levels(self.counts) * self.better, context.fixed_reference(self.grouping)
        rule = context.kind.reference
        own = local_references(merit, persons, fixed, rule.least_share, rule.least_people)
        largest = np.argsort(-persons, axis=0, kind="stable")[:2]
        return np.vstack([own, np.where(self._named, own, largest)])

    @cached_property
    def tests(self) -> Floats:
        """Each cell's multiplier. Places share the budget by the square root of their size."""
        groups = self._enough.sum(0)
        pairs = np.where(self._named, groups - 1, groups * (groups - 1) / 2)
        share = np.sqrt((self.counts.persons * self._enough).sum(0))
        kinds = 2 if self.factors else 1
        return (self.families * kinds * pairs * divide(share.sum(), share))[self.place]

    @cached_property
    def _model(self) -> PlaceGaps | None:
        context, grouping, (codes, size) = self.context, self.grouping, self.coded
        if not (len(self.place) and (self.factors or self.pooled.any())):
            return None
        if self.step is None:
            return adjusted_groups(context, grouping).within((codes, size))
        faced, fit = self.step.outcome >= 0, _step_model(context, self.step.key)
        if fit is None:
            return None
        groups = fit.by(membership(grouping, faced), other_groups(context, grouping, faced))
        return groups.within((codes[faced], size))

    @cached_property
    def _gaps(self) -> dict[bytes, Gaps]:
        return {}

    def _modelled(self, references: Ints) -> Gaps:
        assert self._model is not None
        if (key := references.tobytes()) not in self._gaps:
            checkpoint()
            self._gaps[key] = self._model.against(references)
        return self._gaps[key]

    def _raw_against(self, references: Ints) -> tuple[Floats, Floats]:
        """Each cell's lag and p-value. Pooled places are compared only like for like."""
        other = references[self.place]
        ours, theirs = self.own, self.counts[other, self.place]
        told = (other != self.group) & ~self.pooled
        lag = (levels(theirs) - levels(ours)) * self.better
        return np.where(told, lag, np.nan), np.where(told, p_values(ours, theirs), np.nan)

    @cached_property
    def _raw_by_rival(self) -> Floats:
        return np.array([self._raw_against(x) for x in self.rivals])

    @cached_property
    def _adjusted_by_rival(self) -> Floats:
        """By rival: each cell's value, variance, degrees of freedom and p-value."""
        if self._model is None:
            return np.full((len(self.rivals), 4, len(self.place)), np.nan)
        gaps = map(self._modelled, self.rivals)
        figures = np.array([(x.value, x.variance, x.freedom, x.p_value) for x in gaps])
        told = self.pooled | bool(self.factors)
        return np.where(told, figures[..., self.place, self.group], np.nan)

    @cached_property
    def _choice(self) -> Ints:
        """For each cell, the largest rival that shows a gap, or else its own reference.

        The best group in a place is also the luckiest, so a gap to it tends to overstate.
        """
        raw, adjusted = self._raw_by_rival, self._adjusted_by_rival
        by_raw = (raw[:, 0] > 0) & (raw[:, 1] * self.tests < ALPHA)
        by_model = (adjusted[:, 0] * self.better < 0) & (adjusted[:, 3] * self.tests < ALPHA)
        shown = np.where(by_model.any(0), by_model, by_raw)
        return np.argmax(shown * self.counts.persons[self.rivals[:, self.place], self.place], 0)

    def _chosen(self, by_rival: Floats) -> Floats:
        return by_rival[self._choice, :, np.arange(len(self.place))].T

    @cached_property
    def reference(self) -> Ints:
        return self.rivals[self._choice, self.place]

    @cached_property
    def own(self) -> Tally | Moments:
        return self.counts[self.group, self.place]

    @cached_property
    def base(self) -> Tally | Moments:
        return self.counts[self.reference, self.place]

    @cached_property
    def lag(self) -> Floats:
        """How far the group is behind its reference, as a rate or an amount."""
        return self._chosen(self._raw_by_rival)[0]

    @cached_property
    def raw_p(self) -> Floats:
        return self._chosen(self._raw_by_rival)[1]

    @cached_property
    def p_adjusted(self) -> Floats:
        return np.minimum(self.raw_p * self.tests, 1)

    @cached_property
    def flagged(self) -> Mask:
        return (self.lag > 0) & (self.p_adjusted < ALPHA)

    @cached_property
    def estimate(self) -> Estimates:
        """The ratio of rates, of the unfavourable ones if `rare`; or the gap in amounts."""
        ours, theirs, z = self.own, self.base, critical_z(ALPHA / self.tests)
        if isinstance(ours, Tally) and isinstance(theirs, Tally):
            pair = (ours.opposite(), theirs.opposite()) if self.rare else (ours, theirs)
            found, parity = ratio_interval(*pair, z), 1
        else:
            assert isinstance(ours, Moments) and isinstance(theirs, Moments)
            found, parity = mean_gap_interval(ours, theirs, z), 0
        return found.agreeing(parity, self.raw_p, z).only(~np.isnan(self.lag))

    @cached_property
    def shortfall(self) -> Floats:
        """The favourable decisions lacking if the two groups shared evenly, or the amount."""
        ours, theirs = self.own, self.base
        if isinstance(ours, Tally) and isinstance(theirs, Tally):
            return ours.people * self.lag * divide(theirs.weight, ours.weight + theirs.weight)
        return ours.people * self.lag

    @cached_property
    def adjusted(self) -> Gaps:
        """The like-for-like gaps; NaN where there is nothing to allow for, or no telling."""
        scale = "units" if self._model is None else self._model.fit.scale
        value, variance, freedom, p_value = self._chosen(self._adjusted_by_rival)
        return Gaps(scale, value, variance, freedom, p_value, self.own.people, levels(self.own))

    @cached_property
    def adjusted_estimate(self) -> Estimates:
        alpha = ALPHA / self.tests
        return self.adjusted.gap(alpha).agreeing(0, self.adjusted.p_value, critical_z(alpha))

    @cached_property
    def adjusted_p(self) -> Floats:
        return np.minimum(self.adjusted.p_value * self.tests, 1)

    @cached_property
    def unexplained(self) -> Mask:
        return (self.adjusted.value * self.better < 0) & (self.adjusted_p < ALPHA)

    @cached_property
    def told(self) -> Mask:
        """The cells that either test flags."""
        return self.flagged | self.unexplained

    @cached_property
    def adjusted_lag(self) -> Floats:
        """How far behind the group's average person is, as a rate or an amount."""
        return -self.adjusted.each().value * self.better

    @cached_property
    def adjusted_shortfall(self) -> Floats:
        return self.adjusted_lag * self.own.people

    @cached_property
    def left(self) -> Floats:
        """The share of the raw gap that is left like for like."""
        return divide(self.adjusted_lag, self.lag)

    @cached_property
    def narrows(self) -> Mask:
        """The cells whose like-for-like gap is clearly smaller than their raw one."""
        each = self.adjusted.each()
        return self.lag > np.maximum(-self.better * each.low, -self.better * each.high)

    @cached_property
    def explained(self) -> Mask:
        return self.narrows & (self.left < 0.5) & ~self.unexplained

    @cached_property
    def _scopes(self) -> dict[tuple[int, int, bool], tuple[bool, Mask]]:
        return {}

    def scope(self, cell: int, *, adjusted: bool) -> Scope:
        """Classify a flagged cell by what the same two groups show in all other places."""
        group, other = int(self.group[cell]), int(self.reference[cell])
        if (key := (group, other, adjusted)) not in self._scopes:
            lags = self._adjusted_lags(group, other) if adjusted else self._raw_lags(group, other)
            flagged = self.unexplained if adjusted else self.told
            suspects = np.zeros(len(lags.value), bool)
            suspects[self.place[flagged & (self.group == group)]] = True
            self._scopes[key] = lags.carried_by(suspects), lags.worse
        carried, worse = self._scopes[key]
        return "carries" if carried else "worse" if worse[self.place[cell]] else ""

    def _raw_lags(self, group: int, other: int) -> Lags:
        """The small places are combined one by one, so that their mix is not taken for a gap."""
        lags = Lags.between(self.table[group], self.table[other], self.better)
        information = lags.information[self.small].sum()
        value = (lags.value * lags.information)[self.small].sum() / (information or 1)
        return Lags(
            np.append(lags.value[self.alone], value),
            np.append(lags.information[self.alone], information),
        )

    def _adjusted_lags(self, group: int, other: int) -> Lags:
        assert self._model is not None
        gaps = self._modelled(np.full(self.coded[1], other, self.rivals.dtype))
        slopes = self._model.slopes[:, group]
        value, variance = gaps.value[:, group], gaps.variance[:, group]
        return Lags.of(divide(-self.better * value, slopes), divide(variance, slopes**2))
