"""Applying a saved rule to a table that it has never seen."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.core.arrays import Floats, Ints, Mask
from engine.core.errors import InputError
from engine.core.formats import listed
from engine.data.aliased_steps import aliasing
from engine.data.ambiguity import quoted
from engine.data.columns import Categories, Column, Numbers
from engine.data.groups import intersect
from engine.data.outcomes import yes_no
from engine.data.prepare import prepare
from engine.data.steps.repeats import people_of
from engine.data.table import Table
from engine.data.values.labels import find
from engine.learning.effects import decide
from engine.learning.encoding import JOB
from engine.study.saving import SavedRule, intact


@dataclass(frozen=True, eq=False)
class Applied:
    """What a saved rule decided for a table."""

    saved: SavedRule
    table: Table
    """After the rule's own recoding."""
    rows: Ints
    """The table's rows that got a decision. Every other array has an entry for each."""
    columns: dict[str, Column]
    """What the rule read, and the group if the table has it, spelt as the rule spells them."""
    chances: Floats
    results: Floats
    """1 or 0, an amount, or a class's place."""
    drawn: Mask
    """Whether the draw decided it."""
    by_person: bool
    """Whether draws follow people's IDs, and not their row numbers."""


def apply_rule(saved: SavedRule, table: Table, name: str = "the rule") -> Applied:
    """Decide for every row of a table. `name` is what messages call the rule's file."""
    rule, encoding = saved.rule, saved.rule.encoding
    grouped_by = (*saved.protected, saved.merge.ethnicity) if saved.merge else saved.protected
    has_groups = set(saved.source.making(grouped_by)[1]) <= set(table.names)
    needed = (*rule.reads, *grouped_by) if rule.group_aware or has_groups else rule.reads
    needed = (*needed, encoding.job) if encoding.job else needed
    only_with = saved.only_with
    if only_with and set(saved.source.making((only_with,))[1]) <= set(table.names):
        needed = (*needed, only_with)
    steps, inputs = saved.source.making(needed)
    if missing := [quoted(name) for name in inputs if name not in table.names]:
        raise InputError(
            f"The rule needs {listed(missing, most=20)}, which {quoted(table.name)} lacks. Its "
            f"columns are {listed(table.names, most=30)}. Add or rename columns in a copy."
        )
    if saved.aliases:
        steps = (*aliasing(table, saved.aliases, inputs), *steps)
    table = prepare(table, saved.source.changed(reading=table.reading, steps=steps))
    table.load(needed)
    columns = {name: _feature(saved, table, name) for name in rule.reads}
    if encoding.job:
        jobs = [job for job in encoding.jobs if job is not None]
        columns[JOB] = _in_known_spelling(table.categories(encoding.job), jobs, True)
    if has_groups:
        parts = tuple(_groups(saved, table, name) for name in saved.protected)
        groups = parts[0] if len(parts) == 1 else intersect(parts)
        columns[encoding.attribute] = _in_known_spelling(groups, encoding.groups, rule.group_aware)
    if encoding.score and isinstance(score := columns.get(encoding.score.column), Numbers):
        table = table.without(f"{score.name} is blank", np.isnan(score.values))
    # A formula may have taken the score's place, and then no one has a score.
    if only_with and only_with in needed and (table.categories(only_with).codes >= 0).any():
        table = table.without(f"{only_with} is blank", np.isnan(table.numbers(only_with).values))
    rows = np.flatnonzero(table.kept)
    if not len(rows):
        raise InputError(f"{quoted(table.name)} has no rows to decide. Choose another file.")
    columns = {name: column.take(rows) for name, column in columns.items()}
    with intact(name):
        return decided(saved, table, rows, columns)


def decided(saved: SavedRule, table: Table, rows: Ints, columns: dict[str, Column]) -> Applied:
    """The rule's results for some rows, whose `columns` are as it was trained on."""
    chances = decide(saved.rule, columns, len(rows))
    if not np.isfinite(chances).all():
        raise InputError("The rule gives no result for some rows: their values are too large.")
    person = saved.source.person
    by_person = person in table.names
    applied = partial(Applied, saved, table, rows, columns, chances=chances, by_person=by_person)
    if saved.outcome == "amount":
        return applied(results=chances, drawn=np.zeros(len(rows), bool))
    by_class = np.array([1 - chances, chances]) if chances.ndim == 1 else chances
    # Those with no sure class are drawn below. This is many times quicker than `argmax`.
    results, drawn = np.zeros(len(rows)), np.ones(len(rows), bool)
    for place, sure in enumerate(by_class >= 1 - 1e-9):
        results += place * sure
        drawn &= ~sure
    if drawn.any():
        people = people_of(table, person).take(rows[drawn]) if person and by_person else None
        # The highest class gets the lowest draws, so a higher chance never turns a yes to a no.
        upward = by_class[::-1, drawn].cumsum(axis=0)[:-1]
        results[drawn] = (upward > draws(saved.seed, rows[drawn], people)).sum(axis=0)
    return applied(results=results, drawn=drawn)


def draws(seed: int, rows: Ints, people: Categories | None, purpose: str = "") -> Floats:
    """A number from 0 to 1 for each row, fixed by the seed and the person's ID or else the row."""
    codes = np.full(len(rows), -1) if people is None else people.codes
    labels = () if people is None else people.labels
    names = (
        f"row {row}" if code < 0 else f"id {labels[code]}"
        for row, code in zip(rows.tolist(), codes.tolist(), strict=True)
    )
    digests = (hashlib.blake2b(f"{seed} {purpose} {n}".encode(), digest_size=8) for n in names)
    whole = np.frombuffer(b"".join(digest.digest() for digest in digests), "<u8")
    return (whole >> 11) / 2**53


def _groups(saved: SavedRule, table: Table, name: str) -> Categories:
    """A protected column's groups, with ethnicity merged in as it was in training."""
    column, merge = table.categories(name), saved.merge
    if merge is None or name != merge.race:
        return column
    ethnicity = table.categories(merge.ethnicity)
    doubtful = saved.rule.group_aware and not any(merge.matches(ethnicity.labels))
    return merge.apply(column, _in_known_spelling(ethnicity, merge.values, doubtful))


def _feature(saved: SavedRule, table: Table, name: str) -> Column:
    if decision := saved.rule.encoding.decision:
        return Numbers(name, yes_no(table, decision))
    for category in saved.rule.encoding.categories:
        if category.column == name:
            known = [value for value in category.values if value is not None]
            return _in_known_spelling(table.categories(name), known, sum(category.shares) > 0.5)
    return table.dates(name) if name in saved.dates else table.numbers(name)


def _in_known_spelling(column: Categories, known: Sequence[str], must_match: bool) -> Categories:
    """With each value that the rule knows in the rule's spelling."""
    places = find(known, column.labels) if known else [-1] * len(column.labels)
    if must_match and known and len(column.labels) > 1 and max(places) < 0:
        raise InputError(
            f"The rule knows none of the values in {quoted(column.name)}. It knows "
            f"{listed(map(quoted, known))}, and the file has {listed(map(quoted, column.labels))}. "
            "Write them the same way in a copy of the file."
        )
    labels = (known[at] if at >= 0 else own for at, own in zip(places, column.labels, strict=True))
    return Categories(column.name, column.codes, tuple(labels))
