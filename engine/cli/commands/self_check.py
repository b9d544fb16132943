"""Runs published worked examples, and exits with 1 if any figure differs from its source."""

from argparse import ArgumentParser, Namespace

from engine.cli.terminal import in_full
from engine.selfcheck import self_check


def add(parser: ArgumentParser) -> None:
    """It has no options."""


def run(args: Namespace) -> int:
    result = self_check()
    print(in_full(result.section))
    return 0 if result.passed else 1
