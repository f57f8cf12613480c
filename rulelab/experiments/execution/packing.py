"""A cell's predictions and rules as plain bytes and text, and back."""

import json
import zlib
from dataclasses import replace

import numpy as np
from pydantic import TypeAdapter

from rulelab.data.table import Table
from rulelab.data.target import Target
from rulelab.data.task import Role, Task, U
from rulelab.evaluation.prediction import Prediction
from rulelab.rules.condition import Condition
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule

_MODEL = TypeAdapter(RuleModel)


def packed(said: Prediction[Target]) -> bytes:
    """A table of floats: place, each field of the truth, answer, scores, and any weight."""
    weights = [] if said.rows.weights is None else [said.rows.weights]
    table = np.column_stack(
        [said.rows.places, *_fields(said.actual), said.predicted, said.scores, *weights]
    )
    return zlib.compress(table.astype("<f8").tobytes(), 1)


def unpacked(data: bytes, like: U, is_weighted: bool) -> Prediction[U]:
    """With a target `like` this one. Its rows have no columns and no groups."""
    start = 2 + len(_fields(like.y))
    end = start + like.n_scores
    table = np.frombuffer(zlib.decompress(data), "<f8").reshape(-1, end + is_weighted)
    actual = np.empty(len(table), like.y.dtype)
    for column, field in enumerate(_fields(actual), 1):
        field[:] = table[:, column]
    predicted = table[:, start - 1].astype(like.y.dtype if like.texts else float)
    roles = {"weight": Role("weight", table[:, end])} if is_weighted else {}
    rows = Task(Table({}, len(table)), replace(like, y=actual), table[:, 0].astype(np.intp), roles)
    return Prediction(rows, predicted, table[:, start:end])


def _fields(y: np.ndarray) -> list[np.ndarray]:
    return [y[name] for name in y.dtype.names] if y.dtype.names else [y]


def rules_json(rules: RuleModel) -> str:
    parts = [rules, *rules, *(condition for rule in rules for condition in rule.conditions)]
    if not set(map(type, parts)) <= {RuleModel, Rule, Condition}:
        return "null"  # a subclass may cover other rows than its fields say
    return json.dumps(_MODEL.dump_python(rules, exclude_defaults=True, warnings=False), default=str)


def rules_of(text: str | None) -> RuleModel | None:
    """Raises a ValidationError for rules that JSON could not hold."""
    return None if text is None else _MODEL.validate_json(text)
