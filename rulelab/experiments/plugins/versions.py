"""Digests that change whenever a result could."""

import hashlib
import json
import platform
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

import rulelab
from rulelab.experiments.plugins.importing import Source
from rulelab.experiments.plugins.peers import PEERS

_LIBRARIES = ("numba", "numpy", "pandas", "scikit-learn", "scipy")
# Everything between a loaded table and a cell's scores.
_PARTS = "text statistics data rules engine learners evaluation discovery comparison experiments"
_ENGINE = ("sequences.py", *(f"{part}/**/*.py" for part in _PARTS.split()))
_distributions = cache(metadata.packages_distributions)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:32]


@cache
def library_versions() -> dict[str, str]:
    own = {"rulelab": rulelab.__version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in _LIBRARIES}


@cache
def engine_version() -> str:
    package = Path(rulelab.__file__).parent
    files = {path for pattern in _ENGINE for path in package.glob(pattern)}
    return digest(_source_digest(files), [library_versions()[name] for name in _LIBRARIES])


def _distributions_of(package: str) -> list[str]:
    """None for rulelab's own libraries, which spares most runs a look at every package."""
    return [] if package in ("sklearn", *_LIBRARIES) else _distributions().get(package, [])


def plugin_versions(name: str, sources: tuple[Source, ...]) -> dict[str, str]:
    """The version of each installed package that an imported plug-in is in, or itself imports."""
    modules = [name, *(module for source in sources for module in source.imports())]
    packages = {module.partition(".")[0] for module in modules}
    packages -= {source.module for source in sources} | sys.stdlib_module_names | {"rulelab"}
    versions = {package: _package_version(package) for package in sorted(packages)}
    return {package: version for package, version in versions.items() if version}


def pinned(packages: Iterable[str]) -> dict[str, str]:
    """What to install for rulelab's results and these imports, with all that those need here.

    Each name has its line, with a marker if only some machines need it: others may lack it.
    """
    names = list(_LIBRARIES)
    for package in set(packages):
        names += _distributions_of(package)
        names += PEERS[package].requirement.split() if package in PEERS else ()
    wanted = [Requirement(name) for name in names]
    markers: dict[str, set[str]] = defaultdict(set)
    seen = set()
    while wanted:
        name = canonicalize_name((needed := wanted.pop()).name)
        with suppress(metadata.PackageNotFoundError):
            lines = metadata.requires(name) or ()
            marker = str(needed.marker or "")
            markers[name].add("" if "extra" in marker else marker)
            for extra in {"", *needed.extras}:
                wanted += () if (name, extra) in seen else applying(lines, extra)
                seen.add((name, extra))
    markers.pop("rulelab", None)
    return {
        name: f"{name}=={metadata.version(name)}"
        + ("" if "" in where else f" ; {' or '.join(sorted(where))}")
        for name, where in sorted(markers.items())
    }


def applying(lines: Iterable[str], extra: str = "") -> Iterator[Requirement]:
    """The requirements among these lines that hold on this machine."""
    for line in lines:
        with suppress(InvalidRequirement):
            if not (found := Requirement(line)).marker or found.marker.evaluate({"extra": extra}):
                yield found


def is_from_registry(name: str) -> bool:
    """Not from a file, a folder or a repository (PEP 610), nor left by a setup.py in its source."""
    found = metadata.distribution(name)
    is_condas = (found.read_text("INSTALLER") or "").strip() == "conda"  # which builds in folders
    return is_condas or not (found.read_text("direct_url.json") or found.read_text("PKG-INFO"))


def _package_version(package: str) -> str | None:
    """Its version number if it is a release, or else a digest of its source."""
    try:
        module = import_module(package)
    except (Exception, SystemExit):  # the plug-in does without it, or fails in its cells
        return None
    file = Path(getattr(module, "__file__", None) or "")
    names = _distributions_of(package)
    # A wheel of one's own is often built again under the same number.
    if {"site-packages", "dist-packages"} & set(file.parts) and all(map(is_from_registry, names)):
        if hasattr(module, "__version__"):
            return str(module.__version__)
        if names:
            return metadata.version(names[0])
    folders = getattr(module, "__path__", [])
    return _source_digest([path for at in folders for path in Path(at).rglob("*.py")] or [file])


def _source_digest(files: Iterable[Path]) -> str:
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in files if path.is_file())
    return digest(sorted(hashlib.sha256(content).hexdigest() for content in contents))
