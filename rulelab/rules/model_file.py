"""Models as JSON files. Loading one runs none of its content. See docs/models.md."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from math import isfinite
from pathlib import Path
from textwrap import wrap
from typing import Any, Final, Literal, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from rulelab import __version__
from rulelab.data.files.content import check_size
from rulelab.data.reading import Reading
from rulelab.data.table import Table
from rulelab.data.values.options import ReadOptions
from rulelab.errors import InputError
from rulelab.output import writing
from rulelab.rules.model import RuleModel, check_suited
from rulelab.rules.origin import Origin
from rulelab.rules.readouts import Risks
from rulelab.text.controls import harmless

FORMAT_VERSION: Final = 3
_LINE_WIDTH = 100


class SavedModel(BaseModel):
    """The file's content. `reading` says how to read new rows, and `model` what to answer."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    format_version: Literal[1, 2, 3]
    written_by: str
    algorithm: str
    params: dict[str, Any]
    target: str | None = None
    notes: tuple[str, ...] = ()
    reading: Reading = Reading()
    #: How the rules in `params` were learned, if their file said so.
    origin: Origin | None = None
    model: RuleModel

    @field_validator("model")
    @classmethod
    def _usable(cls, model: RuleModel) -> RuleModel:
        _check_numbers(model)
        _check_card(model)
        model.combination.validate()
        if model.profile:
            model.profile.validate()
        no_rows = model.table(pd.DataFrame(columns=list(model.columns)))
        for rule in model.rules + model.policies:
            rule.covers(no_rows)  # each test suits its column
        return model

    @classmethod
    def of(cls, model: RuleModel, **about: Any) -> Self:
        release = f"rulelab {__version__}"
        return cls(format_version=FORMAT_VERSION, written_by=release, model=model, **about)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        check_size(Path(path).stat().st_size)
        try:
            content = json.loads(Path(path).read_bytes())
            version = content.get("format_version") if isinstance(content, dict) else None
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise InputError(
                    f"{path} has model format version {version}, from a newer rulelab; "
                    f"this one reads up to {FORMAT_VERSION}. Upgrade rulelab"
                )
            if version in (1, 2):  # which keep the profile among the parameters
                with suppress(TypeError, KeyError, AttributeError):  # it has none, or is no model
                    content["model"]["profile"] = content["params"].pop("training profile")
            return cls.model_validate_json(json.dumps(content))
        except InputError:
            raise
        except (ValueError, OverflowError, RecursionError) as error:
            raise InputError(
                f"{path} is damaged or is not a rulelab model ({_problem(error)}). "
                "Restore it, or fit again"
            ) from error

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A pickle may be older than `origin`."""
        super().__setstate__(state | {"__dict__": {"origin": None} | state["__dict__"]})

    @property
    def title(self) -> str:
        return f"{self.algorithm} model" + (f" of {self.target}" if self.target else "")

    def by(self, at: tuple[float, ...]) -> Self:
        """With any horizons of `--at` in place of its own."""
        if not at:
            return self
        check_suited(self.model, Risks.kind, **{"--at": at})
        assert isinstance(self.model.readout, Risks)
        return self.model_copy(
            update={"model": replace(self.model, readout=self.model.readout.by(at))}
        )

    def read_options(self) -> ReadOptions:
        """Under these, new rows are read as the training file was."""
        # Only `rulelab fit` saves a target. From Python, a text is the set of just that text.
        return self.reading.options(self.model.columns, splits_sets=self.target is not None)

    def table(self, frame: pd.DataFrame) -> Table:
        """The frame as `rulelab predict` would read it from a file."""
        return Table.of(frame, self.model.columns, self.model.known, self.read_options())

    def write(self, path: str | Path) -> None:
        if not all(isinstance(label, str | int | float) for label in self.model.classes):
            raise InputError("only classes that are text, numbers or booleans can be saved")
        content = self.model_dump(exclude_defaults=True) | {"format_version": FORMAT_VERSION}
        text = harmless(_laid_out(content))
        with writing(path, "a model") as file:
            file.write(f"{text}\n".encode())


def _laid_out(value: object, indent: str = "") -> str:
    """JSON in which whatever fits on a line has one, so that a condition reads as a whole.
    A longer list of numbers fills its lines."""
    line = json.dumps(value, ensure_ascii=False)
    if len(indent + line) <= _LINE_WIDTH or not isinstance(value, dict | list | tuple):
        return line
    inner = indent + "  "
    if isinstance(value, dict):
        parts = [f"{_laid_out(key)}: {_laid_out(item, inner)}" for key, item in value.items()]
    elif all(isinstance(item, int | float) for item in value):
        rows = wrap(line[1:-1], _LINE_WIDTH - len(inner), break_long_words=False)
        parts = [part.rstrip(",") for part in rows]
    else:
        parts = [_laid_out(item, inner) for item in value]
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(parts) + f"\n{indent}{line[-1]}"


def _problem(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return f"not JSON: {error}" if isinstance(error, json.JSONDecodeError) else str(error)
    problems = error.errors()
    # A readout is tried as each kind, and the one that it is has the fewest faults.
    kinds = Counter(each["loc"][2:3] for each in problems if "readout" in each["loc"][:2])
    others = {kind for kind, _ in kinds.most_common()[:-1]}
    problems = [each for each in problems if each["loc"][2:3] not in others]
    first = next((each for each in problems if each["loc"] == ("format_version",)), problems[0])
    where = ".".join(str(key) for key in first["loc"] if (key,) not in kinds) or "top level"
    return f"{where}: {first['msg'].removeprefix('Value error, ')}"


def _check_numbers(model: RuleModel) -> None:
    if model.readout and (model.classes or model.default or model.tables or model.policies):
        raise ValueError("a card with a readout has no classes, default, tables or policies")
    if not (model.classes or model.readout) or len(set(model.classes)) < len(model.classes):
        raise ValueError("there must be classes, each named once")
    shares = [model.default, *(r.probabilities for r in model if r.probabilities is not None)]
    amounts = [*shares, model.class_counts, *(rule.counts for rule in model)]
    amounts += [band.counts for band in model.band_counts]
    amounts += [policy.counts + (policy.taken or ()) for policy in model.policies]
    amounts += [rule.weighted_counts or () for rule in model]
    amounts += [table.probabilities for table in model.tables]
    if not all(isfinite(number) and number >= 0 for part in amounts for number in part):
        raise ValueError("counts and probabilities must be numbers from 0 up")
    is_blank = not (any(model.default) or model.readout)
    if is_blank or any(len(part) != len(model.classes) for part in shares):
        raise ValueError("probabilities need one entry for each class, and not all 0")
    if model.cutoff and not 0 <= model.cutoff.probability <= 1:
        raise ValueError("the cut-off must be a probability, from 0 to 1")
    if not all(isfinite(rule.weight or 0) for rule in model):
        raise ValueError("each rule's weight must be a number")
    tests = (test for rule in model.rules + model.policies for test in rule.conditions)
    if any(value != value for test in tests for value in test.values):
        raise ValueError("a condition compares with NaN")


def _check_card(model: RuleModel) -> None:
    is_card = model.combination.is_card
    if model.policies and not is_card:
        raise ValueError("only a card can have policies")
    if model.scale and not (is_card and len(model.tables) == 1):
        raise ValueError("only a single card can have a scale")
    if any(policy.weight is not None for policy in model.policies):
        raise ValueError("a policy gives a class, and has no points")
    counts = [part for policy in model.policies for part in (policy.counts, policy.taken) if part]
    counts += [band.counts for band in model.band_counts]
    if any(len(part) != len(model.class_counts) for part in counts):
        raise ValueError("the counts of a policy or a band need one entry for each class")
