"""De-duplicating people: those who agree on every column share a profile."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.work import checkpoint
from engine.data.columns import Column, values_of


@dataclass(frozen=True, eq=False)
class Profiles:
    """Numbered in the order of their values, which depends on neither row order nor units."""

    of: Ints
    """Each person's profile."""
    example: Ints
    """A person of each profile."""
    counts: Ints
    """The people in each profile."""

    def __len__(self) -> int:
        return len(self.counts)

    def members(self, profile: int) -> Ints:
        people, ends = self._sorted
        return people[ends[profile] - self.counts[profile] : ends[profile]]

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        return np.argsort(self.of, kind="stable"), np.cumsum(self.counts)


def profiles(columns: Iterable[Column | Floats | Ints], people: int) -> Profiles:
    """The distinct rows of some columns or plain arrays. A blank equals another blank."""
    key: Ints = np.zeros(people, np.int64)
    size = 1
    for column in columns:
        checkpoint()
        codes, width = _ordinals(column if isinstance(column, np.ndarray) else values_of(column))
        if size * width >= 2**62:
            key, size = _ranks(key, size)
            if size == people:
                break
        key, size = key * width + codes, size * width
    key, size = _ranks(key, size)
    example = np.empty(size, np.intp)
    example[key] = np.arange(people)
    return Profiles(key, example, np.bincount(key, minlength=size))


def repeated(columns: Iterable[Column | Floats | Ints], people: int) -> Profiles | None:
    """The profiles, if they are so much fewer than the people that a fit gains by using them."""
    found = profiles(columns, people)
    return found if 2 * len(found) < people else None


def shuffled(columns: Iterable[Column | Floats | Ints], people: int, seed: int) -> Ints:
    """The people in a seeded order that depends on their values, and not on the order of rows."""
    order = np.argsort(profiles(columns, people).of)
    return order[np.random.default_rng(seed).permutation(people)]


def one_each(persons: Ints, columns: Iterable[Column | Floats | Ints], seed: int) -> Ints:
    """A row drawn at random for each person, in the order of `persons`' numbers.

    Neither the order of rows nor further columns at the end change the values drawn.
    """
    order = np.argsort(profiles([persons, *columns], len(persons)).of)
    counts = np.unique(persons, return_counts=True)[1]
    draws = np.random.default_rng(seed).random(len(counts))
    return order[counts.cumsum() - counts + (draws * counts).astype(np.intp)]


def _ordinals(values: Floats | Ints) -> tuple[Ints, int]:
    """Whole numbers from 0 in the order of the values, and a bound on them."""
    if len(values):
        low, high = float(values.min()), float(values.max())
        if high - low < max(len(values), 2**20) and abs(low) < 2**52:
            whole = values.astype(np.int64)
            if values.dtype.kind != "f" or (whole == values).all():
                return whole - int(low), int(high - low) + 1
    distinct, ranks = np.unique(values, return_inverse=True)
    return ranks, max(len(distinct), 1)


def _ranks(key: Ints, size: int) -> tuple[Ints, int]:
    """The keys renumbered without gaps, and how many differ."""
    if size <= 4 * len(key):
        used = np.zeros(size, bool)
        used[key] = True
        return (np.cumsum(used) - 1)[key], int(used.sum())
    distinct, ranks = np.unique(key, return_inverse=True)
    return ranks, len(distinct)
