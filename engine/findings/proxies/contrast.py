"""One protected column's groups, and how their features differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.context.groupings import Grouping
from engine.core.arrays import Floats, divide
from engine.core.formats import show
from engine.core.sections import Axis, Chart, Series
from engine.data.columns import Categories, Column
from engine.findings.shared.peer_context import PeerContext
from engine.measures.parity import best, large_enough
from engine.measures.proxies.wasserstein import Distance, distances
from engine.measures.space import in_order
from engine.measures.surrogate.cross_fitting import SurrogateModels
from engine.measures.surrogate.targets import Target

MOST_BARS = 12


@dataclass(frozen=True, eq=False)
class Contrast:
    cohort: PeerContext
    grouping: Grouping

    @property
    def attribute(self) -> Categories:
        return self.grouping.column

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(in_order(c, self.cohort.spec.similarity) for c in self.cohort.features)

    @cached_property
    def models(self) -> SurrogateModels:
        return self.cohort.surrogates(self.cohort.features, "features")

    @cached_property
    def sizeable(self) -> list[int]:
        counts = self.attribute.counts()
        large = large_enough(counts)
        return np.flatnonzero(large if large.sum() > 1 else counts).tolist()

    def _means(self, target: Target) -> Floats:
        weights = self.cohort.population.weights
        weighted = target.values if weights is None else target.values * weights
        return divide(self.attribute.counts(weighted), self.attribute.counts(weights)).round(12)

    @cached_property
    def target(self) -> Target:
        """The decision or, of classes, the one in which the groups differ most."""
        return max(
            self.cohort.targets,
            key=lambda t: np.ptp(np.nan_to_num(self._means(t)[self.sizeable or [0]])).round(9),
        )

    @cached_property
    def pair(self) -> tuple[int, int] | None:
        """The sizeable group that did worst, and the reference."""
        if len(self.sizeable) < 2:
            return None
        means, counts = self._means(self.target), self.attribute.counts()
        audit = self.cohort.audit
        grouping = next(x for x in audit.singles if x.name == self.grouping.name)
        reference = audit.reference_of(grouping, self.target.label)
        others = np.isin(np.arange(len(counts)), [g for g in self.sizeable if g != reference])
        return best(-means, counts, others), reference

    @cached_property
    def distances(self) -> dict[str, dict[int, Distance | None]]:
        """By feature, each sizeable group's distance from the reference."""
        if self.pair is None:
            return {}
        group, reference = self.pair
        groups = sorted({group, *self.sizeable} - {reference})
        codes, population = self.attribute.codes, self.cohort.population

        def of(column: Column) -> dict[int, Distance | None]:
            found = distances(column, codes, groups, reference, population.weights)
            return dict(zip(groups, found, strict=True))

        return population.memo.once(
            f"distances {self.grouping.name}",
            (self.models, self.attribute, tuple(groups), reference),
            lambda: {column.name: of(column) for column in self.columns},
        )


def bar_chart(
    title: str,
    axis: Axis,
    names: Sequence[str],
    bars: Mapping[str, Sequence[float]],
    spare: int = -1,
    printed: bool = True,
) -> Chart:
    """Each entry of `bars` has a value for each name. The second takes the `spare` colour."""
    series = tuple(
        Series(
            name=label,
            x=values,
            y=range(len(names)),
            mark="bars",
            colour=spare if at else -1,
            tips=[
                f"{name}: {show(value, axis.style)}"
                for name, value in zip(names, values, strict=True)
            ],
        )
        for at, (label, values) in enumerate(bars.items())
    )
    told = "; ".join(series[0].tips)
    return Chart(
        title,
        axis,
        Axis(categories=tuple(names)),
        series,
        guides=(),
        description=told,
        printed=printed,
    )
