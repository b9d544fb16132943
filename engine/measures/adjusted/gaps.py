"""Like-for-like gaps between groups, for a decision or an amount. Start from `LikeForLike`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.core.arrays import Coded, Floats, Ints, Mask, divide, totals
from engine.data.columns import Column
from engine.measures.adjusted.effects import Contrasts, GroupEffects, local_effects, overall_effects
from engine.measures.adjusted.model import OutcomeModel
from engine.measures.adjusted.odds import conditional_log_odds
from engine.measures.amounts import t_test
from engine.measures.design_effect import first_rows
from engine.measures.intervals import Estimates

Scale = Literal["rate", "log", "units"]
Membership = Coded | list[Floats]
"""Each person's group, or for each group everyone's probability of belonging to it."""

LEAST_PEOPLE = 5
MOST_GROUPS = 40
"""Smaller groups than the largest so many get no estimate."""
_LEAST_COMPLETE = 20
_RELATED = 0.4
"""The correlation above which two protected columns are taken to say the same."""


def scale_of(outcome: Floats | Mask, higher_is_better: bool = True) -> Scale:
    """Logs for what is earned, such as pay; an amount's own units for prices, rates and marks."""
    if outcome.dtype == bool:
        return "rate"
    if not higher_is_better or outcome.min() <= 0:
        return "units"
    middle = float(np.median(outcome))
    skewed = outcome.mean() - middle > 0.05 * outcome.std() and (outcome % 1 != 0).any()
    return "log" if middle > 1000 or skewed else "units"


@dataclass(frozen=True, eq=False)
class Gaps:
    """Each group less the reference: an entry a group, or a row a place and a column a group.

    NaN for the reference, and where the data cannot tell. `value` and `variance` are of a
    difference in rates, in logs or in the amount's units, as `scale` says.
    """

    scale: Scale
    value: Floats
    variance: Floats
    freedom: Floats
    p_value: Floats
    """Two-sided. With blanks, the larger of the complete rows' and all rows'."""
    people: Floats
    """Rows, those with blanks included."""
    mean: Floats
    """The group's actual rate or mean amount."""

    def at(self, index: Any) -> "Gaps":
        """Some of the entries, such as one place's row."""
        parts = self.value, self.variance, self.freedom, self.p_value, self.people, self.mean
        return Gaps(self.scale, *(part[index] for part in parts))

    @property
    def error(self) -> Floats:
        return np.sqrt(self.variance)

    def interval(self, alpha: Floats | float = 0.05) -> Estimates:
        """On `scale`. It leaves out 0 exactly when the complete rows' p-value is below `alpha`."""
        from scipy.special import stdtrit

        margin = stdtrit(np.fmax(self.freedom, 1), 1 - alpha / 2) * self.error
        return Estimates.around(self.value, margin)

    def gap(self, alpha: Floats | float = 0.05) -> Estimates:
        """A difference in rates or in units; for logs a share, so that -0.05 is 5% less."""
        found = self.interval(alpha)
        ends = np.array([found.value, found.low, found.high])
        if self.scale == "log":
            return Estimates(*np.expm1(np.minimum(ends, 50)))
        return Estimates(*(np.clip(ends, -1, 1) if self.scale == "rate" else ends))

    def each(self, alpha: float = 0.05) -> Estimates:
        """The gap for the group's average person, in the outcome's own units, such as money."""
        if self.scale != "log":
            return self.gap(alpha)
        found = self.interval(alpha)
        ends = np.array([found.value, found.low, found.high])
        return Estimates(*(-self.mean * np.expm1(np.minimum(-ends, 50))))

    @property
    def shortfall(self) -> Floats:
        """The favourable decisions, or the total amount, that the group lacks."""
        return -self.each().value * self.people


@dataclass(frozen=True, eq=False)
class Expectation:
    """For each person, on the model's scale: in logs if amounts are."""

    value: Floats
    """The outcome that their factors would bring in the reference group."""
    spread: Floats
    """The standard deviation of outcomes about it."""
    leverage: Floats
    """How far `value` follows the person's own outcome: 1 for someone alone in their job."""


@dataclass(frozen=True, eq=False)
class GapExplanation:
    """A raw gap on the model's scale, and the part that each factor accounts for."""

    raw: float
    parts: dict[str, float]


class LikeForLike:
    """The outcome's model, fitted once without any group. `by` then compares any groups cheaply.

    A blank does not make two people alike, so gaps are estimated among the complete rows.
    """

    def __init__(
        self,
        outcome: Floats | Mask,
        factors: Sequence[Column],
        *,
        scale: Scale | None = None,
        weights: Floats | None = None,
        persons: Ints | None = None,
        jobs: Coded | None = None,
    ) -> None:
        """If the gap clearly differs between `jobs`, the overall gap averages theirs."""
        self.outcome, self.scale, self.jobs = outcome, scale or scale_of(outcome), jobs
        self.names = tuple(factor.name for factor in factors)
        values = np.log(outcome) if self.scale == "log" else outcome
        self.everyone = OutcomeModel(values, factors, weights, persons)
        blanks = [np.zeros(len(outcome), bool), *(x.blank for x in self.everyone.incomplete)]
        self.complete: Mask = ~np.logical_or.reduce(blanks)
        """The rows with no blank in any factor that bears on the outcome."""
        self.model: OutcomeModel | None = self.everyone
        """Of the complete rows; None if they are too few."""
        if not (kept := self.complete).all():
            self.model = None
            if kept.sum() >= _LEAST_COMPLETE and values[kept].min() != values[kept].max():
                rest = (None if x is None else x[kept] for x in (weights, persons))
                self.model = OutcomeModel(values[kept], [x.take(kept) for x in factors], *rest)

    def by(self, groups: Membership, others: Sequence[Coded] = ()) -> "AdjustedGroups":
        """`others` are the other protected columns.

        Among people with equal factors, sex and race are related even if they are not at large,
        so a real gap by one would show as a false gap by the other. They are held equal, unless
        they largely say the same as `groups`.
        """
        return AdjustedGroups(self, groups, others)


def _shares(groups: Membership) -> tuple[Floats, Ints]:
    """A column for each of the largest groups and one for the rest; and each group's column.

    Known groups take a byte an entry, which a product of two such tables would overflow.
    """
    if isinstance(groups, list):
        known = np.column_stack(groups)
        return np.column_stack([known, known.sum(1) == 0]), np.arange(len(groups))
    codes, size = groups[0].astype(np.intp), groups[1]
    counts = totals(codes + 1, None, size + 1)[1:]
    largest = np.argsort(-counts, kind="stable")[:MOST_GROUPS]
    kept = np.sort(largest[counts[largest] > 0])
    columns = np.full(size + 1, len(kept))
    columns[kept] = np.arange(len(kept))
    rows: Any = np.eye(len(kept) + 1, dtype=np.int8)
    return rows.take(columns[codes], axis=0), columns[:-1]


def _unrelated(shares: Floats, other: Floats) -> bool:
    """Whether no known group of one goes closely with a known group of the other."""
    a, b = (x[:, :-1].astype(float) for x in (shares, other))
    covariance = a.T @ b / len(a) - np.outer(a.mean(0), b.mean(0))
    return bool((np.abs(covariance) <= _RELATED * np.outer(a.std(0), b.std(0))).all())


class AdjustedGroups:
    """One way of dividing people, set against a `LikeForLike`."""

    def __init__(self, fit: LikeForLike, groups: Membership, others: Sequence[Coded]) -> None:
        self.fit = fit
        self._shares, self._column = shares, _ = _shares(groups)
        self.size = len(self._column)
        self._gaps: dict[int, Gaps] = {}
        self._job_gaps: dict[int, Gaps] = {}
        held = [x for x, _ in map(_shares, others) if _unrelated(shares, x)]
        rest = np.hstack([shares[:, :0], *(x[:, 1:] for x in held)])
        self._everyone = overall_effects(fit.everyone, shares, rest)
        self._complete = self._everyone if fit.model is fit.everyone else None
        if fit.model is not None and self._complete is None:
            self._complete = overall_effects(fit.model, shares[fit.complete], rest[fit.complete])

    @property
    def people(self) -> Floats:
        return self._overall.people[0]

    def against(self, reference: int) -> Gaps:
        """The overall gaps. A group needs `LEAST_PEOPLE` people, and so does the reference."""
        if reference not in self._gaps:
            self._gaps[reference] = self._against(reference)
        return self._gaps[reference]

    def _against(self, reference: int) -> Gaps:
        found = self._overall.against(reference)
        value, variance, freedom, p_value = (
            x[0] for x in (found.value, found.variance, found.freedom, found.p_value)
        )
        if (varies := self.varies(reference)).any():
            local = self._job_gaps[reference]
            share = np.where(np.isnan(local.value), 0, local.people)
            share = divide(share, share.sum(0))
            value = np.where(varies, np.nansum(share * local.value, 0), value)
            variance = np.where(varies, np.nansum(share**2 * local.variance, 0), variance)
            tested = t_test(value, variance, freedom)
            if self.fit.model is not self.fit.everyone:
                tested = np.maximum(tested, p_value)
            p_value = np.where(varies, tested, p_value)
        enough = self._heads >= LEAST_PEOPLE
        told = enough & enough[reference] & ~np.isnan(found.value[0])
        figures = (np.where(told, x, np.nan) for x in (value, variance, freedom, p_value))
        value, variance, freedom, p_value = figures
        return Gaps(found.scale, value, variance, freedom, p_value, found.people[0], found.mean[0])

    def within(self, places: Coded) -> "PlaceGaps":
        """The groups in each place. The places' column should be among the model's factors."""
        codes = np.where(places[0] < 0, places[1], places[0].astype(np.intp))
        everyone = local_effects(*self._everyone, codes, places[1] + 1)
        complete = everyone if self._complete is self._everyone else None
        if self._complete is not None and complete is None:
            complete = local_effects(*self._complete, codes[self.fit.complete], places[1] + 1)
        return PlaceGaps(self.fit, everyone, complete, self._column, places[1])

    def with_blanks(self, reference: int) -> Gaps:
        """The gaps if people with a blank are taken to be alike, which can mislead."""
        return replace(self._overall, complete=self._everyone[0]).against(reference).at(0)

    def varies(self, reference: int) -> Mask:
        """The groups whose gap clearly differs between jobs (Cochran's Q, at 0.2%)."""
        from scipy.special import chdtrc

        if self._by_job is None:
            return np.zeros(self.size, bool)
        if reference not in self._job_gaps:
            self._job_gaps[reference] = self._by_job.against(reference)
        local = self._job_gaps[reference]
        told = ~np.isnan(local.value) & (local.variance > 0)
        slope = self._by_job.slopes
        weight = np.where(told, divide(slope**2, local.variance), 0)
        score = np.where(told, divide(local.value, slope), 0)
        common = divide((weight * score).sum(0), weight.sum(0))
        chance = chdtrc(np.maximum(told.sum(0) - 1, 1), (weight * (score - common) ** 2).sum(0))
        return (chance < 0.002) & ((local.people * told).sum(0) >= 0.8 * local.people.sum(0))

    def expected(self, reference: int) -> Expectation:
        """What everyone would get in the reference group. A blank counts as a value here."""
        effects, model = self._everyone[0], self.fit.everyone
        scores = effects.scores[0] - effects.scores[0, self._column[reference]]
        scores = np.where(effects.comparable[0, self._column[reference]], scores, 0)
        value = model.outcome - effects.residuals - model.slope * (self._shares @ scores)
        if model.binary:
            value = np.clip(value, 0, 1)
            return Expectation(value, np.sqrt(value * (1 - value)), effects.leverage)
        return Expectation(value, np.sqrt(effects.variances), effects.leverage)

    def explanation(self, group: int, reference: int) -> GapExplanation:
        """The raw gap among complete rows, split after Oaxaca and Blinder."""
        effects = (self._complete or self._everyone)[0]
        model, shares = effects.model, effects.shares
        weighted = shares * model.weights[:, None]
        inverse = np.linalg.pinv(weighted.T @ shares, hermitian=True)
        contrast = weighted @ (inverse[self._column[group]] - inverse[self._column[reference]])
        raw = float(contrast @ model.outcome)
        explained = raw - float(self.against(reference).value[group])
        working = model.working - shares @ effects.scores[0]
        parts = model.contributions(working, lambda part: float(contrast @ part))
        # Scores become rates, and a bent link is shared out, by one common factor.
        usual = float(np.abs(contrast) @ model.slope / np.abs(contrast).sum())
        factor = float(divide(explained, sum(parts.values())))
        factor = factor if usual / 4 < factor < usual * 4 else usual
        return GapExplanation(raw, {name: part * factor for name, part in parts.items()})

    def odds_ratio(self, reference: int, alpha: float = 0.05) -> Estimates:
        """For a decision. Its interval leaves out 1 when the gap's leaves out 0."""
        gaps, effects = self.against(reference), (self._complete or self._everyone)[0]
        model, shares, base = effects.model, effects.shares, self._column[reference]
        first = effects.scores[0] - effects.scores[0, base]
        first = np.where(effects.comparable[0, base], first, 0)
        # The score without the part of the groups' effects that the factors had taken up.
        score = model.logits - (self._complete or self._everyone)[1] @ first
        strata = model.projection.strata
        if model.small_strata:
            working = model.working - shares @ first
            score = model.logits + model.projection.matrix.times(model.projection.solve(working)[0])
        columns = np.column_stack([shares, np.clip(score - score.mean(), -8, 8)])
        slopes = conditional_log_odds(model.outcome, columns, strata, model.weights)
        value = (slopes[:-1] - slopes[base])[self._column]
        found = gaps.interval(alpha)
        usual = divide(1, self._overall.slopes[0])
        stretch = divide(value, gaps.value)
        stretch = np.where((stretch > usual / 3) & (stretch < usual * 3), stretch, usual)
        value, margin = found.value * stretch, found.high - found.value
        # Near 0 the stretch is mostly noise, so there the margin is Wald's.
        wald = np.maximum(margin * usual, np.abs(value) * (1 + 1e-6))
        margin = np.where(np.abs(found.value) < margin, wald, margin * stretch)
        return Estimates.around(value, margin).exp()

    @cached_property
    def _overall(self) -> "PlaceGaps":
        complete = self._complete and self._complete[0]
        return PlaceGaps(self.fit, self._everyone[0], complete, self._column, 1)

    @cached_property
    def _by_job(self) -> "PlaceGaps | None":
        jobs = self.fit.jobs
        few = jobs is not None and 1 < jobs[1] <= len(self._shares) / 50
        return self.within(jobs) if jobs and few else None

    @cached_property
    def _heads(self) -> Floats:
        """The different people of each group among the complete rows."""
        shares, persons = self._shares[self.fit.complete], self.fit.everyone.persons
        if persons is not None:
            shares = shares[first_rows(persons[self.fit.complete], shares.argmax(1))]
        return np.append(shares.sum(0)[:-1], 0)[self._column]


@dataclass(frozen=True, eq=False)
class PlaceGaps:
    """Groups in many places, ready to be set against any references."""

    fit: LikeForLike
    everyone: GroupEffects
    complete: GroupEffects | None
    columns: Ints
    size: int

    def against(self, reference: Ints | int) -> Gaps:
        """`reference` is one group for all places, or one for each; -1 gives a place no gaps."""
        last = self.everyone.shares.shape[1] - 1
        chosen = np.full(len(self.everyone.comparable), last)
        chosen[: self.size] = np.append(self.columns, last)[reference]
        told = (chosen[: self.size, None] != last) & (self.columns != last)

        def of(effects: GroupEffects) -> Contrasts:
            found = effects.against(chosen)
            kept = told & (self.complete is not None)
            parts = found.value, found.variance, found.freedom
            return Contrasts(*(np.where(kept, self._shown(x), np.nan) for x in parts))

        found = of(self.complete or self.everyone)
        p_value = t_test(found.value, found.variance, found.freedom)
        if self.complete is not self.everyone:
            other = of(self.everyone)
            second = t_test(other.value, other.variance, other.freedom)
            p_value = np.maximum(p_value, np.where(other.value * found.value > 0, second, 1))
        figures = found.value, found.variance, found.freedom, p_value
        return Gaps(self.fit.scale, *figures, self.people, self._means)

    def _shown(self, figures: Floats) -> Floats:
        return figures[: self.size, self.columns]

    @cached_property
    def people(self) -> Floats:
        counts = self.everyone.sums(np.ones(len(self.fit.outcome)))
        counts[:, -1] = 0
        return self._shown(counts)

    @property
    def slopes(self) -> Floats:
        return self._shown((self.complete or self.everyone).slopes)

    @cached_property
    def _means(self) -> Floats:
        weights, sums = self.everyone.model.weights, self.everyone.sums
        return self._shown(divide(sums(weights * self.fit.outcome), sums(weights)))
