"""A raise that is set by hand does not put its person's ID into an export."""

import json

from engine import cli
from tests.study.test_raises import staff


def test_the_exported_audit_has_the_row_and_still_repeats(tmp_path):
    staff(200).replace("E7", "Zqx07").to_csv(data := tmp_path / "staff.csv", index=False)
    raises = ["--set-raise", "Zqx07=9000", "--set-raise", "Zqx0gone=5"]
    out = tmp_path / "out"
    assert cli.run(["audit", str(data), "--suggest", *raises, "--out", str(out)]) == 0
    saved = json.loads((out / "audit.json").read_text(encoding="utf-8"))
    assert '"row 8=9000", "absent person 2=5"' in json.dumps(saved)
    assert not [x for x in out.rglob("*.*") if b"Zqx0" in x.read_bytes()]
    assert cli.run(["run", str(out / "audit.json")]) == 0
