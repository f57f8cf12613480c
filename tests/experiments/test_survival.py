import json
import multiprocessing
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from rulelab import InputError
from rulelab.experiments.results.writer import FolderWriter
from tests.experiments.lab import HANG, TREE, is_gone, until


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("raise KeyError('/home/ann/a.txt')", "KeyError: 'a.txt'"),
        ("os._exit(3)", "crashed (exit status 3)"),
        ("os.kill(os.getpid(), 9)", "crashed (signal 9"),
    ],
    ids=["raises", "exits", "killed"],
)
def test_a_failed_cell_is_recorded_and_retried(lab, trouble, cause):
    lab.configure(algorithms=[lab.probe(calm=3), TREE], time_limit=3600)
    lab.trouble(trouble)
    result = lab.run(status=1)
    assert cause in result.stderr
    assert "failed" in result.stdout
    (failure,) = lab.manifest()["failures"]
    assert (failure["algorithm"], failure["fold"]) == ("probe", 3)
    assert lab.scores().count(b",\n") == 2  # its two measures, and nothing else
    lab.trouble(None)
    lab.fits()
    lab.run()
    assert lab.fits() == 1
    assert lab.scores() == lab.fresh_scores()


def test_a_cell_past_the_time_limit_is_stopped_and_the_next_one_starts(lab):
    lab.configure(validation={"folds": 2}, time_limit=0.2)  # every cell hangs, so no race decides
    lab.trouble(HANG)
    others = set(multiprocessing.active_children())
    assert "2 fold(s) of iris: passed the time_limit of 0.2 s" in lab.run(status=1).stderr
    assert set(multiprocessing.active_children()) <= others


RUNTIME = """
import os, threading, time
from probe import Probe

class Runtime(Probe):
    # As RuleKit: its first instance starts threads, which no fork has.
    thread = threading.Thread(target=time.sleep, args=[300], daemon=True)

    def __init__(self, folder):
        super().__init__(folder, calm=1)
        if not self.thread.is_alive():
            self.thread.start()
            os.register_at_fork(after_in_child=lambda: (self.folder / "forked").touch())
"""


def test_beside_a_plugins_threads_no_worker_is_forked_and_none_outlives_sigterm(lab):
    (lab.path / "runtime.py").write_text(RUNTIME)
    lab.configure(algorithms=[lab.probe(name="runtime.Runtime")])
    lab.trouble(HANG)
    run = subprocess.Popen([sys.executable, "-m", "rulelab", *lab.arguments()])
    try:
        processes = lab.hung()
    finally:
        run.terminate()
        run.wait()
    until(lambda: all(map(is_gone, processes)))
    assert not (lab.path / "forked").exists()


def test_a_run_in_which_everything_fails_still_reports(lab):
    lab.trouble("1 / 0")
    assert "ZeroDivisionError" in lab.run(status=1).stderr


@pytest.mark.parametrize(("how", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_run_leaves_no_process_and_resumes(lab, how, status):
    lab.configure(algorithms=[lab.probe(calm=2)])
    lab.trouble(HANG)
    run = lab.start()
    try:
        processes = lab.hung()
        assert "another run is using" in lab.run(status=2).stderr
    finally:
        os.kill(run.pid, how)
        run.join()
    assert run.exitcode == status
    until(lambda: all(map(is_gone, processes)))
    lab.trouble(None)
    lab.fits()
    lab.run()
    assert lab.fits() == 2
    assert lab.scores() == lab.fresh_scores()


def test_a_full_disk_loses_no_finished_cell(lab):
    lab.configure(validation={"folds": 10})
    run = lab.start(before=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)))
    run.join()
    assert run.exitcode == 2
    lab.fits()
    lab.run()
    assert 0 < lab.fits() < 10
    assert lab.scores() == lab.fresh_scores()


def test_a_warning_is_shown_once_and_prints_stay_out_of_the_results(lab):
    lab.trouble(
        "warnings.warn('mind the gap'); print('chatter'); warnings.warn('.' * 40 + str(X.sum()))"
    )
    result = lab.run()
    assert (result.stderr.count("." * 40), len(lab.manifest()["warnings"])) == (3, 5)
    assert result.stderr.count("mind the gap") == 1
    assert "chatter" not in result.stdout


@pytest.mark.parametrize(
    "name", ["folds.csv", "run.json", "tables/ACC.md", "tables", "cells.sqlite"]
)
def test_a_file_of_the_users_stops_the_run_before_any_work(lab, name):
    theirs = lab.out / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    assert name in lab.run("--force", status=2).stderr
    assert (theirs.read_text(), lab.fits()) == ("mine", 0)


def test_another_programs_database_is_left_alone(lab):
    lab.out.mkdir()
    with closing(sqlite3.connect(lab.out / "cells.sqlite")) as database:
        database.execute("CREATE TABLE cells (a)")
    before = (lab.out / "cells.sqlite").read_bytes()
    assert "did not write" in lab.run(status=2).stderr
    assert (lab.out / "cells.sqlite").read_bytes() == before


def test_the_writer_replaces_and_deletes_only_its_own(tmp_path):
    writer = FolderWriter(tmp_path)
    writer.write({"t/old": "1", "t/edited": "1", "a": "1\n", "b": "1"})
    for name, content in {"t/edited": b"2", "t/notes": b"2", "a": b"1\r\n", "b": b"2"}.items():
        (tmp_path / name).write_bytes(content)
    writer.write({"a": b"3"}, replacing=["t/"])
    assert sorted(path.name for path in (tmp_path / "t").iterdir()) == ["edited", "notes"]
    for name in ["b", "../outside"]:
        with pytest.raises(InputError, match="did not write"):
            writer.write({"a": "4", name: "4"})
    assert (tmp_path / "a").read_text() == "3"


def test_a_write_cut_short_leaves_whole_files_that_are_still_ours(tmp_path):
    writer = FolderWriter(tmp_path)
    writer.write({"a": "1", "b": "1"})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            writer.write({"a": "2", "b": "2" * 20_000})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(tmp_path / name).read_text() for name in "ab"] == ["2", "1"]
    writer.write({"a": "3", "b": "3"})
    assert list(json.loads((tmp_path / "rulelab-files.json").read_text())["files"]) == ["a", "b"]
    assert len(list(tmp_path.iterdir())) == 3
