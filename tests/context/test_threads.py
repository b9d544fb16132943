import errno
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from engine import cli
from engine.audit.runner import Auditor
from engine.core import work
from engine.core.memo import Memo
from engine.core.work import Cancelled, cancellable, checkpoint, second_thread
from engine.data.table import Table
from engine.export.contents import exported
from engine.export.tables import csv_files, grids
from tests.shapes import people


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(work, "CORES", 2)


def test_threads_that_want_one_result_compute_it_once():
    memo, calls = Memo(), []

    def compute():
        calls.append(1)
        time.sleep(0.02)
        return object()

    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: memo.once("slot", 1, compute), range(4)))
    assert len(found) == len(calls) == 1


def test_waiting_for_another_threads_result_can_be_cancelled():
    memo, stop = Memo(), Event()
    stop.set()

    def wait():
        with cancellable(stop):
            memo.once("slot", 1, int)

    with memo.locks.holding("slot"), ThreadPoolExecutor(1) as pool, pytest.raises(Cancelled):
        pool.submit(wait).result()


def test_a_second_thread_runs_ahead_and_its_error_comes_in_its_turn():
    ran = Event()

    def items():
        yield from (1, None)
        ran.set()
        raise KeyError

    with second_thread() as start:
        later = start(items())
        assert ran.wait(5)
        assert [next(later), next(later)] == [1, None]
        with pytest.raises(KeyError):
            next(later)


def test_leaving_the_block_stops_the_second_thread():
    ended = Event()

    def endless():
        try:
            yield 1
            while not ended.wait(0.001):
                checkpoint()
        finally:
            ended.set()

    with second_thread() as start:
        assert next(start(endless())) == 1
    assert ended.is_set()


def test_one_core_and_two_give_the_same_tables(monkeypatch):
    frame, spec = people(400)
    monkeypatch.setattr("engine.study.sweeps.THREADED", 0)

    def tables():
        audit = Auditor(Table.from_columns(dict(frame))).finish(spec)
        return [x.key for x in audit.sections], csv_files(grids(exported(audit)))

    two = tables()
    monkeypatch.setattr(work, "CORES", 1)
    assert len(two[1]) > 10 and tables() == two


def test_windows_reports_a_closed_pipe_as_an_invalid_argument(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert cli._is_closed_pipe(OSError(errno.EINVAL, "Invalid argument"))
    assert not cli._is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "a?.csv"))
    assert not cli._is_closed_pipe(OSError(errno.ENOSPC, "No space left"))
