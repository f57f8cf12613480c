"""Why a cell failed, in one message that points to the user's own code."""

import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import TracebackType

import rulelab
from rulelab.errors import InputError
from rulelab.experiments.plugins.importing import Source

_NOT_THE_USERS = (Path(rulelab.__file__).parent, Path(sysconfig.get_path("stdlib")))


def cause(error: BaseException, sources: Iterable[Source] = ()) -> str:
    """The error, with the deepest line of the user's code that led to it, or else its own line."""
    frames = traceback.extract_tb(error.__traceback__)
    files = {source.path: source.file for source in sources}
    own = [f for f in frames if f.filename in files] or [f for f in frames if _is_users(f.filename)]
    is_worded = isinstance(error, InputError)
    text = str(error).strip() if is_worded else f"{type(error).__name__}: {str(error).strip()}"
    if not (places := own if is_worded else own or frames):
        return text
    frame = places[-1]
    file = files.get(frame.filename, Path(frame.filename).name)
    notes = getattr(error, "__notes__", [])
    return ". ".join([f"{text.removesuffix(': ')} ({file}, line {frame.lineno})", *notes])


def progress(error: BaseException) -> tuple[int, ...]:
    """How far each call had come. Of two runs of the same code, the greater failed later."""
    places, step = [], error.__traceback__
    while step:
        places.append(_expression(step))
        step = step.tb_next
    return tuple(places)


def _expression(step: TracebackType) -> int:
    """Its first instruction. Which of them raises changes once Python has specialized the code."""
    positions = list(step.tb_frame.f_code.co_positions())
    at = step.tb_lasti // 2
    while at > 0 and positions[at - 1] == positions[at]:
        at -= 1
    return at


def _is_users(filename: str) -> bool:
    """As in a package under development. Compiled and frozen modules give no absolute path."""
    path = Path(filename)
    is_installed = {"site-packages", "dist-packages"} & set(path.parts)
    is_built_in = any(map(path.is_relative_to, _NOT_THE_USERS))
    return path.is_absolute() and not (is_installed or is_built_in)
