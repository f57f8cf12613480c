"""From a fitted learner to a model file, and back."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulelab.data.cuts.discretizer import Discretizer
from rulelab.errors import InputError
from rulelab.learners.base import RuleEstimator, RuleLearner
from rulelab.learners.registry import LEARNERS, learner_class, name_of
from rulelab.moved import moved_from
from rulelab.rules.condition import Condition
from rulelab.rules.model import RuleModel
from rulelab.rules.model_file import SavedModel
from rulelab.rules.rule import Rule


def save(model: RuleEstimator, path: str | Path) -> None:
    """Write a fitted rule learner to `path`, which is replaced only once the file is whole."""
    saved_model(model).write(path)


def load(path: str | Path) -> RuleEstimator:
    """The fitted learner in a file from `save` or `rulelab fit -o`.

    One from outside rulelab comes back as a plain RuleLearner.
    """
    saved = SavedModel.read(path)
    name = "scorecard" if saved.model.readout else saved.algorithm
    cls = learner_class(name, saved.model.kind) if name in LEARNERS else RuleLearner
    learner = cls() if issubclass(cls, RuleEstimator) else RuleLearner()
    known = learner.get_params(deep=False)
    params = learner.former_defaults | saved.params
    learner.set_params(**{name: value for name, value in params.items() if name in known})
    learner.rules_, learner.saved_ = saved.model, saved
    if saved.model.classes:
        learner.classes_ = pd.Series(saved.model.classes).to_numpy()
    learner.feature_names_in_ = np.array(list(saved.model.schema), dtype=object)
    learner.n_features_in_ = len(saved.model.schema)
    return learner


def saved_model(learner: RuleEstimator, **about: Any) -> SavedModel:
    name, rules = type(learner).__name__, getattr(learner, "rules_", None)
    if not isinstance(rules, RuleModel):
        raise InputError(f"only a fitted rule learner can be saved, and this {name} has no rules_")
    if (loaded := getattr(learner, "saved_", None)) and loaded.model is rules:
        return loaded
    params = json.loads(json.dumps(learner.get_params(deep=False), default=_plain_param))
    return SavedModel.of(rules, algorithm=name_of(type(learner)), params=params, **about)


def _plain_param(value: object) -> object:
    if isinstance(value, Discretizer):
        return {"name": value.method, "bins": value.bins}
    if isinstance(value, Rule | Condition):
        return str(value) if isinstance(value, Rule) else value.wording
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else repr(value)


__getattr__ = moved_from(__name__)
