"""What all workbooks share: which sheet has the data, and how its numbers become text."""

from collections.abc import Callable, Collection, Iterable
from itertools import islice

from rulelab.data.files.layout import HEAD_ROWS
from rulelab.data.values.labels import key
from rulelab.data.values.options import Notes, ReadOptions, trained
from rulelab.errors import InputError, listing, unknown

Rows = Iterable[Collection[str]]  # of each row, the cells that hold something
_SHORTER = 5  # times: a sheet of remarks against one of data


def chosen_sheet(
    is_visible: dict[str, bool], rows_of: Callable[[str], Rows], name: str | None, notes: Notes
) -> str:
    """The sheet of that `name`, or else the only one that may have the data."""
    if name is not None:
        if name not in is_visible:
            raise unknown("sheet", name, is_visible)
        return name
    titles = [title for title in is_visible if is_visible[title]] or [*is_visible]
    if len(titles) == 1:
        return titles[0]
    heads = {title: list(islice(filter(None, rows_of(title)), HEAD_ROWS)) for title in titles}
    used = [title for title in titles if heads[title]] or titles[:1]
    if len(used) == 1:
        return used[0]
    names = {title: _names(heads[title]) for title in used}
    found = [t for t in used if {*map(key, notes.wanted)} <= names[t]] or used
    if len(notes.wanted) < 2 or found is used:  # a list of the columns has the target's name too
        found = [title for title in found if max(map(len, heads[title])) > 1] or found
        longest = max(found, key=lambda title: len(heads[title]))
        few = len(heads[longest]) / _SHORTER
        found = [t for t in found if len(heads[t]) > few or len(names[t] & names[longest]) > 1]
    if len(found) > 1:
        raise InputError(f"has several sheets: {listing(found)}. Choose one with --sheet")
    notes.append(f"sheet {found[0]!r} is read. --sheet chooses another")
    return found[0]


def _names(head: list[Collection[str]]) -> set[str]:
    """The texts down to the first of the fullest rows, among which the header is."""
    end = head.index(max(head, key=len)) + 1
    return {key(cell) for row in head[:end] for cell in row}


def sheet_mark(options: ReadOptions, notes: Notes) -> str:
    """A model's own, so that the number 1.234 and a typed 5.000 are both read rightly."""
    notes.decimal = options.decimal or trained(options).usual_decimal or "."
    return notes.decimal
