"""Quality functions: pure functions of counts, which may be weighted, scalars or arrays.

A rule covers `rows` of `total` rows; `correct` of those are among the `positives` of its class.
Equation numbers are those of Kavšek and Lavrač (2006).
"""

from typing import Any


def wracc(correct: Any, rows: Any, positives: Any, total: Any) -> Any:
    """Weighted relative accuracy, Eq. 2; Eq. 3 when all four counts are weighted."""
    return (correct * total - rows * positives) / total**2
