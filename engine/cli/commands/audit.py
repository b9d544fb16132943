"""Measures the decisions in a file, and prints the findings and the group table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.cli import options, warn
from engine.cli.auditing import add_output, export_and_print, run_audit
from engine.data.table import Table
from engine.spec import Spec


def add(parser: ArgumentParser) -> None:
    options.add(parser)
    parser.add_argument(
        "others",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="other periods, to follow the gaps over",
    )
    add_output(parser)


def run(args: Namespace) -> int:
    def start(file: Path | None) -> tuple[Table, Spec]:
        return options.read(Namespace(**vars(args) | {"file": file}), with_study=False)

    if args.others:
        from engine.saved import of_files

        latest = of_files([args.file, *args.others], start)
        table, spec = latest.table, latest.spec
        for warning in latest.warnings:
            warn(warning)
    else:
        table, spec = start(args.file)
    return export_and_print(run_audit(table, spec), args.out)
