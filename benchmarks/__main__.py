"""Race rulelab against its peers, then against the clock. Linux only: docs/performance.md."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import click
from tabulate import tabulate
from uv import find_uv_bin

from benchmarks import cba, other_targets, scorecard, tables
from benchmarks.growth import growth, many_classes
from benchmarks.predict import predict
from benchmarks.reading import reading
from benchmarks.start_up import start_up, wall_clock

HERE = Path(__file__).parent
ENVIRONMENTS = HERE.parent / ".peers"
PEERS = {
    "pyfim": ["pyfim==6.28", "pandas"],
    "pysubgroup": ["pysubgroup==0.9.0", "numba"],  # it uses numba where it finds it
    "weka": ["python-weka-wrapper3==0.3.3", "pandas"],
    "imodels": ["imodels==3.0.4", "six", "numba"],
    "rulekit": ["rulekit==2.1.24.2"],
    "pyarc": cba.REQUIREMENTS,
    "orange": ["Orange3==3.40.0", "pandas<3"],
}
NOMINAL = ("chess", "soya", "mushroom", "ionosphere, discretized")
SMALL = ("breast-w", "diabetes", "heart", "tic-tac-toe", "vote")
SPENDING = (("100k spend", 4), ("100k spend", 31))  # with so many cuts a column
# The job, its peer, whether the answers must agree, and the (table, settings) to race on.
RACES = {
    "mine": ("mine", "pyfim", True, [(t, {"max_length": n}) for t in NOMINAL for n in (3, 4, 5)]),
    "subgroups": ("subgroups", "pysubgroup", True, [(t, {"max_length": 4}) for t in NOMINAL]),
    "subgroups-1m": ("subgroups", "pysubgroup", True, [("1M nominal", {"max_length": 3})]),
    "numeric": ("numeric", "pysubgroup", False, [(t, {"cuts": n}) for t, n in SPENDING]),
    "ripper": ("ripper", "weka", False, [("100k planted", {})]),
    "cn2": ("cn2", "orange", False, [(table, {}) for table in SMALL]),
}
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")


def python_of(who):
    if who == "rulelab":
        return sys.executable
    python, uv = ENVIRONMENTS / who / "bin" / "python", find_uv_bin()
    if not python.exists():
        subprocess.run(
            [uv, "venv", "-q", "--python", sys.executable, python.parents[1]], check=True
        )
    subprocess.run([uv, "pip", "install", "-q", "--python", python, *PEERS[who]], check=True)
    return python


def measure(job, who, table, settings, folder):
    path = tables.write(table, folder)
    command = [python_of(who), "-P", HERE / "contestants.py", job, who, path, json.dumps(settings)]
    done = subprocess.run(command, env=os.environ | ONE_THREAD, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"{who} failed on {table}:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def show(title, rows, headers):
    click.echo(f"\n### {title}\n\n{tabulate(rows, headers, 'github', disable_numparse=True)}")


def race(name, folder):
    job, peer, is_exact, cases = RACES[name]
    if peer == "weka" and not shutil.which("java"):
        click.echo(f"\n### {name}\n\nNot run: Weka needs Java.")
        return
    rows, speeds = [], []
    for table, settings in cases:
        ours, theirs = (measure(job, who, table, settings, folder) for who in ("rulelab", peer))
        if is_exact and ours["answer"] != theirs["answer"]:
            raise click.ClickException(f"the answers differ on {table}:\n{ours}\n{theirs}")
        speeds.append(theirs["seconds"] / ours["seconds"])
        rows.append(
            [
                ", ".join([table, *(f"{k.removeprefix('max_')} {v}" for k, v in settings.items())]),
                f"{ours['seconds']:.3f}",
                f"{theirs['seconds']:.3f}",
                f"{speeds[-1]:.1f}x",
                f"{ours['megabytes']:.0f} / {theirs['megabytes']:.0f}",
                f"{ours['megabytes'] / theirs['megabytes']:.2f}",
                "same" if is_exact else f"{ours['answer']} / {theirs['answer']}",
            ]
        )
    headers = ["Table", "rulelab s", f"{peer} s", "Speed", "Peak MB", "Memory", "Answers"]
    show(f"{name}: {geometric_mean(speeds):.1f}x (geometric mean)", rows, headers)


def small_models(folder, data_dir, curve):
    paths = scorecard.written(data_dir, folder)
    found = scorecard.scores(paths, python_of, os.environ | ONE_THREAD)
    show("small models at equal size", *scorecard.summary(found))
    if curve:
        scorecard.draw(found, curve)


def scale(folder):
    rows = []
    for learner in ("AprioriSD", "PRIE", "Scorecard", "discover"):
        small, large = (
            measure("fit", "rulelab", table, {"learner": learner}, folder)
            for table in ("100k mixed", "1M mixed")
        )
        cells = [
            [
                f"{small[key]:.{digits}f}",
                f"{large[key]:.{digits}f}",
                f"{large[key] / small[key]:.1f}x",
            ]
            for key, digits in (("seconds", 2), ("megabytes", 0))
        ]
        rows.append([learner, *cells[0], *cells[1], large["answer"]])
    show("scale", rows, ["", "100k s", "1M s", "Growth", "100k MB", "1M MB", "Growth", "At 1M"])


def kinds(folder):
    rows, cards = (
        [],
        {"Scorecard": "mixed", "ScorecardRegressor": "spend", "SurvivalScorecard": "days"},
    )
    for learner, table in cards.items():
        found = measure("fit", "rulelab", f"1M {table}", {"learner": learner}, folder)
        rows.append(
            [learner, f"{found['seconds']:.2f}", f"{found['megabytes']:.0f}", found["answer"]]
        )
    show("a card for each kind of target, 1M rows", rows, ["", "s", "Peak MB", "Answer"])


def outcomes(folder):
    rows = []
    for roles in ([], ["sample_weight", "groups"], ["treatment"]):
        settings = {"learner": "discover", "roles": roles}
        found = measure("fit", "rulelab", "1M spend", settings, folder)
        rows.append(
            [
                ", ".join(roles) or "alone",
                f"{found['seconds']:.1f}",
                f"{found['megabytes']:.0f}",
                found["answer"],
            ]
        )
    show("discover, a number in 1M rows", rows, ["", "s", "Peak MB", "Answer"])


def unlimited(folder):
    rows = []
    for learner in ("AprioriC", "AprioriSD"):
        found = measure("fit", "rulelab", "chess", {"learner": learner, "max_length": None}, folder)
        rows.append(
            [learner, f"{found['seconds']:.1f}", f"{found['megabytes']:.0f}", found["answer"]]
        )
    show("chess, max_length: null", rows, ["", "s", "Peak MB", "Answer"])


def single_commands(folder):
    show("start-up", start_up(folder), ["", "s", "Times pandas"])


def commands(folder):
    cache = {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    cold, warm = (wall_clock("-m", "benchmarks.first_use", env=cache) for _ in range(2))
    one, two = (
        wall_clock(
            "-m", "rulelab", "run", "uci", "-j", jobs, "-o", folder / f"uci-{jobs}", env=cache
        )
        for jobs in (1, 2)
    )
    rows = [
        ["rulelab --help", f"{min(wall_clock('-m', 'rulelab', '--help') for _ in range(5)):.2f}"],
        ["compiling every kernel", f"{cold - warm:.1f}"],
        ["rulelab run uci -j 1", f"{one:.1f}"],
        ["rulelab run uci -j 2", f"{two:.1f} ({one / two:.2f}x)"],
    ]
    show("commands", rows, ["", "s"])


def files(folder):
    show("reading", *reading(folder))


def same_cba(_):
    show("CBA at equal settings", *cba.scores(python_of, os.environ | ONE_THREAD))


ALONE = {
    "cba": same_cba,
    "scale": scale,
    "kinds": kinds,
    "outcomes": outcomes,
    "growth": lambda _: show("growth on noisy rows, CPU time", *growth()),
    "classes": lambda _: show("classes in 10,000 noisy rows, CPU time", *many_classes()),
    "unlimited": unlimited,
    "start-up": single_commands,
    "commands": commands,
    "reading": files,
    "predict": lambda folder: show("predict, CPU time and peak memory", *predict(folder)),
}
PARTS = [*RACES, "scorecard", "targets", *ALONE]


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Race the cards on these tables, each with its target last.  [default: bundled sets]",
)
@click.option("--curve", type=click.Path(path_type=Path), help="Draw that race to this SVG file.")
def main(parts, data_dir, curve):
    with tempfile.TemporaryDirectory() as scratch:
        for part in parts or PARTS:
            if part in RACES:
                race(part, Path(scratch))
            elif part == "scorecard":
                small_models(Path(scratch), data_dir, curve)
            elif part == "targets":
                paths = other_targets.written(data_dir, Path(scratch))
                found = other_targets.scores(paths, python_of, os.environ | ONE_THREAD)
                show("cards for a number and for a time to an event", *found)
            else:
                ALONE[part](Path(scratch))


if __name__ == "__main__":
    main()
