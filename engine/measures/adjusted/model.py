"""The outcome as a flexible function of the factors alone. One fit serves every grouping."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, sigmoid, softplus, totals
from engine.core.work import checkpoint
from engine.data.columns import Column, Numbers
from engine.measures.adjusted import refinement
from engine.measures.adjusted.matrix import ModelMatrix, gram
from engine.measures.adjusted.projection import Projection
from engine.measures.adjusted.terms import Factor, ModelTerm, crossed, indicators, plain_term
from engine.measures.newton import Iterate, Objective, newton
from engine.measures.profiles import repeated

SMALL_JOB = 30
"""Below this many people, a logistic fit would follow a category's own decisions too closely."""
_LEAST_VARIANCE = 1e-3
_ROUNDS, _STEPS_A_ROUND = 4, 4
_MOST_CROSSED = 6
_COSTLY = 1e9
"""A Hessian of this many products is computed in single precision."""
_WIDE = 500
"""One of this many columns is computed once, and then updated."""


class OutcomeModel:
    """Splines, categories, and the steps and interactions that the residuals clearly show.

    A decision is first fitted by logistic regression without the small categories. One weighted
    least-squares step then takes in every category, however small: being linear, it has none of
    the bias that small strata give a logistic fit. For an amount that step is the whole fit.
    """

    def __init__(
        self,
        outcome: Floats | Mask,
        columns: Sequence[Column],
        weights: Floats | None = None,
        persons: Ints | None = None,
    ) -> None:
        self.binary, self.outcome = outcome.dtype == bool, outcome.astype(float)
        rows = len(outcome)
        self.weights = np.ones(rows) if weights is None else weights / weights.mean()
        self.persons = None if persons is None else np.unique(persons, return_inverse=True)[1]
        self._people = rows if self.persons is None else int(self.persons.max()) + 1
        factors = (Factor(*x) for x in enumerate(sorted(columns, key=lambda x: x.name)))
        self.factors = {factor.at: factor for factor in factors if factor.size > 1}
        for factor in self.factors.values():
            factor.numeric &= len(factor.distinct) > 2
        self._alike = repeated([factor.codes for factor in self.factors.values()], rows)
        rate = float(self.outcome.mean())
        self._rarity = min(1, 4 * min(rate, 1 - rate)) if self.binary else 1
        self._information = self._people * self._rarity
        numbers = max(sum(factor.numeric for factor in self.factors.values()), 1)
        self._knots = int(
            max(min(self._information ** (1 / 3), self._information / 12 / numbers), 2)
        )
        self._splines = {at: x.spline(self._knots) for at, x in self.factors.items() if x.numeric}
        self._added: list[ModelTerm] = []
        self._crossed: set[tuple[int, ...]] = set()
        """The pairs of factors that were crossed with all of their cuts."""
        self._slopes: dict[ModelTerm, Floats] = {}
        self._arrange()
        self._fit()
        for _ in range(_ROUNDS):
            if not self._refine():
                break
            del self.projection  # Its matrix is as large as the two that are built next.
            self._fit()
        if len(self.factors) > 1:
            index = Factor(-1, Numbers("", (self.index / (self.index.std() or 1)).round(7)))
            if link := refinement.bent_link(index, self._misfit()):
                self._project([*self.projection.terms, link])

    def _arrange(self) -> None:
        """Absorb the category with the most values, and give the others their columns."""
        categories = [x for x in self.factors.values() if not x.numeric]
        self.absorbed = max(categories, key=lambda x: x.size, default=None)
        self._levels = [x.levels() for x in categories if x is not self.absorbed]
        if self.binary:
            rows = len(self.outcome)
            least = SMALL_JOB * rows / self._people / max(self._rarity, 0.05) ** 0.5
            everyone = np.zeros(rows, np.int8)
            constant = plain_term((), indicators(everyone[:1], 1), 1e-6, everyone)
            self._steady = [constant, *(x.levels(least) for x in categories)]
            self.small_strata = self.absorbed is not None and bool(
                self.absorbed.counts[self.absorbed.counts < least].sum() > rows / 10
            )

    def _fit(self) -> None:
        shared = [*self._splines.values(), *self._added]
        self.logits: Floats = np.zeros(len(self.outcome))
        self._mean: Floats = np.full(len(self.outcome), self.outcome.mean())
        self.slope: Floats = np.ones(len(self.outcome))
        """How far each outcome moves with the score: p(1 - p) for a decision, else 1."""
        if self.binary:
            self._fit_logistic([*self._steady, *shared])
        self._project([*self._levels, *shared])

    def _project(self, terms: list[ModelTerm]) -> None:
        strata = self.absorbed.codes if self.absorbed else np.zeros(len(self.outcome), np.intp)
        self.projection = Projection(terms, strata, self.weights * self.slope, self._alike)
        self.working = (self.outcome - self._mean) / self.slope
        self._step, effects = self.projection.solve(self.working)
        columns = self.projection.matrix.times(self._step)
        self.residuals = (self.working - columns - effects[strata]) * self.slope
        large = totals(strata, None, len(effects)) >= SMALL_JOB
        steady = np.where(large, effects, np.median(effects))[strata]
        self.index = self.logits if self.binary else columns + steady
        """Each person's score, without the effects of small categories."""

    def _fit_logistic(self, terms: list[ModelTerm]) -> None:
        from scipy.linalg import block_diag

        design = ModelMatrix(terms, len(self.outcome), self._alike)
        matrix, weights = design.rows, design.by_row(self.weights)
        y = design.by_row(self.weights * self.outcome) / np.maximum(weights, 1e-300)
        penalty = block_diag(*(term.penalty for term in terms))
        slopes = np.concatenate([self._slopes.get(t, np.zeros(len(t.penalty))) for t in terms])

        def inverse_hessian(logits: Floats) -> Floats:
            fitted = sigmoid(logits)
            curve = weights * fitted * (1 - fitted)
            if len(y) * len(slopes) ** 2 < _COSTLY:
                return np.linalg.inv(gram(matrix, curve) + penalty)
            # The Hessian only steers. Damping keeps single precision from making it indefinite.
            rough = gram(matrix, curve, np.float32)
            return np.linalg.inv(rough + np.diag(1e-5 * rough.diagonal()) + penalty)

        objective = Objective(
            scores=lambda slopes: matrix @ slopes,
            gradient=lambda slopes, s: matrix.T @ (weights * (sigmoid(s) - y)) + penalty @ slopes,
            inverse_hessian=inverse_hessian,
            loss=lambda slopes, s: weights @ (softplus(s) - y * s) + slopes @ penalty @ slopes / 2,
        )
        # The least-squares step that follows is one more of Newton's, so this can stop early.
        start = Iterate(objective, slopes)
        warm = inverse_hessian(start.scores) if self._slopes or len(slopes) >= _WIDE else None
        slopes = newton(start, tolerance=1, steps=40, inverse_hessian=warm, quasi=True).coefficients
        logits = design.times(slopes)
        ends = np.cumsum([len(term.penalty) for term in terms])[:-1]
        self._slopes = dict(zip(terms, np.split(slopes, ends), strict=True))
        self.logits, self._mean = logits, sigmoid(logits)
        self.slope = np.maximum(self._mean * (1 - self._mean), _LEAST_VARIANCE)

    def _misfit(self) -> refinement.Misfit:
        rows = len(self.outcome)
        spread = self.slope
        if not self.binary:
            usual = float(self.residuals @ self.residuals) / max(rows - self.projection.rank, 1)
            spread = spread * max(usual, 1e-12 * float(self.outcome.var()), 1e-200)
        variances = self.weights**2 * spread * rows / self._people
        return refinement.Misfit(self.weights * self.residuals, variances)

    def _refine(self) -> bool:
        """Add what the residuals show to be missing. False if nothing is."""
        misfit, found = self._misfit(), []
        numbers = [self.factors[at] for at in self._splines]
        knots = {x: x.knots(min(self._knots, 16)) for x in numbers}
        if codes := [
            x for x in numbers if refinement.is_code(x, misfit, len(knots[x]), self._people)
        ]:
            for factor in codes:
                factor.numeric = False
                self._added.append(self._splines.pop(factor.at))
            self._arrange()
            return True
        for factor in numbers:
            for _ in range(_STEPS_A_ROUND):
                checkpoint()
                if (step := refinement.steps(factor, misfit, knots[factor], len(numbers))) is None:
                    break
                found.append(step)
                self._crossed = {pair for pair in self._crossed if factor.at not in pair}
        fine = int(np.clip(self._information ** (1 / 4) / 1.6, 2, 7))
        pairs = refinement.interactions(self._strongest(), misfit, self._crossed)
        room = self._information / 8 - self.projection.matrix.width
        for term in (crossed(*pair, fine) for pair in pairs):
            earlier = [x for x in self._added if x.owners == term.owners]
            needed = len(term.penalty) - sum(len(x.penalty) for x in earlier)
            if 0 < needed <= room:
                self._added = [x for x in self._added if x not in earlier]
                self._crossed.add(term.owners)
                found.append(term)
                room -= needed
        self._added += found
        return bool(found)

    def _strongest(self) -> list[Factor]:
        factors = list(self.factors.values())
        if len(factors) <= _MOST_CROSSED:
            return factors
        spread = self.contributions(self.working, lambda part: part.std())
        kept = sorted(factors, key=lambda x: -round(spread[x.name], 9))[:_MOST_CROSSED]
        return sorted(kept, key=lambda x: x.at)

    def contributions(
        self, working: Floats, summary: Callable[[Floats], float]
    ) -> dict[str, float]:
        """A summary of what each factor adds to the score, when `working` is fitted.

        Two factors halve their interaction.
        """
        fit = self.projection
        slopes, effects = fit.solve(working)
        parts = [(term, slopes[span]) for term, span in zip(fit.terms, fit.spans, strict=True)]
        found = {}
        for at, factor in self.factors.items():
            total = effects[fit.strata] if factor is self.absorbed else np.zeros(len(working))
            for term, values in (*parts, *self._slopes.items()):
                if at in term.owners:
                    total += term.times(values) / len(term.owners)
            found[factor.name] = float(summary(total))
        return found

    @property
    def skew(self) -> Floats:
        """For a decision, each outcome's third moment over its variance."""
        return 1 - 2 * self._mean

    @cached_property
    def incomplete(self) -> list[Factor]:
        """The factors that have blanks and bear on the outcome."""
        return [x for x in self.factors.values() if x.blank.any() and self._matters(x)]

    def _matters(self, factor: Factor) -> bool:
        """Whether a factor's known values differ in their outcomes, at a lenient 10% level."""
        from scipy.special import chdtrc

        known = ~factor.blank
        cells = (factor.bins(4)[factor.codes] if factor.numeric else factor.codes)[known]
        size = int(cells.max()) + 1
        others = [
            term for term in self.projection.terms if term.owners and factor.at not in term.owners
        ]
        strata = self.projection.strata * (factor is not self.absorbed)
        fit = Projection(others, strata, np.where(known, self.weights, 1e-9), self._alike)
        errors = (self.outcome - fit.fitted(self.outcome))[known]
        if size < 2 or errors.std() <= 1e-7 * self.outcome.std():
            return False
        chi = (totals(cells, errors, size) ** 2 / np.maximum(totals(cells, None, size), 1)).sum()
        return bool(chdtrc(size - 1, chi / errors.var()) < 0.1)
