"""A column as the file has it, stored so that each repeated value is worked on once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Ints, Mask, crosstab
from engine.core.work import checkpoint

STRING = pa.large_string()


def code_type(size: int) -> np.dtype[Any]:
    """The narrowest signed integer that holds -1 and `size`."""
    return np.min_scalar_type(-size - 1)


def flags(array: pa.Array) -> Mask:
    return (array.fill_null(False) if array.null_count else array).to_numpy(zero_copy_only=False)


def matches(values: pa.Array, pattern: str) -> Mask:
    return flags(pc.match_substring_regex(values, pattern))


def all_distinct(array: pa.Array) -> bool:
    """Test that no value repeats. Only those that end alike are hashed, which takes much memory."""
    values, ends = strings(array), np.empty(len(array), np.uint64)
    for at in range(0, len(values), 1 << 20):
        padded = pc.ascii_lpad(values.slice(at, 1 << 20), 8).cast(pa.large_binary())
        tails = pc.binary_slice(padded, -8).cast(pa.binary(8))
        ends[at : at + len(tails)] = np.frombuffer(tails.buffers()[1], np.uint64, len(tails))
    rising = np.sort(ends)
    if len(shared := rising[1:][rising[1:] == rising[:-1]]):
        values = values.filter(pc.is_in(pa.array(ends), pa.array(shared)))
    return not len(shared) or bool(pc.count_distinct(values).as_py() == len(values))


def strings(values: pa.Array | Sequence[str]) -> pa.Array:
    """Any values as text, with the empty text for a blank."""
    array = values if isinstance(values, pa.Array) else pa.array(values, STRING)
    array = array if array.type == STRING else array.cast(STRING)
    return array.fill_null("") if array.null_count else array


def to_array(values: Any) -> pa.Array:
    """A list, array or series as an Arrow array. Values of mixed types become text."""
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        array = pa.array([None if x is None or x != x else str(x) for x in values])
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


@dataclass(frozen=True, eq=False)
class Text:
    """A dictionary-encoded column: row i holds values[codes[i]].

    `values` is text, or numbers with nulls where the source was typed. It may have repeats, since
    finding them in a column of IDs costs more than it saves.
    """

    values: pa.Array
    codes: Ints
    ordered: bool = False
    """`values` are categories in their own order, as bands are."""

    @classmethod
    def of(cls, array: pa.Array) -> Self:
        if pa.types.is_dictionary(array.type):
            array = array.dictionary_decode()
        if pa.types.is_floating(array.type):
            # Through text, so that a 32-bit 0.7 stays 0.7 and is not below a cut-off of 0.7.
            array = array if array.type == pa.float64() else array.cast(STRING).cast(pa.float64())
            array = pc.if_else(pc.is_finite(array), array, None)
        elif pa.types.is_boolean(array.type):
            array = strings(pc.if_else(array, "True", "False"))
        elif not pa.types.is_integer(array.type):
            array = strings(array)
        if len(array) > 5_000 and len(array[:1_000].unique()) > 990:
            return cls(array, np.arange(len(array), dtype=np.int32))
        encoded = array.dictionary_encode(null_encoding="encode")
        codes = encoded.indices.to_numpy().astype(code_type(len(encoded.dictionary)))
        return cls(encoded.dictionary, codes)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Concatenates the parts."""
        if len(parts) < 2:
            return parts[0] if parts else cls(strings([]), np.zeros(0, np.int8))
        values = pa.concat_arrays([part.values for part in parts])
        rows = sum(len(part.codes) for part in parts)
        if len(values) > max(rows // 2, 100_000):
            places = np.arange(len(values), dtype=np.int32)
        else:
            encoded = values.dictionary_encode(null_encoding="encode")
            values, places = encoded.dictionary, encoded.indices.to_numpy()
        codes = np.empty(rows, code_type(len(values)))
        row = value = 0
        for part in parts:
            checkpoint()
            codes[row : row + len(part.codes)] = places[value:][part.codes]
            row, value = row + len(part.codes), value + len(part.values)
        return cls(values, codes)

    @property
    def typed(self) -> bool:
        return bool(self.values.type != STRING)

    def counts(self) -> Ints:
        """How many rows hold each value."""
        return crosstab([(self.codes, len(self.values))]).astype(np.int64)

    def cells(self, rows: Ints | slice) -> pa.Array:
        return strings(self.values.take(self.codes[rows]))

    def take(self, rows: Ints) -> Self:
        """Those rows, holding no value that they do not use. Row -1 gives a blank."""
        picked = self.codes[rows] if len(self.codes) else np.zeros(len(rows), np.int8)
        return replace(self, codes=picked).only(rows >= 0)

    def only(self, kept: Mask) -> Self:
        """Blanks all but the `kept` rows, so that the rest have no say in how it is read."""
        used = np.zeros(len(self.values), bool)
        used[self.codes[kept]] = True
        size = int(used.sum())
        codes = np.full(len(self.codes), size, code_type(size + 1))
        codes[kept] = (np.cumsum(used) - 1).astype(codes.dtype)[self.codes[kept]]
        blank = pa.array([None if self.typed else ""], self.values.type)
        return replace(
            self, values=pa.concat_arrays([self.values.filter(used), blank]), codes=codes
        )
