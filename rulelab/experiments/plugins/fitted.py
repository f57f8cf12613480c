"""Anyone's classifier, fitted, with its answers in the data set's own classes."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from rulelab.data.dataset import Dataset
from rulelab.data.task import Task
from rulelab.errors import InputError, warn
from rulelab.evaluation.measures import ModelSize
from rulelab.experiments.plugins.algorithm import Algorithm
from rulelab.experiments.plugins.failures import cause
from rulelab.experiments.plugins.forms import class_indices
from rulelab.experiments.plugins.peers import one_vs_rest
from rulelab.experiments.plugins.sizes import size_of
from rulelab.experiments.plugins.trials import Trials, scored_classes, scores_of
from rulelab.learners.trees import tree_rules
from rulelab.rules.model import RuleModel

_MOST_LEAVES_BY_ROWS = 200_000_000  # measuring rules takes a few bytes for each pair


class Answers(NamedTuple):
    """In the order of the data set's classes."""

    predicted: np.ndarray  # the index of a class
    scores: np.ndarray  # rows x classes


class Fitted:
    """A learner fitted on training rows, behind an encoder if it needs one.

    `rules` and `size` are worked out when first read, which is no part of the time of a fit.
    """

    def __init__(
        self, algorithm: Algorithm, params: dict[str, Any], train: Dataset, classes: list[str]
    ) -> None:
        self._algorithm, self._train, self._classes = algorithm, train, classes
        self._learner, self._inputs = Trials(algorithm, params, train).fitted()
        if hasattr(self._learner, "classes_"):
            known = self._inputs.labels(self._learner.classes_)
        elif self._own_rules is not None:
            known = self._own_rules.classes
        else:
            known = scored_classes(self._learner, self._inputs)
        self._columns = class_indices(known, classes)

    @cached_property
    def rules(self) -> RuleModel | None:
        """Its rules, if it has any."""
        if self._own_rules is not None:
            return self._own_rules
        if isinstance(self._learner, DecisionTreeClassifier):
            try:
                return self._leaves()
            except Exception as error:  # its predictions still count
                warn(f"only the size of its tree is measured: {self._cause(error)}")
        elif (rules := getattr(self._learner, "rules_", None)) is not None:
            if isinstance(rules, RuleModel):
                warn(f"with {self._inputs.form}, only the size of its rules is measured")
            elif self._counted is None:
                warn(
                    "its rules_ is not a rulelab.RuleModel, so its rules are not measured. "
                    "A model_size() method would give it SIZE and CONDITIONS"
                )
        return None

    @property
    def rules_are_encoded(self) -> bool:
        """Whether they test the encoder's columns, and not the data set's own."""
        return self._own_rules is not None and self._algorithm.encode

    @property
    def size(self) -> ModelSize | None:
        """How large it is, without a default rule, if it has no `rules` to count."""
        return self._counted if self.rules is None else None

    def answer(self, rows: Dataset) -> Answers:
        X = self._inputs.X(rows)
        predicted = self._inputs.labels(np.ravel(self._learner.predict(X)))
        if len(predicted) != len(rows.y):
            raise InputError(f"predict gave {len(predicted)} values for {len(rows.y)} rows")
        return Answers(class_indices(predicted, self._classes), self._scores(X, predicted))

    @property
    def _own_rules(self) -> RuleModel | None:
        rules = getattr(self._learner, "rules_", None)
        return rules if isinstance(rules, RuleModel) and not any(self._inputs.form) else None

    @cached_property
    def _counted(self) -> ModelSize | None:
        encoder = self._inputs.encoder
        try:
            return size_of(
                self._learner, [name for name, _ in encoder.sources()] if encoder else ()
            )
        except Exception as error:
            warn(f"its size is not measured: {self._cause(error)}")
            return None

    def _leaves(self) -> RuleModel:
        tree, train, inputs = self._learner, self._train, self._inputs
        if tree.get_n_leaves() * len(train.y) > _MOST_LEAVES_BY_ROWS:
            raise InputError("it has too many leaves for so many rows. Set max_leaf_nodes")
        task = Task.of(train.X, train.y, train.weights)
        rules = tree_rules(tree, inputs.encoder, task, numbered=bool(inputs.form.numbered_classes))
        if not type(tree).__module__.startswith("sklearn."):  # a subclass may change its columns
            ours = class_indices([rule.label for rule in rules], self._classes)
            said = ours[rules.deciders(train.X).argmax(axis=1)]
            if (said != self.answer(train).predicted).any():
                raise InputError("it does not predict as its leaves do")
        return rules

    def _scores(self, X: Any, predicted: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(predicted), len(self._classes)))
        method, values = scores_of(self._learner, X)
        if method is None:  # as margins, which give an AUC and claim no certainty
            scores[np.arange(len(predicted)), class_indices(predicted, self._classes)] = 2
            return scores - 1
        shape = len(predicted), len(self._columns)
        if shape[1] == 1 and values.shape == (shape[0], 2) and method == "predict_proba":
            values = np.ones(shape)  # boosters give two columns even if they saw one class
        if values.shape != shape:
            has_two = values.shape == (shape[0], 2)
            advice = f". {one_vs_rest(self._algorithm.name)}" if has_two else ""
            raise InputError(
                f"{method} gave the shape {values.shape}, not rows x classes, {shape}{advice}"
            )
        scores[:, self._columns] = values
        return scores

    def _cause(self, error: Exception) -> str:
        return cause(error, self._algorithm.sources)
