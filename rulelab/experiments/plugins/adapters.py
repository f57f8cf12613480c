"""Other packages' learners that need more than the right form of rows to act as classifiers."""

import inspect
import shutil
from functools import cache
from importlib import import_module, resources
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression

from rulelab.data.positive import class_places, rarest
from rulelab.data.table import Frame
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, listing
from rulelab.experiments.plugins.peers import defined_in, one_vs_rest
from rulelab.experiments.plugins.sizes import size_of


@cache
def adapted(cls: type) -> Any:
    """The class itself, or its adapter with the same name and parameters."""
    fit = getattr(cls, "fit", None)
    names = defined_in(fit), getattr(fit, "__qualname__", "")
    adapter = _ADAPTERS.get(names) or _ADAPTERS.get((names[0], "*"))
    if adapter is None:
        return cls
    defaults = adapter.defaults(cls)

    def __init__(self: Adapter, **params: Any) -> None:
        self.__dict__.update(defaults | params)
        self.get_ready()

    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in defaults.items()
    ]
    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    __init__.__signature__ = inspect.Signature([first, *keywords])  # type: ignore[attr-defined]
    __init__.__module__ = cls.__module__  # so that an entry's parameters are read as its own
    members = {"__init__": __init__, "original": cls, "adapted_package": names[0]}
    return type(cls.__name__, (adapter,), members)


class Adapter(ClassifierMixin, BaseEstimator):
    """Fits an instance of `original`, as `model_`, on labels and gaps as they are."""

    original: ClassVar[Any]
    adapted_package: ClassVar[str]
    model_: Any

    @classmethod
    def defaults(cls, original: type) -> dict[str, Any]:
        return _defaults(original)

    def get_ready(self) -> None:
        """What, like an import, is no part of the time of a fit."""

    def model_size(self) -> tuple[int, int] | None:
        return size_of(self.model_)

    def _of_two_classes(self, y: np.ndarray) -> np.ndarray:
        """The place of each row's class."""
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            name = f"{self.adapted_package}.{self.original.__name__}"
            raise InputError(f"the data has {len(self.classes_)} classes. {one_vs_rest(name)}")
        return codes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


class Wittgenstein(Adapter):
    """Its learners find rules for one class, and answer True or False for it."""

    positive: object

    @classmethod
    def defaults(cls, original: type) -> dict[str, Any]:
        return _defaults(original) | {"positive": None}

    def fit(self, X: Frame, y: np.ndarray, pos_class: object = None, **arguments: Any) -> Self:
        codes = self._of_two_classes(y)
        positive = self.positive if pos_class is None else pos_class
        self._place = self._place_of(positive, np.bincount(codes))
        params = self.get_params(deep=False)
        del params["positive"]
        self.model_ = self.original(**params)
        self.model_.fit(self._rows(X), codes == self._place, pos_class=True, **arguments)
        return self

    def _place_of(self, positive: object, counts: np.ndarray) -> int:
        if positive is None:  # OneVsRestClassifier numbers its one class 1
            return len(counts) - 1 if self.classes_.dtype.kind in "iu" else rarest(counts)
        if (place := int(class_places(self.classes_, [positive])[0])) >= 0:
            return place
        raise InputError(
            f"the positive class {as_text(positive)!r} is not in the training rows, which have: "
            f"{listing(self.classes_)}"
        )

    def predict(self, X: Frame) -> np.ndarray:
        holds = np.asarray(self.model_.predict(self._rows(X)), dtype=bool)
        return self.classes_[np.where(holds, self._place, len(self.classes_) - 1 - self._place)]

    def predict_proba(self, X: Frame) -> np.ndarray:
        if len(self.classes_) == 1:
            return np.ones((len(X), 1))
        shares = self.model_.predict_proba(self._rows(X))  # the positive class last
        return shares if self._place else shares[:, ::-1]

    def model_size(self) -> tuple[int, int]:
        if hasattr(self.model_, "model_size"):
            return self.model_.model_size()
        rules = [rule for rule in self.model_.ruleset_.rules if rule.conds]
        return len(rules), sum(len(rule.conds) for rule in rules)

    @staticmethod
    def _rows(X: Frame) -> pd.DataFrame:
        """A missing label is a value, as in its manual."""
        frame = _by_place(X)
        return frame.fillna(dict.fromkeys(_label_columns(frame), "?"))


class Optbinning(Adapter):
    """Its card wants a BinningProcess that names the columns, and a linear model.

    That process's parameters are the card's here. `top` keeps so many columns, of highest IV.
    """

    binning_process: Any
    estimator: Any
    top: int | None

    @classmethod
    def defaults(cls, original: type) -> dict[str, Any]:
        ours = {"binning_process": None, "estimator": None, "top": None}
        return _defaults(import_module("optbinning").BinningProcess) | _defaults(original) | ours

    def check_params(self) -> None:
        if self.top is not None and (type(self.top) is not int or self.top < 1):
            raise InputError(f"top must be a number of columns, at least 1, not {self.top!r}")

    def fit(
        self,
        X: Frame,
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        metric_special: float | str = 0,
        metric_missing: float | str = 0,
    ) -> Self:
        codes, rows = self._of_two_classes(y), self._rows(X)
        if sample_weight is not None:  # it rounds a bin's weight down, and drops a bin of none
            sample_weight = sample_weight / min(1, sample_weight.mean())
        estimator = LogisticRegression() if self.estimator is None else self.estimator
        own = {name: getattr(self, name) for name in _defaults(self.original)}
        columns = list(rows.dropna(axis=1, how="all"))  # it fails on an empty one
        self.model_ = self.original(self._binning(columns), estimator, **own)
        self.model_.fit(rows, codes, sample_weight, metric_special, metric_missing)
        return self

    def _binning(self, columns: list[str]) -> Any:
        kind = import_module("optbinning").BinningProcess
        process = kind(columns) if self.binning_process is None else clone(self.binning_process)
        for name, default in _defaults(kind).items():
            if getattr(self, name) != default:
                setattr(process, name, getattr(self, name))
        if self.top:
            criteria = process.selection_criteria or {}
            by_iv = criteria.get("iv", {}) | {"strategy": "highest", "top": self.top}
            process.selection_criteria = criteria | {"iv": by_iv}
        return process

    def predict(self, X: Frame) -> np.ndarray:
        return self.classes_[self.model_.predict(self._rows(X))]

    def predict_proba(self, X: Frame) -> np.ndarray:
        return self.model_.predict_proba(self._rows(X))

    @staticmethod
    def _rows(X: Frame) -> pd.DataFrame:
        """It takes a `category` column for numbers."""
        return _with_texts(pd.DataFrame(X).rename(columns=str))


class RuleKit(Adapter):
    """Its scores are the classes' shares of the rules' votes, in the order of their first rows."""

    def get_ready(self) -> None:
        if shutil.which("java") is None:
            raise InputError(
                "RuleKit needs Java, and there is no `java` on the PATH. Install a Java runtime, "
                "as with `apt install default-jre-headless`"
            )
        if not (jpype := import_module("jpype")).isJVMStarted():
            jars = f"{resources.files('rulekit')}/jar/*"
            # One thread, as the other packages get.
            jpype.startJVM("-XX:ActiveProcessorCount=1", classpath=[jars], convertStrings=False)
        self.original()

    def check_params(self) -> None:
        self.original(**self.get_params(deep=False))

    def fit(self, X: Frame, y: np.ndarray) -> Self:
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        # Where no rule holds, the name that sorts first beats its default class, the commonest.
        ranks = np.argsort(np.argsort(-counts, kind="stable"))
        self._names = pd.Index([f"{rank:0{len(str(len(ranks)))}}" for rank in ranks])
        rows = _with_texts(_by_place(X)).dropna(axis=1, how="all")  # it fails on an empty column
        self.model_ = self.original(**self.get_params(deep=False))
        self.model_.fit(rows.astype(object), self._names[codes].to_numpy(object))
        self._columns, self._label_columns = list(rows), _label_columns(rows)
        return self

    def predict(self, X: Frame) -> np.ndarray:
        return self.classes_[self._names.get_indexer(self.model_.predict(self._coded(X)))]

    def predict_proba(self, X: Frame) -> np.ndarray:
        order = np.argsort(self._names.get_indexer(self.model_.label_unique_values))
        return self.model_.predict_proba(self._coded(X))[:, order]

    def _coded(self, X: Frame) -> pd.DataFrame:
        """With the training rows' number for each label. Given labels, RuleKit 2.1.24 numbers them
        afresh, so that its rules test the wrong ones if these rows lack any or bring others."""
        rows = _with_texts(_by_place(X)[self._columns])
        known = self.model_.model._java_object.getTrainingHeader().getAttributes()
        for name in self._label_columns:
            mapping = known.get(name).getMapping()
            numbers = {str(label): int(mapping.getIndex(label)) for label in mapping.getValues()}
            rows[name] = rows[name].map(numbers).fillna(-1).where(rows[name].notna())
        return rows.astype(float)


_ADAPTERS: dict[tuple[str, str], type[Adapter]] = {
    ("optbinning", "Scorecard.fit"): Optbinning,
    ("rulekit", "RuleClassifier.fit"): RuleKit,
    ("wittgenstein", "*"): Wittgenstein,
}


def _defaults(cls: type) -> dict[str, Any]:
    own = inspect.signature(cls).parameters.values()
    return {each.name: each.default for each in own if each.default is not each.empty}


def _by_place(X: Frame) -> pd.DataFrame:
    """No name can then clash with the class's."""
    frame = pd.DataFrame(X).reset_index(drop=True)
    frame = frame.set_axis([f"x{place}" for place in range(frame.shape[1])], axis=1)
    return frame.astype(dict.fromkeys(_label_columns(frame), object))


def _label_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name, kind in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]


def _with_texts(frame: pd.DataFrame) -> pd.DataFrame:
    """Floats, and text for each label, whatever its type."""
    labels = _label_columns(frame)
    return pd.DataFrame(
        {
            name: column.astype(object).map(as_text, na_action="ignore").astype(object)
            if name in labels
            else column.astype(float)
            for name, column in frame.items()
        }
    )
