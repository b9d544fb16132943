"""What goes in the report and its appendix. resources/report gives them their look."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from engine.audit.runner import Audit
from engine.core.about import NAME, VERSION
from engine.core.sections import Block, Chart, Section, Sheet, Statement, View
from engine.core.work import CORES, checkpoint
from engine.export import QUESTIONS, TONE_LABELS
from engine.export.charts import drawn, is_rows
from engine.export.contents import exported, facts, mark, privacy, provenance, title
from engine.export.evidence import exhibits, tests_sheet
from engine.export.first_page import byline, first_page, item_contents, summary_of
from engine.export.layout import MOST_ROWS, breakable, fitted
from engine.export.memo import limits
from engine.export.spelling import is_american, paper, speller
from engine.export.summary import Item
from engine.export.typeset import each_text, typeset
from engine.findings.wording import worded

Contents = dict[str, Any]

_MOST_PAGES = 4
"""Of evidence. Further flags share a page."""
_MOST_FURTHER = 40
_FEW_ROWS = 14
_ALL = 2_000
"""Rows of a table that the law asks for."""
_GROUP_FILES = ("groups", "amounts", "classes")
_LENDING = ("underwriting", "pricing", "overrides")


def pdf_bytes(audit: Audit) -> bytes:
    return _Writer(audit).report()()


def appendix_bytes(audit: Audit) -> bytes:
    return _Writer(audit).appendix()()


@contextmanager
def both_pdfs(audit: Audit) -> Iterator[tuple[Future[bytes], Future[bytes] | None]]:
    """Typeset the report and its appendix while the caller works. A public report stands alone."""
    writer = _Writer(audit)
    with ThreadPoolExecutor(1 + (CORES > 2)) as pool:
        appendix = None if audit.spec.report.public else pool.submit(writer.appendix())
        yield pool.submit(writer.report()), appendix


class _Writer:
    def __init__(self, audit: Audit) -> None:
        self.audit, self.settings = audit, audit.spec.report
        self.sections, self.summary = exported(audit), summary_of(audit)
        self._spell = speller(audit)

    def report(self) -> Callable[[], bytes]:
        """Gather the report, and return the job that typesets it."""
        settings = self.settings
        if settings.public:
            chapters = [*self._views(), *self._notes(), self._data(), *self._method()]
        else:
            chapters = [*self._groups(), *self._repairs(), *self._notes(), self._basis()]
        items = self.summary.items if settings.evidence_pages and not settings.public else ()
        first = first_page(self.audit)
        further = self.summary.items[len(items[:_MOST_PAGES]) :]
        # Without pages of evidence, what page 1 had no room for is still listed.
        if further and (items or first["more"] or not all(x["body"] for x in first["items"])):
            chapters.insert(0, self._further(further))
        pages = [self._page(x) for x in items[:_MOST_PAGES]]
        return self._job(first=first, pages=pages, chapters=chapters, sign=settings.sign_off)

    def appendix(self) -> Callable[[], bytes]:
        chapters = [*self._views(), self._data(), *self._method()]
        return self._job(first=None, pages=[], chapters=chapters, sign=False)

    def _job(self, **parts: Any) -> Callable[[], bytes]:
        audit, settings = self.audit, self.settings
        contents = parts | {
            "title": breakable(title(audit), 24),
            "organisation": settings.organisation,
            "author": breakable(settings.author, 24),
            "byline": byline(audit),
            "legend": settings.legend,
            "paper": paper(audit.spec),
            "region": "US" if is_american(audit.spec) else "GB",
            "mark": mark(audit),
            "program": f"{NAME} {VERSION}",
            "fingerprint": audit.population.table.fingerprint,
            "privacy": breakable(privacy(audit), 40),
            "tones": TONE_LABELS,
        }
        checkpoint()
        return partial(typeset, each_text(contents, self._spell))

    def _blocks(self, blocks: Iterable[Block], most: int = MOST_ROWS) -> list[Contents]:
        found = []
        for block in blocks:
            if isinstance(block, Chart) and block.printed:
                found.append(drawn(block))
            elif isinstance(block, Statement):
                found.append({"kind": "statement", "text": block.text, "tone": block.tone})
            elif isinstance(block, Sheet) and block.shown:
                found.append(fitted(block, most))
        return found

    def _whole(self, section: Section, most: int = MOST_ROWS) -> list[Contents]:
        """Print a section. A curve earns its place only as the first chart of a flag or advice."""
        charts = [x for x in section.blocks if isinstance(x, Chart) and x.printed]
        advised = section.view is View.TRADEOFFS
        earned = any(x.headline and (x.flagged or advised) for x in section.findings)
        dropped = [x for x in charts[int(earned) :] if not is_rows(x)]
        blocks = self._blocks((x for x in section.blocks if x not in dropped), most)
        if dropped and not section.findings and all(x["kind"] == "statement" for x in blocks):
            return []
        return [_heading(section.title or "Finding"), *blocks] if blocks else []

    def _page(self, item: Item) -> Contents:
        tests = self._blocks(tests_sheet(item.ranked))
        extras = self._blocks(exhibits(item.ranked), _FEW_ROWS)
        return {"item": item_contents(item), "blocks": tests, "extras": extras}

    def _further(self, items: Sequence[Item]) -> Contents:
        blocks = [{"kind": "item", **item_contents(x)} for x in items[:_MOST_FURTHER]]
        if rest := len(items[_MOST_FURTHER:]):
            blocks += self._blocks([Statement(f"The workbook lists {rest:,} more.", "note")])
        return _chapter("Further findings", blocks)

    def _groups(self) -> list[Contents]:
        """List each group's figures, and in full the tables that the rule asks for."""
        kind, blocks = self.audit.context.kind, []
        crossed = {x.attribute for each in self.sections for x in each.findings if x.parts}
        for section in (x for x in self.sections if x.view is View.GROUPS):
            family = section.key.split("/")[0]
            sheets = [x for x in section.blocks if isinstance(x, Sheet) and x.shown]
            if family == "pay":
                blocks += self._whole(section, _ALL)
            elif kind.every_category and family in ("rates", "amounts"):
                notes = [x for x in section.blocks if isinstance(x, Statement) and x.tone == "note"]
                blocks += self._blocks([*sheets[:1], *notes], _ALL)
            elif self.settings.group_tables and section.topic not in crossed:
                main = (x for x in sheets[:1] if x.file in _GROUP_FILES or family in _LENDING)
                blocks += self._blocks(main, _FEW_ROWS)
        intervals = Statement("The small figures with a number are its 95% interval.", "note")
        blocks += self._blocks([intervals] if blocks else [])
        return [_chapter("Every group's figures", blocks)] if blocks else []

    def _repairs(self) -> list[Contents]:
        blocks = []
        for section in self.sections if self.settings.repair_pages else ():
            advice = [x for x in section.findings if x.headline]
            if section.view is View.TRADEOFFS and advice:
                blocks += [_heading(section.title)]
                sheets = [x for x in section.blocks if isinstance(x, Sheet) and x.shown]
                blocks += self._blocks([*map(worded, advice), *sheets[:1]], _FEW_ROWS)
        return [_chapter(QUESTIONS[View.TRADEOFFS], blocks)] if blocks else []

    def _notes(self) -> list[Contents]:
        lines = [Statement(x) for x in self.settings.notes.splitlines() if x.strip()]
        blocks = self._blocks(lines)
        if self.summary.earlier:
            blocks.append(_heading("Recorded earlier, and no longer flagged"))
        for x in self.summary.earlier:
            owner = f" Owner: {x.owner}." if x.owner else ""
            blocks += self._blocks([Statement(f"{x.title}. Status: {x.status}.{owner} {x.note}")])
        return [_chapter("Notes by the author", blocks)] if blocks else []

    def _basis(self) -> Contents:
        """Tell what was examined, the limits, and the rule that was followed."""
        audit = self.audit
        blocks = [_pairs(dict([*facts(audit), *provenance(audit)]).items())]
        for section in self.sections:
            if section.key == "ledger":
                sheets = [x for x in section.blocks if isinstance(x, Sheet) and x.shown]
                blocks += self._blocks(sheets[:1], _FEW_ROWS)
        said = [*map(Statement, (*limits(self.summary), privacy(audit)))]
        said += [Statement(x.text) for x in self.summary.notes]
        blocks += [_heading("What this report does not show"), *self._blocks(said)]
        blocks += [x for each in self.sections if each.key == "basis" for x in self._whole(each)]
        rest = Statement("The technical appendix holds every table, and the methods.", "note")
        return _chapter("What was examined?", [*blocks, *self._blocks([rest])])

    def _views(self) -> list[Contents]:
        settings = self.settings
        wanted = {
            View.GROUPS: True,
            View.INDIVIDUALS: settings.individual_pages,
            View.PROXIES: settings.proxy_pages,
            View.TRADEOFFS: settings.repair_pages,
        }
        found = (
            (view, [x for each in self.sections if each.view is view for x in self._whole(each)])
            for view in wanted
            if wanted[view]
        )
        return [_chapter(QUESTIONS[view], blocks) for view, blocks in found if blocks]

    def _data(self) -> Contents:
        own = (x for each in self.sections if each.view is View.DATA for x in self._whole(each))
        about = _pairs(dict([*facts(self.audit), *provenance(self.audit)]).items())
        hidden = self._blocks([Statement(privacy(self.audit), "note")])
        return _chapter(QUESTIONS[View.DATA], [about, *hidden, *own])

    def _method(self) -> list[Contents]:
        """For each view, the paragraphs that no earlier one had, and what its headings mean."""
        told: set[str] = set()
        blocks: list[Contents] = []
        for view in View:
            own = [section for section in self.sections if section.view is view]
            paragraphs = dict.fromkeys(p for each in own for p in each.method if p not in told)
            told |= paragraphs.keys()
            terms = dict.fromkeys(
                (field.title, field.help)
                for section in own
                for block in section.blocks
                if isinstance(block, Sheet) and block.shown and block.rows
                for field in block.fields
                if field.shown and field.help
            )
            if paragraphs or terms:
                method = {"kind": "method", "paragraphs": [*paragraphs], "terms": [*terms]}
                blocks += [_heading(view.value), method]
        return [_chapter("How was it measured?", blocks)] if blocks else []


def _chapter(name: str, blocks: list[Contents]) -> Contents:
    return {"title": name, "blocks": blocks}


def _heading(text: str) -> Contents:
    return {"kind": "heading", "text": text}


def _pairs(lines: Iterable[tuple[str, str]]) -> Contents:
    return {"kind": "pairs", "lines": list(lines)}
