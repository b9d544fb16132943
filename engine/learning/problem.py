"""What one study is about: its people, their groups and outcomes, and the parts they are dealt to.

People who agree on their group and on everything a rule reads share a cell, and rules are fitted
and applied to cells. Cells are in the order of their groups.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.context.audit import AuditContext
from engine.context.groupings import Grouping
from engine.core.arrays import Floats, Ints, Mask, totals
from engine.core.memo import Memo
from engine.data.columns import Categories, Column, Numbers
from engine.data.population import Population
from engine.learning.encoding import JOB
from engine.learning.peers import Peers
from engine.spec import Spec
from engine.spec.tracking import Reads, reads_behind


@dataclass(frozen=True, eq=False)
class CellTotals:
    """Some people, added up by cell."""

    at: Ints
    """The cells that hold any of them."""
    people: Floats
    known: Floats
    """Those whose target is known."""
    good: Floats
    """Those whose target is favourable; the total amount; or a row for each class."""

    @property
    def bad(self) -> Floats:
        return self.known - self.good

    def take(self, some: Ints | Mask) -> CellTotals:
        return CellTotals(self.at[some], self.people[some], self.known[some], self.good[..., some])


@dataclass(frozen=True, eq=False)
class StudyRows:
    """The people studied."""

    at: Ints
    """Each one's place in the population."""
    cell: Ints
    weight: Floats
    """Averages 1."""
    target: Floats
    """What models learn: 1 or 0, an amount, or a class's code. NaN is unknown."""
    today: Floats
    """The decision as it was made, in the same form."""
    part: Ints

    def take(self, some: Ints | Mask) -> StudyRows:
        at = np.flatnonzero(some) if some.dtype == bool else some
        return StudyRows(*(values.take(at) for values in vars(self).values()))


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """What one study is about: its people, groups, features, target and neighbours."""

    origin: tuple[AuditContext, Grouping] | None
    """None if it is `detached`."""
    spec: Spec
    kind: Literal["yes-no", "classes", "amount"]
    classes: tuple[str, ...]
    model: str
    target: Literal["decision", "truth", "truth of the accepted"]
    rows: StudyRows
    attribute: Categories
    """Each cell's group."""
    features: tuple[Column, ...]
    score: Numbers | None
    job: Categories | None
    """Each cell's job, if yes/no decisions are compared within jobs."""
    today: Floats
    """Each cell's mean decision as made, in the form of a rule's decisions."""
    members: Floats
    """The people in each cell, studied or not."""
    peers: Peers | None
    sizes: Floats
    """The people in each group, in the whole population."""
    counted: Mask
    """The groups large enough for the limits to apply to them."""
    guarded: tuple[tuple[Categories, Ints], ...]
    """Each protected column and the attribute, for the whole population, with its large groups."""
    redundancy: Floats
    """For each group, the weight that is worth one independent person. The last is for all."""
    reference: int
    unit: float
    """What gaps are measured in: the standard deviation of an amount, else 1."""
    unscored: int
    """People left out for want of a score."""
    sampled: bool
    memo: Memo = field(default_factory=Memo, init=False)

    @property
    def context(self) -> AuditContext:
        assert self.origin is not None, "Only a method marked `local` may read the audit."
        return self.origin[0]

    @property
    def grouping(self) -> Grouping:
        assert self.origin is not None, "Only a method marked `local` may read the audit."
        return self.origin[1]

    def detached(self) -> Problem:
        """The same without the audit around it, to be sent to another process."""
        return replace(self, origin=None, spec=Reads(reads_behind(self.spec).spec).watched)

    @property
    def population(self) -> Population:
        return self.context.population

    def __len__(self) -> int:
        return len(self.attribute.codes)

    @property
    def knows_merit(self) -> bool:
        """Whether accuracy is against true outcomes, and not agreement with past decisions."""
        return self.target == "truth"

    @property
    def given_cutoff(self) -> float | None:
        """The user's cut-off on the score. Beside features it is only a trial, unless asked for."""
        spec = self.spec
        if self.model != "score" or (self.features and spec.study.model is None):
            return None
        return spec.score.cutoff if spec.score else None

    @property
    def modelled(self) -> Problem:
        """The same people with a model in place of the file's score, for methods that retrain."""
        return self._modelled if self.score else self

    @cached_property
    def _modelled(self) -> Problem:
        return replace(self, model="logistic", score=None)

    @cached_property
    def groups(self) -> Ints:
        """Each cell's group; an unknown one is after the last."""
        return unknown_last(self.attribute)

    @cached_property
    def columns(self) -> dict[str, Column]:
        columns = (*self.features, self.attribute, self.score)
        named = {column.name: column for column in columns if column is not None}
        return named if self.job is None else named | {JOB: self.job}

    def tally(self, rows: StudyRows) -> CellTotals:
        people = totals(rows.cell, rows.weight, len(self))
        at = np.flatnonzero(people)

        def total(values: Floats | Mask) -> Floats:
            return totals(rows.cell, rows.weight * values, len(self))[at]

        if self.kind == "classes":
            good = np.array([total(rows.target == code) for code in range(len(self.classes))])
            return CellTotals(at, people[at], people[at], good)
        unknown = np.isnan(rows.target)
        if unknown.any():
            return CellTotals(at, people[at], total(~unknown), total(np.nan_to_num(rows.target)))
        return CellTotals(at, people[at], people[at], total(rows.target))


def unknown_last(attribute: Categories) -> Ints:
    """Each person's group, with an unknown one coded after the last."""
    return np.where(attribute.codes < 0, len(attribute.labels), attribute.codes.astype(np.intp))
