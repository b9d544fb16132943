"""The Summary tab: the ranked findings, the three answers, and the rest folded away."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.core.sections import Statement, View
from engine.export import TONE_LABELS
from engine.export.contents import CAVEAT
from engine.export.first_page import subject
from engine.export.spelling import speller
from engine.export.summary import FoldedLine, Item, summarise
from engine.export.summary import Summary as Model
from engine.findings.wording import worded
from engine.spec.report import Record
from gui.document import Document
from gui.findings.page import ScrollPage
from gui.findings.statement import Sign, StatementView
from gui.glossary import terms_tip
from gui.results.item import ItemCard, RecordDialog
from gui.widgets import Tile, button, chain_focus, column, empty, frame, holder, label, row

_AT_FIRST = 8
"""Findings shown before the user asks for more."""
_MOST_UNFOLDED = 40


class SummaryPage(ScrollPage):
    followed = Signal(str)
    """The key of the section whose evidence was asked for."""

    def __init__(self, document: Document) -> None:
        self._parts, self._unfolded = column(gap=10), column(gap=0)
        self._body, self._foot = holder(self._parts), label(role="muted")
        super().__init__(self._body, self._foot)
        self.document = document
        self.cards: list[ItemCard] = []
        self.model: Model = summarise(())
        self._shown: object = None
        self._most = _AT_FIRST
        self._open: FoldedLine | None = None
        self._spell: Callable[[str], str] = str
        self._subject = ""
        self._timer = QTimer(self, singleShot=True, interval=30)
        self._timer.timeout.connect(self._build)
        document.results_changed.connect(self._schedule)
        document.opened.connect(self._start_over)

    @property
    def is_building(self) -> bool:
        return self._timer.isActive()

    def _start_over(self) -> None:
        self._most, self._spell, self._subject = _AT_FIRST, str, ""
        # The findings would keep the closed table alive.
        self.model, self.cards, self._shown, self._open = summarise(()), [], None, None
        self._unfolded = column(gap=0)
        empty(self._parts)

    def _schedule(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start(150 if self.document.running else 30)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._build()

    def _build(self) -> None:
        document = self.document
        sections, records = tuple(document.sections.values()), document.spec.report.records
        unfinished = document.running and not document.following
        audit = document.current
        if audit:
            self._spell, self._subject = speller(audit, tables=False), subject(audit)
        if (state := (sections, records, unfinished, self._most, self._subject)) != self._shown:
            public = document.spec.report.public
            self._shown, self.model = state, summarise(sections, records, public=public)
            self._lay_out(unfinished=unfinished)
        usable = [document.is_usable(x.ranked.section) for x in self.model.items]
        for card, enabled in zip(self.cards, usable, strict=False):
            card.setEnabled(enabled)
        self._body.setEnabled(unfinished or all(map(document.is_usable, sections)))
        self._foot.setText("More findings are on the way…" if unfinished else CAVEAT)

    def _lay_out(self, *, unfinished: bool) -> None:
        """Lay out the model. Until the run ends, nothing is said of what was not found."""
        model, box, spell = self.model, self._parts, self._spell
        empty(box)
        box.addWidget(label("Findings so far" if unfinished else model.heading, "title"))
        if self._subject and not unfinished:
            box.addWidget(label(spell(self._subject), "muted"))
        for notice in model.notices:
            box.addWidget(view := StatementView())
            view.show_block(Statement(spell(notice.text), "unsure"))
        self.cards = [self._card(x) for x in model.items[: self._most]]
        for card in self.cards:
            box.addWidget(card)
        if more := len(model.items[self._most :]):
            box.addWidget(button(f"Show more findings ({more:,})", self._show_more, "link"))
        if not unfinished:
            self._conclude()
        chain_focus(self.inside)

    def _conclude(self) -> None:
        model, box = self.model, self._parts
        answers = column(gap=0, margins=6)
        for answer in model.answers:
            said = Statement(answer.text, answer.tone)
            answers.addWidget(self._line(said, self._first_key(answer.view), answer.question))
        box.addWidget(frame("card", answers))
        for other in model.others:
            box.addWidget(self._line(other, self._first_key(View.GROUPS)))
        if model.action:
            box.addWidget(label(model.action, "heading"))
        for record in model.earlier:
            edit = button("Edit the note", partial(self._edit, record, record), "link")
            gone = label(f"No longer flagged: {record.title}. Status: {record.status}.", "muted")
            box.addLayout(row(gone, edit, grow=0))
        self._open, self._unfolded = None, column(gap=0)
        folds = (button(f"{x.label} ›", partial(self._unfold, x), "quiet") for x in model.folds)
        box.addLayout(row(*folds, None))
        box.addLayout(self._unfolded)

    def _first_key(self, view: View) -> str:
        own = [x for x in self.document.sections.values() if x.view is view]
        return next((x.key for x in own if x.findings), own[0].key if own else "")

    def _card(self, item: Item) -> ItemCard:
        follow = partial(self.followed.emit, item.ranked.section.key)
        edit = partial(self._edit, item.record, item.kept)
        return ItemCard(item, self._spell, follow=follow, edit=edit)

    def _edit(self, record: Record, kept: Record | None) -> None:
        RecordDialog(self, self.document, record, kept).open()

    def _show_more(self) -> None:
        self._most += _AT_FIRST
        self._build()

    def _unfold(self, fold: FoldedLine) -> None:
        box: QVBoxLayout = self._unfolded
        empty(box)
        self._open = None if self._open is fold else fold
        for each in fold.findings[:_MOST_UNFOLDED] if self._open else ():
            box.addWidget(self._line(worded(each.finding), each.section.key))
        if self._open and (more := len(fold.findings[_MOST_UNFOLDED:])):
            box.addWidget(label(f"The exported workbook lists {more:,} more.", "muted"))
        chain_focus(self.inside)

    def _line(self, statement: Statement, key: str, question: str = "") -> QWidget:
        sign, text = Sign(statement.tone), self._spell(statement.text)
        inside = row(sign, label(text), label("›", "quiet", wrap=False), margins=(8, 5, 10, 5))
        inside.setAlignment(sign, Qt.AlignmentFlag.AlignTop)
        inside.setStretch(1, 1)
        if question:
            asked = label(question, "heading")
            asked.setFixedWidth(250)
            inside.insertWidget(0, asked, alignment=Qt.AlignmentFlag.AlignTop)
        name = f"{question} {TONE_LABELS.get(statement.tone, 'Note')}: {text}".strip()
        tile = Tile(name, inside, partial(self.followed.emit, key), "row")
        tile.setToolTip(terms_tip(text))
        return tile
