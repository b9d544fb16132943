"""One simulated file, measured before and after a full repair just as a real one would be."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.context.audit import AuditContext
from engine.data.columns import Numbers
from engine.data.population import populate
from engine.data.table import Table
from engine.learning.build_problem import build_problem
from engine.learning.fold import Fold, Setting
from engine.learning.problem import Problem
from engine.learning.splits import PARTS
from engine.measures.proxies.wasserstein import sliced
from engine.methods import METHODS
from engine.simulation.generator import FEATURES, GroupShifts, SimulatedPeople, Varied, generate
from engine.spec import Spec
from engine.spec.evidence import Evidence
from engine.spec.outcome import Outcome
from engine.study import sweeps
from engine.study.results import Point, curve

REPAIRS = ("disparate-impact", "mean-shift", "reweighing", "reject-option")
STEPS = 8


@dataclass(frozen=True)
class Scenario:
    """The settings of one simulation: the groups' differences, the repair and the sample."""

    gaps: GroupShifts
    varied: Varied = "V3"
    repair: str = REPAIRS[0]
    sees_group: bool = False
    """Whether the model reads the group before repair, and after it too if that is reweighing."""
    people: int = 5000
    seed: int = 0

    def sample(self) -> SimulatedPeople:
        v3, v4 = (self.gaps if self.varied in (name, "both") else None for name in ("V3", "V4"))
        return generate(v3, v4, self.people, self.seed)

    def path(self) -> list["Scenario"]:
        """From no gaps to the largest in the same proportion, this one included."""
        furthest = max(self.gaps.mean, self.gaps.spread)
        mean, spread = (
            (self.gaps.mean / furthest, self.gaps.spread / furthest) if furthest else (1, 0)
        )
        shares = [step / STEPS for step in range(STEPS + 1) if abs(step / STEPS - furthest) > 1e-9]
        others = [
            replace(self, gaps=GroupShifts(round(t * mean, 9), round(t * spread, 9)))
            for t in shares
        ]
        return sorted([self, *others], key=lambda other: other.gaps.mean + other.gaps.spread)


@dataclass(frozen=True, eq=False)
class ScenarioResult:
    """The distance between a scenario's groups, and its metrics before and after repair."""

    distance: float
    before: Point
    after: Point


def distance_of(sample: SimulatedPeople) -> float:
    """The sliced Wasserstein distance between the groups, always along the same directions."""
    columns = [Numbers(name, values) for name, values in sample.features.items()]
    a, b = np.flatnonzero(sample.in_a), np.flatnonzero(1 - sample.in_a)
    return sliced(columns, a, b, None, 0).value


def problem_of(sample: SimulatedPeople, tested: int | None = None) -> Problem:
    """The study's problem for some simulated people."""
    group, success = np.where(sample.in_a, "A", "B"), np.where(sample.success, "yes", "no")
    spec = Spec(
        decision=Outcome(column="success", favourable=("yes",)),
        protected=("group",),
        features=FEATURES,
        evidence=Evidence(reference=("A",)),
    )
    table = Table.from_columns({"group": group, "success": success, **sample.features})
    context = AuditContext(populate(table, spec), spec)
    return build_problem(context, context.singles[0], tested)


def measure(scenario: Scenario) -> ScenarioResult:
    """Simulate a scenario, and test the model before and after full repair."""
    method, sample = METHODS[scenario.repair], scenario.sample()

    def ends(fold: Fold) -> Iterator[Setting]:
        yield fold.baseline(scenario.sees_group)
        full = (setting for setting in method.sweep(fold) if setting.level == 1)
        first = next(full)
        # A method with variants has one for each model: blind first, then seeing the group.
        after = next(full) if first.variant and scenario.sees_group else first
        yield after.renamed("", 1)

    problem, sweep = problem_of(sample), sweeps.Sweep(replace(method, sweep=ends, local=True))
    for _ in sweeps.run(problem, [sweep], problem.spec.study, range(PARTS)):
        pass
    return ScenarioResult(distance_of(sample), *curve(problem, sweep))
