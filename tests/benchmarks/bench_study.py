"""The trade-off study against AIF360's, on Adult by sex and one split, in processor time.

Both sides start from the table in memory and try 21 levels of the disparate-impact remover on the
numbers, 21 of reweighing and 21 widths of the reject option. Each setting of the first two has a
logistic model and a cut-off of best balanced accuracy, and every setting has its gap, consistency
and accuracy on the test rows. Each side seeks the test rows' neighbours once, among everyone, and
starts each fit from the last. docs/validation/benchmarks.md says what is left uneven.
"""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from engine.context.audit import AuditContext
from engine.data.population import populate
from engine.learning.build_problem import build_problem
from engine.methods import METHODS, reweighing
from engine.study import sweeps
from engine.study.results import curve
from tests.benchmarks.harness import Result, cpu_timed
from tests.shared import shared
from tests.studies import ADULT, thesis

LEVELS = np.linspace(0, 1, 21)
WIDEST_BAND = 0.1
SEEING = partial(reweighing.sweep, variants={True: "model sees the group"})
COMPARED = (
    METHODS["disparate-impact"],
    replace(METHODS["reweighing"], sweep=SEEING),
    METHODS["reject-option"],
)


def evenhand(table, spec):
    population = populate(table, spec)
    context = AuditContext(population, spec)
    problem = build_problem(context, context.singles[0], tested=0)
    running = [sweeps.Sweep(method) for method in COMPARED]
    for _ in sweeps.run(problem, running, spec.study, folds=[0]):
        pass
    names = ("gap", "consistency", "balanced_accuracy")
    curves = [curve(problem, sweep) for sweep in running]
    return problem, [[[point.value(name) for name in names] for point in c] for c in curves]


def aif360(frame, features, part):
    from aif360.algorithms.postprocessing import RejectOptionClassification
    from aif360.algorithms.preprocessing import DisparateImpactRemover, Reweighing
    from aif360.datasets import BinaryLabelDataset
    from aif360.metrics import ClassificationMetric
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_curve
    from sklearn.neighbors import NearestNeighbors
    from sklearn.preprocessing import StandardScaler

    groups = {"privileged_groups": [{"sex": 1}], "unprivileged_groups": [{"sex": 0}]}
    inputs = pd.get_dummies(frame[list(features)]).astype(float)
    inputs[:] = StandardScaler().fit(inputs[part > 1]).transform(inputs)
    numbers = [name for name in features if name in inputs]
    labels = pd.DataFrame({"sex": frame.sex == "Male", "y": frame.income == ">50K"}, dtype=float)
    parts = part > 1, part == 1, part == 0
    # Its datasets hold what it repairs. The categories' indicators go straight to the model.
    table = inputs[numbers].join(labels)
    dataset = partial(BinaryLabelDataset, label_names=["y"], protected_attribute_names=["sex"])
    train, validate, test = sets = [dataset(df=table[rows]) for rows in parts]
    order = np.concatenate([np.flatnonzero(rows) for rows in parts])
    validated, tested = (rows[order] for rows in parts[1:])
    coded, everyone = inputs.drop(columns=numbers).to_numpy()[order], inputs.to_numpy()[order]
    # Its own consistency would repeat this search for every setting. The first found is oneself.
    search = NearestNeighbors(n_neighbors=6).fit(everyone)
    neighbours = search.kneighbors(everyone[tested], return_distance=False)[:, 1:]
    models = [LogisticRegression(solver="newton-cholesky", warm_start=True) for _ in range(2)]

    def scored(sets, weights=None):
        """Everyone's scores. A reweighed model sees the group."""
        model, columns = models[weights is not None], slice(-1 if weights is None else None)
        rows = np.hstack([np.vstack([data.features[:, columns] for data in sets]), coded])
        model.fit(rows[: len(train.labels)], train.labels.ravel(), sample_weight=weights)
        return model.predict_proba(rows)[:, 1:]

    def measured(chosen):
        decided = test.copy()
        decided.labels = chosen[tested].astype(float)
        metric = ClassificationMetric(test, decided, **groups)
        alike = 1 - np.abs(chosen[tested] - chosen[neighbours].mean(axis=1)).mean()
        accuracy = (metric.true_positive_rate() + metric.true_negative_rate()) / 2
        return metric.statistical_parity_difference(), alike, accuracy

    def best_cutoff(scores):
        false, true, cutoffs = roc_curve(validate.labels.ravel(), scores[validated].ravel())
        return cutoffs[np.argmax(true - false)]

    def at_best_cutoff(scores):
        return measured(scores >= best_cutoff(scores))

    rejecting, unrepaired = RejectOptionClassification(**groups), dataset(df=table.iloc[order])
    unrepaired.scores = scored(sets)
    rejecting.classification_threshold, rejected = best_cutoff(unrepaired.scores), []
    for level in LEVELS:
        rejecting.ROC_margin = level * WIDEST_BAND
        rejected.append(measured(rejecting.predict(unrepaired).labels))
    removed = []
    for level in LEVELS:
        repair = DisparateImpactRemover(repair_level=level, sensitive_attribute="sex")
        removed.append(at_best_cutoff(scored([repair.fit_transform(data) for data in sets])))
    full = Reweighing(**groups).fit_transform(train).instance_weights
    reweighed = [at_best_cutoff(scored(sets, 1 + (full - 1) * level)) for level in LEVELS]
    return [removed, reweighed, rejected]


def compare(features, work):
    population, spec = thesis("adult", "sex", features)
    frame = pd.read_csv(shared("data/adult.csv"))
    ours, (problem, found) = cpu_timed(lambda: evenhand(population.table, spec), most=15)
    with warnings.catch_warnings(action="ignore"):
        theirs, peer = cpu_timed(lambda: aif360(frame, spec.features, problem.rows.part), most=1)
    gaps = (f"{curves[1][-1][0]:+.3f}" for curves in (found, peer))
    note = "gap after full reweighing {} against {}".format(*gaps)
    return Result(work, ours, "AIF360", theirs, at_least=500, note=note)


def run():
    import aif360.algorithms.postprocessing
    import aif360.algorithms.preprocessing  # noqa: F401

    yield compare(ADULT, "Trade-off study, Adult's five numbers")
    yield compare("all", "Trade-off study, all of Adult's columns")
