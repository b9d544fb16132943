"""Remembering one result for each slot."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from engine.core.work import SlotLocks

Value = TypeVar("Value")


class Memo:
    """Results that are keyed by the values they were computed from. Threads may share it."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[Hashable, Any]] = {}
        self.locks = SlotLocks()

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        """A copy starts empty, since locks cannot be sent to another process."""
        return Memo, ()

    def once(self, slot: Hashable, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return `compute()`, remembered until the same slot is asked for with another key."""
        kept = self._kept.get(slot)
        if kept is None or kept[0] != key:
            with self.locks.holding(slot):
                kept = self._kept.get(slot)
                if kept is None or kept[0] != key:
                    kept = self._kept[slot] = (key, compute())
        return kept[1]
