"""A cut-off for each job, so that a rule keeps today's number of selections in every one."""

import math
from collections.abc import Mapping

import numpy as np
from pydantic import SerializeAsAny

from engine.core.arrays import Floats, Ints
from engine.learning.encoding import Cases, Encoding
from engine.learning.rule import Scorer
from engine.learning.rule_step import FloatArray
from engine.learning.tickets import TicketScores

TIED = 1e-9
"""Scores closer than this share of their range are one score: no cut-off falls between them."""
SHORT_OF_HALF = 0.49999
"""Where a cut-off lies between two scores. Evenly spaced values would put a new one halfway."""


class ByJob(Scorer):
    """A score shifted in each job, so that the common cut-off falls on that job's own."""

    KIND = "cut-off by job"
    on: SerializeAsAny[Scorer]
    offsets: FloatArray
    """For each of the encoding's jobs. Any other job gets none."""

    @property
    def group_aware(self) -> bool:
        return self.on.group_aware

    def shifts(self, cases: Cases) -> Floats:
        assert cases.jobs is not None
        return np.concatenate([self.offsets, [0]]).take(cases.jobs)

    def scores(self, cases: Cases) -> Floats:
        return self.on.scores(cases) + self.shifts(cases)

    def scores_if(self, cases: Cases, moves: Mapping[int, Ints]) -> TicketScores:
        return self.on.scores_if(cases, moves) + self.shifts(cases)

    def reads(self, encoding: Encoding) -> tuple[str, ...]:
        return self.on.reads(encoding)

    def describe(self, encoding: Encoding) -> tuple[str, ...]:
        return self.on.describe(encoding)

    def natural(self, scores: Floats) -> Floats:
        return self.on.natural(scores)

    def unnatural(self, values: Floats) -> Floats:
        return self.on.unnatural(values)


def unshifted(scorer: Scorer) -> Scorer:
    """Return the model itself, without any shifts by job."""
    return scorer.on if isinstance(scorer, ByJob) else scorer


class Quotas:
    """How many of some people each job is to select, whatever their scores."""

    def __init__(self, jobs: Ints, people: Floats, wanted: Floats) -> None:
        counts = np.bincount(jobs, minlength=len(wanted))
        # Whole numbers add up exactly, and ten times as fast.
        unit = 2.0 ** (60 - math.frexp(people.sum())[1])
        self._people, self._slack = (people * unit).astype(np.int64), int(1e-9 * unit)
        self._ends = counts.cumsum()
        self._starts, self.empty = self._ends - counts, counts == 0
        before = np.append(0, self._people[jobs.argsort()].cumsum())[self._starts]
        self._target = before + (wanted * unit).astype(np.int64)
        # A person's job, score and place share one integer, since sorting is far quicker than
        # `argsort`. Scores fill half of their bits' range, which keeps the jobs well apart.
        self._place_bits, below_job = len(jobs).bit_length(), 62 - len(counts).bit_length()
        self._steps = 2.0 ** (below_job - self._place_bits - 1)
        self._tags = jobs.astype(np.int64) << below_job | np.arange(len(jobs))

    def cutoffs(self, scores: Floats) -> Floats:
        """Find each job's cut-off that selects as near to its quota as ties allow; NaN if empty."""
        low, high, bits = float(scores.min()), float(scores.max()), self._place_bits
        span, places = high - low or 1.0, (1 << bits) - 1
        keys = ((high - scores) * (self._steps / span)).astype(np.int64)
        keys <<= bits
        keys |= self._tags
        keys.sort()
        order, reached = keys & places, np.zeros(len(keys) + 1, np.int64)
        self._people.take(order).cumsum(out=reached[1:])
        last = np.maximum(reached.searchsorted(self._target) - 1, self._starts)
        key, tied = keys[np.minimum(last, self._ends - 1)], math.ceil(TIED * self._steps) << bits
        fewer, more = keys.searchsorted([(key & ~places) - tied, (key | places) + tied + 1])
        cut = np.where(
            reached[fewer] + reached[more] >= 2 * self._target - self._slack, fewer, more
        )
        above, below = scores[order.take([cut - 1, cut], mode="clip")]
        found = below + SHORT_OF_HALF * (above - below)
        found[cut == self._ends] = low - span
        found[cut == self._starts] = low + 2 * span
        found[self.empty] = np.nan
        return found
