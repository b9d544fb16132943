"""Starting the application."""

import gc
import signal
import sys
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import resources
from engine.core.about import NAME, VERSION
from engine.core.work import checkpoint
from gui import preferences, theme
from gui.window import Window


def run(path: Path | None = None) -> int:
    app = QApplication(sys.argv[:1])
    window = start(app, path)
    sys.excepthook = lambda kind, error, trace: QTimer.singleShot(0, lambda: window.report(error))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return app.exec()


def start(app: QApplication, path: Path | None = None) -> Window:
    """Create and show the window, before anything slow is loaded."""
    app.setApplicationName(NAME)
    app.setApplicationVersion(VERSION)
    app.setWindowIcon(QIcon(str(resources.FOLDER / "icons" / "evenhand.svg")))
    theme.apply(preferences.appearance())
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(preferences.appearance()))
    _share_the_interpreter(app)
    window = Window()
    window.document.anticipates = True
    # Modules live for ever, and looking through them all would make each collection a stall.
    window.warmed.connect(gc.freeze)
    window.warmed.connect(lambda: window.document.ask(_import_for_audits, lambda _: None))
    window.restore_size()
    window.show()
    QTimer.singleShot(0, window, lambda: window.begin(path))
    return window


def _import_for_audits() -> None:
    """Load what nearly every audit and export needs, while the user chooses a file."""
    for name in ("scipy.special", "scipy.sparse", "scipy.spatial", "docx", "typst"):
        checkpoint()
        import_module(name)


def _share_the_interpreter(app: QApplication) -> None:
    # Painting takes the interpreter back from a busy worker hundreds of times a frame.
    sys.setswitchinterval(0.0002)
    # A collection on a worker's thread would destroy widgets there, which crashes Qt.
    gc.disable()
    timer = QTimer(app, interval=400)
    timer.timeout.connect(_collect)
    timer.start()


def _collect() -> None:
    counts = gc.get_count()
    gc.collect(2 if counts[2] > 15 else 1 if counts[1] > 4 else 0)
