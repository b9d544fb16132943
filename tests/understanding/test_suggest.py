"""Invented files, each of a kind on which suggestions can go wrong."""

import json

import numpy as np
import pytest

from engine import cli
from engine.context.outcome_words import outcome_words
from engine.data.examples import EXAMPLES
from engine.data.leaks import leaks
from engine.data.population import populate
from engine.data.profiles import misfits
from engine.data.table import Table
from engine.data.vocabulary import FOLDER, events, read
from engine.spec import Spec
from engine.spec.outcome import Outcome
from engine.understanding.decision import suggest_outcome
from engine.understanding.explanation import explain
from engine.understanding.kind import with_kind
from engine.understanding.suggestion import mended, redecided, suggest

N = 600
RANDOM = np.random.default_rng(1)
SEX = RANDOM.choice(["Female", "Male"], N)
MERIT, LUCK, NOISE = RANDOM.normal(size=(3, N))
WON = MERIT + LUCK > 0
COIN = RANDOM.random(N) < 0.5
PAY = np.round(50_000 * np.exp(0.2 * MERIT + 0.1 * LUCK))


def said(yes, no="No", word="Yes"):
    return np.where(yes, word, no)


def understood(**columns):
    table = Table.from_columns(columns)
    spec = suggest(table, Spec())
    return spec, explain(table, spec)


def test_ids_and_giveaways_are_known_by_what_they_hold():
    random, n = np.random.default_rng(0), 400
    merit, luck = random.normal(size=(2, n))
    won = merit + luck > 0.5
    columns = {
        "a": np.arange(n) + 1_000,
        "b": [f"k{x:x}" for x in random.permutation(n)],
        "c": merit,
        "d": merit + luck,
        "e": np.where(won, random.choice(["p", "q"], n), random.choice(["r", "s"], n)),
        "f": np.where(won, random.normal(size=n), np.nan),
        "g": random.choice(["Male", "Female"], n),
        "h": np.where(won, "Approved", "Denied"),
        "i": random.choice(["Yes", "No"], n),
        "j": ["same"] * n,
    }
    spec = suggest(Table.from_columns(columns), Spec())
    assert (spec.decision.column, spec.protected, spec.features) == ("h", ("g",), ("c", "i"))


@pytest.mark.parametrize(
    ("name", "cells", "good"),
    [
        ("Denied", ["Yes", "No"], ("No",)),
        ("defaulted", [1, 0], ("0",)),
        ("Hired", [True, False], ("True",)),
        ("Status", ["Not selected", "Selected", "Offer declined", "Other"], ("Selected",)),
        ("action_taken", [1, 2, 3], ()),
        ("outcome", ["red", "blue"], ()),
    ],
)
def test_a_value_is_called_favourable_only_where_that_is_plain(name, cells, good):
    assert suggest_outcome(Table.from_columns({name: cells}), name).favourable == good


def test_answers_that_were_given_stand():
    table, given = EXAMPLES["hiring"].table(), EXAMPLES["hiring"].spec()
    assert mended(table, given) == given
    found = suggest(table, given, "general")
    assert found.changed(source=given.source, truth=None) == given
    assert suggest(table, given.changed(protected=["gone"])).protected == ("Sex", "Race")


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("Laid off", "No", "Yes"),
        ("Selected for RIF", "N", "Y"),
        ("Ergebnis", "bestanden", "nicht bestanden"),
        ("licencié", "Non", "Oui"),
        ("Resultado", "Apto", "No apto"),
        ("aprovado", "Sim", "Não"),
        ("Esito", "Ammesso", "Non ammesso"),
        ("Besluit", "Aangenomen", "Afgewezen"),
    ],
)
def test_a_decision_is_found_beside_pay_in_each_language(name, good, bad):
    spec, _ = understood(sex=SEX, **{name: said(WON, bad, good)}, salary=PAY)
    assert (spec.decision.column, spec.decision.favourable) == (name, (good,))


@pytest.mark.parametrize(
    ("columns", "about"),
    [
        ({"decision": said(WON)}, "favourable"),
        ({"label": WON.astype(int)}, "favourable"),
        ({"Decisional unit": said(COIN, "A", "B"), "Selected": said(WON)}, "favourable"),
        ({"income": PAY, "card": said(WON)}, "decision"),
        ({"income": PAY, "school": RANDOM.choice(list("pqr"), N)}, "decision"),
        ({"salary": PAY, "attrition": said(COIN)}, "decision"),
        ({"arrested": said(WON), "searched": said(COIN)}, "decision"),
        ({"risk score": np.round(MERIT, 1), "reoffended": said(WON)}, "decision"),
        ({"ln wage": np.log(PAY), "advanced degree": said(WON)}, "decision"),
        ({"arrests": RANDOM.integers(0, 6, N)}, "decision"),
        ({"x1": MERIT, "x2": said(COIN)}, "decision"),
    ],
)
def test_weak_evidence_is_a_question_whose_answer_completes_the_audit(columns, about):
    spec, explained = understood(sex=SEX, **columns)
    assert [question.about for question in explained.questions] == [about]
    assert not (spec.decision and spec.decision.favourable) and not explained.sentence
    answered = explained.questions[0].answers[0].apply(spec)
    assert answered.decision != spec.decision and answered.protected == ("sex",)


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (np.where(WON, NOISE, np.nan), "consequence"),
        (np.where(WON & COIN, 2, 0), "consequence"),
        (np.where(WON, 10, RANDOM.integers(1, 9, N)), "consequence"),
        (MERIT + LUCK, "cutoff"),
        (said(SEX == "Male", "p", "q"), "group"),
        (np.where(COIN, said(SEX == "Male", "Wife", "Husband"), "Single"), "proxy"),
        (((SEX == "Male") & COIN).astype(int), "proxy"),
        (np.where(COIN, MERIT, np.nan), None),
        (said(WON | COIN), None),
        (said((SEX == "Male") ^ (NOISE > 1)), None),
    ],
)
def test_what_gives_the_decision_or_a_group_away_is_no_feature(cells, code):
    table = Table.from_columns({"sex": SEX, "x": cells, "hired": said(WON)})
    spec = suggest(table, Spec())
    found = leaks(table, spec, ["x"])
    assert (found["x"].code if found else None) == code
    assert spec.features == (() if code else ("x",))
    assert (spec.score is not None) == (code == "cutoff")
    assert list(explain(table, spec.changed(features=("x",))).doubtful) == (["x"] if code else [])


def test_base_pay_is_audited_and_nothing_worked_out_from_it_explains_it():
    titles = [f"Title {x}" for x in RANDOM.integers(0, 200, N)]
    spec, explained = understood(
        **{"Geschlecht": said(COIN, "m", "w"), "Stelle": titles, "Schichtzulage": PAY * COIN / 9},
        **{"Grundgehalt": PAY, "Nettogehalt": 0.7 * PAY, "k": np.log(PAY), "Dienstjahre": NOISE},
    )
    assert (spec.decision.column, spec.evidence.within) == ("Grundgehalt", "Stelle")
    assert spec.features == ("Stelle", "Dienstjahre")
    assert explained.left_out == ("Schichtzulage", "Nettogehalt", "k")


HOURS = np.where(COIN & (SEX == "Female"), 20, 40)
BASIS = said(COIN, "Salary", "Hourly")
MIXED = np.where(COIN, PAY / 2_080, PAY)


@pytest.mark.parametrize(
    ("columns", "computed"),
    [
        ({"pay": PAY * HOURS / 40, "weekly hours": HOURS}, True),
        ({"pay": PAY * HOURS / 40, "FTE": HOURS / 40}, True),
        ({"pay": MIXED, "how paid": BASIS}, True),
        ({"pay": PAY * HOURS / 40, "salaried staff: FTE of monthly pay": HOURS * 2.5}, True),
        ({"pay": MIXED}, True),
        ({"pay": PAY, "weekly hours": HOURS}, False),
        ({"pay": PAY, "pay frequency": said(COIN, "Monthly", "Weekly")}, False),
    ],
)
def test_pay_is_put_into_one_unit_only_where_it_is_not_in_one(columns, computed):
    table = Table.from_columns({"sex": SEX, **columns})
    spec = suggest(table, Spec())
    assert populate(table, spec).outcome.values == pytest.approx(PAY)
    assert (spec.decision.column != "pay") == computed
    assert suggest(table, spec) == spec
    assert redecided(table, spec, Outcome(column="pay", kind="amount")).decision.column == "pay"


def test_service_is_worked_out_from_a_starting_date():
    spec, _ = understood(sex=SEX, pay=PAY, hire_date=said(COIN, "2001-05-14", "2019-02-20"))
    assert spec.features == ("Years of service",)


def test_groups_are_the_persons_own_and_may_be_indicators_or_unnamed():
    race = RANDOM.choice(["Black", "White"], N)
    base = {"arrested": said(WON), "charge": said(COIN, "F", "M")}
    assert understood(**base, victim_race=race[::-1], defendant=race)[0].protected == ("defendant",)
    spec, _ = understood(**base, white=race == "White", female=(SEX == "Female").astype(int))
    assert (spec.protected, spec.features) == (("female", "white"), ("charge",))
    assert [question.about for question in understood(**base)[1].questions] == ["protected"]


def test_the_number_of_a_batch_is_no_feature():
    spec, _ = understood(sex=SEX, ad=np.arange(N) // 4, merit=MERIT, callback=WON)
    assert spec.features == ("merit",)


def test_a_number_of_things_is_no_id_and_a_jobs_code_does_not_count_it_twice():
    job = RANDOM.integers(0, 9, N)
    titles = [f"Title {x}" for x in job]
    spec, _ = understood(sex=SEX, num_loans=job[::-1], job_id=job, job=titles, hired=WON)
    assert (spec.features, spec.evidence.within) == (("num_loans", "job"), "job")


def test_codes_have_no_order_and_an_id_that_both_sexes_share_is_no_person():
    codes = RANDOM.integers(1, 5, N)
    spec, _ = understood(sex=SEX, loan_purpose=codes, id=np.arange(N) // 6, approved=WON)
    assert (spec.source.reading.kinds, spec.source.person) == (
        (("loan_purpose", "category"),),
        None,
    )


@pytest.mark.parametrize("trait", ["Nationalitaet", "disability"])
def test_a_second_trait_is_compared_before_age(trait):
    columns = {"age": RANDOM.integers(20, 60, N), trait: COIN.astype(int)}
    assert understood(sex=SEX, hired=WON, **columns)[0].protected == ("sex", trait)


def test_a_payroll_that_lists_those_who_left_is_still_about_pay():
    status, pay = said(NOISE < 1, "Inactive", "Active"), np.where(NOISE < 1, PAY, np.nan)
    assert understood(sex=SEX, status=status, salary=pay)[0].decision.column == "salary"


def test_a_table_of_counts_is_not_read_as_people():
    spec, _ = understood(Sexe=["F", "H"], Inscrits=[90, 80], Admis=[40, 55])
    assert (spec.source.reading.tallies, spec.source.reading.tally_total) == (
        ("Admis",),
        "Inscrits",
    )
    assert spec.decision.favourable == ("Admis",)


def test_a_pay_report_takes_the_right_columns_or_asks():
    columns = {
        "ethnicity": said(COIN, "W", "M"),
        "gender": SEX,
        "annual_leave_days": 25 + COIN,
        "bonus_eligible": WON.astype(int),
        "bonus_paid": PAY * WON / 10,
        "basic_salary": PAY,
        "hourly_pay": PAY / 2_000,
    }
    spec = with_kind(Table.from_columns(columns), Spec(protected=["ethnicity"]), "uk-pay")
    pay = spec.evidence.pay
    assert (spec.decision.column, spec.protected[0]) == ("hourly_pay", "gender")
    assert (pay.bonus, pay.annual) == ("bonus_paid", "basic_salary")
    assert [x.about for x in understood(**columns, commission=PAY / 7)[1].questions] == ["bonus"]


def test_the_words_follow_the_file_unless_the_user_reads_it_otherwise():
    table = Table.from_columns({"RIF": said(WON), "Salaire annuel (€)": PAY, "APR": NOISE})

    def words(column, **how):
        return outcome_words(table, Spec(decision=Outcome(column=column, **how)))

    found = words("RIF", favourable=("no",))
    assert (found.verb, found.adverse, found.people) == ("were laid off", True, "employees")
    assert words("RIF", favourable=("Yes",)).event == ""
    found = words("Salaire annuel (€)", kind="amount")
    assert (found.event, found.currency, found.period) == ("pay", "€", "a year")
    assert words("APR", kind="amount", higher_is_better=False).percent


def test_misfits_are_those_of_the_plain_count():
    codes, classes = RANDOM.integers(0, 9, 200), RANDOM.integers(0, 3, 200)
    best = sum(np.bincount(classes[codes == code]).max() for code in set(codes))
    assert misfits(codes, classes) == 200 - best


def test_every_language_uses_the_concepts_of_the_english_file():
    known = set(read("terms/en"))
    assert known >= {*events(), *read("events")["stages"]}
    for path in (FOLDER / "terms").glob("*.toml"):
        terms = read(f"terms/{path.stem}")
        assert set(terms) <= known
        assert all(x.isascii() and x == x.lower() for x in terms.values())


def test_the_command_line_suggests_asks_and_takes_answers(tmp_path, capsys):
    path = tmp_path / "people.csv"
    rows = zip(SEX, said(WON), MERIT.round(2), strict=True)
    path.write_text("sex,decision,test\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows))

    def run(*words):
        return cli.run([words[0], str(path), *words[1:]]), capsys.readouterr()

    status, printed = run("suggest")
    found = json.loads(printed.out)
    assert (status, found["decision"], found["favourable"]) == (0, "decision", [])
    assert [question["option"] for question in found["questions"]] == ["--favourable"]
    status, printed = run("audit", "--suggest")
    assert status == 2 and "--favourable" in printed.err
    found = json.loads(run("suggest", "--favourable", "Yes")[1].out)
    assert (found["protected"], found["features"], found["questions"]) == (["sex"], ["test"], [])
    status, printed = run("audit", "--suggest", "--favourable", "Yes", "--features", "")
    assert status == 0 and "Female" in printed.out


def test_a_column_of_stages_alone_gives_the_decision_and_its_steps():
    order = ("Applied", "Screen", "Interview", "Hired")
    stage = np.array(order)[np.digitize(MERIT + LUCK, [-1, 0, 1])]
    table = Table.from_columns({"gender": SEX, "stage": stage, "experience": NOISE})
    spec = suggest(table, Spec())
    assert (spec.decision.favourable, spec.decision.unfavourable) == (order[-1:], order[:-1])
    assert (spec.evidence.stage, spec.evidence.stages) == ("stage", order)
    assert outcome_words(table, spec).verb == "were hired"


@pytest.mark.parametrize("heading", ["Manager", "Supervisor"])
@pytest.mark.parametrize(
    ("values", "is_factor"),
    [
        (["Yes", "No"], True),
        (["Y", "N"], True),
        (["{}", "Individual contributor"], True),
        (["{} A", "{} B"], False),
        (["Okonkwo", "Zhu"], False),
    ],
)
def test_being_a_manager_is_a_factor_and_who_manages_is_not(heading, values, is_factor):
    status = np.where(COIN, *(x.format(heading) for x in values))
    spec, _ = understood(Sex=SEX, Tenure=MERIT, Salary=PAY, **{heading: status})
    assert (heading in spec.features) == is_factor
