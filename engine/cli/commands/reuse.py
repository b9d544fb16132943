"""Adds new periods to a saved audit: audits the latest, and compares it with all before."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine import saved
from engine.cli import warn
from engine.cli.auditing import add_output, export_and_print, run_audit
from engine.cli.options import declared, source
from engine.cli.options.values import in_range
from engine.spec.declaration import OptionGroup
from engine.spec.source import Source


def add(parser: ArgumentParser) -> None:
    parser.add_argument("audit", type=Path, metavar="AUDIT", help="a saved audit")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file a new period")
    parser.add_argument(
        "--months-later",
        type=int,
        metavar="N",
        help="move the settings' dates by this much, and not as the files suggest",
    )
    add_output(parser)
    source.add(parser)
    declared.add(parser, OptionGroup.REPORT)


def run(args: Namespace) -> int:
    def answer(kept: Source) -> Source:
        moved = kept if args.months_later is None else saved.months_on(args.months_later, kept)
        return source.reading(args, moved)

    with in_range():
        opened = saved.reuse(args.audit, args.files, answer)
        spec = declared.apply(args, opened.spec)
    for warning in opened.warnings:
        warn(warning)
    return export_and_print(run_audit(opened.table, spec), args.out)
