"""What a column holds: numbers, dates, labels or sets. One policy for files and frames."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from rulelab.data.parts import Parts
from rulelab.data.values import labels
from rulelab.data.values.codes import are_codes, names_codes
from rulelab.data.values.identifiers import why_identifier
from rulelab.data.values.labels import Nominal, as_text
from rulelab.data.values.numbers import widened
from rulelab.data.values.options import Notes, ReadOptions
from rulelab.data.values.pool import Columns, Pool
from rulelab.data.values.quantities import Quantities
from rulelab.data.values.texts import Text, Texts, matches
from rulelab.data.values.units import check_unit
from rulelab.errors import InputError, listing

Kind = Literal["nominal", "numeric", "date", "set"]
Values = np.ndarray | Nominal  # an array holds float64, datetime64 or sets

_MANY_TEXTS = 1_000
_COLLECTIONS = (set, frozenset, list, tuple, np.ndarray)


def kind_of(cells: pd.Series) -> Kind:
    """The kind that the column's type shows. Text counts as nominal until it is understood."""
    dtype = cells.dtype
    if isinstance(dtype, (pd.CategoricalDtype, pd.StringDtype)) or dtype.kind == "b":
        return "nominal"
    if dtype.kind in "iuf" or types.is_numeric_dtype(dtype):
        return "numeric"
    if dtype.kind == "m" or isinstance(dtype, pd.PeriodDtype):
        raise InputError(
            f"column {cells.name!r} holds durations or periods. "
            "Give it a unit first, such as with .dt.days or .dt.to_timestamp()"
        )
    content = types.infer_dtype(cells, skipna=True)
    if content in ("integer", "floating", "mixed-integer-float", "decimal"):
        return "numeric"
    if content in ("datetime64", "datetime", "date"):
        return "date"
    is_mixed = content in ("mixed", "unknown-array")
    return "set" if is_mixed and any(isinstance(c, _COLLECTIONS) for c in cells) else "nominal"


def named_once(
    cells: pd.DataFrame, needed: Collection[str] | None = None, shown: Callable[[str], str] = repr
) -> pd.DataFrame:
    """Without repeats of a column. Those that differ are refused, if they are among the needed."""
    if len(set(cells.columns.tolist())) == cells.shape[1]:
        return cells
    for name in cells.columns[is_repeat := cells.columns.duplicated()].unique():
        first, *others = (column for _, column in cells[name].items())
        if (needed is None or name in needed) and not all(map(first.equals, others)):
            raise InputError(f"more than one column is named {shown(name)}. Rename one of them")
    return cells.loc[:, ~is_repeat]


class ColumnReader:
    """Types the columns of one table, or just those of the given `names`."""

    def __init__(
        self, cells: pd.DataFrame, options: ReadOptions, notes: Notes, names: Collection[str] = ()
    ) -> None:
        self.cells, self.options, self.notes = cells, options, notes
        self._columns: Columns = cells
        if not (notes.file and cells.columns.is_unique):  # a file's texts seldom need a series
            self._columns = {name: cells[name] for name in names} or dict(cells.items())
        self.texts = Pool(self._columns, bool(notes.file))
        self.quantities = Quantities(options, notes, self.texts)

    def heed(self, table: pd.DataFrame) -> None:
        """Let the whole table settle a doubt, as over 1,200. It is read only if one arises."""
        texts = (Text(cells) for _, cells in table.items() if cells.dtype == "str")
        self.quantities = Quantities(self.options, self.notes, texts)

    def inferred(self, name: str) -> Values:
        """The column as the options declare it, or else as whatever its values are."""
        if name in self.options.sets + self.options.words:
            return self.of_kind(name, "set")
        if name in self.options.nominal:
            return self.nominal(self.texts[name])
        is_quantity = name in self.notes.coded and self.notes.coded[name].is_quantity
        if is_quantity or name in self.options.numbers:
            return self.of_kind(name, "numeric")
        values = self._by_values(name)
        return values if isinstance(values, Nominal) else self._codes(name, values) or values

    def _codes(self, name: str, numbers: np.ndarray) -> Nominal | None:
        """Read from the cells, as new rows will be."""
        if not are_codes(name, numbers):
            return None
        text = Text(self._columns[name])
        self._tell_of_codes(name)
        spelt = [*map(labels.whole, self._present(text))]
        return text.labelled(self._one_spelling(text, spelt))

    def _tell_of_codes(self, name: str) -> None:
        mend = f"If they are quantities, pass --numbers {name!r}"
        self.notes.append(f"column {name!r} seems to hold codes, so is read as labels. {mend}")

    def _by_values(self, name: str) -> Values:
        if (
            name not in self.texts.arrays
            and (kind := kind_of(cells := self._columns[name])) != "nominal"
        ):
            return self._typed(cells, kind)
        text = self.texts[name]
        if text.is_open and (parsed := self._parsed(text)) is not None:
            return text.spread(parsed)
        is_judged = self.notes.file and name not in self.options.keep and not text.has_repeats
        if is_judged and len(text.rows) > _MANY_TEXTS:
            raw = Nominal(text.codes, pd.array(text.texts, "str"))
            if why_identifier(name, raw):  # it will be left out, so it is not worth sorting
                return raw
        return self.nominal(text)

    def of_kind(self, name: str, kind: Kind, known: Collection[str] = ()) -> Values:
        """A column whose kind a model has settled. `known` are the values that its rules name."""
        return self.in_parts(name, kind, known).first

    def in_parts(self, name: str, kind: Kind, known: Collection[str] = ()) -> Parts[Any]:
        """The `Values` of each part."""
        if kind == "nominal":
            return self._labels(name, set(map(as_text, known)))
        cells = self._parts(name)
        if kind == "set":
            return cells.map(self._sets).kept()
        if coded := self.notes.coded.get(name):
            cells = cells.map(lambda own: coded.numbers.loc[own.index])
        if kind_of(cells.first) == kind:
            values = self._typed_parts(cells, kind)
        else:
            column, quantities = self._texts(name), self.quantities
            read = quantities.dates(column, known) if kind == "date" else quantities.numbers(column)
            values = column.by_row(read)
        if kind == "numeric":
            check_unit(name, values, known, self.options, self.notes)
        return values

    def _parts(self, name: str) -> Parts[pd.Series]:
        return Parts.of(self._columns[name])

    def _texts(self, name: str) -> Texts:
        return self.texts[name]

    def _labels(self, name: str, known: set[str]) -> Parts[Nominal]:
        return Parts.of(self._as_known(Text(self._columns[name]), known))

    def _sets(self, cells: pd.Series) -> np.ndarray:
        if kind_of(cells) == "set":
            return cells.to_numpy(object)
        text = Text(cells)
        split = labels.words if text.name in self.options.words else labels.tags
        return np.array([*map(split, self._present(text)), frozenset()])[text.codes]

    def nominal(self, text: Text) -> Nominal:
        """Labels as the user wrote them, with one spelling each."""
        text = Text(text.cells) if text.has_repeats else text
        column = text.labelled(spelt := self._present(text))
        if not text.is_open or text.name in self.options.nominal or why_identifier("", column):
            return column
        usual = self._one_spelling(text, spelt)
        return column if usual == spelt else text.labelled(usual)

    def _parsed(self, text: Text) -> np.ndarray | None:
        return self.quantities.inferred(text)

    def _typed(self, cells: pd.Series, kind: Kind) -> np.ndarray:
        if kind == "set":
            return cells.to_numpy(object)
        return self._typed_parts(Parts.of(cells), kind).first

    def _typed_parts(self, cells: Parts[pd.Series], kind: Kind) -> Parts[np.ndarray]:
        values = cells.map(partial(self._stored, kind=kind)).kept()
        return widened(values).kept() if kind == "numeric" else values

    def _stored(self, cells: pd.Series, kind: Kind) -> np.ndarray:
        if self.options.missing:
            text = Text(cells)
            cells = cells.mask(text.labelled(self._present(text)).codes < 0)
        if kind == "date":
            return pd.to_datetime(cells, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
        if cells.dtype.kind == "c":
            raise InputError(f"column {cells.name!r}: Complex data not supported")
        size = getattr(cells.dtype, "itemsize", 8) if cells.dtype.kind == "f" else 8
        is_numpy = isinstance(cells.dtype, np.dtype) and cells.dtype != object
        return cells.values if is_numpy else cells.to_numpy(f"f{size}", na_value=np.nan)

    def _present(self, text: Text, known: Collection[str] = ()) -> list[str]:
        """The texts, with "" for those that mean missing."""
        missing = labels.MISSING.difference(known) if text.is_open else set()
        if self.options.missing:
            declared = text.each(matches, self.options.missing_pattern)
            missing.update(text.texts.filter(declared).to_pylist())
        return ["" if label in missing else label for label in text.spelt]

    def _one_spelling(self, text: Text, spelt: list[str]) -> list[str]:
        column, written = f"column {text.name!r}", [*map(labels.composed, spelt)]
        usual = labels.usual_spellings(written, text.rows)
        if merged := [f"{a!r} as {b!r}" for a, b in zip(written, usual, strict=True) if a != b]:
            mend = f"If they differ, pass --nominal {text.name!r}"
            self.notes.warn(f"{column}: read {listing(merged)}. {mend}")
        if marked := labels.punctuated(usual, usual):
            mend = f"Correct that, or pass --nominal {text.name!r} if they do differ"
            problem = f"only punctuation sets {listing(map(repr, marked))} apart from another label"
            self.notes.warn(f"{column}: {problem}. {mend}")
        if "NA" in spelt:
            mend = "If it means missing, pass --missing NA"
            self.notes.warn(f"{column}: 'NA' is read as a label. {mend}")
        return usual

    def _as_known(self, text: Text, known: set[str]) -> Nominal:
        """Labels as a model spells them, where a change of type or of case is beyond doubt."""
        spelt = self._present(text, known)
        if text.name not in self.options.nominal or names_codes(text.name, known):
            spelt = labels.known_spellings(spelt, known)
        unseen = (label for label in spelt if label not in known)
        if self.notes.file and (marked := labels.punctuated(unseen, known)):
            self.notes.warn(
                f"column {text.name!r} has {listing(map(repr, marked))}: with that punctuation, "
                "it is read as a new label. If it is none, write it as in the training data"
            )
        meant = {labels.meaning(label): label for label in sorted(known.difference(spelt))}
        found = {new: labels.meaning(new) for new in spelt if meant and new and new not in known}
        near = {label: meant[value] for label, value in found.items() if value in meant}
        is_other_type = {*map(type, found.values())}.isdisjoint(map(type, meant))
        if near and (text.is_typed or set(found.values()) <= {0, 1}):
            spelt = [near.get(label, label) for label in spelt]
        elif near:
            self.notes.warn(
                f"column {text.name!r} has {listing(map(repr, near.values()))} only in another "
                "spelling, which this model takes for a different label"
            )
        elif found and is_other_type and known.isdisjoint(spelt):
            self.notes.warn(
                f"column {text.name!r} holds {listing(list(found)[:5])}, but the rules test it for "
                f"{listing(sorted(known)[:5])}. Write its values as in the training data"
            )
        return text.labelled(spelt, known)
