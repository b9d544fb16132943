"""A few of the nearest profiles to each, which answer most searches whoever may be a neighbour."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.measures.search.pairs import TIE, Pairs
from engine.measures.search.pool import Pool


@dataclass(frozen=True, eq=False)
class Shortlists:
    """A row for each of some profiles, nearest first, with the profile itself."""

    profile: Ints
    distance: Floats | Ints
    """Or anything in the same order, with the same ties."""
    sure: Floats | Ints
    """Every profile that is nearer than this is listed."""

    @classmethod
    def empty(cls, size: int, width: int) -> Self:
        """Room to `note` a list for each profile. Ranks take the place of distances."""
        ranks = np.min_scalar_type(width)
        shape = size, width
        return cls(np.zeros(shape, np.int32), np.zeros(shape, ranks), np.zeros(size, ranks))

    @classmethod
    def of(cls, pairs: Pairs, askers: int, width: int) -> Self:
        """Lay out each asker's nearest. The pairs are in order, and hold every tie."""
        counts = np.bincount(pairs.asker, minlength=askers)
        place = np.arange(len(pairs)) - np.repeat(counts.cumsum() - counts, counts)
        room = place < width
        at = pairs.asker[room], place[room]
        profile, distance = np.zeros((askers, width), np.int32), np.full((askers, width), np.inf)
        profile[at], distance[at] = pairs.profile[room], pairs.distance[room]
        return cls(profile, distance, np.where(distance < np.inf, distance, 0).max(axis=1))

    @property
    def width(self) -> int:
        return self.profile.shape[1]

    def take(self, rows: Ints) -> Self:
        return type(self)(*(values.take(rows, axis=0) for values in vars(self).values()))

    def note(self, rows: Ints, found: "Shortlists") -> None:
        sure = found.distance < found.sure[:, None] - 2 * TIE
        ranks = np.zeros(sure.shape, self.distance.dtype)
        ranks[:, 1:] = found.distance[:, 1:] > found.distance[:, :-1] + TIE
        ranks.cumsum(axis=1, out=ranks)
        self.profile[rows], self.distance[rows] = found.profile, ranks
        # The last place is never sure, so the first that is not has the rank to stop at.
        self.sure[rows] = ranks[np.arange(len(rows)), sure.argmin(axis=1)]

    def nearest(self, pool: Pool, askers: Ints, k: int) -> tuple[Pairs, Floats]:
        """The k nearest people of the askers whom their rows settle, numbered by row.

        Also each asker's distance to the k-th listed person; infinite if there are fewer.
        """
        people = pool.people(askers[:, None], self.profile)
        enough, rows = people.cumsum(axis=1) >= k, np.arange(len(askers))
        radius = np.where(enough[:, -1], self.distance[rows, enough.argmax(axis=1)], np.inf)
        reach = np.where(radius + 2 * TIE < self.sure, radius + TIE, -1)
        return self.within(reach, people), radius

    def within(self, reach: Floats | Ints, people: Ints) -> Pairs:
        keep = np.flatnonzero((self.distance <= reach[:, None]) & (people > 0))
        found = self.profile.take(keep), people.take(keep), self.distance.take(keep).astype(float)
        return Pairs(keep // self.width, *found)
