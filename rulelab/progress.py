"""How far the work has come, for a command to show. Nothing here prints."""

from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")
_loops: dict[object, str] = {}


def tracked(items: Iterable[T], what: str) -> Iterator[T]:
    """The items, while `position()` says which one is in hand."""
    key, end = object(), f" of {len(items):,}" if isinstance(items, Sized) else ""
    try:
        for number, item in enumerate(items, 1):
            if end != " of 1":
                _loops[key] = f"{what} {number:,}{end}"
            yield item
    finally:
        _loops.pop(key, None)


def position() -> str:
    """Such as "class 3 of 10, rule 4": the outermost loop and the innermost."""
    loops = list(_loops.values())
    return ", ".join(loops[:1] + loops[1:][-1:])
