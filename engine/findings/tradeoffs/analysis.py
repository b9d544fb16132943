"""Runs the trade-off study for each protected column, and words it as it goes."""

import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from engine.context.audit import AuditContext
from engine.core.errors import InputError
from engine.core.sections import Block, Section, Statement, View
from engine.core.work import Progress
from engine.findings.shared.refusal import not_computed
from engine.findings.tradeoffs import (
    advice,
    bound,
    process,
    search_record,
    setting,
    small_print,
    tables,
    words,
)
from engine.findings.tradeoffs.charts import Plots
from engine.findings.tradeoffs.extras import EXTRAS
from engine.findings.tradeoffs.swap_tables import swaps_file
from engine.findings.wording import worded
from engine.learning.build_problem import features_of
from engine.methods import METHODS, blind
from engine.study.runner import StudyResults, runner_of, studied
from engine.study.saving import rule_bytes
from engine.study.swaps import swaps_of
from engine.study.sweeps import each_of

FRAME = 0.3
"""Seconds between partial results, or more if wording them would take over 5% of the time."""


def run(context: AuditContext) -> Iterator[Section | Progress]:
    spec = context.spec
    if not spec.study.enabled or not (features_of(spec) or spec.scoring or spec.truth):
        return
    with ExitStack() as stack:
        studies = {
            attribute: stack.enter_context(closing(_study(context, attribute, at)))
            for at, attribute in enumerate(studied(context))
        }
        for events in studies.values():
            next(events)
        yield Progress("Trying repairs", handover=True)
        for at, (attribute, events) in enumerate(studies.items()):
            for event in events:
                if isinstance(event, Section):
                    yield replace(event, topic=attribute)
                else:
                    yield Progress(f"Trying repairs by {attribute}", (at + event) / len(studies))


def _study(context: AuditContext, attribute: str, at: int) -> Generator[Section | float]:
    """Yield once any workers have been set going; then the share done, and the sections."""
    study, due = context.spec.study, 0.0
    try:
        runner = runner_of(context, attribute)
        for step, done in enumerate(runner.run(study, live=context.live)):
            if step < 2 or not context.live:
                yield done
            elif (start := time.monotonic()) >= due:
                results = runner.results(study)
                waiting = Statement("Trying repairs. The curves firm up as more people are tested.")
                yield _main(attribute, (waiting, *Plots(results, None).against_gap()))
                yield done
                due = start + max(FRAME, 20 * (time.monotonic() - start))
        yield from _finished(runner.results(study), f"rules/attribute-{at + 1}" if at else "rules")
    except InputError as error:
        yield 0.0
        key, title = f"tradeoffs {attribute}", f"Repairs by {attribute}"
        yield not_computed(key=key, view=View.TRADEOFFS, title=title, cause=str(error))


def _main(attribute: str, blocks: tuple[Block, ...]) -> Section:
    title = f"What repairs would gain and cost, by {attribute}"
    return Section(f"tradeoffs {attribute}", View.TRADEOFFS, title, blocks)


def _finished(results: StudyResults, folder: str) -> Iterator[Section]:
    problem, name = results.problem, results.problem.attribute.name
    drill = partial(setting.in_full, results)
    plots, choices = Plots(results, drill), results.choices
    finding, limits = advice.recommendation(results), words.limits_of(results)
    points = [choice.point for choice in choices.values()]
    applied = each_of(problem, partial(swaps_of, problem), points)
    swaps = zip(choices, (point.setting.variant for point in points), applied, strict=True)

    # Where no repair is needed, most methods choose the baseline, which needs listing only once.
    listed = [c for c in choices.values() if c.point.setting.level or not c.meets]
    listed = list(dict.fromkeys([*(c for m, c in choices.items() if m not in METHODS), *listed]))

    def rule_file(method: str) -> str:
        return f"{folder}/{method}.json"

    by_method = tables.readable(
        results,
        f"Each method's best setting for {limits or 'the smallest gap'}",
        [choice.point for choice in listed],
        drill,
        [words.verdict(choice) for choice in listed],
    )
    blocks: tuple[Block, ...] = (
        worded(finding),
        *plots.against_gap(),
        *advice.comparison(results),
        replace(by_method, folded=True),
        *(
            Statement(f"{METHODS[method].title} did not run. {reason}", "note", folded=True)
            for method, reason in results.declined.items()
            if method in METHODS
        ),
        *small_print.notes(results),
        tables.every_setting(results),
        tables.chosen_settings(results, rule_file),
        swaps_file(name, swaps),
        *([search_record.everything(results)] if blind.METHOD.name in choices else []),
    )
    yield replace(
        _main(name, blocks),
        findings=(finding,),
        method=small_print.method(results),
        files={rule_file(m): partial(rule_bytes, problem, c.point) for m, c in choices.items()},
    )
    yield from filter(
        None, (bound.section(results), advice.how_to(results), process.section(results))
    )
    yield Section(
        key=f"levels {name}",
        view=View.TRADEOFFS,
        title=f"From no repair to full repair, by {name}",
        blocks=(
            Statement("How each figure moves as a repair is turned up."),
            *plots.against_level(),
        ),
        folded=True,
    )
    yield from filter(None, (extra(results) for extra in EXTRAS))
