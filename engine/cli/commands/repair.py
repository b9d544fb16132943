"""Audits the decisions in a file, and studies what each repair would gain and cost."""

from argparse import ArgumentParser, Namespace

from engine.cli import options, warn
from engine.cli.auditing import add_output, export_and_print, run_audit
from engine.context.kinds import audit_kind
from engine.core.errors import InputError
from engine.core.sections import View

_NO_REPAIRS = (
    "A layoff review tries no repairs, since changing a list by group can itself be discrimination."
)


def add(parser: ArgumentParser) -> None:
    options.add(parser)
    add_output(parser)


def run(args: Namespace) -> int:
    table, spec = options.read(args, with_study=True)
    if audit_kind(spec.evidence.kind).layoff:
        if args.kind or args.example:
            raise InputError(
                f"{_NO_REPAIRS} Try your own lists with: evenhand audit FILE --list FILE. To "
                "study repairs all the same, give --kind general."
            )
        warn(f"{_NO_REPAIRS} This file looks like one, but is studied as a general audit.")
        table, spec = options.read(Namespace(**vars(args) | {"kind": "general"}), with_study=True)
    if not spec.features and spec.score is None and spec.truth is None:
        raise InputError(
            "A repair needs to know what people are judged on. Give --features, --score or --truth."
        )
    return export_and_print(run_audit(table, spec), args.out, View.TRADEOFFS)
