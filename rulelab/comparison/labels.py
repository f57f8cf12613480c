"""What an algorithm's label says: `prie[optimism=0.5,label_noise=0.1]` is a name and settings."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

_OPENING = re.compile(r"\[([\w.-]+)=")
_NEXT = re.compile(r"(?:, ?|\]\[)([\w.-]+)=|\]\Z")


class AlgorithmLabel(NamedTuple):
    name: str
    settings: Mapping[str, str]

    def __str__(self) -> str:
        return f"{self.name}[{','.join(self.pairs())}]" if self.settings else self.name

    def pairs(self) -> list[str]:
        return [f"{name}={value}" for name, value in self.settings.items()]

    def without(self, *names: str) -> "AlgorithmLabel":
        return AlgorithmLabel(self.name, {k: v for k, v in self.settings.items() if k not in names})


def parsed(label: str) -> AlgorithmLabel:
    """A value is JSON, which may hold commas and brackets, or else text up to the next setting."""
    found = _OPENING.search(label, 1) if label.endswith("]") else None
    name, settings = label[: found.start()] if found else label, {}
    while found and (parameter := found[1]):
        start = end = found.end()
        with suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(label, start)[1]
        if not (found := _NEXT.search(label, end)) or parameter in settings:
            return AlgorithmLabel(label, {})
        settings[parameter] = label[start : found.start()]
    return AlgorithmLabel(name, settings)


def heads(labels: Sequence[str]) -> list[list[str]]:
    """Column heads from the top down: the learner, any outer settings, the last one, its value."""
    return [
        [own.name, *own.pairs()[:-1], *[*own.settings.items()][-1]] if own.settings else [own.name]
        for own in map(parsed, labels)
    ]


def as_number(value: str | None) -> float | None:
    with suppress(ValueError):
        if math.isfinite(number := float(value or "")):
            return number
    return None
