"""What values a parameter may take, and the words to say so."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf, isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np

from rulelab.errors import InputError


@dataclass(frozen=True)
class Allowed:
    """`a | b` allows what either does."""

    words: str
    test: Callable[[Any], bool]

    def __or__(self, other: "Allowed") -> "Allowed":
        return Allowed(f"{self.words} or {other.words}", lambda v: self.test(v) or other.test(v))


def number(low: float, high: float = inf, *, above: bool = False) -> Allowed:
    """From `low` (excluded if `above`) to `high`."""
    words = f"a number {'above' if above else 'from'} {low:g}"
    return Allowed(
        words + (f" up to {high:g}" if high < inf else "" if above else " up"),
        lambda v: _is(v, Real) and isfinite(v) and (v > low if above else v >= low) and v <= high,
    )


def whole(low: int, high: float = inf) -> Allowed:
    return Allowed(
        f"a whole number from {low} " + (f"to {high:,}" if high < inf else "up"),
        lambda v: _is(v, Integral) and low <= v <= min(high, 2**62),
    )


def one_of(*names: str) -> Allowed:
    words = names[0] if len(names) == 1 else "one of " + ", ".join(names)
    return Allowed(words, lambda v: isinstance(v, str) and v in names)


def check(values: Mapping[str, Any], allowed: Mapping[str, Allowed]) -> None:
    for name, value in values.items():
        if name in allowed and not allowed[name].test(value):
            raise InputError(f"{name} must be {allowed[name].words}, not {value!r}")


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


NONE = Allowed("null", lambda v: v is None)
FLAG = Allowed("true or false", lambda v: isinstance(v, bool | np.bool_))
SHARE = number(0, 1)
CAP = whole(1) | NONE

# A name means the same in every learner that has it.
COMMON = {
    "max_length": CAP,
    "max_rules": CAP,
    "max_cuts": whole(1) | one_of("auto") | NONE,
    "beam_width": CAP,
    "search_rows": CAP,
    "min_support": number(0, 1, above=True),
    "min_confidence": SHARE,
    "positive": Allowed("a class", lambda v: v is None or np.isscalar(v)),
    "random_state": whole(0, 2**32 - 1) | NONE,
}
