"""A boosted model as it is kept and applied: tables of points, added up."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.learning.encoding import Cases, Encoding
from engine.learning.indicators import flat
from engine.learning.rule import Scorer
from engine.learning.rule_step import FloatArray
from engine.learning.tickets import TICKETS, TicketScores
from engine.spec.base import Frozen


class Term(Frozen):
    """All the trees that read the same inputs."""

    inputs: tuple[int, ...]
    """Places among the numbers, then the coded columns, then the group."""
    points: FloatArray
    """An axis for each input, along which run its bins."""
    output: int = 0
    """The class that it scores."""


def input_names(encoding: Encoding) -> list[str]:
    """The feature behind each input but the group."""
    return [number.column for number in encoding.numbers] + [name for name, _ in encoding.coded]


class Boosted(Scorer):
    """A boosted model: a base score plus a table of points for each term."""

    KIND = "boosted trees"
    base: FloatArray
    """One value, or one a class."""
    cuts: tuple[FloatArray, ...]
    """Where each number's bins meet."""
    terms: tuple[Term, ...]
    sees_group: bool = False

    @property
    def group_aware(self) -> bool:
        return self.sees_group

    def _bins(self, cases: Cases) -> list[Ints]:
        pairs = zip(self.cuts, cases.numbers, strict=True)
        numbers = [bins_of(values, cuts) for cuts, values in pairs]
        return [*numbers, *cases.codes.astype(np.intp), cases.groups]

    def _added(self, terms: Sequence[Term], bins: Sequence[Ints]) -> Floats:
        scores = np.repeat(self.base[:, None], len(bins[-1]), axis=1)
        for term in terms:
            at = flat([bins[i] for i in term.inputs], term.points.shape)
            scores[term.output] += term.points.take(at)
        return scores

    def scores(self, cases: Cases) -> Floats:
        scores = self._added(self.terms, self._bins(cases))
        return scores if len(scores) > 1 else scores[0]

    def scores_if(self, cases: Cases, moves: Mapping[int, Ints]) -> TicketScores:
        moved = {len(self.cuts) + row: table for row, table in moves.items()}
        bins, size, tables, kinds = self._bins(cases), cases.n_groups + 1, [], []
        for term in (t for t in self.terms if not moved.keys().isdisjoint(t.inputs)):
            # Only the rows of points that someone picks are worked out.
            shape = (size, *term.points.shape)
            pick = flat([cases.groups, *(bins[i] for i in term.inputs)], shape)
            held = np.bincount(pick) > 0
            group, *old = np.unravel_index(np.flatnonzero(held), shape)
            pairs = zip(term.inputs, old, strict=True)
            new = [moved[i][group, at] if i in moved else at[:, None] for i, at in pairs]
            tables.append(table := np.zeros((len(self.base), len(group), TICKETS)))
            table[term.output] = term.points[tuple(new)]
            kinds.append((held.cumsum() - 1)[pick])
        base = self._added([t for t in self.terms if moved.keys().isdisjoint(t.inputs)], bins)
        if len(base) > 1:
            return TicketScores(base, tables, kinds)
        return TicketScores(base[0], [table[0] for table in tables], kinds)

    def reads(self, encoding: Encoding) -> tuple[str, ...]:
        used = {at for term in self.terms for at in term.inputs}
        names = {name for at, name in enumerate(input_names(encoding)) if at in used}
        return tuple(name for name in encoding.features if name in names)


def bins_of(values: Floats, cuts: Floats) -> Ints:
    """How many of up to 255 cuts lie below each value."""
    if len(cuts) > 48:
        return np.searchsorted(cuts, values)
    # A few comparisons in bulk beat a search, whose branches cannot be predicted.
    return (values > cuts[:, None]).sum(axis=0, dtype=np.uint8).astype(np.intp)
