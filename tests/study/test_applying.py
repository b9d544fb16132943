"""Saving a rule, applying it to other files, and taking a repair away."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.core.errors import InputError
from engine.findings.tradeoffs.offers import offers
from engine.learning.effects import everyone
from engine.spec.outcome import Outcome
from engine.spec.source import Recode, Source
from engine.study.saving import read_rule, rule_bytes
from tests.studies import applicants, described, results_of

METHODS = ("drop-features", "reweighing", "disparate-impact", "mean-shift", "reject-option")


def people(seed=0, n=700):
    return pd.DataFrame(applicants(n, seed) | {"id": [f"p{seed}-{at}" for at in range(n)]})


@cache
def studied():
    settings = {"features": ["skill", "years", "school", "test"], "source": Source(person="id")}
    return results_of(*described(people(), methods=METHODS, cutoff="accuracy", **settings))


def strongest(method):
    return studied().curves[method][-1]


@pytest.fixture
def apply(tmp_path, capsys):
    def run(point, frame, *options, results=None):
        (tmp_path / "rule.json").write_bytes(rule_bytes((results or studied()).problem, point))
        frame.to_csv(tmp_path / "next.csv", index=False)
        words = ["apply", *(str(tmp_path / n) for n in ("rule.json", "next.csv")), *options]
        status = cli.run([*words, "--out", str(tmp_path / "out")])
        said = " ".join("".join(capsys.readouterr()).split())
        return (None if status else pd.read_csv(tmp_path / "out/decisions.csv")), said

    return run


def test_new_decisions_follow_from_the_saved_numbers_by_hand(apply, tmp_path):
    frame = people(1).drop(columns=["y", "group"])
    found, said = apply(studied().baseline, frame)
    rule = json.loads((tmp_path / "rule.json").read_text())["rule"]
    scorer, encoding = rule["scorer"], rule["encoding"]
    score = scorer["base"][0] + sum(
        points * ((frame[n["column"]] - n["mean"]) / n["spread"]).fillna(0)
        for n, points in zip(encoding["numbers"], scorer["numbers"], strict=True)
    )
    score += frame.school.map(
        dict(zip(encoding["categories"][0]["values"], scorer["values"], strict=False))
    )
    score += np.where(frame.test.isna(), scorer["values"][-1], scorer["values"][-2])
    assert found.new_decision.tolist() == (score >= rule["decider"]["at"]).astype(int).tolist()
    pd.testing.assert_frame_equal(found.drop(columns="new_decision"), frame)
    assert "look like those" in said


def test_a_group_aware_rule_needs_leave(apply):
    found, said = apply(strongest("reject-option"), people(1))
    assert found is None and "--allow-group-aware" in said
    found, _ = apply(strongest("reject-option"), people(1, 4000), "--allow-group-aware")
    assert np.ptp(found.groupby("group").new_decision.mean()) < 0.08


def test_a_draw_follows_the_person_through_any_order_and_batch(apply):
    frame = people(1, 3000)
    found, said = apply(strongest("mean-shift"), frame, "--allow-group-aware")
    drawn = found[found.chance.between(0, 1, "neither")]
    assert f"A draw decided for {len(drawn)} people" in said and len(drawn) > 100
    for part in (drawn[drawn.chance < 0.5], drawn[drawn.chance >= 0.5]):
        assert part.new_decision.mean() == pytest.approx(part.chance.mean(), abs=0.12)
    some, _ = apply(
        strongest("mean-shift"), frame.sample(500, random_state=1), "--allow-group-aware"
    )
    assert some.new_decision.tolist() == found.set_index("id").new_decision[some.id].tolist()


def test_other_spellings_give_the_same_decisions(apply):
    frame, point = people(1), strongest("reject-option")
    respelt = frame.assign(school=" " + frame.school.str.upper(), group=frame.group.str.lower())
    first, second = (apply(point, f, "--allow-group-aware")[0] for f in (frame, respelt))
    assert first.new_decision.equals(second.new_decision)


def test_the_audits_recoding_goes_with_the_rule(apply):
    frame = people().assign(group=lambda f: f.group.where(f.index % 3 > 0, f.group + "2"))
    merge = Source(steps=(Recode(column="group", changes=(("A2", "A"), ("B2", "B"))),))
    results = results_of(*described(frame, features=["skill"], source=merge, methods=METHODS[-1:]))
    point = results.curves["reject-option"][-1]
    found, said = apply(point, frame, "--allow-group-aware", results=results)
    assert (
        found.new_decision.tolist() == everyone(results.problem).decide(point.setting.rule).tolist()
    )
    assert "unknown" not in said


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda f: f.assign(school=f.school.where(f.index > 4, "east")), '("east"), in 5 rows'),
        (lambda f: f.assign(group=f.group.where(f.index > 2, "Z")), '("Z") in 3 rows'),
        (lambda f: f.assign(years=f.years * 12), '"years" is unlike the training data'),
        (lambda f: f.assign(years=f.years.where(f.index > 0)), '"years" is blank in 1 row'),
        (lambda f: f.assign(school="west"), "different mix"),
    ],
)
def test_data_unlike_the_training_data_is_reported(apply, change, words):
    found, said = apply(strongest("reject-option"), change(people(1)), "--allow-group-aware")
    assert words in said and found.new_decision.notna().all()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda f: f.drop(columns=["years", "group"]), 'needs "years" and "group"'),
        (lambda f: f.assign(group=f.group + "x"), 'knows none of the values in "group"'),
        (lambda f: f.assign(years="many"), '"years"'),
    ],
)
def test_a_file_that_does_not_fit_is_refused(apply, change, words):
    found, said = apply(strongest("reject-option"), change(people(1)), "--allow-group-aware")
    assert found is None and words in said


def test_a_dropped_feature_is_not_needed(apply):
    point = strongest("drop-features")
    found, _ = apply(point, people(1)[["id", *point.setting.rule.reads]])
    assert len(point.setting.rule.reads) == 1 and len(found) == 700


@pytest.mark.parametrize("kind", ["amount", "classes"])
def test_amounts_and_classes_come_back_in_their_own_terms(apply, kind):
    frame = people().assign(y=lambda f: 900 + 100 * f.skill)
    if kind == "classes":
        frame["y"] = pd.cut(frame.y, [0, 850, 950, 9999], labels=["low", "mid", "top"]).astype(str)
    results = results_of(
        *described(frame, Outcome(column="y", kind=kind), features=["skill"], methods=())
    )
    found, _ = apply(results.baseline, frame, results=results)
    right = (
        np.isclose(found.new_decision, frame.y, atol=1)
        if kind == "amount"
        else found.new_decision == frame.y
    )
    assert right.mean() > 0.95


def taken(point, label, tmp_path):
    offer = next(o for o in offers(studied().problem, point) if label in o.label)
    offer.write(tmp_path / "new.csv")
    return offer, pd.read_csv(tmp_path / "new.csv")


def test_repaired_data_keeps_its_columns_units_and_blanks(tmp_path):
    frame = people()
    offer, found = taken(strongest("mean-shift"), "repaired", tmp_path)
    assert offer.warning and list(found) == list(frame)
    pd.testing.assert_frame_equal(found[["id", "group", "y"]], frame[["id", "group", "y"]])
    assert found.test.isna().equals(frame.test.isna())
    assert found.years[frame.group == "A"].tolist() == frame.years[frame.group == "A"].tolist()
    before, after = (
        np.ptp(
            f.assign(north=f.school == "north").groupby("group")[["years", "north"]].mean(), axis=0
        )
        for f in (frame, found)
    )
    assert (after < before / 5).all()


def test_exported_weights_even_the_groups(tmp_path):
    _, found = taken(strongest("reweighing"), "weights", tmp_path)
    sums = (
        found.assign(yes=found.y * found.training_weight)
        .groupby("group")[["yes", "training_weight"]]
        .sum()
    )
    assert (
        np.ptp(sums.yes / sums.training_weight)
        < 0.01
        < np.ptp(found.groupby("group").y.mean()) / 10
    )


def test_exported_decisions_are_those_that_applying_gives(tmp_path, apply):
    _, found = taken(strongest("mean-shift"), "decisions", tmp_path)
    applied, _ = apply(strongest("mean-shift"), people(), "--allow-group-aware")
    assert found.new_decision.equals(applied.new_decision)


def test_text_in_the_file_stays_text(apply):
    found, _ = apply(studied().baseline, people(1).assign(note="=1+1", new_decision="old"))
    assert set(found.note) == {"'=1+1"} and set(found["new_decision (input)"]) == {"old"}


def leaves(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, part in list(value.items() if isinstance(value, dict) else enumerate(value))[:12]:
            yield from leaves(part, (*path, key))


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_damaged_rule_is_refused_or_still_decides(method, tmp_path, capsys):
    whole, random = rule_bytes(studied().problem, strongest(method)), np.random.default_rng(0)
    paths = [path for path in leaves(json.loads(whole)) if path]
    people(1, 30).to_csv(tmp_path / "next.csv", index=False)
    wrong = [None, [], {}, "x", -1, 1e308, 10**30, [[1]], {"kind": "linear"}, "__import__('os')"]
    statuses = set()
    for _ in range(60):
        body = place = json.loads(whole)
        *parents, last = paths[random.integers(len(paths))]
        for key in parents:
            place = place[key]
        place[last] = wrong[random.integers(len(wrong))]
        (tmp_path / "rule.json").write_text(json.dumps(body))
        files = (str(tmp_path / name) for name in ("rule.json", "next.csv"))
        statuses.add(cli.run(["apply", *files, "--allow-group-aware", "--out", str(tmp_path)]))
    assert statuses == {0, 2}


def test_a_newer_rule_is_refused(tmp_path):
    body = json.loads(rule_bytes(studied().problem, studied().baseline)) | {"format_version": 99}
    (tmp_path / "rule.json").write_text(json.dumps(body))
    with pytest.raises(InputError, match="newer"):
        read_rule(tmp_path / "rule.json")


def test_the_option_that_a_refusal_names_is_accepted(apply):
    frame = people(1).astype({"years": str})
    frame.loc[::2, "years"] = "ask " + frame.id
    found, said = apply(studied().baseline, frame)
    assert found is None and "--read-as" in said
    found, said = apply(studied().baseline, frame, "--read-as", "years", "number")
    assert len(found) == 700 and '"years" is blank in 350 rows' in said
