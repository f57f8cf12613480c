"""What a user may say about a file, and what reading it says back."""

import codecs
import re
from collections.abc import Collection
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from rulelab.errors import warn

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_ONE_OR_MANY = BeforeValidator(lambda v: [v] if isinstance(v, str | int | float) else v)
Names = Annotated[tuple[str, ...], _ONE_OR_MANY]


class ReadOptions(BaseModel):
    """Each field is a key of a config's data set entry, and a flag of `rulelab fit`."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    drop: Names = ()
    keep: Names = ()
    nominal: Names = ()
    numbers: Names = ()
    sets: Names = ()
    words: Names = ()
    percent: Names = ()
    missing: Names = ()
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    first_year: Annotated[int, Field(ge=1000, le=9000)] | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: Annotated[int, Field(ge=0)] | None = None

    @property
    def missing_pattern(self) -> str:
        """-1 stands for -1.0 too, and a day for its midnight."""
        wholes = [f"{text}[.,]00?" for text in self.missing if text.removeprefix("-").isdecimal()]
        return f"(?:{'|'.join([*map(re.escape, self.missing), *wholes])})(?: 00:00:00)?"

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        separator = separator and _SEPARATOR_NAMES.get(separator, separator)
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise ValueError("must be one character, such as ';', or tab or space")
        return separator

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            return encoding and codecs.lookup(encoding).name.removesuffix("-sig")
        except LookupError:
            raise ValueError("must name an encoding, such as utf-8 or windows-1250") from None


class TrainedOptions(ReadOptions):
    """With what a model remembers of its training file. That settles only what is in doubt."""

    usual_decimal: Literal[".", ","] | None = None
    units: dict[str, str] = {}  # by column: the per cent sign or a currency
    first_years: dict[str, int] = {}


_UNTRAINED = TrainedOptions()


def trained(options: ReadOptions) -> TrainedOptions:
    """What the options remember of a training file: nothing, if there was none."""
    return options if isinstance(options, TrainedOptions) else _UNTRAINED


class Coded(NamedTuple):
    """The numbers behind a column whose cells are their value labels."""

    numbers: pd.Series
    is_quantity: bool


class Notes(list[str]):
    """What reading one file left out or assumed, and what the file says of itself."""

    def __init__(
        self, file: str, known: Collection[str] | None = None, wanted: Collection[str] = ()
    ) -> None:
        self.file = file
        self.wanted = wanted  # the names of columns that it must have
        self.known = known  # a model's labels, if the file holds new rows for one
        self.separator = ","
        self.has_commas = False  # within numbers, in its first rows
        self.target: str | None = None
        self.weight: str | None = None  # the column of the rows' weights
        self.has_target: slice | np.ndarray = slice(None)  # which rows
        self.ignored: list[str] = []
        self.headers: dict[str, str] = {}  # as the file has them, where a name was tidied
        self.coded: dict[str, Coded] = {}
        self.units: dict[str, str] = {}  # of the columns that had a per cent sign or a currency
        self.marks: set[str] = set()  # the decimal marks of numbers that programs write otherwise
        self.decimal: str | None = None  # the mark with which its typed numbers became text

    def mend(self, option: str) -> str:
        """The advice for a file. A frame has no options, but types."""
        return option if self.file else "Convert the column, or make it a category if it has labels"

    def skip(self, note: str) -> None:
        """Note rows that hold no data. Without them, predictions do not line up with the file."""
        (self.append if self.known is None else self.warn)(note)

    def warn(self, note: str) -> None:
        """Note something that the user should check."""
        self.append(note)
        warn(f"{self.file}: {note}" if self.file else note)


def counted(number: int, noun: str) -> str:
    """As "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
