"""Worker processes change how soon a result comes, and never what it is."""

import multiprocessing
import os
import subprocess
import sys
import time
from queue import SimpleQueue

import psutil
import pytest

from engine.audit.runner import Auditor
from engine.core import processes
from engine.core.processes import Batch, has_workers, start_workers
from engine.core.work import Progress, second_thread
from engine.data.table import Table
from engine.export.contents import exported
from engine.export.tables import csv_files, grids
from tests.context import jobs
from tests.handover import ROOT
from tests.shapes import people


def until(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.005)


def by_workers(batch):
    """Read a batch only once the workers have been through it."""
    until(lambda: all(task.done.is_set() for task in batch._tasks))
    return batch


@pytest.fixture
def worker(monkeypatch):
    monkeypatch.setattr(processes, "_waiting", SimpleQueue())
    monkeypatch.setattr(processes, "_feeders", [])
    start_workers(int, count=1)
    yield
    for child in multiprocessing.active_children():
        child.kill()
        child.join()
    with Batch(jobs.where, 0, [0]):
        until(lambda: not has_workers())


def test_without_workers_the_reader_does_it_all():
    with Batch(jobs.where, 10, range(3)) as batch:
        assert list(batch) == [(10 + item, os.getpid()) for item in range(3)]


def test_a_worker_serves_several_batches_in_order(worker):
    with Batch(jobs.where, 10, range(3)) as first, Batch(jobs.where, 20, range(2)) as second:
        found = [*by_workers(second), *by_workers(first)]
    assert [value for value, _ in found] == [20, 21, 10, 11, 12]
    assert os.getpid() not in {pid for _, pid in found}


def test_an_error_is_raised_by_the_reader_and_the_worker_lives(worker):
    with Batch(jobs.failing, 0, [0]) as batch, pytest.raises(KeyError, match=str(os.getpid())):
        list(by_workers(batch))
    assert has_workers()


def test_a_workers_death_loses_nothing(worker):
    with Batch(jobs.dying, os.getpid(), range(3)) as batch:
        until(lambda: not has_workers())
        assert list(batch) == [0, 1, 2]


def test_closing_a_batch_stops_its_job_and_frees_the_worker(worker, tmp_path):
    with Batch(jobs.endless, tmp_path / "started", range(3)):
        until((tmp_path / "started").exists)
    with Batch(jobs.where, 1, [1]) as batch:
        [(value, pid)] = by_workers(batch)
    assert value == 2 and pid != os.getpid()


def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path):
    code = (
        "import pathlib, sys, time; from engine.core import processes as p; "
        "from tests.context import jobs; p.start_workers(int, 1); "
        "p.Batch(jobs.endless, pathlib.Path(sys.argv[1]), [0]); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path / "started"], cwd=ROOT) as parent:
        until((tmp_path / "started").exists)
        children = psutil.Process(parent.pid).children(recursive=True)
        # On Windows, a virtual environment's Python is a launcher of the real one.
        (
            children[0] if sys.platform == "win32" and sys.prefix != sys.base_prefix else parent
        ).kill()

    def ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert children
    until(lambda: all(map(ended, children)))


def test_a_second_thread_leaves_what_follows_a_handover_to_its_reader(monkeypatch):
    monkeypatch.setattr("engine.core.work.CORES", 2)
    reached = []

    def items():
        try:
            yield Progress("", handover=True)
            reached.append("rest")
            yield 1
        finally:
            reached.append("closed")

    with second_thread() as start:
        later = start(items())
        assert next(later).handover and list(start(x for x in "ab")) == ["a", "b"]
        assert not reached and next(later) == 1
    assert reached == ["rest", "closed"]


@pytest.mark.parametrize("live", [False, True])
def test_an_audit_is_the_same_from_a_worker_and_follows_the_settings_read_there(
    request, monkeypatch, live
):
    frame, spec = people(400)
    specs = spec, spec.changed_in("study", shift_order=("x1",)), spec.changed(seed=5)

    def files(auditor, spec):
        audit = auditor.finish(spec)
        rules = {name: make() for x in audit.sections for name, make in x.files.items()}
        return csv_files(grids(exported(audit))) | rules

    alone = [files(Auditor(Table.from_columns(dict(frame))), each) for each in specs]
    assert alone[0] != alone[1] != alone[2] and "rules/blind.json" in alone[0]

    request.getfixturevalue("worker")
    read = Batch.__iter__
    monkeypatch.setattr(Batch, "__iter__", lambda batch: read(by_workers(batch)))
    monkeypatch.setattr(Batch, "_run", None)
    auditor = Auditor(Table.from_columns(dict(frame)), live=live)
    assert [files(auditor, each) for each in specs] == alone
