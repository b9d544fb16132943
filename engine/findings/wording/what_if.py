"""Sentences on raises, and on other scores."""

from engine.core.findings import Finding
from engine.core.formats import in_currency, listed, people, show
from engine.findings.wording.templates import fill, value_of

PLANS = {"close-gaps": "Close the flagged gaps", "underpaid": "Raise all the underpaid"}
_UNPLANNED = "The gap where {unplanned} is not costed: fill in those blanks first."


def money(amount: float, currency: str) -> str:
    return in_currency(show(amount, "count"), currency)


def pay_plan(finding: Finding) -> str:
    """Word the chosen plan of raises, and then the other."""
    figures, cost = finding.figures, value_of(finding.estimate)
    currency, gaps, closing = figures["currency"], figures["gaps"], figures["plan"] == "close-gaps"
    own = (
        f"{money(cost, currency)} a year ({show(figures['of_payroll'], 'percent')} of the "
        f"payroll), in raises for {people(figures['raised'])}"
    )
    other = f"{money(figures['other_cost'], currency)} for {people(figures['other_raised'])}"
    underpaid = "Raising the underpaid of every group"
    if not gaps:
        said = fill(finding, _UNPLANNED)
        said = said or "No like-for-like gap is flagged, so no raises are planned by group."
        if closing and cost:
            said += f" Your own overrides cost {own}."
        return f"{said} {underpaid} would cost {other if closing else own}."

    def size(key: str) -> str:
        return show(max(-figures[key], 0), "percent")

    which = "the gap" if len(gaps) == 1 else "the widest gap"
    named = f"like-for-like pay gap{'s' if len(gaps) > 1 else ''} ({listed(gaps, most=4)})"
    reads = "reads each person's group, so it is for counsel to approve"
    if closing:
        said = f"{'Closing' if figures['closed'] else 'Narrowing'} the {named} costs {own}."
        then = f"This plan {reads}. {underpaid} instead costs {other}"
    else:
        said = f"{underpaid} costs {own}."
        then = f"A plan aimed at the {named} {reads}; it costs {other}"
    said += f" That takes {which} from {size('before')} to {size('left')}, and cuts no one's pay."
    said += fill(finding, f" {_UNPLANNED}")
    if figures["over_budget"]:
        said += " Your overrides alone are over the budget."
    elif figures["needed"]:
        said += f" With no budget, the plan would cost {money(figures['needed'], currency)}."
    return f"{said} {then}, and leaves {size('other_left')}."


def pay_plan_in_brief(finding: Finding) -> str:
    figures = finding.figures
    if not figures["gaps"]:
        return fill(finding, _UNPLANNED) or "No raises are planned by group."
    plan = "Closing" if figures["closed"] else "Narrowing"
    plan = f"{plan} the like-for-like gap{'s' if len(figures['gaps']) > 1 else ''}"
    plan = plan if figures["plan"] == "close-gaps" else "Raising all the underpaid"
    cost = money(value_of(finding.estimate), figures["currency"])
    return (
        f"{plan} costs {cost} a year ({show(figures['of_payroll'], 'percent')} of payroll), in "
        f"raises for the {people(figures['raised'])} furthest under their expected pay."
    ) + fill(finding, f" {_UNPLANNED}")


def challenger_in_brief(finding: Finding) -> str:
    return fill(
        finding,
        "Deciding by {score} would take the lowest ratio by {attribute} from {today:ratio} to "
        "{value:ratio}.",
    )


def weighting_in_brief(finding: Finding) -> str:
    return fill(
        finding,
        "Weighting {score} {better} would take the lowest ratio by {attribute} from {today:ratio} "
        "to {value:ratio}, and predict at least as well.",
    )


def challenger(finding: Finding) -> str:
    """Word what another score would have done, at today's number of selections."""
    return fill(
        finding,
        "{by}, deciding by {score} for as many people as today would take the lowest group's rate "
        "from {today:ratio} of the highest's to {value:ratio}.",
        " {swapped:count} would be swapped in, and as many out.",
        "{known} Of those selected, {worst:percent} would turn out well, against {well:percent} "
        "today.",
        "{bounded} Of those selected, {worst:percent} to {best:percent} would turn out well, "
        "against {well:percent} today: outcomes are unknown for {unknown:count} newly selected.",
        "{unproven} Whether it works as well cannot be told without later outcomes.",
    )


def weighting(finding: Finding) -> str:
    """Word the most even weighting of a score's parts that predicts as well as the one used."""
    return fill(
        finding,
        "{by}, {score} ({used}) selects the lowest group at {today:ratio} of the highest's rate.",
        " Its validity is {validity:hundredths}, going by {rating} for {rated:count} people.",
        " Weighted {better}, it would give {value:ratio}, and predict at least as well: "
        "validity changes by {change:hundredths}.",
        "{none_better} No weighting tried is more even and predicts as well.",
    )
