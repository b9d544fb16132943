"""A column's values, typed."""

from dataclasses import dataclass, replace
from typing import Any, Self

from numpy.typing import NDArray

from engine.core.arrays import Floats, Ints, Mask, crosstab


@dataclass(frozen=True, eq=False)
class Numbers:
    """A numeric column, with NaN where the value is missing."""

    name: str
    values: Floats

    def take(self, rows: Ints | Mask | slice) -> Self:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Categories:
    """A categorical column: `codes` index `labels`, and are -1 where the value is missing.

    Labels are sorted, so that neither codes nor a group's colour depend on the order of rows.
    Codes may be as narrow as int8: widen them before doing arithmetic.
    """

    name: str
    codes: Ints
    labels: tuple[str, ...]

    def take(self, rows: Ints | Mask | slice) -> Self:
        return replace(self, codes=self.codes[rows])

    def counts(self, weights: Floats | Mask | None = None) -> Floats:
        """People, or the sum of `weights`, under each label."""
        return crosstab([(self.codes, len(self.labels))], weights)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class YesNo:
    """A binary outcome.

    True is favourable; `meaning` says so in the file's words, as in 'status is "hired"'.
    """

    name: str
    values: Mask
    meaning: str

    def take(self, rows: Ints | Mask | slice) -> Self:
        return replace(self, values=self.values[rows])


Column = Numbers | Categories


def values_of(column: Column | YesNo) -> NDArray[Any]:
    """Its values, or its codes if it is a category."""
    return column.codes if isinstance(column, Categories) else column.values
