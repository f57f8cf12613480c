"""What is known of other packages' learners, so that a config need only name them."""

import inspect
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline

from rulelab.data.positive import class_places, rarest
from rulelab.data.table import Frame
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, listing


class Peer(NamedTuple):
    requirement: str  # what pip installs
    settings: dict[str, Any]  # unless the config says otherwise
    numbered_classes: bool = False
    plain_frames: bool = False  # it takes a frame only with plain names and types
    encode: bool | None = None  # if None, as its tags say
    ascii_labels: bool = False  # it confuses or refuses other categories


# One thread each: the cells already fill the cores, and TIME is one process's.
PEERS = {
    # It imports six, undeclared. Its boosters take text classes, and then answer at chance.
    "imodels": Peer("imodels six", {}, numbered_classes=True, plain_frames=True),
    "interpret": Peer("interpret-core", {"n_jobs": 1}, plain_frames=True),
    "lightgbm": Peer(
        "lightgbm",
        # As few rows as a leaf needs. At its own 100, it splits no labels of a small table.
        {"n_jobs": 1, "verbose": -1, "min_data_per_group": 20},
        plain_frames=True,
        encode=False,
    ),
    # Coxnet gives no survival curves without its baseline.
    "sksurv": Peer("scikit-survival", {"fit_baseline_model": True}),
    "wittgenstein": Peer("wittgenstein", {}, plain_frames=True),
    "xgboost": Peer(
        "xgboost",
        {"n_jobs": 1, "enable_categorical": True},
        numbered_classes=True,
        plain_frames=True,
        encode=False,
        ascii_labels=True,
    ),
}
_UNKNOWN = Peer("", {})


def one_vs_rest(name: str) -> str:
    """The mend for a learner of two classes that met more."""
    entry = f"{{name: sklearn.multiclass.OneVsRestClassifier, estimator: {{name: {name}}}}}"
    return f"For a learner of two classes on more, write {entry}"


def defined_in(function: Any) -> str:
    return (getattr(function, "__module__", None) or "").partition(".")[0]


def package_of(cls: Any) -> str:
    """That of its `fit`: a subclass that brings its own may want other input than its base."""
    fit = getattr(cls, "fit", None)
    return "wittgenstein" if fit is Wittgenstein.fit else defined_in(fit)


def peer_of(cls: Any) -> Peer:
    peer = PEERS.get(package_of(cls), _UNKNOWN)
    fit = getattr(getattr(cls, "fit", None), "__qualname__", None)
    if fit == "CoxPHSurvivalAnalysis.fit":  # one-hot columns sum to 1, which needs some penalty
        return peer._replace(settings={"alpha": 1e-4})
    # Alone in its package, it reads labels and gaps itself.
    return peer._replace(encode=False) if fit == "FastRiskScoreClassifier.fit" else peer


def readers_among(classes: list[Any]) -> list[Any]:
    """Those that read the table themselves, and do not merely pass it on."""
    return [cls for cls in classes if cls not in (Pipeline, OneVsRestClassifier)]


@cache
def adapted(cls: type) -> Any:
    """The class itself; but one of wittgenstein's as a scikit-learn classifier."""
    if package_of(cls) != "wittgenstein":
        return cls

    def __init__(self: Any, *, positive: object = None, **params: Any) -> None:
        self.positive = positive
        vars(self).update(defaults | params)

    own = inspect.signature(cls).parameters.values()
    defaults = {each.name: each.default for each in own if each.default is not each.empty}
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in (defaults | {"positive": None}).items()
    ]
    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    __init__.__signature__ = inspect.Signature([first, *keywords])  # type: ignore[attr-defined]
    return type(cls.__name__, (Wittgenstein,), {"__init__": __init__, "original": cls})


class Wittgenstein(ClassifierMixin, BaseEstimator):
    """Its learners find rules for one class, and answer True or False for it."""

    original: Any
    positive: object

    def fit(
        self, X: Frame, y: np.ndarray, pos_class: object = None, **arguments: Any
    ) -> "Wittgenstein":
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(counts) > 2:
            name = f"wittgenstein.{self.original.__name__}"
            raise InputError(f"the data has {len(counts)} classes. {one_vs_rest(name)}")
        self._place = self._place_of(self.positive if pos_class is None else pos_class, counts)
        params = self.get_params(deep=False)
        del params["positive"]
        self.model_ = self.original(**params)
        self.model_.fit(_by_place(X), codes == self._place, pos_class=True, **arguments)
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
        holds = np.asarray(self.model_.predict(_by_place(X)), dtype=bool)
        return self.classes_[np.where(holds, self._place, len(self.classes_) - 1 - self._place)]

    def predict_proba(self, X: Frame) -> np.ndarray:
        if len(self.classes_) == 1:
            return np.ones((len(X), 1))
        shares = self.model_.predict_proba(_by_place(X))  # the positive class last
        return shares if self._place else shares[:, ::-1]

    def model_size(self) -> tuple[int, int]:
        if hasattr(self.model_, "model_size"):
            return self.model_.model_size()
        rules = [rule for rule in self.model_.ruleset_.rules if rule.conds]
        return len(rules), sum(len(rule.conds) for rule in rules)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


def _by_place(X: Frame) -> pd.DataFrame:
    """No name can then clash with the class's. A missing label is a value, as in its manual."""
    columns = {}
    for place, (_, column) in enumerate(pd.DataFrame(X).items()):
        is_number = pd.api.types.is_numeric_dtype(column)
        values = column if is_number else column.astype(object).fillna("?")
        columns[f"x{place}"] = values.reset_index(drop=True)
    return pd.DataFrame(columns)
