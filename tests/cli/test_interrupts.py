import signal
import subprocess
import sys

import pytest

from rulelab.drafts import replacing

SCRIPT = """
import ctypes, os, signal, sys, time
import rulelab.data.files, rulelab.experiments.config, rulelab.experiments.results.sources
from rulelab.cli import main

def press():
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(300)

def swallow():
    ctypes.CFUNCTYPE(None)(press)()  # as the compiler's callbacks do
    time.sleep(300)

def disguise():
    try:
        press()
    except KeyboardInterrupt:
        raise SystemError from None

signal.signal(signal.SIGINT, signal.default_int_handler)
work = globals()[sys.argv.pop()]
rulelab.experiments.config.load_config = lambda *_: work()
rulelab.experiments.results.sources.load_study = lambda *_: work()
rulelab.data.files.read_dataset = lambda *_, **named: work()
main()
"""


@pytest.mark.parametrize(
    ("command", "how"),
    [("compare", "press"), ("fit", "disguise"), ("run", "swallow"), ("discover", "swallow")],
)
def test_ctrl_c_ends_a_command_whatever_a_library_makes_of_it(command, how):
    arguments = [sys.executable, "-c", SCRIPT, command, "iris", how]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=120)
    assert done.returncode == 130
    assert done.stderr.startswith("Interrupted.")
    assert done.stderr.count("\n") == 1


def test_a_forced_end_leaves_no_half_written_file(tmp_path):
    writing = "from rulelab.drafts import Path, replacing\nwith replacing(Path('out')): main()"
    script = SCRIPT.replace("\nmain()\n", f"\n{writing}\n")
    arguments = [sys.executable, "-c", script, "fit", "iris", "swallow"]
    assert subprocess.run(arguments, cwd=tmp_path, timeout=120).returncode == 130
    assert list(tmp_path.iterdir()) == []


ENDED = """
import os, signal, sys
from rulelab.output import writing
from rulelab.text.spreadsheet import write_workbook

def rows():
    yield ["private"]
    os.kill(os.getpid(), number)

number = int(sys.argv[1])
signal.signal(number, getattr(signal, sys.argv[2]))
with writing("out.xlsx", "a test") as file:
    write_workbook(file, "sheet", ["a"], rows(), 1)
"""


@pytest.mark.parametrize(
    ("number", "handler", "status", "left"),
    [
        (signal.SIGTERM, "SIG_DFL", -signal.SIGTERM, []),
        (signal.SIGHUP, "SIG_DFL", -signal.SIGHUP, []),
        (signal.SIGHUP, "SIG_IGN", 0, ["out.xlsx"]),  # as under nohup
    ],
)
def test_a_signal_leaves_no_draft_here_or_among_temporary_files(
    tmp_path, monkeypatch, number, handler, status, left
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    arguments = [sys.executable, "-c", ENDED, str(int(number)), handler]
    assert subprocess.run(arguments, cwd=tmp_path, timeout=120).returncode == status
    assert [path.name for path in tmp_path.iterdir()] == left


def test_signals_are_heard_only_while_there_is_a_draft(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    with replacing(tmp_path / "out"):
        pass
    assert signal.getsignal(signal.SIGTERM) is before
