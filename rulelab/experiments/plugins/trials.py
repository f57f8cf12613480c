"""Fitting anyone's learner on the first form of the rows, and seed, that it takes."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from rulelab.data.memo import leave_out_since, unshared_time
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.errors import InputError, warn
from rulelab.experiments.plugins.algorithm import Algorithm
from rulelab.experiments.plugins.failures import cause, progress
from rulelab.experiments.plugins.forms import Form, Inputs
from rulelab.experiments.plugins.kinds import may_predict_times
from rulelab.experiments.plugins.nested import with_steps
from rulelab.experiments.plugins.peers import one_vs_rest, peer_of, readers_among
from rulelab.experiments.plugins.seeds import bookmark, drawing_apart, without_seed_0
from rulelab.learners.common.encoding import Encoder

_SCORERS = ("predict_proba", "decision_function")
_ONLY_TWO_CLASSES = re.compile(r"binary|(two|2)[ -]class|multi-?class", re.I)
_SEED = re.compile(r"random.state|seed", re.I)
_SAMPLE_ROWS = 300


class Trials:
    """The model and its TIME are as if the entry had said what the trials find."""

    def __init__(self, algorithm: Algorithm, params: dict[str, Any], train: Task[Target]) -> None:
        self._algorithm, self._params, self._train = algorithm, algorithm.params | params, train
        self._encoder = Encoder().fit(train.X) if algorithm.encode else None
        self._classes = [algorithm.class_named(name) for name in algorithm.class_names()]
        self._go_back, self._start = bookmark(), unshared_time()

    def fitted(self) -> tuple[Any, Inputs]:
        learner, inputs = self._with_a_seed_that_it_takes()
        if self._needs_numbers(learner, inputs):
            form = inputs.form._replace(numbered_classes=True)
            warn(f"fitted with {form}, which its entry can say, as it learns nothing from labels")
            self._start_again()
            return self._fit(form, self._train)
        return learner, inputs

    def _with_a_seed_that_it_takes(self) -> tuple[Any, Inputs]:
        try:
            return self._in_a_form_that_it_takes()
        except Exception as error:
            params = without_seed_0(self._params)
            if params == self._params or not _SEED.search(str(error)):
                raise
        warn("fitted with random_state: 1, which its entry can say, as it refuses the run's 0")
        self._params = params
        self._start_again()
        return self._in_a_form_that_it_takes()

    def _in_a_form_that_it_takes(self) -> tuple[Any, Inputs]:
        errors: dict[Form, Exception] = {}
        for form in self._algorithm.form.trials():
            if len(errors) == 3 and len({progress(error) for error in errors.values()}) == 1:
                break  # neither change made a difference, so both will not
            try:
                found = self._fit(form, self._train)
            except (InputError, MemoryError, OSError):  # no other form would help
                raise
            except Exception as error:
                errors[form] = error
                self._start_again()
                continue
            with_labels = form._replace(numbered_classes=False)
            if with_labels in errors and self._try(with_labels, _renamed(self._train)):
                raise errors[with_labels]  # numbers only led it past a fault
            if errors:
                first = cause(next(iter(errors.values())), self._algorithm.sources)
                warn(f"fitted with {form}, which its entry can say, as it first raised {first}")
            return found
        raise _most_telling(errors, self._algorithm, self._train)

    def _needs_numbers(self, learner: Any, inputs: Inputs) -> bool:
        """Whether it took text labels without a word, and learns only from numbers."""
        is_settled = self._algorithm.form.numbered_classes is not None
        is_known = all(cls.__module__.startswith(("sklearn.", "rulelab.")) for cls in self._classes)
        if is_settled or is_known or inputs.form.numbered_classes or _has_learnt(learner, inputs):
            return False
        numbered = self._try(inputs.form._replace(numbered_classes=True), self._train)
        if not (numbered and _has_learnt(*numbered)):
            return False
        renamed = self._try(inputs.form, _renamed(self._train))
        return not (renamed and _has_learnt(*renamed))

    def _fit(self, form: Form, train: Task[Target]) -> tuple[Any, Inputs]:
        # Only if such a peer alone reads the table. Other code may look for a label.
        ascii_labels = all(peer_of(cls).ascii_labels for cls in readers_among(self._classes))
        inputs, params = Inputs(train, self._encoder, form, ascii_labels), self._params
        if form.numbered_classes:
            is_pipeline = self._classes[0] is Pipeline
            params = inputs.numbered(with_steps(params, inputs.numbered) if is_pipeline else params)
        learner = self._algorithm.build(**params)
        y = inputs.y(positive_times=any(map(may_predict_times, readers_among(self._classes))))
        self._algorithm.train(learner, inputs.X(train), y, train)
        return learner, inputs

    def _try(self, form: Form, train: Task[Target]) -> tuple[Any, Inputs] | None:
        with _aside(), suppress(Exception):
            return self._fit(form, train)
        return None

    def _start_again(self) -> None:
        self._go_back()
        leave_out_since(self._start)


def scored_classes(learner: Any, inputs: Inputs) -> list[str]:
    """The class of each column of scores, for a learner that has no `classes_` to say.

    They are sorted, or in the order of their first rows: whichever its predictions bear out.
    """
    texts = inputs.train.target.texts
    usual, as_met = [*range(len(texts))], pd.unique(inputs.train.y).tolist()
    if not texts or as_met == usual or not (answers := _sample_answers(learner, inputs)):
        return texts
    predicted, scores = answers
    if scores.shape != (len(predicted), len(usual)):
        return texts

    def agreement(order: list[int]) -> tuple[float, float]:
        is_said = 1.0 * (predicted[:, None] == order)
        # The covariance holds at any cut-off. It is 0 if one class is always predicted.
        return ((is_said - is_said.mean(axis=0)) * scores).sum(), (is_said * scores).sum()

    return [texts[at] for at in max(usual, as_met, key=agreement)]


def _has_learnt(learner: Any, inputs: Inputs) -> bool:
    """Whether it answers with classes, and tells some training rows from others."""
    if not (answers := _sample_answers(learner, inputs)):
        return False
    predicted, scores = answers
    return len(set(predicted)) > 1 or len(np.unique(np.nan_to_num(scores), axis=0)) > 1


def _sample_answers(learner: Any, inputs: Inputs) -> tuple[np.ndarray, np.ndarray] | None:
    """Its classes and any scores for some training rows. A fault is left for the test rows."""
    train = inputs.train
    with _aside(), suppress(Exception):
        X = inputs.X(train.take(np.random.permutation(train.n_rows)[:_SAMPLE_ROWS]))
        predicted = train.target.coded(inputs.labels(np.ravel(learner.predict(X))))
        return predicted, scores_of(learner, X)[1]
    return None


def scores_of(learner: Any, X: Any) -> tuple[str | None, np.ndarray]:
    """The method that scores rows, and a column from it for each class; or else no column."""
    method = next((name for name in _SCORERS if hasattr(learner, name)), None)
    values = np.asarray(getattr(learner, method)(X)) if method else np.empty((len(X), 0))
    if method == "decision_function" and values.ndim == 1:
        values = np.column_stack([-values, values])
    return method, values


@contextmanager
def _aside() -> Iterator[None]:
    """Work that leaves no trace: in the clock, the random numbers or the warnings."""
    start = unshared_time()
    try:
        with drawing_apart(0), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        leave_out_since(start)


def _renamed(train: Task[Target]) -> Task[Target]:
    """With labels that, like numbers, match none that a learner's code looks for."""
    target = train.of_classes().target
    classes = np.array([f"class {label}" for label in target.texts], dtype=object)
    return train.with_target(replace(target, classes=classes))


def _most_telling(
    errors: dict[Form, Exception], algorithm: Algorithm, train: Task[Target]
) -> Exception:
    """The error of the form on which `fit` got furthest: the others only refuse their forms."""
    form = max(errors, key=lambda form: progress(errors[form]))
    error, first = errors[form], next(iter(errors.values()))
    if len(train.target.texts) > 2 and _ONLY_TWO_CLASSES.search(str(error)):
        error.add_note(one_vs_rest(algorithm.name))
    if "'dict' object has no attribute" in str(error) and algorithm.params:
        error.add_note("If a parameter is an estimator, list it in the entry: nested: [estimator]")
    if str(error) != str(first):
        error.add_note(f"That was with {form}. Without: {cause(first, algorithm.sources)}")
    return error
