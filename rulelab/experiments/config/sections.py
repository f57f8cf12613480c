"""The parts of a config: a data set, an algorithm, and how to validate."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from sklearn.metrics import get_scorer_names

from rulelab.data.files import ReadOptions
from rulelab.data.files.roles import COLUMN_ROLES
from rulelab.data.values.events import horizons_in
from rulelab.data.values.labels import respelt
from rulelab.errors import InputError, listing, unknown
from rulelab.evaluation.measures import MEASURES, OF_THE_FIT, TRAIN

K = TypeVar("K")


def chosen(what: str, name: Any, choices: Iterable[str]) -> str:
    """As `respelt`, but a name that is no choice is an error."""
    choices = list(choices)
    if (choice := respelt(name, choices)) not in choices:
        raise unknown(what, name, choices)
    return choice


def respelt_keys(mapping: dict[Any, Any], names: Iterable[str]) -> dict[Any, Any]:
    names = list(names)
    result = {}
    for key, value in mapping.items():
        if (name := respelt(key, names)) in result:
            raise InputError(f"the key {name!r} appears twice. Keep one")
        result[name] = value
    return result


def is_import_path(text: str) -> bool:
    return not text.endswith(".py") and all(part.isidentifier() for part in text.split("."))


def _one_line(text: str) -> str:
    if not text.strip() or re.search(r"[\x00-\x1f\x7f-\x9f]", text.strip()):
        raise InputError(f"must be one line of text, not {text!r}")
    return text.strip()


def one_or_many(given: Any) -> Any:
    if isinstance(given, str):
        return [part.strip() for part in given.split(",") if part.strip()]
    return given if isinstance(given, list | tuple) else [given]


def _value_lists(grid: Any) -> Any:
    if not isinstance(grid, dict):
        raise InputError("must list values for each parameter, as in {k: [3, 5]}")
    if empty := [name for name, values in grid.items() if values == []]:
        raise InputError(f"{listing(empty)} has no values. List at least one")
    return {name: v if isinstance(v, list | tuple) else [v] for name, v in grid.items()}


def spelt_metric(given: object) -> str:
    """A built-in measure or a scikit-learn scorer in its own spelling, or an import path."""
    text = str(given).strip()
    if "." in text:
        if not is_import_path(text):
            raise InputError(f"{text} is not an import path. For cost in mine.py, write mine.cost")
        return text
    names = [*MEASURES, *(name for name in get_scorer_names() if name.upper() not in MEASURES)]
    names += [TRAIN + name for name in names if name not in OF_THE_FIT]
    if text.removeprefix(TRAIN) in ("precision", "recall"):  # scikit-learn's, from 0 to 1
        return text
    if (name := respelt(text, names)) in names:
        return name
    nearest = get_close_matches(text.upper(), [name.upper() for name in names], n=1)
    raise InputError(
        f"unknown metric {text!r}."
        + "".join(f" Did you mean {respelt(name, names)!r}?" for name in nearest)
        + f" Choose from: {listing(MEASURES)}; a scikit-learn scorer, such as f1_macro; "
        "or the import path of your own, such as mine.cost"
    )


OneLine = Annotated[str, AfterValidator(_one_line)]
MetricName = Annotated[str, BeforeValidator(spelt_metric)]
Grid = Annotated[dict[str, list[Any]], BeforeValidator(_value_lists)]


class Section(BaseModel):
    """A mapping whose keys are checked by name. A key without a value counts as left out."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)
    example: ClassVar[str]

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        """The long form of what may be written more briefly."""
        return given

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, cls):
            return given
        given = cls.spelt_out(given)
        if not isinstance(given, dict):
            raise InputError(f"must be keys with values, as in {cls.example}, not {given!r:.60}")
        keys = list(cls.model_fields)
        given = respelt_keys(given, keys)
        for key in given:
            chosen("key", key, keys)
        return {key: value for key, value in given.items() if value is not None}


class DatasetEntry(Section, ReadOptions):
    """A catalogue `name`, a `path` or an `openml` id. With the last two, `name` renames.

    An `openml_task` gives the id and the target, and an `openml_suite` several tasks.
    """

    example = "{path: churn.csv, target: churned}"

    name: OneLine | None = None
    path: OneLine | None = None
    openml: Annotated[int, Field(ge=1)] | None = None
    openml_task: Annotated[int, Field(ge=1)] | None = None
    openml_suite: OneLine | None = None
    exclude: Annotated[tuple[str, ...], BeforeValidator(one_or_many)] = ()
    target: str | None = None
    positive: str | None = None
    numeric: bool | None = None
    event: str | None = None
    at: Annotated[tuple[float, ...], BeforeValidator(horizons_in)] = ()
    optional: bool = False
    group: str | None = None
    time: str | None = None
    fold: str | None = None
    weight: str | None = None
    count: str | None = None
    independent: bool = False
    test: OneLine | None = None

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        if isinstance(given, str | PurePath):
            is_file = PurePath(given).suffix or PurePath(given).name != str(given)
            return {"path" if is_file else "name": str(given)}
        if isinstance(given, dict) and "suite" in given:
            raise InputError("write a suite as two-class, CC18 or {openml_suite: 99}")
        if isinstance(given, dict) and isinstance(given.get("positive"), bool):
            given = given | {"positive": str(given["positive"])}
        if isinstance(given, dict) and re.match(r"[A-Za-z]", str(given.get("openml") or "")):
            given = {"openml_suite": given["openml"], **given, "openml": None}  # no id: an alias
        return given

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        keys = ["path", "openml" if self.openml else "openml_task", "openml_suite"]
        origins = [key for key in keys if getattr(self, key)]
        if origins[1:]:
            raise InputError(f"has both {origins[0]} and {origins[1]}. Keep one")
        if not (origins or self.name):
            raise InputError("needs a name, a path or an openml id")
        return self

    def not_excluded(self, members: Mapping[K, Sequence[str]]) -> list[K]:
        """Those `members` of which `exclude` matches no name."""
        kept = list(members)
        for pattern in self.exclude:
            found = [
                member
                for member, names in members.items()
                if any(
                    name == pattern or fnmatchcase(name.lower(), pattern.lower()) for name in names
                )
            ]
            if not found:
                raise unknown("data set to exclude:", pattern, [n[-1] for n in members.values()])
            kept = [member for member in kept if member not in found]
        if members and not kept:
            raise InputError("exclude leaves no data set. Exclude fewer, or remove the entry")
        return kept

    @property
    def columns(self) -> dict[str, str]:
        """The column of each role that has one."""
        return {role: name for role in COLUMN_ROLES if (name := getattr(self, role)) is not None}

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(**{name: getattr(self, name) for name in ReadOptions.model_fields})


class Tuning(Section):
    """Pick the point of `grid` with the best mean `metric` over inner folds. By default that
    follows the target."""

    example = "{optimism: [0, 0.5, 1]}"

    grid: Grid = Field(min_length=1)
    metric: MetricName | None = None
    folds: int = Field(default=5, ge=2)

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "grid" in respelt_keys(given, ["grid"]):
            return given
        # A list is always a parameter's values: `metric` is also one of scikit-learn's.
        own = ("metric", "folds")
        grid = {k: v for k, v in given.items() if isinstance(v, list) or respelt(k, own) not in own}
        return {key: given[key] for key in given if key not in grid} | {"grid": grid}


class AlgorithmEntry(Section):
    example = "{name: prie, optimism: 0.5}"

    name: OneLine
    label: OneLine | None = None
    params: dict[str, Any] = {}
    grid: Grid = {}
    tune: Tuning | None = None
    discretizer: Any = None
    encode: Any = None

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {"name": given} if isinstance(given, str) else given
        given = respelt_keys(given, cls.model_fields)
        if "name" not in given:
            raise InputError(f"needs a name, as in {cls.example}")
        own = {key: value for key, value in given.items() if key in cls.model_fields}
        params = {key: value for key, value in given.items() if key not in own}
        verbatim = own.get("params") or {}
        if not isinstance(verbatim, dict):
            return own
        if twice := [key for key in params if key in verbatim]:
            raise InputError(f"{listing(twice)} is set both in the entry and in params. Keep one")
        return own | {"params": params | verbatim}


class Resampling(Section):
    """Stratified `folds`, or one split with `holdout` as the test share; `repeats` times."""

    example = "{folds: 10, repeats: 1, seed: 0}"

    folds: int = Field(default=10, ge=2)
    holdout: Annotated[float, Field(gt=0, lt=1)] | None = None
    repeats: int = Field(default=1, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _one_scheme(self) -> Self:
        if self.holdout and "folds" in self.model_fields_set:
            raise InputError("has both folds and holdout. Keep one")
        return self

    @property
    def splits(self) -> int:
        return self.repeats * (1 if self.holdout else self.folds)

    def resolved(self) -> dict[str, Any]:
        return self.model_dump(exclude={"folds" if self.holdout else "holdout"})
