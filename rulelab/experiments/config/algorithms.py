"""From a config's algorithm entries to checked algorithms, one for each grid point."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from math import prod
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from rulelab.data.target import Classes, Target
from rulelab.errors import InputError, blaming, listing, unknown, warn
from rulelab.experiments.config import Config, known_discretizer
from rulelab.experiments.config.parameters import FLAGS, EntryReader
from rulelab.experiments.config.sections import AlgorithmEntry
from rulelab.experiments.plugins import nested
from rulelab.experiments.plugins.algorithm import Algorithm, defaults_of, grid_points, takes_any
from rulelab.experiments.plugins.forms import Form
from rulelab.experiments.plugins.kinds import check_kind, no_learner
from rulelab.experiments.plugins.peers import PEERS, package_of, peer_of, readers_among
from rulelab.learners.base import Estimator
from rulelab.limits import RUN_CELLS

_SUPPLIED = {"sample_weight": "weight", "groups": "group"}


def expand_algorithms(
    config: Config, kind: type[Target] = Classes, whose: str = "the data"
) -> list[Algorithm]:
    """Import every learner and check every setting that a cell or its tuning could use.

    `kind` is that of the target, and `whose` names the data sets for a message.
    """
    settings = sum(
        prod(map(len, [*entry.grid.values(), *(entry.tune.grid.values() if entry.tune else ())]))
        for entry in config.algorithms
    )
    with blaming(config.file):
        cells = settings * len(config.datasets) * config.validation.splits
        RUN_CELLS.check(cells, "the experiment", "Use smaller grids or fewer repeats")
    algorithms: dict[str, Algorithm] = {}
    for number, entry in enumerate(config.algorithms, 1):
        place = f"algorithms entry {number} ({entry.label or entry.name})"
        with blaming(config.file, place), _naming_all_that_lack(config.algorithms[number - 1 :]):
            for algorithm in _expand(entry, config, kind, whose):
                if algorithms.setdefault(algorithm.label, algorithm) is not algorithm:
                    raise InputError(
                        f"the label {algorithm.label!r} is used twice. Give each entry its own "
                        "label, and list each grid value once"
                    )
    return list(algorithms.values())


@contextmanager
def _naming_all_that_lack(entries: list[AlgorithmEntry]) -> Iterator[None]:
    """So that one installation serves the entries that follow too."""
    try:
        yield
    except InputError as error:
        first, *later = dict.fromkeys(entry.name.partition(".")[0] for entry in entries)
        if first in PEERS and str(error).endswith(PEERS[first].requirement):
            absent = [each for each in later if each in PEERS and not find_spec(each)]
            error.args = (" ".join([str(error), *(PEERS[each].requirement for each in absent)]),)
        raise


def _expand(
    entry: AlgorithmEntry, config: Config, kind: type[Target], whose: str
) -> list[Algorithm]:
    reader = EntryReader(config, kind)
    name, learner = reader.imported(entry.name)
    if not (isinstance(learner, type) and hasattr(learner, "fit")):
        raise no_learner(kind)
    params, ours = _parted(entry, learner)
    grids = [{key: [value] for key, value in params.items()}, entry.grid]
    grids.append(entry.tune.grid if entry.tune else {})
    fixed, grid, tuned = reader.understood(grids, name, ours.get("nested", []))
    given = [*fixed, *grid, *tuned]
    if twice := sorted({key for key in given if given.count(key) > 1}):
        raise InputError(f"{listing(twice)}: give it one value, a grid or tune, but only one")

    params = {key: values[0] for key, values in fixed.items()} | reader.implied(learner, given)
    tune = entry.tune and entry.tune.model_copy(update={"grid": tuned})
    fit = _fit_arguments(ours.get("fit"), learner)
    variants = []
    for point in grid_points(grid):
        variant = Algorithm("", name, params | point, tune, fit=fit, kind=kind)
        label = entry.label or _label(name, params)
        label += f"[{described(point)}]" if point else ""
        variant = replace(variant, label=label, sources=reader.sources(variant.class_names()))
        needs_encoding = [_check(variant, each, whose) for each in variant.candidates()]
        variants.append(_with_inputs(variant, ours, any(needs_encoding)))
    return variants


def _parted(entry: AlgorithmEntry, learner: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The class's parameters, and the keys that are ours. A name that it takes is the class's."""
    defaults = defaults_of(learner)
    ours = {"discretizer": entry.discretizer, "encode": entry.encode}
    ours = {key: value for key, value in ours.items() if value is not None}
    if "discretizer" in ours and "discretizer" in entry.params:
        raise InputError("discretizer is set both in the entry and in params. Keep one")
    taken = [key for key in ours if key in defaults and key not in entry.params]
    params = entry.params | {key: ours.pop(key) for key in taken}
    if "discretizer" in ours:
        known_discretizer(entry.discretizer)
        warn(f"{entry.label or entry.name} takes no discretizer, so its entry's is not used")

    others = [*params, *entry.grid, *(entry.tune.grid if entry.tune else ())]
    for key in ("fit", "nested", *Form._fields):
        if key not in params or key in defaults:
            continue
        # A class that takes any name keeps a value that cannot be meant for us.
        if key not in Form._fields and takes_any(learner) and package_of(learner) not in PEERS:
            allowed = defaults_of(learner.fit) if key == "fit" else others
            is_shaped = isinstance(params[key], dict if key == "fit" else list)
            if not (is_shaped and all(str(name) in allowed for name in params[key])):
                continue
        ours[key] = params.pop(key)

    for key in {"encode", *Form._fields} & ours.keys():
        ours[key] = FLAGS.get(str(ours[key]).lower(), ours[key])
        if not isinstance(ours[key], bool | None):
            raise InputError(f"{key} must be true or false, not {ours[key]!r}")
    if not isinstance(ours.setdefault("nested", []), list):
        ours["nested"] = [ours["nested"]]
    if strays := [key for key in ours["nested"] if key not in others]:
        raise unknown("parameter in nested:", strays[0], set(others) - {"nested"})
    return params, ours


def _fit_arguments(given: Any, learner: Any) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, dict):
        raise InputError(f"fit must name arguments, as in {{pos_class: bad}}, not {given!r:.60}")
    named = list(defaults_of(learner.fit))[3:]  # after self, X and y
    for key in given:
        if role := _SUPPLIED.get(str(key).rpartition("__")[2]):
            raise InputError(f"fit: {key} comes from a column. Name it as the data set's {role}")
        if key not in named and not takes_any(learner.fit):
            if not named:
                raise InputError(f"fit: its fit takes nothing but X and y. Remove {key}")
            raise unknown("argument of fit", key, named)
    return {str(key): value for key, value in given.items()}


def _label(name: str, params: dict[str, Any]) -> str:
    """`Pipeline(StandardScaler,SVC)` for one that holds others."""
    inner = ",".join(map(nested.short_name, nested.nested_names(params)))
    return f"{nested.short_name(name)}({inner})" if inner else name


def described(params: dict[str, Any]) -> str:
    return ",".join(f"{name}={shown(value)}" for name, value in params.items())


def shown(value: Any) -> str:
    """A parameter's value as a config would spell it; an estimator, as Python would."""
    if nested.is_nested(value):
        implied = [nested.CLASS, *value.get(nested.IMPLIED, ()), nested.IMPLIED]
        params = described({key: part for key, part in value.items() if key not in implied})
        return nested.short_name(value[nested.CLASS]) + (f"({params})" if params else "")
    if isinstance(value, list) and any(nested.nested_names(value)):
        return f"[{','.join(map(shown, value))}]"
    return value if isinstance(value, str) else json.dumps(value, default=repr)


def _with_inputs(algorithm: Algorithm, ours: dict[str, Any], needs_encoding: bool) -> Algorithm:
    """With the form of its input: as the entry says, or else as its classes are known to need."""
    outer, *inner = map(algorithm.class_named, algorithm.class_names())
    choices = ours.get("encode"), peer_of(outer).encode, needs_encoding
    encode = next(choice for choice in choices if choice is not None)
    # Someone's own wrapper may already do what the estimator in it needs.
    is_passed_on = package_of(outer) == "sklearn"
    peers = [peer_of(cls) for cls in [outer, *inner * is_passed_on]]
    otherwise = False if issubclass(outer, Estimator) else None
    readers = readers_among([outer, *inner])
    known = Form(
        (not encode and len(readers) == 1 and peer_of(readers[0]).plain_frames) or otherwise,
        any(peer.numbered_classes for peer in peers) or otherwise,
    )
    said = {key: ours[key] for key in Form._fields if ours.get(key) is not None}
    if algorithm.kind is not Classes:
        if said.get("numbered_classes"):
            raise InputError(f"numbered_classes: the target is {algorithm.kind.noun}. Remove it")
        said["numbered_classes"] = False
    return replace(algorithm, encode=encode, form=known._replace(**said))


def _check(algorithm: Algorithm, candidate: dict[str, Any], whose: str) -> bool:
    """Refuse what the learner would, and say whether it needs encoded columns."""
    try:
        learner = algorithm.build(**candidate)
        _check_params(learner, deep=len(algorithm.class_names()) > 1)
        check_kind(learner, algorithm.kind, whose)
        return _needs_encoding(learner)
    except InputError:
        raise
    except Exception as error:
        raise InputError(str(error)) from error


def _check_params(learner: Any, deep: bool) -> None:
    if hasattr(learner, "check_params"):
        learner.check_params()
    elif hasattr(learner, "_parameter_constraints"):
        learner._validate_params()
    for inner in nested.inner_estimators(learner) if deep else ():
        _check_params(inner, deep)


def _needs_encoding(learner: Any) -> bool:
    """For those that pass the table on untouched, whether the first to read it does."""
    if type(learner) in (Pipeline, OneVsRestClassifier):
        return all(map(_needs_encoding, nested.inner_estimators(learner)[:1]))
    if isinstance(learner, ColumnTransformer):  # it picks columns by the table's own names
        return False
    if (known := peer_of(type(learner)).encode) is not None:
        return known
    return not (hasattr(learner, "__sklearn_tags__") and get_tags(learner).input_tags.string)
