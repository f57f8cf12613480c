import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.experiments.lab import HANG, TREE, is_gone, until

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

# Each process would otherwise hash the source at its own moment, and saving a file fail the test.
VERSION = "rulelab.experiments.plugins.algorithm.engine_version"
PRELOAD = f"import rulelab.experiments.plugins.algorithm\n{VERSION} = lambda: 'fixed'"


@pytest.fixture
def cluster(tmp_path_factory, monkeypatch):
    """A scheduler and two worker processes, whose folder holds none of the run's files."""
    home = tmp_path_factory.mktemp("cluster")
    monkeypatch.setattr(VERSION, lambda: "fixed")
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED", "False")  # costly when idle
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
    ) as scheduler:
        options = "--nthreads 1 --no-nanny --no-dashboard --host 127.0.0.1 --local-directory ."
        options += " --dashboard-address 127.0.0.1:0"  # its health page, which is always served
        command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address]
        command += [*options.split(), "--preload", PRELOAD]
        workers = [subprocess.Popen(command, cwd=home) for _ in range(2)]
        try:
            until(lambda: len(scheduler.scheduler.workers) == 2)
            yield scheduler.scheduler_address, [psutil.Process(worker.pid) for worker in workers]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_worker_killed_mid_run_loses_nothing(lab, cluster, monkeypatch):
    address, workers = cluster
    lab.configure(
        datasets=["iris", "vote"], algorithms=[lab.probe(calm=1), TREE], validation={"folds": 2}
    )
    lab.trouble("os.rename(trouble, self.folder / 'used')\n" + HANG)

    def kill_the_worker_that_hangs():
        os.kill(psutil.Process(lab.hung()[0]).ppid(), signal.SIGKILL)

    killer = threading.Thread(target=kill_the_worker_that_hangs, daemon=True)
    killer.start()
    lab.run("--scheduler", address)
    killer.join()
    assert sum(is_gone(worker.pid) for worker in workers) == 1
    cells = {int(pid) for pid in (lab.path / "fits").read_text().split()}
    until(lambda: all(map(is_gone, [*cells, *lab.hung()])))
    assert lab.scores() == lab.fresh_scores()

    lab.configure(validation={"holdout": 0.5}, time_limit=0.2)
    lab.trouble(HANG)
    assert "passed the time_limit" in lab.run("--scheduler", address, status=1).stderr
    assert len(lab.manifest()["failures"]) == 1

    monkeypatch.setattr(VERSION, lambda: "another")
    assert "other code or library versions" in lab.run("--scheduler", address, status=2).stderr


def test_a_run_that_is_killed_or_loses_all_its_workers_ends_and_resumes(lab, cluster, monkeypatch):
    address, workers = cluster
    lab.configure(algorithms=[lab.probe(calm=2)], validation={"folds": 3})
    lab.trouble(HANG)
    script = f"{PRELOAD}\nfrom rulelab.cli import main\nmain()"
    command = [sys.executable, "-c", script, *lab.arguments("--scheduler", address)]
    with subprocess.Popen(command) as run:
        try:
            processes = lab.hung()
        finally:
            run.kill()
    until(lambda: all(map(is_gone, processes)))
    (lab.path / "hung").unlink()

    def kill_every_worker():
        lab.hung()
        for worker in workers:
            worker.kill()

    monkeypatch.setenv("RULELAB_MAX_WORKER_WAIT", "1")
    threading.Thread(target=kill_every_worker, daemon=True).start()
    said = lab.run("--scheduler", address, status=2).stderr
    assert "every Dask worker has gone. Waiting 1 s" in said
    assert "Finished cells are kept" in said
    lab.trouble(None)
    lab.run()
    assert lab.scores() == lab.fresh_scores()


def test_an_address_that_is_none_is_refused(lab):
    assert "--scheduler" in lab.run("--scheduler", "nonsense://127.0.0.1", status=2).stderr
