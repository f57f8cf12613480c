"""Reading DATA for a saved model, as `predict` and `evaluate` do."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from rulelab.cli.data_options import catalogue_data
from rulelab.cli.file_options import options_for
from rulelab.errors import listing, warn

if TYPE_CHECKING:
    import pandas as pd

    from rulelab.data.values.columns import Kind
    from rulelab.rules.model import RuleModel
    from rulelab.rules.model_file import SavedModel

_FEWEST_EXPECTED = 7  # rows: chance leaves so many out once in a thousand files


def read_rows(
    saved: "SavedModel",
    data: str,
    flags: dict[str, Any],
    others: "dict[str, Kind] | None" = None,
    copy: Collection[str] = (),
) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """The columns that the model tests, with any `others`; and those to `copy`, as text."""
    from rulelab.data.files import read_table
    from rulelab.rules.drift import warn_of_drift

    model, source = saved.model, catalogue_data(data, flags["data_dirs"]) or data
    kinds = (others or {}) | model.columns
    X, copied = read_table(source, kinds, options_for(saved, flags), model.known, copy)
    faults = warn_of_drift(model, model.table(X)) if model.profile else {}
    _warn_of_absent_labels(model, X, {name for name in faults if X[name].isna().all()})
    return X, copied


def _warn_of_absent_labels(model: "RuleModel", X: "pd.DataFrame", said: Collection[str]) -> None:
    """A common label that the file never has is likely spelt another way: 1 for TRUE, 7 for 007.
    Of the columns `said`, there is no more to say."""
    from rulelab.data.values.labels import as_text
    from rulelab.rules.condition import AMONG, NOT_AMONG

    trained = sum(model.class_counts)
    expected = _FEWEST_EXPECTED * trained / len(X)
    # A rule's rows had one of the labels that it asks for. A lone condition shows, too, how many
    # rows had one that it rules out, or none.
    common = [
        (t, False) for r in model if r.rows >= expected for t in r.conditions if t.op in AMONG
    ]
    lone = (r for r in model if len(r.conditions) == 1 and trained - r.rows >= expected)
    common += [(r.conditions[0], True) for r in lone if r.conditions[0].op in NOT_AMONG]
    for test, could_be_missing in dict.fromkeys(common):
        cells = X[test.column]
        if model.schema[test.column] != "nominal" or (could_be_missing and cells.hasnans):
            continue
        labels = [as_text(value) for value in test.values]
        if test.column not in said and not cells.cat.categories.isin(labels).any():
            has = listing(cells.cat.categories[:5]) or "nothing"
            warn(
                f"the rules test {test.column} = {' or '.join(labels)}, which no row has. "
                f"That column holds: {has}"
            )
