"""One attribute's study, kept so that a new limit or a further method repeats no work."""

from collections.abc import Generator
from dataclasses import dataclass, field

from engine.context.audit import AuditContext
from engine.context.cache import cached
from engine.context.groupings import Grouping
from engine.core.errors import InputError
from engine.learning.build_problem import build_problem
from engine.learning.problem import Problem
from engine.learning.splits import FOLDS
from engine.methods import METHODS, named
from engine.methods.method import Method
from engine.spec.study import Study
from engine.study import sweeps
from engine.study.advice import Advice, advise
from engine.study.results import Chooser, ChosenSetting, Flag, Measured, Point, curve, flags
from engine.study.sweeps import BASELINE, FORMULA, Sweep, each_of


@dataclass(frozen=True, eq=False)
class StudyResults:
    """A study as it stands. Choices and advice come only once it is finished."""

    problem: Problem
    study: Study
    today: Measured
    """The decisions as made."""
    baseline: Point
    curves: dict[str, list[Point]]
    """By method."""
    choices: dict[str, ChosenSetting]
    """By method, "baseline" first."""
    advice: Advice | None
    declined: dict[str, str]
    """Why each of the other methods could not run."""
    sweeps: dict[str, Sweep] = field(default_factory=dict)

    def flags(self, point: Point) -> tuple[Flag, ...]:
        chosen = (choice.flags for choice in self.choices.values() if choice.point is point)
        return next(chosen, None) or flags(self.problem, point, self.baseline)

    def is_marked(self, point: Point) -> bool:
        """Whether its curve is group-aware, though a setting that repairs nothing is not."""
        variant, others = point.setting.variant, self.curves.get(point.method.name, [])
        if not variant:
            return point.method.group_aware
        return any(p.setting.rule.group_aware for p in others if p.setting.variant == variant)

    @property
    def recommended(self) -> ChosenSetting | None:
        """The advised change. None leaves today's decisions as they are."""
        return self.advice.choice if self.advice else None


@dataclass(eq=False)
class StudyRunner:
    """Runs a study, and keeps each method's sweep until a setting that it read changes."""

    problem: Problem
    _sweeps: dict[str, Sweep] = field(default_factory=dict)
    _asked: list[Sweep] = field(default_factory=list)

    def run(self, study: Study, *, live: bool = False) -> Generator[float]:
        """Run what is missing, in the steps of `sweeps.run`."""
        methods = wanted(self.problem, study)
        retrain = any(m.needs_model(self.problem) and not m.unsuited(self.problem) for m in methods)
        methods = [BASELINE, *([FORMULA] if self.problem.score and retrain else []), *methods]
        self._asked = [sweeps.reused(method, study, self._sweeps) for method in methods]
        self._sweeps |= {sweep.method.name: sweep for sweep in self._asked}
        return sweeps.run(self.problem, self._asked, study, live=live)

    def results(self, study: Study) -> StudyResults:
        baseline = self._asked[0]
        if baseline.declined:
            raise InputError(baseline.declined)
        running = [sweep for sweep in self._asked if not sweep.declined]
        finished = running if all(len(s.finished) == len(FOLDS) for s in running) else []
        problem, sweeps = self.problem, {sweep.method.name: sweep for sweep in running}
        chooser = Chooser.of(problem, study, baseline)
        advice = advise(chooser, sweeps) if finished else None
        advised = advice.choice if advice else None

        def chosen(sweep: Sweep) -> tuple[str, ChosenSetting]:
            if advised and advised.point.method.name == sweep.method.name:
                return sweep.method.name, advised
            return sweep.method.name, chooser.choose(sweep)

        return StudyResults(
            problem=problem,
            study=study,
            today=chooser.today,
            baseline=chooser.unrepaired,
            curves={sweep.method.name: curve(problem, sweep) for sweep in running[1:]},
            choices=dict(each_of(problem, chosen, finished)),
            advice=advice,
            declined={s.method.name: s.declined for s in self._asked if s.declined},
            sweeps=sweeps,
        )

    def finish(self, study: Study) -> StudyResults:
        for _ in self.run(study):
            pass
        return self.results(study)


def studied(context: AuditContext) -> dict[str, Grouping]:
    """The groupings that get a study, by name."""
    crossed = context.crossed() if context.spec.study.intersection else None
    return {x.name: x for x in (*context.singles, crossed) if x}


@cached
def runner_of(context: AuditContext, attribute: str) -> StudyRunner:
    """The study of one of the `studied` groupings."""
    single = (grouping for grouping in context.singles if grouping.name == attribute)
    problem = build_problem(context, next(single, None) or studied(context)[attribute])
    sweeps.check_size(problem)
    return StudyRunner(problem)


def wanted(problem: Problem, study: Study) -> list[Method]:
    """The methods chosen, or else those on the short list that suit the problem."""
    if study.methods is None:
        return [m for m in METHODS.values() if m.usual(problem.spec) and not m.unsuited(problem)]
    return named(study.methods)
