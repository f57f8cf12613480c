"""The forms in which a learner can be given its columns and classes."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulelab.data.target import Classes, Target
from rulelab.data.task import Task
from rulelab.data.values.labels import as_text
from rulelab.learners.common.encoding import Encoder

_REFUSED_IN_NAMES = re.compile(r'[\[\]<>{}":,\x00-\x1f]')  # by XGBoost or LightGBM


class Form(NamedTuple):
    """The names are an entry's keys. None is False, unless `fit` fails on that."""

    named_columns: bool | None = None
    numbered_classes: bool | None = None

    def trials(self) -> list["Form"]:
        """Labels are kept longest: code that looks for one may run on numbers, to no end."""
        named, numbered = ((False, True) if given is None else (given,) for given in self)
        return [Form(columns, classes) for classes in numbered for columns in named]

    def __str__(self) -> str:
        return ", ".join(f"{key}: true" for key, is_set in self._asdict().items() if is_set)


class Inputs:
    """Turns rows into what a learner is given. All that it knows comes from the training rows."""

    def __init__(
        self, train: Task[Target], encoder: Encoder | None, form: Form, ascii_labels: bool = False
    ) -> None:
        self.encoder, self.form, self.train = encoder, form, train
        self._ascii_labels = ascii_labels
        self._labels = np.array(train.target.texts, dtype=object)
        self._odd: list[str] = []
        if form.named_columns and not encoder:
            self._odd = [name for name, column in train.X.items() if not _is_plain(column)]
        self._odd_encoder = Encoder().fit(train.X[self._odd]) if self._odd else None

    def X(self, rows: Task[Target]) -> pd.DataFrame | np.ndarray:
        if self.encoder and not self.form.named_columns:
            return self.encoder.transform(rows.X)
        if self.encoder:
            frame = _encoded(self.encoder, rows.X)
        else:
            frame = _with_codes(rows.X) if self._ascii_labels else rows.X.copy(deep=False)
            if not self.form.named_columns:
                return frame
            frame = self._finite(frame.drop(columns=self._odd).reset_index(drop=True))
            if self._odd_encoder:
                frame = pd.concat([frame, _encoded(self._odd_encoder, rows.X[self._odd])], axis=1)
        return frame.set_axis(plain_names(frame.columns), axis=1)

    def _finite(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With the encoder's stand-ins for infinite numbers, which some packages refuse."""
        for name, column in frame.select_dtypes("floating").items():
            if (is_infinite := column.isin([np.inf, -np.inf])).any():
                stand_ins = Encoder().fit(self.train.X[[name]]).transform(frame[[name]])
                frame[name] = column.mask(is_infinite, stand_ins[:, 0].astype(column.dtype.type))
        return frame

    def y(self, positive_times: bool = False) -> pd.Series | np.ndarray:
        """With `positive_times`, a time of 0 becomes the next one."""
        if self.form.numbered_classes:
            return self.train.y.astype(np.intp)
        y = self.train.target.for_fit
        if positive_times and (fields := getattr(y.dtype, "names", None)):
            times = y[fields[1]]
            times[times == 0] = times[times > 0].min(initial=times.max() or 1)
        return y.to_numpy(copy=True) if self.encoder and isinstance(y, pd.Series) else y

    def numbered(self, params: dict[str, Any]) -> dict[str, Any]:
        """With the number of each class that `positive` or `class_weight` names."""
        numbers = {label: number for number, label in enumerate(self._labels)}

        def numbered(name: str, value: Any) -> Any:
            name = name.rpartition("__")[2]
            if name == "positive" and isinstance(value, str):
                return numbers.get(value, value)
            is_weights = name == "class_weight" and isinstance(value, dict)
            if is_weights and all(as_text(label) in numbers for label in value):
                return {numbers[as_text(label)]: weight for label, weight in value.items()}
            return value

        return {name: numbered(name, value) for name, value in params.items()}

    def labels(self, answers: np.ndarray) -> np.ndarray:
        """The data's own labels for the classes that the learner names."""
        if not self.form.numbered_classes:
            return answers
        numbers, answers = Classes(self.train.y, np.arange(len(self._labels))), np.asarray(answers)
        places = numbers.coded(answers.astype(int) if answers.dtype == bool else answers)
        return self._labels[places]


def plain_names(names: Iterable[object]) -> list[str]:
    """Distinct names without the signs that some packages refuse. Most stay as they are."""
    plain: dict[str, str] = {}
    for given in names:
        name = stem = _REFUSED_IN_NAMES.sub("_", str(given))
        copies = 1
        while (key := name.replace(" ", "_")) in plain:  # as LightGBM compares them
            copies += 1
            name = f"{stem}_{copies}"
        plain[key] = name
    return list(plain.values())


def _is_plain(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_numeric_dtype(column)


def _with_codes(X: pd.DataFrame) -> pd.DataFrame:
    """With numbers for the labels of each column that has any but ASCII text."""
    X = X.copy(deep=False)
    for name, column in X.select_dtypes("category").items():
        labels = column.cat.categories
        if not all(isinstance(label, str) and label.isascii() for label in labels):
            X[name] = column.cat.rename_categories(range(len(labels)))
    return X


def _encoded(encoder: Encoder, X: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(encoder.transform(X), columns=encoder.get_feature_names_out())
