"""Applies a saved rule to a file, and writes the file's rows with their new decisions."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.cli.options import source
from engine.cli.terminal import in_full
from engine.core.errors import InputError
from engine.data.reading import read_table
from engine.findings.tradeoffs.applied import AWARE_WARNING, hand_over
from engine.study.applying import apply_rule
from engine.study.saving import read_rule


def add(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("rule", type=Path, metavar="RULE", help="a saved rule")
    option("file", type=Path, metavar="FILE", help="the people to decide for")
    option("--out", type=Path, metavar="DIR", required=True, help="a folder for decisions.csv")
    option("--allow-group-aware", action="store_true", help="even if the rule reads the group")
    source.add(parser, reading_only=True)


def run(args: Namespace) -> int:
    saved = read_rule(args.rule)
    if saved.rule.group_aware and not args.allow_group_aware:
        raise InputError(f"{AWARE_WARNING} To go on, add --allow-group-aware.")
    target = args.out / "decisions.csv"
    table = read_table(args.file, source.reading(args, saved.source))
    section = hand_over(apply_rule(saved, table, args.rule.name), args.rule, target)
    print(f'{in_full(section).strip()}\n\nWrote "{target}".')
    return 0
