from xml.etree import ElementTree

import pandas as pd
import pytest

from rulelab.comparison.ranking import rank
from rulelab.comparison.study import Study
from rulelab.reports.figures import FORMATS, figure_bytes
from rulelab.reports.figures.critical_difference import diagram

LABELS = ["$x^$ <script>", "b", "c", "d"]


def ranking(labels=LABELS):
    rows = [(f"set{n}", label, "SIZE", LABELS.index(label)) for n in range(12) for label in labels]
    study = Study.of(pd.DataFrame(rows, columns=["dataset", "algorithm", "metric", "value"]))
    return rank(study, study.measures[0])


@pytest.mark.parametrize("format", FORMATS)
def test_the_same_bytes_whatever_the_order_of_the_algorithms(format):
    first, second = (figure_bytes(diagram(ranking(o)), format) for o in (LABELS, LABELS[::-1]))
    assert first == second


def test_labels_stay_text_and_the_smallest_size_comes_first():
    svg = ElementTree.fromstring(figure_bytes(diagram(ranking()), "svg"))
    assert "$x^$ <script> (1.00)" in "".join(svg.itertext())


def test_bars_join_neighbours_within_the_critical_difference():
    assert 1 < ranking().critical_difference < 2
    assert ranking().cliques() == [LABELS[:2], LABELS[1:3], LABELS[2:]]
    assert ranking().beaten_by("b") == ["d"]
