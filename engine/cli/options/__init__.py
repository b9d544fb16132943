"""Turning options into a table and a spec. Nothing is suggested without --suggest."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.cli.options import (
    answers,
    declared,
    evidence,
    layoff,
    similarity,
    source,
    study,
    suggested,
)
from engine.cli.options.values import in_range
from engine.context.kinds import audit_kind, kinds
from engine.context.presets import with_codes
from engine.core.errors import InputError
from engine.data.examples import EXAMPLES
from engine.data.prepare import prepare
from engine.data.profiles import profiles
from engine.data.reading import keeping, read_table
from engine.data.table import Table
from engine.spec import Spec
from engine.spec.declaration import OptionGroup
from engine.understanding.kind import for_kind
from engine.understanding.suggestion import suggest

"""Modules with `add(option_groups)` and `apply(args, spec, table)`, for options that no
declaration can express. They are applied in order, after the declared options."""


def add(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --decision COL --favourable VALUE --protected COL [OPTIONS]"
    data = parser.add_mutually_exclusive_group(required=True)
    data.add_argument("file", nargs="?", type=Path, metavar="FILE", help="the decisions")
    data.add_argument(
        "--example", choices=EXAMPLES, help="a built-in synthetic file, with its own answers"
    )
    parser.add_argument("--kind", choices=kinds(), help="the kind of audit (default general)")
    parser.add_argument(
        "--suggest", action="store_true", help="take the suggestion for every answer not given"
    )
    source.add(parser)
    groups = {title: declared.add(parser, title) for title in OptionGroup}
    for module in (answers, evidence, similarity, study, layoff):
        module.add(groups)
    columns = [action.dest for action in parser._actions if action.metavar == "COL"]
    parser.set_defaults(column_options=columns)


def read(args: Namespace, *, with_study: bool) -> tuple[Table, Spec]:
    """Read the table and build a spec that can be run."""
    table, spec = build(args, with_study=with_study)
    if args.suggest:
        suggested.require_answered(table, spec)
    if not (spec.protected or spec.evidence.estimates_groups):
        raise InputError("Say which groups to compare, with --protected COLUMN.")
    return table, spec


def build(args: Namespace, *, with_study: bool) -> tuple[Table, Spec]:
    """Read the table and build the spec. Options see the table prepared; it is returned raw."""
    with in_range():
        given = source.reading(args)
        example = EXAMPLES.get(args.example)
        wanted = [name for name in (args.decision, *(args.protected or ())) if name]
        table = example.table() if example else read_table(args.file, given, wanted)
        table, given = keeping(table, given, (*wanted, given.count, *(args.features or ())))
        spec = example.spec() if example else Spec()
        given = given.changed(steps=(*spec.source.steps, *given.steps))
        spec = spec.changed(source=given).changed_in("study", enabled=with_study)
        prepared = prepare(table, given)
        if args.kind is not None:
            spec = with_codes(prepared, spec, args.kind)
        if spec.source.steps != given.steps:
            # A kind of audit can add steps, which rename the values that later options name.
            prepared = prepare(table, spec.source)
        spec = declared.apply(args, spec)
        if args.suggest:
            spec = suggested.first_answers(args, spec, table)
            prepared = prepare(table, spec.source)
        for module in (answers, evidence, study):
            spec = module.apply(args, spec, prepared)
        _check_names(args, prepared)
        if args.suggest:
            # An option stands even where it gives nothing, as --features "" does.
            spec = declared.apply(args, suggest(table, spec, args.kind))
        elif audit_kind(spec.evidence.kind).merges_ethnicity:
            # The rule's categories are wrong without it, so it is no mere suggestion.
            found = for_kind(profiles(prepared), spec).evidence.ethnicity
            spec = spec.changed_in("evidence", ethnicity=found)
        # Weights and orders are of the features, which may only now have been suggested.
        spec = layoff.apply(args, similarity.apply(args, spec, prepared), table)
    return table, spec


def _check_names(args: Namespace, table: Table) -> None:
    """Refuse a mistyped column. An audit would only skip the part that needs it."""
    given = [getattr(args, option) for option in args.column_options] + declared.columns(args)
    for value in filter(None, given):
        table.require([value] if isinstance(value, str) else value)
