"""From an audit's settings to a study's problem: its model, target, groups and cells."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np

from engine.context.audit import AuditContext
from engine.context.groupings import Grouping
from engine.context.peers import peer_columns
from engine.core.arrays import Floats, Ints, Mask, totals
from engine.core.errors import InputError
from engine.data.columns import Categories, Numbers, YesNo, values_of
from engine.data.direction import backwards
from engine.data.population import Population
from engine.learning.peers import find_peers
from engine.learning.problem import Problem, StudyRows, unknown_last
from engine.learning.splits import stratified_split
from engine.measures.profiles import profiles
from engine.spec import Spec

MOST_GROUPS = 200
MOST_CLASSES = 20


def features_of(spec: Spec) -> tuple[str, ...]:
    """The features that models read: never a protected column or an outcome."""
    outcomes = [outcome.column for outcome in (spec.decision, spec.truth) if outcome]
    return tuple(sorted(set(spec.features) - {*spec.group_columns, *outcomes}))


def model_of(spec: Spec) -> str:
    """The model chosen, or else the first that the answers allow."""
    if spec.study.model:
        return spec.study.model
    if spec.scoring and spec.decision_kind == "yes-no":
        return "score"
    if features_of(spec):
        return "logistic"
    return "decision" if spec.truth and not spec.scoring else "score"


def job_of(population: Population, spec: Spec) -> Categories | None:
    """The column within which today's number of selections is kept. Never one of groups."""
    name, outcome = spec.evidence.within, population.outcome
    if name is None or name in (*spec.group_columns, outcome.name) or model_of(spec) == "decision":
        return None
    return population.categories(name) if isinstance(outcome, YesNo) else None


def own_score(population: Population, spec: Spec) -> Numbers | None:
    """What the study acts on if it trains no model: the score, or the decisions as 1 and 0."""
    model, outcome = model_of(spec), population.outcome
    if model != "decision":
        return _score(population, spec) if model == "score" else None
    if not isinstance(outcome, YesNo):
        raise InputError("Only yes/no decisions can be repaired as they are. Choose factors.")
    return Numbers(outcome.name, outcome.values.astype(float))


def build_problem(context: AuditContext, grouping: Grouping, tested: int | None = None) -> Problem:
    """Set up the study of one grouping. With `tested`, only that part's consistency is measured."""
    population, spec = context.population, context.spec
    outcome, names, score = population.outcome, features_of(spec), own_score(population, spec)
    if score is None and not names:
        raise InputError("Choose the factors that people are judged on.")
    today = values_of(outcome).astype(float)
    target, target_name = target_of(population, spec, today)
    at = _usable_rows(population, score)
    attribute, amounts = grouping.column.take(at), isinstance(outcome, Numbers)
    sizes, counted, reference = _groups(context, grouping, attribute)
    classes = outcome.labels if isinstance(outcome, Categories) else ()
    if len(classes) > MOST_CLASSES:
        raise InputError(f"The study takes up to {MOST_CLASSES} classes. Merge some of them.")

    # A cell is the people whom no rule can tell apart.
    whole = context if len(at) == len(population) else None
    alike = {c.name: c if whole else c.take(at) for c in (peer_columns(context) if names else ())}
    keys = [alike[name] for name in (*names, *sorted(alike.keys() - set(names)))]
    further = [score.take(at)] if score else [today[at]] if amounts else []
    job = job_of(population, spec)
    jobs = [] if job is None else [job.take(at)]
    cells = profiles([unknown_last(attribute), *keys, *further, *jobs], len(at))

    weight = np.ones(len(at)) if population.weights is None else population.weights[at]
    rows = StudyRows(at, cells.of, weight, target[at], today[at], part=np.zeros_like(at))
    made = [rows.today == code for code in range(len(classes))] or [rows.today]
    means = np.array([totals(cells.of, weight * x, len(cells)) for x in made])
    means /= totals(cells.of, weight, len(cells))
    keep = 1 if len(cells) <= spec.study.most_people else spec.study.most_people / len(at)
    rows = _split(context, rows, attribute, keep)
    studied, example = rows.weight > 0, cells.example
    peers, used = find_peers(
        list(alike.values()),
        spec,
        cells,
        studied=studied,
        tested=None if tested is None else rows.part == tested,
        persons=None if population.persons is None else population.persons[at],
        whole=whole,
    )
    if keep < 1:
        rows, example = rows.take(studied), example[used]
        rows = replace(rows, cell=(used.cumsum() - 1)[rows.cell])
    rows = replace(rows, weight=rows.weight / rows.weight.mean())
    protected = (x.column for x in dict.fromkeys((*context.singles, grouping)))
    return Problem(
        origin=(context, grouping),
        spec=spec,
        kind="classes" if classes else "amount" if amounts else "yes-no",
        classes=classes,
        model=model_of(spec),
        target=target_name,
        rows=rows,
        attribute=attribute.take(example),
        features=tuple(alike[name].take(example) for name in names),
        score=score and score.take(at[example]),
        job=None if job is None else job.take(at[example]),
        today=(means if classes else means[0])[..., used],
        members=cells.counts[used].astype(float),
        peers=peers,
        sizes=sizes,
        counted=counted,
        guarded=tuple(
            (x, np.flatnonzero(counts_toward_limits(x.counts(), len(population))))
            for x in protected
        ),
        redundancy=_redundancy(rows, grouping.column, population.person),
        reference=reference,
        unit=(float(np.sort(today[at]).std()) or 1.0) if amounts else 1.0,
        unscored=0 if score is None else int(np.isnan(score.values).sum()),
        sampled=keep < 1,
    )


def _redundancy(rows: StudyRows, attribute: Categories, person: Categories | None) -> Floats:
    weight = shared = rows.weight
    if person is not None:
        who = person.codes[rows.at].astype(np.intp)
        shared = np.where(who < 0, weight, np.bincount(who + 1, weight)[who + 1])
    group, size = unknown_last(attribute.take(rows.at)), len(attribute.labels) + 1
    squares, sums = (totals(group, w, size)[:-1] for w in (weight * shared, weight))
    overall = weight @ shared / weight.sum()
    return np.append(np.where(sums > 0, squares / np.maximum(sums, 1e-300), 1), overall)


def _usable_rows(population: Population, score: Numbers | None) -> Ints:
    """The people who have some weight and, if the study acts on a score, a score."""
    weights = population.weights
    usable = np.ones(len(population), bool) if weights is None else weights > 0
    return np.flatnonzero(usable if score is None else usable & np.isfinite(score.values))


def _split(context: AuditContext, rows: StudyRows, attribute: Categories, keep: float) -> StudyRows:
    """Assign rows to parts, and weight a sample of about `keep` of them. The rest weigh 0."""
    population, spec, outcome = context.population, context.spec, context.population.outcome
    target = np.zeros(len(rows.at)) if isinstance(outcome, Numbers) else rows.target
    label = np.nan_to_num(target, nan=2).astype(np.intp)
    labels = max(len(outcome.labels), 3) if isinstance(outcome, Categories) else 3
    # Some methods weigh rows by these, so rows that differ in them are not interchangeable.
    weighed_by = {*spec.group_columns, spec.study.explanatory} - {attribute.name}
    names = sorted(name for name in population.table.names if name in weighed_by)
    besides = [population.column(name).take(rows.at) for name in names]
    part, stands_for = stratified_split(
        identity=profiles([rows.cell, label, rows.today, rows.weight, *besides], len(label)).of,
        strata=unknown_last(attribute) * labels + label,
        person=population.person and population.person.take(rows.at),
        seed=spec.seed,
        keep=keep,
    )
    return replace(rows, weight=rows.weight * stands_for, part=part)


def _score(population: Population, spec: Spec) -> Numbers:
    if spec.scoring is None or not isinstance(population.outcome, YesNo):
        raise InputError(
            "Studying the file's own score needs a score column and a yes/no decision. Choose "
            "them, or choose another model."
        )
    if why := backwards(population, spec):
        raise InputError(why)
    return population.numbers(spec.scoring.column)


def target_of(
    population: Population, spec: Spec, today: Floats
) -> tuple[Floats, Literal["decision", "truth", "truth of the accepted"]]:
    """What the study's models learn, and whether that is the decision or the truth."""
    wanted = spec.study.target
    if spec.truth is None or not isinstance(population.outcome, YesNo):
        if wanted == "truth":
            raise InputError("Choose the column that says what later happened, or study decisions.")
        return today, "decision"
    truth = population.yes_no(spec.truth)
    for_refused = np.isfinite(truth[today == 0]).sum() > (today == 0).sum() / 2
    if wanted == "decision" or not (wanted or for_refused):
        return today, "decision"
    return truth, "truth" if for_refused else "truth of the accepted"


def counts_toward_limits(sizes: Floats, people: int) -> Mask:
    """The groups large enough for limits to apply: 100 people, or 2% of everyone."""
    return (sizes > 0) & ((sizes >= 100) | (50 * sizes >= people))


def _groups(
    context: AuditContext, grouping: Grouping, attribute: Categories
) -> tuple[Floats, Mask, int]:
    """Each group's size, whether it counts, and the group that gaps are signed against."""
    sizes = attribute.counts()
    if np.count_nonzero(sizes) > MOST_GROUPS or len(sizes) > 5 * MOST_GROUPS:
        raise InputError(
            f'"{attribute.name}" has more than {MOST_GROUPS} groups, the most that the study '
            "takes. Merge some of them."
        )
    counted = counts_toward_limits(sizes, len(attribute.codes))
    if counted.sum() < 2:
        raise InputError(
            f'"{attribute.name}" needs two groups that each have 100 people or 2% of the rows. '
            "Merge small groups, or add more decisions."
        )
    reference = context.reference_of(grouping)
    if not counted[reference]:
        # No limit applies to so small a group, so the largest that counts takes its place.
        reference = int(np.where(counted, sizes, 0).argmax())
    return sizes, counted, reference
