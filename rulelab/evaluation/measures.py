"""The registry of measures, for `run`, `tune`, `validate` and `evaluate`. See docs/measures.md."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from rulelab.data.survival import Survival
from rulelab.data.target import Classes, Number, Target
from rulelab.evaluation import class_measures as of
from rulelab.evaluation import number_measures, survival_measures
from rulelab.evaluation.prediction import Prediction
from rulelab.evaluation.rule_measures import Covers
from rulelab.statistics.intervals import Estimate, Interval, interval_of
from rulelab.text.decimals import decimals_for

Values = TypeVar("Values", float, np.ndarray)


@dataclass(frozen=True)
class Measure:
    """A column of results. Differences within `rope` are by default too small to matter.

    `compute` takes the prediction of a `target` of this kind. It gives None where the measure is
    undefined, and an Estimate, with each row's influence, where it can have an interval.
    """

    name: str
    title: str
    compute: Callable[[Prediction[Any]], Estimate | float | None] | None = None
    digits: int = 3
    higher_is_better: bool = True
    needs_rules: bool = False
    percent: bool = False
    rope: float | None = None
    target: type[Target] = Classes
    #: Whether it ranks rows by their scores, which two folds' models cannot do together.
    ranks: bool = False
    #: The best value, where it is neither the highest nor the lowest. The `distance` from it is
    #: then what is compared, and lower is better.
    ideal: float | None = None
    #: Whether it is in the target's own units. Its `digits` then come from `sized`, and any
    #: `rope` is in per cent.
    has_units: bool = False

    def sized(self, values: ArrayLike) -> "Measure":
        """For one data set, on which it has these values. With units, the smallest gets four
        significant digits."""
        sizes = np.abs(np.asarray(values, dtype=float)) if self.has_units else np.empty(0)
        if not len(sizes := sizes[np.isfinite(sizes) & (sizes > 0)]):
            return self
        least = max(sizes.min(), sizes.max() / 1000)  # a perfect fit leaves only rounding errors
        return replace(self, digits=decimals_for(least, 4))

    @property
    def is_built_in(self) -> bool:
        return self.name in MEASURES and MEASURES[self.name].compute is self.compute

    @property
    def better(self) -> str:
        """Which values are, in words."""
        if self.ideal is not None:
            return f"nearer to {self.ideal:g}"
        return "higher" if self.higher_is_better else "lower"

    def distance(self, values: Values) -> Values:
        """From any ideal; without one, the values as they are."""
        return values if self.ideal is None else abs(values - self.ideal)

    def merit(self, values: Values) -> Values:
        """Higher is better."""
        return self.distance(values) * (1 if self.higher_is_better else -1)

    def estimate(self, said: Prediction[Target]) -> Estimate | None:
        assert self.compute  # which only a stored column of scores lacks
        found = self.compute(said) if isinstance(said.target, self.target) else None
        return found if found is None or isinstance(found, Estimate) else Estimate(found)

    def value(self, said: Prediction[Target]) -> float | None:
        """Rounded, as a last bit varies by processor."""
        found = self.estimate(said)
        return round(float(found.value), 12) + 0.0 if found else None

    def interval(self, said: Prediction[Target]) -> Interval:
        return interval_of(self.estimate(said), said.rows.groups)


def _of_covers(figure: Callable[[Covers], float | None]) -> Callable[[Prediction], float | None]:
    return lambda said: figure(said.covers) if said.covers else None


def _size(said: Prediction[Target]) -> int | None:
    """Eq. 11."""
    size = said.model.size
    return None if size is None else size.rules + said.convention.count_default_rule


def _conditions(said: Prediction[Target]) -> int | None:
    return None if (size := said.model.size) is None else size.conditions


def _seconds(said: Prediction[Target]) -> float | None:
    return said.seconds and round(said.seconds, 6)


def _observed_over_expected(said: Prediction[Any]) -> Estimate | None:
    module = {Classes: of, Number: number_measures, Survival: survival_measures}[type(said.target)]
    return module.observed_over_expected(said)


_Rules = partial(Measure, needs_rules=True, rope=0.01)
_Count = partial(_Rules, higher_is_better=False, digits=2, rope=1, target=Target)
_Percent = partial(Measure, percent=True, digits=2, rope=1)
_Loss = partial(Measure, higher_is_better=False, digits=4, rope=0.01)
_LossOfRules = partial(_Loss, needs_rules=True)
_Ratio = partial(_Loss, digits=3, rope=0.05, ideal=1)
_Error = partial(Measure, higher_is_better=False, target=Number, has_units=True)

_PAPERS = (
    _Rules("COV", "average coverage of a rule", _of_covers(Covers.coverage)),
    _Rules("SUP", "overall support", _of_covers(Covers.support)),
    _Count("SIZE", "number of rules", _size),
    _Rules("SIG", "average likelihood ratio of a rule", _of_covers(Covers.significance), 2, rope=1),
    _Rules("WRACC", "average unusualness of a rule", _of_covers(Covers.unusualness), rope=0.001),
    _Percent("ACC", "accuracy (%)", of.accuracy),
    _Percent("AUC", "area under the ROC curve (%)", of.area_under_roc, ranks=True),
)
_EXTRAS = (
    _Loss("BRIER", "Brier score", of.brier),
    _Loss("LOGLOSS", "log loss", of.log_loss),
    _Count("CONDITIONS", "conditions in all rules", _conditions),
)
_ON_REQUEST = (
    _Percent("BACC", "balanced accuracy (%)", of.balanced_accuracy),
    _Percent("PRECISION", "precision (%)", of.of_heads(of.precision_if_present)),
    _Percent("RECALL", "recall (%)", of.of_heads(of.recall)),
    _Percent("F1", "F1 score (%)", of.of_heads(of.f1)),
    _Percent("MCC", "Matthews correlation (%)", of.matthews),
    _Percent("PRAUC", "average precision (%)", of.of_heads(of.average_precision), ranks=True),
    _Percent("GINI", "Gini coefficient (%)", of.gini, ranks=True),
    _Percent("KS", "Kolmogorov-Smirnov gap (%)", of.of_heads(of.ks), ranks=True),
    _Ratio("OE", "observed over expected", _observed_over_expected, target=Target),
    _Ratio("SLOPE", "slope of calibration", of.calibration_slope),
    _Rules("CONF", "average confidence of a rule", _of_covers(Covers.confidence)),
    _LossOfRules("OVERLAP", "share of rows under several rules", _of_covers(Covers.overlap)),
    _Loss("TIME", "CPU seconds to fit", _seconds, digits=3, rope=0.1, target=Target),
)
_OF_NUMBERS = (
    _Error("RMSE", "root mean squared error", number_measures.root_mean_squared_error),
    _Error("MAE", "mean absolute error", number_measures.mean_absolute_error),
    _Percent("R2", "variance explained (%)", number_measures.r_squared, target=Number),
)
_OF_TIMES = (
    _Percent(
        "CINDEX", "Harrell's C-index (%)", survival_measures.c_index, target=Survival, ranks=True
    ),
    _Loss("IBS", "integrated Brier score", survival_measures.integrated_brier, target=Survival),
)
MEASURES = {each.name: each for each in _PAPERS + _EXTRAS + _ON_REQUEST + _OF_NUMBERS + _OF_TIMES}
ALWAYS_MEASURED = tuple(entry.name for entry in _PAPERS + _EXTRAS)
OF_THE_FIT = ("SIZE", "CONDITIONS", "TIME")  # the same on any rows
#: These change with the positive class.
OF_ONE_CLASS = ("PRECISION", "RECALL", "F1", "PRAUC", "OE")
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
