"""Newton's method for a convex loss of linear scores, as in every regression here."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats
from engine.core.once import once
from engine.core.work import checkpoint

BFGS_STEPS = 8
"""A quasi-Newton fit computes the Hessian afresh after this many updates."""
GRADIENTS_EACH = 1 / 12
"""Or, if more, after as many as cost the same: about this many for each coefficient."""


@dataclass(frozen=True, kw_only=True)
class Objective:
    """A convex loss. `gradient` and `loss` take the coefficients, then their scores."""

    scores: Callable[[Floats], Floats]
    """The linear predictor, from the coefficients."""
    gradient: Callable[[Floats, Floats], Floats]
    inverse_hessian: Callable[[Floats], Floats]
    """From the scores."""
    loss: Callable[[Floats, Floats], float] | None = None
    """Without it, the line search goes by the gradient alone, which saves a pass over the data."""


class Iterate:
    """An objective at some coefficients. Its loss and gradient are computed on first use."""

    def __init__(self, objective: Objective, coefficients: Floats) -> None:
        self.objective, self.coefficients = objective, coefficients
        self.scores = objective.scores(coefficients)

    @once
    def gradient(self) -> Floats:
        return self.objective.gradient(self.coefficients, self.scores)

    @once
    def loss(self) -> float:
        assert self.objective.loss is not None
        return self.objective.loss(self.coefficients, self.scores)


@dataclass(frozen=True, eq=False)
class NewtonResult:
    """Where Newton's method stopped."""

    coefficients: Floats
    """Those of `last` plus, if it converged, the final small step."""
    last: Iterate
    inverse_hessian: Floats
    converged: bool


def newton(
    start: Iterate,
    *,
    tolerance: float,
    relative: float = 0.0,
    steps: int = 60,
    inverse_hessian: Floats | None = None,
    quasi: bool = False,
) -> NewtonResult:
    """Minimise a convex objective by damped Newton steps.

    It stops once the squared Newton decrement is under `tolerance` plus `relative` times the loss.
    `inverse_hessian` is a warm start. With `quasi`, BFGS updates replace most Hessians.
    """
    point, objective, inverse = start, start.objective, inverse_hessian
    inverse = objective.inverse_hessian(point.scores) if inverse is None else inverse
    updates = max(BFGS_STEPS, int(GRADIENTS_EACH * len(inverse)))
    # Where a Hessian costs dozens of gradients, a cold start takes a second only near the end.
    approaching = quasi and inverse_hessian is None and updates > 3 * BFGS_STEPS
    warm = approaching or inverse_hessian is not None
    for count in range(1, steps + 1):
        checkpoint()
        step: Floats = -(inverse @ point.gradient)
        decrement = -float(point.gradient @ step)
        if decrement < tolerance + (relative and relative * point.loss):
            return NewtonResult(point.coefficients + step, point, inverse, converged=True)
        before, (point, step, decrement) = point, _line_search(point, step, decrement)
        if count == steps:
            break
        if approaching and decrement <= 1:
            inverse, approaching = objective.inverse_hessian(point.scores), False
        elif quasi and count % updates and (warm or decrement <= 1):
            inverse = bfgs_update(inverse, step, point.gradient - before.gradient)
        else:
            inverse = objective.inverse_hessian(point.scores)
    return NewtonResult(point.coefficients, point, inverse, converged=False)


def _line_search(point: Iterate, step: Floats, decrement: float) -> tuple[Iterate, Floats, float]:
    """Shorten a step until it lowers the loss: the new iterate, the step and its decrement."""
    for _ in range(60):
        checkpoint()
        trial, shrink = Iterate(point.objective, point.coefficients + step), 0.5
        if point.objective.loss:
            if trial.loss <= point.loss + 1e-12 * abs(point.loss):
                break
        else:
            # The loss is convex, so it has fallen unless the step went well past the lowest point.
            past = float(trial.gradient @ step)
            if past <= 0 or (
                past <= 0.3 * decrement and np.abs(trial.scores - point.scores).max() <= 1
            ):
                break
            shrink = min(max(decrement / (decrement + past), 0.1), 0.9)
        step, decrement = step * shrink, decrement * shrink
    return trial, step, decrement


def bfgs_update(inverse: Floats, step: Floats, change: Floats) -> Floats:
    """Update an inverse Hessian by BFGS, after a step that made this change in the gradient."""
    turned, along = inverse @ change, float(step @ change)
    if along <= 0:
        return inverse
    pair = np.array([step, (1 + turned @ change / along) / (2 * along) * step - turned / along])
    updated: Floats = pair.T @ pair[::-1].copy()
    updated += inverse
    return updated
