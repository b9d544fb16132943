"""What the findings on individuals and proxies start from. Slow parts are kept between runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.context.audit import AuditContext
from engine.context.one_row_per_person import one_row_per_person
from engine.context.peers import graph_of, peer_columns
from engine.core.arrays import Floats
from engine.core.errors import InputError
from engine.core.findings import Finding
from engine.core.formats import Format, amount_style, people, points, show
from engine.core.once import once
from engine.core.sections import Statement
from engine.data.columns import Categories, Column, Numbers
from engine.data.population import Population
from engine.measures.individuals.cross_group import CrossGroupGraph, Peers, cross_group_graph
from engine.measures.individuals.outliers import Outliers, find_outliers, least_explained, surprises
from engine.measures.individuals.relevance import relevance
from engine.measures.neighbours import NeighbourGraph, budget_of
from engine.measures.space import all_differ, in_order
from engine.measures.surrogate.cross_fitting import SurrogateModels
from engine.measures.surrogate.targets import Target, targets_of
from engine.spec import Spec

LEAST_PEOPLE = 10
MOST_GROUPS = 40


@dataclass(frozen=True, eq=False)
class PeerContext:
    context: AuditContext
    """From `of`, nobody has more than one row in it."""
    audit: AuditContext
    """The audit's own context, from whose rows those were drawn."""

    @classmethod
    def of(cls, audit: AuditContext, also: Sequence[str] = ()) -> Self:
        """`also` names any columns that will be read beyond those in the spec's usual roles."""
        drawn = one_row_per_person(audit.population, audit.spec, also)
        return cls(replace(audit, population=drawn), audit)

    @property
    def population(self) -> Population:
        return self.context.population

    @property
    def whole(self) -> Population:
        return self.audit.population

    @property
    def spec(self) -> Spec:
        return self.context.spec

    @property
    def notes(self) -> list[Statement]:
        if self.population is self.whole:
            return []
        text = (
            f"The file has {self.whole.extent}. This uses one row for each person, drawn at "
            "random, so that nobody is compared with themselves or counted twice."
        )
        return [Statement(text, "note")]

    @property
    def exact(self) -> list[str]:
        """The columns on which peers agree exactly."""
        return [c.name for c in self.columns if c.name in self.spec.likeness.must_match]

    @once
    def attributes(self) -> tuple[Categories, ...]:
        return self.context.attributes

    def groups(self, attribute: Categories, most: int = MOST_GROUPS) -> list[int]:
        """The largest groups that have enough people to test, and others to compare with."""
        counts = attribute.counts()
        largest = np.argsort(-counts, kind="stable")[:most].tolist()
        return sorted(
            g for g in largest if min(counts[g], counts.sum() - counts[g]) >= LEAST_PEOPLE
        )

    @once
    def targets(self) -> tuple[Target, ...]:
        population, upward = self.population, self.spec.better > 0
        return population.memo.once(
            "targets", upward, lambda: targets_of(population.outcome, upward)
        )

    @once
    def columns(self) -> tuple[Column, ...]:
        """The features and must-match columns. Refuses an audit that has nothing to compare."""
        if len(self.population) < 2:
            raise InputError("It takes at least two people with a decision.")
        found = peer_columns(self.context)
        if not found:
            raise InputError(
                "Every factor is a protected column or the decision. Choose others to judge on."
            )
        return found

    @once
    def counted(self) -> tuple[Column, ...]:
        """Those that the user lets count."""
        s = self.spec.likeness
        return tuple(c for c in self.columns if c.name in s.must_match or s.weight(c.name) > 0)

    @once
    def features(self) -> tuple[Column, ...]:
        return tuple(c for c in self.columns if c.name in self.spec.features)

    @property
    def graph(self) -> NeighbourGraph:
        _ = self.columns
        return graph_of(self.context)

    def across(self, attribute: Categories) -> CrossGroupGraph:
        graph, s = self.graph, self.spec.likeness
        return self.population.memo.once(
            f"across {attribute.name}",
            (graph, self.models),
            lambda: cross_group_graph(
                graph.space,
                attribute.codes,
                s.neighbours,
                also=least_explained(self.surprise),
                known=graph.shortlists,
                seed=self.spec.seed,
                budget=budget_of(s),
            ),
        )

    def surrogates(self, columns: Sequence[Column], slot: str) -> SurrogateModels:
        """Analyses that use the same columns share their models."""
        spec, population, s = self.spec, self.population, self.spec.likeness
        groups = (tuple((a.name, a.labels) for a in self.attributes), spec.evidence.ethnicity)
        kept: dict[str, tuple[frozenset[str], SurrogateModels]] = population.memo.once(
            "surrogates", (groups, spec.seed, s.orders, s.everyone), dict
        )
        names = frozenset(column.name for column in columns)
        with population.memo.locks.holding(("surrogates", names)):
            models = next(
                (m for known, m in list(kept.values()) if known == names), None
            ) or SurrogateModels(
                [in_order(c, s) for c in columns if not all_differ(c)],
                self.targets,
                self.attributes,
                population.weights,
                spec.seed,
                s.everyone,
            )
            kept[slot] = (names, models)
        return models

    @once
    def models(self) -> SurrogateModels:
        return self.surrogates(self.counted, "counted")

    def relevance(self) -> dict[str, float]:
        """A starting weight for each feature."""
        return relevance(self.surrogates(self.features, "features"), self.targets)

    @once
    def surprise(self) -> Floats:
        return surprises(self.models, self.targets)

    def unlike(self, peers: Peers) -> Outliers:
        outcome, tolerance = self.population.outcome, self.spec.similarity.tolerance
        classes = outcome if isinstance(outcome, Categories) else None
        return find_outliers(peers, self.targets[0], self.surprise, classes, tolerance)

    def finding(self, code: str, attribute: Categories, target: Target | None = None) -> Finding:
        """Start a finding about `attribute`; with a `target`, about a gap in it."""
        grouping = next(x for x in self.context.singles if x.name == attribute.name)
        about = self.context.finding(code, grouping).having(
            exact=self.exact if self.spec.features else []
        )
        if target and target.label:
            about = about.but(terms=replace(about.terms, verb=f'got "{target.label}"'))
        return (
            about.but(unit="rate-difference" if target.logistic else "amount") if target else about
        )

    @property
    def level_style(self) -> Format:
        return "percent" if self.targets[0].logistic else self._amount_style

    @property
    def gap_style(self) -> Format:
        return "points" if self.targets[0].logistic else self._amount_style

    @once
    def _amount_style(self) -> Format:
        outcome = self.population.outcome
        assert isinstance(outcome, Numbers)
        return amount_style(np.array([np.nanmean(np.abs(outcome.values))]))

    def size(self, gap: float) -> str:
        """A gap in the decision's own units, without its sign."""
        if self.targets[0].logistic:
            return points(gap)
        return show(abs(gap), self._amount_style)


EVERYONE = 'To use all, choose "Measure everyone" among the technical settings of "Who is similar".'


def search_notes(peers: Peers) -> list[Statement]:
    """What a reader must know about whose peers were found."""
    notes = []
    measured = int(np.count_nonzero(peers.stands_for[peers.asker]))
    if peers.sampled:
        notes.append(
            f"These figures are estimates from a random sample of {people(measured)}, whose peers "
            f"were found exactly, among everyone. {EVERYONE}"
        )
    if peers.thinned:
        notes.append(
            "Where over 100 kinds of people tie as peers, a fixed selection stands for them."
        )
    return [Statement(note, "note") for note in notes]


def sample_notes(models: SurrogateModels) -> list[Statement]:
    if not models.sampled:
        return []
    return [
        Statement(f"This uses a random sample of {people(len(models.people))}. {EVERYONE}", "note")
    ]
