"""The Proxies view, one protected column at a time."""

from collections.abc import Iterator

from engine.context.audit import AuditContext
from engine.core.sections import Section
from engine.findings.proxies import conflict, features, gap
from engine.findings.proxies.contrast import Contrast
from engine.findings.shared.peer_context import PeerContext


def run(context: AuditContext) -> Iterator[Section]:
    for contrast in _contrasts(context):
        yield features.section(contrast)
        if contrast.pair:
            yield from gap.sections(contrast, *contrast.pair)


def conflicts(context: AuditContext) -> Iterator[Section]:
    return (conflict.section(x, *x.pair) for x in _contrasts(context) if x.pair)


def _contrasts(context: AuditContext) -> list[Contrast]:
    spec, cohort = context.spec, PeerContext.of(context)
    factors = set(spec.features) - {*spec.protected, context.population.outcome.name}
    if not (factors and cohort.attributes):
        return []
    return [Contrast(cohort, grouping) for grouping in cohort.context.singles]
