"""What is left of a result when the input fails."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.result import Estimate, Result, State


def without_3d(result: Result, reason: str) -> Result:
    return replace(
        result, position=None, size=None, position_sigma=None, estimate=None, reason=reason
    )


def unseen(last: Result, seconds: float, max_speed: float, reason: str) -> Result:
    if last.state is State.IDLE:
        return last
    estimate = last.estimate and _aged(last.estimate, seconds, max_speed)
    named = Result(State.LOST, track_id=last.track_id, class_id=last.class_id)
    return replace(
        named,
        reason=reason,
        estimate=estimate,
        awaits_confirmation=last.awaits_confirmation,
        head=last.head and last.head.unseen(),
    )


def _aged(estimate: Estimate, seconds: float, max_speed: float) -> Estimate:
    """Where it was, with no velocity, and in bounds that have grown by what it could have run."""
    reach = max_speed * seconds
    variances = np.repeat([reach**2, max_speed**2], 3) / 3  # uniform within ± each
    return replace(
        estimate,
        velocity=(0.0, 0.0, 0.0),
        covariance=estimate.covariance + np.diag(variances),
        unseen=estimate.unseen + seconds,
        lower=tuple(np.subtract(estimate.lower, reach).tolist()),
        upper=tuple(np.add(estimate.upper, reach).tolist()),
    )
