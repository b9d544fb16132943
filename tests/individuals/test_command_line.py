import json

import pytest

from tests.handover import evenhand, files, rows
from tests.shared import shared

ANSWERS = ("--protected", "sex", "--decision", "two_year_recid", "--favourable", "0")
FEATURES = ("--features", "age,priors_count,score_text")


def audit(*options):
    return evenhand("audit", shared("data/compas.csv"), *ANSWERS, *FEATURES, *options)


def test_the_options_reach_the_audit_and_people_are_named_only_on_request(tmp_path):
    plain, set_up = tmp_path / "plain", tmp_path / "set up"
    assert audit("--out", plain).status == 0
    options = ("--neighbours", 9, "--relevance", "--feature-weight", "age=3", "--no-scan")
    options += ("--must-match", "c_charge_degree", "--order", "score_text=Low,Medium,High")
    ran = audit(*options, "--name-people", "--out", set_up)
    assert ran.status == 0

    saved = json.loads((set_up / "audit.json").read_bytes())["spec"]["similarity"]
    assert saved["orders"] == [["score_text", ["Low", "Medium", "High"]]]
    weights = dict(saved["weights"])
    assert (saved["neighbours"], weights["age"]) == (9, 3) and weights["priors_count"] > 1
    assert rows(plain / "individuals.csv")[0] != rows(set_up / "individuals.csv")[0]
    assert "pairs.csv" not in files(plain) and "subgroups.csv" in files(plain)
    pairs = rows(set_up / "pairs.csv")
    assert pairs and all(p["person: c_charge_degree"] == p["peer: c_charge_degree"] for p in pairs)

    priors = next(row for row in rows(plain / "proxies.csv") if row["feature"] == "priors_count")
    assert float(priors["association"]) == pytest.approx(0.1187, abs=5e-5)
    assert float(priors["wasserstein"]) == pytest.approx(0.3024, abs=5e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--feature-weight", "agee=2"), "not in --features"),
        (("--feature-weight", "age=11"), "out of range"),
        (("--feature-weight", "age"), "a weight"),
        (("--neighbours", "0"), "out of range"),
        (("--must-match", "sex"), "what is compared"),
        (("--must-match", "job"), "no column"),
        (("--order", "score_text=Low,Mid,High"), "High, Low and Medium"),
        (("--order", "age=1,2"), "already has an order"),
    ],
)
def test_a_mistaken_option_is_refused_with_its_cause(options, cause):
    ran = audit(*options)
    assert ran.status == 2 and cause in ran.err


def test_a_suggested_factor_can_be_given_an_order_and_a_weight(tmp_path):
    data = shared("cases/casework/lohn.csv")
    levels = "Entgeltgruppe=EG 5,EG 8,EG 11,EG 13"
    options = "--order", levels, "--feature-weight", "Entgeltgruppe=2", "--out", tmp_path
    assert evenhand("audit", data, "--suggest", *options).status == 0
    saved = json.loads((tmp_path / "audit.json").read_bytes())["spec"]["similarity"]
    assert saved["orders"][0][1][2] == "EG 11" and saved["weights"] == [["Entgeltgruppe", 2]]


def test_a_public_report_does_not_ask_for_factors_that_it_was_given():
    said = " ".join(audit("--public").out.split())
    assert "treated alike? A public report leaves that out." in said
