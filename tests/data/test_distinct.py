"""The quick test for repeated IDs agrees with a set."""

import numpy as np
import pyarrow as pa
import pytest

from engine.data.text import all_distinct


@pytest.mark.parametrize("seed", range(40))
def test_it_agrees_with_a_set_whatever_the_ids_lengths_and_endings(seed):
    random = np.random.default_rng(seed)
    starts, ends = ["", " ", "7", "é", "名前", "EMP-"], ["", "1", "@example.org", "ü" * 5]
    ids = [
        f"{random.choice(starts)}{'0' * random.integers(3)}{random.choice(ends)}" for _ in range(9)
    ]
    assert all_distinct(pa.array(ids)) == (len(set(ids)) == len(ids))
    assert all_distinct(pa.array(sorted(set(ids))).slice(1))


def test_a_repeat_is_seen_from_one_end_of_a_long_column_to_the_other():
    ids = np.arange(1_100_000)
    assert all_distinct(pa.array(ids)) and not all_distinct(pa.array(np.append(ids, 0)))
