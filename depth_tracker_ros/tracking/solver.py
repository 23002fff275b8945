"""From a matrix of odds to probabilities, where each row and each column is used at most once."""

from __future__ import annotations

from typing import Any

import numpy as np

SWEEPS = 6  # of belief propagation


def marginals(odds: Any) -> tuple[Any, Any]:
    """The probability of each pair (…, rows, columns), and of each row having no column.

    This is Williams and Lau's belief propagation (2014), which is exact where the pairs form no
    loop. `odds` is an array of NumPy, or of PyTorch while the odds are fitted.
    """
    offers = odds  # of each row for each column, as far as the other rows leave that available
    is_contested = odds.shape[-2] > 1 and ((odds > 0).sum(-2) > 1).any()
    for _ in range(SWEEPS if is_contested else 0):
        claims = odds / (1 + (offers.sum(-1)[..., None] - offers))
        offers = odds / (1 + (claims.sum(-2)[..., None, :] - claims))
    missed = 1 / (1 + offers.sum(-1))
    return offers * missed[..., None], missed


def assignment(scores: np.ndarray, least: np.ndarray | float = 0.0) -> dict[int, int]:
    """Rows by column: the best pairs first, of those that score over their row's `least`."""
    rows: dict[int, int] = {}
    likely = zip(*np.nonzero(scores > np.reshape(least, (-1, 1))), strict=True)
    for i, j in sorted(likely, key=lambda pair: -scores[pair]):
        if j not in rows and i not in rows.values():
            rows[int(j)] = int(i)
    return rows
