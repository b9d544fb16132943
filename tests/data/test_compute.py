"""Computed columns, against the arithmetic written plainly."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.core.errors import InputError
from engine.data.prepare import prepare
from engine.data.table import Table
from engine.spec.source import Band, Compute, ComputeTerm, Filter, Recode, Source

STAFF = {
    "pay": [52_000, 25, 26_000, None, 41_600],
    "extra": [520, None, 0, 10, None],
    "hours": [40, 40, 20, 40, 0],
    "basis": ["Salary", "hourly ", "Salary", "Salary", "Daily"],
    "hired": ["2020-01-02", "2020-01-03", "2026-12-31", None, "1990-06-01"],
}
PAY, NAN = ComputeTerm(column="pay"), np.nan


def computed(*terms, name="new"):
    table = prepare(Table.from_columns(STAFF), Source(steps=(Compute(column=name, terms=terms),)))
    return table.numbers(name).values, table.done[0]


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([PAY, ComputeTerm(column="extra")], [52_520, 25, 26_000, NAN, 41_600]),
        ([PAY, ComputeTerm(operation="minus", column="extra")], [51_480, 25, 26_000, NAN, 41_600]),
        (
            [PAY, ComputeTerm(column="extra"), ComputeTerm(operation="divided by", column="hours")],
            [1313, 0.625, 1300, NAN, NAN],
        ),
        (
            [
                PAY,
                ComputeTerm(
                    operation="times", column="basis", worth=(("salary", 1), ("Hourly", 2080))
                ),
            ],
            [52_000, 52_000, 26_000, NAN, NAN],
        ),
        (
            [PAY, ComputeTerm(operation="times", number=2080, below=500)],
            [52_000, 52_000, 26_000, NAN, 41_600],
        ),
        ([ComputeTerm(column="hired", years_to=date(2027, 1, 2))], [7, 6, 0, NAN, 36]),
    ],
)
def test_each_operation_in_turn(terms, expected):
    values, done = computed(*terms)
    np.testing.assert_allclose(values, expected)
    assert done.rows.tolist() == np.flatnonzero(np.isnan(expected)).tolist()


@pytest.mark.parametrize(
    ("terms", "name", "cause"),
    [
        ([PAY], "pay", "already a column"),
        ([ComputeTerm(column="__import__('os')")], "new", "no column"),
        ([PAY, ComputeTerm(operation="divided by", number=0)], "new", "no result for any row"),
    ],
)
def test_refusals(terms, name, cause):
    with pytest.raises(InputError, match=cause):
        computed(*terms, name=name)


def test_a_column_is_traced_to_the_steps_and_columns_behind_it():
    recode, band = Recode(column="a", changes=(("x", "1"),)), Band(column="sum", cuts=(1,))
    total = Compute(column="sum", terms=(ComputeTerm(column="a"), ComputeTerm(column="b")))
    others = Filter(column="a", values=("1",)), Band(column="c", cuts=(1,))
    source = Source(steps=(recode, *others, total, band))
    assert source.making(["sum", "d"]) == ((recode, total, band), ("d", "a", "b"))


def test_from_the_command_line_to_a_rule_that_computes_it_again(tmp_path):

    random = np.random.default_rng(0)
    people = pd.DataFrame({"debt": random.uniform(1, 9, 300), "income": random.uniform(5, 9, 300)})
    people["sex"] = random.choice(["F", "M"], 300)
    people["ok"] = np.where(people.debt / people.income < 0.7, "yes", "no")
    people.to_csv(data := tmp_path / "loans.csv", index=False)
    answers = "--decision ok --favourable yes --protected sex --features load --methods reweighing"
    compute = "--compute load debt --divided-by income --times 100"
    out = ["--out", str(tmp_path / "out")]
    assert cli.run(["repair", str(data), *compute.split(), *answers.split(), *out]) == 0
    rule = str(tmp_path / "out" / "rules" / "baseline.json")
    assert cli.run(["apply", rule, str(data), "--out", str(tmp_path / "new")]) == 0
    decided = pd.read_csv(tmp_path / "new" / "decisions.csv")
    assert (decided.new_decision == (decided.ok == "yes")).mean() > 0.97
