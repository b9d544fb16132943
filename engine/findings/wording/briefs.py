"""A flag as page 1 tells it: a title, its size, how sure it is, its explanation and a next step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite, nan

from engine.core.findings import Finding, Observed
from engine.core.formats import capital, listed, points, show
from engine.findings.wording import worded
from engine.findings.wording.claims import (
    adjusted_claim,
    claim,
    counts,
    in_basis_points,
    is_amount,
    level,
    shortfall,
)
from engine.findings.wording.lending import dollars
from engine.findings.wording.names import amount, short, uncut, who
from engine.findings.wording.templates import LEAKY, MEASURES, fill, value_of

_RAW = ("gap", "score-gap", "class-gap")
_ADJUSTED = ("adjusted-gap", "pooled-gap", "within-gap", "similar-people")
_NO_SCORE = "{no_credit_score}A credit score, which was not allowed for, could explain it. "
_MISLEADING = {"reverses": "mix unlike people, and point the other way", "widens": "understate it"}
_VERY_SURE = 0.001
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_ACTIONS = {
    "pay-gap": "find which jobs and grades produce the gap",
    "pay-categories": "justify or remedy each of these gaps",
    "price-gap": "review pricing discretion and exceptions on these loans",
    "hidden-gap": "see the full report",
    "score-gap": "check that the score measures what the decision needs",
    "calibration": "have the score validated for each group",
    "error-gap": "review the cases that were decided wrongly",
    "benchmark": "review how people come to be in this file",
    "change": "find what changed in policy, models or staff when the gap began to widen",
    "trend": "find what changed in the worst period",
}


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str


@dataclass(frozen=True, kw_only=True)
class Brief:
    title: str
    body: str
    action: str
    bars: tuple[Bar, ...] = ()
    """The group and then its reference, or the raw gap and then the like-for-like one."""
    lead_bar: int = 0
    """The bar that the title is about."""


def brief(finding: Finding, evidence: Sequence[Finding] = ()) -> Brief:
    """Word a flag. `evidence` holds what was merged under it."""
    own, other, action = finding.own, finding.rival or finding.base, _action(finding, evidence)
    bars, lead = _levels(finding, own, other) if own and other else (), 0
    place = fill(finding, "In {place}, ", "Over the {pooled_places:count} smallest by {places}, ")
    if own and other and (measure := MEASURES.get(finding.figures.get("measure", ""))):
        title = f"among {measure[1]}, {claim(finding, other)}"
        body = f"{counts(finding, other)}.", _sureness(finding), ""
    elif own and other and finding.code in _RAW:
        title = claim(finding, other, _step(finding))
        size = f"{_raw_size(finding, own, other)} {_older(finding, evidence)}"
        body = size, _sureness(finding), _explanation(finding)
    elif own and other and finding.code == "subgroup":
        theirs, place = f"other {finding.phrasing.people} there", ""
        # Its estimate leaves out the group's overall gap, so it would not match the bars.
        whole = finding.but(estimate=finding.figures.get("adjusted", own.level - other.level))
        title = claim(finding, other, "", theirs)
        if "adjusted" in finding.figures:
            # What the others would get with the group's factors is what the gap is a share of.
            similar = replace(other, level=own.level - value_of(whole.estimate))
            title = f"{adjusted_claim(whole.but(base=similar), theirs)}, like for like"
            bars, lead = _gaps(whole), 1
        title = f"where {finding.figures['conditions']}, {title}"
        body = _adjusted_size(whole, own), _sureness(finding), ""
    elif own and finding.code in _ADJUSTED and isfinite(value_of(finding.estimate)):
        peers, behind = finding.code == "similar-people", _from_behind(finding)
        theirs = f"similar {finding.phrasing.people} in other groups" if peers else ""
        title = adjusted_claim(behind, theirs, _step(finding))
        title += "" if peers else ", like for like"
        body = _adjusted_size(behind, behind.own or own), _sureness(finding), _allowed_for(finding)
        bars, lead = (bars, 0) if peers else (_gaps(behind), 1)
    elif finding.code == "within-gap" and finding.estimate is None:
        behind = _from_behind(finding)
        ours, theirs = (who(behind, x) for x in (behind.group, behind.reference))
        title, bars = f"{ours} fare worse than {theirs}, like for like", ()
        body = "Its size is not published.", _sureness(finding), _allowed_for(finding)
    elif finding.code == "price-gap":
        return _price(finding, action)
    else:
        title, *rest = _SENTENCE_END.split(worded(finding).text)
        bars = _ratios(finding) if finding.code == "change" else ()
        told = Brief(title=title.removesuffix("."), body=" ".join(rest), action=action)
        return replace(told, bars=bars, lead_bar=1) if bars else told
    odds = finding.figures.get("denial_odds")
    explained = finding.figures.get("explanation") in ("explained", "elsewhere")
    remarks = fill(
        finding.having(odds=odds and value_of(odds), stratum=_factors(finding, "or")),
        "Like for like, {odds:tenths} times the odds of denial. ",
        _NO_SCORE,
        "{public}A public report tests no other factor, and no {stratum} on its own. ",
        "{partial}Small groups are hidden. ",
        "The same holds for {others}." if explained else "Also flagged: {others}.",
    )
    return Brief(
        title=capital(place + title),
        body=_joined((*body, remarks)),
        action=action,
        bars=bars,
        lead_bar=lead,
    )


def _from_behind(finding: Finding) -> Finding:
    """Turn a comparison round if its group is ahead, so that the title names who is worse off."""
    if not (finding.figures.get("ahead") and finding.own and finding.base):
        return finding

    def turned(gap: float) -> float:
        if finding.unit == "ratio":
            return 1 / gap if gap else nan
        return 1 / (1 + gap) - 1 if finding.unit == "share" else -gap

    figures, gap = finding.figures, turned(value_of(finding.estimate))
    sides = finding.but(own=finding.base, base=finding.own, estimate=gap)
    sides = sides.but(group=finding.reference, reference=finding.group, shortfall=None)
    return sides.having(before=turned(figures["before"]), each=-(figures.get("each") or 0))


def _price(finding: Finding, action: str) -> Brief:
    gap, raw = value_of(finding.figures["points"]), finding.figures["raw_points"]
    finding = finding.but(phrasing=replace(finding.phrasing, people="borrowers"))
    ours, theirs = (who(finding, x) for x in (finding.group, finding.reference))
    more = f"{abs(gap):,.0f} basis points {'more' if gap > 0 else 'less'}"
    loans = f"{finding.own.n:,.0f} loans" if finding.own and finding.own.n else "their loans"
    size = f"About {dollars(finding.shortfall)} a year on {loans}." if finding.shortfall else ""
    body = size, _sureness(finding), _allowed_for(finding), fill(finding, _NO_SCORE)
    gaps = {"Raw gap": value_of(raw), "Like for like": gap}
    return Brief(
        title=capital(f"{ours} paid {more} than {theirs}, like for like"),
        body=_joined(body),
        action=action,
        bars=tuple(Bar(name, x, f"{show(x, 'count')} bp") for name, x in gaps.items()),
        lead_bar=1,
    )


def _joined(sentences: Sequence[str]) -> str:
    return " ".join(capital(x.strip()) for x in sentences if x)


def _step(finding: Finding) -> str:
    step = finding.step
    return step and (f" {step}" if step.startswith("the ") else f" the {step} step")


def _many(finding: Finding, own: Observed) -> str:
    return f"{own.persons or own.n or 0:,.0f} {who(finding, finding.group)}"


def _raw_size(finding: Finding, own: Observed, other: Observed) -> str:
    figures = counts(finding, other)
    if is_amount(finding):
        return f"{_many(finding, own)} average {figures}."
    size = "" if finding.rival else shortfall(finding)
    size = size.replace(" who ", " ", 1)
    return f"{figures}: {size} than if all fared alike." if size else f"{figures}."


def _older(finding: Finding, evidence: Sequence[Finding]) -> str:
    """Point to an older age from which the same gap is clearer still."""
    site = finding.code, uncut(finding.attribute), finding.place, finding.step
    cuts = (
        x
        for x in evidence
        if x.flagged and x.attribute != uncut(x.attribute)
        if (x.code, uncut(x.attribute), x.place, x.step) == site
    )
    clearest = min((finding, *cuts), key=lambda x: x.p_adjusted or 0)
    if clearest is finding or not clearest.base:
        return ""
    return f"It is clearest for {who(clearest, clearest.group)}: {counts(clearest, clearest.base)}."


def _ratios(change: Finding) -> tuple[Bar, ...]:
    """Chart the ratio of two groups' rates before and after it moved."""
    figures = change.figures
    if "ratio_now" not in figures:
        return ()
    sides = {"Ratio before": figures["ratio_before"], "Ratio after": figures["ratio_now"]}
    return tuple(Bar(when, x, show(x, "ratio")) for when, x in sides.items())


def _adjusted_size(finding: Finding, own: Observed) -> str:
    gap, many = value_of(finding.estimate), _many(finding, own)
    if finding.unit == "amount" and not finding.figures.get("each"):
        finding = finding.having(each=gap)
    elif finding.unit == "rate-difference" and finding.shortfall is None and own.n and gap:
        finding = finding.but(shortfall=-gap * own.n)
    size = "" if in_basis_points(finding) else shortfall(finding)
    return f"Among {many}, that is {size}." if size else f"This rests on {many}."


def _sureness(finding: Finding) -> str:
    very = finding.p_adjusted is not None and finding.p_adjusted < _VERY_SURE
    return "Very unlikely to be chance." if very else "Unlikely to be chance."


def _factors(finding: Finding, joint: str) -> str:
    names = finding.figures.get("factors") or list(filter(None, [finding.figures.get("strata")]))
    if len(names) > 3:
        return f"{names[0]}, {names[1]} {joint} {len(names) - 2} other factors"
    return listed(names, joint) or "the factors"


def _chief(evidence: Sequence[Finding]) -> str:
    """Name the feature that accounts for most of a gap."""
    return next((x.figures["feature"] for x in evidence if x.code == "gap-explained"), "")


def _explanation(finding: Finding) -> str:
    if finding.figures.get("leaky"):
        return fill(finding, LEAKY)
    match finding.figures.get("explanation"):
        case "steady":
            return f"Allowing for {_factors(finding, 'and')} hardly narrows it."
        case "narrowed":
            return f"Allowing for {_factors(finding, 'and')} narrows it, but a gap remains."
        case "unexplained":
            return f"Not explained by {_factors(finding, 'or')}."
        case "unclear":
            return f"It may or may not be explained by {_factors(finding, 'and')}."
        case "explained":
            return f"Explained by {_factors(finding, 'and')}: like for like, no gap is flagged."
        case "elsewhere":
            return "Outside the places named in the other findings, other factors explain it."
    return "Other explanations were not tested."


def _allowed_for(finding: Finding) -> str:
    said = f"Not explained by {_factors(finding, 'or')}."
    if raw := _MISLEADING.get(finding.figures.get("fate", "")):
        return f"{said} The overall figures {raw}; like for like is the better guide."
    return said + fill(finding, " It varies by {uneven}.")


def _action(finding: Finding, evidence: Sequence[Finding]) -> str:
    figures, where = finding.figures, " there" if finding.place else ""
    if figures.get("leaky"):
        step = fill(finding, "run the audit again without {leaky}")
    elif finding.code == "pay-gap" and figures.get("carriers"):
        step = fill(finding, "start with {carriers}")
    elif finding.code in _ACTIONS:
        step = _ACTIONS[finding.code]
    elif figures.get("explanation") in ("explained", "elsewhere"):
        factors = figures.get("factors", ())
        chief = _chief(evidence) if len(factors) != 1 else ""
        what = f"{factors[0]} is" if len(factors) == 1 else "those factors are"
        step = f"check that {what} justified and applied evenly"
        step += f", starting with {chief}" if chief else ""
    elif finding.step:
        step = f"review this step's criteria and decisions{where}"
    elif is_amount(finding):
        what = "pay" if finding.phrasing.amount_verb == "are paid" else finding.terms.outcome
        step = f"review how {what} is set{where}, and correct what is unjustified"
    else:
        step = f"review the criteria and a sample of these decisions{where}"
    return f"Next: {step}."


def _levels(finding: Finding, own: Observed, other: Observed) -> tuple[Bar, ...]:
    def bar(side: Observed, group: str) -> Bar:
        value = level(finding, side, other)
        text = amount(finding, value, other.level) if is_amount(finding) else show(value, "percent")
        return Bar(short(finding, group) if group else "Others", value, text)

    return bar(own, finding.group), bar(other, other.group)


def _gaps(finding: Finding) -> tuple[Bar, ...]:
    """Chart a gap before and after like is compared with like."""
    own, base, after = finding.own, finding.base, value_of(finding.estimate)
    if not (own and base):
        return ()
    before = finding.figures.get("before", own.level - base.level)
    if finding.unit == "share" and "before" not in finding.figures:
        before /= base.level or nan
    if not isfinite(before):
        return ()

    def text(gap: float) -> str:
        sign = "+" if gap > 0 else "−"
        match finding.unit:
            case "ratio":
                return show(gap, "ratio")
            case "share":
                return sign + show(abs(gap), "percent")
            case "amount":
                return sign + amount(finding, abs(gap))
        return sign + points(gap)

    if finding.unit == "rate-difference" and finding.phrasing.adverse and not finding.step:
        before, after = -before, -after
    raw = "Raw ratio" if finding.unit == "ratio" else "Raw gap"
    return Bar(raw, before, text(before)), Bar("Like for like", after, text(after))
