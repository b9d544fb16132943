"""How much the findings depend on who counts as similar."""

from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Ints
from engine.core.estimate import Estimate
from engine.core.formats import Cell, group_name, people, show
from engine.core.sections import Block, Field, Section, Sheet, Statement, View
from engine.data.columns import Categories
from engine.findings.individuals.matched import gap_chart, gap_field
from engine.findings.shared.matching import MatchedTest, in_units
from engine.findings.shared.peer_context import PeerContext
from engine.measures.individuals.consistency import agreement, average
from engine.measures.individuals.cross_group import cross_group_graph
from engine.measures.individuals.matched import matched_gap
from engine.measures.individuals.relevance import relevance
from engine.measures.neighbours import NeighbourGraph, budget_of, graph_in
from engine.measures.space import space_of
from engine.spec.similarity import MOST_WEIGHT, Similarity

MOST_PEOPLE = 8_000
_USUAL_WIDTH = 16
"""Past this many features the sample shrinks, to keep the cost level."""
AS_SET = "As in this audit"
METHOD = (
    "Sensitivity. The group with the strongest evidence is matched again under other choices of "
    "who counts as similar. The model that corrects for inexact matches stays the same. The "
    "intervals are not adjusted for the number of groups.",
)


def choices(cohort: PeerContext) -> dict[str, Similarity]:
    """The user's choice, then others that someone might defend. A weight of 0 stays 0."""
    s = cohort.spec.likeness
    graded = [c.name for c in cohort.counted if c.name not in s.must_match]
    now = {c.name: s.weight(c.name) for c in cohort.columns}

    def weighted(changes: dict[str, float]) -> Similarity:
        return s.changed(weights=tuple((now | changes).items()))

    found = {AS_SET: weighted({})}
    for k in (max(s.neighbours // 2, 1), min(3 * s.neighbours, 100)):
        found[f"{k} peer" + ("s" if k > 1 else "")] = found[AS_SET].changed(neighbours=k)
    relevant = relevance(cohort.models, cohort.targets)
    relevant = {name: relevant[name] for name in sorted(graded) if name in relevant}
    if len(relevant) > 1:
        top = max(relevant, key=relevant.__getitem__)
        found["Equal weights"] = weighted(dict.fromkeys(graded, 1.0))
        found["Weights by relevance"] = weighted(relevant)
        found[f"{top} counts more"] = weighted({top: min(4 * now[top], MOST_WEIGHT)})
        found[f"{top} counts less"] = weighted({top: now[top] / 4})
    if s.must_match:
        found["No exact matches"] = found[AS_SET].changed(must_match=())
    first = {similarity: name for name, similarity in reversed(found.items())}
    return {name: similarity for name, similarity in found.items() if first[similarity] == name}


def sections(cohort: PeerContext, found: dict[Categories, list[MatchedTest]]) -> Iterator[Section]:
    worst = [
        tests[0]
        for tests in found.values()
        if tests and tests[0].result.gap and tests[0].target.deviation
    ]
    if cohort.attributes and not worst:
        return
    tried, rows = choices(cohort), _rows(cohort, None)
    outcome, weights = cohort.population.outcome.take(rows), cohort.population.weights
    graphs = _graphs(cohort, rows, tried)
    scores = {
        name: average(graph, agreement(graph, outcome), None if weights is None else weights[rows])
        for name, graph in graphs.items()
    }
    subjects: list[MatchedTest | None] = [*worst] or [None]
    shared = graphs if len(rows) == len(cohort.population) else {}
    for test in subjects:
        gaps = _gaps(cohort, test, tried, shared) if test else {}
        yield _section(cohort, test, scores, gaps, len(rows))


def _graphs(
    cohort: PeerContext, rows: Ints, tried: dict[str, Similarity]
) -> dict[str, NeighbourGraph]:
    """Find the peers under each choice. Those that differ only in k start from one search."""
    columns, seed = [column.take(rows) for column in cohort.columns], cohort.spec.seed
    asking = None if len(rows) == len(cohort.population) else np.arange(min(len(rows), 2000))
    graphs = {AS_SET: cohort.graph} if asking is None else {}
    for name, s in tried.items():
        if name in graphs:
            continue
        first = graphs.get(AS_SET) if _same_space(s, tried[AS_SET]) else None
        space, known = (first.space, first.shortlists) if first else (space_of(columns, s), None)
        graphs[name] = graph_in(
            space, s.neighbours, asking, known=known, seed=seed, budget=budget_of(s)
        )
    return graphs


def _same_space(one: Similarity, other: Similarity) -> bool:
    return one.changed(neighbours=other.neighbours) == other


def _rows(cohort: PeerContext, test: MatchedTest | None) -> Ints:
    """Everyone, or a sample in which the tested group is well represented."""
    most = int(MOST_PEOPLE * min(_USUAL_WIDTH / len(cohort.columns), 1) ** 0.5)
    if len(cohort.population) <= most or cohort.spec.similarity.everyone:
        return np.arange(len(cohort.population))
    order = cohort.models.people
    if test is None:
        return order[:most]
    inside = test.attribute.codes[order] == test.result.group
    members = order[inside][: 3 * most // 8]
    return np.append(members, order[~inside][: most - len(members)])


def _gaps(
    cohort: PeerContext,
    test: MatchedTest,
    tried: dict[str, Similarity],
    graphs: dict[str, NeighbourGraph],
) -> dict[str, Estimate | None]:
    """Match the group under each choice. `graphs` are of the same rows, if any are."""
    rows, group, seed = _rows(cohort, test), test.result.group, cohort.spec.seed
    columns = [column.take(rows) for column in cohort.columns]
    given, groups = test.given(cohort).take(rows), test.attribute.codes[rows]
    gaps = {}
    for name, s in tried.items():
        graph = graphs.get(name)
        space, known = (graph.space, graph.shortlists) if graph else (space_of(columns, s), None)
        peers = cross_group_graph(
            space, groups, s.neighbours, only=group, known=known, seed=seed, budget=budget_of(s)
        )
        result = matched_gap(peers, group, test.target, given)
        gaps[name] = result.gap if result else None
    return gaps


def _section(
    cohort: PeerContext,
    test: MatchedTest | None,
    scores: dict[str, Estimate | float | None],
    gaps: dict[str, Estimate | None],
    used: int,
) -> Section:
    fields = [Field("choice", "Choice"), Field("consistency", "Consistency", "percent")]
    rows: list[dict[str, Cell]] = [{"choice": name, "consistency": s} for name, s in scores.items()]
    blocks: list[Block] = [Statement("Consistency under other choices of who counts as similar.")]
    name = test.attribute.name if test else ""
    if test:
        plain = [(choice, in_units(gap, test.target)) for choice, gap in gaps.items()]
        colours = [test.result.group] * len(plain)
        title = f"{test.label}: gap to similar people, under each choice"
        blocks = [_sentence(cohort, test, gaps)]
        if test.flagged:
            blocks.append(gap_chart(cohort, title, plain, colours))
        fields += [
            gap_field(cohort),
            Field("attribute", "Column", shown=False),
            Field("group", "Group", shown=False),
        ]
        for row, (_, gap) in zip(rows, plain, strict=True):
            row |= {"gap": gap, "attribute": name, "group": test.label}
    blocks.append(
        Sheet("Other choices of who counts as similar", tuple(fields), rows, file="sensitivity")
    )
    if used < len(cohort.population):
        text = f"Each line is from a sample of {people(used)}, so none is quite the figure above."
        blocks.append(Statement(text, "note"))
    title = "Does it depend on who counts as similar?" + (
        f" ({name})" if len(cohort.attributes) > 1 else ""
    )
    return Section(
        f"sensitivity {name}",
        View.INDIVIDUALS,
        title,
        tuple(blocks),
        findings=(),
        method=METHOD,
        topic=name,
        folded=True,
    )


def _sentence(
    cohort: PeerContext, test: MatchedTest, gaps: dict[str, Estimate | None]
) -> Statement:
    known = [gap for gap in gaps.values() if gap]
    if not known:
        return Statement("The sample has too few similar people to check.", "unsure")
    who = group_name(test.attribute.labels[test.result.group], cohort.context.kind.words.who)
    values = [gap.value * test.target.unit for gap in known]
    low, high = (show(end(values), cohort.gap_style) for end in (min, max))
    text = (
        f"Under {len(gaps)} choices of who counts as similar, the gap for "
        f"{who} runs from {low} to {high}{' points' if test.target.logistic else ''}."
    )
    below = sum(gap.high < 0 for gap in known)
    if not (test.flagged and test.stands_out):
        return Statement(text)
    if below == len(gaps):
        return Statement(f"The finding holds. {text}")
    if (first := gaps[AS_SET]) and first.high < 0:
        return Statement(f"{text} It is clear of zero under only {below} of them.", "unsure")
    agreed = len(known) == len(gaps) and all(gap.value < 0 for gap in known)
    text += " All point the same way, but" if agreed else " They disagree, and"
    return Statement(
        f"{text} this sample is too small to repeat the test.", "plain" if agreed else "unsure"
    )
