"""How wrong a model is on each row."""

from pathlib import Path

import numpy as np
import pandas as pd

from rulelab.data.positive import REST, class_places
from rulelab.data.survival import Survival
from rulelab.data.table import Frame, as_frame
from rulelab.data.target import Classes, Number
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, listing, warn
from rulelab.rules.model import RuleModel
from rulelab.rules.seen import seems_training

TRAINING = "model seems to have learned from these rows, which hide its errors. Give it new ones"
RowLosses = tuple[Number, str]  # a target named after its mean, and what it is in a sentence


def predictions_of(model: object, X: Frame) -> np.ndarray:
    """Those of a model file, a RuleModel, or anything with `predict`."""
    if isinstance(model, str | Path):
        from rulelab.rules.model_file import SavedModel

        saved = SavedModel.read(model)
        model, X = saved.model, saved.table(as_frame(X, saved.model.schema))
    rules = getattr(model, "rules_", model)
    if isinstance(rules, RuleModel) and seems_training(rules, rules.table(X)):
        warn(f"the {TRAINING}")
    if isinstance(rules, RuleModel) and rules.kind is Survival:
        raise InputError("--model is for a class or a number, not for a time to an event")
    if isinstance(model, RuleModel) and model.readout:
        return model.readout.predicted(model.totals(X))
    if isinstance(model, RuleModel):
        return np.array(model.classes, dtype=object)[model.predicted(model.probabilities(X))]
    if not hasattr(model, "predict"):
        raise InputError("model must be a fitted model, or the path of a saved one")
    return model.predict(X)


def absolute_error(actual: np.ndarray, predicted: np.ndarray) -> RowLosses:
    note = "A row's loss is the distance between its prediction and its value."
    return Number(np.abs(predicted - actual), name="mean absolute error"), note


def class_loss(target: Classes, predictions: pd.Series) -> RowLosses:
    """Whether a predicted class is wrong, or the squared error of a probability."""
    classes, y, (codes, distinct) = target.texts, target.y, pd.factorize(predictions)
    places, said = class_places(classes, distinct), [*map(as_text, distinct)]
    said = [label if at < 0 else classes[at] for label, at in zip(said, places, strict=True)]
    if len(classes) > 2 and (named := [c for c in classes if REST.format(c) in said]):
        is_wrong = (np.array(said)[codes] == named[0]) != (y == classes.index(named[0]))
        note = f"A row's loss is 1 if it is wrongly taken to be {named[0]}, or not to be."
        return Number(is_wrong.astype(float), name="error rate"), note
    heads = places[codes]
    numbers = pd.to_numeric(pd.Series(said), errors="coerce").to_numpy(float)[codes]
    # Just 0 and 1 are likelier another coding of the classes, unless `positive` says what 1 is.
    is_graded = target.chosen is not None or (numbers % 1 > 0).any()
    if (heads < 0).any() and len(classes) == 2 and is_graded and (abs(numbers - 0.5) <= 0.5).all():
        if (head := target.chosen) is None:  # any useful model gives its class the higher figures
            head = int(numbers[y == 1].mean() >= numbers[y == 0].mean())
        note = (
            f"The predictions were taken for probabilities of class {classes[head]}, and a "
            "row's loss is their squared error. --positive names the class."
        )
        return Number((numbers - (y == head)) ** 2, name="Brier score"), note
    note = "A row's loss is 1 if its predicted class is wrong, and otherwise 0."
    if strays := [label for label in said if label not in classes]:
        is_recoded = len(classes) == 2 and not {*classes} <= {*said}
        if is_recoded or (heads < 0).mean() > 1 / 2 or (numbers[heads < 0] % 1 > 0).any():
            raise InputError(
                f"the predictions hold {listing(strays[:3])}, but the target's classes are "
                f"{listing(classes)}. Spell the classes alike or, for two classes, give "
                "probabilities from 0 to 1. If the target is a quantity, pass --numeric"
            )
        note += f" No row has the predicted class {listing(strays)}."
    return Number((heads != y).astype(float), name="error rate"), note
