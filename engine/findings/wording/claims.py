"""The clauses of a comparison, which its section and page 1 share."""

import numpy as np

from engine.core.findings import Finding, Observed
from engine.core.formats import Format, amount_style, people, points, share_of, show
from engine.findings.wording.names import amount, who
from engine.findings.wording.templates import value_of

_STYLES: dict[str, Format] = {
    "ratio": "ratio",
    "adverse-ratio": "ratio",
    "rate-difference": "points",
    "share": "percent",
}


def style_of(finding: Finding) -> Format:
    level = finding.base.level if finding.base else value_of(finding.estimate)
    return _STYLES.get(finding.unit) or amount_style(np.array([level]))


def is_amount(finding: Finding) -> bool:
    return finding.unit in ("amount", "share")


def _is_decision(finding: Finding) -> bool:
    words, terms = finding.phrasing, finding.terms
    if is_amount(finding):
        return terms.outcome == words.amount
    return terms.verb == words.favourable and not (finding.step or "measure" in finding.figures)


def _is_adverse(finding: Finding) -> bool:
    return finding.unit == "adverse-ratio" or (finding.phrasing.adverse and _is_decision(finding))


def is_told_adversely(finding: Finding, other: Observed) -> bool:
    """Whether a gap is told by the rate of the unfavourable outcome."""
    return not is_amount(finding) and _is_adverse(finding) and other.level < 1


def _verb(finding: Finding, *, adverse: bool) -> str:
    if not adverse:
        return finding.terms.verb
    return "failed" if finding.step else finding.phrasing.unfavourable


def in_basis_points(finding: Finding) -> bool:
    percent = finding.phrasing.percent and _is_decision(finding)
    return is_amount(finding) and bool(percent or finding.figures.get("basis_points"))


def _had(finding: Finding, gap: float, share: float | None) -> str:
    """Word a gap in an amount, as "are paid 5.3% less"."""
    verb = finding.phrasing.amount_verb if _is_decision(finding) else ""
    by = amount(finding, abs(gap)) if share is None else show(abs(share), "percent")
    if in_basis_points(finding):
        by = f"{abs(gap) * 100:,.0f} basis points"
    if verb:
        return f"{verb} {by} {'more' if gap > 0 else 'less'}"
    return f"had {finding.terms.outcome} {by} {'higher' if gap > 0 else 'lower'}"


def claim(finding: Finding, other: Observed, at: str = "", theirs: str = "") -> str:
    """Set the group against `other` as they stand. `at` follows the verb."""
    own = finding.own
    assert own
    ours, theirs = who(finding, own.group or finding.group), theirs or who(finding, other.group)
    if is_amount(finding):
        gap = own.level - other.level
        had = _had(finding, gap, gap / other.level if other.level > 0 else None)
        return f"{ours} {had} than {theirs} on average"
    adverse = is_told_adversely(finding, other)
    did = _verb(finding, adverse=adverse) + at
    if adverse:
        times = (1 - own.level) / (1 - other.level)
        often = show(times, "tenths" if abs(times - 1) >= 0.2 else "hundredths")
        return f"{ours} {did} {often.removesuffix('.0')} times as often as {theirs}"
    if not other.level:
        return f"{ours} {did}, against none of the {theirs}"
    return f"{ours} {did} at {share_of(own.level / other.level)} of the rate of {theirs}"


def adjusted_claim(finding: Finding, theirs: str = "", at: str = "") -> str:
    """Word a like-for-like estimate against the reference, or against `theirs`."""
    gap, base = value_of(finding.estimate), finding.base
    ours, theirs = who(finding, finding.group), theirs or who(finding, finding.reference)
    if finding.unit == "ratio":
        return f"{ours} {finding.terms.verb}{at} at {share_of(gap)} of the rate of {theirs}"
    if finding.unit == "share":
        return f"{ours} {_had(finding, finding.figures.get('each') or gap, gap)} than {theirs}"
    if finding.unit == "amount":
        share = gap / base.level if base and base.level > 0 else None
        return f"{ours} {_had(finding, gap, share)} than {theirs}"
    adverse = _is_adverse(finding)
    more = "more" if (gap > 0) != adverse else "less"
    return f"{ours} {_verb(finding, adverse=adverse)}{at} {points(gap)} {more} often than {theirs}"


def level(finding: Finding, side: Observed, other: Observed) -> float:
    """Give the rate or mean by which the comparison with `other` is told."""
    return 1 - side.level if is_told_adversely(finding, other) else side.level


def counts(finding: Finding, other: Observed) -> str:
    """Word both sides' figures, as "84 of 218 against 374 of 520"."""
    own = finding.own
    assert own
    if is_amount(finding):
        return " against ".join(amount(finding, x.level, other.level) for x in (own, other))
    adverse = is_told_adversely(finding, other)
    said = " against ".join(
        show(level(finding, x, other), "percent")
        if x.favourable is None or x.n is None
        else f"{x.n - x.favourable if adverse else x.favourable:,.0f} of {x.n:,.0f}"
        for x in (own, other)
    )
    if own.persons is None or other.persons is None:
        return said
    rows = "" if own.favourable is None else " rows"
    return f"{said}{rows}, from {own.persons:,.0f} and {people(other.persons)}"


def shortfall(finding: Finding) -> str:
    """Size a gap in people or in money; empty if it has no such size."""
    total, each, period = finding.shortfall, finding.figures.get("each"), finding.phrasing.period
    if each and in_basis_points(finding):
        return f"{abs(each) * 100:,.0f} basis points {'more' if each > 0 else 'less'} each"
    if each:
        more = "more" if each > 0 else "less"
        said = " ".join(filter(None, (amount(finding, abs(each)), more, period, "on average")))
        # A sum of hourly rates is no sum of money.
        if total and total >= 1 and period != "an hour":
            said += f", or about {amount(finding, float(f'{total:.2g}'), 1000)} in all"
            if (own := finding.own) and own.persons and own.n and own.n > own.persons:
                said += f", over their {own.n:,.0f} rows"
        return said
    if is_amount(finding) or not total or abs(total) < 1.5:
        return ""
    adverse = _is_adverse(finding)
    did = _verb(finding, adverse=adverse)
    did = did.removeprefix("were ") if did.startswith("were ") else f"who {did}"
    return f"about {abs(total):,.0f} {'more' if adverse == (total > 0) else 'fewer'} {did}"
