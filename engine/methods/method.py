"""What a repair method is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from engine.learning.build_problem import model_of
from engine.learning.fold import Fold, Setting
from engine.learning.problem import Problem
from engine.spec import Spec

Item = TypeVar("Item")


@dataclass(frozen=True)
class Method:
    """A repair method: its sweep of settings, and the problems that it suits."""

    name: str
    title: str
    description: str
    """What it does, in a sentence or two for someone who is no statistician."""
    sweep: Callable[[Fold], Iterator[Setting]]
    """Yields the same variants and levels in every fold, coarse ones first. Each variant starts
    with its model's baseline as level 0. Raises InputError if it cannot run."""
    group_aware: bool
    """Whether its rules may need a person's group when deciding. Each rule says if it does."""
    default: bool = False
    default_when: Callable[[Spec], bool] | None = None
    """Takes the place of `default` for a method that suits only some audits."""
    kinds: tuple[str, ...] = ("yes-no",)
    retrains: bool = True
    """Whether it fits a model. Beside the file's own score, its curve starts at such a model."""
    retrains_when: Callable[[Problem], bool] | None = None
    """When a method that could act on the file's own score is to take such a model instead."""
    from_decisions: bool = False
    """Whether it can act on the file's own decisions, with no score."""
    local: bool = False
    """It reads the audit beyond its problem, or leaves closures in its settings, so it cannot run
    in a worker process."""
    caution: str = ""
    """Said wherever one of its settings is chosen."""
    handicaps: tuple[tuple[str, float], ...] = ()
    """Variants that are chosen only if they beat the others by this much."""

    def usual(self, spec: Spec) -> bool:
        """Whether it is on the short list that runs unless the user picks methods."""
        if model_of(spec) == "decision":
            return self.from_decisions
        return self.default if self.default_when is None else self.default_when(spec)

    def needs_model(self, problem: Problem) -> bool:
        return self.retrains or bool(self.retrains_when and self.retrains_when(problem))

    def unsuited(self, problem: Problem) -> str:
        """Why it cannot run on this kind of problem, if it cannot."""
        if problem.kind not in self.kinds:
            outcome = {"yes-no": "yes/no decisions", "classes": "classes", "amount": "amounts"}
            return f"It is not defined for {outcome[problem.kind]}."
        if problem.model == "decision" and not self.from_decisions:
            return "It needs scores or a model, so it cannot act on decisions alone."
        if self.retrains and not problem.features:
            return "It needs a model to retrain, and so factors."
        return ""


ANY_OUTCOME = ("yes-no", "classes", "amount")


def coarse_first(items: Sequence[Item]) -> list[Item]:
    """The ends, then the middle, then the middles of the halves, and so on."""
    order, spans = list(dict.fromkeys([0, len(items) - 1])), [(0, len(items) - 1)]
    for low, high in spans:
        if high - low > 1:
            middle = (low + high) // 2
            order.append(middle)
            spans += [(low, middle), (middle, high)]
    return [items[at] for at in order] if items else []


def levels(steps: int = 20) -> list[float]:
    """Even steps up to 1, coarse ones first, without level 0."""
    return coarse_first([step / steps for step in range(steps + 1)])[1:]
