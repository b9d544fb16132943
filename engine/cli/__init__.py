"""The command line: the same engine, for repeat audits and for checks."""

from __future__ import annotations

import argparse
import errno
import io
import os
import sys
from contextlib import suppress
from getpass import getpass
from importlib import import_module
from typing import NoReturn

from engine.core.about import NAME, VERSION
from engine.core.errors import InputError

COMMANDS = {
    "audit": "measure the decisions in a file",
    "repair": "the audit, and what each repair would gain and cost",
    "suggest": "what the window would suggest for a file, as JSON",
    "run": "repeat a saved audit",
    "reuse": "a saved audit's settings on new periods, and what changed",
    "apply": "a saved rule's decisions for the people in a file",
    "self-check": "run published worked examples",
}
"""Each is a module in `commands`, with `add(parser)` and `run(args) -> int`."""
STUDYING = ("repair", "run", "reuse")
"""The commands that may run a trade-off study."""

BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141

PASSWORD = "EVENHAND_PASSWORD"
"""The environment variable that holds a workbook's password. An option would be seen by others."""

_PLAIN = dict.fromkeys((*range(0x20), *range(0x7F, 0xA0)), " ") | {ord("−"): "-"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f'{message[:1].upper()}{message[1:]}. See "{self.prog} --help".')


def run(words: list[str]) -> int:
    """Run a command, and return the exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe would otherwise get the system's code page, which lacks most letters.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        status = _with_passwords(words)
        sys.stdout.flush()
    except InputError as error:
        return refuse(str(error))
    except MemoryError:
        return refuse("There is not enough memory. Close other programs, or use fewer columns.")
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status


def _is_closed_pipe(error: OSError) -> bool:
    # Windows calls a write to a closed pipe an invalid argument. A file's error names the file.
    invalid = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return invalid or isinstance(error, BrokenPipeError)


def refuse(message: str) -> int:
    warn(message)
    return BAD_INPUT


def warn(message: str) -> None:
    print(f"evenhand: {printable(message)}", file=sys.stderr)


def printable(text: str) -> str:
    """Strip control characters, by which a file's text could command the terminal."""
    return text.translate(_PLAIN)


def _with_passwords(words: list[str]) -> int:
    """Runs the command, and again with the password of each locked workbook that it meets."""
    while True:
        try:
            return _dispatch(words)
        except InputError as error:
            from engine.data.reading.passwords import PasswordNeeded

            if not isinstance(error, PasswordNeeded):
                raise
            password = "" if error.was_wrong else os.environ.get(PASSWORD, "")
            if not password and sys.stdin and sys.stdin.isatty():
                with suppress(EOFError):
                    password = getpass(f"{printable(error.question)} Password: ")
            if not password:
                raise InputError(
                    f"{error.question} Run this in a terminal to be asked for it, or put it in "
                    f"the environment variable {PASSWORD}."
                ) from error
            error.give(password)


def _dispatch(words: list[str]) -> int:
    name = words[0]
    if name not in COMMANDS:
        if name.startswith("-"):
            _overview().parse_args(words)
        raise InputError(
            f'"{name}" is not a command ({", ".join(COMMANDS)}), nor a single file to open. '
            'See "evenhand --help".'
        )
    command = import_module(f"engine.cli.commands.{name.replace('-', '_')}")
    parser = _Parser(prog=f"evenhand {name}", description=command.__doc__, allow_abbrev=False)
    command.add(parser)
    return command.run(parser.parse_args(words[1:]))


def _overview() -> _Parser:
    commands = "\n".join(f"  {name:<12}{purpose}" for name, purpose in COMMANDS.items())
    parser = _Parser(
        prog="evenhand",
        usage="evenhand [FILE]\n       evenhand COMMAND ...",
        description="Audits decisions for group and individual fairness. "
        "Without a command, opens the window.",
        epilog=f'commands:\n{commands}\n\n"evenhand COMMAND --help" lists its options.',
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"{NAME} {VERSION}")
    return parser
