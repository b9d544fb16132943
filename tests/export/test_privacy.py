"""What must not get out: individuals, small groups, row data and network traffic."""

import platform
import signal
import sys

import pytest

from engine.core.findings import Finding
from engine.core.sections import Field, Section, Sheet, View
from engine.export.folder import export_audit
from tests.handover import ANSWERS, applicants, audit_of, evenhand, files, python, readable

EVERYTHING = (*ANSWERS, "--features", "years,test", "--person", "name")


def test_individuals_are_exported_only_on_request(tmp_path):
    sheet = Sheet("People", (Field("who", "Who"),), [{"who": "Zqx1"}], "people")
    personal = Section(
        *("p", View.INDIVIDUALS, "People", (sheet,)),
        findings=(Finding(code="not-computed").having(analysis="Zqx2"),),
        personal=True,
        files={"pairs.csv": lambda: b"Zqx3"},
    )
    export_audit(audit_of(personal, name_people=True), tmp_path)
    named = readable(tmp_path)
    assert all(word in named for word in ("Zqx1", "Zqx2", "Zqx3", "Confidential"))
    for settings in ({}, {"name_people": True, "public": True}):
        export_audit(audit_of(personal, **settings), tmp_path)
        assert "Zqx" not in readable(tmp_path)


def test_a_public_export_gives_no_way_to_a_small_group(tmp_path):
    data = applicants(tmp_path / "secret-name.csv", women=(311, 1117), men=(613, 1231))
    lines = ["Zqx,Other,1,50,hired\n"] * 2 + ["Zqx,Other,1,50,refused\n"]
    data.write_text(data.read_text() + "".join(lines))
    out, options = tmp_path / "out", (*ANSWERS, "--features", "years,test")
    secrets = ("secret-name", "2,351", "66.7%", "0.6666666")
    evenhand("audit", data, *options, "--out", out)
    assert all(secret in readable(out) for secret in secrets)
    secrets += (tmp_path.name,)
    printed = evenhand("audit", data, *options, "--public", "--out", out).out.split("Wrote")[0]
    assert not [secret for secret in secrets if secret in readable(out) + printed]
    assert "1,231" in readable(out)
    assert not {"audit.json", "individuals.csv", "proxies.csv"} & files(out).keys()


GUARD = """
import ctypes, os, platform, stat, struct, sys

def watch(event, details):
    if event == "open" and isinstance(details[1], str) and set(details[1]) & set("wxa+"):
        if not (isinstance(details[0], int) and stat.S_ISFIFO(os.fstat(details[0]).st_mode)):
            print("writes", details[0], file=sys.stderr)
sys.addaudithook(watch)

# The kernel kills this process if it asks for a socket, from Python, Qt or any other library.
socket_call = {"x86_64": 41, "aarch64": 198}[platform.machine()]
LOAD, IF_EQUAL, RETURN, KILL, ALLOW = 0x20, 0x15, 6, 0x80000000, 0x7FFF0000
steps = (LOAD, 0, 0, 0), (IF_EQUAL, 0, 1, socket_call), (RETURN, 0, 0, KILL), (RETURN, 0, 0, ALLOW)
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
assert prctl(38, word(1), word(0), word(0), word(0)) == 0  # PR_SET_NO_NEW_PRIVS
assert prctl(22, word(2), program, word(0), word(0)) == 0  # PR_SET_SECCOMP
import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
"""
# Workers inherit the guard, so one that asked for a socket would be dead by the end.
RUN = """import main
from engine.core import processes
status = main.main()
sys.exit(status or processes.has_workers() != (processes.CORES > 1))"""

guarded = pytest.mark.skipif(
    sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"),
    reason="the guard uses Linux's seccomp",
)


@guarded
def test_the_guard_catches_a_socket():
    assert python(f"{GUARD}import socket; socket.socket()").returncode == -signal.SIGSYS


@guarded
def test_a_whole_audit_opens_no_socket_leaves_no_rows_and_repeats_byte_for_byte(tmp_path):
    data, home = applicants(tmp_path / "people.csv"), tmp_path / "home"
    home.mkdir()
    first, again = tmp_path / "first", tmp_path / "again"
    commands = (("repair", data, *EVERYTHING), ("run", first / "audit.json"))
    for seed, (words, out) in enumerate(zip(commands, (first, again), strict=True)):
        ran = python(
            f"{GUARD}{RUN}",
            *(*words, "--out", out),
            **dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), home),
            XDG_STATE_HOME=home,
            PYTHONHASHSEED=seed,
            PYTHONDONTWRITEBYTECODE=1,
        )
        assert ran.returncode == 0, ran.stderr
        assert "Zqx" not in ran.stdout
        allowed = (f"writes {out}", f"writes {home / 'Evenhand' / 'places'}")
        assert {line.startswith(allowed) for line in ran.stderr.splitlines()} == {True}
    # With its digit, since three letters alone can turn up in compressed bytes by chance.
    assert "Zqx0" not in readable(home) + readable(first)
    assert files(first) == files(again)
