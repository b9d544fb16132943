"""The answers to the three questions. They point at the numbered flags, so none can disagree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.core.findings import Finding, Verdict
from engine.core.formats import listed, points
from engine.core.sections import Tone, View
from engine.export import QUESTIONS
from engine.findings.causes import LIKE_FOR_LIKE, POCKET, RAW, Standing
from engine.findings.ranking import Ranked
from engine.findings.wording import repairs, what_if
from engine.findings.wording.names import uncut
from engine.findings.wording.templates import LEAKY, fill, value_of

_OVERALL = ("rate-range", "gap", "pay-gap", "class-gap", "class-mix")
_ALIKE = (*LIKE_FOR_LIKE, "within-gap", "price-gap", POCKET)
_OF_PEERS = ("peers-", "no-peers", "consistency")
_LEAST_PREDICTED = 0.05
"""The share of the way from shuffled to consistent decisions, below which it is worth saying."""


@dataclass(frozen=True)
class Answer:
    view: View
    tone: Tone
    sentences: tuple[str, ...]
    """The first is enough where room is short."""

    @property
    def question(self) -> str:
        return QUESTIONS[self.view]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def answers(flags: Sequence[Ranked], ranked: Sequence[Ranked], public: bool) -> tuple[Answer, ...]:
    """Answer each question that the audit bears on. `flags` are the numbered ones."""
    groups = _groups(flags, ranked, public)
    return groups, *filter(None, (_individuals(flags, ranked, groups, public), _repair(ranked)))


def _see(flags: Sequence[Ranked], chosen: Callable[[Ranked], object]) -> str:
    numbers = [str(number) for number, each in enumerate(flags, 1) if chosen(each)]
    return f"see {listed(numbers, most=5)}" if numbers else ""


def _groups(flags: Sequence[Ranked], ranked: Sequence[Ranked], public: bool) -> Answer:
    touched = {
        uncut(x.finding.attribute) for top in flags for x in top.with_evidence if x.finding.flagged
    }
    touched |= {part for top in flags for part in top.finding.parts}
    leads = [
        x.finding
        for x in ranked
        if x.finding.headline and x.finding.code in _OVERALL and not x.finding.flagged
        if x.section.view is View.GROUPS and uncut(x.finding.attribute) not in touched
    ]
    unsure = dict.fromkeys(uncut(x.attribute) for x in leads if x.verdict is Verdict.CANNOT_TELL)
    clear = dict.fromkeys(name for x in leads if (name := uncut(x.attribute)) not in unsure)
    said = [f"No flag by {listed(clear, 'or', 4)}."] if clear else []
    said += [f"Too few to tell by {listed(unsure, 'or', 4)}."] if unsure else []
    if see := _see(flags, lambda x: True):
        explained = all(x.standing is Standing.EXPLAINED for x in flags)
        but = ", but other factors explain it" if explained else ""
        tone: Tone = "plain" if explained else "flag"
        return Answer(View.GROUPS, tone, (f"Their outcomes differ{but}: {see}.", *said))
    if any(x.finding.code == "lowest-ratio" for x in ranked):
        return Answer(View.GROUPS, "plain", ("The rule asks for the ratios, and sets no test.",))
    if not leads:
        return Answer(View.GROUPS, "unsure", ("Cannot tell from this file.",))
    hidden = any(x.finding.code in ("uneven-blanks", "many-blanks") for x in ranked)
    sizes = [x.figures.get("detectable") for x in leads]
    if hidden:
        said.append("A gap could hide among the rows left out.")
    elif any(x.code == "pay-gap" for x in leads) and not unsure:
        # The statutory figure has no measure of power.
        return Answer(View.GROUPS, "plain", (f"{said[0]} The rule's tables follow.",))
    elif public and not unsure:
        said.append("A public report does not look for gaps in single jobs or sites.")
    elif all(sizes) and not unsure:
        said.append(f"A gap of {points(max(filter(None, sizes)))} would have shown.")
    elif not unsure:
        said.append("A large gap between the main groups would have shown.")
    return Answer(View.GROUPS, "unsure" if unsure or hidden else "clear", (" ".join(said),))


def _stands_like_for_like(each: Ranked) -> bool:
    finding = each.finding
    return finding.code in _ALIKE or finding.figures.get("explanation") == "unexplained"


def _individuals(
    flags: Sequence[Ranked], ranked: Sequence[Ranked], groups: Answer, public: bool
) -> Answer | None:
    every = [x.finding for top in ranked for x in top.with_evidence]
    if public or not any(x.code in _ALIKE or x.code.startswith(_OF_PEERS) for x in every):
        untested = "Not tested: that needs the factors that people are judged on."
        untested = "A public report leaves that out." if public else untested
        return None if groups.tone == "plain" else Answer(View.INDIVIDUALS, "plain", (untested,))
    erratic = [
        "But the factors barely predict the outcome."
        for x in every
        if x.code == "consistency" and _predicted(x) < _LEAST_PREDICTED
    ]
    if see := _see(flags, _stands_like_for_like):
        return Answer(View.INDIVIDUALS, "flag", (f"Not always: {see}.",))
    if leaky := next((fill(x, LEAKY) for x in every if x.figures.get("leaky")), ""):
        return Answer(View.INDIVIDUALS, "unsure", (f"Cannot tell. {leaky}",))
    if see := _see(flags, lambda x: x.finding.code in RAW and x.standing is not Standing.EXPLAINED):
        return Answer(View.INDIVIDUALS, "unsure", (f"Cannot tell: {see}.",))
    tests = [x for x in every if x.code in _ALIKE and not x.parts]
    sure = {x.attribute for x in tests if x.verdict is Verdict.NO_FLAG}
    doubted = any(x.flagged or x.attribute not in sure or x.figures.get("doubt") for x in tests)
    if doubted or not tests or groups.tone == "unsure":
        return Answer(
            View.INDIVIDUALS, "unsure", ("No flag, but a gap is not ruled out.", *erratic)
        )
    # An explained gap shows that little is left, but not that a gap that matters would have shown.
    tone: Tone = "clear" if groups.tone == "clear" and not erratic else "plain"
    return Answer(View.INDIVIDUALS, tone, ("No flag, like for like.", *erratic))


def _predicted(consistency: Finding) -> float:
    figures = consistency.figures
    if "shuffled" in figures:
        return (value_of(consistency.estimate) - figures["shuffled"]) / (1 - figures["shuffled"])
    return 1 - figures["typical"] / figures["at_random"]


def _repair(ranked: Sequence[Ranked]) -> Answer | None:
    def coded(code: str) -> list[Finding]:
        return [x.finding for x in ranked if x.finding.headline and x.finding.code == code]

    # Each protected column gets one recipe: the advice, or else a better weighting.
    advised = {x.attribute: x.figures for x in coded("repair") if "changed" in x.figures}
    weightings = [x for x in coded("weighting") if x.attribute not in advised]
    reweighted = {x.attribute for x in weightings}
    challengers = [
        x for x in coded("challenger") if "challenger" not in advised.get(x.attribute, ())
    ]
    said = (
        *map(what_if.pay_plan_in_brief, coded("pay-plan")),
        *map(what_if.challenger_in_brief, challengers),
        *filter(None, map(what_if.weighting_in_brief, weightings)),
        *repairs.in_brief([x for x in coded("repair") if x.attribute not in reweighted]),
    )
    return Answer(View.TRADEOFFS, "plain", said) if said else None
