"""Tables and charts from arrays that have one entry a group."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Floats, Ints, Mask
from engine.core.formats import Cell, listed, show
from engine.core.sections import Axis, Chart, Field, Guide, People, Series
from engine.measures.intervals import Estimates
from engine.measures.parity import large_enough

MOST_MARKS = 24
MOST_LINES = 8
HIDDEN = "Hidden"

ATTRIBUTE = Field("attribute", "Protected column", shown=False)
GROUP = Field("group", "Group")
REFERENCE = Field("reference", "Reference", shown=False)
PERSONS = Field("people", "People", "count", "The different people whom those rows are about.")
FINDING = Field("finding", "Finding")
P_ADJUSTED = Field(
    "p_adjusted",
    "Adjusted p",
    "p",
    "How often chance alone would give a gap this strong somewhere in the table, allowing for "
    "every pair of groups. Below 0.05, chance is an unlikely explanation.",
)


class ColumnarRows(Sequence[Mapping[str, Cell]]):
    """The entries `order` of some columns, made into rows only when read.

    A text or None in place of a column is the same in every row. Outside `filled`, a row keeps
    only its texts.
    """

    def __init__(self, columns: Mapping[str, Any], order: Ints, filled: Mask | None = None) -> None:
        self._columns, self._order, self._filled = columns, order, filled

    def __len__(self) -> int:
        return len(self._order)

    @overload
    def __getitem__(self, index: int) -> Mapping[str, Cell]: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Mapping[str, Cell]]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return ColumnarRows(self._columns, self._order[index], self._filled)
        entry = int(self._order[index])
        row = {key: _cell(column, entry) for key, column in self._columns.items()}
        if self._filled is None or self._filled[entry]:
            return row
        return {key: cell if isinstance(cell, str) else "" for key, cell in row.items()}


def _cell(column: Any, entry: int) -> Cell:
    cell = column if column is None or isinstance(column, str) else column[entry]
    cell = cell.item() if isinstance(cell, np.generic) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def where(applies: Mask, column: Floats, otherwise: str = "") -> NDArray[np.object_]:
    """Blank where a figure does not apply, which differs from being undefined."""
    return np.where(applies, column.astype(object), otherwise)


def marks(order: Ints, chosen: Mask, *keys: str) -> frozenset[tuple[int, str]]:
    return frozenset((int(row), key) for row in np.flatnonzero(chosen[order]) for key in keys)


def ranked(values: Floats, reference: int, flagged: Mask) -> Ints:
    """The reference, then from best to worst. In a long table the flagged lead, worst first."""
    others = np.arange(len(values)) != reference
    if np.count_nonzero(~np.isnan(values)) <= MOST_MARKS:
        return np.lexsort((-values, others))
    return np.lexsort((values, ~flagged, others))


def largest(people: Floats, most: int = MOST_LINES) -> Ints:
    """The groups that get a line of their own in a chart, in the order of their codes."""
    return np.sort(np.argsort(-people, kind="stable")[: min(most, np.count_nonzero(people))])


def sizeable(people: Floats) -> Ints:
    """The largest groups, without those so small that their lines would be noise."""
    large = large_enough(people)
    return largest(people * large if large.sum() > 1 else people)


def lines(
    title: str,
    x: Axis,
    y: Axis,
    labels: Sequence[str],
    values: Floats,
    groups: Ints,
    behind: Callable[[int, int], People] | None = None,
    mark: Literal["line-points", "bars"] = "line-points",
) -> Chart:
    """A series for each of `groups`, from `values` by group and category of `x`."""
    series = tuple(
        Series(
            name=labels[group],
            x=list(range(len(x.categories))),
            y=values[group].tolist(),
            mark=mark,
            colour=int(group),
            tips=[
                f"{labels[group]}, {name}: {show(value, y.style)}"
                for name, value in zip(x.categories, values[group], strict=True)
            ],
        )
        for group in groups
    )
    drill = (lambda which, at: behind(int(groups[which]), at)) if behind else None
    described = f"{title}, for {listed(labels[group] for group in groups)}."
    return Chart(title, x, y, series, description=described, drill=drill)


def dots(
    title: str,
    axis: Axis,
    labels: Sequence[str],
    figures: Estimates,
    order: Ints,
    guides: tuple[Guide, ...] = (),
    behind: Callable[[int], People] | None = None,
    *,
    half: bool = False,
    codes: Sequence[int] | None = None,
) -> Chart:
    """A dot with its interval for each of the first groups in `order` that have a figure.

    Where the labels come from several columns, `codes` gives each group's code in its own.
    """
    defined = order[np.isfinite(figures.value[order])]
    drawn = defined[:MOST_MARKS]
    if len(drawn) < len(defined):
        title = f"{title} ({len(drawn)} of {len(defined):,})"
    value = figures.value[drawn]
    low, high = (np.where(np.isnan(x[drawn]), value, x[drawn]) for x in (figures.low, figures.high))
    tips = [f"{labels[group]}: {show(figures[group], axis.style)}" for group in drawn]
    series = Series(
        name=axis.title,
        x=value.tolist(),
        y=list(range(len(drawn))),
        colour=drawn.tolist() if codes is None else [codes[at] for at in drawn],
        x_interval=(low.tolist(), high.tolist()),
        tips=tips,
    )
    return Chart(
        title=title,
        x=axis,
        y=Axis(categories=tuple(labels[group] for group in drawn)),
        series=(series,),
        guides=guides,
        description=f"{axis.title}, with 95% intervals. {'; '.join(tips)}.",
        half=half,
        drill=(lambda _, mark: behind(int(drawn[mark]))) if behind else None,
    )


def ratio_axis(title: str, ratios: Estimates) -> Axis:
    """From 0, and not stretched by the wide interval of a tiny group."""
    top = np.nanmax([1.0, *ratios.value])
    return Axis(title, "ratio", limits=(0, float(min(np.nanmax([1.1, *ratios.high]), top + 0.5))))


def hidden(*fields: Field) -> tuple[Field, ...]:
    """The same columns, for the CSV and Excel files only."""
    return tuple(Field(x.key, x.title, x.style, x.help, shown=False) for x in fields)
