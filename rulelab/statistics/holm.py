"""Holm's (1979) step-down correction for several tests."""

from collections.abc import Sequence

import numpy as np


def holm(
    p_values: Sequence[float | None], weights: Sequence[float] | None = None
) -> list[float | None]:
    """The adjusted p-values, in the order given. None is no test, and does not count.

    `weights` that add up to less than 1 leave the rest of the error rate unspent.
    """
    shares = [1.0] * len(p_values) if weights is None else weights
    ranked = sorted((p / shares[at], at) for at, p in enumerate(p_values) if p is not None)
    remaining = np.cumsum([shares[at] for _, at in reversed(ranked)])[::-1].clip(1)
    adjusted, highest = list(p_values), 0.0
    for (p, at), left in zip(ranked, remaining.tolist(), strict=True):
        adjusted[at] = highest = max(highest, min(1.0, left * p))
    return adjusted
