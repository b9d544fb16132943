"""Groups' effects on what the factors leave unexplained, overall or in each of many places.

Each effect is a weighted sum of people's outcomes. Those weights, the levers, give its error.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, Sparse, divide, edges_of, totals
from engine.core.work import checkpoint
from engine.measures.adjusted.model import OutcomeModel
from engine.measures.adjusted.projection import pseudo_inverse
from engine.measures.adjusted.terms import indicators

LEAST_OVERLAP = 0.08
"""The share of a comparison's information that must be left once the factors are allowed for."""
_ROWS_A_COLUMN = 8
_PRIOR_ROWS = 10
"""How many rows' worth of the overall spread a place's own spread is pooled with."""


@dataclass(frozen=True, eq=False)
class Contrasts:
    """A row a place and a column a group, in the outcome's units. NaN if the data cannot tell."""

    value: Floats
    variance: Floats
    freedom: Floats


@dataclass(frozen=True, eq=False)
class GroupEffects:
    """`shares` has a row a person and a column a group; its last column is for no known group."""

    model: OutcomeModel
    shares: Floats
    places: Ints
    levers: Floats
    values: Floats
    """The outcomes, less what the factors give."""
    residuals: Floats
    leverage: Floats
    comparable: Mask
    """For each place, the pairs of groups that can be told apart from the factors."""

    @cached_property
    def _adder(self) -> Sparse:
        return indicators(self.places, len(self.comparable)).T.tocsr()

    def sums(self, values: Floats) -> Floats:
        """Over each group in each place."""
        return self._adding(values) @ self.shares

    def _adding(self, weights: Floats) -> Sparse:
        """Times a row a person, gives each place's weighted sum of rows."""
        add = self._adder
        return type(add)((weights[add.indices], add.indices, add.indptr), add.shape)

    @cached_property
    def scores(self) -> Floats:
        """Each group's effect on the score in each place. Only differences mean anything."""
        return self._adding(self.values) @ self.levers

    @cached_property
    def _free(self) -> Floats:
        return np.maximum(1 - self.leverage, 1e-6)

    @cached_property
    def variances(self) -> Floats:
        """Of each person's outcome, by the model."""
        model = self.model
        if model.binary:
            free = model.slope @ (1 - model.projection.leverage)
            return model.slope * max(model.residuals @ model.residuals / max(free, 1e-9), 0.5)
        squares, free = self._adder @ self.residuals**2, self._adder @ self._free
        usual = max(squares.sum() / max(free.sum(), 1e-9), 1e-16 * model.outcome.var())
        return ((squares + _PRIOR_ROWS * usual) / (free + _PRIOR_ROWS))[self.places]

    @cached_property
    def slopes(self) -> Floats:
        """The gap that one unit of score makes: for a decision, the mean of p(1 - p)."""
        weights = self.model.weights
        return divide(self.sums(weights * self.model.slope), self.sums(weights))

    def against(self, reference: Ints) -> Contrasts:
        """Each group less its place's reference.

        The variance is the model's or the residuals' own (HC2), whichever is larger.
        """
        model, add, every = self.model, self._adder, np.arange(len(reference))
        levers = (
            self.levers - self.levers[np.arange(len(self.places)), reference[self.places], None]
        )
        value = self.scores - self.scores[every, reference, None]
        powers = levers * levers
        modelled = self._adding(self.variances) @ powers
        if model.persons is None:
            seen = self._adding(self.residuals**2 / self._free) @ powers
            freedom = np.full(value.shape, 1e9)
            if not model.binary:
                freedom = divide((add @ powers) ** 2, add @ (powers * powers))
        else:
            modelled, seen, freedom = self._clustered(levers, modelled, model.persons)
        freedom = np.fmin(freedom, 1e9 if model.binary else max(self._free.sum(), 1))
        variance = np.maximum(modelled, seen)
        third = self.variances * model.skew if model.binary else self._third_moments()
        powers *= levers
        skew = divide(self._adding(third) @ powers, modelled**1.5)
        variance = variance * _skew_allowance(divide(value, np.sqrt(variance)), skew)
        slope = self.slopes
        told = self.comparable[every, reference] & (self._free.sum() >= 1)
        value = np.where(np.abs(value) > 1e-9 * model.outcome.std(), value, 0)
        return Contrasts(
            *(np.where(told, x, np.nan) for x in (value * slope, variance * slope**2, freedom))
        )

    def _third_moments(self) -> Floats:
        standard = self.residuals / np.sqrt(self.variances * self._free + 1e-300)
        return float(np.mean(standard * standard * standard)) * self.variances**1.5

    def _clustered(self, levers: Floats, modelled: Floats, persons: Ints) -> tuple[Floats, ...]:
        """Both variances, and their degrees of freedom, with each person's rows taken together."""
        span = int(persons.max()) + 1
        keys, units = np.unique(self.places.astype(np.int64) * span + persons, return_inverse=True)
        join = indicators(units, len(keys)).T.tocsr()
        add = indicators(keys // span, len(self.comparable)).T.tocsr()
        rows, spread = totals(units, None, len(keys)), np.sqrt(self.variances)
        whole = np.minimum(join @ self.leverage, 0.75)[units]
        errors = self.residuals / np.sqrt(np.minimum(self._free, 1 - whole))
        pairs = ((join @ errors) ** 2).sum() - errors @ errors
        alike = np.clip(pairs / max(errors**2 @ (rows[units] - 1), 1e-300), 0, 1)
        together = (join @ (levers * spread[:, None])) ** 2
        modelled = np.maximum(modelled, (1 - alike) * modelled + alike * (add @ together))
        reach = (join @ np.abs(levers)) ** 2
        freedom = divide((add @ reach) ** 2, add @ reach**2)
        return modelled, add @ (join @ (levers * errors[:, None])) ** 2, freedom


def _skew_allowance(z: Floats, skew: Floats) -> Floats:
    """The factor on a variance that gives a normal tail the weight of a skewed one.

    Rare outcomes and small groups have a long tail on one side (Wilson and Hilferty's formula).
    """
    size, lean = np.maximum(np.abs(z), 1), np.maximum(skew * np.sign(z), 1e-6)
    normal = 6 / lean * (np.cbrt(1 + lean * size / 2) - 1) + lean / 6
    return np.fmax((size / normal) ** 2, 1)


def _solved(apart: Floats, before: Floats, weights: Floats) -> tuple[Floats, Mask]:
    """The inverse for groups' columns made `apart` from the factors, and the comparable pairs."""
    scale = weights @ before**2 + 1e-6 * weights.sum()
    (inverse, lost), (plain, _) = (
        pseudo_inverse((x.T * weights) @ x, scale) for x in (apart, before)
    )

    def of_differences(square: Floats) -> Floats:
        return np.add.outer(square.diagonal(), square.diagonal()) - 2 * square

    told = of_differences(lost @ lost.T) < 1e-8 * np.add.outer(1 / scale, 1 / scale)
    told &= of_differences(plain) >= LEAST_OVERLAP * of_differences(inverse)
    return inverse, told & ~np.eye(len(told), dtype=bool)


def overall_effects(
    model: OutcomeModel, shares: Floats, others: Floats
) -> tuple[GroupEffects, Floats]:
    """One effect a group, by Frisch and Waugh's theorem; and the shares that the factors predict.

    A gap is then right if the factors' columns can express the outcome or the groups' shares.
    `others` are further columns to allow for.
    """
    fit, values, leverage = model.projection, model.residuals, model.projection.leverage
    apart = fit.fitted(shares)
    np.subtract(shares, apart, out=apart)
    if others.shape[1]:
        scale, others = fit.weights @ others, others - fit.fitted(others)
        weighted = others.T * fit.weights
        spanned = others @ pseudo_inverse(weighted @ others, scale)[0]
        apart -= spanned @ (weighted @ apart)
        values = values - model.slope * (spanned @ (weighted @ (values / model.slope)))
        leverage = leverage + np.einsum("ij,ji->i", spanned, weighted)
    inverse, comparable = _solved(apart, fit.centred(shares), fit.weights)
    levers = apart @ inverse
    leverage = leverage + fit.weights * np.einsum("ij,ij->i", levers, apart)
    levers *= model.weights[:, None]
    residuals = values - model.slope * (apart @ (values @ levers))
    places = np.zeros(len(shares), np.intp)
    found = GroupEffects(
        model=model,
        shares=shares,
        places=places,
        levers=levers,
        values=values,
        residuals=residuals,
        leverage=leverage,
        comparable=comparable[None],
    )
    return found, np.subtract(shares, apart, out=apart)


def local_effects(
    overall: GroupEffects, predicted: Floats, places: Ints, size: int
) -> GroupEffects:
    """Each group's effect in each place. Places run from 0 to `size` less one.

    A large place gets its own slopes on the score and on the predicted shares, so that a formula
    of its own is not taken for a gap. A small one compares its groups' mean residuals.
    """
    model, shares = overall.model, overall.shares
    weights, groups = model.projection.weights, shares.shape[1]
    values = overall.residuals + model.slope * (shares @ overall.scores[0])
    add = indicators(places, size).T.tocsr()
    mass = add @ (shares * weights[:, None])
    solved = shares / np.where(mass > 0, mass, 1)[places]
    levers, own = solved * model.weights[:, None], weights * solved.sum(1)
    means = add @ (levers * values[:, None])
    residuals = values - model.slope * np.einsum("ij,ij->i", shares, means[places])
    present = (mass > 0) & bool(((shares == 0) | (shares == 1)).all())
    comparable = present[:, :, None] & present[:, None, :] & ~np.eye(groups, dtype=bool)

    order = np.argsort(places, kind="stable")
    edges = edges_of(places[order], size)
    for place in np.flatnonzero(np.diff(edges) >= _ROWS_A_COLUMN * ((mass > 0).sum(1) * 2 + 1)):
        checkpoint()
        rows = order[edges[place] : edges[place + 1]]
        each, inside = weights[rows], shares[rows]
        index = model.index[rows] / (model.index[rows].std() + 1e-6 * model.outcome.std() or 1)
        known = np.column_stack([predicted[rows], index])
        known, inside = (x - each @ x / each.sum() for x in (known, inside))
        known = np.column_stack([np.ones(len(rows)), known])
        scale = np.full(known.shape[1], each.sum())
        spanned = known @ pseudo_inverse((known.T * each) @ known, scale)[0]
        apart = inside - spanned @ ((known.T * each) @ inside)
        inverse, comparable[place] = _solved(apart, inside, each)
        levers[rows] = apart @ inverse * model.weights[rows, None]
        fitted = spanned @ (known.T @ (model.weights[rows] * values[rows]))
        fitted += apart @ (values[rows] @ levers[rows])
        residuals[rows] = values[rows] - model.slope[rows] * fitted
        own[rows] = each * ((spanned * known).sum(1) + (apart @ inverse * apart).sum(1))
    # The place's own mean is in both fits, and counts once.
    shared = np.minimum(weights / totals(places, weights, size)[places], model.projection.leverage)
    leverage = np.minimum(own + model.projection.leverage - shared, 1)
    leverage = np.where(own < 1 - 1e-9, np.minimum(leverage, np.maximum(own, 0.8)), 1)
    return GroupEffects(
        model=model,
        shares=shares,
        places=places,
        levers=levers,
        values=values,
        residuals=residuals,
        leverage=leverage,
        comparable=comparable,
    )
