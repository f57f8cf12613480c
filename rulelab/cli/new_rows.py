"""Reading DATA for a saved model, as `predict` and `evaluate` do."""

import shlex
from collections.abc import Collection
from typing import Any

from rulelab.cli.data_options import source_of
from rulelab.cli.options import options_for
from rulelab.data.files.cells import split_names
from rulelab.data.files.new_rows import NewRows, new_rows
from rulelab.data.parts import Parts, Scratch
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import as_text, known_spellings
from rulelab.errors import InputError, listing, unknown, warn
from rulelab.rules.drift import FEWEST_EXPECTED, Fault, drift_in_parts, warn_of_drift
from rulelab.rules.model import RuleModel
from rulelab.rules.model_file import SavedModel


def read_rows(
    saved: SavedModel,
    data: str,
    flags: dict[str, Any],
    others: dict[str, Kind] | None = None,
    copy: Collection[str] | None = (),
    accepted: Collection[str] | None = None,
    scratch: Scratch | None = None,
) -> NewRows:
    """The columns that the model tests, with any `others`; and those to `copy`, as
    `new_rows` gives them.

    With `accepted`, stop for any other column that looks broken.
    """
    model, source = saved.model, source_of(data, flags["data_dirs"])
    kinds = (others or {}) | model.columns
    rows = new_rows(source, kinds, options_for(saved, flags), model.known, copy, scratch)
    faults = drift_in_parts(model, rows.seen(model.columns), rows.n_rows) if model.profile else {}
    if accepted is not None:
        _refuse_broken(data, faults, accepted, model)
    warn_of_drift(faults)
    _warn_of_absent_labels(model, rows, {name for name in faults if faults[name].is_broken})
    return rows


def _refuse_broken(
    data: str, faults: dict[str, Fault], accepted: Collection[str], model: RuleModel
) -> None:
    accepted = known_spellings(split_names(accepted, model.schema), model.schema)
    if strays := [name for name in accepted if name not in model.schema]:
        raise unknown("--accept column", strays[0], model.columns)
    if broken := [name for name in faults if faults[name].is_broken and name not in accepted]:
        raise InputError(
            "".join(f"{data}: column {name!r} {faults[name]}.\n" for name in broken)
            + f"To score the rows as they are, pass --accept {shlex.quote(','.join(broken))}"
        )


def _warn_of_absent_labels(model: RuleModel, rows: NewRows, said: Collection[str]) -> None:
    """A common label that the file never has is likely spelt another way: 1 for TRUE, 7 for 007.
    Of the columns `said`, there is no more to say."""
    trained = sum(model.class_counts)
    expected = FEWEST_EXPECTED * trained / rows.n_rows
    # A rule's rows had one of the labels that it asks for. A lone condition shows, too, how many
    # rows had one that it rules out, or none.
    common = [(t, False) for r in model if r.rows >= expected for t in r.conditions if t.wanted]
    lone = (r for r in model if len(r.conditions) == 1 and trained - r.rows >= expected)
    common += [(r.conditions[0], True) for r in lone if r.conditions[0].barred]
    for test, could_be_missing in dict.fromkeys(common):
        if model.schema[test.column] != "nominal" or test.column in said:
            continue
        parts: Parts[Any] = rows.columns[test.column]
        labels, held = [as_text(value) for value in test.values], parts.first.values
        if set(labels).isdisjoint(held):
            if could_be_missing and any((part.codes < 0).any() for part in parts):
                continue
            has = listing(held[:5]) or "nothing"
            warn(
                f"the rules test {test.column} = {' or '.join(labels)}, which no row has. "
                f"That column holds: {has}"
            )
