"""Roles that a column has whatever is audited: an ID, a name, a date, a count or a weight."""

from dataclasses import dataclass
from typing import Literal

from engine.data.persons import could_be_person
from engine.data.profiles import ColumnProfile, Profiles
from engine.data.roles import WORK, identifies, names_people
from engine.data.vocabulary import words

RoleName = Literal[
    "decision", "step", "score", "later outcome", "group", "job", "feature", "date", "id", "name",
    "pay component", "hours", "count", "group probability", "consequence", "proxy", "unused",
    "price",
]  # fmt: skip

_MOST_CATEGORIES = 100


@dataclass(frozen=True)
class ColumnRole:
    role: RoleName
    reason: str
    confidence: Literal["high", "medium", "low"] = "high"
    """High if the values show it, medium if only the heading does, low if nothing speaks for it."""


def bookkeeping(column: ColumnProfile) -> ColumnRole | None:
    """The role of a column that can be neither a decision nor a ground for one."""
    if not column.distinct:
        return ColumnRole("unused", "It is empty.")
    if column.kind == "date" or (column.named("date") and not column.labels and _is_text(column)):
        return ColumnRole("date", "It holds dates.")
    if _is_text(column) and names_people(column):
        return ColumnRole("name", "It names people.", "medium")
    if identifies(column):
        return ColumnRole("id", "It identifies rows or people.")
    if column.named("weight") and column.kind == "number":
        return ColumnRole("unused", "It may hold sampling weights.", "medium")
    if column.named("remark"):
        return ColumnRole("unused", "It holds remarks.", "medium")
    return None


def _is_text(column: ColumnProfile) -> bool:
    return column.kind == "category"


def unusable(column: ColumnProfile) -> ColumnRole | None:
    """Why people cannot be compared on a column, if they cannot. A job may have many titles."""
    filled = len(column.known)
    if column.coverage < 0.2:
        return ColumnRole("unused", "It is mostly blank.")
    if column.distinct < 2:
        return ColumnRole("unused", "It is the same for everyone.")
    of_work = column.named(*WORK, "grade")
    most = 0.75 * filled if of_work else min(_MOST_CATEGORIES, filled / 2)
    if _is_text(column) and column.distinct > max(most, 5):
        return ColumnRole("unused", "It has too many different values to compare people on.")
    return None


def is_coded(column: ColumnProfile) -> bool:
    """Whether its numbers stand for jobs, units or types, and so have no order."""
    if not column.is_whole or column.distinct < 3:
        return False
    if not column.named(*WORK):
        return column.named("nominal") and column.distinct <= 20
    bare = len(words(column.name).split()) == 1 and words(column.name) != "rank"
    return (bare or column.named("code")) and not column.named("grade")


def person_column(columns: Profiles) -> str | None:
    ids = (x for x in columns.values() if x.named("person_id") and not x.named("other_party"))
    for column in ids:
        unique = column.distinct == len(column.known)
        filled = column.coverage > 0.5 and column.distinct > 2
        if filled and (unique or could_be_person(column.sample, column.name)):
            return column.name
    return None


def date_column(columns: Profiles) -> str | None:
    """The only date that may be the decision's, if it can be read without a question."""
    dates = [
        column
        for column in columns.values()
        if column.kind == "date"
        and column.coverage > 0.8
        and column.distinct > 1
        and not column.named("birth", "age", "start", "afterwards")
    ]
    if len(dates) == 1 and dates[0].sample.typed(dates[0].name).settled:
        return dates[0].name
    return None
