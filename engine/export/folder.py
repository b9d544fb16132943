"""An audit's export: the memo, the report, the tables, the workbook and the saved audit."""

from pathlib import Path

from engine import saved
from engine.audit.runner import Audit
from engine.core.files import replacing
from engine.core.formats import listed
from engine.core.work import checkpoint
from engine.data.reading import check_unchanged
from engine.export.contents import CAVEAT, exported, facts, privacy, provenance, reminders, title
from engine.export.findings_table import findings_table
from engine.export.index import APPENDIX, INDEX, MEMO, REPORT, WORKBOOK, index_bytes
from engine.export.memo import memo_bytes
from engine.export.owbpa import disclosure_files
from engine.export.pdf import appendix_bytes, both_pdfs, pdf_bytes
from engine.export.swap import AUDIT, KEPT, swap_in
from engine.export.tables import Grid, csv_files, grids
from engine.export.workbook import workbook_bytes


def export_audit(audit: Audit, folder: Path) -> str:
    """Replaces the folder's last export, wholly or not at all. Returns what to tell the user."""
    table = audit.population.table
    check_unchanged(table, audit.spec.source)
    with both_pdfs(audit) as (report, appendix):
        sections = exported(audit)
        every = [*grids(sections), findings_table(sections)]
        tables = csv_files(every[:-1])
        files = {MEMO: memo_bytes(audit), WORKBOOK: _workbook(audit, every), **tables}
        files |= csv_files(every[-1:])
        further = disclosure_files(audit)
        for section in sections:
            further |= {name: make() for name, make in section.files.items()}
        # The saved audit holds counts, labels and the data's place, none of which may be published.
        if not audit.spec.report.public:
            further[AUDIT] = saved.dumps(folder / AUDIT, audit, tables)
        files |= {REPORT: report.result(), **({APPENDIX: appendix.result()} if appendix else {})}
    files |= further
    files[INDEX] = index_bytes(audit, files, every)
    checkpoint()
    moved = swap_in(
        folder, files, _inputs(audit), data=table.fingerprint, public=audit.spec.report.public
    )
    told = f'Wrote {REPORT} and {len(files) - 1} more files to "{folder}".'
    if moved:
        names = listed(path.name for path in moved)
        told += f' What was in the way has been kept in the folder "{KEPT}": {names}.'
    return " ".join((told, *reminders(audit)))


def export_pdf(audit: Audit, path: Path) -> str:
    """The report alone, under a name that the user chose."""
    return " ".join((_write(audit, path, pdf_bytes(audit)), *reminders(audit)))


def export_appendix(audit: Audit, path: Path) -> str:
    return _write(audit, path, appendix_bytes(audit))


def export_memo(audit: Audit, path: Path) -> str:
    return " ".join((_write(audit, path, memo_bytes(audit)), *reminders(audit)))


def export_workbook(audit: Audit, path: Path) -> str:
    """The workbook alone, under a name that the user chose."""
    sections = exported(audit)
    return _write(audit, path, _workbook(audit, [*grids(sections), findings_table(sections)]))


def _workbook(audit: Audit, tables: list[Grid]) -> bytes:
    about = dict([("Title", title(audit)), *facts(audit), *provenance(audit)])
    notes = [("Privacy", privacy(audit)), ("Note", CAVEAT)]
    legend = [("Legend", audit.spec.report.legend)] if audit.spec.report.legend else []
    return workbook_bytes([*legend, *about.items(), *notes], tables)


def _write(audit: Audit, path: Path, content: bytes) -> str:
    check_unchanged(audit.population.table, audit.spec.source)
    checkpoint()
    with replacing(path, never=_inputs(audit)) as stream:
        stream.write(content)
    return f'Wrote "{path}".'


def _inputs(audit: Audit) -> list[Path]:
    return audit.population.table.files(audit.spec.source)
