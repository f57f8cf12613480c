"""The beam skips cuts, bins and rows. A recount of every test must find the same rules."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import rel_entr

from rulelab.data.task import Task
from rulelab.engine import heuristics
from rulelab.engine.beam import Beam
from rulelab.engine.binned import ABOVE, AT_MOST, CONTAINS, EQUAL
from rulelab.engine.binning import by_gaps
from rulelab.engine.rows import pack, unpack
from rulelab.engine.tally import class_stats

ROWS, CLASSES = 600, 12


def problem(seed, share, columns):
    """A rare class within a `share` of the rows: few enough, and their bins are marked."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(ROWS, 3)).round(3), columns=list("abc"))
    y = pd.qcut(X.a + random.normal(size=ROWS), CLASSES, [f"k{k:02}" for k in range(CLASSES)])
    X = X.assign(town=random.choice(list("uvwxyz"), ROWS)).mask(random.random((ROWS, 4)) < 0.1)
    X["tags"] = [set(random.choice(list("pqrs"), 2)) for _ in y]
    binned = by_gaps(Task.of(X[list(columns)], y))
    cover = binned.rows.everything & pack(random.random(binned.rows.size) < share)
    return binned, cover, class_stats(binned.rows, seed % CLASSES)


def recounted(binned, cover, tests, target):
    """The class counts, positives and negatives of each test."""
    counts = binned.rows.class_counts(np.array([binned.cover([test], cover) for test in tests]))
    return counts, counts[:, target], counts.sum(axis=1) - counts[:, target]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("share", [0.08, 1])
@pytest.mark.parametrize("critical", [0, 12, 25])
def test_the_best_test_is_the_best_that_is_significant(seed, share, critical):
    binned, cover, stats = problem(seed, share, ["b", "town", "a", "c", "tags"])
    prior = binned.rows.counts / ROWS
    tests = np.flatnonzero(np.isin(binned.tests["kind"], [AT_MOST, ABOVE, EQUAL, CONTAINS]))
    counts, p, n = recounted(binned, cover, tests, seed)
    ratios = 2 * rel_entr(counts, (p + n)[:, None] * prior).sum(axis=1)
    qualities = np.where((ratios > critical) & (p + n < unpack(cover).sum()), 11 * p - n, 0)
    found = Beam(binned, 5).search(cover, stats, heuristics.linear(11, 1), 1, (prior, critical))
    assert found.quality == qualities.max()
    assert all(qualities[tests == test] == found.quality for test in found.best)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("share", "min_rows"), [(0.08, 0), (1, 0), (1, 70)])
@pytest.mark.parametrize("peaks", [1, 3])
def test_the_best_local_maxima_of_each_side_enter_the_beam(seed, share, min_rows, peaks):
    binned, cover, stats = problem(seed, share, "abc")
    cover &= pack((binned.spans["missing"] > binned.cells.T).all(axis=1))
    laplace, expected = heuristics.laplace(CLASSES, 0), []
    for column in range(3):
        for kind in (AT_MOST, ABOVE):
            is_in_run = (binned.tests["column"] == column) & (binned.tests["kind"] == kind)
            _, p, n = recounted(binned, cover, np.flatnonzero(is_in_run), seed)
            is_child = (p + n >= max(min_rows, 1)) & (p + n < unpack(cover).sum())
            is_child &= np.diff(p + n, prepend=-1) != 0
            scores = np.r_[-np.inf, heuristics.quality(laplace, p, n)[is_child], -np.inf]
            is_peak = (scores[1:-1] > scores[:-2]) & (scores[1:-1] >= scores[2:])
            expected += sorted(scores[1:-1][is_peak])[-peaks:]
    beam = Beam(binned, 100, min_rows, prune=False, peaks=peaks)
    visited = beam.search(cover, stats, laplace, 1).visited()
    assert [quality for _, quality in visited] == sorted(expected, reverse=True)
