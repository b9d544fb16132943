"""What a user waits for: a default audit, study and export, beside release 0.1.0.

Every run is a new process, with its bytecode compiled beforehand. Both versions get the same
decision, groups and features, and otherwise their own defaults. On the command line the time runs
from start to exit. In the window it runs from Run, which is pressed at once unless a row says not.
The Summary counts as shown once every finding has arrived but those on trade-offs.

`wait` times Adult and the examples. `wait:large` times the large shapes, on the command line.
Cases can be named: `wait:adult,million`. It needs git, and Linux to hold a run to one core.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import Result
from tests.benchmarks.whole_runs import ROOT, command, window

RELEASE = "6d5f8a5"
READING = 5
"""Seconds in which a user reads the suggested answers."""
TURNS = 3
EXAMPLES = ("hiring", "lending", "pay")
ADULT = {
    "path": str(ROOT.parent / "shared" / "data" / "adult.csv"),
    "protected": ["sex", "race"],
    "features": [
        *("workclass", "education-num", "occupation"),
        *("capital-gain", "capital-loss", "hours-per-week"),
    ],
}
SHAPES = {
    "million": ("A million rows", {"rows": 1_000_000}),
    "features": ("200 features, 20,000 rows", {"rows": 20_000, "numbers": 150, "categories": 50}),
    "groups": ("100 groups, 100,000 rows", {"rows": 100_000, "groups": 100}),
    "categories": ("5,000 categories, 100,000 rows", {"rows": 100_000, "values": 5000}),
}
SETS = {"usual": ("adult", *EXAMPLES), "large": (*SHAPES, "boosted")}
_WRITE = """import json, sys
from tests.shapes import people
people(**json.loads(sys.argv[1]))[0].to_csv(sys.argv[2], index=False)"""


@dataclass(frozen=True)
class Case:
    title: str
    words: list
    window: dict | None = None


def _answers(path, protected, features, decision="income", favourable=">50K"):
    words = ["repair", str(path), "--decision", decision, "--favourable", favourable]
    return [*words, *(f"--protected={x}" for x in protected), "--features", ",".join(features)]


def _case(name, folder):
    if name in EXAMPLES:
        return Case(f"The {name} example", ["repair", "--example", name], {"example": name})
    if name == "adult":
        return Case("Adult", _answers(**ADULT), ADULT)
    if name == "boosted":
        return Case("Adult, boosted trees", [*_answers(**ADULT), "--model", "boosting"])
    (title, shape), path = SHAPES[name], folder / f"{name}.csv"
    # In a process of its own, since a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, "-c", _WRITE, json.dumps(shape), path], cwd=ROOT, check=True)
    with path.open() as stream:
        features = stream.readline().split(",")[1:-1]
    return Case(title, _answers(path, ["group"], features, "result", "hired"))


def _medians(case, *runs):
    """Time some runs in turn, several times if they are short, and keep each one's median."""
    turns = [[run() for run in runs] for _ in range(TURNS if case.window else 1)]
    by_run = (sorted(x, key=lambda timing: timing.seconds) for x in zip(*turns, strict=True))
    return [timings[len(timings) // 2] for timings in by_run]


def _on_the_command_line(case, release, folder):
    ways = (release, False), (ROOT, False), (ROOT, True)
    old, new, one = _medians(case, *(partial(command, x, case.words, folder, y) for x, y in ways))
    work, note = f"{case.title}, command line", f"CPU {new.cpu:.1f} s against {old.cpu:.1f} s"
    yield Result(work, new.seconds, "0.1.0", old.seconds, at_least=3, note=note)
    yield Result(f"{work}: memory", new.megabytes, "0.1.0", old.megabytes, at_most=1, unit="MB")
    differing = sorted({str(name) for name, _ in one.files.items() ^ new.files.items()})
    note = f"**{', '.join(differing)} differ**" if differing else "the same bytes"
    yield Result(f"{work}: cores", new.seconds, "one core", one.seconds, at_least=1.6, note=note)


def _in_the_window(case, release, folder):
    ways, work = ((release, 0), (ROOT, 0), (ROOT, READING)), f"{case.title}, window"
    old, *ours = _medians(case, *(partial(window, x, case.window, folder, y) for x, y in ways))
    for reading, new in zip((0, READING), ours, strict=True):
        when = f"{work}, after {reading} s of reading" if reading else work
        note = f"the run {new.of('run'):.1f} s against {old.of('run'):.1f} s"
        yield Result(f"{when}: run and export", new.of("all"), "0.1.0", old.of("all"), 3, note=note)
        yield Result(f"{when}: Summary", new.of("summary"), "0.1.0's run", old.of("run"), 5)
        yield Result(f"{when}: longest stall", new.of("stall"), "the limit", 0.1, at_most=1)
    yield Result(f"{work}: memory", new.megabytes, "0.1.0", old.megabytes, at_most=1, unit="MB")


def _check_out(folder):
    folder.mkdir()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    for version in (folder, ROOT):
        compiling = [sys.executable, "-m", "compileall", "-q", "engine", "gui", "resources"]
        subprocess.run(compiling, cwd=version, check=True)
    return folder


def run(*names):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        release = _check_out(folder / "release")
        for name in (each for x in names or ["usual"] for each in SETS.get(x, [x])):
            case = _case(name, folder)
            yield from _on_the_command_line(case, release, folder)
            if case.window:
                yield from _in_the_window(case, release, folder)
