"""The mean-shift repair of Zhou (2022), 4.2, feature by feature.

A number's group means move toward the reference group's. A category's counts move toward those
expected if it had nothing to do with the group, by changing as few people as possible.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.formats import listed, show
from engine.learning.encoding import Cases, Encoding
from engine.learning.fold import Fold, Setting
from engine.learning.rule import Repair
from engine.learning.rule_step import FloatArray
from engine.learning.tickets import TICKETS
from engine.methods.method import ANY_OUTCOME, Method, coarse_first
from engine.methods.shift_orders import in_order
from engine.spec.base import Frozen

STEPS = (10, 10, 5, 5, 4)
"""Levels within each of the first features repaired, where most of the gap usually closes."""
COARSER = (6, 4, 4, 2, 2, 2)
"""The same with more features than that, each of which carries less of the gap."""


class Moves(Frozen):
    """One category's repair. Both tables have a row a group and a column a value."""

    row: int
    leave: FloatArray
    """The chance that someone with the value is given another."""
    arrive: FloatArray
    """The chance that it is this one."""


class MeanShift(Repair):
    """Adds a shift by group to each number, and reassigns some categories at random."""

    KIND = "mean shift"
    NEEDS_GROUP = True
    shifts: FloatArray
    """The standard deviations added to [number, group]."""
    categories: tuple[Moves, ...] = ()

    def apply(self, cases: Cases) -> Cases:
        rows = np.flatnonzero(self.shifts.any(axis=-1))
        numbers = cases.numbers.copy() if len(rows) else cases.numbers
        for row in rows:
            added = self.shifts[row].take(cases.groups)
            numbers[row] += added if cases.blank is None else added * ~cases.blank[row]
        return cases.with_numbers(numbers)

    def chances(self) -> Mapping[int, Floats]:
        return {
            moves.row: moves.leave[..., None] * moves.arrive[:, None]
            + (1 - moves.leave[..., None]) * np.eye(moves.leave.shape[1])
            for moves in self.categories
        }

    def describe(self, encoding: Encoding) -> tuple[str, ...]:
        said = []
        for number, shifts in zip(encoding.numbers, self.shifts, strict=True):
            named = zip(encoding.groups, shifts * number.spread, strict=False)
            added = [f"{show(shift, 'number')} for {name}" for name, shift in named if shift]
            if added:
                said.append(f"Add to {number.column}: {listed(added, most=12)}.")
        for moves in self.categories:
            said.append(
                f"Give some people another {encoding.categories[moves.row].column} at random, so "
                "that each group's mix is nearer to everyone's. Nobody's chance of a change is "
                f"above {show(float(moves.leave.max()), 'percent')}."
            )
        return tuple(said)


def mean_gaps(cases: Cases, people: Floats, reference: int) -> Floats:
    """What brings the mean of [number, group] to the reference's; 0 for an unknown group."""
    gaps = np.zeros((len(cases.numbers), cases.n_groups + 1))
    for row, values in enumerate(cases.numbers):
        weights = people if cases.blank is None else people * ~cases.blank[row]
        sizes, totals = (
            np.bincount(cases.groups, w, gaps.shape[1]) for w in (weights, weights * values)
        )
        means = totals / np.maximum(sizes, 1e-300)
        gaps[row, :-1] = ((means[reference] - means) * (sizes > 0) * (sizes[reference] > 0))[:-1]
    return gaps


def toward_expected(cases: Cases, people: Floats, row: int) -> Moves:
    """The full repair of one category. Its last value, "any other", is left as it is."""
    shape = (cases.n_groups + 1, cases.sizes[row])
    slots = cases.groups * shape[1] + cases.codes[row]
    observed = np.bincount(slots, people, shape[0] * shape[1]).reshape(shape)
    observed[-1] = observed[:, -1] = 0
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / max(observed.sum(), 1e-300)
    surplus, wanted = (observed - expected).clip(0), (expected - observed).clip(0)
    places = wanted.sum(axis=1, keepdims=True)
    leave = surplus / np.maximum(observed, 1e-300) * (places > 0)
    return Moves(row=row, leave=leave, arrive=wanted / np.maximum(places, 1e-300))


def best_off(fold: Fold) -> int:
    """The counted group with the highest average target in the training rows."""
    size, groups = fold.cases.n_groups + 1, fold.training.groups
    known = np.bincount(groups, fold.train.known, size)[:-1]
    if fold.problem.kind == "classes":
        return int(known.argmax())
    means = np.bincount(groups, fold.train.good, size)[:-1] / np.maximum(known, 1e-300)
    means *= fold.problem.spec.better
    return int(np.where(fold.problem.counted & (known > 0), means, -np.inf).argmax())


def path(features: int) -> list[float]:
    """How many features are repaired at each level: 1.5 is the first and half of the second."""
    steps = (20,) if features == 1 else STEPS[:features] if features <= len(STEPS) else COARSER
    points = [
        done + (step + 1) / count for done, count in enumerate(steps) for step in range(count)
    ]
    if features > len(steps):
        points += np.unique(np.geomspace(len(steps) + 1, features, 5).round()).tolist()
    return [0.0, *points]


def by_feature(fold: Fold) -> Callable[[str], MeanShift]:
    """Gives the full repair of any one feature."""
    gaps = mean_gaps(fold.training, fold.train.people, best_off(fold))
    numbers = np.array([number.column for number in fold.encoding.numbers], object)
    moves = {
        category.column: (toward_expected(fold.training, fold.train.people, row),)
        for row, category in enumerate(fold.encoding.categories)
    }
    return lambda name: MeanShift(
        shifts=gaps * (numbers == name)[:, None], categories=moves.get(name, ())
    )


def combined(repair_of: Callable[[str], MeanShift], shares: Mapping[str, float]) -> MeanShift:
    """Several repairs at once, each by its own share."""
    shifts, categories = np.zeros(1), []
    for name, share in shares.items():
        repair = repair_of(name)
        shifts = shifts + repair.shifts * share
        categories += [moves.changed(leave=moves.leave * share) for moves in repair.categories]
    return MeanShift(shifts=shifts, categories=tuple(categories))


def along(
    fold: Fold,
    order: Sequence[str],
    features: int,
    variant: str = "",
    repair_of: Callable[[str], MeanShift] | None = None,
) -> Iterator[Setting]:
    """Makes the repairs in `order`, in turn. Level 1 is where `features` of them would end."""
    baseline = fold.baseline().renamed(variant, 0)
    yield baseline
    repair_of = repair_of or by_feature(fold)
    moves = any(category.column in order for category in fold.encoding.categories)
    learner, full = fold.learner(), None if order else baseline
    many, turn = fold.repeated(fold.train, TICKETS) if moves else (fold.train, None)
    draws = None if turn is None else _draws(fold, turn)
    for point in coarse_first(path(features))[1:]:
        if point >= len(order) and full:
            yield full.renamed(variant, point / features)
            continue
        done = {name: min(point - at, 1) for at, name in enumerate(order) if point > at}
        repair = combined(repair_of, done)
        if repair.categories and draws is not None:
            scorer = learner.fit(repair.drawn(fold.training, draws), many, point)
        else:
            scorer = learner.fit(repair.apply(fold.training), fold.train, point)
        repaired = [f"{name} ({share:.0%})" for name, share in done.items()]
        setting = replace(
            fold.setting(variant, point / features, scorer, repair),
            changes=(f"Repair {listed(repaired, most=12)}, and retrain.",),
        )
        full = setting if point >= len(order) else full
        yield setting


def _draws(fold: Fold, turn: Ints) -> Floats:
    """Uniform draws for training, spread evenly over each cell's turns."""
    turns = int(turn.max()) + 1
    random, shape = fold.random(), (len(fold.training.codes), turns, len(turn) // turns)
    order = random.permuted(np.broadcast_to(np.arange(turns)[:, None], shape), axis=1)
    return ((order + random.random(shape)) / turns).reshape(shape[0], -1)


def sweep(fold: Fold) -> Iterator[Setting]:
    """Repair one feature after another, in the chosen order, and retrain."""
    repair_of = by_feature(fold)
    order = in_order(fold, repair_of, best_off(fold))
    own = not isinstance(fold.study.shift_order, str)
    features = max(len(order), 1) if own else len(fold.associations)
    return along(fold, order, features, repair_of=repair_of)


METHOD = Method(
    "mean-shift",
    "Mean shift",
    "Closes the groups' differences in one factor after another, starting with the one that goes "
    "most with the group, then retrains the model.",
    sweep,
    group_aware=True,
    default=True,
    kinds=ANY_OUTCOME,
)
