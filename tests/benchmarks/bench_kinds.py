"""Each kind of work on a new file with the suggested answers, at the usual size and ten times it.

The files are fresh draws of the examples. Each run is a new process, timed as in `wait`.
"""

import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.benchmarks.harness import Result
from tests.benchmarks.whole_runs import ROOT, command, window

KINDS = ("hiring", "lending", "mortgages", "layoff", "pay")
QUARTERS = ("2025 Q3", "2025 Q4", "2026 Q1", "2026 Q2", "2026 Q3", "2026 Q4")


def _write(path, example, times, seed):
    import numpy as np
    import pandas as pd

    draw, random = import_module(f"engine.data.examples.{example}").columns, np.random.RandomState
    frame = pd.concat(pd.DataFrame(draw(random(100 * seed + x))) for x in range(times))
    frame[frame.columns[0]] = [f"P{number:07}" for number in range(len(frame))]
    frame.to_csv(path, index=False)


def _file(path, example, times, seed=0):
    # In a process of its own, since a child's peak memory starts from its parent's.
    words = "-m", __name__, path, example, str(times), str(seed)
    subprocess.run([sys.executable, *words], cwd=ROOT, check=True)
    return path


def _grown(work, small, large):
    note = f"{large.megabytes:,.0f} MB against {small.megabytes:,.0f} MB"
    return Result(work, large.seconds, "a tenth", small.seconds, at_most=10, note=note)


def _kind(name, folder):
    paths = [_file(folder / f"{name}-{times}.csv", name, times) for times in (1, 10)]
    verb = "audit" if name == "layoff" else "repair"
    runs = (command(ROOT, [verb, path, "--suggest"], folder) for path in paths)
    yield _grown(f"{name}, command line", *runs)
    small, large = (window(ROOT, {"path": str(path)}, folder) for path in paths)
    yield Result(f"{name}, window", large.of("all"), "a tenth", small.of("all"), at_most=10)
    stall = max(small.of("stall"), large.of("stall"))
    yield Result(f"{name}, window: longest stall", stall, "the limit", 0.1, at_most=1)


def _monitoring(folder, times):
    (folder := folder / str(times)).mkdir()
    paths = (_file(folder / f"{x}.csv", "mortgages", times, at) for at, x in enumerate(QUARTERS))
    return command(ROOT, ["audit", *paths, "--suggest"], folder)


def run(*names):
    with tempfile.TemporaryDirectory() as temporary:
        for name in names or KINDS:
            yield from _kind(name, Path(temporary))
        if not names:
            runs = (_monitoring(Path(temporary), times) for times in (1, 10))
            yield _grown("six quarters of mortgages, command line", *runs)


if __name__ == "__main__":
    _write(*sys.argv[1:3], *map(int, sys.argv[3:]))
