"""Starts the window or the command line."""

from __future__ import annotations

import atexit
import ctypes
import gc
import io
import multiprocessing
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path

from engine import cli
from engine.core.processes import start_workers
from engine.core.windows import reachable

_M_ARENA_MAX = -8


def main(arguments: list[str] | None = None) -> int:
    """With no arguments, or just a file, opens the window; anything else is a command."""
    # The engine shares out the cores itself, and a sum's last digits depend on its threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = sys.argv[1:] if arguments is None else arguments
    windowed = not words or (len(words) == 1 and _is_file(words[0]))
    if arguments is None:
        multiprocessing.freeze_support()
        tune_process()
        if windowed or words[0] in cli.STUDYING:
            start_study_workers()
    if windowed:
        return _open_window(Path(words[0]) if words else None)
    nowhere = io.StringIO()  # On Windows, the window's own program has no console.
    sys.stdout, sys.stderr = sys.stdout or nowhere, sys.stderr or nowhere
    return cli.run(words)


class _Unused:
    """Keeps out large packages that libraries would load, though nothing here needs them."""

    def find_spec(self, name: str, path: object, target: object = None, /) -> ModuleSpec | None:
        if name == "pandas":  # Arrow would spend a quarter of a second on it, only to test types.
            raise ModuleNotFoundError(name, name=name)
        # SciPy copies each of NumPy's names, so the Fortran compiler must be there, if empty.
        return ModuleSpec(name, None, is_package=True) if name == "numpy.f2py" else None


def tune_process() -> None:
    """Cut the fixed costs of a process that is ours alone."""
    sys.meta_path.insert(0, _Unused())
    # Modules make most objects, and live for ever: collections would only look through them.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    if sys.platform == "linux":
        # With glibc's heap for each thread, what one thread has freed is of no use to the next.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        # Once it has freed a block, it keeps smaller ones for reuse, and does not map each afresh.
        bytes(8 << 20)


def start_study_workers() -> None:
    """Have the spare cores load the study's code, while this process loads its own."""
    start_workers(_prepare_worker)


def _prepare_worker() -> None:
    tune_process()
    for name in ("engine.methods", "engine.study.sweeps", "scipy.sparse", "scipy.special"):
        import_module(name)


def _open_window(path: Path | None) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        # Qt would abort, with a message about plugins.
        return cli.refuse('There is no screen for the window. For commands, see "evenhand --help".')
    from gui.app import run

    return run(path)


def _is_file(word: str) -> bool:
    if word in cli.COMMANDS or word.startswith("-"):
        return False
    # Without a console, only the window can say that a file is missing.
    return sys.stderr is None or reachable(Path(word)).is_file()


if __name__ == "__main__":
    sys.exit(main())
