"""The map as a shaded table: a row for each place and step, and a column a group."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints, divide
from engine.core.estimate import ALPHA
from engine.core.formats import amount_style, capital, show
from engine.core.sections import Field, People, Sheet, Statement
from engine.findings.groups.cells import Cells
from engine.findings.shared import sheets
from engine.measures.adjusted.gaps import LEAST_PEOPLE
from engine.measures.cells import levels
from engine.measures.intervals import critical_z
from engine.measures.tally import Tally

MOST_GROUPS = 7
DECISION = "Whole process"


def place_name(cells: Cells, place: int) -> str:
    """Name a place, or the pool of small ones."""
    if place < len(cells.alone):
        return cells.places.labels[cells.alone[place]]
    return f"{int(cells.small.sum()):,} small ones, pooled"


def behind(cells: Cells, place: int, group: int | None) -> People:
    """Find the people of a cell, or with no group those of the whole row."""
    among, what = cells.coded[0] == place, place_name(cells, place)
    what = what if cells.banded else f"{cells.places.name}: {what}"
    if cells.step:
        among, what = among & (cells.step.outcome >= 0), f"{what}; faced {cells.step.key}"
    if group is None:
        return cells.context.people(what, among)
    return cells.context.members(cells.grouping, int(group), what, among)


def _shades(cells: Cells) -> Floats:
    """Shade each cell from 0 to 1: a flag by its gap's size, and any other faintly, by its Z.

    A wide gap among a few people so stays pale, and a modest one among many does not.
    """
    by_model = np.isfinite(cells.adjusted.value)
    lag = np.nan_to_num(np.where(by_model, cells.adjusted_lag, cells.lag))
    p_value = np.where(by_model, cells.adjusted.p_value, cells.raw_p)
    evidence = critical_z(np.nan_to_num(p_value, nan=1)) / critical_z(ALPHA / cells.tests)
    faint = 0.3 * np.minimum(evidence, 1) ** 2 * (lag > 0)
    strong = cells.unexplained | (cells.flagged & ~cells.explained)
    size = np.nan_to_num(divide(lag, np.max(lag * strong, initial=0)))
    return np.select([strong, cells.flagged], [0.6 + 0.4 * np.clip(size, 0, 1), 0.35], faint)


@dataclass(frozen=True, eq=False)
class HeatMap:
    """The heat map of one grouping, darkest rows first. A cell also says in words what it shows."""

    layers: list[Cells]

    @cached_property
    def _groups(self) -> Ints:
        """The groups that get a column: the flagged ones, and then the largest."""
        size = np.zeros(len(self.layers[0].grouping.labels))
        for cells in self.layers:
            flagged = cells.told
            np.add.at(size, cells.group, cells.own.people + 1e12 * flagged)
        return sheets.largest(size, MOST_GROUPS)

    @cached_property
    def _rows(self) -> list[tuple[Cells, int]]:
        keyed = []
        for at, cells in enumerate(self.layers):
            lacking = np.fmax(cells.shortfall * cells.flagged, cells.adjusted_shortfall)
            worst, flags = np.zeros((2, cells.coded[1]))
            np.fmax.at(worst, cells.place, lacking * cells.told)
            np.fmax.at(flags, cells.place, self._shades[cells].round(1).clip(0, 0.6))
            for place in np.unique(cells.place).tolist():
                code = cells.alone[place] if place < len(cells.alone) else np.inf
                keyed.append(((-flags[place], -worst[place], code, at), (cells, place)))
        return [row for _, row in sorted(keyed, key=lambda pair: pair[0])]

    @cached_property
    def _shades(self) -> dict[Cells, Floats]:
        return {cells: _shades(cells) for cells in self.layers}

    @cached_property
    def _entries(self) -> dict[Cells, Ints]:
        """By place and group, the cell's entry in its layer's arrays, or -1."""
        found = {}
        for cells in self.layers:
            found[cells] = np.full((cells.coded[1], len(cells.grouping.labels)), -1)
            found[cells][cells.place, cells.group] = np.arange(len(cells.place))
        return found

    def _each(self) -> Iterator[tuple[tuple[int, str], Cells, int]]:
        groups = self._groups.tolist()
        for row, (cells, place) in enumerate(self._rows):
            for group, cell in zip(groups, self._entries[cells][place, groups], strict=True):
                if cell >= 0:
                    yield (row, f"group_{group}"), cells, cell

    def text(self, row: int, group: int) -> str:
        """Word one cell."""
        cells, place = self._rows[row]
        if (cell := self._entries[cells][place, group]) < 0:
            return "too few" if cells.counts.people[group, place] else ""
        if cells.reference[cell] == group:
            return "reference"
        figure = _figure(cells, cell)
        if not cells.told[cell]:
            return figure
        if cells.explained[cell]:
            return f"○ {figure}, explained"
        by_model = cells.unexplained[cell] and _modelled(cells, cell)
        lacking = (cells.adjusted_shortfall if by_model else cells.shortfall)[cell]
        short = f", {lacking:,.0f} short" if cells.better > 0 and lacking >= 1 else ""
        if cells.reference[cell] != cells.rivals[0, place]:
            short += f" (to {cells.grouping.labels[cells.reference[cell]]})"
        return f"{'▼' if cells.unexplained[cell] or not cells.factors else '▽'} {figure}{short}"

    def sheet(self) -> Sheet:
        first, rows = self.layers[0], self._rows
        name, labels = first.places.name, first.grouping.labels
        keys = {f"group_{group}": group for group in self._groups.tolist()}
        columns: Mapping[str, object] = {
            "place": [place_name(*row) for row in rows],
            "step": [cells.step.key if cells.step else DECISION for cells, _ in rows],
            **{key: _Column(self, group) for key, group in keys.items()},
        }
        steps = any(cells.step for cells in self.layers)
        each = list(self._each())
        return Sheet(
            title=f"Each {name}{' and step' if steps else ''}, by {first.grouping.name}",
            fields=(
                Field("place", capital(name)),
                *([Field("step", "Step")] if steps else []),
                *(Field(key, labels[group]) for key, group in keys.items()),
            ),
            rows=sheets.ColumnarRows(columns, np.arange(len(rows))),
            marked=frozenset(at for at, cells, cell in each if cells.told[cell]),
            shades={at: float(self._shades[cells][cell]) for at, cells, cell in each},
            drill=lambda row, key: behind(*rows[row], keys.get(key)),
        )

    def key(self) -> Statement:
        """Say how to read the figures and the signs."""
        layers, said = self.layers, []
        rates = [x for x in layers if isinstance(x.own, Tally)]
        if any(not x.rare for x in rates):
            said.append("0.80 is 80% of the rate of the reference in that row.")
        if any(x.rare for x in rates):
            said.append("2.0× is the unfavourable outcome twice as often as the row's reference.")
        if len(rates) < len(layers):
            like = ", like for like" if layers[-1].factors else ""
            said.append(f"A figure is the gap to the reference in that row{like}.")
        if layers[0].factors:
            said.append(
                "▼ is flagged, and the factors do not explain it; ▽ is flagged, and they might; "
                "○ is flagged, and they do."
            )
        else:
            said.append("▼ is flagged.")
        said.append(f"Paler cells could be chance. Too few is under {LEAST_PEOPLE} people.")
        every = np.unique(np.concatenate([x.group for x in layers]))
        if len(every) > len(self._groups):
            said.append(
                f"This shows {len(self._groups)} of {len(every):,} groups; map.csv has all."
            )
        return Statement(" ".join(said), "note")


def _modelled(cells: Cells, cell: int) -> bool:
    """Whether a cell shows its like-for-like gap in place of its raw one."""
    if np.isnan(cells.adjusted.value[cell]):
        return False
    hidden = cells.unexplained[cell] and not cells.flagged[cell]
    return bool(cells.pooled[cell] or hidden or not isinstance(cells.own, Tally))


def _figure(cells: Cells, cell: int) -> str:
    if _modelled(cells, cell):
        gap, scale = float(cells.adjusted_estimate.value[cell]), cells.adjusted.scale
        if scale != "units":
            return f"{show(gap, 'points')}{' points' if scale == 'rate' else '%'}"
    else:
        gap = float(cells.estimate.value[cell])
    if not isinstance(cells.own, Tally):
        return show(gap, amount_style(levels(cells.own)[[cell]]))
    if np.isnan(gap) and not cells.pooled[cell]:
        level = float(cells.own.rate[cell])
        return f"{show(1 - level if cells.rare else level, 'percent')} against 0"
    return f"{show(gap, 'tenths')}×" if cells.rare and np.isfinite(gap) else show(gap, "ratio")


@dataclass(frozen=True, eq=False)
class _Column:
    """One group's cells, worded only when they are read."""

    heat: HeatMap
    group: int

    def __getitem__(self, row: int) -> str:
        return self.heat.text(row, self.group)
