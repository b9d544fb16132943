"""The linear model: points for each feature, added up."""

from collections.abc import Collection, Mapping
from typing import Self

import numpy as np

from engine.core.arrays import Floats, Ints, Mask
from engine.core.errors import InputError
from engine.learning.encoding import Cases, Encoding
from engine.learning.logistic import DesignMatrix, Solution, fit_ridge
from engine.learning.problem import CellTotals, Problem
from engine.learning.rule import Scorer
from engine.learning.rule_step import FloatArray
from engine.learning.tickets import TICKETS, TicketScores

MOST_COEFFICIENTS = 2000


class Linear(Scorer):
    """A linear score. With several classes, every array has a first axis that runs over them."""

    KIND = "linear"
    base: FloatArray
    numbers: FloatArray
    """Points for each standard deviation of each number."""
    values: FloatArray
    """Points for each value of each coded column."""
    groups: FloatArray | None = None
    """Points for each group, and last for an unknown one."""

    @classmethod
    def of(cls, coefficients: Floats, cases: Cases) -> Self:
        """From the coefficients of `design_of(cases)`, with or without the group."""
        numbers, values = 1 + len(cases.numbers), 1 + len(cases.numbers) + sum(cases.sizes)
        return cls(
            base=coefficients[..., :1],
            numbers=coefficients[..., 1:numbers],
            values=coefficients[..., numbers:values],
            groups=coefficients[..., values:] if coefficients.shape[-1] > values else None,
        )

    @property
    def coefficients(self) -> Floats:
        parts = (self.base, self.numbers, self.values, self.groups)
        return np.concatenate([part for part in parts if part is not None], axis=-1)

    @property
    def group_aware(self) -> bool:
        return self.groups is not None

    def scores(self, cases: Cases) -> Floats:
        design, coefficients = design_of(cases, self.group_aware), self.coefficients
        if coefficients.ndim == 1:
            return design.scores(coefficients)
        return np.array([design.scores(row) for row in coefficients])

    def scores_if(self, cases: Cases, moves: Mapping[int, Ints]) -> TicketScores:
        points, tables = np.split(self.values, np.cumsum(cases.sizes)[:-1], axis=-1), []
        for row, new in moves.items():
            gains = points[row][..., new] - points[row][..., None, :, None]
            tables.append(gains.reshape(*gains.shape[:-3], -1, TICKETS))
        kinds = [cases.groups * cases.sizes[row] + cases.codes[row] for row in moves]
        return TicketScores(self.scores(cases), tables, kinds)

    def reads(self, encoding: Encoding) -> tuple[str, ...]:
        used = np.abs(np.atleast_2d(self.coefficients)).sum(axis=0)
        names = {name for name, is_used in zip(owners(encoding), used, strict=False) if is_used}
        return tuple(name for name in encoding.features if name in names)

    def sway(self, encoding: Encoding) -> dict[str, float]:
        """The standard deviation of each feature's points, among the training rows."""
        sway = {
            n.column: abs(float(p)) for n, p in zip(encoding.numbers, self.numbers, strict=True)
        }
        start = 0
        for category in encoding.categories:
            shares = np.array([*category.shares, max(1 - sum(category.shares), 0)])
            points = self.values[start : start + len(shares)]
            sway[category.column] = float(shares @ (points - shares @ points) ** 2) ** 0.5
            start += len(shares)
        return sway

    def shares(self, encoding: Encoding) -> dict[str, float]:
        """Each feature's share of all the sway; 0 throughout if there is none."""
        sway = self.sway(encoding)
        total = sum(sway.values()) or np.inf
        return {name: size / total for name, size in sway.items()}


def design_of(cases: Cases, sees_group: bool = False) -> DesignMatrix:
    """The design matrix of some people, with or without indicators of their group."""
    return DesignMatrix(cases.numbers, cases.indicators(sees_group))


def owners(encoding: Encoding) -> list[str | None]:
    """The feature that each coefficient belongs to, up to the groups'; None for the intercept."""
    values = [name for name, size in encoding.coded for _ in range(size)]
    return [None, *(number.column for number in encoding.numbers), *values]


class LinearLearner:
    """Logistic regression, multinomial for several classes; least squares for amounts."""

    overfits = False

    def __init__(self, problem: Problem, encoding: Encoding, sees_group: bool) -> None:
        self._problem, self._encoding, self._sees_group = problem, encoding, sees_group
        self._path: dict[float, Solution] = {}
        self._held = False
        """Whether any fit so far has held coefficients at 0."""

    def branch(self) -> Self:
        branch = type(self)(self._problem, self._encoding, self._sees_group)
        branch._path, branch._held = dict(self._path), self._held
        return branch

    def fit(
        self, cases: Cases, labels: CellTotals, level: float, without: Collection[str] = ()
    ) -> Scorer:
        design, unit = design_of(cases, self._sees_group), self._problem.unit
        free: Mask | None = None
        if without:
            free = np.ones(design.width, bool)
            free[[at for at, name in enumerate(owners(self._encoding)) if name in without]] = False
        amounts, classes = self._problem.kind == "amount", len(self._problem.classes)
        if classes * design.width > MOST_COEFFICIENTS:
            raise InputError(
                "There are too many classes and category values for one model. Merge some "
                "classes, or use fewer factors."
            )
        good = labels.good / unit if amounts else labels.good
        start = self._start(level, free)
        self._held |= free is not None
        self._path[level] = fit_ridge(design, labels.known, good, start, free=free, linear=amounts)
        coefficients = unit * self._path[level].coefficients
        return Linear.of(coefficients.reshape(classes, -1) if classes else coefficients, cases)

    def _start(self, level: float, free: Mask | None) -> Solution | None:
        """A guess from the fits at the nearest levels: the curve through them."""
        near = sorted(self._path, key=lambda done: abs(done - level))
        if self._held:
            wanted = slice(None) if free is None else np.flatnonzero(free)
            near = [done for done in near if self._path[done].inverse.diagonal()[wanted].all()]
        if not near:
            return None
        nearest = self._path[near[0]]
        if free is not None or not min(near) < level < max(near):
            return nearest
        near, guess = near[:4], np.zeros(len(nearest.coefficients))
        for one in near:
            share = 1.0
            for other in near:
                share *= 1 if other == one else (level - other) / (one - other)
            guess += share * self._path[one].coefficients
        return Solution(guess, nearest.inverse)
