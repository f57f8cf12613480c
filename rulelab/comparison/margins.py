"""How sure the means of a curve are: half the width of each one's interval, and what it means."""

import math
from collections.abc import Sequence

from rulelab.comparison.significance import t_margin
from rulelab.comparison.study import Score, Study, comparable
from rulelab.evaluation.measures import Measure

Margins = tuple[dict[str, float | None], list[str]]


def margins(
    study: Study, measure: Measure, labels: Sequence[str], datasets: Sequence[str]
) -> Margins:
    """By algorithm, None where no honest interval exists; and the sentences that explain them."""
    if len(datasets) > 1:
        return _across_datasets(study, measure, labels, datasets)
    scores = {label: study.results[measure.name, label, datasets[0]] for label in labels}
    return _within_dataset(scores, study.alpha)


def _across_datasets(
    study: Study, measure: Measure, labels: Sequence[str], datasets: Sequence[str]
) -> Margins:
    """Cousineau's within-subject interval with Morey's correction, a data set being a subject.

    That some data sets are harder for all says nothing about which algorithm is ahead.
    The formulas are as the R package superb gives them, in its eighth vignette.
    """
    if len(labels) < 2:
        return dict.fromkeys(labels), ["No interval for an algorithm with none to compare it to."]
    scores = comparable(measure, study.matrix(measure, labels, datasets))
    if len(scores) < 2:
        return dict.fromkeys(labels), ["No interval across twins alone: choose one by --datasets."]
    centred = scores - scores.mean(axis=1, keepdims=True)
    variances = centred.var(axis=0, ddof=1) * len(labels) / (len(labels) - 1)
    widths = [t_margin(math.sqrt(each), len(scores), study.alpha) for each in variances]
    if measure.has_units:  # back from shares to the scale of each one's average
        averages = [study.average(measure, label, datasets) or 0 for label in labels]
        widths = [
            width * average / (share or 1)
            for width, average, share in zip(widths, averages, scores.mean(axis=0), strict=True)
        ]
    meaning = (
        f"{_intervals(study.alpha)} across data sets, each one's overall level removed "
        "(Cousineau-Morey): they compare the algorithms, and do not bound the level."
    )
    return dict(zip(labels, widths, strict=True)), [meaning]


def _within_dataset(scores: dict[str, Score], alpha: float) -> Margins:
    """Nadeau and Bengio's variance, as the folds' training rows overlap."""
    widths: dict[str, float | None] = dict.fromkeys(scores)
    reasons = []
    for label, score in scores.items():
        folds = score.defined_folds
        if folds < 2 or score.sd is None:
            reasons.append("without scores on two folds or more")
        elif score.no_fold_test:
            reasons.append(f"where {score.no_fold_test}")
        elif score.test_train_ratio is None:
            reasons.append("without the test share, which only a result folder records")
        else:
            widths[label] = t_margin(score.sd, folds, alpha, score.test_train_ratio)
    meaning = f"{_intervals(alpha)} over the folds, corrected for their shared training rows."
    refusals = [f"No interval {reason}." for reason in dict.fromkeys(reasons)]
    return widths, [meaning] * (len(reasons) < len(scores)) + refusals


def _intervals(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}% intervals"
