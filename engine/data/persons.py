"""Finding the column that says which rows are about the same person."""

import numpy as np

from engine.core.arrays import Ints
from engine.data.groups import without_unknown
from engine.data.names import terms
from engine.data.steps.repeats import ids_of
from engine.data.table import Table
from engine.data.text import all_distinct
from engine.data.vocabulary import PERSON_ID, RACE, SEX, named, words

_MOST_SLIPS = 0.5
"""Of the disagreements that strangers would show, the share that a named ID may have."""
_HARDLY_ANY = 0.05
_ENOUGH_TO_TELL = 20
"""The disagreements that strangers would show, from which their absence is evidence."""
_MOST_ROWS_EACH = 60


def id_columns(table: Table) -> list[str]:
    """List the columns whose headings could be those of a person's ID, the plainest first."""
    others = terms("roles") | terms("things")
    found = [
        name
        for name in table.names
        if (parts := words(name).split())
        and others.isdisjoint(parts)
        and (named(name, PERSON_ID) or parts[-1] in terms("ids"))
    ]
    return sorted(found, key=lambda name: not named(name, PERSON_ID))


def repeating_id(table: Table) -> str | None:
    """Find a person's ID that is in several rows. Under another heading, its values must tell."""
    for name in id_columns(table):
        values = table.text(name).values
        if len(values) == table.n_rows and all_distinct(values):
            continue
        ids, _ = ids_of(table, name)
        uses = np.bincount(ids[ids >= 0], minlength=1)
        if uses.max() < 2 or np.count_nonzero(uses) < 3:
            continue
        seen, expected = _disagreements(table, ids)
        evident = expected >= _ENOUGH_TO_TELL and seen <= _HARDLY_ANY * expected
        evident = evident and uses[uses > 0].mean() <= _MOST_ROWS_EACH
        if evident or (named(name, PERSON_ID) and _plausible(seen, expected)):
            return name
    return None


def could_be_person(table: Table, name: str) -> bool:
    """Test that an ID's rows agree in sex and race, as those of a job or a manager do not."""
    return _plausible(*_disagreements(table, ids_of(table, name)[0]))


def _plausible(seen: float, expected: float) -> bool:
    return seen <= max(_MOST_SLIPS * expected, 2)


def _disagreements(table: Table, ids: Ints) -> tuple[float, float]:
    """Count an ID's successive rows that differ in sex or race, and how many would by chance."""
    order = np.argsort(ids, kind="stable")
    same = (np.diff(ids[order]) == 0) & (ids[order[1:]] >= 0)
    before, after = order[:-1][same], order[1:][same]
    seen = expected = 0.0
    for name in table.names if len(before) else ():
        theirs = not terms("roles").isdisjoint(words(name).split())
        if theirs or not (named(name, SEX) or named(name, RACE)):
            continue
        column = without_unknown(table.categories(name))
        own, other = column.codes[before], column.codes[after]
        known, counts = (own >= 0) & (other >= 0), column.counts()
        if known.any():
            seen += int(np.count_nonzero(known & (own != other)))
            expected += float(known.sum() * (1 - ((counts / counts.sum()) ** 2).sum()))
    return seen, expected
