"""Seeds, and the global generators from which plug-ins and own measures may draw."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np


class RunSeed(int):
    """A `random_state` that the run gave, and not the entry."""


def without_seed_0(value: Any) -> Any:
    """Parameters, with 1 wherever the run gave the seed 0."""
    if isinstance(value, dict):
        return {name: without_seed_0(part) for name, part in value.items()}
    if isinstance(value, list):
        return [without_seed_0(part) for part in value]
    return 1 if isinstance(value, RunSeed) and value == 0 else value


def seed_globally(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def bookmark() -> Callable[[], None]:
    """A function that puts the generators back where they are now."""
    pythons, numpys = random.getstate(), np.random.get_state()

    def go_back() -> None:
        random.setstate(pythons)
        np.random.set_state(numpys)

    return go_back


@contextmanager
def drawing_apart(seed: int) -> Iterator[None]:
    """What the block draws depends on nothing before it, and changes nothing after it."""
    go_back = bookmark()
    seed_globally(seed)
    try:
        yield
    finally:
        go_back()
