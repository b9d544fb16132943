"""The audit context, which every analysis, the study and every export receive."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from engine.context.binary_outcomes import BinaryOutcome, binary_outcomes
from engine.context.cache import Scope, cached
from engine.context.groupings import Grouping, groupings, intersection
from engine.context.kinds import AuditKind, Words, audit_kind
from engine.context.phrasing import headings, phrasing
from engine.core.arrays import Coded, Floats, Ints, Mask, crosstab, divide
from engine.core.errors import InputError
from engine.core.findings import Finding, Phrasing, Terms
from engine.core.sections import Field, People
from engine.data.columns import Categories, Numbers, YesNo
from engine.data.limits import MOST_GROUPS
from engine.data.vocabulary import named
from engine.measures.adjusted.probabilities import regressed_moments
from engine.measures.amounts import Means, Moments
from engine.measures.design_effect import first_rows
from engine.measures.disclosure import publishable
from engine.measures.parity import Comparison, best, large_enough
from engine.measures.tally import Tally


@dataclass(frozen=True, eq=False)
class AuditContext(Scope):
    """The audit resolved once: its people, their groups, the references and the features."""

    live: bool = False
    """Someone is watching, so unfinished results are worth wording."""

    @cached_property
    def kind(self) -> AuditKind:
        return audit_kind(self.spec.evidence.kind)

    @cached_property
    def phrasing(self) -> Phrasing:
        return phrasing(self)

    @cached_property
    def words(self) -> Words:
        """The kind of audit's headings, with the file's own words wherever the rule has none."""
        return headings(self.kind, self.phrasing)

    @property
    def public(self) -> bool:
        return self.spec.report.public

    @property
    def repeated(self) -> bool:
        """Whether anyone has several rows, so that a count of rows is no count of people."""
        return self.population.persons is not None

    @property
    def counted(self) -> Field:
        return Field("n", "Rows" if self.repeated else "People", "count")

    def once_each(self, *columns: Coded) -> list[Coded]:
        """Keep one entry for each person in each cell of the columns' cross-table."""
        if (persons := self.population.persons) is None:
            return list(columns)
        rows = first_rows(persons, *(codes for codes, _ in columns))
        return [(codes[rows], size) for codes, size in columns]

    @property
    def line(self) -> float | None:
        """The ratio below which a gap is called large, if this kind of audit has one."""
        return self.spec.evidence.threshold or self.kind.threshold

    @cached_property
    def groupings(self) -> tuple[Grouping, ...]:
        """Every way in which people are divided: single columns, their intersection, estimates."""
        found = self._all_groupings()
        if not self.public:
            return found
        if all(x.chances for x in found):
            raise InputError("A public report takes no estimated groups. Use the full report.")
        # Estimated groups, and a vast intersection, cannot be checked for what they give away.
        return tuple(x for x in found if not x.chances and len(x.labels) <= MOST_GROUPS)

    @cached
    def _all_groupings(self) -> tuple[Grouping, ...]:
        return groupings(self.population, self.spec, self.kind)

    @cached
    def crossed(self) -> Grouping | None:
        """The intersection of all single groupings, whether or not the audit reports on it."""
        reported = (x for x in self.recorded if x.parts == self.singles)
        return next(reported, None) or intersection(self.singles)

    @property
    def recorded(self) -> tuple[Grouping, ...]:
        """The groupings in which each person has one known group, or none."""
        return tuple(x for x in self.groupings if not x.chances)

    @property
    def singles(self) -> tuple[Grouping, ...]:
        return tuple(x for x in self.recorded if not x.parts)

    @property
    def attributes(self) -> tuple[Categories, ...]:
        """The columns of `singles`; none if the groups cannot be compared."""
        try:
            return tuple(x.column for x in self.singles)
        except InputError:
            return ()

    @property
    def lacks_credit_score(self) -> bool:
        """Whether this is a lending review that allows for no credit score."""
        if not self.kind.lending:
            return False
        evidence = self.spec.evidence
        factors = evidence.factors or self.spec.features
        return not any(map(self.is_credit_score, factors))

    def is_credit_score(self, name: str) -> bool:
        """Whether this is a lending review, and the column holds a credit score."""
        if not self.kind.lending:
            return False
        return name == self.spec.evidence.lending.credit_score or named(name, "credit_score")

    def finding(self, code: str, grouping: Grouping, **fields: Any) -> Finding:
        """Start a finding about `grouping`, in this audit's words."""
        words, parts = self.words, tuple(part.name for part in grouping.parts)
        terms = Terms(who=words.who, verb=words.verb, outcome=self.population.outcome.name)
        about = Finding(code=code, attribute=grouping.name, parts=parts, terms=terms)
        about = about.having(no_credit_score=self.lacks_credit_score)
        about = about.but(phrasing=self.phrasing, **fields)
        return about.having(partial=not self.shown(grouping).all())

    @cached_property
    def binary_outcomes(self) -> tuple[BinaryOutcome, ...]:
        return binary_outcomes(self.population, self.spec, self.kind.changed(words=self.words))

    @cached
    def _publishable(self) -> dict[Grouping, Mask]:
        smallest = self.spec.evidence.smallest_cell
        outcomes: list[Coded] = [(question.outcome, 2) for question in self.binary_outcomes]
        if not outcomes:
            outcomes, smallest = [(np.zeros(len(self.population), np.int8), 1)], 2 * smallest
        references = [
            self.compare(grouping, self.tally(grouping, question.outcome)).reference
            for question in self.binary_outcomes[:1]
            for grouping in self.recorded
        ]
        columns = self.once_each(*(x.coded for x in self.recorded), *outcomes)
        groups, outcomes = columns[: len(self.recorded)], columns[len(self.recorded) :]
        # Half of everyone is above a median, so a reader knows that total without being told.
        halved = any(question.key == "median" for question in self.binary_outcomes)
        shown = publishable(groups, outcomes, smallest, references, total_known=halved)
        for grouping, own, coded in zip(self.recorded, shown, groups, strict=True):
            if grouping.parts and not own.all():
                # To show which crossings are empty would tell where the hidden people are.
                own &= crosstab([coded]) > 0
        return dict(zip(self.recorded, shown, strict=True))

    def shown(self, grouping: Grouping) -> Mask:
        """Mark the groups whose figures this report may show."""
        if self.public:
            return self._publishable()[grouping]
        return np.ones(len(grouping.labels), bool)

    def shows_unknown(self, grouping: Grouping) -> bool:
        """Say whether the number of people of unknown group may be printed."""
        if not self.public or self.kind.every_category:
            return True
        unknown = np.count_nonzero(grouping.column.codes < 0)
        return not 0 < unknown < self.spec.evidence.smallest_cell

    def mentionable(self, grouping: Grouping) -> Mask:
        """Mark the groups large enough that a flag without figures gives no one away."""
        if not self.public:
            return np.ones(len(grouping.labels), bool)
        sizes = crosstab(self.once_each(grouping.coded))
        return sizes >= 2 * self.spec.evidence.smallest_cell

    def excludable(self, grouping: Grouping) -> Mask:
        """Mark the groups so small that the auditor may leave them out of the ratios."""
        if not self.kind.reference.excludable or grouping.chances:
            return np.zeros(len(grouping.labels), bool)
        people = crosstab([grouping.coded])
        return (people > 0) & (divide(people, people.sum()) < self.kind.reference.excludable)

    def small_categories(self) -> dict[str, str]:
        """Each excludable group's name in `Evidence.excluded`, with its label."""
        return {
            f"{grouping.name}={grouping.labels[at]}": grouping.labels[at]
            for grouping in self.recorded
            for at in np.flatnonzero(self.excludable(grouping))
        }

    def excluded(self, grouping: Grouping) -> Mask:
        """Mark those that the auditor did leave out. A category takes its intersections."""
        evidence = self.spec.evidence
        chosen = np.full(len(grouping.labels), evidence.exclude_small)
        for name in evidence.excluded:
            chosen[grouping.named((name,))] = True
        if evidence.excluded and grouping.parts:
            chosen |= reduce(np.logical_or.outer, map(self.excluded, grouping.parts)).ravel()
        return chosen & self.excludable(grouping) if chosen.any() else chosen

    def benchmark(self, grouping: Grouping) -> Floats:
        """Each group's share of the wider population, NaN where the user gave none."""
        shares = np.full(len(grouping.labels), np.nan)
        for name, label, share in self.spec.evidence.benchmarks:
            shares[grouping.named((f"{name}={label}",))] = share
        return shares

    def fixed_reference(self, grouping: Grouping) -> int | None:
        rule = self.kind.reference
        chosen = self.spec.evidence.reference if rule.chosen else ()
        return grouping.fixed_reference(chosen, rule.fixed)

    def reference(self, grouping: Grouping, values: Floats, people: Floats) -> int:
        """Pick the named group if it has people, else the best among the large enough."""
        fixed, rule = self.fixed_reference(grouping), self.kind.reference
        if fixed is not None and people[fixed] > 0:
            return fixed
        eligible = large_enough(people, rule.least_share, rule.least_people)
        if "labour-force" in self.kind.parts:
            shares = self.benchmark(grouping)
            stated = (shares >= rule.least_share) & (people >= rule.least_people)
            eligible = np.where(np.isnan(shares), eligible, stated)
        if self.kind.every_category:
            eligible &= ~grouping.extra()
        return best(values, people, eligible if eligible.any() else people > 0)

    def reference_of(self, grouping: Grouping, label: str = "") -> int:
        """Find the reference on the outcome or its class `label`; over classes, the largest."""
        outcome = self.population.outcome
        if label and isinstance(outcome, Categories):
            chosen = outcome.codes == outcome.labels.index(label)
            return self.compare(grouping, self.tally(grouping, chosen)).reference
        if isinstance(outcome, YesNo):
            return self.compare(grouping, self.tally(grouping, outcome.values)).reference
        if isinstance(outcome, Numbers):
            return self.means(grouping, outcome.values, self.spec.better > 0).reference
        sizes = grouping.column.counts()
        return self.reference(grouping, sizes, sizes)

    def compare(self, grouping: Grouping, tally: Tally, families: float = 1) -> Comparison:
        tally = tally.only(~self.excluded(grouping))
        reference = self.reference(grouping, tally.rate, tally.persons)
        return Comparison(tally, reference, families, reference != self.fixed_reference(grouping))

    def tally(self, grouping: Grouping, outcome: Ints | Mask) -> Tally:
        return grouping.tally(outcome, self.population.weights, self.population.persons)

    def means(self, grouping: Grouping, values: Floats, higher_is_better: bool) -> Means:
        weights, persons = self.population.weights, self.population.persons
        if grouping.chances:
            moments = regressed_moments(values, grouping.chances, weights, persons)
        else:
            moments = Moments.of(values, grouping.coded, weights=weights, persons=persons)
            moments = moments.only(self.shown(grouping))
        merit = moments.mean if higher_is_better else -moments.mean
        reference = self.reference(grouping, merit, moments.persons)
        picked = reference != self.fixed_reference(grouping)
        return Means(moments, reference, higher_is_better, picked)

    def people(self, title: str, chosen: Mask) -> People:
        rows = self.population.rows[chosen]
        # A row that stands for several people is listed once.
        return People(title, rows[np.diff(rows, prepend=-1) != 0])

    def members(self, grouping: Grouping, group: int, what: str, among: Mask | None) -> People:
        chosen = grouping.column.codes == group
        title = f"{grouping.name}: {grouping.labels[group] if group >= 0 else 'unknown'}"
        if among is None:
            return self.people(title, chosen)
        return self.people(f"{title}; {what}", chosen & among)

    def drill(
        self, grouping: Grouping, groups: Ints, question: BinaryOutcome | None
    ) -> Callable[[int, str], People] | None:
        """Make the function that lists the people behind a cell, for a row a group."""
        if grouping.chances or self.public:
            return None

        def behind(row: int, key: str) -> People:
            group = int(groups[row])
            if question is None:
                return self.members(grouping, group, "", None)
            if key in ("favourable", "rate"):
                return self.members(grouping, group, question.meaning, question.outcome == 1)
            if key in ("unfavourable", "refusal_rate"):
                return self.members(
                    grouping, group, f"not: {question.meaning}", question.outcome == 0
                )
            everyone = bool((question.outcome >= 0).all())
            among = None if everyone else question.outcome >= 0
            return self.members(grouping, group, "those counted here", among)

        return behind
