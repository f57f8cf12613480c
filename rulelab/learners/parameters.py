"""Parameters are declared once, by their annotations, from which come the check and its words."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, TypeAlias

from numpy.typing import ArrayLike
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from rulelab.errors import InputError

PerRow: TypeAlias = ArrayLike | None  # weights or groups, if there are any
_OF_DATA = (Any, object, ArrayLike, PerRow)  # which are checked where they are read
_STRICT = ConfigDict(strict=True, allow_inf_nan=False)
_LARGEST = 2**62  # kernels count in 64 bits

Count = Annotated[int, Field(ge=1, le=_LARGEST)]
Cap = Count | None
Cuts = Count | Literal["auto"] | None
Share = Annotated[float, Field(ge=0, le=1)]
Support = Annotated[float, Field(gt=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Seed = Annotated[int, Field(ge=0, le=2**32 - 1)]
Class = Annotated[str | float | bool | bytes | None, Field(description="a class")]
Directions = Annotated[
    dict[str | int, Literal[-1, 0, 1]] | Literal["auto"] | None,
    Field(description="auto, null, or a mapping from columns to 1, -1 or 0"),
]
Horizons = Annotated[
    float | list[float] | tuple[float, ...] | None,
    Field(description="a time, a list of times, or null"),
]
# Each entry is checked where it is read, against the table.
Rules = Annotated[list[Any] | tuple[Any, ...] | None, Field(description="a list of rules, or null")]


def check(owner: Callable, values: Mapping[str, Any]) -> None:
    """Refuse any of `values` that the annotations of a function, or of a class, do not allow."""
    for name, adapter in _declared(owner).items():
        if name in values:
            value = values[name]
            try:
                adapter.validate_python(value.tolist() if hasattr(value, "tolist") else value)
            except ValidationError:
                shown = f"{value!r:.100}"  # a whole model's runs to pages
                raise InputError(f"{name} must be {allowed(owner)[name]}, not {shown}") from None


def allowed(owner: Callable) -> dict[str, str]:
    """What each parameter may be, in words."""
    return {name: _words(adapter.json_schema()) for name, adapter in _declared(owner).items()}


@cache
def _declared(owner: Callable) -> dict[str, TypeAdapter]:
    """Only rulelab's own annotations bind: a plug-in's may be anything, or a mere hint."""
    hints: dict[str, Any] = {}
    inits = [vars(kind).get("__init__") for kind in reversed(getattr(owner, "__mro__", ()))]
    for function in inits or [owner]:
        if getattr(function, "__module__", "").startswith("rulelab."):
            hints |= inspect.get_annotations(function)
    hints.pop("return", None)
    return {name: TypeAdapter(h, config=_STRICT) for name, h in hints.items() if h not in _OF_DATA}


def _words(schema: dict[str, Any]) -> str:
    match schema:
        case {"description": words} | {"const": words}:
            return str(words)
        case {"anyOf": choices}:
            return " or ".join(map(_words, choices))
        case {"enum": names}:
            return f"one of {', '.join(names)}"
        case {"type": "integer", "minimum": low}:
            high = schema.get("maximum", _LARGEST)
            return f"a whole number from {low} " + (f"to {high:,}" if high < _LARGEST else "up")
        case {"minimum": low} | {"exclusiveMinimum": low}:
            start, end = ("from", " up") if "minimum" in schema else ("above", "")
            end = f" up to {schema['maximum']:g}" if "maximum" in schema else end
            return f"a number {start} {low:g}{end}"
    return {"boolean": "true or false"}.get(schema["type"], schema["type"])
