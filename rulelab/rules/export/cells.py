"""How `predict` reads each tested column, as facts that SQL and formulas can follow row by row."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulelab.data.table import Numeric
from rulelab.data.values import labels
from rulelab.data.values.codes import names_codes
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError
from rulelab.rules.condition import Condition
from rulelab.rules.model_file import SavedModel

#: What is missing among numbers and dates, in lower case. DuckDB writes some NaNs with a sign.
NO_VALUE = sorted({text.lower() for text in labels.MISSING | labels.NO_VALUE} | {"-nan"})
#: DuckDB's CSV reader or PostgreSQL's COPY makes booleans of these.
TRUTHS = {"true": "false", "yes": "no", "y": "n", "t": "f", "on": "off"}
_OPPOSITE = TRUTHS | {no: yes for yes, no in TRUTHS.items()}
DATES = Numeric(np.empty(0), "date")
DAY, _WHOLE = re.compile(r"\d{4}-\d\d-\d\d"), re.compile(r"-?\d+")
_DECIMAL = re.compile(r"-?\d+(\.\d+)?")
# Such as 8:30, 1-2, 13.1.2020 and Jan-20.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_MOMENT = re.compile(rf"\d+([-/:]|\.\d+\.)\d|\d+[- ]{_MONTH}|{_MONTH}[- ]\d", re.IGNORECASE)


@dataclass(frozen=True)
class TestedColumn:
    """One column, with the `tests` of it and what its training file `declared` to be missing.

    `usual` is the range of its numbers' sizes in training, if the model knows it.
    """

    name: str
    kind: Kind
    tests: tuple[Condition, ...]
    declared: tuple[str, ...]
    is_any_case: bool
    is_percent: bool
    is_words: bool
    has_decimal_comma: bool
    usual: tuple[float, float] | None

    @cached_property
    def known(self) -> list[str]:
        """The values that the rules name."""
        return sorted({as_text(value) for test in self.tests for value in test.values})

    @property
    def with_opposites(self) -> list[str]:
        """The known labels, with the No to a Yes, which a table of booleans no longer spells."""
        found = {label.lower(): label for label in self.known}
        for label in self.known:
            if other := _OPPOSITE.get(label.lower()):
                styled = other.upper() if label.isupper() else other.title()
                found.setdefault(other, other if label.islower() else styled)
        return sorted({*self.known, *found.values()})

    @cached_property
    def folds(self) -> bool:
        """Whether labels are compared without their letter case and inner spacing."""
        is_label = self.kind == "nominal" and bool(self.known)
        is_any_case = self.is_any_case or names_codes(self.name, self.known)
        return is_label and is_any_case and labels.differ_beyond_spelling(self.known)

    def spelt(self, value: str | float) -> str:
        """A label in the form in which it is compared."""
        return labels.key(as_text(value)) if self.folds else as_text(value)

    def item(self, value: str | float) -> str:
        """A member of a set, which outside Python is a text that lists its items."""
        if labels.tags(item := as_text(value)) != {item}:
            raise InputError(
                f"{item!r} in column {self.name!r} cannot be an item in a list of them. "
                "Leave , ; | and outer quotes out, and fit again"
            )
        return item

    @property
    def minds_markers(self) -> bool:
        """Whether it matters that `N/A` or `?` is missing, and not one more unseen label."""
        is_mistaken = {*map(self.spelt, self.known)} & {*map(self.spelt, labels.MISSING)}
        return bool(is_mistaken) or not all(test.wanted for test in self.tests)

    @property
    def known_markers(self) -> list[str]:
        """Markers that are labels here, as the rules name them."""
        return sorted(labels.MISSING.intersection(self.known)) if self.kind == "nominal" else []

    @property
    def missing_texts(self) -> list[str]:
        """Each spelling of `ReadOptions.missing_pattern` that this kind of column could hold."""
        texts = list(self.declared)
        for text in self.declared:
            if _WHOLE.fullmatch(text):
                texts += [text + end for end in (".0", ".00", ",0", ",00")]
            elif DAY.fullmatch(text):
                texts.append(f"{text} 00:00:00")
        return texts

    @property
    def missing_numbers(self) -> list[float]:
        return [float(text) for text in self.declared if _DECIMAL.fullmatch(text)]

    @property
    def may_be_truths(self) -> bool:
        """Whether a numeric column is tested as one of 0 and 1 would be."""
        return all(abs(float(value)) <= 1 for value in self.known)

    @property
    def bound_sizes(self) -> list[float]:
        return [size for value in self.known if 0 < (size := abs(float(value))) < math.inf]

    @property
    def by_number(self) -> dict[float, str]:
        """The label that a cell typed as a number stands for: 7 for `007`, and 1 for `True`."""
        exact_last = sorted(self.with_opposites, key=lambda x: as_text(labels.meaning(x)) == x)
        meant = {labels.meaning(label): label for label in exact_last}
        return {number: label for number, label in meant.items() if isinstance(number, float)}

    @property
    def moments(self) -> list[str]:
        """The labels of which a loader or a spreadsheet may make dates or times."""
        return [label for label in self.known if _MOMENT.match(label)]

    @property
    def by_truth(self) -> dict[str, list[str]]:
        """For a label that means true or false, its other spellings, in lower case."""
        spellings = {}
        for digit, word in enumerate(("false", "true")):
            if len(alike := [label for label in self.known if labels.meaning(label) == digit]) == 1:
                is_word = alike[0].lower() == word
                spellings[alike[0]] = [word, *[str(digit), f"{digit}.0"] * is_word]
        return spellings

    @property
    def wholes(self) -> list[str]:
        """The labels that may also be written with zeros after a point."""
        keys = map(self.spelt, self.known)
        return [key for key in keys if _WHOLE.fullmatch(key)] if self.folds else []

    @property
    def has_spaces(self) -> bool:
        return self.folds and any(" " in self.spelt(label) for label in self.known)

    @property
    def respellings(self) -> dict[str, str]:
        """What to replace, in order, so that lower case need only be known for A to Z.

        Only the letters of known values matter: with any other, a cell is unseen anyway.
        """
        spelt = "\0".join(map(self.spelt, self.known))
        found: dict[str, str] = {}
        for letter in sorted({*"".join(self.known), *spelt, "ß", "ς"}):
            for form in (letter, letter.upper()) if self.folds else (letter,):
                usual = labels.composed(form).casefold() if self.folds else form
                if len(form) == 1 and not form.isascii() and usual in spelt:
                    apart = unicodedata.normalize("NFD", form)
                    found |= dict.fromkeys([apart, form], usual)
        longest_first = sorted(found, key=len, reverse=True)
        return {old: found[old] for old in longest_first if old != found[old]}


def cells_of(saved: SavedModel, is_explained: bool = False) -> dict[str, TestedColumn]:
    """For each column that the model tests. A reason tells any missing value from a new label."""
    options = saved.read_options()
    profiles = saved.model.profile.columns if saved.model.profile else {}
    rules = saved.model.rules + saved.model.policies
    tests = dict.fromkeys(test for rule in rules for test in rule.conditions)
    if is_explained:
        tests |= {Condition(name, "is known"): None for name in saved.model.columns}
    return {
        name: TestedColumn(
            name,
            kind,
            tuple(test for test in tests if test.column == name),
            options.missing,
            is_any_case=name not in options.nominal,
            is_percent=name in options.percent,
            is_words=name in options.words,
            has_decimal_comma=saved.reading.decimal == ",",
            usual=profiles[name].usual if name in profiles else None,
        )
        for name, kind in saved.model.columns.items()
    }
