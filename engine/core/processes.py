"""Worker processes, for jobs whose steps are too short for threads to share the interpreter."""

import os
import pickle
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from engine.core.work import CORES, PATIENCE, Cancelled, cancellable, checkpoint

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 3
"""A study has seven folds to share out, and each worker holds one in memory."""

_waiting: SimpleQueue["_Task"] = SimpleQueue()
_feeders: list[Thread] = []


def start_workers(prepare: Callable[[], object], count: int = CORES - 1) -> None:
    """Start a worker for each spare core. Each first calls `prepare`."""
    for _ in range(min(count, MOST_WORKERS) - len(_feeders)):
        _feeders.append(Thread(target=_feed, args=_spawn(prepare), daemon=True))
        _feeders[-1].start()


def has_workers() -> bool:
    return any(feeder.is_alive() for feeder in _feeders)


class _Task:
    def __init__(self, batch: "Batch[Any, Any, Any]", item: object) -> None:
        self.batch, self.item = batch, item
        self.claim, self.done = Lock(), Event()
        self.result: list[Any] = []
        """Stays empty if a worker failed."""


class Batch(Generic[Shared, Item, Result]):
    """`job(shared, item)` for each item, by a worker or by the reader, whichever is free first.

    Workers begin at once. What fails in one is done again by the reader, so that an error is
    raised where it is expected, and a worker's death loses nothing.
    """

    def __init__(
        self, job: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
    ) -> None:
        self.order: tuple[Callable[[Shared, Item], Result], Shared] | None = job, shared
        """None once the batch is closed."""
        self._tasks = [_Task(self, item) for item in items]
        for task in self._tasks if has_workers() else ():
            _waiting.put(task)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.order, self._tasks = None, []

    def __iter__(self) -> Iterator[Result]:
        """The results, in order."""
        for task in self._tasks:
            while not task.done.is_set():
                checkpoint()
                if free := next((x for x in self._tasks if x.claim.acquire(blocking=False)), None):
                    free.result = [self._run(free)]
                    free.done.set()
                else:
                    task.done.wait(PATIENCE)
            yield task.result.pop() if task.result else self._run(task)

    def _run(self, task: _Task) -> Result:
        assert self.order is not None
        job, shared = self.order
        return job(shared, task.item)  # type: ignore[arg-type]


def _spawn(prepare: Callable[[], object]) -> tuple["Connection", "Connection"]:
    from multiprocessing import get_context

    # Qt does not survive a fork, and a two-way pipe would be a socket.
    spawn = get_context("spawn")
    (their_orders, orders), (replies, their_replies) = spawn.Pipe(False), spawn.Pipe(False)
    with their_orders, their_replies:
        given = prepare, their_orders, their_replies
        spawn.Process(target=_serve, args=given, daemon=True).start()
    return orders, replies


def _send(pipe: "Connection", message: object) -> None:
    # Under `send`'s older protocol, arrays would arrive on memory that scipy may not write to.
    pipe.send_bytes(pickle.dumps(message, 5))


def _feed(orders: "Connection", replies: "Connection") -> None:
    """Hand tasks to one worker, for as long as it lives."""
    held = None
    with suppress(EOFError, OSError), orders, replies:
        replies.recv()
        while True:
            if held and _waiting.empty():
                _send(orders, ("hold", held := None))
            task = _waiting.get()
            if (order := task.batch.order) and task.claim.acquire(blocking=False):
                try:
                    if order is not held:
                        _send(orders, ("hold", held := order))
                    _send(orders, ("run", task.item))
                    while not replies.poll(PATIENCE):
                        if task.batch.order is None:
                            _send(orders, ("stop", None))
                    task.result = replies.recv()
                finally:
                    task.done.set()
            del task, order


def _serve(prepare: Callable[[], object], orders: "Connection", replies: "Connection") -> None:
    """Be a worker: run each job that is ordered, and reply with a list of its result, if any."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal sends it to the parent too.
    jobs: SimpleQueue[tuple[Any, Any, Event]] = SimpleQueue()
    Thread(target=_listen, args=(orders, jobs), daemon=True).start()
    prepare()
    with suppress(OSError):
        _send(replies, [])
        while True:
            _reply(replies, *jobs.get())


def _reply(replies: "Connection", order: tuple[Any, Any], item: object, stop: Event) -> None:
    job, shared = order
    try:
        with cancellable(stop):
            _send(replies, [job(shared, item)])
    except (Exception, Cancelled):
        _send(replies, [])


def _listen(orders: "Connection", jobs: SimpleQueue[tuple[Any, Any, Event]]) -> None:
    held, stop = None, Event()
    try:
        while True:
            match orders.recv():
                case "hold", held:
                    pass
                case "run", item:
                    jobs.put((held, item, stop := Event()))
                case _:
                    stop.set()
    finally:
        os._exit(0)  # However the parent ended, no copy of its data outlives it.
