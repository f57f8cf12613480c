"""What can be measured on a fold, by name. See docs/measures.md."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rulelab.errors import unknown
from rulelab.evaluation.prediction_measures import Predicted
from rulelab.evaluation.rule_measures import Convention, Covers
from rulelab.statistics.roc import Weights

if TYPE_CHECKING:
    from rulelab.rules.model import RuleModel


class ModelSize(NamedTuple):
    """SIZE and CONDITIONS of a model whose rules are not a `RuleModel`."""

    rules: int
    conditions: int


@dataclass(frozen=True)
class Measure:
    """A column of results. Differences within `rope` are by default too small to matter."""

    name: str
    title: str
    compute: Callable[[Any], float | None] | None = None  # None if a run supplies it
    digits: int = 3
    higher_is_better: bool = True
    needs_rules: bool = False
    percent: bool = False
    rope: float | None = None


def _of_rules(name: str, title: str, compute: Callable, **facts: Any) -> Measure:
    return Measure(name, title, compute, needs_rules=True, **facts)


_SMALL_COUNT: dict[str, Any] = {"higher_is_better": False, "digits": 2, "rope": 1}
_PERCENTAGE: dict[str, Any] = {"percent": True, "digits": 2, "rope": 1}
_LOSS: dict[str, Any] = {"higher_is_better": False, "digits": 4, "rope": 0.01}

_PAPERS = (
    _of_rules("COV", "average coverage of a rule", Covers.coverage, rope=0.01),
    _of_rules("SUP", "overall support", Covers.support, rope=0.01),
    _of_rules("SIZE", "number of rules", Covers.size, **_SMALL_COUNT),
    _of_rules("SIG", "average likelihood ratio of a rule", Covers.significance, digits=2, rope=1),
    _of_rules("WRACC", "average unusualness of a rule", Covers.unusualness, rope=0.001),
    Measure("ACC", "accuracy (%)", Predicted.accuracy, **_PERCENTAGE),
    Measure("AUC", "area under the ROC curve (%)", Predicted.area_under_roc, **_PERCENTAGE),
)
_EXTRAS = (
    Measure("BRIER", "Brier score", Predicted.brier, **_LOSS),
    Measure("LOGLOSS", "log loss", Predicted.log_loss, **_LOSS),
    _of_rules("CONDITIONS", "conditions in all rules", Covers.conditions, **_SMALL_COUNT),
)
_ON_REQUEST = (
    Measure("BACC", "balanced accuracy (%)", Predicted.balanced_accuracy, **_PERCENTAGE),
    Measure("F1", "F1 score (%)", Predicted.f1, **_PERCENTAGE),
    Measure("MCC", "Matthews correlation (%)", Predicted.matthews, **_PERCENTAGE),
    Measure("PRAUC", "average precision (%)", Predicted.average_precision, **_PERCENTAGE),
    Measure("KS", "Kolmogorov-Smirnov gap (%)", Predicted.kolmogorov_smirnov, **_PERCENTAGE),
    _of_rules("CONF", "average confidence of a rule", Covers.confidence, rope=0.01),
    _of_rules("OVERLAP", "share of rows under several rules", Covers.overlap, **_LOSS),
    Measure("TIME", "CPU seconds to fit", higher_is_better=False, rope=0.1),
)
MEASURES = {entry.name: entry for entry in _PAPERS + _EXTRAS + _ON_REQUEST}
ALWAYS_MEASURED = tuple(entry.name for entry in _PAPERS + _EXTRAS)
OF_THE_FIT = ("SIZE", "CONDITIONS", "TIME")  # the same on any rows
OF_ONE_CLASS = ("F1", "PRAUC")  # of two classes, these are about the positive one
DEFAULT_MEASURES = tuple(entry.name for entry in _PAPERS)
TRAIN = "TRAIN_"  # before a measure's name: the same, on the training rows


def measure_named(name: str, own: Mapping[str, Measure] = MappingProxyType({})) -> Measure:
    """What is known of a column of scores. Of an unknown one, higher is taken as better."""
    if known := own.get(name) or MEASURES.get(name):
        return known
    plain = name.removeprefix(TRAIN)
    if known := own.get(plain) or MEASURES.get(plain):
        return replace(known, name=name, title=f"{known.title}, on the training rows")
    return Measure(name, "")


def measure(
    names: Iterable[str],
    rules: RuleModel | None,
    X: Any,
    y: Any,
    classes: Any,
    probabilities: np.ndarray | None,
    predictions: Any,
    count_default_rule: bool = True,
    rule_cover: str = "taken",
    weights: Weights = None,
    positive: Any = None,
) -> dict[str, float | None]:
    """The named measures of one model on the rows `X`, `y`; None where one is undefined.

    `probabilities` is rows x `classes`. Scores that only rank give an AUC but no BRIER or LOGLOSS.
    `rules` is None for a learner that has none. A row counts as often as its weight.
    """
    weights = None if weights is None else np.asarray(weights, float)
    answers = Predicted(y, classes, probabilities, predictions, weights, positive)
    convention = Convention(count_default_rule, rule_cover)
    covers = None if rules is None else Covers(rules, X, answers, convention)
    values: dict[str, float | None] = {}
    for name in names:
        if name not in MEASURES:
            raise unknown("measure", name, MEASURES)
        compute, subject = MEASURES[name].compute, covers if MEASURES[name].needs_rules else answers
        value = compute(subject) if compute and subject and answers.total else None
        values[name] = None if value is None else round(float(value), 12) + 0.0
    return values
