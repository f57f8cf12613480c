"""What is remembered of a training file, so that new rows are read alike."""

import json
from collections.abc import Mapping
from typing import Any, Literal, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict

from rulelab.data.files.cells import split_names
from rulelab.data.values.columns import Kind
from rulelab.data.values.dates import first_year_round, years_of
from rulelab.data.values.labels import differ_beyond_spelling
from rulelab.data.values.options import ReadOptions, TrainedOptions, trained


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
    #: The sign or code of each numeric column that had one.
    currencies: dict[str, str] = {}
    #: The decimal mark, for numbers that read either way, such as 5.000.
    decimal: Literal[".", ","] | None = None
    #: For each column of dates, from which year a year of two digits counts.
    first_years: dict[str, int] = {}
    #: A name as the file had it, with its line break or padding, which a database keeps.
    headers: dict[str, str] = {}
    #: The values of the event column that were named as the event, as in `--event status=2`.
    events: tuple[str, ...] = ()

    @classmethod
    def of(cls, X: pd.DataFrame, kinds: Mapping[str, Kind], options: ReadOptions) -> Self:
        """Of the columns `kinds` of `X`, which was read from a file under `options`."""
        nominal = [name for name, kind in kinds.items() if kind == "nominal"]
        years = {n: years_of(X[n].to_numpy("M8[us]")) for n in kinds if kinds[n] == "date"}
        written = json.loads(X.attrs.get("written", "{}"))
        marks, units = written.get("marks", ()), written.get("units", {})
        units = {name: units[name] for name in units if kinds.get(name) == "numeric"}
        return cls(
            words=split_names(options.words, X.columns),
            missing=options.missing,
            date_order=options.date_order,
            any_case=tuple(name for name in nominal if differ_beyond_spelling(X[name])),
            percent=tuple(name for name, unit in units.items() if unit == "%"),
            currencies={name: unit for name, unit in units.items() if unit != "%"},
            decimal=options.decimal or (marks[0] if len(marks) == 1 else None),
            headers={n: raw for n, raw in written.get("headers", {}).items() if n in kinds},
            events=tuple(written.get("events", ())),
            first_years={
                name: options.first_year or first_year_round(own)
                for name, own in years.items()
                if len(own)
            },
        )

    def options(self, kinds: Mapping[str, Kind], splits_sets: bool) -> TrainedOptions:
        return TrainedOptions(
            **self.model_dump(exclude={"any_case", "currencies", "decimal", "headers", "events"}),
            nominal=tuple(n for n in kinds if kinds[n] == "nominal" and n not in self.any_case),
            sets=tuple(name for name in kinds if kinds[name] == "set" and splits_sets),
            usual_decimal=self.decimal,
            units=self.currencies | dict.fromkeys(self.percent, "%"),
        )

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A pickle lacks the fields that are newer than it."""
        super().__setstate__(state | {"__dict__": vars(type(self)()) | state["__dict__"]})


def as_trained(training: ReadOptions, given: ReadOptions) -> ReadOptions:
    """The options of a training file, with those `given` for the new rows."""
    lists = ("missing", "nominal", "percent")
    joined = {key: getattr(training, key) + getattr(given, key) for key in lists}
    units = trained(training).units
    vouched = split_names(given.percent, units)
    joined["units"] = {name: unit for name, unit in units.items() if name not in vouched}
    return training.model_copy(update=given.model_dump(exclude_defaults=True) | joined)
