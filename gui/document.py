"""The audit that a window is working on: its table, its spec and what was found."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from engine.core.errors import InputError
from engine.core.sections import People, Section
from engine.core.work import Progress
from engine.spec import Spec
from gui import loading
from gui.background_jobs import BackgroundJobs
from gui.history import History
from gui.loading import Loaded
from gui.worker import Task, Worker

if TYPE_CHECKING:
    from engine.audit.runner import Audit, Auditor
    from engine.data.population import Population
    from engine.data.table import Table
    from engine.understanding.explanation import Explanation

_NOT_EXPORTED = "Nothing was exported: the results are out of date. Run the audit first."
_population_inputs = attrgetter("source", "decision", "layoff.version", "protected", "features")
_people_inputs = attrgetter("source", "decision", "layoff.version")
_explanation_inputs = attrgetter(
    "source", "decision", "protected", "features", "truth", "scoring", "evidence"
)
_direction_inputs = attrgetter("decision", "truth", "scoring")


@dataclass(eq=False)
class _HeadStart:
    """An audit begun before Run, and what it has found so far."""

    spec: Spec
    task: Task
    unseen: list[Progress | Section] = field(default_factory=list)


class Document(BackgroundJobs):
    opened = Signal()
    """Another table took the place of the last, or the last was closed."""
    table_changed = Signal()
    spec_changed = Signal()
    population_changed = Signal()
    explained = Signal()
    results_changed = Signal()
    showing = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        # Audits queue on a thread of their own, which alone touches the Auditor.
        self._runner = Worker(self)
        self._runner.changed.connect(self.state_changed)
        self._run: Task | None = None
        self._counting = Task()
        self._waiting: list[Callable[[Audit], object]] = []
        self._rerun = QTimer(self, singleShot=True, interval=300)
        self._rerun.timeout.connect(self._start)
        self.anticipates = False
        """Whether the first audit starts, unseen, while the user still reads the answers."""
        self._head_start: _HeadStart | None = None
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(self._anticipate)
        self._reset(None)

    def _reset(self, loaded: Loaded | None) -> None:
        self.table: Table | None = loaded.table if loaded else None
        self.prepared: Table | None = loaded.prepared if loaded else None
        self.kinds: dict[str, str] = loaded.kinds if loaded else {}
        self.spec: Spec = loaded.spec if loaded else Spec.model_construct()
        self._prepared_by = self.spec.source
        self.population: Population | None = None
        """Who the present answers are about, once they have been counted."""
        self.population_error: InputError | None = None
        """Why they cannot be counted."""
        self.explanation: Explanation | None = None
        """The answers read back, with their reasons and the questions that are still open."""
        self.history = History()
        self.sections: dict[str, Section] = {}
        self.audit: Audit | None = None
        self.progress = Progress("")
        self.following = False
        """The results are catching up with an edit that needs no Run."""
        self._auditor: Auditor | None = None
        self._spec_of_section: dict[str, Spec] = {}
        self._carried: set[str] = set()
        self._whole = False

    # Opening

    def adopt(self, table: Table, spec: Spec | None = None) -> None:
        """Open a table that is already read. Without a spec, the answers are suggested."""
        job = partial(loading.from_table, table, spec)
        self.ask(job, self.replace, slot="load", doing=f"Opening {table.name}")

    def replace(self, loaded: Loaded | None) -> None:
        self._stop_run()
        self._drop(*self._slots)
        self._reset(loaded)
        for signal in (self.opened, self.table_changed, self.spec_changed, self.results_changed):
            signal.emit()
        self._count()
        self._explain()
        self.state_changed.emit()

    # Editing

    def edit(self, spec: Spec, live: bool = False, gesture: object = None) -> None:
        """Change the spec. A `live` edit reruns the audit; any other leaves it out of date."""
        if spec != self.spec:
            self.history.record(self.spec, live, gesture)
            self._apply_spec(spec, live)

    def undo(self) -> None:
        if step := self.history.move(self.spec, back=True):
            self._apply_spec(step.spec, step.live)

    def redo(self) -> None:
        if step := self.history.move(self.spec, back=False):
            self._apply_spec(step.spec, step.live)

    def _apply_spec(self, spec: Spec, live: bool) -> None:
        before, was_current = self.spec, self.current is not None
        self._carried = {key for key, section in self.sections.items() if self.is_usable(section)}
        self.spec = spec
        self._drop("drill")
        # The report's title and notes are no answers: editing them never calls for Run.
        wording = spec.changed(report=before.report) == before
        if wording and self.running and not live:
            self.following = True
        elif (live and self.sections) or (wording and was_current):
            self.following = True
            if not self.running:
                self._start()
            elif not self._rerun.isActive():
                self._rerun.start()
        else:
            self._stop_run()
        if spec.source != before.source:
            self._prepare()
        elif _direction_inputs(spec) != _direction_inputs(before):
            self._infer_direction()
        if _population_inputs(spec) != _population_inputs(before):
            self._count(anew=_people_inputs(spec) != _people_inputs(before))
        if _explanation_inputs(spec) != _explanation_inputs(before):
            self._explain()
        self._anticipate_soon()
        self.spec_changed.emit()
        self.results_changed.emit()
        self.state_changed.emit()

    def _prepare(self) -> None:
        table, spec = self.table, self.spec
        if table is not None:
            job = partial(loading.after_preparing, table, spec)
            self.ask(
                job, partial(self._take_prepared, spec), slot="prepare", doing="Preparing the data"
            )

    def _take_prepared(self, asked: Spec, loaded: Loaded) -> None:
        self.prepared, self.kinds, self._prepared_by = loaded.prepared, loaded.kinds, asked.source
        self.table_changed.emit()
        if self.spec is asked and loaded.spec != asked:
            self._apply_spec(loaded.spec, live=False)
        self._infer_direction()

    def _explain(self) -> None:
        def take(found: Explanation | InputError) -> None:
            # What cannot be read is reported once, when the people are counted.
            self.explanation = None if isinstance(found, InputError) else found
            self.explained.emit()

        if self.table is not None:
            self.ask(partial(loading.explain, self.table, self.spec), take, take, slot="explain")

    def _infer_direction(self) -> None:
        """Works out which way the score runs. It completes an edit, so it is no step to undo."""
        table, asked = self.prepared, self.spec
        if table is None or asked.score is None or not asked.score.inferred:
            return
        from engine.data.direction import settled

        def take(found: Spec) -> None:
            if _direction_inputs(self.spec) == _direction_inputs(asked) and found != asked:
                rerun = self.running or self.current is not None
                self._apply_spec(self.spec.changed(score=found.score), live=False)
                if rerun:
                    self.run()

        self.ask(partial(settled, table, asked), take, slot="direction")

    def _count(self, anew: bool = True) -> None:
        self._counting.cancel()
        if anew:
            self._take_count(None)
        if self.table is not None:
            job = partial(loading.count, self._auditor_of(self.table), self.spec)
            failed = partial(self._take_count, None)
            self._counting = self._runner.submit(job, self._take_count, failed, Task())

    def _take_count(self, population: Population | None, error: InputError | None = None) -> None:
        self.population, self.population_error = population, error
        self.population_changed.emit()
        self._anticipate_soon()

    def _auditor_of(self, table: Table) -> Auditor:
        from engine.audit.runner import Auditor

        self._auditor = self._auditor or Auditor(table, live=True)
        return self._auditor

    # Running

    @property
    def running(self) -> bool:
        return self._run is not None

    @property
    def current(self) -> Audit | None:
        """The finished audit, if it is of the present spec. Nothing else may be exported."""
        return self.audit if self.audit and self._whole and self.audit.spec == self.spec else None

    def is_outdated(self, section: Section) -> bool:
        """Whether it is one of the audit's sections, found under other settings."""
        if self.sections.get(section.key) is not section:
            return False
        spec = self._spec_of_section[section.key]
        return spec is not self.spec and spec != self.spec

    def is_usable(self, section: Section) -> bool:
        """Whether a section is up to date, or behind only by live edits that are being run."""
        return (self.following and section.key in self._carried) or not self.is_outdated(section)

    def run(self) -> None:
        self.following = False
        self._start()
        self.results_changed.emit()

    def _start(self) -> None:
        if self.table is None:
            return
        early, self.progress = self._head_start, Progress("Starting")
        if early is not None and early.spec == self.spec:
            self._run, self._head_start = early.task, None
            for event in early.unseen:
                self._note(event, early.spec)
        else:
            self._cancel_audits()
            self._run = Task("Auditing")
            self._audit(self.table, self._run, self._finish, self._fail)
        self.state_changed.emit()

    def _anticipate_soon(self) -> None:
        if self.anticipates and not self.sections:
            self._pause.start()

    def _anticipate(self) -> None:
        """Start the first audit unseen. Run takes it over, and any edit cancels it."""
        if self.population is None or self.sections or self.running or self._head_start:
            return

        def ended(outcome: Audit | InputError) -> None:
            if self._run is not task:
                self._head_start = None  # The auditor keeps the results, for Run to collect.
            elif isinstance(outcome, InputError):
                self._fail(outcome)
            else:
                self._finish(outcome)

        if self.table is not None and self.spec.protected:
            self._head_start = _HeadStart(self.spec, task := Task("Auditing"))
            self._audit(self.table, task, ended, ended)

    def _audit(
        self,
        table: Table,
        task: Task,
        on_done: Callable[[Audit], object],
        on_failed: Callable[[InputError], object],
    ) -> None:
        from engine.audit.runner import Audit

        auditor, spec = self._auditor_of(table), self.spec

        def job() -> Audit:
            events = auditor.run(spec)
            while not isinstance(event := next(events), Audit):
                self._runner.post(task, self._take, (event, spec))
            return event

        self._runner.submit(job, on_done, on_failed, task)

    def _take(self, news: tuple[Progress | Section, Spec]) -> None:
        event, spec = news
        if self._head_start is not None:
            self._head_start.unseen.append(event)
            return
        self._note(event, spec)
        (self.state_changed if isinstance(event, Progress) else self.results_changed).emit()

    def _note(self, event: Progress | Section, spec: Spec) -> None:
        if isinstance(event, Progress):
            self.progress = event
        else:
            self.sections[event.key], self._spec_of_section[event.key] = event, spec
            self._carried.add(event.key)
            self._whole = False

    def _finish(self, audit: Audit) -> None:
        self._run, self.audit, self._whole = None, audit, True
        self.sections = {section.key: section for section in audit.sections}
        self._spec_of_section = dict.fromkeys(self.sections, audit.spec)
        self.following = audit.spec != self.spec
        if self.following:
            self._start()
        self.results_changed.emit()
        while self._waiting and self.current:
            self._waiting.pop(0)(audit)

    def once_current(self, then: Callable[[Audit], object]) -> None:
        """Calls `then` with the finished audit, waiting for it if it is catching up."""
        if self.current is not None:
            then(self.current)
        elif self.following:
            self._waiting.append(then)
        else:
            self.tell(_NOT_EXPORTED, "unsure")

    def _fail(self, error: InputError) -> None:
        self._stop_run()
        self.results_changed.emit()
        self.failed.emit(error)

    def _cancel_audits(self) -> None:
        self._rerun.stop()
        self._pause.stop()
        if task := self._head_start.task if self._head_start else self._run:
            task.cancel()
        self._run = self._head_start = None

    def _stop_run(self) -> None:
        self._cancel_audits()
        self.following = False
        if self._waiting:
            self._waiting.clear()
            self.tell(_NOT_EXPORTED, "unsure")

    def cancel(self) -> None:
        """Stop the run and other jobs. A step of preparation that is cut short is taken back."""
        preparing = self._slots.get("prepare") in self._live_tasks()
        self._stop_run()
        super().cancel()
        if preparing:
            self.edit(self.spec.changed(source=self._prepared_by))
        self.results_changed.emit()

    def shut(self) -> None:
        self._stop_run()
        self._runner.cancel()
        self._job_worker.cancel()

    # Other work

    def write(
        self, path: Path, job: Callable[[Path], str], then: Callable[[], object] | None = None
    ) -> None:
        """Has `job` write a file, which is never the data's own, and tells what it returns."""
        table, spec = self.table, self.spec

        def write() -> str:
            from engine.core.files import for_excel, spare

            spare(path, table.files(spec.source) if table else ())
            with for_excel(path):
                return job(path)

        self._write(path, write, then)

    @property
    def doing(self) -> Progress | None:
        return super().doing or (self.progress if self.running else None)

    @property
    def idle(self) -> bool:
        return super().idle and not (self._runner.tasks or self._rerun.isActive())

    def show(self, detail: People | Section | tuple[Section, ...]) -> None:
        self.showing.emit(detail)
