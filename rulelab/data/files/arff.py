"""Weka's ARFF, dense and sparse, and KEEL's dialect of it.

liac-arff rejects dates, ranges and tabs and truncates 3.7 in an integer column; scipy rejects
strings and sparse rows. So the few lines of grammar are here.
"""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from rulelab.data.files.content import check_cells
from rulelab.data.files.delimited import split_at_once
from rulelab.data.files.layout import columns_of, frame_of_texts
from rulelab.data.values.numbers import plain_numbers
from rulelab.data.values.options import Notes
from rulelab.data.values.texts import Text, matches
from rulelab.errors import InputError, listing

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_ROLE = re.compile(r"@(input|output)s?\s*(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s}}])%)*")
_VALUE = re.compile(rf"\s*+({_QUOTED}|[^,\t]*+) *+(?:\s*+,|\t)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_VALUE = re.compile(rf"(?<![^,])\s*+(\d++)\s++({_QUOTED}|[^,]*+)\s*+,")
_WEIGHT = re.compile(r"\{\s*([-+]?[\d.][-+\d.eE]*)\s*\}$")
_PLAIN = r"""(?:[^'"{\t]|'[^'\\,\t]*'|"[^"\\,\t]*")*"""  # every comma ends a value
_MISSING = ("?", "", "<null>")  # unless quoted
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA_DATE = {"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"}
_JAVA_DATE |= {"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"}
_JAVA_DATE |= {"a": "%p", "z": "%Z", "Z": "%z", "X": "%z"}


def read_arff(text: str, notes: Notes) -> pd.DataFrame:
    """Columns as the header declares them. The index is the row's line in the file."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines = [(_BEFORE_COMMENT.findall(line)[0] if "%" in line else line).strip() for line in lines]
    attributes, roles, start = [], {}, 0
    for start, line in enumerate(lines, 1):
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.match(line):
            attributes.append((_unquote(match[1]), match[2]))
        elif match := _ROLE.match(line):
            roles[match[1].lower()] = [_unquote(name) for name in _WORD.findall(match[2])]
        elif line and not line.lower().startswith("@relation"):
            raise InputError(f"line {start} should be @relation, @attribute or @data: {line!r:.60}")
    numbers = start + 1 + np.flatnonzero(list(map(bool, lines[start:])))
    if not len(numbers) or not attributes:
        raise InputError("has no rows after @data")
    check_cells(len(numbers), len(attributes))
    notes.target = next(iter(roles.get("output", ())), None)
    names, kinds = map(list, zip(*attributes, strict=True))
    used = {*roles.get("input", names), notes.target} if notes.target else set(names)
    notes.ignored = [name for name in names if name not in used]
    rows, weights = _without_weights([*filter(None, lines[start:])])
    table = _table(rows, numbers, kinds)
    if weights:
        notes.weight = free = _free_name(names)
        table = table.add_column(0, free, pa.array(weights, pa.large_string()))
        names, kinds = [free, *names], ["numeric", *kinds]
        notes.ignored.append(free)
    cells = frame_of_texts([*map(pc.utf8_trim_whitespace, table.columns)], pd.Index(numbers), names)
    columns = map(_typed, (texts for _, texts in cells.items()), kinds)
    return pd.DataFrame(dict(enumerate(columns)), index=numbers).set_axis(names, axis=1)


def _without_weights(lines: list[str]) -> tuple[list[str], list[str]]:
    """The rows and, if any ends in a weight such as {9}, the weight of each."""
    found = [line.endswith("}") and _WEIGHT.search(line, 1) for line in lines]
    if not any(found):
        return lines, []
    pairs = zip(lines, found, strict=True)
    rows = [line[: weight.start()].rstrip(", \t") if weight else line for line, weight in pairs]
    return rows, [weight[1] if weight else "1" for weight in found]


def _free_name(names: list[str]) -> str:
    """Columns are also found in another letter case, so `Weight` takes the name too."""
    name, taken = "weight", {*map(str.casefold, names)}
    while name in taken:
        name = f"row_{name}"
    return name


def _table(lines: list[str], numbers: np.ndarray, kinds: list[str]) -> pa.Table:
    """The values as they are written, quotes and all."""
    body = "\n".join(lines).encode()
    is_plain = matches(pa.array([body], pa.large_binary()), _PLAIN)[0]
    if is_plain and (table := split_at_once(body, ",", "", 0, len(kinds))):
        return table
    zeros = [(_labels(kind) or ["0"])[0] for kind in kinds]
    rows = (_row(line, zeros, number) for line, number in zip(lines, numbers, strict=True))
    return columns_of(rows, len(kinds), 0)[0]


def _unquote(value: str) -> str:
    value = value.strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value[1:-1])
    return value


def _labels(kind: str) -> list[str]:
    inside = kind[1:].removesuffix("}").strip() if kind.startswith("{") else ""
    labels = _VALUE.findall(inside + ",")
    return labels if len(labels) > 1 else _WORD.findall(inside)


def _row(line: str, zeros: list[str], number: int) -> list[str]:
    if line.startswith("{"):
        return _sparse_row(line, zeros, number)
    values = _VALUE.findall(line + ",")
    if len(values) < len(zeros) and len(words := _WORD.findall(line)) == len(zeros):
        return words
    if len(values) != len(zeros) and values[len(zeros) :] != [""]:
        raise InputError(f"line {number} has {len(values)} values for {len(zeros)} attributes")
    return values[: len(zeros)]


def _sparse_row(line: str, zeros: list[str], number: int) -> list[str]:
    inside = line[1:].removesuffix("}").strip() + ","
    pairs = {int(at): value for at, value in _SPARSE_VALUE.findall(inside)}
    width = len(zeros)
    is_whole = line.endswith("}") and _SPARSE_VALUE.sub("", inside) in ("", ",")
    if not is_whole or max(pairs, default=0) >= width:
        raise InputError(f"line {number} should be {{index value, ...}} with indexes below {width}")
    return [*map(pairs.get, range(width), zeros)]


def _typed(cells: pd.Series, kind: str) -> np.ndarray | ExtensionArray:
    word, _, detail = kind.replace("[", " [").replace("\t", " ").partition(" ")
    is_numeric = word.lower() in ("numeric", "real", "integer")
    text = Text(cells, is_stripped=is_numeric)
    if is_numeric:
        numbers = plain_numbers(pc.utf8_trim(text.texts, "'\""))
        _require(text, np.isnan(numbers), "a number", "|(?i:nan)")
        return text.spread(numbers)
    values = [None if each in _MISSING else _unquote(each) or None for each in text.spelt]
    spelt = pd.Series(values, dtype="str")
    if word.lower() == "date":
        layout = re.sub(r"'([^']*)'|([A-Za-z])\2*", _directive, _unquote(detail))
        dates = pd.to_datetime(spelt, format=layout or "ISO8601", errors="coerce", utc=True)
        is_zero = dates.isna() & (spelt == "0")  # in a sparse row it is 1970, as in Weka
        dates = dates.dt.tz_localize(None).mask(is_zero, pd.Timestamp(0))
        _require(text, dates.isna().to_numpy(), f"a date as {detail or 'yyyy-MM-dd'}")
        if "%y" not in layout:
            return text.spread(dates.to_numpy("datetime64[us]"))
        # As text, whose century is then settled as in any other file.
        short = dates.dt.strftime("%d %b %y %H:%M:%S.%f").mask(is_zero, "1970-01-01")
        return short.fillna("").array.take(text.codes)
    if labels := [*map(_unquote, _labels(kind))]:
        is_declared = spelt.isin([*labels, kind.strip("{ }")]) | spelt.isna()
        _require(text, ~is_declared.to_numpy(), f"one of {listing(labels)}")
    elif word.lower() != "string" and not kind.startswith("{"):
        raise InputError(
            f"attribute {cells.name!r} has type {word!r}. Use numeric, string, date or {{a,b}}"
        )
    return pd.Categorical(spelt).take(text.codes)


def _directive(part: re.Match[str]) -> str:
    """A run of letters, or a quoted text, of Java's SimpleDateFormat as `strptime` writes it."""
    return _JAVA_DATE.get(part[0], _JAVA_DATE.get(part[2], part[0])) if part[2] else part[1] or "'"


def _require(text: Text, is_wrong: np.ndarray, expected: str, other: str = "") -> None:
    if is_wrong.any():
        is_wrong = is_wrong & ~matches(text.texts, rf"\?|<null>|{other}")
    if is_wrong.any():
        row = np.argmax(is_wrong[text.codes])
        line, value = text.cells.index[row], _unquote(text.cells.iloc[row])
        raise InputError(f"line {line}: {value!r} in {text.name!r} should be {expected}")
