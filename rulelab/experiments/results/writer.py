"""Writes into a folder without ever deleting or overwriting a file that rulelab did not write."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from rulelab.drafts import replacing as atomically
from rulelab.errors import InputError, listing
from rulelab.output import digest

LEDGER = "rulelab-files.json"


class _Ledger(BaseModel):
    """What rulelab wrote. A file edited since then matches no digest, and is the user's."""

    format: Literal[1]
    files: dict[str, list[str]]


class FolderWriter:
    """Names are relative to the folder, with forward slashes."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def check(self, names: Iterable[str]) -> None:
        """Refuse now, before any work, if writing these would replace a file of the user's."""
        ledger = self._read_ledger()
        if theirs := [name for name in names if not self._is_free(name, ledger)]:
            raise InputError(
                f"{self.path} holds {listing(theirs)}, which rulelab did not write, or which was "
                "edited since. Move or delete that, or choose another folder with -o"
            )

    def is_free(self, name: str) -> bool:
        """Whether it is absent, or just as rulelab wrote it."""
        return self._is_free(name, self._read_ledger())

    def write(self, files: Mapping[str, str | bytes], replacing: Iterable[str] = ()) -> None:
        """Write each file atomically.

        Files that rulelab wrote earlier, whose names start with one of `replacing` and which
        are not among `files`, are deleted.
        """
        contents = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
        changed = [name for name in contents if not self._holds(name, contents[name])]
        self.check(changed)
        before = self._read_ledger()
        written = {name: [digest(content)] for name, content in contents.items()}
        # Until the last file is in place either version may be on disk, so both are listed.
        self._write_ledger(before | {n: before.get(n, []) + written[n] for n in written})
        for name in changed:
            self._replace(name, contents[name])
        prefixes = tuple(replacing)
        for name in [name for name in before if name.startswith(prefixes) and name not in written]:
            if self._is_free(name, before):
                (self.path / name).unlink(missing_ok=True)
            del before[name]
        self._write_ledger(before | written)

    def _holds(self, name: str, content: bytes) -> bool:
        path = self.path / name
        return path.is_file() and path.read_bytes() == content

    def _is_free(self, name: str, ledger: dict[str, list[str]]) -> bool:
        path = self.path / name
        if ".." in Path(name).parts or Path(name).is_absolute() or path.is_symlink():
            return False
        if not path.exists():
            return not any(parent.is_file() for parent in path.parents)
        return path.is_file() and digest(path) in ledger.get(name, [])

    def _read_ledger(self) -> dict[str, list[str]]:
        path = self.path / LEDGER
        try:
            return _Ledger.model_validate_json(path.read_bytes()).files if path.exists() else {}
        except ValidationError as error:
            raise InputError(
                f"{path} is damaged or comes from a newer rulelab. Choose another folder with -o"
            ) from error

    def _write_ledger(self, files: dict[str, list[str]]) -> None:
        ledger = _Ledger(format=1, files=dict(sorted(files.items())))
        self._replace(LEDGER, ledger.model_dump_json(indent=1).encode() + b"\n")

    def _replace(self, name: str, content: bytes) -> None:
        with atomically(self.path / name) as file:
            file.write(content)
