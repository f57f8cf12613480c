"""Weights and groups, handed to the estimators that use them, however deep they lie."""

import inspect
from collections.abc import Iterator
from typing import Any

from sklearn.pipeline import Pipeline

from rulelab.experiments.plugins.nested import inner_estimators
from rulelab.experiments.plugins.peers import defined_in


def names(method: Any, argument: str) -> bool:
    """Catching an argument in `**kwargs` is no sign of using it."""
    return argument in inspect.signature(method).parameters


def keywords(estimator: Any, argument: str) -> list[str] | None:
    """The keywords under which its `fit` takes `argument` and passes it on; None if it does not."""
    if isinstance(estimator, Pipeline):
        steps = {name: keywords(step, argument) for name, step in _steps(estimator)}
        if not steps or [*steps.values()][-1] is None:
            return None
        return [f"{name}__{key}" for name, keys in steps.items() for key in keys or ()]
    if not names(estimator.fit, argument):
        return None
    is_passed_on = all(keywords(each, argument) == [argument] for each in _held(estimator))
    return [argument] if is_passed_on else None


def without(estimator: Any, argument: str) -> Any:
    """The estimator that keeps `argument` from being used, even by routing; None if none does."""
    if keywords(estimator, argument):
        return None
    if isinstance(estimator, Pipeline):
        inner = [step for _, step in _steps(estimator)][-1:]
    else:
        inner = _held(estimator)
    lacking = (without(each, argument) for each in inner)
    return next((each for each in lacking if each is not None), None) if inner else estimator


def request(estimator: Any, argument: str) -> None:
    """Ask the metadata routing, which must be on, for `argument` wherever it is named."""
    for each in _all_in(estimator):
        for method in ("fit", "score"):
            ask = getattr(each, f"set_{method}_request", None)
            if ask and names(getattr(each, method), argument):
                ask(**{argument: True})


def _all_in(estimator: Any) -> Iterator[Any]:
    for inner in inner_estimators(estimator):
        yield inner
        yield from _all_in(inner)


def _steps(pipeline: Pipeline) -> list[tuple[str, Any]]:
    return [(name, step) for name, step in pipeline.steps if hasattr(step, "fit")]


def _held(estimator: Any) -> list[Any]:
    """scikit-learn's own may take weights, and then fit an inner estimator without them."""
    return inner_estimators(estimator) if defined_in(estimator.fit) == "sklearn" else []
