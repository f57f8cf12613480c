"""A prediction interval, from the residuals of rows that a card did not see."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rulelab.data.folds import Fold
from rulelab.data.splits import splitter_of
from rulelab.data.target import Target
from rulelab.data.task import Role, Task
from rulelab.errors import InputError
from rulelab.learners.scorecard.amounts import AmountCard
from rulelab.learners.scorecard.sample import Sample
from rulelab.progress import tracked
from rulelab.rules.profile import band_cuts
from rulelab.rules.readouts import COVERAGE, Amounts, Margins
from rulelab.statistics.variance import effective_size

_FOLDS = 3
# So many residuals give the coverage to half a point; and more rows teach a card little.
_ENOUGH, _MOST_ROWS = 3_000, 30_000
_ROWS_TO_A_BAND, _MOST_BANDS = 150, 5
_PILE = 10, 0.01  # rows, and their share, with the same extreme value


def unseen_margins(
    sample: Sample, fit: Callable[[Task[Target]], AmountCard], amounts: Amounts
) -> Margins:
    """Split conformal intervals (Lei and others 2018) within bands of the prediction, as errors
    often grow with it. Where no row can be held out, the interval spans all values."""
    task = sample.task.with_roles(weight=Role("weight", sample.weights.astype(float)))
    task = task.take(np.arange(0, task.n_rows, -(-task.n_rows // _MOST_ROWS)))
    if not (parts := [*_unseen(task, fit)]):
        whole = round(amounts.most - amounts.least, amounts.decimals)
        return Margins((), (whole,), (whole,))
    predicted, y, weights = map(np.concatenate, zip(*parts, strict=True))
    bands = int(np.clip(effective_size(weights) // _ROWS_TO_A_BAND, 1, _MOST_BANDS))
    cuts = band_cuts(np.sort(predicted), _ROWS_TO_A_BAND // 2, bands=bands)
    cuts = tuple(sorted({round(cut, amounts.decimals) for cut in cuts}))
    places, reaches = np.searchsorted(cuts, predicted), []
    for place, top in enumerate([*cuts, min(amounts.most, 2 * predicted.max() - amounts.least)]):
        own = places == place if (places == place).any() else places >= 0
        found = _reaches(predicted[own], y[own], weights[own], top, y.min())
        reaches.append([round(float(f"{reach:.3g}"), amounts.decimals) for reach in found])
    below, above = zip(*reaches, strict=True)
    return Margins(cuts, below, above)


def bounded(margins: Margins, y: np.ndarray, amounts: Amounts) -> Margins:
    """An interval ends where rows pile up, as ratings do at 1 and 5; and keeps to the side of 0
    that all rows are on."""
    rows, share = _PILE

    def end(value: float, limit: float, is_one_sided: bool) -> float | None:
        if np.count_nonzero(y == value) >= max(rows, share * len(y)):
            return limit
        return 0.0 if is_one_sided else None

    floor, ceiling = (
        end(y.min(), amounts.least, y.min() >= 0),
        end(y.max(), amounts.most, y.max() <= 0),
    )
    return replace(margins, floor=floor, ceiling=ceiling)


def _unseen(
    task: Task[Target], fit: Callable[[Task[Target]], AmountCard]
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray | None]]:
    """The predictions, the truth and the weights of each fold, the latest first."""
    tested = 0
    for fold in tracked(_folds(task)[::-1], "fold"):
        train, test = fold.sides(task)
        card, totals = fit(train), np.zeros(test.n_rows)
        for rule in card.rules:
            totals += rule.covers(test.table) * (rule.weight or 0)
        yield card.amounts.predicted(totals), test.y, test.weights
        if (tested := tested + test.n_rows) >= _ENOUGH:
            return


def _folds(task: Task[Target]) -> list[Fold]:
    for rows in (task, task.with_roles(time=None)):
        for folds in (_FOLDS, 2):
            with suppress(InputError):  # too few rows, groups or times
                return splitter_of(rows).draw(folds)
    return []


def _reaches(
    predicted: np.ndarray, y: np.ndarray, weights: np.ndarray, top: float, least: float
) -> tuple[float, float]:
    """Below and above, for predictions of up to `top`. Each side may miss half of what the interval
    may. But where more rows than that have the `least` value, as counts of 0 do, it covers them."""
    order = np.argsort(residuals := y - predicted, kind="stable")
    residuals, shares = residuals[order], weights[order] / weights.sum()
    # Among n residuals, a new one falls below the k-th k times in n + 1.
    count = effective_size(shares)
    ranks, tail = (shares.cumsum() - shares / 2 + 0.5 / count) / (1 + 1 / count), (1 - COVERAGE) / 2
    below = -np.interp(tail, ranks, residuals)
    missed = tail if shares @ (np.abs(residuals + below) < 1e-12) < tail else 0
    if np.average(y == least, weights=weights) > 2 * tail:
        below, missed = 1.01 * (top - least), 0
    return max(below, 0), max(np.interp(COVERAGE + missed, ranks, residuals), 0)
