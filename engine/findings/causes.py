"""Merging the evidence for one cause into one finding, led by its most specific true statement.

A cause belongs to one group. Its evidence lies at sites: a place and a step, either of which may
be empty. At each site a raw gap may be qualified by a like-for-like one.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from math import isfinite
from statistics import NormalDist
from typing import Literal

from engine.core.findings import Finding
from engine.data.groups import CROSSED
from engine.findings.wording.templates import value_of

RAW = ("gap", "score-gap", "within-gap")
LIKE_FOR_LIKE = ("adjusted-gap", "pooled-gap", "similar-people")
POCKET = "subgroup"
_CODES = (*RAW, *LIKE_FOR_LIKE, POCKET)
_MOST = 0.6
"""The share of a group's gap that a pocket must hold to be its cause."""

Who = tuple[str, str]
"""An attribute and a group."""
Explanation = Literal["", "unexplained", "narrowed", "steady", "unclear", "explained", "elsewhere"]
"""What the factors make of a raw gap. Empty if there are none. "narrowed": a smaller gap is left,
whose size is withheld. "steady": they hardly narrow it, though what is left is not flagged.
"elsewhere": all that they leave is in places listed apart."""


class Standing(IntEnum):
    """How far a gap stands once like is compared with like. The first is the most urgent."""

    STANDS = 0
    OPEN = 1
    EXPLAINED = 2


@dataclass(eq=False)
class Cause:
    """`lead` is a copy of `source` that also tells what the evidence adds."""

    lead: Finding
    source: Finding
    standing: Standing
    evidence: list[Finding] = field(default_factory=list)

    @property
    def order(self) -> tuple[Standing, float]:
        return self.standing, -weight(self.lead)

    def absorb(self, other: "Cause") -> None:
        self.evidence += [other.source, *other.evidence]


def affected(finding: Finding) -> float:
    """Size a gap as the decisions, or the total amount, by which the group is behind."""
    own, base, value = finding.own, finding.rival or finding.base, value_of(finding.estimate)
    if own is None or base is None or not own.n:
        return 0
    if finding.code in ("gap", "score-gap"):
        each = own.level - base.level
    else:
        each = {"ratio": (1 - value) * base.level, "share": value * base.level}.get(
            finding.unit, value
        )
    return abs(each) * own.n if isfinite(each) else 0


def weight(finding: Finding) -> float:
    """Discount the size of a gap by one standard error, as its adjusted p-value implies it."""
    p_value = finding.p_adjusted if finding.p_adjusted is not None else 0.05
    z = -NormalDist().inv_cdf(max(p_value, 1e-300) / 2) if p_value < 1 else 0
    return affected(finding) * (1 - 1 / max(z, 1))


class _Site:
    """One group's findings at one place and step."""

    def __init__(self, findings: Iterable[Finding], who: Who) -> None:
        def priority(x: Finding) -> tuple[object, ...]:
            foreign = (x.attribute, x.group) != who
            return not x.flagged, foreign, x.unit == "amount", _CODES.index(x.code)

        self.findings = sorted(findings, key=priority)
        self.carried = False
        """A place carries what the factors leave unexplained here."""

    @property
    def flagged(self) -> bool:
        return any(x.flagged for x in self.findings)

    def is_qualifier(self, finding: Finding) -> bool:
        """A gap within jobs qualifies a raw one, unless a model has allowed for more."""
        if finding.code != "within-gap":
            return finding.code in LIKE_FOR_LIKE
        job = [finding.figures.get("strata")]
        models = (x for x in self.findings if x.code == "adjusted-gap")
        return not self.carried and all(x.figures.get("factors") == job for x in models)

    @property
    def raw(self) -> Finding | None:
        return next((x for x in self.findings if not self.is_qualifier(x)), None)

    @property
    def qualifier(self) -> Finding | None:
        found = [x for x in self.findings if self.is_qualifier(x)]
        return min(found, key=lambda x: (not x.flagged, x.code == "similar-people"), default=None)

    @property
    def explanation(self) -> Explanation:
        if (found := self.qualifier) is None:
            return "elsewhere" if self.carried else ""
        if found.figures.get("fate") == "steady":
            return "steady"
        return "unexplained" if found.flagged else "explained" if found.neutral else "unclear"

    @property
    def standing(self) -> Standing:
        if self.explanation in ("explained", "elsewhere"):
            return Standing.EXPLAINED
        return Standing.OPEN if self.explanation == "unclear" else Standing.STANDS

    @property
    def scope(self) -> str:
        """Whether this place carries the gap or is worse than others, by its strongest test."""
        found = self.qualifier if self.explanation == "unexplained" else self.raw
        return str(found.figures.get("scope", "")) if found else ""

    def carries(self, *, raw: bool) -> bool:
        if raw and self.raw:
            return self.raw.figures.get("scope") == "carries"
        return self.scope == "carries" and self.standing is Standing.STANDS

    def cause(self) -> Cause:
        """Lead with counts if they tell the truth, and otherwise with the like-for-like gap."""
        raw, qualifier = self.raw, self.qualifier
        source, explanation = raw, self.explanation
        if qualifier and qualifier.flagged:
            fate, source = qualifier.figures.get("fate", "remains"), qualifier
            withheld = qualifier.estimate is None  # As in a public report.
            if raw and raw.flagged and raw.code == "gap":
                if fate == "remains" and (withheld or raw.unit != "amount"):
                    source = raw
                elif fate == "narrows-remains" and withheld:
                    source, explanation = raw, "narrowed"
        assert source is not None
        lead = source.but(headline=True).having(others=None)
        if source is raw and explanation:
            told = qualifier.figures if qualifier else {}
            factors = told.get("factors") or list(filter(None, [told.get("strata")]))
            lead = lead.having(explanation=explanation, factors=factors, leaky=told.get("leaky"))
            lead = lead.having(public=told.get("public"))
            if qualifier and qualifier.flagged:
                lead = lead.having(denial_odds=told.get("denial_odds"))
        return Cause(lead, source, self.standing, [x for x in self.findings if x is not source])


def causes(findings: Sequence[Finding]) -> list[Cause]:
    """Merge the flags on the outcome into causes, the most urgent first.

    Findings of other kinds, and those on groups with no flag, are in none of them.
    """
    about: dict[Who, list[Finding]] = defaultdict(list)
    comparisons = [x for x in findings if x.code in _CODES and x.group]
    mirrored, covered = _mirrored(comparisons), _covered(comparisons)
    for finding in comparisons:
        who = finding.attribute, finding.group
        if _is_ahead(finding):
            who = finding.attribute, finding.reference
        elif not (finding.place or finding.step):
            who = mirrored.get(who, who)
        about[covered.get(who, who)].append(finding)
    found = {who: _causes_of(who, own) for who, own in about.items() if any(x.flagged for x in own)}
    _merge_intersections(found, mirrored)
    told: dict[str, Cause] = {}
    ordered = []
    for cause in sorted((x for each in found.values() for x in each), key=lambda x: x.order):
        # What the factors explain is told once for each protected column.
        first = cause
        if cause.standing is Standing.EXPLAINED:
            first = told.setdefault(cause.lead.attribute, cause)
        if first is cause:
            ordered.append(cause)
            continue
        first.absorb(cause)
        others = {*(first.lead.figures.get("others") or ()), cause.lead.group} - {first.lead.group}
        first.lead = first.lead.having(others=sorted(others))
    return ordered


def _is_ahead(finding: Finding) -> bool:
    return finding.flagged and bool(finding.figures.get("ahead"))


def _mirrored(findings: Sequence[Finding]) -> dict[Who, Who]:
    """Map a group that is ahead like for like to its reference: Simpson's paradox is one cause."""
    behind = {(x.attribute, x.group) for x in findings if x.code == "adjusted-gap" and x.flagged}
    ahead = [x for x in findings if _is_ahead(x)]
    behind -= {(x.attribute, x.group) for x in ahead if x.code == "adjusted-gap"}
    pairs = {(x.attribute, x.group): (x.attribute, x.reference) for x in ahead}
    return {who: other for who, other in pairs.items() if who not in behind}


def _covered(findings: Sequence[Finding]) -> dict[Who, Who]:
    """Map bands of age to the widest flagged legal group that holds them."""
    flagged = [x for x in findings if x.flagged]
    flagged.sort(key=lambda x: len(x.figures.get("covers", ())))
    return {band: (x.attribute, x.group) for x in flagged for band in x.figures.get("covers", ())}


def _causes_of(who: Who, findings: list[Finding]) -> list[Cause]:
    at: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in (x for x in findings if x.code != POCKET):
        at[finding.place, finding.step].append(finding)
    sites = {key: _Site(each, who) for key, each in at.items()}
    located = _located(sites)
    found = {key: site.cause() for key, site in located.items()}
    for key in sorted((x for x in sites if not x[0]), key=lambda x: not x[1]):
        site = sites[key]
        for raw in (True, False):
            carriers = [
                found[place, step]
                for (place, step), other in located.items()
                if key[1] in ("", step) and other.carries(raw=raw)
            ]
            taken = [x for x in site.findings if carriers and (x.code in RAW) == raw]
            if taken:
                min(carriers, key=lambda x: x.order).evidence += taken
                site.findings = [x for x in site.findings if x not in taken]
                site.carried = not raw
        steps = (x.standing for (place, step), x in found.items() if step and not place)
        if site.flagged and (key[1] or all(x > site.standing for x in steps)):
            found[key] = site.cause()
    rest = [x for key, site in sites.items() if key not in found for x in site.findings]
    pockets = [x for x in findings if x.code == POCKET]
    if pockets and _is_own_cause(pockets[0], found):
        pocket = Cause(pockets[0].but(headline=True), pockets.pop(0), Standing.STANDS)
        figures, job = pocket.lead.figures, (pocket.lead.place, "")
        key = job if figures.get("holds_job") and job in found else ("", "")
        whole = None if figures.get("incomplete") else found.get(key)
        if whole and whole.standing is not Standing.EXPLAINED:
            pocket.absorb(found.pop(key))
        found[pocket.lead.place, POCKET] = pocket
    ordered = sorted(found.values(), key=lambda x: x.order)
    for finding in (*rest, *pockets):
        max(ordered, key=lambda x: _nearness(finding, x.lead)).evidence.append(finding)
    return ordered


def _located(sites: dict[tuple[str, str], _Site]) -> dict[tuple[str, str], _Site]:
    """Pick the places that are causes of their own, each at its step if one is flagged."""
    found = {}
    for (place, step), site in sites.items():
        if not (place and site.flagged):
            continue
        wider = (sites[x] for x in {("", step), ("", "")} if x in sites)
        part_of_one = any(x.flagged and x.standing <= site.standing for x in wider)
        worse = site.scope == "worse" and site.standing is Standing.STANDS
        if site.scope == "carries" or worse or not part_of_one:
            found[place, step] = site
    for (place, step), site in list(found.items()):
        if step and (whole := found.get((place, ""))) and site.standing <= whole.standing:
            del found[place, ""]
    if beside := traced_places(x for site in found.values() for x in site.findings):
        return {key: site for key, site in sites.items() if key[0] in beside and site.flagged}
    return found


def traced_places(findings: Iterable[Finding]) -> set[str]:
    """One group's flagged grades or sites, and the jobs that were set apart from them.

    Any other job shows a gap just by having people there.
    """
    traced = (x for x in findings if x.figures.get("traced"))
    return {place for x in traced for place in (x.place, *x.figures["apart"])}


def _is_own_cause(pocket: Finding, found: dict[tuple[str, str], Cause]) -> bool:
    if pocket.figures.get("incomplete"):
        return True  # People with a blank factor are in no other like-for-like gap.
    standing = {key: x for key, x in found.items() if x.standing is not Standing.EXPLAINED}
    if any(x.lead.figures.get("traced") for x in standing.values()):
        return False
    if any(key != ("", "") and pocket.place in ("", key[0]) for key in standing):
        return bool(pocket.figures.get("holds_job"))
    whole = standing.get(("", ""))
    return whole is None or affected(pocket) >= _MOST * affected(whole.lead)


def _nearness(finding: Finding, lead: Finding) -> tuple[bool, ...]:
    same_place, same_step = lead.place == finding.place, lead.step == finding.step
    alike = lead.flagged and lead.figures.get("explanation") not in ("explained", "elsewhere")
    wide = not lead.place, bool(lead.figures.get("traced"))
    return alike or finding.code in RAW, same_place, *wide, same_step


def _merge_intersections(found: dict[Who, list[Cause]], mirrored: dict[Who, Who]) -> None:
    """Put an intersection under a flagged part, unless it carries that part's whole gap.

    One with only raw figures also goes under a part whose gap reverses like for like.
    """
    for who, own in list(found.items()):
        if not (own and (lead := own[0].lead).parts):
            continue
        parts = zip(lead.parts, who[1].split(CROSSED), strict=False)
        carried = [
            x for y in (own[0].source, *own[0].evidence) for x in y.figures.get("carries", ())
        ]
        hosts = []
        untested = lead.code == "gap" and not lead.figures.get("explanation")
        for part in parts:
            host = mirrored.get(part, part) if untested else part
            for cause in list(found.get(host, ())):
                if host in carried and not (cause.lead.place or cause.lead.step):
                    own[0].standing = min(own[0].standing, cause.standing)
                    own[0].absorb(cause)
                    found[host].remove(cause)
                else:
                    hosts.append(cause)
        if hosts and not carried:
            for cause in found.pop(who):
                min(hosts, key=lambda x: x.order).absorb(cause)
