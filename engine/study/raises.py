"""Plans of raises that start from actual pay, and the like-for-like gaps that they leave."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.context.audit import AuditContext
from engine.context.groupings import Grouping
from engine.context.like_for_like import adjusted_groups, fit_among, membership, other_groups
from engine.core.arrays import Coded, Floats, Ints, Mask
from engine.core.estimate import Estimate
from engine.core.work import checkpoint
from engine.data.columns import Categories
from engine.measures.adjusted.gaps import AdjustedGroups, Gaps, LikeForLike, PlaceGaps

USUAL = 1.0
"""Peers' usual range reaches this many standard deviations either side of expected pay."""
CLOSED = 0.0005
"""A gap of less than this share of pay is closed."""
_IDLE = 0.05
"""A raise that moves the gap by less than this share of what others' do is not given."""
_MOST_FITS = 4
_CURVE_POINTS = 20

Path = Callable[[float], Floats]
"""Everyone's pay as a plan is carried out, from 0 to 1."""


@dataclass(frozen=True)
class PayGap:
    """One group behind another, overall or in one of some `places`: jobs, sites or grades."""

    grouping: Grouping
    group: int
    reference: int
    places: Categories | None = None
    place: int = 0


@dataclass(frozen=True, eq=False)
class RaiseLimits:
    """What the user allows. `fixed` is each person's own raise, or NaN."""

    fixed: Floats
    budget: float | None = None
    cap: float | None = None


@dataclass(frozen=True, eq=False)
class Plan:
    """Arrays have an entry a person, in the unit of the audited pay."""

    expected: Floats
    raises: Floats
    cost: float
    """For a year."""
    needed: float
    """The cost if there were no budget."""
    left: list[Gaps]
    """Each gap after the raises, by a new fit."""
    spent: Floats
    curves: Floats
    """A row for each of `spent`, and a column a gap: what is left of it, as a share of pay."""


@dataclass(frozen=True, eq=False)
class _Levers:
    """How much each of `rows` moves a gap, for each unit of pay on the model's scale."""

    rows: Ints
    weights: Floats
    members: Mask


def _solve(rising: Callable[[float], float]) -> float:
    """Find where, from 0 to 1, a rising function reaches 0; or else the nearer end."""
    from scipy.optimize import brentq

    if rising(0) >= 0:
        return 0
    return 1 if rising(1) <= 0 else float(brentq(rising, 0, 1, xtol=1e-10))


class Planner:
    """Plans raises for one payroll. `per_year` is the yearly cost of one unit of each one's pay."""

    def __init__(self, context: AuditContext, gaps: Sequence[PayGap], per_year: Floats) -> None:
        self.context, self.gaps, self.per_year = context, gaps, per_year
        groups = adjusted_groups(context, gaps[0].grouping if gaps else context.singles[0])
        self.fit = groups.fit
        self.pay: Floats = np.asarray(self.fit.outcome, float)
        self._logs = self.fit.scale == "log"
        self._today = {x.grouping: adjusted_groups(context, x.grouping) for x in gaps}
        self.before = self._measured(self._today)
        self._values = np.array([float(x.value) for x in self.before])
        self._units = np.array([1 if self._logs else float(x.mean - x.value) for x in self.before])

    def share(self, at: int, gaps: Gaps) -> Estimate:
        """Give the gap of number `at`, before or after, as a share of pay."""
        found = gaps.gap()
        return Estimate(*(float(x / self._units[at]) for x in (found.value, found.low, found.high)))

    def close_gaps(self, limits: RaiseLimits) -> Plan:
        """Close each gap and no more, by raising those of its group furthest under expected pay.

        Raising only the low paid would close an average gap for less, but leave it in the better
        paid jobs. So that order decides only who comes first under a budget.

        The levers only approximate a new fit, so the aim is corrected by what such a fit leaves.
        """
        lift = np.zeros(len(self.pay))
        for levers, value in zip(self._levers, self._values, strict=True):
            lift[levers.rows] -= levers.members * (value + levers.weights @ lift[levers.rows])
        refitted = self.fit.everyone.projection.fitted(lift[:, None])[:, 0]
        expected = self._fitted + refitted
        aims, full, left = -self._values, self._floor(limits), None
        for _ in range(_MOST_FITS):
            earlier, full = full, self._closing(aims, expected, limits)
            if left is not None and np.array_equal(earlier, full):
                break
            left = self._refitted(full)
            missed = np.nan_to_num([float(x.value) for x in left])
            if (np.abs(missed / self._units) < CLOSED).all():
                break
            aims = aims - missed
        worth = np.zeros(len(self.pay))
        for levers in self._levers:
            own = levers.weights * levers.members * levers.members.sum()
            worth[levers.rows] += own.clip(0) / self.per_year[levers.rows]
        return self._plan(expected, full, limits, _filling(worth, self._floor(limits), full), left)

    def raise_underpaid(self, limits: RaiseLimits) -> Plan:
        """Raise everyone under their peers' usual range to its foot, the furthest below first."""
        bounds = self._floor(limits), self._most(limits)
        path = self._levelling(self._fitted, bounds, -USUAL)
        return self._plan(self._fitted, self._rounded(path(1)), limits, path, None)

    def _closing(self, aims: Floats, expected: Floats, limits: RaiseLimits) -> Floats:
        """Work out the new pay that moves each gap by its aim. The gaps are taken in turn."""
        paid, most, now = self._floor(limits), self._most(limits), self._scaled(self.pay)
        for levers, aim in zip(self._levers, aims, strict=True):
            checkpoint()
            rows, weights = levers.rows, levers.weights
            need = aim - weights @ (self._scaled(paid[rows]) - now[rows])
            helps = weights > _IDLE * np.abs(weights[levers.members]).mean()
            under = levers.members & helps & (now[rows] < expected[rows])
            if need > 0 and under.any():
                rows = rows[under]
                path = self._levelling(expected[rows], (paid[rows], most[rows]), USUAL)
                paid[rows] = self._just_enough(path, weights[under], need)
        return self._rounded(paid)

    def _levelling(self, expected: Floats, bounds: tuple[Floats, Floats], end: float) -> Path:
        """Lift those furthest under expected pay first, up to `end` standard deviations from it."""
        start = min(float((self._scaled(bounds[0]) - expected).min()), end * self._spread)
        rise = end * self._spread - start
        return lambda done: np.clip(self._money(expected + start + done * rise), *bounds)

    def _just_enough(self, path: Path, weights: Floats, need: float) -> Floats:
        start = self._scaled(path(0))
        return path(_solve(lambda x: float(weights @ (self._scaled(path(x)) - start)) - need))

    def _plan(
        self,
        expected: Floats,
        full: Floats,
        limits: RaiseLimits,
        path: Path,
        left: list[Gaps] | None,
    ) -> Plan:
        """Stop on the way to `full` where the budget ends. `left` is of `full`, if it is known."""
        needed, paid = self._cost(full), full
        if (budget := limits.budget) is not None and needed > budget:
            paid = self._rounded(path(_solve(lambda x: self._cost(path(x)) - budget)))
            left = None
        left = self._refitted(paid) if left is None else left
        coarse = np.linspace(0, 1, 2 * _CURVE_POINTS + 1)
        costs = [self._cost(path(x)) for x in coarse]
        stops = np.interp(np.linspace(0, costs[-1], _CURVE_POINTS + 1), costs, coarse)
        points = sorted(
            (self._cost(x), tuple(self._moved(x))) for x in (self.pay, paid, *map(path, stops))
        )
        spent, moved = (np.array(x) for x in zip(*points, strict=True))
        # The curves are stretched so that they pass through the new fit's figures.
        fresh, own = np.array([float(x.value) for x in left]) - self._values, self._moved(paid)
        stretch = np.divide(fresh, own, out=np.ones(len(own)), where=np.abs(own) > 1e-12)
        curves = self._values + moved * np.nan_to_num(stretch, nan=1).clip(0.5, 2)
        return Plan(
            expected=self._money(expected),
            raises=(paid - self.pay).round(2),
            cost=self._cost(paid),
            needed=needed,
            left=left,
            spent=spent,
            curves=np.expm1(curves) if self._logs else curves / self._units,
        )

    def _cost(self, paid: Floats) -> float:
        return float((paid - self.pay) @ self.per_year)

    def _rounded(self, paid: Floats) -> Floats:
        """Cut raises down to hundredths, so that no limit is passed."""
        return self.pay + np.floor((paid - self.pay) * 100 + 1e-6) / 100

    def _floor(self, limits: RaiseLimits) -> Floats:
        return self.pay + np.nan_to_num(limits.fixed)

    def _most(self, limits: RaiseLimits) -> Floats:
        capped = np.inf if limits.cap is None else self.pay + np.abs(self.pay) * limits.cap
        return np.where(np.isnan(limits.fixed), capped, self._floor(limits))

    def _scaled(self, pay: Floats) -> Floats:
        return np.log(pay) if self._logs else pay

    def _money(self, scaled: Floats) -> Floats:
        return np.exp(scaled) if self._logs else scaled

    def _moved(self, paid: Floats) -> Floats:
        change = self._scaled(paid) - self._scaled(self.pay)
        return np.array([x.weights @ change[x.rows] for x in self._levers])

    @cached_property
    def _fitted(self) -> Floats:
        """Pay by the factors alone, on the model's scale. No group has any part in it."""
        return self._scaled(self.pay) - self.fit.everyone.residuals

    @cached_property
    def _spread(self) -> float:
        model = self.fit.everyone
        free = max(float((1 - model.projection.leverage).sum()), 1)
        return max(float(np.sqrt(model.residuals @ model.residuals / free)), 1e-9)

    @cached_property
    def _levers(self) -> list[_Levers]:
        found, known = [], dict[tuple[Grouping, Categories | None], PlaceGaps]()
        for gap in self.gaps:
            places = _coded(gap.places) if gap.places else (np.zeros(len(self.pay), np.intp), 1)
            if (key := (gap.grouping, gap.places)) not in known:
                known[key] = self._today[gap.grouping].within(places)
            rows = np.flatnonzero(places[0] == gap.place)
            own, base = known[key].columns[[gap.group, gap.reference]]
            levers = known[key].everyone.levers[rows]
            members = gap.grouping.column.codes[rows] == gap.group
            found.append(_Levers(rows, levers[:, own] - levers[:, base], members))
        return found

    def _refitted(self, paid: Floats) -> list[Gaps]:
        if not self.gaps or np.array_equal(paid, self.pay):
            return self.before
        checkpoint()
        context = self.context
        fit: LikeForLike = fit_among(context, paid, names=self.fit.names, scale=self.fit.scale)
        groups = {x: fit.by(membership(x), other_groups(context, x)) for x in self._today}
        return self._measured(groups)

    def _measured(self, groups: dict[Grouping, AdjustedGroups]) -> list[Gaps]:
        local = {(x.grouping, x.places) for x in self.gaps}
        by_place = {(x, places): groups[x].within(_coded(places)) for x, places in local if places}
        keys = {(x.grouping, x.places, x.reference) for x in self.gaps}
        tables = {(x, p, base): by_place[x, p].against(base) for x, p, base in keys if p}
        return [
            tables[x.grouping, x.places, x.reference].at((x.place, x.group))
            if x.places
            else groups[x.grouping].against(x.reference).at(x.group)
            for x in self.gaps
        ]


def _coded(places: Categories) -> Coded:
    return places.codes, len(places.labels)


def _filling(worth: Floats, low: Floats, high: Floats) -> Path:
    """Water-filling: the cheapest way from `low` (at 0) to `high` (at 1), for pay in logs.

    Each rises while `worth` over their pay, which is what their money buys, is the greatest.
    """
    rising = (high > low) & (worth > 0) & (high > 0)
    if not rising.any():
        return lambda done: low
    first = (np.maximum(low, high / 100)[rising] / worth[rising]).min()
    last = (high[rising] / worth[rising]).max()
    return lambda done: (
        np.clip(worth * first * (last / first) ** done, low, high) if done > 0 else low
    )
