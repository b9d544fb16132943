"""Running an audit: from a table and a spec to findings."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.audit.analyses import ANALYSES, Analysis
from engine.audit.follow_up import FOLLOWED, with_flags
from engine.audit.recounting import Recounter
from engine.context.audit import AuditContext
from engine.context.kinds import audit_kind
from engine.core.errors import InputError
from engine.core.findings import Finding
from engine.core.formats import set_ratio_line
from engine.core.sections import Section, View
from engine.core.work import Progress, checkpoint, second_thread
from engine.data.ambiguity import Ambiguity
from engine.data.columns import Numbers
from engine.data.population import Population, check_varied, populate
from engine.data.table import Table
from engine.findings.shared.refusal import not_computed
from engine.spec import Spec
from engine.spec.snapshot import Snapshot
from engine.spec.tracking import Reads


@dataclass(frozen=True, eq=False)
class Audit:
    """A finished audit: all that an export needs."""

    context: AuditContext
    sections: tuple[Section, ...]
    earlier: tuple[Snapshot, ...] = ()
    """The spec's earlier periods, counted."""

    @property
    def spec(self) -> Spec:
        return self.context.spec

    @property
    def population(self) -> Population:
        return self.context.population


class Auditor:
    """Audits one table, again and again, redoing only what a change of spec affects."""

    def __init__(self, table: Table, *, live: bool = False) -> None:
        self.table, self.live = table, live
        self._population: tuple[object, Population] | None = None
        self._found: dict[Analysis, tuple[Reads, tuple[Section, ...], list[Finding | Section]]] = {}
        self._recounter = Recounter(_summed_up)

    def population(self, spec: Spec) -> Population:
        key = (spec.source, spec.decision, spec.layoff.version)
        if not self._holds(key, spec.report.names_people):
            self._population, self._found = None, {}
            self._population = (key, populate(self.table, spec, must_vary=False))
        assert self._population
        population = self._population[1]
        # Equal pay for all is itself a statutory figure.
        statutory = audit_kind(spec.evidence.kind).pay and isinstance(population.outcome, Numbers)
        if spec.decision and not statutory:
            check_varied(population, spec.decision)
        return population

    def _holds(self, key: object, named: bool) -> bool:
        if self._population is None or self._population[0] != key:
            return False
        return self._population[1].named == named or not self._population[1].aliases.columns

    def run(self, spec: Spec, views: Sequence[View] = ()) -> Iterator[Progress | Section | Audit]:
        """Sections as they are found, and last the finished audit. `views` limits them."""
        yield Progress("Counting people")
        # No analysis sees the officer's records, so editing one reruns nothing.
        unrecorded = spec.changed_in("report", records=())
        context = AuditContext(self.population(spec), unrecorded, self.live)
        set_ratio_line(context.line)
        found: dict[Analysis, list[Section]] = {}
        periods: tuple[Snapshot, ...] = ()
        wanted = [x for x in ANALYSES if _is_called_for(x, context, views)]
        with second_thread() as start:
            slowest_first = sorted((x for x in wanted if x.aside), key=lambda x: not x.late)
            begun = {x: start(self._analyse(x, context, [])) for x in slowest_first}
            for analysis in sorted(wanted, key=lambda x: x.late):
                sections = [section for each in found.values() for section in each]
                # Analyses in one view that stop for the same cause give it once.
                given = {s.refusal for s in sections if s.view is analysis.view} - {""}
                earlier = (x for section in sections for x in section.findings)
                flags = [x for x in earlier if x.code in analysis.builds_on and x.flagged]
                own = context
                if analysis.monitors:
                    periods = yield from self._recounter.periods(context)
                    own = replace(context, spec=context.spec.changed_in("report", earlier=periods))
                for event in begun.get(analysis) or self._analyse(
                    analysis, own, [*(sections if analysis.reviews else flags)]
                ):
                    if not isinstance(event, Section) or event.refusal not in given:
                        yield event
                found[analysis] = [s for s in self._found[analysis][1] if s.refusal not in given]
        sections = [section for analysis in wanted for section in found[analysis]]
        yield Audit(replace(context, spec=spec), tuple(sections), periods)

    def finish(self, spec: Spec) -> Audit:
        """The finished audit, for callers that show nothing on the way."""
        return next(event for event in self.run(spec) if isinstance(event, Audit))

    def _analyse(
        self, analysis: Analysis, context: AuditContext, flags: list[Finding | Section]
    ) -> Generator[Progress | Section]:
        kept = self._found.get(analysis)
        if kept and kept[2] == flags and kept[0].move_to(context.spec):
            yield from kept[1]
            return
        yield Progress(analysis.title)
        found: dict[str, Section] = {}
        reads = Reads(context.spec)
        try:
            for event in analysis.run(replace(context, spec=reads.watched), *flags):
                checkpoint()
                if isinstance(event, Section):
                    found[event.key] = event
                yield event
        except Ambiguity:
            raise
        except InputError as error:
            title = analysis.title
            section = not_computed(key=title, view=analysis.view, title=title, cause=str(error))
            found[section.key] = section
            yield section
        self._found[analysis] = (reads, tuple(found.values()), flags)


def _is_called_for(analysis: Analysis, context: AuditContext, views: Sequence[View]) -> bool:
    if views and analysis.view not in views:
        return False
    if analysis.monitors and not context.spec.report.earlier:
        return False
    if context.kind.layoff and analysis.view is View.TRADEOFFS:
        return False  # Changing a layoff list by group can itself be discrimination.
    return analysis.public or (context.population.varied and not context.public)


def _summed_up(table: Table, spec: Spec) -> Snapshot:
    audit = next(x for x in Auditor(table).run(spec, FOLLOWED) if isinstance(x, Audit))
    return with_flags(audit.context, audit.sections)
