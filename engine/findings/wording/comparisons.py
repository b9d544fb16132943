"""Sentences that set a group against a reference or against its peers."""

import numpy as np

from engine.core.estimate import Estimate
from engine.core.findings import Finding, Observed, Verdict
from engine.core.formats import Format, people, share_of, show
from engine.findings.wording.claims import (
    adjusted_claim,
    claim,
    counts,
    is_told_adversely,
    shortfall,
    style_of,
)
from engine.findings.wording.names import who
from engine.findings.wording.templates import LEAKY, UNLIKELY, fill, value_of

_FATES = {
    "narrows-remains": "narrows but remains",
    "vanishes": "all but vanishes",
    "steady": "is about as wide",
}
_PAY = {"an hour": "hourly pay"}
_DOUBTS = {
    "model": "but matching people with their nearest peers gives another answer",
    "blanks": "but only among the people who have no blanks",
}
_EXPLANATIONS = {
    "unexplained": " Differences in {named} do not explain it.",
    "narrowed": " Allowing for {named} narrows it, but a gap remains.",
    "steady": " Allowing for {named} hardly narrows it.",
    "unclear": " It is uncertain whether differences in {named} explain it.",
    "explained": " Differences in {named} account for it: what is left could be chance.",
    "elsewhere": " What the factors do not explain is confined to the places listed apart.",
}


def general(finding: Finding) -> str:
    """Word any comparison of a group with a reference: the figures, then how sure they are."""
    base, rival, figures = finding.base, finding.rival, finding.figures
    if finding.code == "pooled-gap":
        return _cell(finding)
    opening = fill(finding, "{by}", ", in {place}")
    if finding.code == "pay-gap":
        text = _pay_gap(finding)
    elif base is None or finding.own is None:
        gap = show(finding.estimate, style_of(finding))
        name = "ratio of {group} to" if finding.unit == "ratio" else "gap between {group} and"
        text = f"{opening}, the {fill(finding, name + ' {reference}')} is {gap}"
        text += " points." if finding.unit == "rate-difference" else "."
    elif rival and figures.get("tiny_reference"):
        text = (
            f"{opening}, {_contrast(finding, rival)}. The highest rate rests on "
            f"{people(base.persons or base.n or 0)} ({base.group}); against that, the table's "
            f"ratio is {share_of(finding.own.level / base.level)}."
        )
    else:
        text = f"{opening}, {_contrast(finding, base)}."
        text += f" The flag rests on another group: {_contrast(finding, rival)}." if rival else ""
    return (
        text
        + (_shortfall(finding) if finding.flagged and finding.code == "gap" and not rival else "")
        + _sureness(finding)
        + _explanation(finding)
        + fill(
            finding,
            " Also flagged: {others}.",
            " An independent auditor may exclude a category under {excludable:.0%}.",
        )
    )


def _explanation(finding: Finding) -> str:
    """Tell what becomes of a raw gap when like is compared with like."""
    figures = finding.figures
    if figures.get("leaky"):
        return " " + fill(finding, LEAKY)
    if figures.get("carried"):
        return " " + _carried(finding)
    if explanation := figures.get("explanation"):
        factors = figures["factors"]
        named = factors if 0 < len(factors) < 4 else "the factors"
        return fill(finding.having(named=named), _EXPLANATIONS[explanation])
    return fill(
        _with_fate(finding),
        " Within the same {strata}, the gap {fate}.",
        "{fate_unknown} Within the same {strata}, there are too few to tell whether it remains.",
        "{fate_by_chance} What is left could be chance.",
    )


def _carried(finding: Finding) -> str:
    where = "{carriers}" if finding.figures["carriers"] else "some of them"
    return fill(finding, f"By {{strata}}, this gap comes from {where}.")


def _with_fate(finding: Finding) -> Finding:
    fate = finding.figures.get("fate", "")
    return finding.having(fate=_FATES.get(fate, fate))


def _sureness(finding: Finding) -> str:
    size = finding.figures.get("size")
    if finding.flagged and size:
        joint = "and" if size == "large" else "but"
        return f" The gap is {size}, {joint} chance is an unlikely explanation."
    if finding.flagged:
        return f" {UNLIKELY}"
    if finding.verdict is Verdict.NO_FLAG:
        return " That is not flagged."
    return fill(
        finding,
        " That could be chance",
        "{too_few}: there are too few to tell",
        "{outnumbering}: the reference is too small to tell",
        ".",
    )


def _contrast(finding: Finding, other: Observed) -> str:
    own, also = finding.own, ""
    assert own
    line = finding.figures.get("line") or 0
    if is_told_adversely(finding, other) and own.level < other.level * line:
        also = f", and {finding.terms.verb} at {share_of(own.level / other.level)} of their rate"
    return f"{claim(finding, other)} ({counts(finding, other)}){also}"


def _cell(finding: Finding) -> str:
    """Word the like-for-like gap of one place or step, or of the small places together."""
    gap, figures = value_of(finding.estimate), finding.figures
    opening = fill(
        finding, "{by}", ", in {place}", ", over the {pooled_places:count} smallest by {places}"
    )
    if np.isnan(gap):
        return f"{opening}, no like-for-like gap can be estimated for {finding.group}."
    factors = figures["factors"]
    same = fill(finding, " with the same {factors}") if 0 < len(factors) < 4 else ", like for like"
    lacking = _shortfall(finding) if finding.flagged else ""
    return f"{opening}, {adjusted_claim(finding)}{same}.{lacking}{_sureness(finding)}"


def _pay_gap(finding: Finding) -> str:
    mean, median = (
        f"{show(abs(gap), 'percent')} {'below' if gap > 0 else 'above'}" if gap else "the same as"
        for gap in (value_of(finding.estimate), finding.figures["median_gap"])
    )
    pay = _PAY.get(finding.phrasing.period, finding.terms.outcome)
    return f"Women's mean {pay} is {mean} men's, and their median is {median} men's."


def like_for_like(finding: Finding) -> str:
    """Word what becomes of a gap within strata, or after allowing for factors."""
    if finding.place or finding.step:
        return _cell(finding)
    figures, fate = finding.figures, _with_fate(finding).figures["fate"]
    factors = figures.get("factors", [])
    opening = fill(
        finding,
        "{overturns}{pooled}Pooling misleads. ",
        "{by}",
        ", within the same {strata}",
        f", after allowing for {len(factors)} factors"
        if len(factors) > 2
        else ", after allowing for {factors}",
        "{regressed}, by regression on the probabilities",
    )
    if figures["undefined"]:
        why = "the factors give the group away, or a group is too small"
        if figures.get("incomplete"):
            why = "too few people have a value in every factor"
        elif "strata" in figures:
            why = f"the groups do not meet in any {figures['strata']} where outcomes differ"
        return f"{opening}, no gap can be estimated: {why}."
    ours, theirs = (who(finding, x) for x in (finding.group, finding.reference))
    between = f"{opening}, the gap between {ours} and {theirs}"
    if finding.estimate is not None:
        moves = f": it {_movement(finding, finding.estimate)}"
    else:
        moves = f": {theirs if figures['ahead'] else ours} fare worse" if finding.flagged else ""
    if doubt := figures.get("doubt"):
        return f"{between} depends on the {doubt}{moves}, {_DOUBTS[doubt]}. It is not flagged."
    if finding.flagged and figures.get("carried"):
        return f"{between} is uneven{moves.replace(':', ': on average', 1)}. {_carried(finding)}"
    if finding.flagged:
        uneven = fill(finding, " It is not the same in every {uneven}.")
        return f"{between} {fate}{moves}.{_shortfall(finding)} {UNLIKELY}{uneven}"
    if job := figures.get("uneven"):
        return f"{between} is not the same in every {job}. On average{moves[1:]}."
    if figures["fate"] == "steady":
        return f"{between} {fate}{moves}. Taken alone, this comparison is not flagged."
    if finding.verdict is Verdict.CANNOT_TELL:
        return f"{between} is uncertain{moves}. There are too few to tell whether it remains."
    if fate:
        return f"{between} {fate}{moves}. What is left could be chance."
    return f"{between} is not flagged{moves}."


def _shortfall(finding: Finding) -> str:
    return f" That is {size}." if (size := shortfall(finding)) else ""


def _movement(finding: Finding, after: Estimate | float) -> str:
    """Tell a gap before and after. An amount's is a share of the reference's mean."""
    before, style = finding.figures["before"], style_of(finding)
    if finding.unit == "amount" and finding.base and (mean := finding.base.level) > 0:
        before, style = before / mean, "percent"
        if isinstance(after, Estimate):
            after = Estimate(after.value / mean, after.low / mean, after.high / mean)
        else:
            after /= mean
    unit = {"ratio": "a ratio of {}", "points": "{} points"}.get(style, "{}")
    was, now = show(before, style), show(after, style)
    if was == show(value_of(after), style):
        return f"stays at {unit.format(now)}"
    return f"goes from {unit.format(was)} to {now}"


def similar_people(finding: Finding) -> str:
    """Word a group's gap to its matched peers."""
    text = fill(
        finding.having(claim=adjusted_claim(finding, f"similar {finding.phrasing.people}")),
        "{by}, {claim}",
        " with the same {exact}",
        " in other groups.",
    )
    if finding.figures.get("doubt"):
        return f"{text} A model of the same factors disagrees, so the answer depends on the model."
    if finding.figures.get("coarse"):
        return f"{text} Matching is too coarse to be sure, but the like-for-like model flags them."
    if finding.flagged:
        return f"{text} Neither their factors nor chance is a likely explanation."
    return text + _sureness(finding)


def subgroup(finding: Finding) -> str:
    """Word a pocket in which a group did worse than the others there."""
    assert finding.own and finding.base
    style: Format = style_of(finding) if finding.unit == "amount" else "percent"
    own, others = (show(side.level, style) for side in (finding.own, finding.base))
    return fill(
        finding.having(level=own, others_level=others, size=people(finding.own.n or 0)),
        "Where {conditions}, {who} ({size}) ",
        "had a mean {outcome} of {level}" if style != "percent" else "{verb} {level} of the time",
        f", against {{others_level}} for others there. {UNLIKELY}",
        " Further pockets that stood out: {more}.",
    )
