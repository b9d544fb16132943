"""The methods that work in and after training, against the fastest peer that has each.

Everything is on Adult, fitted on five sevenths of the rows and judged on the rest. For cut-off
methods, both sides start from the same arrays of scores, outcomes and groups. Evenhand's time is
for its whole sweep of levels; so is OxonFair's, while the others fit one setting. Quality is the
balanced accuracy of each side's best setting with a gap of at most LIMIT where it was fitted, or
of at most EXACT if the peer closes the gap altogether.
"""

import logging
import os
import sys
import warnings
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from engine.learning.cutoffs import Cutoff, most_accurate_cutoff
from engine.learning.fold import Fold
from engine.learning.models import OwnScore
from engine.learning.problem import CellTotals
from engine.methods import METHODS, prejudice_remover, reject_option
from engine.methods.equalising.criteria import ODDS, OPPORTUNITY, PARITY, randomised_thresholds
from engine.methods.equalising.curves import curves_of
from engine.study import sweeps
from tests.benchmarks.harness import Result, cpu_timed, timed
from tests.studies import problem_of, thesis

LIMIT, EXACT = 0.02, 0.004
LEVELS = np.linspace(0.05, 1, 20)
PEER_GROUPS = {"privileged_groups": [{"group": 0}], "unprivileged_groups": [{"group": 1}]}


@dataclass
class People:
    scores: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    features: np.ndarray

    def quality(self, chances, criterion):
        """The balanced accuracy and the widest gap."""
        among = {"people": np.ones(len(self.y)), "good": self.y, "bad": 1 - self.y}
        rates = (
            np.bincount(self.groups, chances * among[name]) / np.bincount(self.groups, among[name])
            for name in criterion.rates
        )
        right = chances[self.y == 1].mean() + 1 - chances[self.y == 0].mean()
        return right / 2, max(map(np.ptp, rates))

    def cut(self, at):
        return People((self.scores >= at) * 1.0, self.y, self.groups, self.features)

    @cached_property
    def best_cutoff(self):
        return most_accurate_cutoff(self.scores, np.ones(len(self.y)), self.y * 1.0)

    def by_group(self):
        order = np.argsort(self.groups.astype(np.uint8), kind="stable")
        ones = np.ones(len(order))
        return (
            self.scores[order],
            self.groups[order],
            CellTotals(order, ones, ones, self.y[order] * 1.0),
        )

    def dataset(self, labels, features=False):
        from aif360.datasets import BinaryLabelDataset

        frame = pd.DataFrame(self.features if features else None).add_prefix("x")
        frame = frame.assign(group=self.groups, y=labels)
        data = BinaryLabelDataset(df=frame, label_names=["y"], protected_attribute_names=["group"])
        data.scores = self.scores[:, None]
        return data


def adult(features):
    """A fold, and its training rows and the others, as its baseline scores them."""
    fold = Fold.numbered(problem_of(*thesis("adult", "sex", features)), 0)
    scorer, rows = fold.baseline().rule.scorer, fold.problem.rows
    scores, groups = scorer.natural(scorer.scores(fold.cases)), fold.cases.groups
    return fold, *(
        People(scores[r.cell], r.target.astype(int), groups[r.cell], fold.cases.numbers.T[r.cell])
        for r in (rows.take(rows.part > 1), rows.take(rows.part <= 1))
    )


def ours(criterion, people, usual):
    size = people.groups.max() + 1
    curves = curves_of(*people.by_group(), range(size))
    slacks = (1 - LEVELS) * criterion.gap(list(curves.values()), usual)
    rules = randomised_thresholds(
        curves, criterion.mixes(list(curves.values()), slacks, usual), size, usual
    )
    return [lambda p, rule=rule: rule.decide(p.scores, p.groups) for rule in rules]


def our_reject_option(people, usual):
    scores, groups, rows = people.by_group()
    moves = reject_option.full_moves(scores, groups, rows.people, np.ones(2, bool), usual)
    widths = LEVELS * np.abs(moves).max()
    rules = [reject_option.band(OwnScore(), Cutoff(at=usual), moves, width) for width in widths]
    return [lambda p, rule=rule: rule.decide(p.scores, p.groups) * 1.0 for rule in rules]


def oxonfair(criterion, people):
    from oxonfair import DataDict, FairPredictor
    from oxonfair import group_metrics as metrics

    def data(p):
        return DataDict(p.y, np.c_[1 - p.scores, p.scores], p.groups)

    gap = {
        PARITY: metrics.pos_pred_rate.max_diff,
        OPPORTUNITY: metrics.recall.max_diff,
        ODDS: metrics.equalized_odds_max,
    }[criterion]
    fitted = FairPredictor(None, data(people))
    fitted.fit(metrics.balanced_accuracy, gap, LIMIT)
    return [lambda p: np.asarray(fitted.predict(data(p)), float)]


def fairlearn(criterion, people):
    from fairlearn.postprocessing import ThresholdOptimizer
    from sklearn.base import BaseEstimator

    class AsScored(BaseEstimator):
        fitted_ = True

        def fit(self, x, y):
            return self

        def predict(self, x):
            return np.asarray(x)[:, 0]

    names = {PARITY: "demographic_parity", OPPORTUNITY: "true_positive_rate_parity"}
    fitted = ThresholdOptimizer(
        estimator=AsScored().fit(None, None),
        constraints=names.get(criterion, "equalized_odds"),
        objective="balanced_accuracy_score",
        prefit=True,
        predict_method="predict",
    ).fit(people.scores[:, None], people.y, sensitive_features=people.groups)
    return [lambda p: fitted._pmf_predict(p.scores[:, None], sensitive_features=p.groups)[:, 1]]


def aif360_odds(truth, decided):
    from aif360.algorithms.postprocessing import EqOddsPostprocessing

    fitted = EqOddsPostprocessing(**PEER_GROUPS, seed=0).fit(truth, decided)
    return [lambda p: fitted.predict(p.dataset(p.scores)).labels.ravel()]


def aif360_reject_option(truth):
    from aif360.algorithms.postprocessing import RejectOptionClassification

    # A twenty-fifth of its usual grid, which would take a minute.
    grid = {"num_class_thresh": 20, "num_ROC_margin": 10, "metric_lb": -LIMIT, "metric_ub": LIMIT}
    fitted = RejectOptionClassification(**PEER_GROUPS, **grid).fit(truth, truth)
    return [lambda p: fitted.predict(p.dataset(p.y)).labels.ravel()]


def against(work, criterion, fit, test, job, peers):
    def judged(rules, limit):
        found = [fit.quality(rule(fit), criterion) for rule in rules]
        at = max(range(len(rules)), key=lambda at: (found[at][1] <= limit, found[at][0]))
        accuracy, gap = test.quality(rules[at](test), criterion)
        return f"{found[at][0]:.4f} fitted, {accuracy:.4f} with gap {gap:.3f} held out"

    seconds, rules = cpu_timed(job, most=25)
    times = {name: cpu_timed(peer, budget=1, most=25) for name, peer in peers.items()}
    name = min(times, key=lambda name: times[name][0])
    theirs = times[name][1]
    limit = (
        EXACT if name == "Fairlearn" or fit.quality(theirs[0](fit), criterion)[1] < EXACT else LIMIT
    )
    note = f"balanced accuracy {judged(rules, limit)}, against {judged(theirs, limit)}"
    return Result(work, seconds, name, times[name][0], at_least=2, note=note)


def cutoff_methods():
    _, fit, test = adult("all")
    usual, truth = fit.best_cutoff, fit.dataset(fit.y)
    decisions, held_out = fit.cut(usual), test.cut(usual)
    for criterion in (PARITY, OPPORTUNITY, ODDS):
        peers = {"OxonFair": oxonfair, "Fairlearn": fairlearn}
        yield against(
            f"{criterion.title} from scores",
            *(criterion, fit, test),
            partial(ours, criterion, fit, usual),
            {name: partial(peer, criterion, fit) for name, peer in peers.items()},
        )
    for criterion in (OPPORTUNITY, ODDS):
        peers = {"Fairlearn": partial(fairlearn, criterion, decisions)}
        if criterion is ODDS:
            peers["AIF360"] = partial(aif360_odds, truth, decisions.dataset(decisions.scores))
        job = partial(ours, criterion, decisions, 0.5)
        yield against(
            f"{criterion.title} from decisions", criterion, decisions, held_out, job, peers
        )
    job = partial(our_reject_option, fit, usual)
    for name, peer in (
        ("AIF360 on a coarse grid", partial(aif360_reject_option, truth)),
        ("OxonFair's cut-offs", partial(oxonfair, PARITY, fit)),
    ):
        yield against("Reject option", PARITY, fit, test, job, {name: peer})
    fit, test = (
        People(p.scores, p.y, 2 * p.groups + (p.features[:, 0] > 0), p.features)
        for p in (fit, test)
    )
    job, peers = partial(ours, ODDS, fit, usual), {"OxonFair": partial(oxonfair, ODDS, fit)}
    peers["Fairlearn"] = partial(fairlearn, ODDS, fit)
    yield against("Equalized odds, four groups (sex by age)", ODDS, fit, test, job, peers)


def prejudice():
    from aif360.algorithms.inprocessing import PrejudiceRemover

    fold, fit, test = adult(None)
    seconds, settings = timed(lambda: list(prejudice_remover.sweep(Fold.numbered(fold.problem, 0))))
    # It trains in a script, with whichever Python it finds first, so only the clock sees its time.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    with mock.patch.dict(os.environ, PATH=path):
        remover = PrejudiceRemover(eta=10, sensitive_attr="group")
        theirs, _ = timed(partial(remover.fit, fit.dataset(fit.y, features=True)), most=1)
        scores = [
            remover.predict(p.dataset(p.y, features=True)).scores.ravel() for p in (fit, test)
        ]
    Path(remover.model_name).unlink()
    cutoff = People(scores[0], fit.y, fit.groups, None).best_cutoff
    accuracy, gap = test.quality((scores[1] >= cutoff) * 1.0, PARITY)
    rows = fold.problem.rows
    found = [test.quality(s.decided[rows.cell[rows.part <= 1]], PARITY) for s in settings]
    best = max(found, key=lambda quality: (quality[1] <= max(gap, LIMIT), quality[0]))
    note = "held-out balanced accuracy {:.4f} with gap {:.3f}, against {:.4f} with gap {:.3f}"
    work = f"Prejudice remover, {len(settings)} settings against one"
    return Result(
        work, seconds, "AIF360", theirs, at_least=2, note=note.format(*best, accuracy, gap)
    )


def without_peers():
    """Whole studies of eight folds, on all of Adult's columns."""
    for work, name in (
        ("Dwork's programme", "lipschitz"),
        ("Fair affirmative action", "affirmative-action"),
        ("Discrimination-aware ensemble", "ensemble"),
    ):
        problem = problem_of(*thesis("adult", "sex", "all", model="logistic"))
        running = [sweeps.Sweep(METHODS[name])]
        seconds, _ = timed(partial(list, sweeps.run(problem, running, problem.spec.study)), most=1)
        assert not any(sweep.declined for sweep in running)
        yield Result(f"{work}, whole study", seconds, "a minute", 60, at_most=1)


def run():
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(action="ignore"):
        yield from cutoff_methods()
        yield prejudice()
    yield from without_peers()
