"""Settings that name a column as it is written still work where the reader would reshape it."""

import csv
import json

from engine import cli, saved
from engine.data.population import populate

COUNTS = "Outcome,Site,Men,Women\nHired,A,30,10\nRejected,A,20,40\nHired,B,8,25\nRejected,B,12,15\n"


def test_a_script_and_a_saved_audit_that_count_by_one_group_s_column(tmp_path):
    (data := tmp_path / "counts.csv").write_text(COUNTS)
    answers = "--count Women --protected Site --decision Outcome --favourable Hired --out"
    assert cli.run(["audit", str(data), *answers.split(), str(tmp_path / "out")]) == 0
    with (tmp_path / "out" / "groups.csv").open(encoding="utf-8") as stream:
        rows = {x["group"]: (x["favourable"], x["n"]) for x in csv.DictReader(stream)}
    assert rows == {"A": ("10", "50"), "B": ("25", "40")}

    # Release 0.1.0 reshaped nothing, and so saved no row of headings.
    path = tmp_path / "out" / "audit.json"
    body = json.loads(path.read_text(encoding="utf-8"))
    assert body["spec"]["source"]["reading"].pop("header_row") == 1
    path.write_text(json.dumps(body), encoding="utf-8")
    opened = saved.reopen(path)
    assert len(populate(opened.table, opened.spec)) == 90
