"""Findings as files: the PDF report, CSV tables and an Excel workbook."""

from engine.core.sections import Tone, View

QUESTIONS = {
    View.GROUPS: "Are groups treated differently?",
    View.INDIVIDUALS: "Are similar people treated alike?",
    View.PROXIES: "Do factors stand in for a group?",
    View.TRADEOFFS: "What would a repair gain and cost?",
    View.DATA: "What data was used?",
}

TONE_LABELS: dict[Tone, str] = {
    "flag": "Evidence of a difference",
    "clear": "No flag",
    "unsure": "Cannot tell",
}
