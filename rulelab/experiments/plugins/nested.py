"""Estimators as parameters of others, such as a Pipeline's steps.

One travels as plain values: a mapping of its parameters, with its class's name under `CLASS`.
"""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin

from rulelab.data.target import Classes, Number

CLASS = "<class>"  # no parameter has this name
IMPLIED = "<implied>"  # the parameters that the config does not give, which no label shows
NAMED_LISTS = ("steps", "estimators", "transformers", "transformer_list")  # of (name, estimator)
_MIXINS = {Classes: (ClassifierMixin,), Number: (RegressorMixin,)}


def is_nested(value: Any) -> bool:
    return isinstance(value, dict) and CLASS in value


def nested_names(value: Any) -> Iterator[str]:
    """The class of each estimator in `value`, at any depth."""
    if is_nested(value):
        yield value[CLASS]
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from nested_names(part)


def built(value: Any, class_named: Callable[[str], Any], key: str = "") -> Any:
    """`value` with a new estimator for each description of one."""
    if not any(nested_names(value)):
        return value
    if isinstance(value, list):
        parts = [built(part, class_named) for part in value]
        is_named = key.rpartition("__")[2] in NAMED_LISTS
        return [tuple(part) if is_named and isinstance(part, list) else part for part in parts]
    params = {
        name: built(part, class_named, name) for name, part in value.items() if name != IMPLIED
    }
    return class_named(params.pop(CLASS))(**params) if CLASS in params else params


def with_steps(value: Any, change: Callable[[dict[str, Any]], dict[str, Any]]) -> Any:
    """A Pipeline's parameters, with each step changed. Other holders may recode the classes."""
    if isinstance(value, list):
        return [with_steps(part, change) for part in value]
    if not isinstance(value, dict):
        return value
    if is_nested(value) and short_name(value[CLASS]) != "Pipeline":
        return change(value)
    return {name: with_steps(part, change) for name, part in value.items()}


def short_name(name: str) -> str:
    return name.rpartition(".")[2]


def inner_estimators(estimator: Any) -> list[Any]:
    """Those that are its own parameters, and not theirs."""
    params = estimator.get_params() if isinstance(estimator, BaseEstimator) else {}
    return [
        value
        for name, value in params.items()
        if "__" not in name and hasattr(value, "fit") and not isinstance(value, type)
    ]


@cache
def conforming(cls: Any, kind: type) -> Any:
    """A class with only fit and predict, given what scikit-learn asks of one that it holds."""
    if hasattr(cls, "__sklearn_tags__") or not hasattr(cls, "fit"):
        return cls
    mixins = _MIXINS.get(kind, ()) if hasattr(cls, "predict") else (TransformerMixin,)
    members = {
        "__module__": cls.__module__,
        "__sklearn_clone__": lambda self: deepcopy(self),
        "__sklearn_is_fitted__": lambda self: True,
    }
    if not hasattr(cls, "get_params"):  # it need not keep its parameters under their names
        members["get_params"] = lambda self, deep=True: {
            name: getattr(self, name) for name in self._get_param_names() if hasattr(self, name)
        }
    return type(cls.__name__, (cls, *mixins, BaseEstimator), members)
