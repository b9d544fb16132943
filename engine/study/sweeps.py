"""Running methods over the folds, and remembering what they counted."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from engine.core.errors import InputError
from engine.core.processes import Batch, has_workers
from engine.core.work import Item, Result, spread
from engine.learning.evaluation import Counts
from engine.learning.fold import Fold, Setting
from engine.learning.problem import Problem
from engine.learning.splits import FOLDS, PARTS
from engine.methods.method import ANY_OUTCOME, Method
from engine.spec import Spec
from engine.spec.study import Study
from engine.spec.tracking import Reads, reads_behind
from engine.study.folds import Counted, FoldJob, Key, count_fold, in_turn

FEWEST = 4 * PARTS
THREADED = 10_000
"""With fewer cells, of six features, threads wait for the interpreter more than they save."""


def _unrepaired(fold: Fold) -> Iterator[Setting]:
    yield fold.baseline()


BASELINE = Method(
    "baseline",
    "No repair",
    "The score or the model as it is, with one cut-off and no exceptions.",
    _unrepaired,
    group_aware=False,
    kinds=ANY_OUTCOME,
    retrains=False,
    from_decisions=True,
)
FORMULA = replace(
    BASELINE,
    name="formula",
    title="Unrepaired formula",
    description="A model of the factors, with no repair. Repairs that retrain start from it.",
    retrains=True,
    from_decisions=False,
)


@dataclass(eq=False)
class Sweep:
    """One method's results so far."""

    method: Method
    counts: dict[int, dict[Key, Counts]] = field(default_factory=dict)
    """By fold, then setting."""
    settings: dict[Key, Setting] = field(default_factory=dict)
    """From the first fold, and in the end the last one. Without their decisions."""
    today: dict[int, Counts] = field(default_factory=dict)
    """The decisions as made, by fold. Only the baseline's sweep has them."""
    finished: set[int] = field(default_factory=set)
    declined: str = ""
    reads: Reads = field(default_factory=lambda: Reads(Spec()))
    """The study's settings that the method has read so far, itself or through its folds."""

    def add(self, counted: Counted) -> None:
        if self.declined:
            return
        self.reads.values |= counted.read
        self.declined = counted.declined
        if self.method is BASELINE:
            self.today[counted.fold] = counted.today
        if counted.settings:
            same_fold = counted.fold in self.counts
            self.settings = (self.settings if same_fold else {}) | counted.settings
        if counted.counts:
            self.counts.setdefault(counted.fold, {}).update(counted.counts)
        if counted.finished:
            self.finished.add(counted.fold)


def reused(method: Method, study: Study, earlier: Mapping[str, Sweep]) -> Sweep:
    """An earlier sweep of the method, if no setting that it read has changed; else a new one."""
    found = earlier.get(method.name)
    return found if found and found.reads.move_to(Spec(study=study.changed())) else Sweep(method)


def check_size(problem: Problem) -> None:
    """Raise InputError if there are too few people to build and test a model."""
    target = problem.rows.target[np.isfinite(problem.rows.target)]
    rarer = min(target.sum(), len(target) - target.sum()) if problem.kind == "yes-no" else PARTS
    if len(target) < FEWEST or rarer < PARTS or len(np.unique(problem.rows.part)) < PARTS:
        raise InputError(
            f"There are too few people to build and test a model: it needs {FEWEST}, with at least "
            f"{PARTS} of each outcome. Add more decisions, such as an earlier period's."
        )


def each_of(
    problem: Problem, job: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Map a job over some items, on threads if the problem is large enough to gain by them."""
    threaded = len(problem) * max(len(problem.features) / 6, 1) > THREADED
    return spread(job, items) if threaded else map(job, items)


def run(
    problem: Problem,
    sweeps: Sequence[Sweep],
    study: Study,
    folds: Sequence[int] = FOLDS,
    *,
    live: bool = False,
) -> Generator[float]:
    """Fill in what the sweeps lack, yielding the share done whenever there is more to show.

    The first step only sets any worker processes going. If `live`, the second has the baselines,
    and the first fold takes the methods in turn, so that each has coarse points at once.
    """
    spec, by_name = Spec(study=study.changed()), {sweep.method.name: sweep for sweep in sweeps}
    for sweep in sweeps:
        sweep.reads.move_to(spec)
        sweep.declined = sweep.declined or sweep.method.unsuited(problem)

    def jobs(numbers: Sequence[int], among: Sequence[Sweep]) -> Iterator[FoldJob]:
        for number in numbers:
            waiting = [x.method for x in among if not x.declined and number not in x.finished]
            if methods := [(method, method.needs_model(problem)) for method in waiting]:
                yield FoldJob(number, methods, spec, number == folds[0], number == folds[-1])

    def record(counted: Sequence[Counted]) -> float:
        for each in counted:
            reads_behind(problem.spec).values |= each.problem_read
            by_name[each.method].add(each)
        return 1 - sum(len(job.methods) for job in jobs(folds, sweeps)) / (len(folds) * len(sweeps))

    shown, rest = folds[:live], folds[live:]
    away = [x for x in sweeps if not x.method.local and has_workers()]
    with Batch(count_fold, problem.detached(), jobs(rest, away)) as elsewhere:
        yield 0.0
        for job in jobs(shown, sweeps):
            yield from map(record, in_turn(problem, job))
        here = jobs(rest, [x for x in sweeps if x not in away])
        yield from map(record, each_of(problem, partial(count_fold, problem), here))
        yield from map(record, elsewhere)
