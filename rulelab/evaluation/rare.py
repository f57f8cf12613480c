"""A rare class is judged at the top of the ranking, since accuracy says little of it."""

import re
from functools import partial

from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.evaluation.class_measures import of_heads, precision_at, recall_at
from rulelab.evaluation.measures import Measure

#: Under a tenth, never predicting the class is over 90% right, and one decile could hold it all.
RARE = 0.1
TOPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, RARE)
_FEWEST_ROWS = 20  # at the top, unless a tenth has fewer
_FIGURES = {"PRECISION": precision_at, "RECALL": recall_at}


def positive_share(rows: Task) -> float:
    """By weight, and 0 without a positive class."""
    sizes, head = rows.target.sizes(rows.weights), rows.target.positive
    return 0 if head is None else float(sizes[head] / sizes.sum())


def top_share(rows: Task) -> float | None:
    """The smallest round share of the rows that could hold the positive class, if that is rare."""
    if not 0 < (share := round(positive_share(rows), 12)) < RARE:
        return None
    return next((top for top in TOPS if top >= max(share, _FEWEST_ROWS / rows.n_rows)), RARE)


def top_measures(share: float) -> list[Measure]:
    """Precision and recall in that share of the rows, named as in PRECISION@5%."""
    top = f"{100 * share:.6g}%"
    return [
        Measure(
            f"{name}@{top}",
            f"{name.lower()} in the top {top} of the rows (%)",
            of_heads(partial(figure, share)),
            digits=2,
            percent=True,
            ranks=True,
        )
        for name, figure in _FIGURES.items()
    ]


def top_measure_named(text: str) -> Measure:
    found = re.fullmatch(r"(PRECISION|RECALL)@(\d*\.?\d+)%", text.strip().upper())
    if not found or not 0 < float(found[2]) < 100:
        raise InputError(f"unknown metric {text!r}. Write it as PRECISION@5% or RECALL@0.5%")
    return top_measures(float(found[2]) / 100)[[*_FIGURES].index(found[1])]
