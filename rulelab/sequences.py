"""Two things that `itertools` lacks. Both keep the order in which items first appear."""

from collections.abc import Iterable
from itertools import chain
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def distinct(*parts: Iterable[K]) -> list[K]:
    """The items of all `parts`, each once."""
    return list(dict.fromkeys(chain(*parts)))


def grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    """The values under each key."""
    groups: dict[K, list[V]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups
