"""Word documents in one house style. All text is written as plain text, never as markup."""

import io
import re
import zipfile
from collections.abc import Collection, Iterable, Sequence
from copy import deepcopy
from typing import Any, Literal

from engine.core.about import NAME
from engine.core.work import checkpoint

Paper = Literal["a4", "us-letter"]
Style = Literal["Normal", "Title", "Subtitle", "Caption", "List Bullet", "List Number", "Note"]

_PAPERS_MM = {"a4": (210, 297), "us-letter": (215.9, 279.4)}
_MARGIN_MM = 24
_FONT = "Calibri"
_INK, _MUTED, _RULE, _SHADE = "1B2430", "5A6472", "C9CED6", "EEF1F5"
_STYLES = {
    # Size, colour, bold, and the space before and after, in points.
    "Normal": (10.5, _INK, False, 0, 6),
    "Title": (20, _INK, True, 0, 4),
    "Subtitle": (11, _MUTED, False, 0, 10),
    "Heading 1": (15, _INK, True, 14, 4),
    "Heading 2": (11.5, _INK, True, 10, 2),
    "Caption": (9.5, _INK, True, 8, 3),
    "Header": (8.5, _MUTED, False, 0, 0),
    "Footer": (8.5, _MUTED, False, 0, 0),
    "Note": (9, _MUTED, False, 4, 6),
    "Table Text": (9.5, _INK, False, 1, 1),
    "Table Heading": (9.5, _INK, True, 2, 2),
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _safe(text: str) -> str:
    """Replace the characters that XML cannot hold."""
    return _NOT_IN_XML.sub(" ", text.replace("\r\n", "\n"))


def _element(tag: str, *children: Any, **attributes: str) -> Any:
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    made = OxmlElement(f"w:{tag}", {qn(f"w:{key}"): value for key, value in attributes.items()})
    made.extend(children)
    return made


class WordDocument:
    """A document with `legend` at the top of each page, and the page's number at the foot."""

    def __init__(
        self, title: str, *, legend: str = "", paper: Paper = "a4", language: str = "en-GB"
    ) -> None:
        import docx
        from docx.shared import Mm

        self._document: Any = docx.Document()
        about, page = self._document.core_properties, self._document.sections[0]
        about.title, about.author, about.comments = _safe(title)[:255], NAME, ""
        # The template's own dates would be false, and the engine never reads the clock.
        for dated in about._element.findall("{http://purl.org/dc/terms/}*"):
            about._element.remove(dated)
        page.page_width, page.page_height = map(Mm, _PAPERS_MM[paper])
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN_MM)
        self._width = page.page_width - 2 * Mm(_MARGIN_MM)
        self._set_styles()
        for proofing in self._document.styles.element.xpath("w:docDefaults//w:lang"):
            proofing.getparent().replace(proofing, _element("lang", val=language))
        page.header.paragraphs[0].text = _safe(legend)
        page.footer.paragraphs[0]._p.append(_element("fldSimple", _element("r"), instr="PAGE"))

    def _set_styles(self) -> None:
        from docx.enum.style import WD_STYLE_TYPE
        from docx.shared import Pt, RGBColor

        styles = self._document.styles
        named = {style.name: style for style in styles}
        for name, (size, colour, bold, before, after) in _STYLES.items():
            if (style := named.get(name)) is None:
                style = named[name] = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            # The template's theme fonts and rules would win over ours.
            for own in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
                own.getparent().remove(own)
            font, spacing = style.font, style.paragraph_format
            font.name, font.size, font.bold = _FONT, Pt(size), bold
            font.color.rgb = RGBColor.from_string(colour)
            spacing.space_before, spacing.space_after = Pt(before), Pt(after)
            spacing.line_spacing = 1.0 if name.startswith("Table") else 1.1
        named["Caption"].paragraph_format.keep_with_next = True
        self._style_ids = {name: style.style_id for name, style in named.items()}

    def _styled(self, paragraph: Any, style: str) -> Any:
        """Give a paragraph its style. The library's setter looks through every style, each time."""
        paragraph._p.style = None if style == "Normal" else self._style_ids[style]
        return paragraph

    def heading(self, text: str, level: Literal[1, 2] = 1, *, new_page: bool = False) -> None:
        made = self._styled(self._document.add_paragraph(_safe(text)), f"Heading {level}")
        made.paragraph_format.page_break_before = new_page or None

    def paragraph(self, text: str, style: Style = "Normal", *, lead: str = "") -> None:
        """Add a paragraph, which starts with `lead` in bold."""
        made = self._styled(self._document.add_paragraph(), style)
        if lead:
            made.add_run(f"{_safe(lead)} ").bold = True
        made.add_run(_safe(text))

    def blank(self, prompt: str) -> None:
        """Add a highlighted prompt, in place of text that the author has still to write."""
        from docx.enum.text import WD_COLOR_INDEX

        run = self._document.add_paragraph().add_run(f"[{_safe(prompt)}]")
        run.font.highlight_color = WD_COLOR_INDEX.YELLOW

    def picture(self, png: bytes, description: str = "", *, share: float = 1) -> None:
        """Add a picture at a `share` of the text's width, described for those who cannot see it."""
        made = self._document.add_picture(io.BytesIO(png), width=round(self._width * share))
        made._inline.docPr.set("descr", _safe(description))

    def table(
        self,
        headings: Sequence[str],
        rows: Iterable[Sequence[str]],
        *,
        numeric: Collection[int] = (),
        widths: Sequence[float] = (),
    ) -> None:
        """Add a native table, whose headings repeat on each page.

        The columns in `numeric` are set to the right. `widths` are relative.
        """
        from docx.enum.text import WD_ALIGN_PARAGRAPH

        table = self._document.add_table(2, len(headings))
        table.autofit = False
        sides = ("top", "bottom", "insideH")
        rules = (_element(side, val="single", sz="4", color=_RULE) for side in sides)
        table._tbl.tblPr.xpath("w:tblLayout")[0].addprevious(_element("tblBorders", *rules))
        shares = widths or [1] * len(headings)
        for at, column in enumerate(table.columns):
            column.width = round(self._width * shares[at] / sum(shares))
            for cell, style in zip(column.cells, ("Table Heading", "Table Text"), strict=True):
                cell.width, paragraph = column.width, self._styled(cell.paragraphs[0], style)
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if at in numeric else None
                paragraph.add_run(_safe(headings[at]))
            first = column.cells[0]
            first._tc.get_or_add_tcPr().append(_element("shd", val="clear", fill=_SHADE))
            first.paragraphs[0].paragraph_format.keep_with_next = True
        head, pattern = table._tbl.tr_lst
        head.get_or_add_trPr().append(_element("tblHeader"))
        pattern.get_or_add_trPr().append(_element("cantSplit"))
        table._tbl.remove(pattern)
        self._fill(table._tbl, pattern, rows)
        self._styled(self._document.add_paragraph(), "Table Text")

    @staticmethod
    def _fill(table: Any, pattern: Any, rows: Iterable[Sequence[str]]) -> None:
        """Copy a row for each line, since the library's `add_row` slows as a table grows."""
        from docx.oxml.ns import qn

        tag = qn("w:t")
        for run in pattern.xpath(".//w:r"):
            run[:] = [_element("t")]
        for row in rows:
            checkpoint()
            table.append(line := deepcopy(pattern))
            for place, text in zip(line.iter(tag), row, strict=True):
                place.text = " ".join(_safe(text).split())

    def to_bytes(self) -> bytes:
        """Serialise the document. Its parts are undated, so a repeat gives the same bytes."""
        dated, undated = io.BytesIO(), io.BytesIO()
        self._document.save(dated)
        with zipfile.ZipFile(dated) as parts, zipfile.ZipFile(undated, "w") as copy:
            for name in parts.namelist():
                copy.writestr(zipfile.ZipInfo(name), parts.read(name), zipfile.ZIP_DEFLATED)
        return undated.getvalue()
