import json

import pytest
from scipy.stats import fisher_exact

import main
from engine import cli
from tests.handover import ANSWERS, applicants, evenhand, files, python, rows

FEATURES = ("--features", "years,test")
FIGURES = ("gap", "ratio", "selection_rate", "consistency", "balanced_accuracy")
SETTINGS = {
    *("attribute", "model", "method", "variant", "level", "group_aware"),
    *(figure + end for figure in FIGURES for end in ("", "_low", "_high")),
}


@pytest.fixture
def data(tmp_path):
    return applicants(tmp_path / "people.csv")


def test_audit_prints_the_findings_and_the_group_table_and_writes_nothing(data):
    ran = evenhand("audit", data, *ANSWERS)
    assert (ran.status, ran.err) == (0, "")
    assert "30 of 100" in " ".join(ran.out.split())
    assert any(line.split()[:3] == ["Female", "100", "30"] for line in ran.out.splitlines())
    assert list(files(data.parent)) == ["people.csv"]


def test_audit_exports_unrounded_figures_and_no_study(data, tmp_path):
    out = tmp_path / "out"
    assert evenhand("audit", data, *ANSWERS, *FEATURES, "--out", out).status == 0
    women, men = sorted(rows(out / "groups.csv"), key=lambda row: row["group"])
    assert (women["attribute"], women["n"], women["favourable"]) == ("sex", "100", "30")
    assert (women["rate"], women["ratio"]) == ("0.3", "0.5")
    assert (women["below_four_fifths"], men["below_four_fifths"]) == ("true", "false")
    fisher = fisher_exact([[30, 70], [60, 40]]).pvalue
    assert float(women["p_value"]) == pytest.approx(fisher, rel=1e-9)
    # The comparison of everyone has 7 of the 13 parts of this report's false alarms.
    assert float(women["p_adjusted"]) == pytest.approx(fisher * 13 / 7, rel=1e-9)
    assert men["p_value"] == ""
    measures = {row["measure"] for row in rows(out / "individuals.csv") if row["value"]}
    assert measures >= {"consistency", "cross_group_consistency"}
    proxy = rows(out / "proxies.csv")[0]
    assert proxy.keys() >= {"attribute", "feature", "association", "p_value", "wasserstein"}
    header = (out / "subgroups.csv").read_text().splitlines()[0].split(",")
    assert set(header) >= {"description", "n", "p_adjusted"}
    assert not (out / "tradeoff.csv").exists()
    assert json.loads((out / "audit.json").read_bytes())["spec"]["study"]["enabled"] is False


def test_repair_adds_the_study_and_a_later_audit_clears_it_away(data, tmp_path):
    out = tmp_path / "out"
    study = ("--methods", "reject-option", "--max-gap", "0.2")
    assert evenhand("repair", data, *ANSWERS, *FEATURES, *study, "--out", out).status == 0
    for name in ("tradeoff.csv", "choices.csv"):
        assert rows(out / name)[0].keys() >= SETTINGS
    assert "baseline" in {row["method"] for row in rows(out / "choices.csv")}
    assert (out / "rules" / "reject-option.json").exists()
    evenhand("audit", data, *ANSWERS, "--out", out)
    evenhand("audit", data, *ANSWERS, "--out", tmp_path / "fresh")
    assert files(out) == files(tmp_path / "fresh")
    assert not (out / "rules").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("audit missing.csv --decision result --favourable hired --protected sex", "not found"),
        ("audit FILE --decision reslt --favourable hired --protected sex", 'no column "reslt"'),
        ("audit FILE --decision result --favourable hired --protected sx", 'no column "sx"'),
        ("audit FILE --decision result --favourable won --protected sex", '"won"'),
        ("audit FILE --decision result --protected sex", "--favourable"),
        ("audit FILE --decision result --favourable hired", "--protected"),
        ("audit FILE --protected sex", "--decision"),
        ("audit FILE ANSWERS --features years,tset", 'no column "tset"'),
        ("audit FILE ANSWERS --within site", 'no column "site"'),
        ("audit FILE ANSWERS --score mark", 'no column "mark"'),
        ("audit FILE ANSWERS --truth stayed --truth-favourable 1", 'no column "stayed"'),
        ("audit FILE ANSWERS --reference Nobody", "Nobody"),
        ("audit FILE ANSWERS --seed -1", "seed"),
        ("audit FILE ANSWERS --cutoff nan", "not a number"),
        ("audit FILE ANSWERS --colour red", "--colour"),
        ("audit FILE ANSWERS --out FILE", "could not be written"),
        ("repair FILE ANSWERS", "--features"),
        ("repair FILE ANSWERS --features years --methods magic", "magic"),
        ("run FILE", "audit file"),
        ("run missing.json", "could not be opened"),
        ("adit FILE", "not a command"),
        ("audit", "FILE"),
    ],
)
def test_bad_input_exits_2_with_one_line_that_names_the_cause(data, words, cause):
    words = words.replace("ANSWERS", " ".join(ANSWERS)).split()
    ran = evenhand(*(data if word == "FILE" else word for word in words))
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.count("\n") == 1
    assert cause in ran.err


def test_a_third_outcome_is_never_silently_a_refusal(data):
    data.write_text(data.read_text() + "Zqx9999,Female,1,50,withdrew\n")
    ran = evenhand("audit", data, *ANSWERS)
    assert ran.status == 2
    assert "withdrew" in ran.err
    placed = evenhand("audit", data, *ANSWERS, "--unfavourable=refused", "--leave-out=withdrew")
    assert "30 of 100" in " ".join(placed.out.split())


def test_a_files_text_cannot_command_the_terminal(data):
    data.write_text(data.read_text().replace("Female", "Fe\x1b[2Jmale"))
    for ran in (evenhand("audit", data, *ANSWERS), evenhand("audit", data, "\x1b[2J", *ANSWERS)):
        assert "[2J" in ran.out + ran.err
        assert "\x1b" not in ran.out + ran.err


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_every_command_explains_itself(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main.main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: evenhand {command}")


def test_a_command_loads_no_large_package_that_it_does_not_use(data):
    unused = "{'PySide6', 'pandas', 'numpy.f2py.f2py2e'} & set(sys.modules)"
    code = f"import main, sys; sys.exit(main.main() or bool({unused}))"
    assert python(code, "audit", data, *ANSWERS).returncode == 0
