"""How kernels are compiled: on first use, then from a cache on disk.

Compiled code allocates nothing. Python hands it every array, in named tuples, so it counts no
references, which would cost more than most steps do and is slow to compile.
"""

import multiprocessing
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.types import unliteral

from rulelab.engine.kernel_cache import PACKAGE, KernelCache

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


#: One row of an array of `record`s. Only compiled code can read its fields by name.
Record: TypeAlias = Any


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. Numba caches it beside the source or, where that
    is read-only, in the user's cache folder."""
    dispatcher: Any = CPUDispatcher(function, targetoptions=_OPTIONS | {"nogil": True})
    with suppress(RuntimeError):  # no folder at all can be written
        dispatcher._cache = KernelCache(function)
    return dispatcher


def step(function: Callable[..., Any]) -> Any:
    """Compile a function into each kernel that calls it. Python calls it as it is written."""
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return _Step(function, targetoptions=options, pipeline_class=_StepCompiler)


def record(**fields: str | tuple[str, int]) -> np.dtype:
    """The type of an array whose rows have named fields: `rows[i].name` in compiled code."""
    return np.dtype(list(fields.items()), align=True)


class _Step(CPUDispatcher):
    def __call__(self, *args: Any) -> Any:
        return self.py_func(*args)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile it again for each constant that is passed to it."""
        return super().get_call_template(tuple(map(unliteral, args)), kws)


class _StepCompiler(Compiler):
    """Stops at LLVM's own language. Numba would optimise a step and turn it into machine code,
    and then do both again within each step and kernel above it."""

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = library = _Unoptimised(context.codegen(), function.__qualname__)
        # The entry point is never called. It only has to be a built-in function of its own.
        compiled = super().compile_extra(function)._replace(entry_point=library.__sizeof__)
        context.insert_user_function(compiled.entry_point, compiled.fndesc, [library])
        return compiled


class _Unoptimised(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Notice(event.Listener):
    """Explains the pause, once, when a kernel is not in the cache."""

    given = False

    def on_start(self, started: event.Event) -> None:
        source = Path(started.data["dispatcher"].py_func.__code__.co_filename)
        is_ours = source.is_relative_to(PACKAGE)
        if is_ours and not self.given and multiprocessing.parent_process() is None:
            self.given = True
            print("Compiling kernels; this happens once and takes a few seconds.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
