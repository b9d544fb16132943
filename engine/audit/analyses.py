"""Every analysis, in the order it runs and is shown."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from engine.audit import follow_up
from engine.core.sections import Section, View
from engine.core.work import Progress
from engine.findings.data import analysis as data
from engine.findings.groups import (
    adjusted,
    amounts,
    basis,
    change,
    classes,
    cutoff,
    error_rates,
    estimates,
    funnel,
    gap_map,
    layoff_lists,
    owbpa,
    pay,
    pay_categories,
    rates,
    representation,
    scores,
    trend,
    within,
)
from engine.findings.groups.lending import overrides, pricing, underwriting
from engine.findings.individuals import analyses as individuals
from engine.findings.individuals import matched_files, subgroups
from engine.findings.proxies import analysis as proxies
from engine.findings.tradeoffs import analysis as tradeoffs
from engine.findings.tradeoffs import challengers, raises, weightings


@dataclass(frozen=True)
class Analysis:
    """One step of an audit. It is run again only when a setting that it read has changed."""

    title: str
    view: View
    run: Callable[..., Iterator[Section | Progress]]
    """Takes the context, then the flags that it `builds_on`. Yields nothing if the audit does not
    call for it, and raises InputError if it cannot run."""
    public: bool = False
    """It hides small cells when the report is public; other analyses are then left out."""
    builds_on: tuple[str, ...] = ()
    """Codes of earlier analyses' findings. It is also run again when their flags change."""
    monitors: bool = False
    """It runs only if there are earlier periods, which it gets counted under these settings."""
    reviews: bool = False
    """It takes all earlier sections, in place of flags."""
    aside: bool = False
    """It needs no earlier results, and runs on a second thread while the others are found."""
    late: bool = False
    """It is slow and raises no flag, so the rest of the Summary is shown before it."""


ANALYSES: tuple[Analysis, ...] = (
    Analysis("Over the periods", View.GROUPS, change.run, monitors=True),
    Analysis("Underwriting", View.GROUPS, underwriting.run),
    Analysis("Pricing", View.GROUPS, pricing.run),
    Analysis("Group rates", View.GROUPS, rates.run, public=True),
    Analysis("The pay gap", View.GROUPS, pay.run, public=True),
    Analysis("Pay by category", View.GROUPS, pay_categories.run),
    Analysis("Classes", View.GROUPS, classes.run, public=True),
    Analysis("Amounts", View.GROUPS, amounts.run, public=True),
    Analysis("Where the gaps are", View.GROUPS, gap_map.run),
    Analysis("Tracing the gaps", View.GROUPS, gap_map.by_factor),
    Analysis("The gap within strata", View.GROUPS, within.run, public=True),
    Analysis("The adjusted gap", View.GROUPS, adjusted.run),
    Analysis("Overrides", View.GROUPS, overrides.run),
    Analysis("Step by step", View.GROUPS, funnel.run),
    Analysis("The gap over time", View.GROUPS, trend.run),
    Analysis("Error rates", View.GROUPS, error_rates.run),
    Analysis("The score", View.GROUPS, scores.run),
    Analysis("A trial cut-off", View.GROUPS, cutoff.run),
    Analysis("Who is in the data", View.GROUPS, representation.run),
    Analysis("Estimating race", View.GROUPS, estimates.run),
    Analysis("Versions of the list", View.GROUPS, layoff_lists.run),
    Analysis("The disclosure of ages", View.GROUPS, owbpa.run),
    Analysis("The rules", View.GROUPS, basis.run, public=True),
    Analysis("Matched files", View.INDIVIDUALS, matched_files.run),
    Analysis("Similar people", View.INDIVIDUALS, individuals.similar_people, aside=True),
    Analysis("Hidden subgroups", View.INDIVIDUALS, subgroups.run, aside=True),
    Analysis("Further measures", View.INDIVIDUALS, individuals.checks, late=True),
    Analysis("Proxies", View.PROXIES, proxies.run, aside=True),
    Analysis("Conflict between the two kinds", View.PROXIES, proxies.conflicts, late=True),
    Analysis("New and continuing flags", View.GROUPS, follow_up.run, monitors=True, reviews=True),
    Analysis(
        "The cost to close the pay gap", View.TRADEOFFS, raises.run, builds_on=raises.BUILDS_ON
    ),
    Analysis("Other scores", View.TRADEOFFS, challengers.run),
    Analysis("Other weightings", View.TRADEOFFS, weightings.run),
    Analysis("Repairs", View.TRADEOFFS, tradeoffs.run, aside=True, late=True),
    Analysis("The data", View.DATA, data.run, public=True),
)
