"""The one rule for which class a label names, and for which class is the positive one."""

import traceback
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from rulelab.data.values.labels import as_text, meaning
from rulelab.errors import unknown, warn

#: The class of all others, where one is set against them.
REST = "not {}"
_RENUMBERING = ("sklearn.ensemble", "sklearn.multiclass")  # which keep no trace of the old names


def class_places(classes: Iterable[object], labels: Iterable[object]) -> np.ndarray:
    """The place of each label among the classes, or -1. It may come in another case or type, as
    1 or `true` for True, where that can mean only one of them."""
    exact = {as_text(label): place for place, label in enumerate(classes)}
    texts, meant = [*map(as_text, labels)], dict[str | float, int]()
    for text, place in () if exact.keys() >= {*texts} else exact.items():
        meant[meaning(text)] = -1 if meaning(text) in meant else place
    places = [exact[text] if text in exact else meant.get(meaning(text), -1) for text in texts]
    return np.array(places, dtype=np.intp)


def class_index(classes: Sequence[object], label: object, what: str = "positive class") -> int:
    if (place := int(class_places(classes, [label])[0])) < 0:
        raise unknown(what, label, [*map(as_text, classes)])
    return place


def rarest(counts: ArrayLike) -> int:
    """The positive class where none is named. On a tie the later, so that it is yes or 1."""
    return int(np.flatnonzero(np.equal(counts, np.min(counts)))[-1])


def renumbered(positive: object, classes: np.ndarray) -> tuple[object, bool]:
    """What the class `positive` is called among `classes`, or None; and whether that is sure.

    For probabilities, scikit-learn's `cross_val_predict` turns the classes into 0, 1, ... before
    `fit`, and tells no learner.
    """
    if positive is None or classes.dtype.kind != "i":
        return positive, True
    frames = [frame for frame, _ in traceback.walk_stack(None)]
    if any(frame.f_globals.get("__name__", "").startswith(_RENUMBERING) for frame in frames):
        return positive, False
    callers = {frame.f_code.co_name: frame for frame in frames}
    fold, whole = callers.get("_fit_and_predict"), callers.get("cross_val_predict")
    if fold is None or fold.f_locals.get("method") == "predict":
        return positive, True
    if encoder := whole and whole.f_locals.get("le"):  # out of sight from another worker
        return class_index(encoder.classes_, positive), True
    if as_text(positive) in map(as_text, classes):
        return positive, False
    warn(f"with n_jobs, cross_val_predict hides which class is {positive!r}, so none is positive")
    return None, False
