"""Everyone's scores under each draw of a random repair, held without writing them all out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.core.arrays import Floats, Ints

TICKETS = 32
"""A random repair's chances are worked out at this many evenly spread draws."""
_AT_A_TIME = 2048


@dataclass(frozen=True, eq=False)
class TicketScores:
    """A person's score is their `base` plus, from each table, an entry in the row of their kind."""

    base: Floats
    """Of [..., person]."""
    tables: Sequence[Floats]
    """Of [..., kind, ticket]."""
    kinds: Sequence[Ints]

    def __add__(self, shifts: Floats) -> Self:
        return replace(self, base=self.base + shifts)

    def _summed(self, base: Floats, look_up: Callable[[Floats, Ints], Floats]) -> Floats:
        return sum(map(look_up, self.tables, self.kinds), start=base)

    def of(self, people: Ints | slice = slice(None)) -> Floats:
        """Write out [ticket, ..., person]."""
        base = self.base[..., people, None]
        scores = self._summed(base, lambda table, kind: table.take(kind[people], axis=-2))
        return np.moveaxis(np.broadcast_to(scores, (*base.shape[:-1], TICKETS)), -1, 0)

    def dealt(self, people: Ints, tickets: Ints) -> Floats:
        """The scores of some people, each with a ticket."""
        return self._summed(
            self.base.take(people),
            lambda table, kind: table.take(kind.take(people) * TICKETS + tickets),
        )

    def reduced(self, reduce: Callable[..., Floats]) -> Floats:
        """Reduce each table over its tickets: the mean score, or a bound on the least or most."""
        return self._summed(self.base, lambda table, kind: reduce(table, axis=-1).take(kind, -1))

    def share_passing(self, passes: Callable[[Floats, Ints | slice], Floats]) -> Floats:
        """The share of each person's tickets that pass a threshold, given scores and whose."""
        shares = passes(self.reduced(np.min), slice(None)).astype(float)
        unsure = np.flatnonzero(shares != passes(self.reduced(np.max), slice(None)))
        for people in np.split(unsure, range(_AT_A_TIME, len(unsure), _AT_A_TIME)):
            bits = np.packbits(passes(self.of(people), people).T.ravel().view(bool))
            shares[people] = np.bitwise_count(bits.view(f"u{TICKETS // 8}")) / TICKETS
        return shares
