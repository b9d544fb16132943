"""What a search wants of a rule: accuracy, a narrow gap, and no harm to any other group.

A rule's results are a value for each cell: 1 or 0, or an amount in standard deviations from the
mean. Results for several rules have a column a rule.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, Sparse, totals
from engine.learning.fold import Fold
from engine.learning.problem import CellTotals, Problem, StudyRows, unknown_last

HARM = 0.005
"""A fall in a group's rate of no more than this never counts as harm."""
PLACES = 7
"""A search magnifies tiny differences, such as a change of units makes, so inputs are rounded."""
MOST_DENSE = 24
"""Up to this many rates are quicker to add up with a full table than a sparse one."""


@dataclass(frozen=True, eq=False)
class Constraints:
    """Figures for one set of people. Rates are turned so that more is better."""

    cells: CellTotals
    shares: Floats | Sparse
    """Times results, gives each distinct rate."""
    places: Ints
    """Where among those each rate is: the overall one, those to even, then the guarded ones."""
    evened: tuple[slice, ...]
    """Each set of rates whose gap counts."""
    guarded: slice
    gains: Floats
    """What a result of 1 adds to accuracy, before an amount's `costs`."""
    costs: Floats | None
    """What a squared amount takes from it."""
    constant: float
    centre: float
    unit: float
    before: Floats
    """The rates with no repair."""
    floors: Floats
    """The rates that must be kept."""
    leeway: Floats
    """How far each guarded rate may fall all the same."""

    def results(self, decided: Floats) -> Floats:
        """From a value for every cell of the problem."""
        return (decided[self.cells.at] - self.centre) / self.unit

    def among(self, some: slice) -> "Constraints":
        """Some cells' part of the figures. Those of all parts add up, but for the `constant`."""
        costs = None if self.costs is None else self.costs[some]
        shares, gains = self.shares[:, some].copy(), self.gains[some]
        return replace(self, shares=shares, gains=gains, costs=costs, constant=0.0)

    def rates(self, results: Floats) -> Floats:
        rates: Floats = self.shares @ results
        return rates[self.places]

    def rates_slope(self, weights: Floats) -> Floats:
        """The slope in each result of a weighted sum of the rates."""
        return totals(self.places, weights, self.shares.shape[0]) @ self.shares

    def accuracy(self, results: Floats) -> Floats:
        """Balanced accuracy, or R²."""
        lost = 0 if self.costs is None else self.costs @ results**2
        return self.constant + self.gains @ results - lost

    def figures(self, results: Floats) -> Floats:
        """One rule's rates, then its accuracy."""
        return np.concatenate([self.rates(results), [self.accuracy(results)]])

    def accuracy_slope(self, results: Floats) -> Floats:
        return self.gains if self.costs is None else self.gains - 2 * self.costs * results

    def gap(self, rates: Floats) -> Floats:
        return np.max([np.ptp(rates[some], axis=0) for some in self.evened], axis=0)

    @property
    def ahead(self) -> Mask:
        return self.before[self.guarded] > self.before[0]

    def harm(self, rates: Floats) -> Floats:
        """The furthest that any guarded group falls past its leeway."""
        falls = fall(self.floors[self.guarded], self.ahead, rates[self.guarded].T, rates[:1].T)
        return (falls - self.leeway).max(axis=-1, initial=0)


def fall(before: Floats, ahead: Mask, after: Floats, overall: Floats | float) -> Floats:
    """How far groups end below their old rate or, if they were ahead, below the overall rate.

    With a fixed number of places, closing a gap has to take some from the groups that were ahead.
    """
    return np.where(ahead, overall, before) - after


def leeway(problem: Problem, people: Floats, overall: float) -> Floats:
    """A standard error of each group's rate: any change of rule moves small groups that much."""
    variance = 1 if problem.kind == "amount" else max(overall * (1 - overall), 0)
    return np.maximum(HARM, np.sqrt(variance / people))


def same_number(fold: Fold) -> bool:
    """Whether every rule must select as many people, or give as much, as with no repair."""
    return fold.problem.kind == "amount" or fold.study.cutoff == "rate"


class _Members(NamedTuple):
    """People by group and cell, for one set of rates."""

    group: Ints
    cell: Ints
    weight: Floats
    wanted: Ints

    @property
    def people(self) -> Floats:
        return totals(self.group, self.weight, self.wanted.max(initial=0) + 1)


def constraints_of(fold: Fold) -> tuple[Constraints, Constraints]:
    """The constraints on the training rows and on those seen, for groups with training rows."""
    train = _members(fold, fold.train_rows, fold.train)
    seen = _members(fold, fold.seen_rows, fold.seen)
    wanted = [some.wanted[some.people[some.wanted] > 1e-9] for some in train]
    train, seen = (
        [some._replace(wanted=groups) for some, groups in zip(members, wanted, strict=True)]
        for members in (train, seen)
    )
    return (
        _constraints(fold, fold.train_rows, fold.train, train),
        _constraints(fold, fold.seen_rows, fold.seen, seen),
    )


def _members(fold: Fold, rows: StudyRows, cells: CellTotals) -> list[_Members]:
    """Everyone, the groups to even, then each guarded column's groups."""
    problem, every = fold.problem, np.arange(len(cells.at))
    own, counted = problem.groups[cells.at], np.flatnonzero(problem.counted)
    found = [_Members(0 * every, every, cells.people, np.zeros(1, int))]
    found += [_Members(own, every, people, counted) for people in _compared(fold, cells)]
    for column, large in problem.guarded:
        if column.name == problem.attribute.name:
            found.append(_Members(own, every, cells.people, large))
        else:
            place = np.zeros(len(problem), np.intp)
            place[cells.at] = every
            group = unknown_last(column.take(rows.at))
            found.append(_Members(group, place[rows.cell], rows.weight, large))
    return found


def _constraints(
    fold: Fold, rows: StudyRows, cells: CellTotals, members: list[_Members]
) -> Constraints:
    problem, first_guarded = fold.problem, len(members) - len(fold.problem.guarded)
    ends = np.cumsum([len(some.wanted) for some in members[:first_guarded]]).tolist()
    shares, places = _distinct_shares(members, len(cells.at))
    shares = shares * problem.spec.better

    known, good, centre, costs = cells.known, cells.good, 0.0, None
    if problem.kind == "amount":
        centre = float(fold.train.good.sum() / fold.train.known.sum())
        costs, amounts = known / known.sum(), (good / known - centre) / problem.unit
        gains, constant = 2 * costs * amounts, 1 - float(costs @ amounts**2)
    else:
        good, bad = (some / max(some.sum(), 1e-300) for some in (good, cells.bad))
        gains, constant = (good - bad) / 2, 0.5
    results = (fold.baseline().decided[cells.at] - centre) / problem.unit
    before = floors = (shares @ results)[places]
    if not same_number(fold):
        # A model may select more people than are selected today. Taking back some of those
        # leaves nobody worse off than they are.
        today = np.bincount(rows.cell, rows.weight * rows.today)[cells.at] / cells.people
        floors = np.minimum(before, (shares @ today)[places])
    sizes = np.concatenate([some.people[some.wanted] for some in members[first_guarded:]])
    return Constraints(
        cells=cells,
        shares=shares,
        places=places,
        evened=tuple(slice(a, b) for a, b in pairwise(ends) if b > a) or (slice(0, 1),),
        guarded=slice(ends[-1], None),
        gains=gains,
        costs=costs,
        constant=round(constant, PLACES),
        centre=centre,
        unit=problem.unit,
        before=before.round(PLACES),
        floors=floors.round(PLACES),
        leeway=leeway(problem, sizes, float(before[0])).round(PLACES),
    )


def _distinct_shares(members: list[_Members], size: int) -> tuple[Floats | Sparse, Ints]:
    """The cells' shares, and each rate's row. Groups that are evened are mostly guarded too."""
    blocks: list[Floats | Sparse] = []
    places: list[Ints] = []
    for at, some in enumerate(members):
        same = (n for n in range(at) if all(map(np.array_equal, members[n][::-1], some[::-1])))
        if (earlier := next(same, None)) is None:
            places.append(sum(block.shape[0] for block in blocks) + np.arange(len(some.wanted)))
            blocks.append(_shares(some, size))
        else:
            places.append(places[earlier])
    return _stacked(blocks), np.concatenate(places)


def _shares(some: _Members, size: int) -> Floats | Sparse:
    """Each cell's share of each wanted group."""
    from scipy.sparse import csr_array

    people = some.people
    shares = some.weight / np.maximum(people, 1e-300)[some.group]
    if len(people) <= MOST_DENSE:
        table = totals(some.group * size + some.cell, shares, len(people) * size).reshape(-1, size)
    else:
        table = csr_array((shares, (some.group, some.cell)), (len(people), size))
    return table[some.wanted]


def _stacked(blocks: list[Floats | Sparse]) -> Floats | Sparse:
    from scipy.sparse import csr_array, vstack

    if all(isinstance(b, np.ndarray) for b in blocks) and sum(map(len, blocks)) <= MOST_DENSE:
        return np.vstack(blocks)
    return vstack([csr_array(block) for block in blocks], format="csr")


def _compared(fold: Fold, cells: CellTotals) -> tuple[Floats, ...]:
    """The people whose rates the study's measure compares."""
    if fold.problem.kind != "yes-no" or fold.problem.target == "truth of the accepted":
        return (cells.people,)
    among: dict[str, tuple[Floats, ...]] = {
        "opportunity_gap": (cells.good,),
        "false_positive_gap": (cells.bad,),
        "odds_gap": (cells.good, cells.bad),
    }
    return among.get(fold.study.measure, (cells.people,))
