"""Anyone's learner, fitted, with its answers in the form of the data set's target."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from rulelab.data.survival import Survival
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.errors import InputError, warn
from rulelab.evaluation.prediction import Fitted, ModelSize
from rulelab.experiments.plugins.algorithm import Algorithm
from rulelab.experiments.plugins.failures import cause
from rulelab.experiments.plugins.kinds import predicts_times, risks_of
from rulelab.experiments.plugins.peers import one_vs_rest
from rulelab.experiments.plugins.sizes import size_of
from rulelab.experiments.plugins.trials import Trials, scored_classes, scores_of
from rulelab.learners.trees import tree_rules
from rulelab.rules.model import RuleModel

_MOST_LEAVES_BY_ROWS = 200_000_000  # measuring rules takes a few bytes for each pair


class FittedLearner(Fitted):
    """A learner fitted on training rows, behind an encoder if it needs one. `chosen` are the
    parameters that tuning gave it.

    `rules` and `size` are worked out when first read, which is no part of the time of a fit.
    """

    def __init__(self, algorithm: Algorithm, chosen: dict[str, Any], train: Task[Target]) -> None:
        self._algorithm, self._train, self.chosen = algorithm, train, chosen
        self._learner, self._inputs = Trials(algorithm, chosen, train.compact()).fitted()

    def _scored_classes(self) -> np.ndarray:
        """The place of the class of each column of its scores."""
        if hasattr(self._learner, "classes_"):
            known = self._inputs.labels(self._learner.classes_)
        elif self._own_rules is not None:
            known = np.array(self._own_rules.classes, dtype=object)
        else:
            known = np.array(scored_classes(self._learner, self._inputs), dtype=object)
        return self._train.target.coded(known)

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
        return self._counted if self.rules is None else super().size

    def as_the_rules_see(self, rows: Task[Target]) -> pd.DataFrame | np.ndarray:
        encoder = self._inputs.encoder
        return encoder.transform(rows.X) if encoder and self.rules_are_encoded else rows.X

    def answer(self, rows: Task[Target]) -> tuple[np.ndarray, np.ndarray]:
        X = self._inputs.X(rows)
        said = self._inputs.labels(np.ravel(self._learner.predict(X)))
        if len(said) != rows.n_rows:
            raise InputError(f"predict gave {len(said)} values for {rows.n_rows} rows")
        predicted = self._train.target.coded(said)
        if not np.isfinite(predicted).all():  # to skip such a fold would flatter it
            raise InputError(f"predict gave {predicted[~np.isfinite(predicted)][0]} for some rows")
        if isinstance(seen := self._train.target, Survival):
            # Past the last training row, nothing more is known.
            risks = risks_of(self._learner, X, np.minimum(seen.grid, seen.time.max()))
            return -predicted if predicts_times(self._learner) else predicted, risks
        return predicted, self._scores(X, predicted) if seen.n_scores else np.empty((len(said), 0))

    @property
    def _own_rules(self) -> RuleModel | None:
        rules = getattr(self._learner, "rules_", None)
        return rules if isinstance(rules, RuleModel) and not any(self._inputs.form) else None

    @cached_property
    def _counted(self) -> ModelSize | None:
        encoder = self._inputs.encoder
        try:
            origins = [name for name, _ in encoder.sources()] if encoder else ()
            return size_of(self._learner, origins)
        except Exception as error:
            warn(f"its size is not measured: {self._cause(error)}")
            return None

    def _leaves(self) -> RuleModel:
        tree, train, inputs = self._learner, self._train, self._inputs
        if tree.get_n_leaves() * train.n_rows > _MOST_LEAVES_BY_ROWS:
            raise InputError("it has too many leaves for so many rows. Set max_leaf_nodes")
        task = Task.of(train.X, train.target.series, train.weights)
        rules = tree_rules(tree, inputs.encoder, task, numbered=bool(inputs.form.numbered_classes))
        if not type(tree).__module__.startswith("sklearn."):  # a subclass may change its columns
            ours = train.target.coded([rule.label for rule in rules])
            said = ours[rules.deciders(train.X).argmax(axis=1)]
            if (said != self.answer(train)[0]).any():
                raise InputError("it does not predict as its leaves do")
        return rules

    def _scores(self, X: pd.DataFrame | np.ndarray, predicted: np.ndarray) -> np.ndarray:
        classes = np.arange(len(self._train.target.texts))
        method, values = scores_of(self._learner, X)
        if method is None:  # as margins, which give an AUC and claim no certainty
            return np.where(predicted[:, None] == classes, 1.0, -1.0)
        columns = self._scored_classes()
        shape = len(predicted), len(columns)
        if shape[1] == 1 and values.shape == (shape[0], 2) and method == "predict_proba":
            values = np.ones(shape)  # boosters give two columns even if they saw one class
        if values.shape != shape:
            has_two = values.shape == (shape[0], 2)
            advice = f". {one_vs_rest(self._algorithm.name)}" if has_two else ""
            raise InputError(
                f"{method} gave the shape {values.shape}, not rows x classes, {shape}{advice}"
            )
        scores = np.zeros((len(predicted), len(classes)))
        scores[:, columns] = values
        return scores

    def _cause(self, error: Exception) -> str:
        return cause(error, self._algorithm.sources)
