"""The people an audit is about: the table's usable rows, with their outcome."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from engine.core.arrays import Floats, Ints, Mask
from engine.core.errors import InputError
from engine.core.formats import listed, people
from engine.core.memo import Memo
from engine.core.windows import as_argument
from engine.data.ambiguity import Ambiguity, Resolution, quoted
from engine.data.bands import AGE_CUTS
from engine.data.columns import Categories, Column, Numbers, YesNo, values_of
from engine.data.groups import groups
from engine.data.limits import check_memory, check_size
from engine.data.list_versions import changes, with_changes_shown
from engine.data.names import Aliases, aliases_for
from engine.data.origin import RowsLeftOut
from engine.data.outcomes import compacted, judge, yes_no
from engine.data.persons import id_columns, repeating_id
from engine.data.prepare import prepare
from engine.data.reading.tallies import whole_counts
from engine.data.steps.repeats import people_of
from engine.data.table import Table
from engine.spec import Spec
from engine.spec.outcome import Outcome
from engine.spec.source import Recode, Source
from engine.spec.tracking import Reads


@dataclass(frozen=True, eq=False)
class Ledger:
    """The account of rows: each is used, or left out for the first reason that applied."""

    read: int = 0
    left_out: tuple[RowsLeftOut, ...] = ()
    undecided: tuple[RowsLeftOut, ...] = ()
    """The line of `left_out` for blank decisions, if there is one."""
    blank: tuple[RowsLeftOut, ...] = ()
    """That line, and those for a blank count or weight."""

    @property
    def used(self) -> int:
        return self.read - sum(len(line.rows) for line in self.left_out)


@dataclass(frozen=True, eq=False)
class Population:
    """The audited people, with their rows, outcomes and weights.

    Depends on the spec's `source` and `decision`, on the version of a layoff list, and on whether
    people may be named. Arrays have one entry a person. Read labels from here and not from
    `table`, so that names get aliases.
    """

    table: Table
    """The table after preparation. It still keeps the rows that have no usable decision."""
    rows: Ints
    """Each person's row in `table` and in the file. A row that counts several is repeated."""
    outcome: YesNo | Categories | Numbers
    weights: Floats | None = None
    """Sampling weights."""
    person: Categories | None = None
    ledger: Ledger = field(default_factory=Ledger)
    aliases: Aliases = field(default_factory=Aliases)
    """For the columns that hold people's names."""
    named: bool = False
    """Whether those columns keep their names."""
    filed: YesNo | None = None
    """The file's own outcome, if another version of a layoff list has taken its place."""
    memo: Memo = field(default_factory=Memo, init=False)
    results: dict[Hashable, tuple[Reads, Any]] = field(default_factory=dict, init=False)
    """Where `engine.context.cache` keeps what was computed from these people."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def persons(self) -> Ints | None:
        """Each row's person, numbered from 0, if anyone has several. A blank ID stands alone."""
        if self.person is None:
            return None
        codes = self.person.codes
        apart = np.where(codes < 0, -1 - np.arange(len(self)), codes)
        ids, persons = np.unique(apart, return_inverse=True)
        return persons if len(ids) < len(self) else None

    def counted(self, rows: float) -> str:
        """Word a number of rows, as "people" unless anyone has several."""
        return people(rows) if self.persons is None else f"{rows:,.0f} row{'s' * (rows != 1)}"

    @property
    def extent(self) -> str:
        """The size in words, as "1,200 rows about 150 people"."""
        about = "" if self.persons is None else f" about {people(self.persons.max() + 1)}"
        return self.counted(len(self)) + about

    def column(self, name: str) -> Column:
        if name in self.aliases.columns:
            return self.categories(name)
        # Analyses that hold a column at the same time share one copy of it.
        held = self.memo.once("columns", None, WeakValueDictionary[str, Column])
        return held.get(name) or held.setdefault(name, self.table.column(name).take(self.rows))

    def discreet(self, column: Categories) -> Categories:
        """Replace people's names by aliases, unless people may be named."""
        return column if self.named else self.aliases.apply(column)

    def real(self, name: str, values: Sequence[str | None]) -> Sequence[str | None]:
        """Turn a column's aliases back into names, for a copy of the user's own file."""
        labels = self.table.categories(name).labels if name in self.aliases.columns else ()
        names = dict[str | None, str](zip(self.aliases.of(labels), labels, strict=True))
        return [names.get(value, value) for value in values]

    def discreet_text(self, text: str) -> str:
        """Do the same in a sentence that quotes a column's values."""
        return text if self.named else self.aliases.in_quotes(text)

    def numbers(self, name: str) -> Numbers:
        return self.table.numbers(name).take(self.rows)

    def dates(self, name: str) -> Numbers:
        return self.table.dates(name).take(self.rows)

    def categories(self, name: str) -> Categories:
        return self.discreet(self.table.categories(name)).take(self.rows)

    def groups(self, name: str, age_cuts: tuple[float, ...] = AGE_CUTS) -> Categories:
        """Read a protected column's groups: its categories, or bands of a number such as age."""
        return self.memo.once(
            f"groups in {name} by {age_cuts}",
            name,
            lambda: self.discreet(groups(self.table, name, age_cuts)).take(self.rows),
        )

    def relisted(self, on_list: Mask) -> "Population":
        """Give the unfavourable outcome to just the marked rows of the table."""
        assert isinstance(self.outcome, YesNo)
        outcome = replace(self.outcome, values=~on_list[self.rows])
        return replace(self, outcome=outcome, filed=self.filed or self.outcome)

    def yes_no(self, outcome: Outcome) -> Floats:
        """Read a further yes/no column, such as the truth: 1 favourable, 0 not, NaN unknown."""
        return yes_no(self.table, outcome)[self.rows]

    def features(self, spec: Spec) -> tuple[Column, ...]:
        self.table.load(spec.features)
        return tuple(self.column(name) for name in spec.features)

    @cached_property
    def varied(self) -> bool:
        """Whether the outcome differs between people at all."""
        values = values_of(self.outcome)
        return bool(values.min() != values.max())

    def comparable(self, name: str) -> bool:
        """Whether the protected column has people in two groups or more."""
        codes = self.groups(name).codes
        highest = codes.max()
        return bool(((codes >= 0) & (codes < highest)).any())


def populate(table: Table, spec: Spec, *, must_vary: bool = True) -> Population:
    """Prepare the table, and keep the rows that have a usable decision."""
    if spec.decision is None:
        raise InputError("Choose the column that holds the decision.")
    source, decision = spec.source, spec.decision
    mentioned = set(_mentions(spec.model_dump()))
    seek_person = not (source.person or source.count)
    mentioned |= set(id_columns(table) if seek_person else ())
    table.release(mentioned)
    read = prepare(table, Source(reading=source.reading))
    read.load([name for name in read.names if name in mentioned])
    table = prepare(table, source)
    table.require((decision.column, *spec.protected, *spec.features))
    if version := spec.layoff.version:
        added, removed = changes(table, version)
        table = with_changes_shown(table, version, added, removed)
    judged = judge(table, decision)
    counts = whole_counts(table, source.count) if source.count else None
    weights = _weights(table, source.weight) if source.weight else None
    usable, blank = judged.table, judged.blank
    for name, values in ((source.count, counts), (source.weight, weights)):
        if values is not None:
            before = len(usable.left_out)
            usable = usable.without(f"{name} is blank", np.isnan(values))
            blank += usable.left_out[before:]
            usable = usable.without(f"{name} is 0", values == 0)
    ledger = Ledger(table.n_rows, usable.left_out, judged.blank, blank)
    rows = _rows(usable, ledger, counts)
    outcome = judged.column.take(rows)
    outcome = compacted(outcome) if isinstance(outcome, Categories) else outcome
    person = repeating_id(table) if seek_person else source.person
    population = Population(
        table=table,
        rows=rows,
        outcome=outcome,
        weights=None if weights is None else weights[rows],
        person=people_of(table, person).take(rows) if person else None,
        ledger=ledger,
        aliases=aliases_for(table, decision.column),
        named=spec.report.names_people,
    )
    if version:
        if not isinstance(judged.column, YesNo):
            raise InputError(f"The list {quoted(version.name)} needs a decision of yes or no.")
        population = population.relisted((~judged.column.values | added) & ~removed)
    if must_vary:
        check_varied(population, decision)
    return population


def _mentions(value: object) -> Iterator[str]:
    """Yield all text in the settings, among which are the names of all columns in use."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _mentions(part)


def _weights(table: Table, name: str) -> Floats:
    weights = table.numbers(name).values
    if (weights < 0).any():
        raise InputError(
            f"{quoted(name)} cannot be the weights: row {np.argmax(weights < 0) + 1:,} is negative."
        )
    return weights


def _rows(usable: Table, ledger: Ledger, counts: Floats | None) -> Ints:
    if not ledger.used:
        reasons = listed(f"{line.reason} ({len(line.rows):,})" for line in ledger.left_out)
        raise InputError(
            f"No rows are left to audit. Left out: {reasons}. Check the decision and the filters."
            if ledger.read
            else f"{quoted(usable.name)} has no rows. Choose a file with a row for each person."
        )
    rows = np.arange(usable.n_rows, dtype=np.int32)[usable.kept]
    if counts is None:
        return rows
    total = counts[rows].sum()
    check_size(usable.name, total, 0)
    check_memory(40 * total, f"Auditing {people(total)}", "audit a part at a time")
    return np.repeat(rows, counts[rows].astype(np.int64))


def check_varied(population: Population, decision: Outcome) -> None:
    """Refuse an outcome that is the same for everyone, with the likely causes."""
    if population.varied:
        return
    outcome, values = population.outcome, values_of(population.outcome)
    name = outcome.name
    if isinstance(outcome, YesNo):
        who = "Everyone" if values[0] else "No one"
        same = f"{who} has the favourable outcome ({outcome.meaning})"
    else:
        same = f"Everyone has the same value of {quoted(name)}"
    if isinstance(outcome, YesNo) and decision.cutoff is None:
        blanks = population.ledger.undecided
        if blanks and values[0]:
            raise Ambiguity(
                f"{same}, apart from {len(blanks[0].rows):,} rows where it is blank. A blank is "
                "not taken for a refusal unless you say so.",
                _blank_is_no(name),
            )
    raise InputError(
        f"{same}, so there is nothing to compare. Check the decision column, what is marked "
        "favourable, and that the file includes the people who were turned down."
    )


def _blank_is_no(name: str) -> Resolution:
    label = "(left blank)"
    step = Recode(column=name, changes=(("", label),))
    option = f"--recode {' '.join(map(as_argument, (name, '', label)))}"
    return Resolution("Blank means unfavourable", option, lambda source: source.then(step))
