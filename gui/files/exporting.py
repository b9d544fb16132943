"""Exporting the finished audit. The files are made on a worker."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton

from engine.audit.runner import Audit, Auditor
from engine.context.kinds import audit_kind
from engine.core.windows import reachable
from engine.export.contents import privacy, reminders
from engine.export.folder import (
    export_appendix,
    export_audit,
    export_memo,
    export_pdf,
    export_workbook,
)
from engine.export.spelling import is_american
from gui import dialogs
from gui.document import Document
from gui.document_window import DocumentWindow
from gui.widgets import Tile, button, column, holder, label, row, tip


@dataclass(frozen=True)
class Export:
    title: str
    summary: str
    ending: str
    """Of the suggested file's name. Empty for a folder."""
    write: Callable[[Audit, Path], str]

    def __call__(self, window: DocumentWindow) -> None:
        document = window.document
        if document.table is None or not (document.current or document.following):
            document.tell(
                "Run the audit first: only results that are up to date are exported.", "unsure"
            )
            return
        warning = audit_kind(document.spec.evidence.kind).export_warning
        if warning and not dialogs.confirm(window, warning, "Export"):
            return
        if path := self._target(window, Path(document.table.name).stem):
            _date(document)
            document.once_current(lambda audit: document.write(path, partial(self.write, audit)))

    def _target(self, window: DocumentWindow, stem: str) -> Path | None:
        if self.ending:
            return dialogs.choose_target(window, f"Export: {self.title}", f"{stem} {self.ending}")
        name = dialogs.file_name(f"{stem} audit")
        parent = dialogs.choose_folder(window, f'Export: where should the folder "{name}" go?')
        folder = parent and (parent if parent.name == name else parent / name)
        if folder is None or not reachable(folder).exists():
            return folder
        agreed = dialogs.confirm(window, f'Replace the export in "{folder}"?', "Replace")
        return folder if agreed else None


def _date(document: Document) -> None:
    """Fill in today's date if the spec has none, so that a repeat gives the same report."""
    spec, today = document.spec, datetime.date.today()
    if not spec.report.date.strip():
        day = f"{today:%B} {today.day}," if is_american(spec) else f"{today.day} {today:%B}"
        document.edit(spec.changed_in("report", date=f"{day} {today.year}"))


def _publish(audit: Audit, path: Path) -> str:
    spec = audit.spec.changed_in("report", public=True)
    return export_pdf(Auditor(audit.population.table).finish(spec), path)


memo = Export(
    "Memo (Word)", "Two pages to edit and send: findings, steps and cost.", "memo.docx", export_memo
)
appendix = Export(
    "Technical appendix",
    "Every table and method, for an expert, as a PDF.",
    "appendix.pdf",
    export_appendix,
)
report = Export(
    "Report (PDF)",
    "The answer on one page, then a page of evidence for each main finding.",
    "report.pdf",
    export_pdf,
)
everything = Export(
    "Everything, in a folder",
    "The memo, the report, its appendix, every table, and the saved audit.",
    "",
    export_audit,
)
workbook = Export("Workbook (Excel)", "Every table, unrounded.", "tables.xlsx", export_workbook)
public = Export(
    "Public report",
    "Group results only, with any figure that could identify someone hidden.",
    "public report.pdf",
    _publish,
)


class ExportDialog(QDialog):
    def __init__(self, window: DocumentWindow) -> None:
        super().__init__(window)
        self._window = window
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tiles = {export: self._tile(export) for export in (memo, report, workbook)}
        links = row(*map(self._link, (everything, appendix, public)), None)
        notes = []
        if audit := window.document.audit:
            # The last audit may still be catching up with a change of readers.
            spec = audit.spec.changed(report=window.document.spec.report)
            audit = replace(audit, context=replace(audit.context, spec=spec))
            named = spec.report.name_people and not spec.report.public
            notes = [label(privacy(audit), "error" if named else "muted")]
            notes += map(label, reminders(audit))
        parts, foot = (
            (*self.tiles.values(), holder(links), *notes),
            row(None, button("Cancel", self.reject)),
        )
        self.setLayout(column(label("Export", "title"), *parts, foot, gap=10, margins=20))
        self.setFixedSize(540, self.heightForWidth(540))
        self.tiles[report].setFocus()

    def _tile(self, export: Export) -> Tile:
        words = label(export.title, "heading"), label(export.summary, "muted")
        inside = column(*words, gap=2, margins=(14, 11, 14, 11))
        return Tile(export.title, inside, partial(self._choose, export))

    def _link(self, export: Export) -> QPushButton:
        made = button(export.title, partial(self._choose, export), "link")
        made.setToolTip(tip(export.summary))
        return made

    def _choose(self, export: Export) -> None:
        self.accept()
        export(self._window)


def choose(window: DocumentWindow) -> None:
    ExportDialog(window).open()
