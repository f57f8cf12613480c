"""A full disk, and too little memory."""

import os
import subprocess
import sys

import pytest

from tests.cli.test_fit_predict import FIXTURE
from tests.shell import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's limits")

LIMITED = """
import mmap, os, resource, sys
from rulelab.__main__ import program
from rulelab.cli import main
from rulelab.output import writing

@main.result_callback()
def then(_):
    with writing("out", "a test"):
        exec(os.environ["THEN"])

def fill():
    while True:
        try:
            held.append(mmap.mmap(-1, 32 << 20))
        except OSError:
            return held.pop()

held = []
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(getattr(resource, sys.argv.pop(1)), [int(sys.argv.pop(1))] * 2)
program()
"""
OUT_OF_MEMORY = "Error: out of memory. Use fewer rows or columns, or give rulelab more memory\n"


def limited(folder, *arguments, stdout=subprocess.DEVNULL, **settings):
    command = [sys.executable, "-B", "-c", LIMITED, *map(str, arguments)]
    env = os.environ | {"THEN": ""} | settings
    done = subprocess.run(
        command, cwd=folder, env=env, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=120
    )
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    ("command", "unbuffered"),
    [
        (["export", FIXTURE, "--to", "sql", "--dialect", "duckdb"], "1"),
        (["init", "-"], ""),
        (["--help"], "1"),
    ],
)
def test_a_short_write_is_an_error(tmp_path, command, unbuffered):
    with (tmp_path / "printed").open("wb") as file:
        ended = limited(
            tmp_path, "RLIMIT_FSIZE", 100, *command, stdout=file, PYTHONUNBUFFERED=unbuffered
        )
    assert ended == (2, "Error: File too large\n")


@pytest.mark.parametrize(
    "then", ["bytes(2**31)", "fill(); raise ImportError('failed to map')", "fill(); os.abort()"]
)
def test_running_out_of_memory_is_one_line(tmp_path, then):
    assert limited(tmp_path, "RLIMIT_AS", 2**30, "init", "-", THEN=then) == (2, OUT_OF_MEMORY)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("then", "status"), [("raise ImportError", 1), ("os.abort()", -6)])
def test_a_fault_with_memory_to_spare_is_not_put_down_to_it(tmp_path, then, status):
    assert limited(tmp_path, "RLIMIT_AS", 2**30, "init", "-", THEN=then)[0] == status


def test_memory_is_named_though_a_reader_blames_the_file(monkeypatch):
    def read(_):
        raise ValueError("the file is damaged") from MemoryError()

    monkeypatch.setattr("rulelab.rules.model_file.SavedModel.read", read)
    assert run("export", FIXTURE, "--to", "sql", code=2).stderr == OUT_OF_MEMORY
