"""Whether a table is, for the most part, the one that a model learned from."""

import numpy as np
from scipy.special import chdtr

from rulelab.data.table import Table
from rulelab.rules.model import RuleModel

# Two tables that share three quarters of their rows differ a quarter as much as chance has it.
_CLOSER, _CHANCE = 0.25, 1e-7


def seems_training(model: RuleModel, table: Table) -> bool:
    """A model keeps no row. But new rows differ from its counts by chance, and its own do not: the
    chi-square of the two samples, over the rules and the profile's bands, is then far too small."""
    rows, covered = sum(model.class_counts), model.covers(table).sum(axis=0)
    counts = {(rule.rows, int(now)) for rule, now in zip(model, covered, strict=True)}
    if counts and rows == table.n_rows and all(then == now for then, now in counts):
        return True
    blocks = [np.array([[then, rows - then], [now, table.n_rows - now]]) for then, now in counts]
    if model.profile and model.profile.rows == rows:
        for name, now in model.profile.counting(table).items():
            parts = model.profile.columns[name], now
            blocks.append(np.array([[*part.counts, part.missing] for part in parts]))
    tests = []
    for block in (block[:, block.any(axis=0)] for block in blocks if block.any(axis=1).all()):
        if freedom := block.shape[1] - 1:
            expected = np.outer(block.sum(axis=1), block.sum(axis=0)) / block.sum()
            tests.append((((block - expected) ** 2 / expected).sum(), freedom))
    # The rows that were added may differ in some columns, such as one that the file is sorted by.
    closest = sorted(tests, key=lambda test: test[0] / test[1])[: len(tests) - len(tests) // 4]
    statistic, freedom = np.reshape(closest, (-1, 2)).sum(axis=0)
    return bool(statistic < _CLOSER * freedom and chdtr(freedom, statistic) < _CHANCE)
