"""Measures of answers that a test makes up."""

import numpy as np

from rulelab.data.table import as_frame
from rulelab.data.target import Classes
from rulelab.data.task import Role, Task
from rulelab.evaluation.measures import MEASURES
from rulelab.evaluation.prediction import Fitted, FittedRules, Prediction
from rulelab.evaluation.rule_measures import Convention


def measure(names, rules, X, y, classes, scores, said, weights=None, positive=None, **convention):
    """`scores` has a column for each of `classes`. Any other class of `y` gets 0."""
    labels = list(dict.fromkeys([*classes, *y]))
    target = Classes(np.array([*map(labels.index, y)]), np.array(labels, dtype=object))
    roles = {} if weights is None else {"weight": Role("w", np.asarray(weights, float))}
    features = None if X is None else as_frame(X)
    rows = Task(features, target.about(positive), np.arange(len(y)), roles)
    scores = np.full((len(y), len(classes)), np.nan) if scores is None else scores
    scores = np.pad(scores, ((0, 0), (0, len(labels) - len(classes))))
    model = Fitted() if rules is None else FittedRules(rules)
    prediction = Prediction(rows, target.coded(said), scores, model)
    return {n: MEASURES[n].value(prediction.counted_by(Convention(**convention))) for n in names}
