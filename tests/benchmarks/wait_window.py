"""Opens a table in the real window, runs the audit and exports it, and prints the times as JSON.

It is run as a script, in the folder of the version to be timed, so it uses only what all have.
"""

import json
import os
import sys
import time
from pathlib import Path


class Probe:
    """The real window, with a timer that notes each gap between two turns of its event loop."""

    def __init__(self):
        from PySide6.QtCore import Qt, QTimer

        from gui.app import QApplication, start

        self.app = QApplication([])
        self.window = start(self.app)
        self.document = self.window.document
        self.document.failed.connect(lambda error: print(error, file=sys.stderr) or os._exit(1))
        self.stalls, self.work = {}, None
        self._last = time.perf_counter()
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._turn)
        self._timer.start()

    def _turn(self):
        now = time.perf_counter()
        if self.work:
            self.stalls[self.work] = max(self.stalls.get(self.work, 0), now - self._last)
        self._last = now

    def wait(self, seconds):
        from PySide6.QtCore import QEventLoop, QTimer

        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    def until(self, condition):
        while not condition():
            self.wait(0.01)

    def export(self, folder):
        from gui.files.exporting import everything

        audit = self.document.current
        self.document.write(folder, lambda path: everything.write(audit, path))


def drive(out, reading, example=None, path=None, protected=(), features=()):
    probe = Probe()
    window, document = probe.window, probe.document
    probe.wait(0.01)
    probe.until(lambda: document.idle)
    if example:
        window.files.open_example(example)
    else:
        window.files.open(Path(path))
        probe.until(lambda: document.table is not None)
    if protected:
        document.edit(document.spec.changed(protected=tuple(protected), features=tuple(features)))
    probe.until(lambda: document.population is not None)
    probe.work = "all"
    probe.wait(reading)

    arrived = {}

    def note_arrivals():
        for key, section in document.sections.items():
            if getattr(section, "findings", True):
                arrived.setdefault((key, str(section.view)), time.perf_counter() - start)

    document.results_changed.connect(note_arrivals)
    start = time.perf_counter()
    window.run()
    probe.until(lambda: document.current is not None)
    times = {"summary": max(at for (_, view), at in arrived.items() if view != "Trade-offs")}
    times["run"] = time.perf_counter() - start
    probe.export(Path(out))
    probe.until(lambda: not document.writing)
    print(json.dumps(times | {"all": time.perf_counter() - start, "stall": probe.stalls["all"]}))
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    sys.path[0] = str(Path.cwd())
    import main

    for step in ("tune_process", "start_study_workers"):
        getattr(main, step, int)()
    drive(**json.loads(sys.argv[1]))
