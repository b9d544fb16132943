"""The audit's answer, worded once for the Summary tab, page 1, the memo and the terminal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from engine.core.findings import Finding, Role, Verdict
from engine.core.sections import Section, Statement, View
from engine.export.answers import Answer, answers
from engine.findings.causes import Standing
from engine.findings.ranking import Ranked, rank
from engine.findings.wording import worded
from engine.findings.wording.briefs import Brief, brief
from engine.spec.report import Record

_QUALIFYING = ("uneven-blanks", "many-blanks", "one-outcome", "one-group", "not-computed")
"""Codes that qualify the whole report, besides those whose role says so."""
_TELLING = ("pay-gap", "pay-categories", "lowest-ratio", "change", "gone")
"""Codes that are news without a flag, even beside the flags."""
_NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


@dataclass(frozen=True, kw_only=True)
class Item(Brief):
    """A numbered flag."""

    number: int
    ranked: Ranked
    record: Record
    """The officer's record of it; a blank one if there is none."""
    kept: Record | None = None
    """The record as it is saved, which may have been made on evidence now merged under this."""

    @property
    def explained(self) -> bool:
        return self.ranked.standing is Standing.EXPLAINED

    @property
    def alone(self) -> str:
        """The title for when the body is left out, with what must not be lost."""
        if self.explained:
            return f"{self.title} (explained)"
        scoreless = self.ranked.finding.figures.get("no_credit_score")
        return f"{self.title} (a credit score could explain it)" if scoreless else self.title

    @property
    def recorded(self) -> str:
        owner = f" Owner: {self.record.owner}." if self.record.owner else ""
        return f"Status: {self.record.status}.{owner}" if self.kept else ""

    @property
    def note(self) -> str:
        return self.record.note


@dataclass(frozen=True)
class FoldedLine:
    """Findings that are counted on one line."""

    label: str
    findings: tuple[Ranked, ...]


@dataclass(frozen=True, kw_only=True)
class Summary:
    heading: str
    notices: tuple[Statement, ...]
    """What qualifies the whole report."""
    items: tuple[Item, ...]
    answers: tuple[Answer, ...]
    others: tuple[Statement, ...]
    """The main comparisons that have no flag. Beside flags, only those that are news."""
    advice: tuple[Statement, ...]
    """The repairs, in full."""
    notes: tuple[Statement, ...]
    folds: tuple[FoldedLine, ...]
    unsure: int
    """The comparisons with too few people to tell."""
    action: str
    """The next step, if there is no item to give one."""
    earlier: tuple[Record, ...]
    """Records whose findings are no longer flagged."""


def summarise(
    sections: Iterable[Section], records: Sequence[Record] = (), *, public: bool = False
) -> Summary:
    ranked = rank(sections)
    leading = [x for x in ranked if x.finding.headline]
    notices = [x for x in leading if _is_notice(x)]
    flags = [x for x in leading if x.finding.flagged and x not in notices]
    rest = [x for x in leading if x not in notices and x not in flags]
    advice = [x for x in rest if x.section.view is View.TRADEOFFS]
    others = [x for x in rest if _is_main_comparison(x)]
    notes = [x for x in rest if x not in (*advice, *others) and _is_note(x.finding)]
    if any(x.finding.code == "change" for x in flags):
        # Beside an alert, what has not changed would take the room that the alert needs.
        others = [x for x in others if x.finding.code != "change"]
    items = _items(flags, records)
    found = answers(flags, ranked, public)
    unsure = found[0].tone == "unsure"
    posted = any(x.finding.code == "lowest-ratio" for x in others)
    heading, action = _heading(items, found[0]), _without_flags(unsure=unsure)
    if posted:
        heading, action = "The impact ratios", ""
    elif not any(x.finding.attribute for x in ranked):
        heading, action = "No groups were compared", ""
    return Summary(
        heading=heading,
        notices=_said(notices),
        items=items,
        answers=found,
        others=_said(x for x in others if not items or x.finding.code in _TELLING),
        advice=_said(advice),
        notes=_said(notes),
        folds=_folds(ranked, notes),
        unsure=len(_compared(ranked, Verdict.CANNOT_TELL)),
        action="" if items else action,
        earlier=tuple(x for x in records if all(x is not item.kept for item in items)),
    )


def _said(found: Iterable[Ranked]) -> tuple[Statement, ...]:
    return tuple(dict.fromkeys(worded(x.finding) for x in found))


def _is_notice(each: Ranked) -> bool:
    return each.finding.role is Role.NOTICE or each.finding.code in _QUALIFYING


def _is_main_comparison(each: Ranked) -> bool:
    finding = each.finding
    return each.section.view is View.GROUPS and bool(finding.attribute or finding.terms.outcome)


def _is_note(finding: Finding) -> bool:
    """What the answers already say is no note."""
    return not finding.code.startswith(("consistency", "peers-alike", "no-proxy"))


def _items(flags: Sequence[Ranked], records: Sequence[Record]) -> tuple[Item, ...]:
    """Match each record to the flag that it names, or else to one that has that as evidence."""
    left = {x.identity: x for x in records}
    kept = {top: left.pop(top.finding.identity, None) for top in flags}
    items = []
    for number, top in enumerate(flags, 1):
        evidence = [x.finding for x in top.evidence]
        merged = (x.identity for x in evidence if x.flagged and x.group == top.finding.group)
        found = kept[top] or next((left.pop(x) for x in merged if x in left), None)
        told = brief(top.finding, evidence)
        own = {"identity": top.finding.identity, "title": told.title}
        record = found.changed(**own) if found else Record.model_validate(own)
        if top.status:
            told = replace(told, title=f"[{top.status.title()}] {told.title}")
        items.append(Item(**vars(told), number=number, ranked=top, record=record, kept=found))
    return tuple(items)


def _count(number: int) -> str:
    return _NUMBERS[number] if number < len(_NUMBERS) else f"{number:,}"


def _heading(items: Sequence[Item], first: Answer) -> str:
    explained = sum(x.explained for x in items)
    if urgent := len(items) - explained:
        said = f"{_count(urgent)} {'thing needs' if urgent == 1 else 'things need'} attention"
        more = "one more gap is" if explained == 1 else f"{_count(explained).lower()} more gaps are"
        return f"{said}; {more} explained" if explained else said
    if explained:
        gaps = "gap, which" if explained == 1 else "gaps, which"
        return f"{_count(explained)} {gaps} other factors explain"
    if first.tone == "unsure":
        return "No gap is flagged, but one cannot be ruled out"
    return "No gap is flagged"


def _without_flags(*, unsure: bool) -> str:
    if unsure:
        return "Next: where there are too few to tell, review the cases, or audit a larger file."
    return "Next: keep this report, and repeat the audit next period."


def _compared(ranked: Sequence[Ranked], verdict: Verdict) -> tuple[Ranked, ...]:
    """List the comparisons with a verdict, but not the other side of a flagged one."""
    flags = (x.finding for x in ranked if x.finding.flagged and not x.finding.place)
    mirrors = {(x.attribute, x.reference) for x in flags}
    found = (x for x in ranked if x.finding.group and x.finding.verdict is verdict)
    return tuple(
        x
        for x in found
        if not x.finding.neutral and (x.finding.attribute, x.finding.group) not in mirrors
    )


def _comparisons(found: Sequence[Ranked]) -> str:
    return f"{len(found):,} comparison{'' if len(found) == 1 else 's'}"


def _folds(ranked: Sequence[Ranked], notes: Sequence[Ranked]) -> tuple[FoldedLine, ...]:
    clear, unsure = (_compared(ranked, x) for x in (Verdict.NO_FLAG, Verdict.CANNOT_TELL))
    further = tuple(x for x in ranked if x.finding.flagged and not x.finding.headline)
    folds = (
        FoldedLine(f"Lesser flags: {len(further):,}", further),
        FoldedLine(f"Checked, with no flag: {_comparisons(clear)}", clear),
        FoldedLine(f"Too few to tell: {_comparisons(unsure)}", unsure),
        FoldedLine(f"Notes on this file: {len(notes):,}", tuple(notes)),
    )
    return tuple(x for x in folds if x.findings)
