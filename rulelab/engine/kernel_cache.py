"""Numba's cache on disk, made safe across upgrades, damage and read-only installs."""

import hashlib
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

PACKAGE = Path(__file__).parents[1]


@cache
def kernel_source_digest() -> str:
    """Of every file that holds compiled code. Numba itself looks only at a kernel's own file, so
    it would miss a change to a step, a record or a constant that lives in another."""
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, PACKAGE.rglob("*.py"))):
        source = path.read_bytes()
        if path.parent.name == "engine" or b"rulelab.engine.kernel import" in source:
            digest.update(source)
    return digest.hexdigest()


class KernelCache(FunctionCache):
    """Raises RuntimeError if there is no folder to write to."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _Files(
            self._cache_path, self._impl.filename_base, kernel_source_digest()
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Without numba's half second of preparing to compile: machine code that allocates
        nothing needs none of it."""
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # a full disk, or an index that is damaged and read-only
            super().save_overload(sig, data)


class _Files(IndexDataCacheFile):
    """Seals each compiled kernel with a digest, since damaged machine code loads, then crashes.

    The seal also names the source and the signature: numba writes the index before the data, so
    a write that fails, or two that cross, would leave the index pointing at another kernel.
    """

    def save(self, key: Any, data: Any) -> None:
        content = self._dump(data)
        super().save(key, (self._seal(key, content), content))

    def load(self, key: Any) -> Any:
        seal, content = super().load(key) or (None, b"")
        return pickle.loads(content) if seal == self._seal(key, content) else None

    def _seal(self, key: Any, content: bytes) -> bytes:
        return hashlib.sha256(f"{self._source_stamp}{key}".encode() + content).digest()
