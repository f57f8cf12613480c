"""Classifiers named by import path, installed or in .py files beside the config.

Files beside the config are read once and imported from that text. So the code that runs is
the code that was hashed, on this machine and on any other.
"""

import ast
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import resolve_name, spec_from_file_location
from pathlib import Path
from typing import Any

from rulelab.errors import InputError, unknown
from rulelab.experiments.plugins.forking import noting_threads
from rulelab.experiments.plugins.peers import PEERS


@dataclass(frozen=True)
class Source:
    """A module beside the config."""

    module: str
    path: str
    content: bytes

    @property
    def is_package(self) -> bool:
        return Path(self.path).name == "__init__.py"

    @property
    def file(self) -> str:
        """Its path from the config's folder, which may be published."""
        return self.module.replace(".", "/") + ("/__init__.py" if self.is_package else ".py")

    def imports(self) -> list[str]:
        """Every name that its import statements may load as a module."""
        package = self.module if self.is_package else self.module.rpartition(".")[0]
        names = []
        for node in ast.walk(ast.parse(self.content, self.path)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and (package or not node.level):
                origin = resolve_name("." * node.level + (node.module or ""), package)
                names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
        return names


def local_sources(name: str, folder: Path) -> tuple[Source, ...]:
    """The files in `folder` that the class `name` needs: its own, and those it imports."""
    found: dict[str, Source] = {}
    wanted = [name.rpartition(".")[0]]
    while wanted:
        module = wanted.pop()
        stem = folder.absolute().joinpath(*module.split("."))
        paths = [path for path in (stem / "__init__.py", Path(f"{stem}.py")) if path.is_file()]
        if module in found or module.partition(".")[0] == "rulelab":
            continue
        if paths:
            found[module] = Source(module, str(paths[0]), paths[0].read_bytes())
        elif any(other.startswith(f"{module}.") for other in found):  # a plain folder
            found[module] = Source(module, str(stem / "__init__.py"), b"")
        else:
            continue
        try:
            wanted += found[module].imports()
        except (SyntaxError, ImportError) as error:
            raise InputError(f"cannot import {name}: {error}") from error
        if "." in module:
            wanted.append(module.rpartition(".")[0])
    return tuple(found[module] for module in sorted(found))


def import_class(name: str, sources: tuple[Source, ...]) -> Any:
    module_name, _, class_name = name.rpartition(".")
    _FINDER.serve(sources)
    try:
        with noting_threads(), redirect_stdout(sys.stderr):  # stdout is for results
            module = import_module(module_name)
    except (Exception, SystemExit) as error:
        advice = ""
        if isinstance(error, ModuleNotFoundError):
            advice = ". Install it, or put its .py file beside the config"
            if peer := PEERS.get(name.partition(".")[0]):
                advice = f". Install it: pip install {peer.requirement}"
        problem = f"{type(error).__name__}: {error}"
        raise InputError(f"cannot import {name}: {problem}{advice}") from error
    if not hasattr(module, class_name):
        names = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise unknown(f"name in {module_name}:", class_name, names)
    return getattr(module, class_name)


class _SourceLoader(SourceLoader):
    def __init__(self, source: Source) -> None:
        self._source = source

    def get_filename(self, fullname: str) -> str:
        return self._source.path

    def get_data(self, path: str) -> bytes:
        return self._source.content if path == self._source.path else Path(path).read_bytes()


class _Finder(MetaPathFinder):
    def __init__(self) -> None:
        self._sources: dict[str, Source] = {}

    def serve(self, sources: tuple[Source, ...]) -> None:
        """Make these importable, in place of any earlier version of them."""
        if all(self._sources.get(source.module) == source for source in sources):
            return
        for source in sources:
            if source.module not in self._sources and _is_taken(source):
                raise InputError(
                    f"{Path(source.path).name} beside the config would hide Python's module "
                    f"{source.module!r}. Rename it"
                )
        self._sources |= {source.module: source for source in sources}
        for module in self._sources:  # all of them: one may hold names from an edited other
            sys.modules.pop(module, None)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if (source := self._sources.get(fullname)) is None:
            return None
        return spec_from_file_location(fullname, source.path, loader=_SourceLoader(source))


def _is_taken(source: Source) -> bool:
    loaded = getattr(sys.modules.get(source.module), "__file__", None)
    is_other = loaded is not None and Path(loaded).resolve() != Path(source.path).resolve()
    return is_other or source.module in sys.stdlib_module_names


_FINDER = _Finder()
