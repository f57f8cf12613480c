"""The shape of a large table: heads that span columns, and the columns that fit a page."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

Head = Sequence[str]  # a column's heading from the top down, as ("cart", "depth", "3")
_PADDING = 2  # between columns, in letters


class Span(NamedTuple):
    text: str
    start: int
    columns: int


def tiers(heads: Sequence[Head]) -> list[list[Span]]:
    """The rows of a header. Neighbours share a cell for as long as their heads agree."""
    depth = max(map(len, heads))
    padded = [
        [*head[:-1][:1], *[""] * (depth - len(head)), *head[1:-1], head[-1]] for head in heads
    ]
    rows = []
    for tier in range(1, depth + 1):
        keys = [head[:tier] if tier < depth else at for at, head in enumerate(padded)]
        groups = [list(group) for _, group in groupby(range(len(heads)), keys.__getitem__)]
        rows.append([Span(padded[own[0]][tier - 1], own[0], len(own)) for own in groups])
    return rows


def column_parts(heads: Sequence[Head], widths: Sequence[int], most: int) -> list[list[int]]:
    """The columns in parts of at most `most` letters, each after the first column again.

    Columns under one head stay together if a part can hold them.
    """

    @cache
    def letters(*columns: int) -> int:
        shown = [0, *columns]
        needs = [widths[at] + _PADDING for at in shown]
        for tier in reversed(tiers([heads[at] for at in shown])):
            for text, start, count in tier:
                needs[start] += max(0, len(text) + _PADDING - sum(needs[start : start + count]))
        return sum(needs)

    def pieces(columns: list[int], tier: int) -> list[list[int]]:
        if len(columns) == 1 or letters(*columns) <= most:
            return [columns]
        groups = groupby(columns, lambda at: heads[at][tier] if tier < len(heads[at]) else at)
        return [piece for _, group in groups for piece in pieces(list(group), tier + 1)]

    def packed(limit: int) -> list[list[int]]:
        parts: list[list[int]] = []
        for piece in whole:
            if parts and letters(*parts[-1], *piece) <= limit:
                parts[-1] += piece
            else:
                parts.append([*piece])
        return parts

    whole = pieces(list(range(1, len(heads))), 0)
    fewest = len(packed(most))
    evenest = next(parts for limit in range(most + 1) if len(parts := packed(limit)) == fewest)
    return [[0, *part] for part in evenest]
