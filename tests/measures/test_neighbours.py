import numpy as np
import pytest

from engine.data.columns import Categories, Numbers
from engine.measures.individuals.cross_group import cross_group_graph
from engine.measures.neighbours import graph_in, neighbour_graph
from engine.measures.profiles import profiles
from engine.measures.search import finder
from engine.spec.similarity import Similarity
from tests import plain_neighbours as plain


@pytest.mark.parametrize("seed", range(40))
def test_peers_mean_is_the_plain_definition(seed):
    rng = np.random.default_rng(seed)
    people = rng.choice([2, 7, 60, 900])
    numbers = rng.choice([0, 1, 3, 12])
    columns = plain.random_columns(rng, people, numbers, rng.integers(numbers == 0, 4))
    similarity = Similarity(
        neighbours=rng.choice([1, 5, 20]),
        weights=tuple((c.name, rng.choice([0, 0.3, 1, 1, 4])) for c in columns),
        must_match=(columns[-1].name,) if seed % 3 == 0 else (),
    )
    values = rng.random(people)
    expected = plain.weights(plain.distances(columns, similarity), similarity.neighbours) @ values
    found = neighbour_graph(columns, similarity).peers_mean(values)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_row_order_and_units_change_nothing():
    rng = np.random.default_rng(0)
    columns, values = plain.random_columns(rng, 6000, 3, 3), rng.random(6000)
    order = rng.permutation(6000)
    changed = [
        Numbers(c.name, c.values * 0.3048 + 7) if isinstance(c, Numbers) else c for c in columns
    ]
    before = neighbour_graph(columns, Similarity()).peers_mean(values)
    after = neighbour_graph([c.take(order) for c in changed], Similarity())
    np.testing.assert_allclose(after.peers_mean(values[order]), before[order], atol=1e-9)


def test_those_asking_get_the_same_neighbours_as_in_the_full_graph():
    rng = np.random.default_rng(1)
    columns, values = plain.random_columns(rng, 2000, 4, 1), rng.random(2000)
    asking = rng.random(2000) < 0.15
    full, part = (neighbour_graph(columns, Similarity(), who) for who in (None, asking))
    np.testing.assert_allclose(part.peers_mean(values)[asking], full.peers_mean(values)[asking])
    assert part.measured.sum() < full.measured.sum()


def test_an_order_makes_adjacent_categories_nearer():
    grade = Categories("grade", np.array([0, 1, 2]), ("high", "low", "middle"))
    ordered = Similarity(neighbours=1, orders=(("grade", ("low", "middle", "high")),))
    values = np.array([1.0, 10, 100])
    assert neighbour_graph([grade], ordered).peers_mean(values).tolist() == [100, 100, 5.5]


def test_identical_people_take_no_memory():
    graph = neighbour_graph([Numbers("x", np.ones(200_000))], Similarity())
    assert graph.weights.nnz == 1


def test_a_sample_stands_for_everyone_and_has_exact_neighbours():
    rng = np.random.default_rng(2)
    columns = [Numbers(f"x{at}", rng.random(8000)) for at in range(3)]
    values = rng.random(8000)
    full, sample = (neighbour_graph(columns, Similarity(), budget=b) for b in (1e12, 1))
    assert sample.sampled and not full.sampled
    assert sample.stands_for.sum() == pytest.approx(8000)
    measured = sample.measured[sample.profile]
    np.testing.assert_allclose(
        sample.peers_mean(values)[measured], full.peers_mean(values)[measured]
    )


def test_profiles_are_the_distinct_rows_even_past_the_range_of_an_integer():
    rows = np.random.default_rng(3).integers(0, 1000, (300, 12))[np.arange(900) % 300]
    found = profiles(list(rows.T), 900)
    assert (found.of == np.unique(rows, axis=0, return_inverse=True)[1]).all()


@pytest.mark.parametrize("seed", range(60))
def test_every_route_and_every_use_of_the_shortlists_gives_the_plain_definition(seed, monkeypatch):
    monkeypatch.setattr(finder, "_QUICKLY_WALKED", 0 if seed % 4 else 10**6)
    rng = np.random.default_rng(seed)
    people, k = rng.choice([4, 30, 400]), int(rng.choice([1, 5, 12]))
    columns = plain.random_columns(rng, people, rng.choice([1, 2, 4, 12]), rng.integers(5))
    similarity = Similarity(
        neighbours=k,
        weights=tuple((c.name, rng.choice([0.01, 1, 4])) for c in columns),
        must_match=(columns[-1].name,) if seed % 3 == 0 else (),
    )
    distance, values = plain.distances(columns, similarity), rng.random(people)
    graph = neighbour_graph(columns, similarity)
    for other in (k, 2, 3 * k):
        found = graph if other == k else graph_in(graph.space, other, known=graph.shortlists)
        expected = plain.weights(distance, other) @ values
        np.testing.assert_allclose(found.peers_mean(values), expected, atol=1e-9)
    groups = np.minimum(rng.geometric(rng.choice([0.2, 0.6]), people) - 2, 9)
    allowed = (groups[:, None] != groups) & (groups >= 0) & (groups[:, None] >= 0)
    across = cross_group_graph(graph.space, groups, k, known=graph.shortlists)
    expected = plain.weights(distance, k, allowed) @ values
    np.testing.assert_allclose(across.peers_mean(values), expected, atol=1e-9)


@pytest.mark.parametrize("numbers", [2, 12])
def test_shortlists_spare_most_people_a_search_across_groups(numbers):
    rng = np.random.default_rng(4)
    columns = [Numbers(f"x{at}", rng.random(4000)) for at in range(numbers)]
    graph, groups = neighbour_graph(columns, Similarity()), rng.integers(8, size=4000)
    alone, helped = (
        cross_group_graph(graph.space, groups, 5, known=known, budget=1)
        for known in (None, graph.shortlists)
    )
    assert alone.sampled and not helped.sampled
