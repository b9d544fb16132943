"""Adding up what a rule decided, into counts that can be pooled over folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from engine.core.arrays import Floats, edges_of, totals
from engine.learning.fold import Fold, Setting
from engine.learning.problem import CellTotals, StudyRows


@dataclass(frozen=True, eq=False)
class Counts:
    """A rule's sufficient statistics. The arrays may have leading axes, such as folds."""

    by_group: Floats
    """[everyone or the selected, quantity, class, group]. The quantities are people, people with
    a known target, and those with a good one; for yes/no decisions, then the same three among
    those selected `TODAY`. The last group is the unknown one."""
    errors: Floats
    """[disagreement with neighbours or squared error, quantity]. The quantities are the weight
    of the people, of their squared weights, of the error and of its square."""
    squares: Floats
    """Each group's sum of squared amounts."""

    @classmethod
    def stacked(cls, many: Sequence[Self]) -> Self:
        return cls(
            *(np.array(arrays) for arrays in zip(*(vars(c).values() for c in many), strict=True))
        )

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(array[index] for array in vars(self).values()))

    def pooled(self) -> Self:
        """The sum over the first axis."""
        return type(self)(*(array.sum(axis=0) for array in vars(self).values()))


SEEN, TEST = 0, 1
TODAY = slice(3, 6)


class Evaluator:
    """Counts a fold's decisions among the rows it has SEEN and among its TEST rows."""

    def __init__(self, fold: Fold) -> None:
        problem = self._problem = fold.problem
        self._counted: dict[int, tuple[Floats, Counts]] = {}
        self._classes = max(len(problem.classes), 1)
        paired = problem.kind == "yes-no"
        self._weights = np.zeros((2, 6 if paired else 2 + self._classes, len(problem)))
        self._fill(self._weights[SEEN], fold.seen, fold.tuning)
        self._fill(self._weights[TEST], fold.test, fold.test)
        if paired:
            tuning = fold.validation_rows if fold.overfits else fold.seen_rows
            self._weights[SEEN, TODAY] = self._selected_today(fold.seen_rows, tuning)
            self._weights[TEST, TODAY] = self._selected_today(fold.test_rows, fold.test_rows)
        edges = edges_of(problem.groups, len(problem.counted) + 1)
        flat = self._weights.reshape(-1, len(problem))
        self._slices = [(slice(a, b), flat[:, a:b]) for a, b in pairwise(edges)]
        self._everyone = self._by_group(np.ones((len(problem), 1, self._classes)))[0]
        if problem.peers:
            self._asked = self._weights[:, 0, problem.peers.at] * problem.peers.stands_for
            self._asked_totals = np.stack(
                [self._asked.sum(1), self._asked @ problem.peers.stands_for], 1
            )

    def _fill(self, weights: Floats, people: CellTotals, judged: CellTotals) -> None:
        weights[0, people.at] = people.people
        weights[1, judged.at] = judged.known
        weights[2 : 2 + self._classes, judged.at] = judged.good

    def _selected_today(self, people: StudyRows, judged: StudyRows) -> list[Floats]:
        among = (people, True), (judged, np.isfinite(judged.target)), (judged, judged.target == 1)
        return [totals(r.cell, r.weight * r.today * x, len(self._problem)) for r, x in among]

    def _by_group(self, values: Floats) -> Floats:
        """From values of [cell, rule, class], the sums of [rule, rows, quantity, class, group]."""
        columns = values.reshape(len(values), -1)
        sums: Floats = np.empty((len(self._slices), 2 * len(self._weights[0]), columns.shape[1]))
        for out, (cells, weights) in zip(sums, self._slices, strict=True):
            np.matmul(weights, columns[cells], out=out)
        sums = sums.reshape(len(sums), 2, -1, *values.shape[1:]).transpose(3, 1, 2, 4, 0)
        if self._problem.kind == "classes":
            sums[:, :, 2] = sums[:, :, 2:].diagonal(axis1=2, axis2=3).swapaxes(2, 3).copy()
            sums = sums[:, :, :3]
        return sums

    def today(self) -> Counts:
        """Count the decisions as they were made, which can differ within a cell."""
        problem = self._problem
        counts = self.count(problem.today)
        everyone, selected = counts.by_group[:, 0], counts.by_group[:, 1]
        if problem.kind == "amount":
            return counts
        if problem.kind == "classes":
            selected[:, 2] = everyone[:, 2]
        else:
            selected[:, :3] = selected[:, TODAY] = everyone[:, TODAY]
        if peers := problem.peers:
            # A cell's mean takes in the person themself, who is not their own neighbour.
            shares = np.atleast_2d(problem.today)[:, peers.at]
            mixed = (shares * (1 - shares)).sum(axis=0) * (2 if len(shares) == 1 else 1)
            own = peers.means[np.arange(len(peers.at)), peers.at]
            more = own * mixed / np.maximum(problem.members[peers.at] - 1, 1)
            missed = self._disagreement(np.atleast_2d(problem.today).T[:, None])[:, 0] + more
            counts.errors[:, 0, 2:] = self._asked @ np.array([missed, missed**2]).T
        return counts

    def of(self, settings: Sequence[Setting]) -> list[Counts]:
        """Count some settings together. A rule that is repeated counts once.

        Baselines are counted alone, so that no sum's last digit depends on which method came first.
        """
        for decided in (s.decided for s in settings if not s.level):
            if id(decided) not in self._counted:
                self._counted[id(decided)] = decided, self.count(decided)
        new = {id(s.decided): s.decided for s in settings if s.level}
        found = dict(zip(new, self._count_all(list(new.values())) if new else (), strict=True))
        return [
            found[id(s.decided)] if s.level else self._counted[id(s.decided)][1] for s in settings
        ]

    def count(self, decided: Floats) -> Counts:
        """Counts with a first axis of SEEN and TEST."""
        return self._count_all([decided])[0]

    def _count_all(self, many: Sequence[Floats]) -> list[Counts]:
        problem = self._problem
        decided = np.array(many, float).reshape(len(many), self._classes, -1)
        # With each cell's values together, the neighbour graph is read once for all the rules.
        decided = np.ascontiguousarray(decided.transpose(2, 0, 1))
        by_group = np.empty((len(many), 2, 2, *self._everyone.shape[1:]))
        by_group[:, :, 0], by_group[:, :, 1] = self._everyone, self._by_group(decided)
        errors = np.zeros((len(many), 2, 2, 4))
        squares: Floats = np.zeros((len(many), 2, len(self._slices)))
        if problem.peers:
            missed = self._disagreement(decided)
            errors[:, :, 0, :2] = self._asked_totals
            errors[:, :, 0, 2] = (self._asked @ missed).T
            errors[:, :, 0, 3] = (self._asked @ np.square(missed, out=missed)).T
        if problem.kind == "amount":
            squares = self._by_group(decided**2)[:, :, 0, 0]
            for rows, (_, known, total) in enumerate(self._weights):
                actual = total / np.maximum(known, 1e-300)
                error = ((actual - decided[..., 0].T) / problem.unit) ** 2
                errors[:, rows, 1, :2] = known.sum()
                errors[:, rows, 1, 2], errors[:, rows, 1, 3] = error @ known, error**2 @ known
        return list(map(Counts, by_group, errors, squares))

    def _disagreement(self, decided: Floats) -> Floats:
        """The distance of [asked cell, rule] from its neighbours' mean, given [cell, rule, class].

        For a chance, this is the distance to be expected once everyone's decision is drawn, so a
        rule that flips coins scores as coin flips do.
        """
        peers, kind = self._problem.peers, self._problem.kind
        assert peers is not None
        own = decided if len(peers.at) == len(decided) else decided.take(peers.at, axis=0)
        theirs: Floats = (peers.means @ decided.reshape(len(decided), -1)).reshape(own.shape)
        if kind == "classes":
            return 1 - (own * theirs).sum(axis=2)
        if kind == "amount":
            return np.abs(own - theirs)[..., 0] / self._problem.unit
        twice = own * theirs
        twice += twice
        theirs += own
        theirs -= twice
        return theirs[..., 0]
