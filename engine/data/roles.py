"""Recognising a column of IDs or of sexes by what it holds."""

from collections.abc import Iterable

import numpy as np

from engine.data.profiles import ColumnProfile, profiles
from engine.data.table import Table
from engine.data.vocabulary import means, words

WORK = ("pool", "job", "unit", "site")
"""Concepts that say where someone works, or what they applied for."""


def is_identifier(table: Table, name: str) -> bool:
    """Whether the column names people or rows."""
    column = profiles(table)[name]
    return names_people(column) or identifies(column)


def names_people(column: ColumnProfile) -> bool:
    """By its heading, unless its values say who is a manager, and not whose manager is who."""
    if not column.named("name") or column.is_yes_no:
        return False
    return words(column.name) not in map(words, column.stated)


def identifies(column: ColumnProfile) -> bool:
    """By its heading; or as text that hardly repeats, or numbers that count the rows."""
    filled, known = len(column.known), column.known
    repeats = column.distinct < 0.9 * filled
    if column.named("identifier", "person_id"):
        coded = column.named(*WORK, "grade", "sex", "race") and column.distinct < filled / 2
        return not (coded or column.is_yes_no)
    if filled < 20 or repeats:
        return _numbers_batches(column)
    if column.kind == "category":
        return True
    if not column.is_whole or column.named("pay", "income", "cost", "everyone"):
        return False
    steps = np.diff(known)
    dense = np.ptp(known) < 1.5 * column.sample.kept.sum() and column.distinct == filled
    return bool((steps > 0).all() or dense or known.min() >= 1e7)


def _numbers_batches(column: ColumnProfile) -> bool:
    """Whether it counts off batches of rows, as the number of a vacancy does."""
    if column.distinct <= 50 or not column.is_whole or column.named("score", "service", "age"):
        return False
    sizes = np.bincount(column.codes)
    regular = (np.diff(column.known) >= 0).all() or (sizes == np.median(sizes)).mean() > 0.9
    return bool(regular and np.ptp(column.known) < 1.5 * column.distinct)


def holds_sexes(column: ColumnProfile, letters: bool = False) -> bool:
    """F and M alone count only with `letters`: they also stand for felony and misdemeanour."""
    if column.kind != "category" or column.distinct > 8:
        return False
    labels = [x for x in column.labels if letters or len(x) > 1]
    return all(any(means(x, sex) for x in labels) for sex in ("female", "male"))


def is_hombre_mujer(labels: Iterable[str]) -> bool:
    """Whether sexes are H and M, as in Spanish and Portuguese, where the M's are the women."""
    letters = {label.casefold() for label in labels}
    return letters >= {"h", "m"} and not any(means(x, "female") for x in letters)
