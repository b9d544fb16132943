"""The wording of findings about several periods."""

from engine.core.findings import Finding
from engine.findings.wording.names import who
from engine.findings.wording.templates import fill

_CHANGE = (
    "{moved}The gap between {ours} and {theirs}",
    '{moved} in the class "{of_class}"',
    " has {movement}.",
    "{steady}By {subject}, no change over {periods} periods is more than chance could explain. "
    "The nearest is for {ours}, against {theirs}.",
    " The ratio of their rates went from {ratio_before:ratio} in {before} to {ratio_now:ratio} in "
    "{after}",
    " The gap in means went from {gap_before:number} in {before} to {gap_now:number} in {after}",
    "; like for like, the gap went from {rate_before:points} points to {rate_now:points}",
    "; like for like, from {log_before:percent} to {log_now:percent}",
    "; like for like, from {units_before:number} to {units_now:number}",
    "{measured}.",
    "{by_factors} The factors account for most of the change, so it raises no alert.",
    "{recovered} The latest period is back where the gap was, so it raises no alert.",
    "{flagged} Unlikely to be chance, even allowing for a look every period.",
    " Also widened: {others}.",
    "{caveats} Not every period could be used in full.",
)


def change(finding: Finding) -> str:
    ours, theirs = (who(finding, x) for x in (finding.group, finding.reference))
    return fill(finding.having(ours=ours, theirs=theirs), *_CHANGE)


def too_few(finding: Finding) -> str:
    return fill(finding, "By {subject}, too few groups are in two periods or more to compare.")


def topic(finding: Finding) -> str:
    """Name a flag in a few words, from what is kept of it."""
    return fill(
        finding.having(
            what=finding.figures["topic"].replace("-", " "),
            theirs=finding.group and who(finding, finding.group),
            of_all=not finding.group,
        ),
        "{what}",
        " for {theirs}",
        "{of_all} by {attribute}",
        " in {place}",
        ' at the step "{step}"',
        " ({outcome})",
    )


def gone(finding: Finding) -> str:
    return fill(
        finding.having(named=topic(finding)),
        "Gone since {last}: the flag on the {named}. That alone does not show that it has closed.",
    )
