"""Fitting a table to the page: what is cut, how wide each column is, and where it splits."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.core.estimate import Estimate
from engine.core.formats import Cell, Format, show
from engine.core.sections import Field, Sheet

MOST_ROWS = 60

# Widths are counted in digits of the table's type.
_PAGE = 94
_PADDING = 2
_NARROWEST_TEXT = 13
_WIDEST_TEXT = 60
_LONGEST_CELL = 400
_SMALLEST_TYPE = 0.88
_AIRY = 1.6
"""A narrow table is stretched no more than this, or the eye loses its row."""
_SMALL = 0.7
"""The width of an interval's character: it is in smaller type, and has spaces and stops."""


@dataclass(frozen=True)
class _Column:
    title: str
    cells: list[dict[str, Any]]
    is_text: bool
    interval: float
    least: float
    most: float


def fitted(sheet: Sheet, most: int = MOST_ROWS) -> dict[str, Any]:
    rows, fields = _rows(sheet, most), [field for field in sheet.fields if field.shown]
    shown = {row: sheet.rows[row] for row in rows}
    cells = {field: _cells(sheet, shown, field) for field in fields}
    columns = [_column(cells[field], field, beside=True) for field in fields]
    # Intervals go under their figures only if one line a row would be too wide.
    beside = sum(column.most for column in columns) <= _PAGE
    if not beside:
        columns = [_column(cells[field], field, beside=False) for field in fields]
    return {
        "kind": "table",
        "title": sheet.title,
        "parts": [_part(part) for part in _split(columns) if part and rows],
        "beside": beside,
        "note": _note(sheet, rows),
    }


def _rows(sheet: Sheet, most: int) -> list[int]:
    """A table that must be cut keeps its marked rows, wherever they stand, and then its first."""
    everyone = range(len(sheet.rows))
    if len(everyone) <= most:
        return list(everyone)
    marked = {row for row, _ in sheet.marked}
    kept = min(max(len(marked) + 1, most // 2), most)
    return sorted(sorted(everyone, key=lambda row: row > 0 and row not in marked)[:kept])


def _note(sheet: Sheet, rows: list[int]) -> str:
    if len(rows) == len(sheet.rows):
        return "" if rows else "Nothing to list."
    places = f"{sheet.file}.csv and the workbook" if sheet.file else "the workbook"
    return f"This shows {len(rows)} of {len(sheet.rows):,} rows. All are in {places}."


def _split(columns: list[_Column]) -> list[list[_Column]]:
    """A table too wide for the page comes in even parts, each led by the columns naming a row."""
    named = 2 if all(column.is_text for column in columns[:2]) else 1
    leading, rest = columns[:named], columns[named:]
    for count in range(1, len(rest) + 1):
        size = math.ceil(len(rest) / count)
        parts = [leading + rest[start : start + size] for start in range(0, len(rest), size)]
        if size == 1 or all(_scale(part) >= _SMALLEST_TYPE for part in parts):
            return parts
    return [leading]


def _scale(columns: list[_Column]) -> float:
    """How much the type must shrink for the columns to fit."""
    return min(_PAGE / sum(column.least for column in columns), 1)


def _cells(sheet: Sheet, rows: dict[int, Mapping[str, Cell]], field: Field) -> list[dict[str, Any]]:
    return [
        _cell(values.get(field.key), field.style)
        | {"marked": (row, field.key) in sheet.marked, "shade": sheet.shades.get((row, field.key))}
        for row, values in rows.items()
    ]


def _column(cells: list[dict[str, Any]], field: Field, *, beside: bool) -> _Column:
    title = breakable(field.title[:_LONGEST_CELL], _NARROWEST_TEXT)
    figure = max((width(cell["text"]) for cell in cells), default=0)
    interval = _SMALL * max((len(cell["interval"]) for cell in cells), default=0)
    whole = figure + interval + 1 if beside and interval else max(figure, interval)
    is_text = field.style == "text"
    least = min(whole, _NARROWEST_TEXT if is_text else 2 * _NARROWEST_TEXT)
    words = " ".join([title, *(cell["text"] for cell in cells)])
    least = max(least, *map(width, re.split("[ \u200b]", words)), width(title) / 4)
    most = max(least, min(whole, _WIDEST_TEXT), width(title) / 2)
    least = min(least, _PAGE / 3)
    return _Column(title, cells, is_text, interval, least + _PADDING, most + _PADDING)


def _cell(cell: Cell, style: Format) -> dict[str, Any]:
    if isinstance(cell, Estimate):
        ends = f"{show(cell.low, style)} to {show(cell.high, style)}"
        known = not (math.isnan(cell.low) and math.isnan(cell.high))
        return {"text": show(cell.value, style), "interval": ends if known else ""}
    text = show(cell, style)
    if len(text) > _LONGEST_CELL:
        text = f"{text[:_LONGEST_CELL]}…"
    return {"text": breakable(text, 20), "interval": ""}


def _part(columns: list[_Column]) -> dict[str, Any]:
    """Each column gets what it must have, and the room that is left goes to those that wrap."""
    spare = max(_PAGE - sum(column.least for column in columns), 0)
    wanted = sum(column.most - column.least for column in columns)
    share = min(spare / wanted, 1) if wanted else 0
    widths = [round(c.least + share * (c.most - c.least), 2) for c in columns]
    return {
        "scale": _scale(columns),
        "span": min(_AIRY * sum(widths) / _PAGE, 1),
        "intervals": [round(column.interval, 2) for column in columns],
        "titles": [column.title for column in columns],
        "left": [column.is_text for column in columns],
        "widths": widths,
        "rows": list(zip(*(column.cells for column in columns), strict=True)),
    }


def breakable(text: str, longest: int) -> str:
    """With places to break a line inside any word that would otherwise run out of its box."""
    if len(text) <= longest:
        return text
    return re.sub(rf"([!-\u024f]{{{longest}}})(?=[!-\u024f])", "\\1\u200b", text)


def width(text: str) -> int:
    """East Asian characters take two columns, and accents that combine take none."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
