"""What is remembered of a training file, so that new rows are read alike."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict

from rulelab.data.files.cells import split_names
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import differ_beyond_spelling
from rulelab.data.values.options import ReadOptions


class Reading(BaseModel):
    """How the training file was read, where a new file must be read alike."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    words: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    #: Nominal columns in which no two training labels differed only by letter case.
    any_case: tuple[str, ...] = ()
    #: Numeric columns that had the per cent sign, so that 12% is 12.
    percent: tuple[str, ...] = ()

    @classmethod
    def of(cls, X: pd.DataFrame, kinds: Mapping[str, Kind], options: ReadOptions) -> Self:
        """Of the columns `kinds` of `X`, which was read from a file under `options`."""
        nominal = [name for name, kind in kinds.items() if kind == "nominal"]
        return cls(
            words=split_names(options.words, X.columns),
            missing=options.missing,
            date_order=options.date_order,
            any_case=tuple(name for name in nominal if differ_beyond_spelling(X[name])),
            percent=tuple(n for n in X.attrs.get("percent", "").splitlines() if n in kinds),
        )

    def options(self, kinds: Mapping[str, Kind], splits_sets: bool) -> ReadOptions:
        return ReadOptions(
            **self.model_dump(exclude={"any_case"}),
            nominal=tuple(name for name in kinds if name not in self.any_case),
            sets=tuple(name for name in kinds if kinds[name] == "set" and splits_sets),
        )

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A pickle lacks the fields that are newer than it."""
        super().__setstate__(state | {"__dict__": vars(type(self)()) | state["__dict__"]})
