"""From a config to a folder of per-fold scores."""

from importlib import import_module
from typing import Any

# Loaded on first use: `compare` reads run.json from here, and needs no learner.
_HOMES = {
    "Config": "config",
    "load_config": "config",
    "run_experiment": "runner",
    "ResultFolder": "folder",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(name)
