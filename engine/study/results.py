"""What a study found: each method's curve, and its setting under the user's limits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from engine.core.arrays import Floats
from engine.core.estimate import Estimate
from engine.learning.evaluation import SEEN, TEST, Counts
from engine.learning.fold import Setting
from engine.learning.limits import CONSTANT, chance_accuracy, cost, limited, pick, shortfall
from engine.learning.metrics import Figures, metrics, rates, with_refit_variance
from engine.learning.problem import Problem
from engine.learning.splits import FINAL
from engine.methods.method import Method
from engine.spec.study import Study
from engine.study.changes import paired_changes
from engine.study.folds import Key
from engine.study.sweeps import Sweep

Flag = Literal["everyone", "no one", "guesses", "reversed", "levels down"]
FAILURES = {"everyone", "no one", "guesses"}

NOTICEABLE = 0.005
"""A change in a rate below this earns no flag."""
LEADS = 0.3
"""A curve stands out on the plots if it is the best of its kind for this share of the gaps."""


@dataclass(frozen=True, eq=False)
class Measured:
    """The figures of some decisions: today's, or a rule's on rows that it never saw."""

    figures: Mapping[str, Estimate | None]
    rates: Floats
    """Of [class, group]."""

    def value(self, name: str) -> float:
        found = self.figures[name]
        return math.nan if found is None else found.value


@dataclass(frozen=True, eq=False)
class Point(Measured):
    """A setting, with its figures on rows that it never saw."""

    method: Method
    setting: Setting


@dataclass(frozen=True, eq=False)
class ChosenSetting:
    """The final rule's setting. Its figures measure choosing too: each fold chose its own."""

    point: Point
    meets: bool
    """It met the limits when chosen, as most folds' picks did, and no test figure rules it out."""
    refuted: bool
    """It met them only on the rows that it was chosen on."""
    excess: float
    """How far its test figures lie outside the limits. Meeting them is confirmed only at 0."""
    flags: tuple[Flag, ...]
    """Of the folds' picks, and of the final rule itself."""
    folds_met: int
    cost: float
    """What choosing keeps low, on the rows that the final rule saw."""
    loss: float
    """The accuracy that it gives up there against today."""
    change: Mapping[str, Estimate | None]
    """Its test figures less today's, with paired intervals. Only for yes/no decisions."""


def curve(problem: Problem, sweep: Sweep) -> list[Point]:
    """A point for each setting, by variant and level, pooled over the folds run so far."""
    folds = [counts for number, counts in sweep.counts.items() if number != FINAL]
    keys = [key for key in sweep.settings if all(key in fold for fold in folds)]
    if not keys or not folds:
        return []
    variants = list(dict.fromkeys(variant for variant, _ in keys))
    keys.sort(key=lambda key: (variants.index(key[0]), key[1]))
    counts = Counts.stacked([Counts.stacked([fold[key] for key in keys]) for fold in folds])
    last = sweep.counts.get(FINAL)
    final = Counts.stacked([last[key] for key in keys])[:, SEEN] if last else None
    return _points(problem, sweep.method, [sweep.settings[key] for key in keys], counts, final)


def todays(problem: Problem, baseline: Sweep) -> Measured:
    """Measure the decisions as made, on the test rows of the folds that the baseline has run."""
    folds = [baseline.today[number] for number in baseline.counts if number != FINAL]
    pooled = Counts.stacked(folds)[:, None, TEST].pooled()
    return Measured(_estimates(problem, metrics(pooled, problem))[0], rates(pooled)[0])


def excess_of(measured: Measured, accuracy: float | None, study: Study) -> float:
    """Say how far some figures lie outside the limits, given today's true accuracy if known."""
    values = {name: np.array([measured.value(name)]) for name in measured.figures}
    return float(shortfall(values, accuracy, study)[0])


@dataclass(frozen=True, eq=False)
class Chooser:
    """Chooses methods' settings under a study's limits."""

    problem: Problem
    study: Study
    baseline: Sweep
    unrepaired: Point
    today: Measured

    @classmethod
    def of(cls, problem: Problem, study: Study, baseline: Sweep) -> Self:
        return cls(problem, study, baseline, curve(problem, baseline)[0], todays(problem, baseline))

    def choose(self, sweep: Sweep) -> ChosenSetting:
        """Choose a setting in each fold, without its test rows, and test those choices."""
        problem, study, picks = self.problem, self.study, self._picks(sweep)
        key, meets, price, loss = picks.pop(FINAL)
        counts = Counts.stacked([sweep.counts[number][found[0]] for number, found in picks.items()])
        final = sweep.counts[FINAL][key][SEEN]
        settings = [sweep.settings[key]]
        point = _points(problem, sweep.method, settings, counts[:, None], final[None])[0]
        on_everyone = _on_everyone(problem, [final, self.baseline.counts[FINAL]["", 0][SEEN]])
        found = (*flags(problem, point, self.unrepaired), *flags(problem, *on_everyone))
        accuracy = self.today.value("balanced_accuracy") if problem.knows_merit else None
        folds_met = sum(picked[1] for picked in picks.values())
        refuted = meets and bool(excess_of(_at_best(point), accuracy, study))
        paired = problem.kind == "yes-no"
        return ChosenSetting(
            point,
            meets=meets and not refuted and 2 * folds_met > len(picks) and not FAILURES & {*found},
            refuted=refuted,
            excess=round(excess_of(point, accuracy, study), 3),
            flags=tuple(dict.fromkeys(found)),
            folds_met=folds_met,
            cost=price,
            loss=loss,
            change=paired_changes(problem, limited(study), counts, final) if paired else {},
        )

    def _picks(self, sweep: Sweep) -> dict[int, tuple[Key, bool, float, float]]:
        """Give each fold's setting, whether it meets the limits, its cost and its loss."""
        baseline, picks, start = self.baseline, {}, 0
        every = [
            counts
            for number, fold in sweep.counts.items()
            for counts in (
                baseline.today[number],
                *baseline.counts[number].values(),
                *fold.values(),
            )
        ]
        figures = metrics(Counts.stacked(every)[:, SEEN], self.problem, intervals=False)
        handicap = dict(sweep.method.handicaps)
        for number, fold in sweep.counts.items():
            keys, end = list(fold), start + 2 + len(fold)
            values, start = {name: found[0, start:end] for name, found in figures.items()}, end
            levels = np.array([level for _, level in keys])
            handicaps = np.array([handicap.get(variant, 0) for variant, _ in keys])
            at, meets = pick(values, levels, self.problem, self.study, handicaps)
            loss = float(np.subtract(*values["balanced_accuracy"][[0, 2 + at]]))
            picks[number] = keys[at], meets, float(cost(values, self.study)[2 + at]), loss
        return picks


def _at_best(point: Point) -> Measured:
    """Move each figure to the place in its interval that is nearest to its ideal."""
    figures = {
        name: e and replace(e, value=float(np.clip(not name.endswith("gap"), e.low, e.high)))
        for name, e in point.figures.items()
    }
    return Measured(figures, point.rates)


def _on_everyone(problem: Problem, finals: Sequence[Counts]) -> list[Measured]:
    """Measure some final rules on the rows that they learned from."""
    seen = Counts.stacked(finals)
    return list(map(Measured, _estimates(problem, metrics(seen, problem)), rates(seen)))


def _points(
    problem: Problem,
    method: Method,
    settings: Sequence[Setting],
    counts: Counts,
    final: Counts | None = None,
) -> list[Point]:
    """Each setting's metrics. `counts` is [fold, setting, seen or test]; `final`, [setting]."""
    pooled = counts[:, :, TEST].pooled()
    found = with_refit_variance(
        metrics(pooled, problem),
        metrics(counts[:, :, SEEN], problem, intervals=False),
        None if final is None else metrics(final, problem, intervals=False),
    )
    each = zip(_estimates(problem, found), rates(pooled), settings, strict=True)
    return [Point(figures, by_group, method, setting) for figures, by_group, setting in each]


def _estimates(problem: Problem, found: Figures) -> list[dict[str, Estimate | None]]:
    ends = {name: _possible(problem, name, array).T.tolist() for name, array in found.items()}
    return [{name: _estimate(*ends[name][at]) for name in ends} for at in range(len(ends["gap"]))]


def _possible(problem: Problem, name: str, ends: Floats) -> Floats:
    """Intervals cut to the values that the figure can take."""
    signed = problem.counted.sum() == 2 and problem.kind != "classes" and name != "odds_gap"
    if name == "ratio":
        return ends.clip(0, None if signed else 1)
    if problem.kind == "amount":
        highest = {"gap": np.inf if signed else 0, "selection_rate": np.inf}.get(name, 1)
        return ends.clip(None, highest)
    return ends.clip(-1, int(signed)) if name.endswith("gap") else ends.clip(0, 1)


def _estimate(value: float, low: float, high: float) -> Estimate | None:
    return Estimate(value, low, high) if math.isfinite(value) else None


def flags(problem: Problem, point: Measured, baseline: Measured) -> tuple[Flag, ...]:
    """The ways in which a repair cheats or fails."""
    found: list[Flag] = []
    if _guesses(problem, point) and not _guesses(problem, baseline):
        found.append("guesses")
    if problem.kind == "classes":
        return tuple(found)
    rate = point.value("selection_rate")
    if problem.kind == "yes-no" and not CONSTANT < rate < 1 - CONSTANT:
        return ("everyone" if rate > 0.5 else "no one",)
    before, after = (
        p.rates[0, problem.counted] / (problem.spec.better * problem.unit)
        for p in (baseline, point)
    )
    lowest, highest = before.argmin(), before.argmax()
    if after[lowest] - after[highest] > NOTICEABLE and np.ptp(before) > NOTICEABLE:
        found.append("reversed")
    if np.ptp(after) < np.ptp(before) - NOTICEABLE and after[lowest] <= before[lowest]:
        found.append("levels down")
    return tuple(found)


def _guesses(problem: Problem, point: Measured) -> bool:
    accuracy = point.figures["balanced_accuracy"]
    return accuracy is not None and accuracy.low <= chance_accuracy(problem)


def pareto_front(points: Sequence[Point], measure: str) -> list[Point]:
    """Those that no other matches on gap, consistency and accuracy while bettering on one.

    A rule that needs the group cannot beat one that does not.
    """
    merits = np.array(
        [
            (
                -abs(p.value(measure) - (measure == "ratio")),
                p.value("consistency"),
                p.value("balanced_accuracy"),
                not p.setting.rule.group_aware,
            )
            for p in points
        ]
    ).reshape(-1, 4)
    merits = np.nan_to_num(merits, nan=-9).round(9)
    return [
        point
        for point, own in zip(points, merits, strict=True)
        if not ((merits >= own).all(axis=1) & (merits > own).any(axis=1)).any()
    ]


def leading(
    curves: Mapping[str, Sequence[Point]], group_aware: Mapping[str, bool], study: Study
) -> set[str]:
    """Name the curves that no other of their kind beats over a good part of the range of gaps."""
    measure, found = limited(study), set[str]()
    gaps = {name: np.array([abs(p.value(measure)) for p in ps]) for name, ps in curves.items()}
    widest = max((np.nan_to_num(gap).max() for gap in gaps.values()), default=0)
    grid = np.linspace(0, widest, 21)[:-1, None]
    for kind in set(group_aware.values()):
        names, merits = [name for name in curves if group_aware[name] == kind], []
        for name in names:
            own = [[p.value("balanced_accuracy"), p.value("consistency")] for p in curves[name]]
            merit = np.where(gaps[name] <= grid, np.nan_to_num(own).sum(axis=1), -np.inf)
            merits.append(merit.max(axis=1))
        best = np.argmax(merits, axis=0)[np.isfinite(merits).any(axis=0)]
        shares = np.bincount(best, minlength=len(names)) / max(len(best), 1)
        found |= {
            name for name, x in zip(names, shares, strict=True) if x >= min(LEADS, shares.max())
        }
    return found
