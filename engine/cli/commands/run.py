"""Repeats a saved audit on the data that it was made from."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine import saved
from engine.audit.runner import Audit
from engine.cli import warn
from engine.cli.auditing import add_output, export_and_print, run_audit
from engine.core.errors import InputError
from engine.core.formats import listed
from engine.export.contents import exported
from engine.export.tables import csv_files, grids


def add(parser: ArgumentParser) -> None:
    parser.add_argument("audit", type=Path, metavar="AUDIT", help="a saved audit")
    parser.add_argument("--data", type=Path, metavar="FILE", help="its data, if that has moved")
    add_output(parser)


def run(args: Namespace) -> int:
    opened = _original(args)
    audit = run_audit(opened.table, opened.spec)
    status = export_and_print(audit, args.out)
    if opened.tables:
        _verify(audit, opened.tables)
    return status


def _original(args: Namespace) -> saved.OpenedAudit:
    """Open the saved audit, refusing data that has changed: that would not be a repeat."""
    try:
        opened = saved.reopen(args.audit, args.data)
    except saved.DataMissing as error:
        raise InputError(f"{error} Give its place with --data FILE.") from error
    if opened.changed:
        raise InputError(
            f"{opened.warnings[0]} Give the original with --data FILE, or audit this one with "
            '"evenhand reuse".'
        )
    for warning in opened.warnings:
        warn(warning)
    return opened


def _verify(audit: Audit, before: dict[str, saved.TableRecord]) -> None:
    now = csv_files(grids(exported(audit)))
    if differing := saved.differing(before, now):
        warn(f"These tables are not as they were when the audit was saved: {listed(differing)}.")
    elif saved.digests(now) == {name: record.digest for name, record in before.items()}:
        print("Every table is byte for byte as it was when the audit was saved.")
    else:
        print("Every table is as it was when the audit was saved, but for rounding in last digits.")
