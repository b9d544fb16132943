"""From the report's contents to a tagged, archival PDF, in which no character is lost."""

import json
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

from engine.export.layout import breakable
from resources import FOLDER

_TEMPLATES = FOLDER / "report"
_FONTS = FOLDER / "fonts"

_SYSTEM_FAMILIES = (
    *("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Yu Gothic", "Hiragino Sans"),
    *("Malgun Gothic", "Apple SD Gothic Neo", "Droid Sans Fallback"),
)
"""Chinese, Japanese and Korean fonts are too large to ship. Unifont is plainer, but has them."""

_LAST_WESTERN = "\u2bff"
_LONGEST_WORD = 64
_RIGHT_TO_LEFT_END = re.compile("[\u0590-\u08ff](?![\\s\u200c]*[\u0590-\u08ff])")
_UNDRAWN = re.compile(r'the text `"(.+?)"` could not be displayed')
_SPELLED = {"Cc", "Co", "Cs"}
"""Control, private and surrogate characters, which an archival PDF may not hold."""
_UNSEEN = dict.fromkeys((0xFEFF, *range(0x202A, 0x202F), *range(0x2066, 0x206A)))
"""Marks with no shape, by which a name could reverse the figures that follow it."""


class Markup(str):
    """A picture's source, which is no text for people and so is never respelt or broken."""


def typeset(contents: dict[str, Any]) -> bytes:
    """The contents reach the template as data, so no text in them is ever read as its code."""
    import typst

    contents = each_text(contents, _printable)
    try:
        return _compile(contents, archival=True)
    except typst.TypstError as error:
        undrawn = {c for found in _UNDRAWN.findall(error.diagnostic) for c in _unescaped(found)}
    spelled = {ord(c): _code(c) for c in undrawn if not c.isascii()}
    contents = each_text(contents, lambda text: text.translate(spelled))
    try:
        return _compile(contents, archival=True)
    except typst.TypstError:
        # A font of the system's may forbid embedding. The report matters more than its seal.
        return _compile(contents, archival=False)


def picture(contents: dict[str, Any]) -> bytes:
    """Draw a finding's small chart as a PNG, for Word."""
    import typst

    text = json.dumps(each_text(contents, _printable), ensure_ascii=False)
    fonts, families = _fonts(system=max(text) > _LAST_WESTERN)
    drawn = typst.compile(
        _TEMPLATES / "picture.typ",
        font_paths=fonts,
        sys_inputs={"contents": text, "fonts": families},
        format="png",
        ppi=220,
    )
    assert isinstance(drawn, bytes)
    return drawn


def _compile(contents: dict[str, Any], *, archival: bool) -> bytes:
    import typst

    text = json.dumps(contents, ensure_ascii=False)
    fonts, families = _fonts(system=max(text) > _LAST_WESTERN)
    return typst.compile(
        _TEMPLATES / "report.typ",
        font_paths=fonts,
        sys_inputs={"contents": text, "fonts": families},
        pdf_standards=["a-2a", "ua-1"] if archival else [],
        timestamp=946_684_800,  # The standard wants a date, and the clock's would differ each run.
    )


@cache
def _fonts(*, system: bool) -> tuple[Any, str]:
    """The fonts and their order. With ours alone, every computer makes the same report."""
    import typst

    fonts = typst.Fonts(system, font_paths=[_FONTS])
    scripts = sorted(path.stem for path in _FONTS.glob("NotoSans*"))
    ours = [f"Noto Sans {name.removeprefix('NotoSans').partition('-')[0]}" for name in scripts]
    theirs = [family for family in _SYSTEM_FAMILIES if family in fonts.families()]
    return fonts, json.dumps(["Inter", *ours, *theirs, "Unifont"])


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return value if isinstance(value, Markup) else change(value)
    if isinstance(value, dict):
        return {key: each_text(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [each_text(item, change) for item in value]
    return value


def _printable(text: str) -> str:
    # A name in Arabic or Hebrew would otherwise turn round the figures that follow it.
    text = _RIGHT_TO_LEFT_END.sub("\\g<0>\u200e", breakable(text, _LONGEST_WORD))
    if text.isprintable():
        return text
    text = "\n".join(text.translate(_UNSEEN).replace("\t", " ").splitlines())
    return "".join(_code(c) if _is_forbidden(c) else c for c in text)


def _is_forbidden(character: str) -> bool:
    never_assigned = ord(character) & 0xFFFE == 0xFFFE
    return character != "\n" and (never_assigned or unicodedata.category(character) in _SPELLED)


def _code(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _unescaped(text: str) -> str:
    return re.sub(r"\\u\{([0-9a-f]+)\}", lambda match: chr(int(match[1], 16)), text)
