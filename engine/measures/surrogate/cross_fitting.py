"""Surrogate models of the decision and of the group, each fitted when first needed."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from engine.core.arrays import Floats, Ints, Mask
from engine.core.memo import Memo
from engine.core.work import checkpoint
from engine.data.columns import Categories, Column
from engine.measures.profiles import repeated, shuffled
from engine.measures.surrogate.design import Encoder, SplineDesign
from engine.measures.surrogate.model import (
    AdditiveModel,
    fit,
    link_of,
    with_interactions,
    with_weak_penalties,
)
from engine.measures.surrogate.targets import Target

Value = TypeVar("Value")

MOST_PEOPLE = 100_000
FOLDS = 4
_MOST_CELLS = 3_000_000
"""People times columns: a wide file's sample is smaller."""
_CHUNK = 25_000


class SurrogateModels:
    """Outcome and propensity models, fitted on `people`: a seeded sample, often everyone."""

    def __init__(
        self,
        columns: Sequence[Column],
        targets: Sequence[Target],
        attributes: Sequence[Categories],
        weights: Floats | None = None,
        seed: int = 0,
        everyone: bool = False,
    ) -> None:
        self.columns = tuple(sorted(columns, key=lambda column: column.name))
        self.total = len(targets[0].values)
        by_name = sorted(attributes, key=lambda attribute: attribute.name)
        keys = [*self.columns, *by_name, *(target.values for target in targets), weights]
        order = shuffled([key for key in keys if key is not None], self.total, seed)
        most = min(MOST_PEOPLE, _MOST_CELLS // max(len(columns), 1))
        self.sampled = not everyone and len(order) > most
        self.people = order[:most] if self.sampled else order
        self.weights = np.ones(len(self.people)) if weights is None else weights[self.people]
        taken = [column.take(self.people) for column in self.columns]
        self._encoder = Encoder(taken)
        self.design = self._encoder.encode(taken, len(self.people))
        if alike := repeated(taken, len(self.people)):
            self.design = replace(self.design, profile=alike.of)
        self._memo = Memo()

    def _once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        return self._memo.once(key, None, compute)

    def additive(self, target: Target) -> AdditiveModel:
        """The decision from the features alone, each feature acting separately."""
        values, ones = target.values[self.people], np.ones(len(self.people))
        return self._once(
            ("additive", target.label),
            lambda: fit(self.design, values, ones, logistic=target.logistic),
        )

    def blind(self, target: Target) -> AdditiveModel:
        """The decision from the features alone, with their interactions."""
        given = self.design, target.values[self.people], np.ones(len(self.people))
        return self._once(
            ("blind", target.label),
            lambda: with_interactions(with_weak_penalties(self.additive(target), *given), *given),
        )

    def plain_errors(self, target: Target) -> Floats:
        """The sample's decisions less what the additive model expects."""
        model = self.additive(target)
        return target.values[self.people] - model.expected(model.scores(self.design))

    def errors(self, target: Target) -> Floats:
        """The sample's decisions less what is `expected`."""
        scores = self.blind(target).scores(self.design)
        return target.values[self.people] - self._link(target)(scores)

    def expected(self, target: Target) -> Floats:
        """What the features lead one to expect for everyone, sampled or not."""

        def compute() -> Floats:
            model, link = self.blind(target), self._link(target)
            expected = np.full(self.total, np.nan)
            expected[self.people] = link(model.scores(self.design))
            rest, step = np.flatnonzero(np.isnan(expected)), max(len(self.people), _CHUNK)
            for rows in (rest[start : start + step] for start in range(0, len(rest), step)):
                checkpoint()
                design = self._encoder.encode([c.take(rows) for c in self.columns], len(rows))
                expected[rows] = link(model.scores(design))
            return expected

        return self._once(("expected", target.label), compute)

    def _link(self, target: Target) -> Callable[[Floats], Floats]:
        values = target.values[self.people]
        return self._once(
            ("link", target.label), lambda: link_of(self.blind(target), self.design, values)
        )

    def aware(self, target: Target, attribute: Categories) -> tuple[AdditiveModel, SplineDesign]:
        """The decision from the features and the group, which is the design's last feature."""
        groups = [attribute.take(self.people)]
        design = self.design.joined(Encoder(groups).encode(groups, len(self.people)))
        values, ones = target.values[self.people], np.ones(len(self.people))
        model = self._once(
            ("aware", target.label, attribute.name),
            lambda: fit(design, values, ones, logistic=target.logistic, start=self.blind(target)),
        )
        return model, design

    def held_out(self, attribute: Categories, fold: int) -> Mask:
        """A quarter of each group in the sample."""
        codes = attribute.codes[self.people]
        out = np.zeros(len(codes), bool)
        out[np.argsort(codes, kind="stable")[fold::FOLDS]] = True
        return out & (codes >= 0)

    def guesser(self, attribute: Categories, group: int, fold: int = 0) -> AdditiveModel:
        """The propensity model of a group, fitted on the features without one fold."""

        def compute() -> AdditiveModel:
            codes = attribute.codes[self.people]
            present = np.flatnonzero(np.bincount(codes[codes >= 0]))
            if len(present) == 2 and group == present[1]:
                return self.guesser(attribute, int(present[0]), fold).reversed()
            learning = (codes >= 0) & ~self.held_out(attribute, fold)
            rows, weights = _balanced(codes == group, learning)
            design, inside = self.design.take(rows), (codes[rows] == group).astype(float)
            model = fit(design, inside, weights, logistic=True)
            return with_interactions(model, design, inside, weights)

        return self._once(("guesser", attribute.name, group, fold), compute)

    def odds(self, attribute: Categories, group: int) -> Floats:
        """The log odds, from their features, that each of the sample is in a group."""
        return self.guesser(attribute, group).scores(self.design)


def _balanced(inside: Mask, among: Mask) -> tuple[Ints, Floats]:
    """Both sides, with the larger cut down and weighted up: more of it would add little."""
    sides = [np.flatnonzero(among & inside), np.flatnonzero(among & ~inside)]
    most = max(4 * min(map(len, sides)), 4000)
    kept = [side[:most] for side in sides]
    weights = [np.full(len(k), len(s) / max(len(k), 1)) for k, s in zip(kept, sides, strict=True)]
    return np.concatenate(kept), np.concatenate(weights)
