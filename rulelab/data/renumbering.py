"""For probabilities, scikit-learn's `cross_val_predict` turns the classes into 0, 1, ... before
`fit`, and tells no learner. A parameter that names a class must follow."""

import traceback
from typing import Any

import numpy as np

from rulelab.data.values.labels import as_text
from rulelab.errors import unknown, warn

_RENUMBERING = ("sklearn.ensemble", "sklearn.multiclass")  # which keep no trace of the old names


def renumbered(positive: Any, classes: np.ndarray) -> tuple[Any, bool]:
    """What the class `positive` is called among `classes`, or None; and whether that is sure."""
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
        originals = [*map(as_text, encoder.classes_)]
        if as_text(positive) not in originals:
            raise unknown("positive class", positive, originals)
        return originals.index(as_text(positive)), True
    if as_text(positive) in map(as_text, classes):
        return positive, False
    warn(f"with n_jobs, cross_val_predict hides which class is {positive!r}, so none is positive")
    return None, False
