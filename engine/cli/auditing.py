"""What the commands share: running an audit in a terminal and handing over its results."""

import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path

from engine.audit.runner import Audit, Auditor
from engine.cli import printable, refuse, warn
from engine.cli.terminal import describe
from engine.context.kinds import audit_kind
from engine.core.sections import View
from engine.core.work import Progress
from engine.data.table import Table
from engine.spec import Spec


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a folder for the report, tables and saved audit"
    )


def run_audit(table: Table, spec: Spec) -> Audit:
    """Runs the audit, with a line of progress if someone is watching."""
    events = Auditor(table).run(spec)
    try:
        while not isinstance(event := next(events), Audit):
            if isinstance(event, Progress):
                _status(event.doing + ("" if event.done is None else f" {event.done:.0%}"))
    finally:
        _status("")
    return event


def _status(text: str) -> None:
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{printable(text):<{width}.{width}}\r", end="", file=sys.stderr, flush=True)


def export_and_print(audit: Audit, folder: Path | None, wanted: View = View.GROUPS) -> int:
    """Export the audit, print it, and return the exit status.

    Exports, then prints: a reader who closes the pipe early still gets the files.

    If nothing in the `wanted` view could be computed, that is bad input, whatever else was.
    """
    told = ""
    if folder is not None:
        from engine.export.folder import export_audit

        if caution := audit_kind(audit.spec.evidence.kind).export_warning:
            warn(caution)
        told = f"\n\n{export_audit(audit, folder)}"
    print(describe(audit) + told)
    causes = [section.refusal for section in audit.sections if section.view is wanted]
    return refuse(causes[0]) if causes and all(causes) else 0
