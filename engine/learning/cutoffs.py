"""From scores to decisions, and the exact search for a cut-off."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.core.arrays import Floats, Ints, totals
from engine.core.formats import listed
from engine.core.once import once
from engine.learning.encoding import Encoding
from engine.learning.jobs import SHORT_OF_HALF, TIED, ByJob
from engine.learning.rule import Decider, Scorer
from engine.learning.rule_step import FloatArray

BINS = 1024


class Cutoff(Decider):
    """A threshold rule: a score at or above the cut-off is favourable."""

    KIND = "cut-off"
    THRESHOLD = True
    at: float
    by_group: FloatArray | None = None
    """Each group's own cut-off. People of unknown group have the common one."""

    @property
    def group_aware(self) -> bool:
        return self.by_group is not None

    def decide(self, scores: Floats, groups: Ints) -> Floats:
        at = self.at if self.by_group is None else np.append(self.by_group, self.at).take(groups)
        return scores >= at  # type: ignore[return-value]

    def describe(self, encoding: Encoding, scorer: Scorer) -> tuple[str, ...]:
        if encoding.decision and not 0 < self.at <= 1:
            return ("Select everyone." if self.at <= 0 else "Select no one.",)
        if encoding.decision:
            return ("Keep each decision as it was made.",)
        sign = -1 if encoding.score and not encoding.score.higher_is_better else 1
        start = f"Select people whose score is at {'least' if sign > 0 else 'most'}"

        def each(cutoffs: Floats, names: Sequence[str | None]) -> str:
            pairs = zip(sign * scorer.natural(cutoffs), names, strict=True)
            return listed((f"{at:.4g} for {name or 'a blank'}" for at, name in pairs), most=12)

        common = f"{sign * scorer.natural(np.array([self.at]))[0]:.4g}"
        if not isinstance(scorer, ByJob):
            if self.by_group is None:
                return (f"{start} {common}, the same for everyone.",)
            return (f"{start} {each(self.by_group, encoding.groups)}.",)
        by_job = (
            f"{start} the cut-off for their {encoding.job}: "
            f"{each(self.at - scorer.offsets, encoding.jobs)}; otherwise {common}."
        )
        if self.by_group is None:
            return (by_job,)
        moved = each(self.by_group, encoding.groups)
        return by_job, f"Move each of these by group, as {common} moves to {moved}."


class AsScored(Decider):
    """The score is the result: an amount, or the chance of a favourable decision."""

    KIND = "as scored"

    def decide(self, scores: Floats, groups: Ints) -> Floats:
        return scores


class BestClass(Decider):
    """The class whose score is furthest above what is usual for it."""

    KIND = "best class"
    usual: FloatArray

    def decide(self, scores: Floats, groups: Ints) -> Floats:
        best = (scores - self.usual[:, None]).round(9).argmax(axis=-2, keepdims=True)
        return best == np.arange(len(self.usual))[:, None]


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every distinct way to cut some scores. Cut i selects the top i distinct scores."""

    order: Ints
    """People from the highest score to the lowest."""
    sorted: Floats
    ends: Ints
    """The place in `order` of the last person with each distinct score."""

    @classmethod
    def of(cls, scores: Floats) -> Self:
        order = scores.argsort()[::-1]
        ranked = scores[order]
        last = np.ones(len(ranked), bool)
        if len(ranked):
            last[:-1] = ranked[:-1] - ranked[1:] > TIED * (ranked[0] - ranked[-1])
        return cls(order, ranked, last.nonzero()[0])

    def selected(self, values: Floats) -> Floats:
        """The total of `values` among those selected, for each cut from nobody to everybody."""
        return np.concatenate([[0.0], values[self.order].cumsum()[self.ends]])

    @once
    def _rising(self) -> Floats:
        return -self.sorted[self.ends]

    def cut(self, cutoff: float) -> int:
        """The cut that a cut-off makes: how many distinct scores reach it."""
        return int(self._rising.searchsorted(-cutoff, "right"))

    def cutoff(self, cut: int) -> float:
        if cut in (0, len(self.ends)):
            margin = max(float(self.sorted[0] - self.sorted[-1]), abs(self.sorted[0]) * 1e-6, 1e-9)
            return float(self.sorted[0] + margin if cut == 0 else self.sorted[-1] - margin)
        high, low = self.sorted[self.ends[cut - 1] : self.ends[cut - 1] + 2]
        return float(low + SHORT_OF_HALF * (high - low))


def most_accurate_cutoff(scores: Floats, known: Floats, good: Floats) -> float:
    """The cut-off with the best balanced accuracy; the strictest of those that tie."""
    gains = good * known.sum() - known * good.sum()
    near = _near_best(scores, gains)
    ranking = Ranking.of(scores[near])
    gains = ranking.selected(gains[near])
    return ranking.cutoff(int((gains >= gains.max() - 1e-12 * known.sum() ** 2).argmax()))


def _near_best(scores: Floats, gains: Floats) -> Ints:
    """The stretch of scores that must hold the best cut, so that the rest need no sorting."""
    bins = _bins(scores)
    net = np.bincount(bins, gains)
    above = net[::-1].cumsum()[::-1] - net
    at_most = above + np.bincount(bins, np.maximum(gains, 0))
    hopeful = np.flatnonzero(at_most >= above.max() * (1 - 1e-6))
    return _stretch(bins, np.bincount(bins), hopeful[0], hopeful[-1])[0]


def _bins(scores: Floats) -> Ints:
    low, high = scores.min(), scores.max()
    return ((scores - low) * (BINS / ((high - low) or 1))).astype(np.intp)


def _stretch(bins: Ints, held: Floats | Ints, lowest: int, highest: int) -> tuple[Ints, int]:
    """Those in a run of bins, and its last bin. `held` is above 0 for each bin that is filled."""
    filled = held.nonzero()[0]
    # A cut-off lies between two scores, so the stretch reaches one filled bin further each way.
    first = filled[max(int(filled.searchsorted(lowest)) - 1, 0)]
    last = filled[min(int(filled.searchsorted(highest, "right")), len(filled) - 1)]
    return ((bins >= first) & (bins <= last)).nonzero()[0], int(last)


def cutoff_for_rate(scores: Floats, people: Floats, rate: float) -> float:
    """The cut-off that selects as near to `rate` of the people (all above 0) as ties allow."""
    bins = _bins(scores)
    held = totals(bins, people, 1)
    from_top = held[::-1].cumsum()
    wanted = rate * from_top[-1]
    reaching = max(len(held) - 1 - int(from_top.searchsorted(wanted)), 0)
    near, top = _stretch(bins, held, reaching, reaching)
    wanted -= held[top + 1 :].sum()
    ranking = Ranking.of(scores[near])
    return ranking.cutoff(int(np.abs(ranking.selected(people[near]) - wanted).round(9).argmin()))
