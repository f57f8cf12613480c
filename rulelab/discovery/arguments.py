"""The columns that `discover` is given: checked, and as a target."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.survival import Survival
from rulelab.data.table import Frame, as_frame
from rulelab.data.target import Classes, Number, Target, as_numbers
from rulelab.discovery import losses
from rulelab.errors import InputError, warn
from rulelab.learners.parameters import Horizons
from rulelab.limits import CLASSES

_MOST_CODES = 20  # different numbers that may still be classes, as in a file


def target_of(y: pd.Series, numeric: bool | None, positive: object) -> Target:
    name = "y" if y.name is None else str(y.name)
    if not (_is_quantity(y) if numeric is None else numeric):
        if y.dtype.kind in "iuf" or _is_decimal(y):
            CLASSES.check(y.nunique(), "The target", "If it is a quantity, pass numeric=True")
        return Classes.of(y.rename(name))
    if positive is not None:
        raise InputError(
            f"--positive names a class, but {name!r} is numeric. Leave it out, or if the "
            f"numbers are class codes, pass --nominal {name!r} (numeric=False in Python)"
        )
    return Number(as_numbers(y, "the target"), name=name)


def survival_of(y: pd.Series, event: pd.Series, at: Horizons) -> Survival:
    target = Survival.of_columns(event, y)
    target.check_events()
    return target.by(at)


def complete_rows(
    X: Frame, model: object, **given: ArrayLike | None
) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """X and the `given` columns, for the rows that have an outcome. A column of X that is also
    given, as by `treatment=X.arm`, is not searched."""
    frame = as_frame(X)
    if sum(each is not None for each in (model, given["prediction"], given["treatment"])) > 1:
        raise InputError("ask one question: give just one of treatment, model and prediction")
    if given["y"] is None:
        raise InputError("discover requires y to be passed, but the target y is None")
    if given["event"] is None and _has_events(given["y"]):
        both = Survival.of(given["y"]).frame
        given["y"], given["event"] = (column for _, column in both.items())
        frame = frame.drop(
            columns=[name for name in both if isinstance(name, str) and name in frame]
        )
    asked = {"treatment": given["treatment"], "prediction": given["prediction"], "model": model}
    for name, value in asked.items():
        if value is not None and given["event"] is not None:
            raise InputError(f"--{name} is for a class or a number, not for a time to an event")
    if model is not None:
        given["prediction"] = losses.predictions_of(model, X)
    columns = {
        n: _column(values, n, len(frame)) for n, values in given.items() if values is not None
    }
    if taken := [column.name for column in columns.values() if _is_in(column, frame)]:
        frame = frame.drop(columns=taken)
    is_whole = np.ones(len(frame), dtype=bool)
    for name in ("y", "event", "treatment", "prediction"):
        noun = "outcome" if name == "y" else name
        if name in columns and (lacking := is_whole & _is_missing(columns[name])).any():
            if not (is_whole := is_whole & ~lacking).any():
                raise InputError(f"no row has {'an' if noun[0] in 'oe' else 'a'} {noun}")
            # A control is often left blank, and pandas reads "None" as missing.
            mend = ". If they are the control, give them a value" * (name == "treatment")
            warn(f"left out {lacking.sum():,} row(s) with no {noun}{mend}")
    if is_whole.all():
        return frame, columns
    return frame[is_whole], {name: column[is_whole] for name, column in columns.items()}


def _has_events(y: object) -> bool:
    """Whether it is scikit-survival's structured array, or a frame of two columns."""
    names = getattr(getattr(y, "dtype", None), "names", None)
    return bool(names) or getattr(y, "shape", ())[1:] == (2,)


def _column(values: ArrayLike, name: str, rows: int) -> pd.Series:
    if isinstance(values, str):
        raise InputError(f"{name} takes a column's values, not its name: pass data[{values!r}]")
    column: pd.Series = values
    if not isinstance(values, pd.Series):
        cells = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if cells.shape not in ((cells.size,), (cells.size, 1)):
            raise InputError(f"{name} needs one value for each row, not the shape {cells.shape}")
        column = pd.Series(cells.ravel(), name=getattr(values, "name", None))
    if len(column) != rows:
        raise InputError(f"X has {rows} rows but {name} has {len(column)}")
    return column.infer_objects()


def _is_in(column: pd.Series, frame: pd.DataFrame) -> bool:
    """By name and values: a column of another library's frame has no index, and other types."""
    if not isinstance(own := frame.get(column.name), pd.Series):
        return False
    return pd.Series(own.to_numpy(object)).equals(pd.Series(column.to_numpy(object)))


def _is_missing(column: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(column)
    if column.dtype.kind != "O":
        return codes < 0
    are_blank = [isinstance(value, str | bytes) and not value.strip() for value in distinct]
    return np.array([*are_blank, True])[codes]


def _is_decimal(y: pd.Series) -> bool:
    return pd.api.types.infer_dtype(y) == "decimal"


def _is_quantity(y: pd.Series) -> bool:
    if _is_decimal(y) and y.nunique() > _MOST_CODES:  # as a database gives money
        y = y.astype(float)
    return y.dtype.kind == "f" and bool((y % 1 != 0).any())
