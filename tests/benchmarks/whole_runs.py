"""Timing a whole run of the product, in a new process, on the command line or in the window."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu: float
    megabytes: float
    files: dict = field(repr=False)
    printed: bytes = field(repr=False)

    def of(self, part):
        return json.loads(self.printed)[part]


def _peak_memory(process):
    """The most that a process and its workers held at once, with shared libraries counted once."""
    most, family = 0, [process]
    with suppress(psutil.NoSuchProcess):
        for turn in count():
            if turn % 25 == 2:
                family = [process, *process.children()]
            held = [member.memory_info() for member in family]
            most = max(most, sum(x.rss - x.shared for x in held) + held[0].shared)
            time.sleep(0.02)
    return most


def _timed(version, words, out, one_core=False):
    """Run Python in a version's folder. `words` must make it export to `out`."""
    settings = str(out.with_name(f"{out.name}-settings"))
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "XDG_CONFIG_HOME": settings}
    environment |= {"XDG_DATA_HOME": settings, "EVENHAND_SETTINGS": settings}
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        environment["QT_QPA_PLATFORM"] = "offscreen"
    pin = (lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})) if one_core else None
    printed, start = out.with_name(f"{out.name}-printed"), time.perf_counter()
    with (
        printed.open("wb") as printing,
        subprocess.Popen(
            [sys.executable, *words],
            cwd=version,
            env=environment,
            stdout=printing,
            preexec_fn=pin,
        ) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        peak = pool.submit(_peak_memory, psutil.Process(process.pid))
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    megabytes = max(used.ru_maxrss / 2**10, peak.result() / 2**20)
    if status:
        raise RuntimeError(f"{words} failed in {version}")
    files = {x.relative_to(out): hash(x.read_bytes()) for x in out.rglob("*") if x.is_file()}
    return Timing(seconds, used.ru_utime + used.ru_stime, megabytes, files, printed.read_bytes())


def command(version, words, folder, one_core=False):
    out = Path(tempfile.mkdtemp(dir=folder))
    return _timed(version, ["main.py", *words, "--out", out], out, one_core)


def window(version, opening, folder, reading=0):
    out = Path(tempfile.mkdtemp(dir=folder))
    given = json.dumps(opening | {"out": str(out), "reading": reading})
    return _timed(version, [Path(__file__).with_name("wait_window.py"), given], out)
