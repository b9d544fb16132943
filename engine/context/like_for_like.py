"""The model of the outcome that every like-for-like comparison shares."""

from collections.abc import Sequence

from engine.context.audit import AuditContext
from engine.context.cache import cached
from engine.context.groupings import Grouping
from engine.core.arrays import Coded, Floats, Mask
from engine.core.errors import InputError
from engine.core.findings import Finding, Verdict
from engine.data.columns import Categories, Column
from engine.data.leaks import leaks
from engine.measures.adjusted.gaps import AdjustedGroups, LikeForLike, Membership, Scale, scale_of
from engine.measures.space import all_differ


def factor_names(context: AuditContext) -> tuple[str, ...]:
    """The factors that the user named, or else the features that count; and the job."""
    spec, decision = context.spec, context.population.outcome.name
    named, usual = spec.evidence.factors, [spec.evidence.within]
    if decision in named:
        raise InputError(f'"{decision}" is the decision, so it cannot be a factor.')
    if not named:
        alike = spec.likeness
        usual = [*(x for x in spec.features if alike.weight(x) > 0), *alike.must_match, *usual]
    barred = {decision, *spec.group_columns, *spec.evidence.probabilities}
    return tuple(dict.fromkeys((*named, *(x for x in usual if x and x not in barred))))


@cached
def leaky_factors(context: AuditContext) -> tuple[str, ...]:
    """The factors that give the decision away or restate a group, and so explain any gap."""
    return tuple(leaks(context.population.table, context.spec, factor_names(context)))


def discounted(context: AuditContext, finding: Finding) -> Finding:
    """Keep a like-for-like finding that rests on `leaky_factors` from clearing anyone."""
    if finding.flagged or not (leaky := leaky_factors(context)):
        return finding
    unsure = finding.but(verdict=Verdict.CANNOT_TELL, neutral=False, overturns=False)
    return unsure.having(leaky=leaky, fate="")


def factors_of(context: AuditContext, names: Sequence[str]) -> list[Column]:
    """A job's code is a label, even when written as a number. A column of IDs is no factor."""
    population, job = context.population, context.spec.evidence.within
    columns = (population.categories(x) if x == job else population.column(x) for x in names)
    return [column for column in columns if not all_differ(column)]


def fit_among(
    context: AuditContext,
    outcome: Floats | Mask,
    among: Mask | None = None,
    names: Sequence[str] | None = None,
    scale: Scale | None = None,
) -> LikeForLike:
    """Model any outcome, such as passing one step, over the rows `among` (all by default).

    `outcome` has an entry for every row; the model's arrays have one for each row `among`.
    """
    population, job = context.population, context.spec.evidence.within
    rows = slice(None) if among is None else among
    factors = factors_of(context, factor_names(context) if names is None else names)
    factors = [factor.take(rows) for factor in factors]
    jobs = (x for x in factors if x.name == job and isinstance(x, Categories))
    return LikeForLike(
        outcome[rows],
        factors,
        scale=scale or scale_of(outcome[rows], context.spec.better > 0),
        weights=None if population.weights is None else population.weights[rows],
        persons=None if population.persons is None else population.persons[rows],
        jobs=next(((x.codes, len(x.labels)) for x in jobs), None),
    )


def membership(grouping: Grouping, among: Mask | None = None) -> Membership:
    rows = slice(None) if among is None else among
    if grouping.chances:
        return [chance[rows] for chance in grouping.chances]
    return grouping.column.codes[rows], len(grouping.labels)


def other_groups(
    context: AuditContext, grouping: Grouping, among: Mask | None = None
) -> list[Coded]:
    """The other protected columns, which a gap by this one holds equal."""
    rows = slice(None) if among is None else among
    own = {x.name for x in (grouping, *grouping.parts)}
    return [(x.column.codes[rows], len(x.labels)) for x in context.singles if x.name not in own]


def adjusted_groups(
    context: AuditContext, grouping: Grouping, names: Sequence[str] | None = None, label: str = ""
) -> AdjustedGroups:
    """Set a grouping against the shared model of the decision, or of its class `label`.

    `names` replaces the audit's factors. A column is never a factor in its own gap.
    """
    names = factor_names(context) if names is None else names
    factors = tuple(sorted(set(names) - {grouping.name}))
    fit = _model(context, factors, label)
    return context.population.memo.once(
        f"adjusted {grouping.name} {label} {_slot(context, factors)}",
        (fit, context.groupings),
        lambda: fit.by(membership(grouping), other_groups(context, grouping)),
    )


def _slot(context: AuditContext, factors: tuple[str, ...]) -> str:
    """One model is kept of the audit's own factors, and one of any others."""
    return "own" if set(factors) == set(factor_names(context)) else "other"


def _model(context: AuditContext, factors: tuple[str, ...], label: str) -> LikeForLike:
    outcome, spec = context.population.outcome, context.spec
    if not isinstance(outcome, Categories):
        values = outcome.values
    elif label:
        values = outcome.codes == outcome.labels.index(label)
    else:
        raise InputError("It needs a yes-or-no decision or an amount. Choose a favourable class.")
    return context.population.memo.once(
        f"like for like {label} {_slot(context, factors)}",
        (factors, spec.evidence.within, spec.better),
        lambda: fit_among(context, values, names=factors),
    )
