"""Invented decisions whose truth is known, and a way to audit them for individuals and proxies."""

import numpy as np
from scipy.special import expit

from engine.context.audit import AuditContext
from engine.core.sections import Section, Sheet
from engine.data.population import populate
from engine.data.table import Table
from engine.findings.individuals import analyses, subgroups
from engine.findings.proxies import analysis as proxies
from engine.spec import Spec
from engine.spec.outcome import Outcome
from engine.spec.similarity import Similarity

EVERYTHING = (
    analyses.similar_people,
    subgroups.run,
    analyses.checks,
    proxies.run,
    proxies.conflicts,
)
TESTS = (analyses.similar_people, subgroups.run)


def setting(columns, kind="yes-no", similarity=None, **changes):
    """A table and its spec: "decision" is the decision, "group" the group, the rest features."""
    placed = {"favourable": ("yes",), "unfavourable": ("no",)} if kind == "yes-no" else {}
    if kind == "yes-no":
        columns = columns | {"decision": np.where(columns["decision"], "yes", "no")}
    spec = Spec(
        decision=Outcome(column="decision", kind=kind, **placed),
        protected=("group",),
        features=tuple(name for name in columns if name not in ("decision", "group")),
        similarity=Similarity(**(similarity or {})),
    )
    return Table.from_columns(columns), spec.changed(**changes)


def findings(table, spec, runs=EVERYTHING):
    population = populate(table, spec)
    events = (event for run in runs for event in run(AuditContext(population, spec)))
    return {event.key: event for event in events if isinstance(event, Section)}


def audit(columns, kind="yes-no", runs=EVERYTHING, **changes):
    return findings(*setting(columns, kind, **changes), runs)


def rows(sections, file):
    blocks = (block for section in sections.values() for block in section.blocks)
    return [row for b in blocks if isinstance(b, Sheet) and b.file == file for row in b.rows]


def measures(sections):
    return {row["measure"]: row["value"] for row in rows(sections, "individuals")}


def sheet(section):
    return next(block for block in section.blocks if isinstance(block, Sheet))


def flags(sections):
    return [key for key, s in sections.items() if any(x.flagged for x in s.findings)]


def applicants(rng, people, numbers=4, shift=0.8, groups=(0.4, 0.6)):
    """Group A is behind on every number and is more often at some sites. Also gives the numbers."""
    group = rng.choice(len(groups), people, p=groups)
    x = rng.normal(size=(numbers, people)) - shift * (group == 0)
    site = np.minimum(rng.integers(0, 6, people), rng.integers(0, 6, people) + 6 * (group > 0))
    columns = {
        "group": np.array(list("ABCDEFGH"))[group],
        **{f"x{at}": values for at, values in enumerate(x)},
        "site": np.array(list("uvwxyz"))[site],
    }
    return columns, x, site


def drawn(rng, scores):
    return rng.random(len(scores)) < expit(scores)


def _fair(rule, kind="yes-no", **shape):
    def world(rng, people):
        columns, x, site = applicants(rng, people, **shape)
        return columns | {"decision": rule(rng, x, site)}, kind

    return world


def _many_jobs(rng, people):
    """Jobs of about eight people, each with its own mix of groups and its own rate."""
    lean, job = rng.normal(size=people // 8), rng.integers(0, people // 8, people)
    x = rng.normal(size=people)
    group = np.where(drawn(rng, 1.5 * lean[job]), "A", "B")
    decision = drawn(rng, x - 1.5 * lean[job])
    return {
        "group": group,
        "x": x,
        "job": np.char.add("j", job.astype(str)),
        "decision": decision,
    }, "yes-no"


def _skewed(rng, people):
    """Income is log-normal and sometimes blank; the decision turns on debt over income."""
    behind = rng.random(people) < 0.3
    income = np.exp(rng.normal(10.5 - 0.5 * behind, 0.7))
    debt = np.exp(rng.normal(9 + 0.3 * behind, 0.6 + 0.4 * behind))
    blank = rng.random(people) < 0.05 + 0.1 * behind
    decision = drawn(rng, np.where(blank, -1, 3 - 8 * debt / income))
    columns = {"income": np.where(blank, np.nan, income), "debt": debt, "decision": decision}
    return {"group": np.where(behind, "A", "B"), **columns}, "yes-no"


FAIR = {
    "strong effects": _fair(lambda rng, x, site: drawn(rng, 1.5 * x.sum(0) + 0.5 * site)),
    "twelve features": _fair(lambda rng, x, site: drawn(rng, x.sum(0)), numbers=12, shift=0.4),
    "an exact cut-off": _fair(lambda rng, x, site: x.sum(0) > 0),
    "two hurdles": _fair(lambda rng, x, site: (x[0] > -0.5) & (x[1] > 0) | (x[2] > 1.5)),
    "curves and products": _fair(
        lambda rng, x, site: drawn(
            rng, 2 * x[0] * x[1] - x[2] ** 2 + np.sin(3 * x[3]) + (site == 0) * x[0]
        )
    ),
    "rare refusals": _fair(lambda rng, x, site: drawn(rng, 5 + x.sum(0))),
    "five unequal groups": _fair(
        lambda rng, x, site: drawn(rng, x.sum(0) + 0.5 * site), groups=(0.1, 0.6, 0.22, 0.06, 0.02)
    ),
    "many small jobs": _many_jobs,
    "skewed, with blanks": _skewed,
    "skewed amounts": _fair(
        lambda rng, x, site: np.exp(0.3 * x.sum(0) + 0.1 * site + rng.normal(0, 0.3, len(site))),
        "amount",
    ),
    "three classes": _fair(
        lambda rng, x, site: np.array(["low", "middle", "top"])[
            np.digitize(x.sum(0) + rng.logistic(size=len(site)), (-2, 1))
        ],
        "classes",
    ),
}
"""Each makes (columns, kind of decision): features matter greatly, and the group not at all."""


def with_gap(rng, people, gap):
    """Group A's chance is `gap` lower than that of anyone else with the same features."""
    columns, x, _ = applicants(rng, people)
    chance = 0.2 + 0.7 * expit(x.sum(0) + 1) - gap * (columns["group"] == "A")
    return columns | {"decision": rng.random(people) < chance}


def with_wronged(rng, people, wronged):
    """Some well-qualified people of group A are refused. Also gives their rows."""
    columns, x, _ = applicants(rng, people)
    scores = 3 * x.sum(0) + 6
    decision = drawn(rng, scores)
    chosen = rng.choice(np.flatnonzero((columns["group"] == "A") & (scores > 5)), wronged, False)
    decision[chosen] = False
    return columns | {"decision": decision}, chosen


def with_pocket(rng, people=20_000, effect=0.0, everyone=False):
    """Women on nights at site F, 1% of all, are favoured at 25% against 50%; or all there are."""
    group, shift = (
        rng.choice(["men", "women"], people),
        rng.choice(["day", "evening", "night", "weekend", "flexible"], people),
    )
    site, score = rng.choice(list("ABCDEFGHIJ"), people), rng.normal(size=people)
    pocket = (shift == "night") & (site == "F") & ((group == "women") | everyone)
    chance = expit(effect * score) * np.where(pocket, 0.5, 1)
    return {
        "group": group,
        "shift": shift,
        "site": site,
        "score": score,
        "age": rng.integers(20, 65, people),
        "team": rng.choice(list("pqrstu"), people),
        "decision": rng.random(people) < chance,
    }
