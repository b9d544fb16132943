"""What an audit may show outside the window, and how it introduces itself."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from engine.audit.runner import Audit
from engine.context.ages import ages_on, day_in_words
from engine.core.about import NAME, VERSION
from engine.core.errors import InputError
from engine.core.formats import listed, set_ratio_line
from engine.core.sections import Section, View
from engine.data.columns import Categories, YesNo
from engine.data.direction import in_words
from engine.data.periods import labels_of
from engine.export.small_cells import blanked, marked
from engine.findings.groups.basis import POSTED
from engine.findings.groups.snapshots import uncounted
from engine.findings.groups.staff import staff_of
from engine.findings.groups.truth import truth_meaning
from engine.findings.shared.refusal import not_computed
from engine.measures.disclosure import IDENTIFIABLE

CAVEAT = (
    "This is statistical evidence, not a legal conclusion. A gap does not prove discrimination, "
    "and finding none does not prove fairness."
)


_EXPORTED = WeakKeyDictionary[Audit, tuple[Section, ...]]()


def exported(audit: Audit) -> tuple[Section, ...]:
    """Select the sections that may leave the window, by view. Every export takes them from here.

    Individuals appear only on request. Small cells are hidden in a public version, and otherwise
    mark the export as internal.
    """
    set_ratio_line(audit.context.line)
    if audit not in _EXPORTED:
        allowed = _allowed(audit)
        _EXPORTED[audit] = tuple(x for view in View for x in allowed if x.view is view)
    return _EXPORTED[audit]


def _allowed(audit: Audit) -> list[Section]:
    report, smallest = audit.spec.report, audit.spec.evidence.smallest_cell
    sections = [x for x in audit.sections if report.names_people or not x.personal]
    if not report.public:
        return [marked(x, max(smallest, IDENTIFIABLE)) for x in sections]
    if audit.context.kind.posted_summary:
        sections = [x for x in sections if x.refusal or x.key.split("/")[0] in POSTED]
    return [_without_cause(x) if x.refusal else blanked(x, smallest) for x in sections]


def _without_cause(section: Section) -> Section:
    """Withhold a refusal's cause, which may quote the data. The user is still told it."""
    bare = not_computed(key=section.key, view=section.view, title=section.title, cause="")
    return replace(bare, reminders=(section.refusal,))


def reminders(audit: Audit) -> list[str]:
    """List what to tell the user at export. The report itself states only facts."""
    return list(dict.fromkeys(text for section in exported(audit) for text in section.reminders))


def privacy(audit: Audit) -> str:
    """Say what a reader could learn about one person."""
    sections = exported(audit)
    if any(section.personal for section in sections):
        return "This report shows individuals, with their details."
    groups = list(dict.fromkeys(group for section in sections for group in section.exposes))
    named = f" Small enough to identify someone: {listed(groups, most=3)}." if groups else ""
    if audit.population.aliases.columns and audit.spec.report.names_people:
        return f"This report may name people.{named}"
    if audit.spec.report.public:
        return f"This report names no one.{named}"
    if audit.population.aliases.columns:
        named += " People's names are replaced by aliases."
    way_out = " The public version hides small groups." if audit.spec.evidence.smallest_cell else ""
    return (
        "This report names no one, but a small group's figures can reveal what was decided about "
        f"a person.{named}{way_out}"
    )


def mark(audit: Audit) -> str:
    """Say who may read the export, for the head of each page."""
    sections = exported(audit)
    if any(section.personal for section in sections):
        return "Confidential: shows individuals"
    exposes = any(section.exposes for section in sections)
    if audit.spec.report.public:
        return "Public version: rests on small groups" if exposes else "Public version"
    return "Internal: shows small groups" if exposes else ""


def title(audit: Audit) -> str:
    rules = audit.context.kind
    return audit.spec.report.title.strip() or rules.report_title or rules.title


def facts(audit: Audit) -> list[tuple[str, str]]:
    """List what was audited. A public version gives no total: it could reveal a hidden cell."""
    spec, population = audit.spec, audit.population
    private = not spec.report.public
    lines = [
        ("Kind of audit", audit.context.kind.title if spec.report.title.strip() else ""),
        ("Data", f"{population.table.name}, {population.extent}" if private else ""),
        _outcome(audit),
        ("Score", in_words(population.table, spec, spec.score) if spec.score else ""),
        *particulars(audit),
        ("Groups compared", listed(spec.protected, most=12)),
        ("Judged on", listed(spec.features, most=12) if private else ""),
    ]
    return [(name, value) for name, value in lines if value]


def particulars(audit: Audit) -> list[tuple[str, str]]:
    """List the facts that only some kinds of audit have, and that page 1 must state."""
    lines = [("Pay columns", _pay_columns(audit)), *_layoff(audit), ("Period", _period(audit))]
    return [(name, value) for name, value in lines if value]


def provenance(audit: Audit) -> list[tuple[str, str]]:
    """List what someone needs to check that they hold the same data, and to repeat the run."""
    spec, table = audit.spec, audit.population.table
    made = [("Made with", f"{NAME} {VERSION}, random seed {spec.seed}")]
    if spec.report.public:
        return [("Fingerprint (SHA-256)", table.fingerprint), *made]
    lines = [
        ("File", table.name),
        ("Fingerprint (SHA-256)", table.fingerprint),
        ("Judged on", ", ".join(spec.features)),
        ("Turned out well", truth_meaning(spec.truth) if spec.truth else ""),
        *made,
        ("To repeat it", "Open the saved audit, or type: evenhand run audit.json --out FOLDER"),
    ]
    return [(name, value) for name, value in lines if value]


def _outcome(audit: Audit) -> tuple[str, str]:
    outcome, decision = audit.population.outcome, audit.spec.decision
    if isinstance(outcome, YesNo):
        return "Favourable outcome", outcome.meaning
    if isinstance(outcome, Categories):
        return "Decision", f"{outcome.name}, in classes"
    better = "higher" if decision is None or decision.higher_is_better else "lower"
    return "Decision", f"{outcome.name}, an amount; {better} is better"


def _layoff(audit: Audit) -> list[tuple[str, str]]:
    version, day, lines = audit.spec.layoff.version, ages_on(audit.spec), []
    if version:
        moved = f": {len(version.added):,} put on it and {len(version.removed):,} taken off"
        moved = "" if audit.spec.report.public else moved
        lines.append(("Layoff list", f"“{version.name}”, which is not the file's own{moved}"))
    if day and audit.context.kind.layoff:
        lines.append(("Ages as of", day_in_words(day)))
    return lines


def _period(audit: Audit) -> str:
    """Say which period the findings are about, and how far back it is compared."""
    if not audit.earlier or audit.spec.report.public:
        return ""
    *before, last = labels_of([*audit.earlier, uncounted(audit.population.table, audit.spec)])
    return f"{last}, followed since {before[0]}"


def _pay_columns(audit: Audit) -> str:
    try:
        staff = staff_of(audit.context)
    except InputError:
        return ""  # The section on pay gives the cause.
    return staff.columns if staff else ""
