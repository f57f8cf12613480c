"""`rulelab predict` on a file and on one of ten times its rows, against scoring a whole frame."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd

from benchmarks.reading import COLUMNS, MIXED

SIZES = (100_000, 1_000_000), (300_000, 3_000_000)
_WIDTH, _TRAINING_ROWS = 12, 20_000
# A child's own `ru_maxrss` starts from its parent's.
_MEASURED = """
import re, sys, time
try:
    exec({code!r})
finally:
    peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
    print(time.process_time(), peak, flush=True)
"""
COMMAND = "from rulelab.__main__ import program; program()"
# The baseline does less: it writes just the probabilities.
IN_PYTHON = """
import pandas as pd, rulelab
_, model, data, _, out = sys.argv[1:]
form = data.rpartition(".")[2]
chances = rulelab.load(model).predict_proba(getattr(pd, f"read_{form}")(data))
getattr(pd.DataFrame(chances).add_prefix("p_"), f"to_{form}")(out, index=False)
"""


def table(rows):
    """Floats, counts, labels, dates and prices, all of which bear on the class."""
    rng, kinds = np.random.default_rng(rows), (MIXED * _WIDTH)[:_WIDTH]
    frame = pd.DataFrame({f"c{at}": COLUMNS[kind](rng, rows) for at, kind in enumerate(kinds)})
    signs = {
        "floats": lambda cells: cells > 0,
        "counts": lambda cells: cells > 50,
        "labels": lambda cells: cells < "word4",
        "dates": lambda cells: cells.str[-4:] > "2012",
        "prices": lambda cells: cells.str.contains(","),
    }
    risk = sum(signs[kind](frame[name]) for name, kind in zip(frame, kinds, strict=True))
    return frame.assign(y=np.where(risk + rng.normal(size=rows) > _WIDTH / 2, "yes", "no"))


def measured(code, *arguments):
    """CPU seconds and peak megabytes."""
    command = [sys.executable, "-P", "-c", _MEASURED.format(code=code), *map(str, arguments)]
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, env=env, check=True, capture_output=True, text=True)
    seconds, kilobytes = done.stdout.split()[-2:]
    return float(seconds), int(kilobytes) / 1000


def predict(folder):
    """The table's rows, and its header."""
    model, found, lines = folder / "model.json", {}, []
    table(_TRAINING_ROWS).to_csv(folder / "train.csv", index=False)
    measured(COMMAND, "fit", folder / "train.csv", "--no-validate", "-o", model)
    ways = {"rulelab predict": COMMAND, "whole frame in Python": IN_PYTHON}
    for rows in sum(SIZES, ()):
        frame = table(rows)
        for form in ("csv", "parquet"):
            getattr(frame, f"to_{form}")(data := folder / f"rows.{form}", index=False)
            arguments = "predict", model, data, "-o", folder / f"out.{form}"
            found |= {(form, way, rows): measured(ways[way], *arguments) for way in ways}
    for form, way in dict.fromkeys(key[:2] for key in found):
        for sizes in SIZES:
            seconds, peaks = zip(*(found[form, way, rows] for rows in sizes), strict=True)
            figures = [*(f"{s:.1f}" for s in seconds), *(f"{mb:.0f}" for mb in peaks)]
            lines.append(
                [f"{form}, {way}", f"{sizes[0]:,}", *figures, f"{peaks[1] / peaks[0]:.2f}x"]
            )
    return lines, ["", "N", "s at N", "s at 10N", "MB at N", "MB at 10N", "Memory"]
