"""What a result folder holds so that anyone can repeat its run, and the way back from it."""

import re
from collections.abc import Iterable
from importlib import metadata
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from rulelab.comparison.scores import KEY
from rulelab.data.values.labels import respelt
from rulelab.errors import InputError, listing, warn
from rulelab.experiments.config import Config, load_config
from rulelab.experiments.execution.plan import Plan
from rulelab.experiments.plugins import versions
from rulelab.experiments.results import MANIFEST, REPEAT
from rulelab.experiments.results.manifest import Manifest
from rulelab.learners.registry import LEARNERS

CONFIG, REQUIREMENTS = f"{REPEAT}config.yaml", f"{REPEAT}requirements.txt"


def repeat_files(plan: Plan) -> dict[str, str | bytes]:
    """The config, the source of its plug-ins and measures, and the versions to install."""
    sources = (source for part in plan.imported for source in part.sources)
    files: dict[str, str | bytes] = {REPEAT + source.file: source.content for source in sources}
    style: dict[str, Any] = {"sort_keys": False, "default_flow_style": None, "allow_unicode": True}
    files[CONFIG] = yaml.dump(publishable(plan.config), Dumper=_Dumper, width=100, **style)
    own = versions.library_versions()
    lines = [f"# Beside rulelab {own['rulelab']}, on Python {own['python']}"]
    packages = [name for part in plan.imported for name in part.packages()]
    for name, pin in versions.pinned(packages).items():
        is_safe = versions.is_from_registry(name)  # else the registry's may be a stranger's
        lines.append(pin if is_safe else f"# {pin} was not installed from a registry")
    return files | {REQUIREMENTS: "\n".join(lines) + "\n"}


def publishable(config: Config) -> dict[str, Any]:
    """An absolute path gives away names on the user's machine, so only the file's name stays,
    with as few folders as tell it from the others."""
    settings = config.resolved()
    places = [(e, key) for e, key in product(settings["datasets"], ["path", "test"]) if key in e]
    paths = {Path(entry[key]) for entry, key in places}
    for entry, key in places:
        if (path := Path(entry[key])).is_absolute():
            taken = {ending for other in paths - {path} for ending in _endings(other)}
            free = [ending for ending in _endings(path) if ending not in taken]
            entry[key] = (free[-1] if free else Path(path.name)).as_posix()
    return settings


def _endings(path: Path) -> list[Path]:
    """a/b/c, b/c and c."""
    return [Path(*path.parts[start:]) for start in range(bool(path.anchor), len(path.parts))]


def libraries_of(plan: Plan) -> dict[str, str]:
    brought = {name: version for part in plan.imported for name, version in part.packages().items()}
    brought.pop("sklearn", None)
    return versions.library_versions() | brought


class _Dumper(yaml.SafeDumper):
    """Quotes any text but a word, since YAML 1.2 would read `1e-4` as a number."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: Any) -> yaml.Node:
        if isinstance(text, np.generic):
            return self.represent_data(text.item())
        text = text if isinstance(text, str) else repr(text)
        style = None if re.fullmatch(r"[^\W\d][\w./-]*", text) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_multi_representer(object, _Dumper.represent_text)


def folder_named(path: Path) -> Path | None:
    """The result folder that `path` is, or whose config it is."""
    if path.is_dir():
        return path
    for file in (path, path.resolve()) if path.is_file() else ():
        for name, folder in (MANIFEST, file.parent), (CONFIG, file.absolute().parent.parent):
            holds_it = (folder / name).is_file() and file.samefile(folder / name)
            if holds_it and (folder / MANIFEST).is_file():
                return folder
    return None


def code_named(config: Config) -> list[str]:
    """What a run would import, found without importing. An installed class counts as well:
    some do whatever their parameters say."""
    names = [
        entry.name
        for entry in config.algorithms
        if respelt(entry.name, LEARNERS) not in LEARNERS or "nested" in entry.params
    ]
    tuned_by = (entry.tune.metric for entry in config.algorithms if entry.tune)
    metrics = filter(None, [*(config.metrics or ()), *tuned_by])
    return list(dict.fromkeys([*names, *(name for name in metrics if "." in name)]))


def config_in(folder: Path, data_dirs: Iterable[str | Path] = ()) -> Config:
    """The config of a finished run. A folder without `repeat/` has it in run.json."""
    manifest = Manifest.read(folder / MANIFEST)
    if (folder / CONFIG).is_file():
        config = load_config(folder / CONFIG)
    else:
        config = Config.of(manifest.config, folder / MANIFEST)
    if "rule_cover" not in config.model_fields_set:  # a folder from before there was a choice
        config = config.replace(rule_cover="body")
    config = config.with_defaults(manifest.testing)
    given = [Path(each).expanduser() for each in data_dirs]
    near = [config.file.parent, folder, *folder.resolve().parents, Path()]
    moved = {}
    for entry in config.datasets:
        for path in filter(None, (entry.path, entry.test)):
            places = [each / part for part in _endings(Path(path)) for each in given]
            places += [config.located(path), *(each / path for each in near)]
            moved[path] = next(filter(Path.is_file, places), config.located(path))
    return config.finding(moved)


def require_data(config: Config, wanted: list[str]) -> None:
    files = [p for e in config.datasets if not e.optional for p in (e.path, e.test) if p]
    if not wanted and (absent := [path for path in files if not config.located(path).is_file()]):
        raise InputError(
            f"the run read {listing(absent)}, and a result folder holds no data. "
            "Give the folder that has it with --data-dir"
        )


def warn_of_other_versions(folder: Path) -> None:
    path = folder / REQUIREMENTS
    lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
    pins = [(each.name, pin.version) for each in versions.applying(lines) for pin in each.specifier]
    found = {name: [each.version for each in metadata.distributions(name=name)] for name, _ in pins}
    others = [
        f"{name} {version} ({found[name][0] if found[name] else 'none'} here)"
        for name, version in pins
        if found[name][:1] != [version]
    ]
    if others:
        warn(f"the run had {listing(others)}. To match it: pip install -r {path}")


def agreement(before: tuple[Manifest, pd.DataFrame], after: tuple[Manifest, pd.DataFrame]) -> str:
    """How a repeat's scores compare with the original's, in a sentence or two."""
    both = before[1].merge(after[1], on=KEY).query("metric != 'TIME'")
    # As are the rules of a tree, in a folder from before they were measured.
    is_new = both["value_x"].isna() & both["value_y"].notna()
    left, both = (before[1]["metric"] != "TIME").sum() - len(both), both[~is_new]
    is_same = np.isclose(both["value_x"], both["value_y"], rtol=1e-9, atol=1e-9, equal_nan=True)
    others = both[~is_same]
    if both.empty:
        text = "No score can be set against the original's."
    elif others.empty:
        text = f"All {len(both):,} scores equal the original's."
    else:
        text = (
            f"{len(others):,} of {len(both):,} scores differ from the original's: "
            f"those of {listing(others['algorithm'].unique())} "
            f"on {listing(others['dataset'].unique())}."
        )
    releases = [each.libraries.get("rulelab") for each, _ in (before, after)]
    if len(others) and releases[0] != releases[1]:
        text += " It was run with rulelab {}, and this is {}.".format(*releases)
    if is_new.any():
        text += f" The repeat has {is_new.sum():,} that are empty in the original."
    if left and len(both):
        text += f" The original has {left:,} more, which were not repeated."
    changed = [
        name
        for name, record in after[0].datasets.items()
        if record.fingerprint != before[0].datasets.get(name, record).fingerprint
    ]
    return f"{text} The data is not the original's: {listing(changed)}." if changed else text
