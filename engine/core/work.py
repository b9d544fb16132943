"""Long work: reporting its progress, cancelling it and spreading it over the cores."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from queue import Empty, SimpleQueue
from threading import Event, RLock
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = min(_USABLE or 1, 8)

_stops: ContextVar[tuple[Event, ...]] = ContextVar("stops", default=())
PATIENCE = 0.05
"""Seconds between checkpoints, while waiting for another thread."""


@dataclass(frozen=True)
class Progress:
    """What is being done, and the share of it that is finished, if known."""

    doing: str
    done: float | None = None
    handover: bool = False
    """Workers have the work from here, so a second thread leaves the rest to its reader."""


class Cancelled(BaseException):
    """Unwinds cancelled work. Not an Exception, so that no error handler swallows it."""


@contextmanager
def cancellable(stop: Event) -> Iterator[None]:
    """Within this block, `checkpoint` raises once `stop`, or an outer block's, is set."""
    token = _stops.set((*_stops.get(), stop))
    try:
        yield
    finally:
        _stops.reset(token)


def checkpoint() -> None:
    """Give the user a chance to cancel. Call it in any loop that can last a second."""
    for stop in _stops.get():
        if stop.is_set():
            raise Cancelled


class SlotLocks:
    """A lock for each slot of a cache, so that two threads never compute one result twice."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, RLock] = {}

    @contextmanager
    def holding(self, slot: Hashable) -> Iterator[None]:
        lock = self._locks.setdefault(slot, RLock())
        while not lock.acquire(timeout=PATIENCE):
            checkpoint()
        try:
            yield
        finally:
            lock.release()


def one_blas_thread() -> AbstractContextManager[Any]:
    """Limit BLAS to one thread within a block: for small products, or when the cores are busy."""
    return _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas")


@lru_cache(1)
def _thread_pools(modules: int) -> Any:
    """Find the loaded libraries, which is slow. Any further import may have brought another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def spread(
    job: Callable[[Item], Result], items: Iterable[Item], ahead: int = CORES
) -> Iterator[Result]:
    """`map` over the cores, in order, running only `ahead` items in front of the consumer."""
    with one_blas_thread(), ThreadPoolExecutor(CORES) as pool:
        if CORES == 1 or (isinstance(items, Sized) and len(items) == 1):
            for item in items:
                checkpoint()
                yield job(item)
            return
        pending: deque[Future[Result]] = deque()
        for item in items:
            checkpoint()
            pending.append(pool.submit(copy_context().run, job, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def second_thread() -> Iterator[Callable[[Generator[Item]], Iterator[Item]]]:
    """Give a function that starts a generator on another thread, and returns its items to come.

    The generators run in turn, and what is left of them is cancelled when the block ends. An error
    is raised where the reader comes to it. With one core, or after a `Progress.handover`, a
    generator runs only as it is read.
    """
    if CORES == 1:
        yield iter
        return
    stop = Event()

    def fill(items: Iterator[Item], queue: SimpleQueue[tuple[Item] | None]) -> None:
        try:
            with cancellable(stop):
                checkpoint()
                for item in items:
                    queue.put((item,))
                    if isinstance(item, Progress) and item.handover:
                        break
        finally:
            queue.put(None)

    def start(items: Generator[Item]) -> Iterator[Item]:
        queue: SimpleQueue[tuple[Item] | None] = SimpleQueue()
        begun.callback(items.close)
        return chain(_drained(queue, pool.submit(copy_context().run, fill, items, queue)), items)

    with one_blas_thread(), ExitStack() as begun, ThreadPoolExecutor(1) as pool:
        try:
            yield start
        finally:
            stop.set()


def _drained(queue: SimpleQueue[tuple[Item] | None], filling: Future[None]) -> Iterator[Item]:
    while True:
        checkpoint()
        with suppress(Empty):
            if (entry := queue.get(timeout=PATIENCE)) is None:
                return filling.result()
            yield entry[0]
