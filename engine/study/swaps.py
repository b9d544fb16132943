"""Who gains and who loses in this file when other decisions take the place of today's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, totals
from engine.data.columns import Categories, values_of
from engine.learning.build_problem import counts_toward_limits
from engine.learning.effects import StudyPopulation, everyone
from engine.learning.problem import Problem, unknown_last
from engine.study.applying import Applied, decided
from engine.study.results import Point
from engine.study.saving import saved

HARM = 0.005
"""A fall in a group's rate of no more than this never counts as harm."""
CHANCE = 2
"""Nor does a fall within this many standard errors."""


@dataclass(frozen=True)
class OutcomeBounds:
    """The share of those selected who turn out well, when it is known only for today's."""

    today: float
    worst: float
    """If everyone newly selected whose outcome is unknown turns out badly."""
    best: float
    dropped: int
    """People no longer selected whose outcome is known."""
    dropped_good: int
    unknown: int
    """People newly selected whose outcome is unknown."""


@dataclass(frozen=True)
class GroupRates:
    """One protected group's rate before and after."""

    attribute: str
    group: str
    people: float
    before: float
    after: float
    worse: bool


@dataclass(frozen=True, eq=False)
class Swaps:
    """Two results for each of `crowd`: 1 or 0, an amount, or a class's code."""

    problem: Problem
    crowd: StudyPopulation
    before: Floats
    after: Floats

    @cached_property
    def _moves(self) -> Ints:
        problem = self.problem
        more = np.sign(((self.after - self.before) / problem.unit).round(9)).astype(np.int8)
        return np.abs(more) if problem.kind == "classes" else problem.spec.better * more

    @property
    def gains(self) -> Mask:
        """Who is better off or, with classes, gets a different one."""
        return self._moves > 0

    @property
    def losses(self) -> Mask:
        return self._moves < 0

    @property
    def changed(self) -> int:
        return int(np.count_nonzero(self._moves))

    @property
    def weights(self) -> Floats:
        weights = self.problem.population.weights
        return np.ones(len(self.before)) if weights is None else weights[self.crowd.at]

    def by_group(self, values: Floats | Mask | None) -> Floats:
        """Add up values, or count people, in each group. The unknown one is last."""
        return totals(self.crowd.groups, values, len(self.problem.sizes) + 1)

    def rates(self, results: Floats) -> Floats:
        return self.by_group(results * self.weights) / self.by_group(self.weights).clip(1e-300)

    def counts(self) -> list[tuple[str, int, int]]:
        """List each group that has people, with how many gain and how many lose."""
        names = (*self.problem.attribute.labels, "Unknown group")
        gains, losses = self.by_group(self.gains), self.by_group(self.losses)
        present = np.flatnonzero(self.by_group(None))
        return [(names[at], int(gains[at]), int(losses[at])) for at in present]

    def outcome_bounds(self) -> OutcomeBounds | None:
        """Bound how those selected would turn out. None without later outcomes."""
        problem = self.problem
        if problem.spec.truth is None or problem.kind != "yes-no":
            return None
        truth = problem.population.yes_no(problem.spec.truth)[self.crowd.at]
        known, good, weights = np.isfinite(truth), truth == 1, self.weights
        was, now, unknown = known & (self.before > 0), known & (self.after > 0), self.gains & ~known
        if not was.any() or not (now | unknown).any():
            return None
        selected = weights @ (now | unknown)
        return OutcomeBounds(
            today=float(weights @ (was & good) / (weights @ was)),
            worst=float(weights @ (now & good) / selected),
            best=float(weights @ (now & good | unknown) / selected),
            dropped=int((self.losses & known).sum()),
            dropped_good=int((self.losses & good).sum()),
            unknown=int(unknown.sum()),
        )

    def every_group(self) -> list[GroupRates]:
        """Compare the large groups of every protected column, and mark those left worse off."""
        groupings = dict.fromkeys((*self.problem.context.singles, self.problem.grouping))
        columns = [grouping.column.take(self.crowd.at) for grouping in groupings]
        return group_rates(columns, self.weights, self.before, self.after)


def group_rates(
    columns: list[Categories], weights: Floats, today: Floats, new: Floats
) -> list[GroupRates]:
    """Compare each large group's rate today and under new decisions.

    With a fixed number of places, closing a gap has to take some from the groups that were
    ahead, so those may come down to the overall rate without being worse off.
    """
    usual, overall = (np.average(x, weights=weights) for x in (today, new))
    found = []
    for column in columns:
        codes, size, people = unknown_last(column), len(column.labels), column.counts()
        weight, was, now, moved = (
            totals(codes, weights * values, size + 1)[:size]
            for values in (1, today, new, weights * (new - today) ** 2)
        )
        large = counts_toward_limits(people, len(codes)) & (weight > 0)
        for at in np.flatnonzero(large):
            before, after = float(was[at] / weight[at]), float(now[at] / weight[at])
            fall = min(before, overall if before > usual else before) - after
            worse = bool(fall > max(HARM, CHANCE * moved[at] ** 0.5 / weight[at]))
            group = column.name, column.labels[at], float(people[at])
            found.append(GroupRates(*group, before, after, worse))
    return found


def crowd_of(problem: Problem) -> StudyPopulation:
    return problem.memo.once("everyone", None, lambda: everyone(problem))


def applied_here(problem: Problem, point: Point) -> Applied:
    """Apply a setting's saved rule to this file, as `evenhand apply` does, draws and all."""
    crowd, population = crowd_of(problem), problem.population
    rows = population.rows[crowd.at]
    return decided(saved(problem, point), population.table, rows, crowd.columns)


def from_today(problem: Problem, after: Floats) -> Swaps:
    """Set any results, one for each of `crowd_of(problem)`, against today's."""
    crowd, outcome = crowd_of(problem), problem.population.outcome
    before = problem.memo.once("today", None, lambda: values_of(outcome)[crowd.at] * 1.0)
    return Swaps(problem, crowd, before, after)


def swaps_of(problem: Problem, point: Point) -> Swaps:
    """Set a setting's saved rule against today's decisions."""
    return from_today(problem, applied_here(problem, point).results)
