"""An experiment's config, read and checked. See docs/config.md."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PrivateAttr, ValidationError, field_validator

from rulelab.comparison.significance import DATASET_TESTS, FOLD_TESTS
from rulelab.data.cuts.discretizer import METHODS, Discretizer
from rulelab.data.files.roles import COLUMN_ROLES
from rulelab.data.survival import Survival
from rulelab.data.target import Classes, Number, Target
from rulelab.data.values.labels import respelt
from rulelab.errors import InputError, blaming, listing
from rulelab.evaluation.measures import DEFAULT_MEASURES
from rulelab.evaluation.rule_measures import RULE_COVERS
from rulelab.experiments.config import sections
from rulelab.experiments.config.sections import (
    MetricName,
    OneLine,
    Resampling,
    chosen,
    respelt_keys,
)
from rulelab.limits import CONFIG_KB
from rulelab.resources import CONFIGS
from rulelab.text.yaml_reader import Keys, read_yaml

_OF_A_DATASET = (*COLUMN_ROLES, "test", "target", "numeric", "event", "at")
_PLURALS = {"dataset": "datasets", "algorithm": "algorithms", "metric": "metrics"}
#: For each kind of target, the default `metrics`, and the default measure of `tune`.
USUAL: dict[type[Target], tuple[tuple[str, ...], str]] = {
    Classes: (DEFAULT_MEASURES, "AUC"),
    Number: (("RMSE", "MAE", "R2", "SIZE", "CONDITIONS"), "RMSE"),
    Survival: (("CINDEX", "IBS", "SIZE", "CONDITIONS"), "CINDEX"),
}


def _one_of(what: str, choices: Iterable[str]) -> BeforeValidator:
    return BeforeValidator(lambda name: chosen(what, name, choices))


def respelt_discretizer(spec: Any) -> Any:
    if not isinstance(spec, dict):
        return respelt(spec, METHODS)
    spec = respelt_keys(spec, ["name", "bins"])
    return {key: respelt(value, METHODS) for key, value in spec.items()}


def known_discretizer(spec: Any) -> Any:
    spec = respelt_discretizer(spec)
    Discretizer.of(spec)
    return spec


_OneOrMany = BeforeValidator(sections.one_or_many)


class Config(sections.Section):
    """Make one with `load_config` or `Config.of`, and vary it with `replace`."""

    example = "`datasets: [iris]` and, on the next line, `algorithms: [prie]`"

    name: OneLine = "experiment"
    datasets: Annotated[list[sections.DatasetEntry], _OneOrMany, Field(min_length=1)]
    algorithms: Annotated[list[sections.AlgorithmEntry], _OneOrMany, Field(min_length=1)]
    discretizer: Annotated[Any, BeforeValidator(known_discretizer)] = "kononenko"
    metrics: Annotated[tuple[MetricName, ...], _OneOrMany, Field(min_length=1)] | None = None
    validation: Resampling = Resampling()
    baseline: OneLine | None = None
    fold_test: Annotated[str, _one_of("test", FOLD_TESTS)] = "corrected-t"
    # Left open, these two follow the result folder.
    dataset_test: Annotated[str, _one_of("test", DATASET_TESTS)] | None = None
    twins: Annotated[str, _one_of("way to count twins", ["once", "apart"])] | None = None
    measure_on: Annotated[str, _one_of("part", ["test", "train", "both"])] = "test"
    count_default_rule: bool = True
    rule_cover: Annotated[str, _one_of("convention", RULE_COVERS)] = "taken"
    label_noise: Annotated[tuple[Annotated[float, Field(ge=0, lt=1)], ...], _OneOrMany] = ()
    train_size: Annotated[tuple[Annotated[float, Field(gt=0, le=1)], ...], _OneOrMany] = ()
    time_limit: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None

    _file: Path = PrivateAttr()
    _moved: Mapping[str, Path] = PrivateAttr({})

    @classmethod
    def of(cls, settings: Any, file: str | Path = "config") -> Self:
        """From plain values. Messages name `file`, and paths are relative to its folder."""
        with blaming(file):
            try:
                config = cls.model_validate(settings)
            except ValidationError as error:
                raise InputError(_explained(error)) from None
        config._file = Path(file)
        return config

    @property
    def file(self) -> Path:
        return self._file

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some keys given anew, as a config file would give them."""
        return self.of(self.resolved() | changes, self.file).finding(self._moved)

    def with_defaults(self, defaults: Mapping[str, Any]) -> Self:
        """A copy with these values for the keys that it leaves open."""
        return self.replace(**{k: v for k, v in defaults.items() if getattr(self, k) is None})

    def suited_to(self, kind: type[Target]) -> Self:
        """A copy with the defaults that follow the target filled in."""
        (metrics, tuned_by), entries = USUAL[kind], self.resolved()["algorithms"]
        for tune in (entry["tune"] for entry in entries if "tune" in entry):
            tune["metric"] = tune["metric"] or tuned_by
        return self.replace(metrics=self.metrics or metrics, algorithms=entries)

    def finding(self, moved: Mapping[str, Path]) -> Self:
        """A copy for which these of its data files are somewhere else."""
        copy = self.model_copy()
        copy._moved = moved
        return copy

    def located(self, path: str) -> Path:
        return self._moved.get(path) or self.file.parent / Path(path).expanduser()

    @property
    def axes(self) -> dict[str, tuple[float, ...]]:
        return {"label_noise": self.label_noise, "train_size": self.train_size}

    def resolved(self) -> dict[str, Any]:
        """As plain values, with the defaults filled in."""
        algorithms = [
            entry.model_dump(exclude_defaults=True)
            | ({"tune": entry.tune.model_dump()} if entry.tune else {})
            for entry in self.algorithms
        ]
        return self.model_dump(exclude={name for name in self.axes if not self.axes[name]}) | {
            "datasets": [entry.model_dump(exclude_defaults=True) for entry in self.datasets],
            "algorithms": algorithms,
            "validation": self.validation.resolved(),
        }

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = respelt_keys(given, [*cls.model_fields, *_PLURALS])
        if stray := next((key for key in Resampling.model_fields if key in given), None):
            raise InputError(f"{stray} goes inside validation, as in {Resampling.example}")
        if respelt(given.get("test"), DATASET_TESTS) in list(DATASET_TESTS) or "holm" in given:
            raise InputError(f"name the test with dataset_test: {listing(DATASET_TESTS)}")
        if stray := next((key for key in _OF_A_DATASET if key in given), None):
            raise InputError(
                f"{stray} goes in a data set's entry, as in {{path: a.csv, {stray}: b}}"
            )
        for singular, plural in _PLURALS.items():
            if singular in given and plural in given:
                raise InputError(f"has both {singular} and {plural}. Keep one")
        return {_PLURALS.get(key, key): value for key, value in given.items()}

    @field_validator("metrics", "label_noise", "train_size")
    @classmethod
    def _each_once(cls, values: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(values))


def bundled_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(CONFIGS.glob("*.yaml"))}


def load_config(path_or_name: str | Path) -> Config:
    """The config in a YAML file, or the bundled one of that name."""
    path, bundled = Path(path_or_name), bundled_configs()
    if not path.is_file():
        name = respelt(str(path_or_name).removesuffix(".yaml"), bundled)
        if name not in bundled:
            raise InputError(
                f"{path} is not a file, nor a bundled config ({listing(bundled)}). "
                "`rulelab init` writes a config to start from"
            )
        path = bundled[name]
    with blaming(path):
        CONFIG_KB.check(path.stat().st_size / 1000, "the file", "Use grids, or split it")
        settings = read_yaml(path.read_bytes(), _is_text)
        if settings is None:
            raise InputError("is empty. `rulelab init` writes a config to start from")
    config = Config.of(settings, path)
    return config if "name" in config.model_fields_set else config.replace(name=path.stem)


def _is_text(keys: Keys) -> bool:
    """Names of columns, classes and rows of tables are text, even `007` and `true`."""
    top, *below = [_PLURALS.get(key, key) for key in (str(key).lower() for key in keys)] or [""]
    if top == "algorithms":
        return below in (["name"], ["label"], ["positive"], ["fit", "pos_class"])
    return top in ("datasets", "name", "baseline")


def _explained(error: ValidationError) -> str:
    first = error.errors()[0]
    where = "".join(
        f" entry {part + 1}" if isinstance(part, int) else f": {part}" for part in first["loc"]
    )
    if first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    elif first["type"] in ("missing", "too_short"):
        problem = "is missing or empty. Give at least one"
    else:
        expected = first["msg"].removeprefix("Input ").partition(", unable to")[0]
        problem = f"{expected}, not {first['input']!r:.60}"
    return f"{where}: {problem}".removeprefix(": ")
