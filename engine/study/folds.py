"""Running some methods on one fold, in a form that can be done in another process."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest

import numpy as np

from engine.core.errors import InputError
from engine.core.work import checkpoint
from engine.learning.evaluation import Counts, Evaluator
from engine.learning.fold import Fold, Setting
from engine.learning.problem import Problem
from engine.methods.method import Method
from engine.spec import Spec
from engine.spec.tracking import Path, Reads, reads_behind

COUNTED_TOGETHER = 150_000
"""About this many decisions are counted at a time, which stay in the processor's cache."""
FEWEST_TOGETHER = 8
"""However large the fold, its weights are read once for this many settings."""

Key = tuple[str, float]
"""A setting's variant and level."""


@dataclass(frozen=True)
class FoldJob:
    """A fold to run, and the methods that lack it."""

    number: int
    methods: Sequence[tuple[Method, bool]]
    """Each with whether it needs a model in place of the file's score."""
    spec: Spec
    """Holds the study's settings."""
    first: bool
    """Its settings are counted first one at a time, then ever more together."""
    last: bool
    """Its rules are kept."""


@dataclass(eq=False)
class Counted:
    """What one method counted in a fold, or in a part of it."""

    method: str
    fold: int
    today: Counts
    counts: dict[Key, Counts] = field(default_factory=dict)
    settings: dict[Key, Setting] = field(default_factory=dict)
    finished: bool = False
    declined: str = ""
    read: dict[Path, object] = field(default_factory=dict)
    """The study's settings that it read, itself or through the fold."""
    problem_read: dict[Path, object] = field(default_factory=dict)
    """The audit's settings that have been read through the problem."""


def count_fold(problem: Problem, job: FoldJob) -> list[Counted]:
    """Run each method to its end. Only the last fold's settings are returned."""
    found = []
    for parts in _sweeps(problem, job):
        counts: dict[Key, Counts] = {}
        settings: dict[Key, Setting] = {}
        for part in parts:
            counts |= part.counts
            settings |= part.settings if job.last else {}
        found.append(replace(part, counts=counts, settings=settings))
    return found


def in_turn(problem: Problem, job: FoldJob) -> Iterator[list[Counted]]:
    """Yield a few more settings of each method, again and again."""
    for parts in zip_longest(*_sweeps(problem, job)):
        yield [part for part in parts if part]


def _sweeps(problem: Problem, job: FoldJob) -> list[Iterator[Counted]]:
    shared = Reads(job.spec)
    fold = Fold.numbered(problem, job.number, shared.watched.study)
    retraining, evaluator = fold.modelled(), Evaluator(fold)
    today, most = evaluator.today(), max(COUNTED_TOGETHER // len(problem), FEWEST_TOGETHER)

    def made(method: Method, modelled: bool, reads: Reads) -> Iterator[Setting]:
        own = retraining if modelled else fold
        for setting in method.sweep(own.view(reads.watched.study)):
            checkpoint()
            yield setting

    def parts(method: Method, modelled: bool) -> Iterator[Counted]:
        """Yield some settings at a time, and last a part with none."""
        settings, done, finished = made(method, modelled, reads := Reads(job.spec)), 0, False
        while not finished:
            part = Counted(method.name, job.number, today)
            try:
                some = list(islice(settings, min(done or 1, most) if job.first else most))
            except InputError as error:
                some, part.declined = [], str(error)
            for setting, counts in zip(some, evaluator.of(some), strict=True):
                key = setting.variant, setting.level
                part.counts[key], part.settings[key] = counts, replace(setting, decided=np.empty(0))
            part.read = shared.values | reads.values
            part.problem_read = reads_behind(problem.spec).values
            part.finished = finished = not some
            done += len(some)
            yield part

    return [parts(*each) for each in job.methods]
