"""What a finished rule does to people."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints, Mask
from engine.core.work import checkpoint
from engine.data.columns import Column, values_of
from engine.learning.build_problem import job_of, own_score, target_of
from engine.learning.encoding import JOB, Cases
from engine.learning.problem import Problem, StudyRows, unknown_last
from engine.learning.rule import Rule

AT_A_TIME = 50_000
MOST_FLIPPED = 100_000
"""The flip test decides for at most this many pairs of a person and another group."""


def batches(rule: Rule, columns: Mapping[str, Column], people: int) -> Iterator[tuple[Ints, Cases]]:
    """Encode people for a rule a batch at a time, each with its rows."""
    for start in range(0, people, AT_A_TIME):
        checkpoint()
        at = np.arange(start, end := min(start + AT_A_TIME, people))
        some = {name: column.take(slice(start, end)) for name, column in columns.items()}
        yield at, rule.encoding.encode(some, len(at))


def decide(rule: Rule, columns: Mapping[str, Column], people: int) -> Floats:
    """Each person's chance of a favourable decision, their amount, or a row of chances a class."""
    return np.concatenate([rule.decide(c) for _, c in batches(rule, columns, people)], axis=-1)


@dataclass(frozen=True, eq=False)
class StudyPopulation:
    """All the people that a study is about, even if it ran on a sample."""

    at: Ints
    """Their places in the population."""
    columns: dict[str, Column]
    groups: Ints
    """An unknown group is after the last."""

    def decide(self, rule: Rule) -> Floats:
        return decide(rule, self.columns, len(self.at))


def everyone(problem: Problem) -> StudyPopulation:
    """All the people that a study is about, with the columns that its rules read."""
    population, attribute = problem.population, problem.grouping.column
    columns = [attribute, *(population.column(column.name) for column in problem.features)]
    rows: Mask | slice = slice(None)
    if score := own_score(population, problem.spec):
        columns.append(score)
        rows = np.isfinite(score.values)
    named = {column.name: column.take(rows) for column in columns}
    if (job := job_of(population, problem.spec)) is not None:
        named[JOB] = job.take(rows)
    return StudyPopulation(np.arange(len(population))[rows], named, unknown_last(attribute)[rows])


def all_rows(problem: Problem) -> StudyRows:
    """The study's rows or, if it ran on a sample, everyone's, each in some cell of their group."""
    if not problem.sampled:
        return problem.rows
    studied, outcome = everyone(problem), problem.population.outcome
    today = values_of(outcome).astype(float)
    target = target_of(problem.population, problem.spec, today)[0][studied.at]
    cell = np.searchsorted(problem.groups, studied.groups)
    return StudyRows(
        studied.at, cell, np.ones(len(cell)), target, today[studied.at], np.zeros_like(cell)
    )


def change(before: Floats, after: Floats) -> Floats:
    """How much more each person gets; with classes, their chance of a different one."""
    difference = after - before
    return np.abs(difference).sum(axis=0) / 2 if difference.ndim > 1 else difference


def flip_share(problem: Problem, rule: Rule) -> float:
    """The share of people whose result changes, repair and all, if only their group does.

    With several other groups, each person counts for the one that changes their result most.
    """
    if not rule.group_aware:
        return 0.0
    rows, groups = problem.tally(problem.rows), np.flatnonzero(problem.counted)
    rows = rows.take(np.arange(0, len(rows.at), -(-len(rows.at) * len(groups) // MOST_FLIPPED)))
    some = {name: column.take(rows.at) for name, column in problem.columns.items()}
    cases = rule.encoding.encode(some, len(rows.at))
    own, most = rule.decide(cases), np.zeros(len(cases))
    for group in groups.tolist():
        checkpoint()
        most = np.maximum(most, np.abs(change(own, rule.decide(cases.as_group(group)))))
    if problem.kind == "amount":
        most = (most > 1e-9 * problem.unit).astype(float)
    return float(np.average(most, weights=rows.people))
