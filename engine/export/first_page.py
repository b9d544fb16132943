"""Page 1: as much of the summary as fits in 300 words, everything on the page counted."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any
from weakref import WeakKeyDictionary

from engine.audit.runner import Audit
from engine.core.formats import listed
from engine.data.columns import Categories, YesNo
from engine.export.contents import CAVEAT, exported, mark, particulars, title
from engine.export.summary import Item, Summary, summarise

MOST_WORDS = 300
_FOOTER_WORDS = 6
_MOST_IN_FULL = 4
_MOST_LISTED = 8
_SMALL = "Some groups in its tables are small enough to identify someone."
_UNPRINTED = ("tone", "key")

_SUMMARIES = WeakKeyDictionary[Audit, Summary]()


def summary_of(audit: Audit) -> Summary:
    """Summarise what may be exported. The officer's record is never published."""
    if audit not in _SUMMARIES:
        report = audit.spec.report
        records = () if report.public else report.records
        _SUMMARIES[audit] = summarise(exported(audit), records, public=report.public)
    return _SUMMARIES[audit]


def subject(audit: Audit) -> str:
    """Say in a line who was examined, and on what."""
    population, words = audit.population, audit.context.phrasing
    outcome, by = population.outcome, listed(audit.spec.protected, most=4)
    if isinstance(outcome, YesNo):
        what = f"Favourable: {outcome.meaning}."
    else:
        what = f"{'Classes' if isinstance(outcome, Categories) else 'Amount'}: {outcome.name}."
    what += "".join(f" {name}: {value}." for name, value in particulars(audit))
    if audit.spec.report.public:
        return f"{what} Compared by {by}." if by else what
    many = population.extent if audit.context.repeated else f"{len(population):,} {words.people}"
    return f"{many} in {population.table.name}{by and f', by {by}'}. {what}"


def byline(audit: Audit) -> str:
    report = audit.spec.report
    return ", ".join(filter(None, (report.author and f"Prepared by {report.author}", report.date)))


def first_page(audit: Audit) -> dict[str, Any]:
    """Choose the fullest version that is short enough. What qualifies the report always stays."""
    summary, report = summary_of(audit), audit.spec.report
    small = any(section.exposes for section in exported(audit))
    fixed = {
        "legend": report.legend,
        "mark": mark(audit),
        "organisation": report.organisation,
        "title": title(audit),
        "byline": byline(audit),
        "subject": subject(audit),
        "heading": summary.heading,
        "notices": [x.text for x in summary.notices],
        "action": summary.action,
        "folds": [x.label for x in summary.folds],
        "caveat": f"{CAVEAT} {_SMALL}" if small else CAVEAT,
    }
    for version in _versions(summary):
        if count_words(page := fixed | version) + _FOOTER_WORDS <= MOST_WORDS:
            break
    return page


def _versions(summary: Summary) -> Iterator[dict[str, Any]]:
    """List ever shorter versions. Every flag's title is worth more than a later flag's detail."""
    total = len(summary.items)
    listed_, full = min(total, _MOST_LISTED), min(total, _MOST_IN_FULL)
    for others in range(len(summary.others), 0, -1) or [0]:
        yield _version(summary, full, listed_, others=others, detail=2)
    for detailed in range(full, 0, -1):
        for shown in range(listed_, min(max(detailed, 3), listed_) - 1, -1):
            yield _version(summary, detailed, shown, others=1, detail=1)
            yield _version(summary, detailed, shown, others=1, detail=0)
    for detailed, shown in ((1, 2), (1, 1), (0, 1), (0, 0)):
        yield _version(summary, detailed, shown, detail=0)


def _version(
    summary: Summary, detailed: int, shown: int, *, detail: int, others: int = 0
) -> dict[str, Any]:
    """`detail` is 2 for everything, 1 without the officer's notes, and 0 with short answers."""
    more = len(summary.items[shown:])
    answers = [
        {"question": x.question, "tone": x.tone, "text": x.text if detail else x.sentences[0]}
        for x in summary.answers
    ]
    return {
        "items": [
            item_contents(x, full=x.number <= detailed, note=detail > 1)
            for x in summary.items[:shown]
        ],
        "more": f"{more} more {'flag is' if more == 1 else 'flags are'} inside." if more else "",
        "answers": answers,
        "others": [asdict(x) for x in summary.others[:others]],
    }


def item_contents(item: Item, *, full: bool = True, note: bool = True) -> dict[str, Any]:
    return {
        "number": str(item.number),
        "tone": "unsure" if item.explained else "flag",
        "title": item.title if full else item.alone,
        "body": item.body if full else "",
        "action": item.action if full else "",
        "record": " ".join(filter(None, (item.recorded, item.note if full and note else ""))),
        "bars": [asdict(x) for x in item.bars] if full else [],
        "lead": item.lead_bar,
    }


def count_words(contents: object) -> int:
    if isinstance(contents, dict):
        return sum(count_words(x) for key, x in contents.items() if key not in _UNPRINTED)
    if isinstance(contents, list):
        return sum(map(count_words, contents))
    return len(contents.split()) if isinstance(contents, str) else 0
