"""One budget of false alarms for the whole report, shared out before any outcome is seen."""

from typing import Literal

from engine.context.audit import AuditContext
from engine.context.grades import grades_of
from engine.context.groupings import Grouping
from engine.context.legal_cuts import legal_cuts
from engine.context.tracing import other_factors

Family = Literal[
    "overall", "adjusted", "map", "steps", "strata", "pockets", "trend", "errors", "calibration",
    "benchmark", "price", "grades", "factors",
]  # fmt: skip

_WEIGHTS: dict[Family, int] = {"overall": 7, "adjusted": 5, "map": 4, "steps": 2, "price": 5}
"""Every other family has 1. A price is tested like for like, so those two must be equal."""
_SINGLE, _INTERSECTION = 3, 1

METHOD = (
    "False alarms. The whole report has one budget of 5%, shared out beforehand among the "
    "analyses that it runs and then among the protected columns (weighted Bonferroni). Every "
    "adjusted p-value allows for it. The comparison of everyone gets 7 parts, like for like 5, the "
    "price of loans 5, the map 4, the steps 2, and each further analysis 1. An intersection gets a "
    "third as much as a single column."
)


def multiplicity(context: AuditContext, family: Family, grouping: Grouping | None = None) -> float:
    """Compute the factor on a family's p-values that keeps the whole report to 5% false alarms.

    With a `grouping` it is for that grouping's tests, and otherwise for the family as a whole.
    """
    # With nothing to allow for but the job, the test within jobs is the like-for-like one.
    budgeted = "adjusted" if family == "strata" and not _has_factors(context) else family
    total = sum(_WEIGHTS.get(x, 1) for x in {budgeted, *_families(context)})
    factor = total / _WEIGHTS.get(budgeted, 1)
    if grouping is None:
        return factor
    covered = [x for x in context.groupings if not x.parts]
    if family in ("overall", "strata", "errors"):
        covered = list(context.groupings)
    if family in ("overall", "map", "grades", "factors"):
        covered += legal_cuts(context)
    return factor * max(sum(map(_weight, covered)) / _weight(grouping), 1)


def _has_factors(context: AuditContext) -> bool:
    spec = context.spec
    return bool({*spec.features, *spec.evidence.factors} - {spec.evidence.within})


def _weight(grouping: Grouping) -> int:
    return _INTERSECTION if grouping.parts else _SINGLE


def _families(context: AuditContext) -> list[Family]:
    spec, evidence = context.spec, context.spec.evidence
    runs: dict[Family, object] = {
        "overall": True,
        "adjusted": spec.features
        or evidence.factors
        or evidence.within
        or evidence.estimates_groups,
        "map": evidence.within,
        "grades": grades_of(context),
        "factors": other_factors(context),
        "steps": evidence.funnel,
        "strata": evidence.within and _has_factors(context),
        "pockets": (spec.features or spec.similarity.pockets) and spec.similarity.subgroups,
        "trend": evidence.date,
        "errors": spec.truth,
        "calibration": spec.truth and spec.scoring,
        "benchmark": evidence.benchmarks,
        "price": context.kind.lending and evidence.lending.price,
    }
    return [family for family, wanted in runs.items() if wanted]
