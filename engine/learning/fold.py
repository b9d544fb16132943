"""One fold: what a method may learn from, and how it hands back a setting."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.core.arrays import Floats, Ints, Mask, totals
from engine.learning import cutoffs
from engine.learning.cutoffs import AsScored, BestClass, Cutoff
from engine.learning.encoding import Cases, learn_encoding
from engine.learning.jobs import ByJob, Quotas, unshifted
from engine.learning.models import MODELS, Learner
from engine.learning.problem import CellTotals, Problem, StudyRows
from engine.learning.rule import Decider, Repair, Rule, Scorer, decisions, scored
from engine.learning.splits import PARTS
from engine.learning.tickets import TICKETS, TicketScores
from engine.measures.association import Association, association
from engine.spec.outcome import Score
from engine.spec.study import Study

ENOUGH_DRAWS = 20_000
"""Cells are drawn repeatedly until there are this many, so that the luck of a draw is small."""


@dataclass(frozen=True, eq=False)
class Setting:
    """One point of a sweep, fitted in one fold. Folds are matched by variant and level."""

    variant: str
    level: float
    rule: Rule
    decided: Floats
    """`rule.decide(fold.cases)`."""
    changes: tuple[str, ...] = ()
    """What was done, in words that a manager could act on, beyond what the rule says itself."""
    reweighted: Mapping[str, float] = field(default_factory=dict)
    """What it multiplies some criteria's weights by, if that is all it does. 0 drops one."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """Further figures about it, by their names in plain words."""
    weights: Callable[[StudyRows], Floats] | None = None
    """The training weight that it gives to each of some people."""
    outcomes: Callable[[StudyRows], Floats] | None = None
    """The outcome that it trains on for each of some people, if it changes any."""
    detail: object = None
    """Whatever else the method's own finding shows."""

    def renamed(self, variant: str, level: float) -> Self:
        return replace(self, variant=variant, level=level)


@dataclass(frozen=True, eq=False)
class _Contest:
    """The people among whom a cut-off is placed. A random repair's tickets are dealt among them."""

    rows: CellTotals
    tickets: Ints | None
    quotas: Quotas | None

    def scores(self, everyones: Floats | TicketScores) -> Floats:
        if not isinstance(everyones, TicketScores):
            return everyones.take(self.rows.at)
        assert self.tickets is not None
        return everyones.dealt(self.rows.at, self.tickets)


class Fold:
    """One split of the rows. Methods learn from `train`, `tuning` and `seen`, and no others.

    `cases` holds every cell, so that a person and their neighbours are judged by the same rule.
    """

    def __init__(
        self, problem: Problem, train: Mask, validate: Mask, test: Mask, study: Study | None = None
    ) -> None:
        self.problem, self.study = problem, study or problem.spec.study
        self.train_rows = problem.rows.take(train)
        self.seen_rows = problem.rows.take(train | validate)
        self.train = problem.tally(self.train_rows)
        self.validation_rows = problem.rows.take(validate)
        self.validation = problem.tally(self.validation_rows)
        self.seen = problem.tally(self.seen_rows)
        """Training and validation rows together."""
        self.todays_rate = float(np.average(self.seen_rows.today, weights=self.seen_rows.weight))
        self.test_rows = problem.rows.take(test)
        self.test = problem.tally(self.test_rows)
        people = np.zeros(len(problem))
        people[self.train.at] = self.train.people
        score = problem.spec.scoring if problem.score else None
        self.encoding = learn_encoding(problem.features, people).changed(
            attribute=problem.attribute.name,
            groups=problem.attribute.labels,
            score=score and score.changed(cutoff=problem.given_cutoff),
        )
        if problem.model == "decision" and problem.score:
            score = Score(column=problem.score.name, cutoff=0.5)
            self.encoding = self.encoding.changed(score=score, decision=problem.spec.decision)
        if problem.job is not None and self.study.cutoff == "rate" and problem.given_cutoff is None:
            blank = (None,) if (problem.job.codes < 0).any() else ()
            jobs = (*problem.job.labels, *blank)
            self.encoding = self.encoding.changed(job=problem.job.name, jobs=jobs)
        self.cases = self.encoding.encode(problem.columns, len(problem))
        self.training = self.cases.take(self.train.at)
        self._baselines: dict[bool, tuple[Learner, Setting]] = {}
        self._contests: dict[tuple[CellTotals, bool], _Contest] = {}
        self._original: Fold | None = None

    def view(self, study: Study) -> Self:
        """The same fold for one method, which reads its settings from `study`.

        What methods share is still computed once, by the original and from its settings.
        """
        view = copy(self)
        view.study, view._original = study, self
        return view

    def modelled(self) -> Self:
        """The same fold with a model in place of the file's score, for methods that retrain."""
        if not self.problem.score:
            return self
        twin = copy(self)
        twin.problem, twin.encoding = self.problem.modelled, self.encoding.changed(score=None)
        twin._baselines = {}
        return twin

    @classmethod
    def numbered(cls, problem: Problem, number: int, study: Study | None = None) -> Self:
        """Fold `number` tests on that part. Fold PARTS tests on none, and gives the final rules."""
        test, validate = problem.rows.part == number, problem.rows.part == (number + 1) % PARTS
        return cls(problem, ~(test | validate), validate, test, study)

    @classmethod
    def whole(cls, problem: Problem) -> Self:
        """Learns from every row and is tested on them too, as worked examples are."""
        everyone = np.ones(len(problem.rows.at), bool)
        return cls(problem, everyone, everyone, everyone)

    @cached_property
    def overfits(self) -> bool:
        return MODELS[self.problem.model].learner(self.problem, self.encoding, False).overfits

    @property
    def tuning(self) -> CellTotals:
        """The rows on which cut-offs are set and accuracy is judged, when choosing."""
        return self.validation if self.overfits else self.seen

    @cached_property
    def associations(self) -> dict[str, Association]:
        """Each feature's association with the group in the training rows, strongest first."""
        if self._original:
            return self._original.associations
        groups = self.problem.attribute.take(self.train.at)
        found = {
            column.name: association(column.take(self.train.at), groups, self.train.people)
            for column in self.problem.features
        }
        return dict(sorted(found.items(), key=lambda item: -round(abs(item[1].value), 9)))

    def random(self, purpose: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.problem.spec.seed, purpose])

    def baseline(self, sees_group: bool = False) -> Setting:
        """The study's model with no repair."""
        return self._baseline(sees_group)[1]

    def baseline_rate(self, rows: CellTotals) -> float:
        """The selection rate, or mean amount, among some rows with no repair."""
        return float(self.baseline().decided.take(rows.at) @ rows.people / rows.people.sum())

    def learner(self, sees_group: bool = False) -> Learner:
        """A learner for one sweep, which has fitted the baseline as level 0."""
        return self._baseline(sees_group)[0].branch()

    def _baseline(self, sees_group: bool) -> tuple[Learner, Setting]:
        if self._original:
            return self._original._baseline(sees_group)
        if sees_group not in self._baselines:
            learner = MODELS[self.problem.model].learner(self.problem, self.encoding, sees_group)
            scorer = learner.fit(self.training, self.train, 0)
            self._baselines[sees_group] = learner, self.setting("", 0, scorer)
        return self._baselines[sees_group]

    def setting(
        self,
        variant: str,
        level: float,
        scorer: Scorer,
        repair: Repair | None = None,
        repaired: Cases | None = None,
        decider: Decider | None = None,
    ) -> Setting:
        """Completes a rule, by default with the study's cut-off, and applies it to every cell.

        `repaired` is `repair.apply(self.cases)`, for callers that have it already.
        """
        if repaired is None:
            repaired = self.cases if repair is None else repair.apply(self.cases)
        scorer = scorer if decider else unshifted(scorer)
        scores = scored(scorer, repair, repaired)
        if decider is None and self.cases.jobs is not None:
            contest = self._contest(self.seen, scores)
            assert contest.quotas is not None
            own = contest.quotas.cutoffs(contest.scores(scores))
            # The common cut-off decides only for new jobs, and a tested repair may meet none.
            idle = level and len(self.test.at) and not contest.quotas.empty.any()
            decider = Cutoff(at=0) if idle else self.decider(scores)
            assert isinstance(decider, Cutoff)
            scorer = ByJob(on=scorer, offsets=np.where(contest.quotas.empty, 0, decider.at - own))
            scores = scores + scorer.shifts(self.cases)
        decider = decider or self.decider(scores)
        rule = Rule(encoding=self.encoding, repair=repair, scorer=scorer, decider=decider)
        return Setting(variant, level, rule, decisions(decider, scores, repaired.groups))

    def decider(self, scores: Floats | TicketScores) -> Decider:
        """The study's way of deciding, given a score for every cell."""
        if self.problem.kind == "amount":
            return AsScored()
        if self.problem.kind == "classes":
            counts = self.train.good.sum(axis=1) + 0.5
            return BestClass(usual=np.log(counts / counts.sum()))
        own = self.encoding.score
        if own and own.cutoff is not None:
            return Cutoff(at=own.cutoff if own.higher_is_better else -own.cutoff)
        by_rate = self.study.cutoff == "rate"
        contest = self._contest(self.seen if by_rate else self.tuning, scores)
        rows, scores = contest.rows, contest.scores(scores)
        if by_rate:
            return Cutoff(at=cutoffs.cutoff_for_rate(scores, rows.people, self.todays_rate))
        return Cutoff(at=cutoffs.most_accurate_cutoff(scores, rows.known, rows.good))

    def _contest(self, rows: CellTotals, scores: Floats | TicketScores) -> _Contest:
        if (key := (rows, isinstance(scores, TicketScores))) not in self._contests:
            tickets, quotas = None, None
            if isinstance(scores, TicketScores):
                rows, turn = self.repeated(rows, TICKETS)
                tickets = (rows.at + turn) % TICKETS
            if (jobs := self.cases.jobs) is not None:
                seen = self.seen_rows
                today = totals(jobs[seen.cell], seen.weight * seen.today, len(self.encoding.jobs))
                quotas = Quotas(jobs[rows.at], rows.people, today)
            self._contests[key] = _Contest(rows, tickets, quotas)
        return self._contests[key]

    @staticmethod
    def repeated(rows: CellTotals, most: int) -> tuple[CellTotals, Ints]:
        """The same people with each cell split into up to `most` equal turns, and each's turn."""
        turns = min(most, -(-ENOUGH_DRAWS // len(rows.at)))
        many = rows.take(np.tile(np.arange(len(rows.at)), turns))
        shared = CellTotals(many.at, many.people / turns, many.known / turns, many.good / turns)
        return shared, np.repeat(np.arange(turns), len(rows.at))
