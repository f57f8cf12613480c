"""A data frame's columns, which are read as a file's are, save that their owner has typed them."""

import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from rulelab.data.parts import Parts
from rulelab.data.values import labels
from rulelab.data.values.columns import ColumnReader, Kind, Values
from rulelab.data.values.quantities import MOST_CODES, may_be_quantities
from rulelab.data.values.texts import Text
from rulelab.data.values.units import check_unit
from rulelab.errors import InputError, listing, warn

_BETWEEN_ITEMS = re.compile("[ ,;|]")


class FrameReader(ColumnReader):
    """Where a file would need an option, text stays labels as written, with a warning."""

    def of_kind(self, name: str, kind: Kind, known: Collection[str] = ()) -> Values:
        if kind == "set" and name not in self.options.sets + self.options.words:
            self._refuse_listed_items(name, set(known))
            return self.cells[name].to_numpy(object)  # a lone value is the set of just that one
        with suppress(ValueError, TypeError):
            if kind == "date" and not self.options.missing:  # any ISO form, such as 20240131
                if (cells := self.cells[name]).dtype.kind in "iuf":  # or pandas may count from 1970
                    cells = cells.map(labels.as_text, na_action="ignore").astype("str")
                return self._typed(pd.to_datetime(cells, format="ISO8601", utc=True), kind)
        return super().of_kind(name, kind, known)

    def _refuse_listed_items(self, name: str, known: set[str]) -> None:
        """A text in which the rules would find an item, had it been split."""
        for text in self.texts[name].spelt if name in self.texts.arrays else ():
            is_list = text not in known and _BETWEEN_ITEMS.search(text)
            if is_list and known & (labels.tags(text) | labels.words(text)):
                raise InputError(
                    f"column {name!r} holds text, such as {text!r:.60}, but the rules test sets. "
                    "Split each cell into a set of its items"
                )

    def _tell_of_codes(self, name: str) -> None:
        mend = f"If they are quantities, set X.attrs['numbers'] = [{name!r}]"
        warn(f"column {name!r} seems to hold codes, so is read as labels. {mend}")

    def _parsed(self, text: Text) -> np.ndarray | None:
        if len(text.spelt) <= MOST_CODES or not may_be_quantities(text):
            return None
        try:
            parsed = super()._parsed(text)
            # A model could not tell later whether it had learned 12% as 12.
            check_unit(text.name, Parts.of(np.empty(0)), (), self.options, self.notes)
        except InputError as error:
            warn(f"{error}. As it is, it is read as labels")
            return None
        if parsed is None or np.count_nonzero(~np.isnan(parsed)) <= MOST_CODES:
            return None
        noun = "numbers" if parsed.dtype == float else "dates"
        warn(f"column {text.name!r} is text, and is read as {noun}. For labels, make it a category")
        return parsed

    def _one_spelling(self, text: Text, spelt: list[str]) -> list[str]:
        column = f"column {text.name!r}"
        if marks := listing(map(repr, sorted(labels.MISSING.intersection(text.spelt) - {""}))):
            warn(f"{column}: {marks} is read as missing. For a label, make the column a category")
        if not labels.differ_beyond_spelling(spelt):
            warn(f"{column} has labels that differ only in spelling, and they stay apart")
        return spelt
