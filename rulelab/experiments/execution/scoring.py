"""Scores from what a cell keeps of its fit, so that another measure refits nothing."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext

from rulelab.data.target import Target
from rulelab.evaluation.prediction import Prediction
from rulelab.experiments.execution.cell import Cell, Summary
from rulelab.experiments.plugins.metric import Metric
from rulelab.experiments.plugins.seeds import drawing_apart


def score(cell: Cell, metric: Metric, said: Prediction[Target]) -> float | None:
    with nullcontext() if metric.is_built_in else drawing_apart(cell.seed):
        return metric.value(said)


def lacking(summary: Summary, cell: Cell) -> list[Metric]:
    """The cell's metrics that have no score yet, or one that was taken another way."""
    return [m for m in cell.metrics if summary.bases.get(m.name) != cell.basis(m)]


def with_scores(
    cell: Cell, said: Prediction[Target], summary: Summary, metrics: Collection[Metric]
) -> Summary:
    said, remarks = said.counted_by(cell.convention), dict(summary.remarks)
    with noting_warnings() as messages:
        scores = {
            metric.name: score(cell, metric, said) for metric in metrics if metric.is_built_in
        }
    for metric in metrics:
        if not metric.is_built_in:
            with noting_warnings() as remarks[metric.name]:
                scores[metric.name] = score(cell, metric, said)
    return summary._replace(
        scores=summary.scores | scores,
        bases={**summary.bases, **{metric.name: cell.basis(metric) for metric in metrics}},
        warnings=list(dict.fromkeys([*summary.warnings, *messages])),
        remarks=remarks,
    )


@contextmanager
def noting_warnings() -> Iterator[list[str]]:
    """The list is filled, with each message once, when the block ends."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield messages
    messages += dict.fromkeys(str(warning.message).strip() for warning in caught)
