"""Measures of answers that a test makes up."""

import numpy as np
import pandas as pd

from rulelab.data.survival import Survival
from rulelab.data.table import Table, as_frame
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


def said_of(target, predicted, scores=None, weights=None):
    """Of a number, or of a time to an event."""
    n = len(predicted)
    roles = {} if weights is None else {"weight": Role("w", np.asarray(weights, float))}
    scores = np.full((n, target.n_scores), np.nan) if scores is None else scores
    rows = Task(Table({}, n), target.settled(), np.arange(n), roles)
    return Prediction(rows, np.asarray(predicted, float), scores)


def censored(seed, n=60, step=1.0, weighted=False):
    """Exponential times rounded down to a `step`, so with ties and zeros, and tied risks."""
    random = np.random.default_rng(seed)
    score = random.normal(size=n).round(1)
    due, lost = random.exponential(5 * np.exp(-score)), random.exponential(8, n)
    time = np.minimum(due, lost) // step * step
    target = Survival.of_columns(pd.Series(due <= lost), pd.Series(time)).settled()
    risks = 1 - np.exp(-np.outer(np.exp(score), target.grid) / 5)
    return said_of(target, score, risks, random.integers(1, 4, n) if weighted else None)
