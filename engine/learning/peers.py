"""The neighbour graph between a study's cells. It is built once, on the original features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.context.audit import AuditContext
from engine.context.peers import graph_of
from engine.core.arrays import Floats, Ints, Mask, Sparse
from engine.data.columns import Column
from engine.measures.neighbours import graph_in, neighbour_graph
from engine.measures.profiles import Profiles, one_each, profiles
from engine.measures.search.finder import NeighbourSearch
from engine.measures.search.pairs import weights_of
from engine.measures.search.pool import Pool
from engine.measures.search.sampling import BUDGET, search_within_budget
from engine.measures.space import space_of
from engine.spec import Spec

ASKED_SHARE = 0.2
"""When a study is of a sample, this share of its cells have their neighbours looked up."""


@dataclass(frozen=True, eq=False)
class Peers:
    """The neighbour graph between cells, as a matrix that averages over neighbours."""

    at: Ints
    """The cells whose people's neighbours are known."""
    means: Sparse
    """Times a value for every cell, gives the mean over those people's neighbours."""
    stands_for: Floats
    """How many such cells each stands for: more than 1 in a sample."""


def find_peers(
    alike: Sequence[Column],
    spec: Spec,
    cells: Profiles,
    *,
    studied: Mask,
    tested: Mask | None,
    persons: Ints | None,
    whole: AuditContext | None = None,
) -> tuple[Peers | None, Mask]:
    """Neighbours from among all rows, and the cells to keep: those studied and their neighbours.

    The result numbers the kept cells alone. `persons` is each row's person, if anyone has several.
    If the rows are a `whole` population, its graph is shared with other analyses.
    With `tested`, only those rows have their neighbours looked up.
    """
    used = np.zeros(len(cells), bool)
    used[cells.of[studied]] = True
    if not alike:
        return None, used
    asked = used.copy()
    if tested is not None:
        asked &= np.bincount(cells.of[tested], minlength=len(cells)) > 0
    elif not studied.all():
        asked &= np.random.default_rng(spec.seed).random(len(cells)) < ASKED_SHARE
    if persons is None:
        peers = _of_rows(alike, spec, cells, asked, whole if tested is None else None)
    else:
        peers = _of_persons(alike, spec, cells, asked, persons)
    if not studied.all():
        used[peers.means.indices] = True
        peers = Peers((used.cumsum() - 1)[peers.at], peers.means[:, used], peers.stands_for)
    means = peers.means
    if max(means.nnz, *means.shape) < 2**31:
        # Every setting is multiplied by it, and short indices are quicker to read.
        means.indices, means.indptr = means.indices.astype(np.int32), means.indptr.astype(np.int32)
    return (peers if len(peers.at) else None), used


def _of_rows(
    alike: Sequence[Column], spec: Spec, cells: Profiles, asked: Mask, whole: AuditContext | None
) -> Peers:
    from scipy.sparse import csr_array

    asking, k = cells.example[asked], spec.similarity.neighbours
    if whole is None:
        graph = neighbour_graph(alike, spec.likeness, asking, seed=spec.seed)
    elif (graph := graph_of(whole)).sampled and not asked.all():
        graph = graph_in(graph.space, k, asking, known=graph.shortlists, seed=spec.seed)
    profile = graph.profile[cells.example]
    at = np.flatnonzero(asked & graph.measured[profile])
    members = csr_array(
        (cells.counts.astype(float), profile, np.arange(len(cells) + 1)),
        (len(cells), len(graph.measured)),
    ).T.tocsr()
    themselves = csr_array(
        (graph.weights.diagonal()[profile[at]], at, np.arange(len(at) + 1)), (len(at), len(cells))
    )
    means = graph.weights[profile[at]] @ members - themselves
    return Peers(at, means, graph.stands_for[profile[at]])


def _of_persons(
    alike: Sequence[Column], spec: Spec, cells: Profiles, asked: Mask, persons: Ints
) -> Peers:
    """Every row is set against other people, each of whom is there as one of their rows."""
    from scipy.sparse import csr_array

    space, k = space_of(alike, spec.likeness), spec.similarity.neighbours
    place, size = space.profiles.of[cells.example], len(space.profiles)
    offered = cells.of[one_each(persons, [cells.of], spec.seed)]
    offered_as = offered[np.unique(persons, return_inverse=True)[1]]
    askers = profiles([cells.of, offered_as], len(persons))
    cell, own, each = cells.of[askers.example], offered_as[askers.example], np.arange(len(askers))
    barred = place[own]
    pool = Pool(np.bincount(place[offered], None, size), place[cell], lambda a, p: barred[a] == p)
    search = NeighbourSearch(space, pool, k)
    links, stands_for = search_within_budget(search, asked[cell], spec.seed, BUDGET)
    weights = weights_of(links, (len(each), size))
    members = csr_array((np.ones(len(offered)), (place[offered], offered)), (size, len(cells)))
    themselves = csr_array((weights[each, barred], (each, own)), (len(each), len(cells)))

    rows = askers.counts * stands_for * (np.diff(weights.indptr) > 0)
    totals = np.bincount(cell, rows, len(cells))
    at = np.flatnonzero(totals)
    mix = csr_array((rows / np.maximum(totals[cell], 1), (cell, each)), (len(cells), len(each)))
    return Peers(at, mix[at] @ (weights @ members - themselves), totals[at] / cells.counts[at])
