"""A locked workbook, a file that changes while it is open, and CSV files for Excel."""

import codecs

import pytest
from PySide6.QtWidgets import QPushButton

from engine.data.reading import passwords
from engine.data.reading.content import FileChanged
from engine.data.writing import write_rows
from engine.export.folder import export_audit
from tests.data.test_formats import locked
from tests.data.test_workbooks import workbook
from tests.handover import applicants


def test_a_password_is_asked_for_until_it_is_right(window, settle, answers, tmp_path, monkeypatch):
    monkeypatch.setattr(passwords, "_given", {})
    lines = [line.split(",") for line in applicants(tmp_path / "a.csv").read_text().split()]
    answers.extend(["wrong", "right"])
    window.files.open(locked(workbook(tmp_path / "a.xlsx", People=lines), "right"))
    settle(window.document)
    assert window.document.table.n_rows == 200 and len(answers.asked) == 2


def test_a_changed_file_is_not_exported_and_can_be_read_again(window, settle, qtbot, tmp_path):
    document = window.document
    window.files.open(applicants(tmp_path / "a.csv"))
    settle(document)
    document.edit(document.spec.changed(features=("years",)))
    document.run()
    settle(document)
    applicants(tmp_path / "a.csv", women=(10, 50))
    with pytest.raises(FileChanged):
        export_audit(document.audit, tmp_path / "out")
    qtbot.waitUntil(lambda: "has changed" in window.notice.text)
    next(b for b in window.notice.findChildren(QPushButton) if "again" in b.text()).click()
    settle(document)
    assert (document.table.n_rows, document.spec.features) == (150, ("years",))


def test_only_the_windows_csv_files_have_a_byte_order_mark(window, settle, tmp_path):
    window.files.open(applicants(tmp_path / "a.csv"))
    settle(window.document)

    def write(path):
        write_rows(path, window.document.table, {}, {}, [])
        return ""

    window.document.write(tmp_path / "window.csv", write)
    settle(window.document)
    write(tmp_path / "plain.csv")
    plain = (tmp_path / "plain.csv").read_bytes()
    assert plain.startswith(b"name")
    assert (tmp_path / "window.csv").read_bytes() == codecs.BOM_UTF8 + plain
