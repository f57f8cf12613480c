"""Which cells and which rows are equal, and in what order, faster than numpy and pandas tell."""

import numpy as np
import pandas as pd

from rulelab.data.table import Table

_MIXER = np.uint64(0xBF58476D1CE4E5B9)  # from SplitMix64


def ascending(numbers: np.ndarray) -> np.ndarray:
    """The rows that have a number, from the lowest. NaN or many ties make `argsort` slow."""
    rows = (numbers == numbers).nonzero()[0]
    known = numbers[rows] if len(rows) < len(numbers) else numbers
    with np.errstate(invalid="ignore"):
        whole = known.astype(np.int32)
    if (whole != known).any():
        return rows[known.argsort()]
    return np.sort(whole.astype(np.int64) << 32 | rows) & 0xFFFFFFFF


def ranks(keys: np.ndarray) -> np.ndarray:
    """How many different values lie below each; -1 for NaN."""
    ordered, found = keys[rows := ascending(keys)], np.full(len(keys), -1)
    found[rows[:1]], found[rows[1:]] = 0, np.cumsum(ordered[1:] != ordered[:-1])
    return found


def first_equal(table: Table) -> np.ndarray:
    """For each row, the first with the same cells, by a hash of 64 bits."""
    hashes = np.zeros(table.n_rows, np.uint64)
    for keys in map(table.keys, table.columns):
        if keys.dtype.kind == "f":  # NaN and 0 each have several forms
            keys = keys + 0.0
            keys[np.isnan(keys)] = np.nan
            keys = keys.view(np.uint64)
        hashes += keys.astype(np.uint64, copy=False)
        for _ in range(2):
            hashes ^= hashes >> 32
            hashes *= _MIXER
    codes = pd.factorize(hashes)[0]
    return _firsts(codes)[codes]


def distinct_rows(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows of a matrix of truths or whole numbers, and which of them each row is."""
    codes = np.zeros(len(cells), dtype=np.int64)
    words = cells
    if cells.dtype == bool:
        packed = np.packbits(cells, axis=1)
        words = np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view("u8")
    for word in words.T:
        own, values = pd.factorize(word)
        codes, _ = pd.factorize(codes * len(values) + own)
    return cells[_firsts(codes)], codes


def _firsts(codes: np.ndarray) -> np.ndarray:
    """Where each code first stands, if they are numbered as they come."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
