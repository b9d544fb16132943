"""A fitted rule: encode, repair, score, decide. It decides for anyone, one person at a time."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cache
from typing import ClassVar

import numpy as np
from pydantic import SerializeAsAny

from engine.core.arrays import Floats, Ints, sigmoid
from engine.learning.encoding import Cases, Encoding
from engine.learning.rule_step import RuleStep
from engine.learning.tickets import TICKETS, TicketScores
from engine.spec.base import Frozen


@cache
def _draws_of(row: int) -> Ints:
    """Which of the evenly spread draws each ticket gets, for one row of codes."""
    return np.random.default_rng(row).permutation(TICKETS)


class Scorer(RuleStep):
    """Scores people; higher is better. With several classes there is a row of scores a class."""

    @abstractmethod
    def scores(self, cases: Cases) -> Floats: ...

    def reads(self, encoding: Encoding) -> tuple[str, ...]:
        """The columns that it needs, other than the group."""
        return encoding.features

    def describe(self, encoding: Encoding) -> tuple[str, ...]:
        return (f"The model reads each person's {encoding.attribute}.",) if self.group_aware else ()

    def natural(self, scores: Floats) -> Floats:
        """Scores as people read them, in the same order: by default, log-odds as chances."""
        return sigmoid(scores)

    def unnatural(self, values: Floats) -> Floats:
        return 2 * np.arctanh(np.clip(2 * values - 1, -1 + 1e-16, 1 - 1e-16))

    def scores_if(self, cases: Cases, moves: Mapping[int, Ints]) -> TicketScores:
        """Scores for each ticket, with the categories that it deals."""
        scores = []
        for ticket in range(TICKETS):
            codes = cases.codes.copy()
            for row, table in moves.items():
                codes[row] = table[cases.groups, codes[row], ticket]
            scores.append(self.scores(cases.with_codes(codes)))
        return TicketScores(0 * scores[0], [np.stack(scores, axis=-1)], [np.arange(len(cases))])


class Repair(RuleStep):
    """Changes people's features before they are scored."""

    @abstractmethod
    def apply(self, cases: Cases) -> Cases:
        """The changes that are certain."""

    @abstractmethod
    def describe(self, encoding: Encoding) -> tuple[str, ...]: ...

    def chances(self) -> Mapping[int, Floats]:
        """Random changes, by row of codes: the chance of [group, old value, new value]."""
        return {}

    def moves(self) -> Mapping[int, Ints]:
        """By row of codes, the new value for [group, old value, ticket]."""
        moves = {}
        for row, chances in self.chances().items():
            # A draw passes every value whose cumulative chance it exceeds, from some draw on.
            first = (chances.cumsum(axis=2) * TICKETS + 0.5).astype(np.intp).clip(0, TICKETS)
            slots = np.arange(first[..., 0].size).reshape(*first.shape[:2], 1) * (TICKETS + 1)
            passed = np.bincount((slots + first).ravel(), minlength=slots.size * (TICKETS + 1))
            passed = passed.reshape(*first.shape[:2], -1).cumsum(axis=2)
            moves[row] = passed[..., _draws_of(row)]
        return moves

    def drawn(self, cases: Cases, draws: Floats) -> Cases:
        """The random changes too, given a uniform draw for each row of codes and person.

        With several draws a person, one turn after another, the people are `repeated`.
        """
        cases = self.apply(cases).repeated(draws.shape[1] // max(len(cases), 1))
        for row, chances in self.chances().items():
            size, codes = chances.shape[2], cases.codes[row]
            slot = cases.groups * size + codes
            # One sorted array serves all: slot s has its cumulative chances between s and s + 1.
            steps = chances.cumsum(axis=2).reshape(-1, size).clip(max=1)
            steps[:, -1] = 1
            every = np.arange(len(steps))
            steps += every[:, None]
            edges, own = np.append(0, steps), every * size + every % size
            drawn = slot + draws[row]
            stay = (drawn >= edges[own].take(slot)) & (drawn < edges[own + 1].take(slot))
            movers = np.flatnonzero(~stay)
            found = np.searchsorted(edges, drawn[movers], "right") - 1 - slot[movers] * size
            codes[movers] = found.clip(max=size - 1)
        return cases


class Decider(RuleStep):
    """Turns scores into the chance of a favourable decision, an amount, or a row a class."""

    THRESHOLD: ClassVar[bool] = False
    """It says yes or no, and never no to a higher score than one that gets a yes."""

    @abstractmethod
    def decide(self, scores: Floats, groups: Ints) -> Floats:
        """`scores` may have further leading axes."""

    def describe(self, encoding: Encoding, scorer: Scorer) -> tuple[str, ...]:
        return ()


class Rule(Frozen):
    """A complete decision rule: an encoding, an optional repair, a scorer and a decider."""

    encoding: Encoding
    repair: SerializeAsAny[Repair] | None = None
    scorer: SerializeAsAny[Scorer]
    decider: SerializeAsAny[Decider]

    @property
    def group_aware(self) -> bool:
        return any(part.group_aware for part in (self.repair, self.scorer, self.decider) if part)

    @property
    def reads(self) -> tuple[str, ...]:
        """The columns that it needs, other than the group."""
        return self.scorer.reads(self.encoding)

    def decide(self, cases: Cases) -> Floats:
        """What the rule gives each person, on average over any random draw."""
        repaired = cases if self.repair is None else self.repair.apply(cases)
        return decisions(self.decider, scored(self.scorer, self.repair, repaired), cases.groups)

    def describe(self) -> tuple[str, ...]:
        return (
            *(self.repair.describe(self.encoding) if self.repair else ()),
            *self.scorer.describe(self.encoding),
            *self.decider.describe(self.encoding, self.scorer),
        )


def scored(scorer: Scorer, repair: Repair | None, repaired: Cases) -> Floats | TicketScores:
    """Scores after the repair's certain changes, by ticket if it has random ones too."""
    moves = repair.moves() if repair else {}
    return scorer.scores_if(repaired, moves) if moves else scorer.scores(repaired)


def decisions(decider: Decider, scores: Floats | TicketScores, groups: Ints) -> Floats:
    """Decide from scores, averaging over a random repair's tickets if there are any."""
    if not isinstance(scores, TicketScores):
        return decider.decide(scores, groups).astype(float, copy=False)
    if decider.THRESHOLD:
        return scores.share_passing(lambda some, people: decider.decide(some, groups[people]))
    return decider.decide(scores.of(), groups).mean(axis=0)
