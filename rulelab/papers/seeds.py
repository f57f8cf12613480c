"""seeds/FOLDER.csv: an experiment on every fold seed, as one scores file whose repeats they are."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from rulelab.comparison.scores import KEY, read_scores, scores_csv
from rulelab.comparison.study import Study
from rulelab.experiments.folder import ResultFolder
from rulelab.papers.parts import SEEDS, seeded


def seeds_file(folder: str) -> str:
    return f"seeds/{folder}.csv"


def seeds_files(ran: Mapping[str, ResultFolder]) -> dict[str, str]:
    """For the experiments that one command has run on two seeds or more, with no failure."""
    files = {}
    for folder in ran:
        runs = {seed: ran[name] for seed in SEEDS if (name := seeded(folder, seed)) in ran}
        if len(runs) > 1 and not any(run.manifest.failures for run in runs.values()):
            scores = pd.concat(run.scores.assign(repeat=seed) for seed, run in runs.items())
            labels = runs[max(runs)].manifest.algorithms
            files[seeds_file(folder)] = scores_csv(scores[scores["algorithm"].isin(labels)])
    return files


def other_seeds(path: Path, first: ResultFolder) -> dict[int, Study]:
    """Empty if the file's first seed no longer scores as in `first`: the code has changed."""
    if not path.is_file():
        return {}
    by_seed = dict(iter(read_scores(path).groupby("repeat")))
    both = by_seed.pop(SEEDS[0]).merge(first.scores, on=KEY)
    if both.empty or not np.allclose(both["value_x"], both["value_y"], equal_nan=True):
        return {}
    return {seed: Study.of(own.assign(repeat=0)) for seed, own in by_seed.items()}
