"""Numbers as people write them: 1,234.5 and 1.234,5, with currency and percent signs."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Floats, Mask
from engine.core.work import checkpoint
from engine.data.text import flags, matches, strings

Mark = Literal[".", ","]

NO_SAVED_VALUE = "#NO VALUE!"
"""Stands in a cell whose formula was saved without its result."""

_NOTHING = (
    *("", ".", "..", "-", "--", "---", "–", "—", "na", "n/a", "n.a.", "n.a", "nan", "nat"),
    *("null", "(null)", "\\n", "<na>", "none", "(blank)", "$-", "$ -", "not applicable", "exempt"),
)
_NOT_KNOWN = ("?", "missing", "unknown", "not available", "not provided", "not stated", "tbd")
_ERROR = (
    r"(?i)^(#[¡¿]?\pL[\pL/_. ]*(/0)?[!?]|#(n/?[abdv]|n/a n/a|н/д|i/t|yok|saknas|puuttuu|error"
    r"|hiányzik|getting_data|není_k_dispozici)|#{3,}|err:\d{3})$"
)
"""Such as #DIV/0! and #N/A, in Excel's languages; and the ##### of a column too narrow."""
_SLICE = 1 << 18
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_CODES = "USD|EUR|GBP|CAD|AUD|NZD|CHF|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
_UNIT = rf"(?:[A-Z]{{1,2}}\$|\p{{Sc}}|{_CODES}|kr\.?|zł|Kč|%)"


@dataclass(frozen=True, eq=False)
class Numerals:
    """What each value would be under either decimal mark: NaN where it cannot be read so."""

    point: Floats
    comma: Floats
    units: tuple[str, ...] = ()
    """The currency and percent signs that were taken off; and "fractions", for 0.45 beside 45%."""

    @property
    def readable(self) -> Mask:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def doubtful(self) -> Mask:
        """Values such as 1,234, which the two marks read differently."""
        return np.abs(self.point - self.comma) > 0

    @property
    def marks(self) -> set[Mark]:
        """The decimal marks that some value can only be read with."""
        no_point, no_comma = np.isnan(self.point), np.isnan(self.comma)
        found: set[Mark] = {"."} if (no_comma & ~no_point).any() else set()
        return found | {","} if (no_point & ~no_comma).any() else found

    def under(self, mark: Mark) -> Floats:
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        unread = np.isnan(first)
        return np.where(unread, second, first) if unread.any() else first


def missing(values: pa.Array) -> Mask:
    """Finds blanks, errors, and what people type for a blank among numbers or dates."""
    return _among(values, (*_NOTHING, *_NOT_KNOWN)) | spreadsheet_errors(values)


def says_nothing(values: pa.Array) -> Mask:
    """Finds blanks and marks such as "-", which may mean that there is no amount."""
    return _among(values, _NOTHING)


def spreadsheet_errors(values: pa.Array) -> Mask:
    """Finds errors such as #N/A, and formulas with no saved value."""
    found = flags(pc.starts_with(values, "#")) | flags(pc.starts_with(values, "Err:"))
    if found.any():
        found[found] = matches(pc.utf8_trim_whitespace(values.filter(found)), _ERROR)
    return found


def _among(values: pa.Array, words: tuple[str, ...]) -> Mask:
    return flags(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(values)), strings(words)))


def read_numerals(values: pa.Array) -> Numerals:
    point = _read_plainly(values)
    pointed = flags(pc.match_substring(values, "."))
    comma = np.where(pointed, np.nan, point)
    unsure = np.isnan(point)
    small = np.flatnonzero(pointed & (point > -1_000) & (point < 1_000))
    # Only one with three decimals could be thousands, and arithmetic rules out most at once.
    small = small[np.abs(point[small] - point[small].round(3)) < 1e-9]
    unsure[small] = matches(values.take(small), r"^[-+]?[1-9]\d{0,2}\.\d{3}$")
    rest = np.flatnonzero(unsure)
    rest = rest[matches(values.take(rest), r"^\D{0,8}\p{Nd}\PL*(?:[eE][-+]?\d+)?\D{0,8}$")]
    if not len(rest):
        return Numerals(point, comma)
    written = values.take(rest)
    bare = _strip_formatting(written)
    point[rest], comma[rest] = _with_mark(bare, ".", ","), _with_mark(bare, ",", ".")
    read = written.filter(~(np.isnan(point[rest]) & np.isnan(comma[rest])))
    units = pc.struct_field(pc.extract_regex(read, f"(?P<unit>{_UNIT})"), 0).drop_null().unique()
    signs = sorted(units.to_pylist())
    if signs == ["%"]:
        bare_numbers = np.fmin(point, comma)[~flags(pc.match_substring(values, "%"))]
        signs += ["fractions"] * bool(((bare_numbers > 0) & (bare_numbers < 1)).any())
    return Numerals(point, comma, tuple(signs))


def _read_plainly(values: pa.Array) -> Floats:
    """Reads plain numbers with Arrow's own conversion, which is all that most columns need."""
    numbers = np.empty(len(values))
    for start in range(0, len(values), _SLICE):
        checkpoint()
        part = values[start : start + _SLICE]
        valid = matches(part[:50], _PLAIN)
        if valid.mean() > 0.9:
            with suppress(pa.ArrowInvalid):
                filled = pc.binary_length(part).to_numpy() > 0
                numbers[start : start + _SLICE] = _cast(part, filled)
                continue
        numbers[start : start + _SLICE] = _cast(part, matches(part, _PLAIN))
    return numbers


def _strip_formatting(values: pa.Array) -> pa.Array:
    """Leaves only a sign, digits, points and commas of whatever is a number."""
    if matches(values, "[０-９]").any():  # noqa: RUF001
        values = pc.utf8_normalize(values, "NFKC")
    for pattern, replacement in (
        (r"[\pZ\s]+", " "),
        (r"[\p{Cf}]|^ ?'|^=\"|\"$", ""),
        (r"[−–]", "-"),
        (rf"^( ?[-+(]? ?){_UNIT}", r"\1"),
        (rf"{_UNIT}( ?[-)]? ?)$", r"\1"),
        (r"^ *([-+(]?) *(.*?) *([-)]?) *$", r"\1\2\3"),
        (r"^\((.*)\)$", r"-\1"),
        (r"^([^-+].*)-$", r"-\1"),
    ):
        values = pc.replace_substring_regex(values, pattern, replacement)
    # Where spaces or apostrophes part the thousands, a point or comma can only be the decimal mark.
    spaced = pc.match_substring_regex(values, r"^[-+]?\d{1,3}([ '’]\d{3})+([.,]\d*)?$")
    return pc.if_else(spaced, pc.replace_substring_regex(values, "[ '’]", ""), values)


def _with_mark(values: pa.Array, mark: str, thousands: str) -> Floats:
    grouped = rf"[1-9]\d{{0,2}}([{thousands}]\d{{3}})+|[1-9]\d?(,\d\d)+[{thousands}]\d{{3}}"
    valid = matches(values, rf"^[-+]?(({grouped}|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$")
    digits = pc.replace_substring(pc.replace_substring(values, thousands, ""), mark, ".")
    return _cast(digits, valid)


def _cast(values: pa.Array, valid: Mask) -> Floats:
    numbers = np.full(len(values), np.nan)
    numbers[valid] = values.filter(valid).cast(pa.float64()).to_numpy()
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def written(number: float) -> str:
    """The shortest text that gives the number back."""
    return f"{number:z.0f}" if number == int(number) and abs(number) < 1e16 else repr(float(number))
