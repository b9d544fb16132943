"""Which change to today's decisions the study advises, if any."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from engine.context.audit import AuditContext
from engine.context.groupings import Grouping
from engine.core.arrays import totals
from engine.core.errors import InputError
from engine.core.estimate import Estimate
from engine.core.work import checkpoint
from engine.data.columns import Categories, YesNo
from engine.learning.boosting.tables import Boosted
from engine.learning.build_problem import counts_toward_limits
from engine.learning.encoding import JOB
from engine.learning.jobs import unshifted
from engine.learning.limits import USUAL_LOSS, allowed_loss, limited, limits_gap, shortfall
from engine.learning.linear import Linear
from engine.learning.models import OwnScore
from engine.learning.practice import COUNTS, practice_of
from engine.learning.problem import Problem, unknown_last
from engine.spec.study import Study
from engine.study.challengers import Challenge, LaterOutcomes, challenge, impact, later_outcomes
from engine.study.results import FAILURES, Chooser, ChosenSetting, excess_of
from engine.study.swaps import Swaps, group_rates, swaps_of
from engine.study.sweeps import BASELINE, FORMULA, Sweep, each_of
from engine.study.validity import validity_under

WORTHWHILE = 0.25
"""A change that misses the limits is advised only if it closes this share of the gap."""
DISPLACES = 0.5
"""A change that needs no edit may lead, though it misses the limits, if it closes this share."""
MOST_OF = 2 / 3
"""An unedited formula must also close this share of what the first edited one does."""
LEAST_ACCURACY = 0.55
"""A rule that is not clearly above this closes the gap as a lottery would."""
SAME_NUMBER = 0.05
"""Ties can keep a rule from today's number of selections. It may be off by this share."""


class Outlook(StrEnum):
    CHANGE = "change"
    WITHIN_LIMITS = "within-limits"
    CHANCE = "chance"
    """Today's gap is past a limit, but could be chance."""
    OUT_OF_REACH = "out-of-reach"
    UNDEFINED = "undefined"
    COMPARISON = "comparison"
    """Amounts and classes get curves, and no advice."""


class Obstacle(StrEnum):
    """Why a change is not advised."""

    LOTTERY = "lottery"
    INACCURATE = "inaccurate"
    LESS_VALID = "less-valid"
    UNCLEAR = "unclear"
    """It does not clearly narrow the gap, or not by enough."""
    TURNED = "turned"
    """It counts a criterion the opposite way, or may."""
    UNPROVEN = "unproven"
    """It counts a credit score less, with no repayments to show what that costs."""
    TIES = "ties"
    HARM = "harm"


@dataclass(frozen=True, eq=False)
class AdvisedChallenger:
    """Another of the file's scores that passes the checks on a change."""

    found: Challenge
    gap: float
    change: Estimate
    """In the size of the gap."""
    meets: bool
    later: LaterOutcomes | None
    accuracy_today: float
    """True balanced accuracy; NaN if it is unknown."""


@dataclass(frozen=True, eq=False)
class Advice:
    outlook: Outlook
    choice: ChosenSetting | None = None
    """The advised change."""
    swaps: Swaps | None = None
    """What its saved rule does to this file."""
    group_aware: ChosenSetting | None = None
    """The best rule that reads the group, for comparison."""
    nearest: tuple[ChosenSetting, Obstacle] | None = None
    """If nothing is within reach, the first group-blind change considered and why it fell."""
    challenger: AdvisedChallenger | None = None
    """The advised change, if it is to decide by another score. There is then no `choice`."""

    @property
    def is_change(self) -> bool:
        return self.outlook is Outlook.CHANGE


def advise(chooser: Chooser, sweeps: Mapping[str, Sweep]) -> Advice:
    """Pick the simplest change that clearly narrows today's gap and passes every check."""
    problem, study, today = chooser.problem, chooser.study, chooser.today
    gap = today.figures[limited(study)]
    if problem.kind != "yes-no":
        return Advice(Outlook.COMPARISON)
    if gap is None:
        return Advice(Outlook.UNDEFINED)
    if challenger := advised_challenger(problem.context, problem.grouping, study):
        return Advice(Outlook.CHANGE, challenger=challenger)
    if limits_gap(study) and not excess_of(today, None, study):
        return Advice(Outlook.WITHIN_LIMITS)
    on_gap = study.changed(limits=study.limits.changed(min_consistency=None))
    must_narrow = not limits_gap(study) or bool(excess_of(today, None, on_gap))
    if must_narrow and gap.low <= 0 <= gap.high:
        return Advice(Outlook.CHANCE)

    fallen: list[tuple[ChosenSetting, Obstacle]] = []

    def first(group_aware: bool) -> tuple[ChosenSetting, Swaps] | None:
        for choice in _in_order(chooser, list(_candidates(chooser, sweeps, group_aware))):
            checkpoint()
            if not (obstacle := _when_tested(chooser, choice, abs(gap.value), must_narrow)):
                swaps = swaps_of(problem, choice.point)
                if not (obstacle := _when_applied(swaps, choice, study)):
                    return choice, swaps
            if not group_aware:
                fallen.append((choice, obstacle))
        return None

    blind, aware = first(False), first(True)
    comparison = aware[0] if aware else None
    if blind:
        return Advice(Outlook.CHANGE, *blind, group_aware=comparison)
    return Advice(Outlook.OUT_OF_REACH, group_aware=comparison, nearest=next(iter(fallen), None))


def advised_challenger(
    context: AuditContext, grouping: Grouping, study: Study
) -> AdvisedChallenger | None:
    """Pick the challenger that works best, if any does. It needs no edit, so it is the simplest."""
    names = dict.fromkeys(context.spec.what_if.challengers)
    if not names or grouping.parts or limited(study) != "gap" or study.limits.min_consistency:
        return None
    if not isinstance(context.population.outcome, YesNo):
        return None
    working = []
    for name in names:
        # The section on challengers says why one cannot be used.
        with suppress(InputError):
            working.append(_if_it_works(context, grouping, challenge(context, name), study))
    return min(filter(None, working), key=lambda x: x.gap, default=None)


def _if_it_works(
    context: AuditContext, grouping: Grouping, found: Challenge, study: Study
) -> AdvisedChallenger | None:
    population, groups = context.population, grouping.column
    weights = np.ones(len(population)) if population.weights is None else population.weights
    counted = counts_toward_limits(groups.counts(), len(weights))
    unchanged = replace(found, chosen=found.today)
    today, after = (
        impact(context, x, groups, counted, context.reference_of(grouping))
        for x in (unchanged, found)
    )

    def within_limits(figures: Mapping[str, Estimate]) -> bool:
        values = dict.fromkeys(("consistency", "balanced_accuracy"), np.ones(1))
        values |= {name: np.array([x.value]) for name, x in figures.items()}
        return not shortfall(values, None, study)[0]

    change, meets = after["gap_change"], within_limits(after)
    enough = meets or -change.value >= DISPLACES * abs(today["gap"].value)
    if within_limits(today) or not (change.high < 0 and enough):
        return None
    columns = [x.column for x in context.singles]
    if any(x.worse for x in group_rates(columns, weights, found.today, found.chosen)):
        return None
    later, usual = None, np.nan
    if context.spec.truth:
        truth = population.yes_no(context.spec.truth)
        later = later_outcomes(found, truth, weights)
        usual = later_outcomes(unchanged, truth, weights).accuracy
    if later and np.isfinite(usual):
        sound = later.accuracy >= max(LEAST_ACCURACY, usual - allowed_loss(study))
    else:
        # A lottery closes any gap, but drops the good as often as the bad and agrees with nothing.
        agreement = later_outcomes(found, found.today, weights).accuracy
        sound = agreement >= LEAST_ACCURACY and not (later and later.swapped_out > later.today)
    gap = abs(after["gap"].value)
    return AdvisedChallenger(found, gap, change, meets, later, usual) if sound else None


def _candidates(
    chooser: Chooser, sweeps: Mapping[str, Sweep], group_aware: bool
) -> Iterator[ChosenSetting]:
    """Each variant's best setting within the limits, or else its narrowest within the loss."""
    problem, study = chooser.problem, chooser.study
    limits = study.limits.changed(max_loss=allowed_loss(study))
    strict = replace(chooser, study=study.changed(limits=limits))
    loose = replace(
        chooser, study=study.changed(limits=limits.changed(max_gap=None, min_ratio=None))
    )

    def best(part: Sweep) -> ChosenSetting:
        choice = strict.choose(part)
        if not choice.meets and problem.knows_merit and len(part.settings) > 1:
            return replace(loose.choose(part), meets=False)
        return choice

    parts = [
        part
        for sweep in sweeps.values()
        if not _replaces_process(problem, sweep)
        for part in _variants(sweep)
        if any(setting.rule.group_aware for setting in part.settings.values()) == group_aware
    ]
    return each_of(problem, best, parts)


def _replaces_process(problem: Problem, sweep: Sweep) -> bool:
    """Whether a method would decide on another basis than today's, with no evidence for it.

    That is a formula where the score decides, or the score alone where it is one criterion.
    """
    if problem.knows_merit or problem.model != "score":
        return False
    keeps_score = problem.spec.study.model == "score" or practice_of(problem).follows_score
    return sweep.method.needs_model(problem) == keeps_score


def _variants(sweep: Sweep) -> Iterator[Sweep]:
    """Split a sweep by variant, without the unrepaired level, which is a candidate of its own."""
    if sweep.method in (BASELINE, FORMULA):
        yield sweep
        return
    for variant in dict.fromkeys(variant for variant, level in sweep.settings if level):
        keys = [key for key in sweep.settings if key[0] == variant and key[1]]
        counts = {n: {k: fold[k] for k in keys if k in fold} for n, fold in sweep.counts.items()}
        if all(counts.values()):
            yield replace(sweep, counts=counts, settings={key: sweep.settings[key] for key in keys})


def _in_order(chooser: Chooser, found: list[ChosenSetting]) -> list[ChosenSetting]:
    """Order changes by their complexity, but put first one that does most of it with no edit.

    Where the gap comes from departures from the formula, editing a criterion to close the rest has
    a cost that cannot be told without true outcomes.
    """
    problem, today = chooser.problem, abs(chooser.today.value(limited(chooser.study)))
    found = sorted(found, key=lambda choice: _complexity(problem, choice))
    if problem.knows_merit or not found:
        return found

    def closed(choice: ChosenSetting) -> float:
        return -change.value if (change := choice.change.get("gap")) else 0

    enough = max(DISPLACES * today, MOST_OF * closed(found[0]))
    return sorted(found, key=lambda x: bool(x.point.setting.level) or closed(x) < enough)


def _complexity(problem: Problem, choice: ChosenSetting) -> tuple[bool, float, float, float]:
    """Order changes: those within the limits, then the fewest edits, then the least cost."""
    setting = choice.point.setting
    scorer, edits = unshifted(setting.rule.scorer), float(len(setting.reweighted))
    if setting.level and not setting.reweighted:
        edits = np.inf
    elif isinstance(scorer, Linear):
        # To stop using a criterion is simpler than to keep it with next to no weight.
        shares, usual = scorer.shares(setting.rule.encoding), practice_of(problem).shares
        edits += 1.5 * sum(0 < shares[name] < COUNTS < usual[name] / 2 for name in shares)
    change = choice.change.get("gap")
    narrowing = 0.0 if choice.meets or change is None else round(change.value, 2)
    return not choice.meets, narrowing, edits, round(choice.cost, 10)


def _when_tested(
    chooser: Chooser, choice: ChosenSetting, today: float, must_narrow: bool
) -> Obstacle | None:
    """Find what rules a change out, from its test figures and its formula."""
    problem, setting = chooser.problem, choice.point.setting
    gap, change = choice.change["gap"], choice.change["balanced_accuracy"]
    accuracy = choice.point.figures["balanced_accuracy"]
    if accuracy is None or accuracy.low < LEAST_ACCURACY or FAILURES & {*choice.flags}:
        return Obstacle.LOTTERY
    if problem.knows_merit and (
        change is None or max(choice.loss, -change.high) > allowed_loss(chooser.study) + 1e-10
    ):
        return Obstacle.INACCURATE
    lowered = (name for name, times in setting.reweighted.items() if times < 1)
    if not problem.knows_merit and any(map(problem.context.is_credit_score, lowered)):
        return Obstacle.UNPROVEN
    if gap is None:
        return Obstacle.UNCLEAR
    clear = gap.high < 0 and (choice.meets or -gap.value >= WORTHWHILE * today)
    if not (clear if must_narrow else choice.meets and gap.value <= 0):
        return Obstacle.UNCLEAR
    scorer = unshifted(setting.rule.scorer)
    if isinstance(scorer, Linear):
        sound = not practice_of(problem).turned(scorer, setting.rule.encoding)
    else:
        # In any other score, which way a criterion counts cannot be checked.
        sound = isinstance(scorer, OwnScore | Boosted) or bool(setting.reweighted)
    return None if sound else Obstacle.TURNED


def _when_applied(swaps: Swaps, choice: ChosenSetting, study: Study) -> Obstacle | None:
    """Find what rules a change out, from what its saved rule does to this file."""
    if not _same_number(swaps, study):
        return Obstacle.TIES
    validity = validity_under(swaps, choice.point.setting.rule)
    if validity and validity.change.high < 0 and validity.change.value < -USUAL_LOSS:
        return Obstacle.LESS_VALID
    return Obstacle.HARM if any(group.worse for group in swaps.every_group()) else None


def _same_number(swaps: Swaps, study: Study) -> bool:
    """Whether a rule that should keep today's number of selections does, job by job."""
    problem, job = swaps.problem, swaps.crowd.columns.get(JOB)
    if study.cutoff != "rate" or problem.given_cutoff is not None:
        return True
    codes = unknown_last(job) if isinstance(job, Categories) else np.zeros(len(swaps.after), int)
    more = totals(codes, swaps.weights * (swaps.after - swaps.before), 1)
    selected = swaps.weights @ swaps.before
    fewer = min(selected, swaps.weights.sum() - selected)
    # Ties in small jobs add up, so the sum over jobs is allowed more.
    return bool(abs(more.sum()) <= SAME_NUMBER * fewer + 1 and np.abs(more).sum() <= fewer / 4 + 1)
