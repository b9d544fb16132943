import csv
from datetime import date

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QPushButton

from engine import cli, saved
from engine.context.audit import AuditContext
from engine.core.sections import View
from engine.data.examples import EXAMPLES
from engine.data.reading import blocks, content
from engine.export.tables import grids
from engine.findings.data.analysis import run
from engine.spec.source import Band, Between, Filter, OnePerPerson, Recode
from gui.data import tab
from gui.data.editors import (
    BandEditor,
    ComputeEditor,
    FilterEditor,
    JoinEditor,
    RecodeEditor,
    RepeatsEditor,
)
from gui.data.grid import TableGrid
from gui.findings.sheet import SheetView
from tests.data.test_workbooks import workbook
from tests.shared import shared


@pytest.fixture
def user(window, settle, answers, qtbot):
    class User:
        document = window.document

        def wait(self):
            settle(self.document)

        def open(self, path):
            answers.append(path)
            window.menus.actions["Open…"].trigger()
            self.wait()

        def example(self, name):
            self.document.adopt(EXAMPLES[name].table(), EXAMPLES[name].spec())
            self.wait()

        def click(self, words, within=window, nth=0):
            buttons = within.findChildren(QPushButton)
            found = [b for b in buttons if b.text() == words and b.isVisible() and b.isEnabled()]
            qtbot.mouseClick(found[nth], Qt.MouseButton.LeftButton)
            self.wait()

        def page(self, name):
            tabs = window.workspace.results.tabs
            qtbot.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(5).center())
            data = window.workspace.results.pages[View.DATA]
            self.click(name, data)
            return data.pages[name]

        def begin(self, kind):
            page = self.page(tab.PREPARE)
            self.click(f"{kind.TITLE}…")
            return page.editor

        def pick(self, choice, value):
            choice.pick(value)
            self.wait()

        def add(self, editor):
            self.wait()
            self.click(editor.ok.text(), editor)
            return self.document.spec.source.steps[-1]

    return User()


def check_applicant_figures(groups, strata):
    """Those in the README beside the file."""
    rows = {row["group"]: row for row in groups}
    counts = {name: (int(float(x["favourable"])), int(float(x["n"]))) for name, x in rows.items()}
    black = "Black or African American"
    assert (counts[black], counts["Asian"]) == ((38, 200), (49, 133))
    assert (counts["Female"], counts["Male"]) == ((136, 549), (212, 575))
    assert float(rows[black]["ratio"]) == pytest.approx(0.516, abs=5e-4)
    assert float(rows[black]["p_value"]) == pytest.approx(0.0004, abs=5e-5)
    assert float(rows[black]["deviations"]) == pytest.approx(-3.63, abs=5e-3)
    assert float(rows[black]["shortfall"]) == pytest.approx(14.3, abs=0.05)
    assert float(rows["Female"]["ratio"]) == pytest.approx(0.672, abs=5e-4)
    women = next(row for row in strata if row["group"] == "Female")
    figures = float(women["odds_ratio"]), float(women["p_value"])
    assert figures == pytest.approx((0.96, 0.77), abs=5e-3)


def test_the_messy_export_goes_to_its_figures_by_clicks_and_again_by_command(
    user, window, answers, tmp_path
):
    user.open(shared("cases/applicant-export.csv"))
    user.click("Accept all", user.page(tab.PREPARE))
    side = window.workspace.side
    user.click(
        next(b.text() for b in side.findChildren(QPushButton) if "More settings" in b.text())
    )
    next(
        b for b in side.findChildren(QPushButton) if b.accessibleName() == "Like with like"
    ).click()
    user.wait()
    within = next(c for c in side.more.findChildren(QComboBox) if c.isVisible())
    user.pick(within, "Job Group")
    user.click("Run", side)

    audit = user.document.current
    ledger = audit.population.ledger
    assert (ledger.read, [len(line.rows) for line in ledger.left_out]) == (1261, [1, 60, 32])
    assert (len(audit.population), audit.population.outcome.values.sum()) == (1168, 363)
    unknown = [(audit.population.groups(name).codes < 0).sum() for name in audit.spec.protected]
    assert unknown == [44, 78]
    found = {grid.file: grid.records() for grid in grids(audit.sections)}
    check_applicant_figures(found["groups"], found["strata"])

    answers.append(tmp_path / "audit.json")
    window.menus.actions["Save audit"].trigger()
    user.wait()
    assert saved.reopen(tmp_path / "audit.json").spec.source == audit.spec.source
    assert cli.run(["run", str(tmp_path / "audit.json"), "--out", str(tmp_path / "out")]) == 0
    texts = ((tmp_path / "out" / f"{name}.csv").read_text("utf-8") for name in ("groups", "strata"))
    check_applicant_figures(*(list(csv.DictReader(text.splitlines())) for text in texts))


def test_a_declined_proposal_is_recorded_and_no_longer_warned_of(user, tmp_path):
    (tmp_path / "a.csv").write_text("race,hired\nWhite,1\nWhite,0\nCaucasian,0\nBlack,0\n")
    user.open(tmp_path / "a.csv")

    def sections():
        return list(run(AuditContext(user.document.population, user.document.spec)))

    assert 'may be "White"' in sections()[0].findings[0].figures["cause"]
    user.click("Leave as it is")
    assert not sections()[0].findings
    assert 'left as it is: In race, "Caucasian"' in sections()[1].blocks[-1].text
    user.page(tab.PREPARE)
    user.click("Propose again")
    user.click("Merge them")
    assert user.document.population.groups("race").labels == ("Black", "White")


def test_hourly_pay_is_worked_out_by_clicks_and_can_be_changed(user):
    user.open(shared("cases/first-run/part_time.csv"))
    editor = user.begin(ComputeEditor)
    user.pick(editor.column, "Annual pay")
    user.pick(editor.recipe, "Hourly pay, from annual pay and weekly hours")
    assert not editor.ok.isEnabled()
    user.pick(editor.lines[0].operand, "Weekly hours")
    editor.name.setText("An hour")
    step = user.add(editor)
    assert user.document.prepared.numbers("An hour").values[0] == pytest.approx(24183.5 / 20 / 52)

    page = user.page(tab.PREPARE)
    user.click("Change…", page, nth=-1)
    assert page.editor.step() == step
    user.pick(page.editor.lines[1].operand, "Gender")
    page.editor.lines[1].details.fields["F"].setText("2")
    assert user.add(page.editor).terms[2].worth == (("F", 2),)


def test_each_kind_of_step_is_added_previewed_changed_removed_and_undone(user, qtbot):
    user.example("hiring")
    editor = user.begin(RecodeEditor)
    user.pick(editor.column, "Site")
    assert not editor.ok.isEnabled()
    target = editor.list.indexWidget(editor.list.model().index(0, 2))
    qtbot.keyClicks(target.lineEdit(), "Coast")
    editor.list.indexWidget(editor.list.model().index(3, 2)).setCurrentIndex(1)
    assert user.add(editor) == Recode(column="Site", changes=(("East", "Coast"), ("West", "")))

    assert user.add(user.begin(BandEditor)) == Band(column="Age", cuts=(25, 40, 62))

    editor = user.begin(FilterEditor)
    user.pick(editor.column, "Applied on")
    for typed, said in (("1/7/2026", "year-month-day"), ("2030-01-01", "no rows")):
        editor.low.setText(typed)
        user.wait()
        assert said in editor.effect.words.text() and not editor.ok.isEnabled()
    editor.low.setText("2026-07-01")
    assert user.add(editor) == Between(column="Applied on", low=date(2026, 7, 1))

    editor = user.begin(RepeatsEditor)
    user.pick(editor.rule, "prefer")
    assert user.add(editor) == OnePerPerson(column="Applicant ID", by="Outcome", prefer=("Hired",))

    page = user.page(tab.PREPARE)
    user.click("Change…", page, nth=2)
    assert page.editor.low.text() == "2026-07-01"
    user.pick(page.editor.column, "Site")
    page.editor.values.tick("Coast")
    user.add(page.editor)
    steps = user.document.spec.source.steps
    assert steps[2] == Filter(column="Site", values=("Coast",)) and len(steps) == 4
    assert user.document.population.categories("Site").labels == ("Coast",)
    user.click("Remove", page, nth=2)
    assert len(user.document.population) == 3_909
    user.document.undo()
    assert user.document.spec.source.steps == steps


def test_joining_the_demographics_answers_which_groups_to_compare(user, answers):
    user.open(shared("cases/row-ids-decisions.csv"))
    editor = user.begin(JoinEditor)
    answers.append(shared("cases/row-ids-people.csv"))
    user.click("Choose…", editor)
    assert "6 rows matched" in editor.effect.words.text()
    user.add(editor)
    document = user.document
    assert document.spec.protected == ("group",)
    (question,) = document.explanation.questions
    document.edit(next(x for x in question.answers if x.label == "1").apply(document.spec))
    user.wait()
    population = document.population
    assert population.groups("group").counts(population.outcome.values).tolist() == [3, 0]


def test_overriding_the_sheet_reads_it_and_a_failed_override_changes_nothing(user, tmp_path):
    first = [["sex", "hired"], *[["F", 1], ["M", 0]] * 200]
    second = [["race", "approved"], ["a", 1], ["b", 0]]
    user.open(workbook(tmp_path / "a.xlsx", Main=first, Small=second))
    page = user.page(tab.READING)
    assert page.choices["sheet"].currentText() == "Automatic: Main"
    user.pick(page.choices["sheet"], "Small")
    spec = user.document.spec
    assert (spec.decision.column, spec.protected) == ("approved", ("race",))
    user.pick(page.choices["header_row"], 9)
    assert user.document.spec == spec and page.choices["header_row"].value() is None
    user.pick(page.kinds["approved"], "category")
    assert user.document.kinds["approved"] == "category"


def test_a_doubtful_number_is_asked_about_in_the_window(user, tmp_path):
    (tmp_path / "a.csv").write_text('sex,income,hired\nF,"1,234",1\nM,"2,345",0\nM,"2,345",1\n')
    user.open(tmp_path / "a.csv")
    user.click("It is 1234")
    assert user.document.population.numbers("income").values.tolist() == [1234, 2345, 2345]


def open_cell(user, window, qtbot, page, row, column):
    rows = next(view for view in page.findChildren(SheetView) if view.isVisible()).rows
    place = rows.visualRect(rows.model().index(row, column)).center()
    qtbot.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.wait()
    model = window.workspace.results.details.findChild(TableGrid).model
    cells = model.table.cells(model.rows, model.names)
    window.workspace.results.details.back()
    user.wait()
    return [dict(zip(model.names, line, strict=True)) for line in cells]


def test_a_ledger_line_and_a_cross_table_cell_open_their_people(user, window, qtbot):
    user.example("hiring")
    people = open_cell(user, window, qtbot, user.page(tab.LEDGER), 1, 1)
    assert (len(people), {person["Outcome"] for person in people}) == (91, {"Withdrew"})
    page = user.page(tab.EXPLORE)
    user.pick(page.column, "Site")
    user.pick(page.by, "Education")
    people = open_cell(user, window, qtbot, page, 1, 2)
    assert {(person["Site"], person["Education"]) for person in people} == {("North", "Degree")}


@pytest.mark.parametrize("held", [True, False])
def test_the_rows_sort_search_copy_and_save(held, user, answers, qtbot, tmp_path, monkeypatch):
    if not held:
        monkeypatch.setattr(content, "HELD_BYTES", 0)
        monkeypatch.setattr(blocks, "BLOCK_BYTES", 2_000)
    scores = np.random.default_rng(0).permutation(500)
    lines = [f"{score},{'FM'[score % 2]},{score % 3 % 2},=note {score}" for score in scores]
    (tmp_path / "a.csv").write_text("\n".join(["score,sex,hired,note", *lines]))
    user.open(tmp_path / "a.csv")
    grid = user.page(tab.ROWS).grid

    def top():
        grid.view.grab()
        user.wait()
        return [grid.model.index(row, 0).data() for row in range(3)]

    assert top() == list(map(str, scores[:3]))
    for expected in (["0", "1", "2"], ["499", "498", "497"]):
        heads = grid.view.horizontalHeader().viewport()
        qtbot.mouseClick(heads, Qt.MouseButton.LeftButton, pos=QPoint(20, 10))
        user.wait()
        assert top() == expected
    qtbot.keyClicks(grid.search, "NOTE 12")
    user.wait()
    assert (top(), grid.count.text()) == (["129", "128", "127"], "11 found in 500 rows")
    user.click("Copy", grid)
    assert QGuiApplication.clipboard().text().splitlines()[1] == "129\tM\t0\t'=note 129"
    answers.append(tmp_path / "rows.csv")
    user.click("Save…", grid)
    written = (tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()
    assert (len(written), written[-1]) == (12, "12,F,0,'=note 12")
