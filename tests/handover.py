"""What the tests of the command line, the exports and saved audits share."""

import contextlib
import csv
import io
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pypdf import PdfReader

from engine import cli
from engine.audit.runner import Audit, Auditor
from engine.context.audit import AuditContext
from engine.data.table import Table
from engine.spec import Spec
from engine.spec.outcome import Outcome
from engine.spec.study import Study

ROOT = Path(__file__).parents[1]
ANSWERS = ("--decision", "result", "--favourable", "hired", "--protected", "sex")
SPEC = Spec(
    decision=Outcome(column="result", favourable=("hired",)),
    protected=("sex",),
    study=Study(enabled=False),
)


def applicants(path, women=(30, 100), men=(60, 100), seed=0):
    """A file in which (hired, all) of each sex are as given. Each person is named Zqx-something."""
    rng = np.random.default_rng(seed)
    people = [
        (sex, "hired" if person < hired else "refused")
        for sex, (hired, size) in (("Female", women), ("Male", men))
        for person in range(size)
    ]
    lines = [
        f"Zqx{number:04},{sex},{rng.integers(20)},{rng.integers(40, 100)},{result}\n"
        for number, (sex, result) in enumerate(people)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("name,sex,years,test,result\n" + "".join(lines))
    return path


@dataclass
class Ran:
    status: int
    out: str
    err: str


def evenhand(*words):
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as err,
    ):
        status = cli.run(list(map(str, words)))
    return Ran(status, out.getvalue(), err.getvalue())


def python(code, *arguments, **environment):
    """Runs `code` in a fresh process."""
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        check=False,
    )


def audit_of(*sections, **report):
    """An audit whose findings are `sections`."""
    spec = SPEC.changed(report=SPEC.report.changed(**report))
    table = Table.from_columns({"sex": ["F", "M"] * 2, "result": ["hired"] * 2 + ["no"] * 2})
    return Audit(AuditContext(Auditor(table).population(spec), spec), sections)


def rows(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def pages(pdf):
    """Each page's words, with single spaces between."""
    texts = (page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages)
    return [" ".join(text.replace("\u200b", "").split()) for text in texts]


def files(folder):
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def readable(folder):
    """All the text that someone could get out of a folder's files."""
    texts = []
    for name, content in files(folder).items():
        texts += [name, content.decode(errors="ignore")]
        if name.endswith(".pdf"):
            texts += pages(content)
        elif name.endswith((".xlsx", ".docx")):
            with zipfile.ZipFile(io.BytesIO(content)) as book:
                texts += [book.read(part).decode(errors="ignore") for part in book.namelist()]
    return "\n".join(texts)
