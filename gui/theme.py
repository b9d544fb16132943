"""Colours, type and the style sheet, in light and dark."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

import resources
from engine.export.drawing.shapes import NEUTRAL, PALETTE, Ink

Appearance = Literal["system", "light", "dark"]

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Colours:
    ground: str
    surface: str
    raised: str
    line: str
    edge: str
    """The outline of a control."""
    text: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    on_accent: str
    chosen: str
    flag: str
    flag_wash: str
    clear: str
    clear_wash: str
    unsure: str
    unsure_wash: str
    neutral: str
    palette: tuple[str, ...]

    def series(self, code: Ink) -> str:
        """The colour of a group or a method, or of another ink. -1 is neutral."""
        if isinstance(code, str):
            return getattr(self, code)
        return self.neutral if code < 0 else self.palette[code % len(self.palette)]


# fmt: off
LIGHT = Colours(
    ground="#f4f5f7", surface="#ffffff", raised="#f7f8fa", line="#e2e5ea", edge="#c3c9d3",
    text="#1b2330", muted="#5a6575", faint="#98a1ae",
    accent="#1f5fc4", accent_hover="#194e9f", on_accent="#ffffff", chosen="#e3edfc",
    flag="#b3261e", flag_wash="#fdeeec", clear="#17703f", clear_wash="#e8f5ec",
    unsure="#8a5a00", unsure_wash="#fdf4de", neutral=NEUTRAL, palette=PALETTE,
)
DARK = Colours(
    ground="#15181d", surface="#1e2229", raised="#262b33", line="#313741", edge="#4a5361",
    text="#e7eaef", muted="#a3adbb", faint="#6d7785",
    accent="#6ea8fe", accent_hover="#92beff", on_accent="#0d1420", chosen="#22354f",
    flag="#ff9187", flag_wash="#3b2525", clear="#6ed49b", clear_wash="#1d3329",
    unsure="#f0c05a", unsure_wash="#383020", neutral="#93a5c4",
    palette=(
        "#62a5ff", "#ffa04d", "#3fcfa0", "#f07cc0", "#b096ff", "#e5c547", "#4fd0ec", "#ff7a70",
        "#a2cc52", "#cf9b76", "#b4c6ff", "#ffb3c9", "#8fe0d6", "#d98ce6", "#f2f2f2",
    ),
)
# fmt: on


class _Current(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT


@cache
def current() -> _Current:
    """Its `changed` signal tells widgets that paint themselves to look at `colours()` again."""
    return _Current()


def colours() -> Colours:
    return current().colours


@cache
def family() -> str:
    """The typeface that ships with the app, so that a chart is the same on every machine."""
    for file in sorted((resources.FOLDER / "fonts").glob("*.[ot]tf")):
        QFontDatabase.addApplicationFont(str(file))
    return "Inter"


def font(pixels: int = 13, bold: bool = False) -> QFont:
    made = QFont(family())
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return made


def apply(appearance: Appearance = "system") -> None:
    app, hints = QApplication.instance(), QGuiApplication.styleHints()
    assert isinstance(app, QApplication)
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    hints.setColorScheme(schemes.get(appearance, Qt.ColorScheme.Unknown))
    dark = schemes.get(appearance, hints.colorScheme()) == Qt.ColorScheme.Dark
    chosen = DARK if dark else LIGHT
    if app.styleSheet() and chosen is colours():
        return
    if not app.styleSheet():
        app.setStyle("Fusion")
    current().colours = chosen
    app.setStyleSheet("")  # Replacing one sheet with another takes several times as long.
    app.setPalette(_palette(chosen))
    sheet = Template((_HERE / "style.qss").read_text(encoding="utf-8"))
    images, mode = (_HERE / "images").as_posix(), "dark" if dark else "light"
    app.setStyleSheet(sheet.substitute(asdict(chosen), images=images, mode=mode))
    # Last, as a new style brings back the system's own fonts for tables, lists and menus.
    app.setFont(font())
    current().changed.emit()


def _palette(c: Colours) -> QPalette:
    made, role = QPalette(QColor(c.surface), QColor(c.ground)), QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)
    for part, colour in {
        **dict.fromkeys(texts, c.text),
        role.Base: c.surface,
        role.AlternateBase: c.raised,
        role.ToolTipBase: c.surface,
        role.PlaceholderText: c.muted,
        role.Highlight: c.chosen,
        role.Accent: c.accent,
        role.Link: c.accent,
        role.LinkVisited: c.accent,
        role.Mid: c.line,
    }.items():
        made.setColor(part, QColor(colour))
    for part in texts:
        made.setColor(QPalette.ColorGroup.Disabled, part, QColor(c.faint))
    return made
