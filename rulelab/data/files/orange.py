"""Orange's header: under the names, a row of types and a row of roles."""

import re
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from rulelab.data.files.grid import Row
from rulelab.data.values.columns import ColumnReader
from rulelab.data.values.labels import tidy
from rulelab.data.values.options import Notes, ReadOptions

_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|basket|")
_ROLES = re.compile(r"(?:(?:c|class|m|meta|i|ignore|w|weight|\w+=(?:\\ |\S)*)(?: +|$))*")


def is_header(rows: list[Row], notes: Notes) -> bool:
    """A type may also be a list of values. Outside a .tab file, single letters are data."""
    if len(rows) < 3 or not all(_ROLES.fullmatch(roles.strip()) for roles in rows[2]):
        return False
    types = [kind.strip() for kind in rows[1] if " " not in kind.strip()]
    shortest = 1 if ".tab" in Path(notes.file.lower()).suffixes else 7
    longest = max(map(len, types + rows[2]), default=0)
    return longest >= shortest and all(map(_TYPE.fullmatch, types))


def declared(cells: pd.DataFrame, head: list[Row], how: ReadOptions, notes: Notes) -> pd.DataFrame:
    own = ReadOptions(missing=how.missing, decimal=how.decimal)  # not a model's mark
    reader, columns = ColumnReader(cells.replace("~", ""), own, notes), dict(cells.items())
    for name, kind, roles in zip_longest(map(tidy, head[0]), *head[1:], fillvalue=""):
        kind, letters = kind.strip(), {role[0] for role in roles.split() if "=" not in role}
        if name not in columns:
            continue
        if "c" in letters:
            notes.target = notes.target or name
        elif letters:
            notes.ignored.append(name)
        if "w" in letters and notes.weight is None:
            notes.weight = name
            columns[name] = np.asarray(reader.of_kind(name, "numeric"))
        elif kind in ("d", "discrete") or " " in kind:
            is_missing = cells[name].isin(["", "?", "~", "nan"])
            columns[name] = cells[name].mask(is_missing).astype("category")
        elif kind in ("c", "continuous") and name not in how.nominal:
            columns[name] = np.asarray(reader.of_kind(name, "numeric"))
    return pd.DataFrame(columns, index=cells.index)
