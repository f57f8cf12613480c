import json
import math
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from rulelab.comparison.curves import against_named, curve
from rulelab.comparison.labels import AlgorithmLabel, parsed
from rulelab.comparison.scores import scores_frame
from rulelab.comparison.study import Study
from rulelab.errors import InputError
from rulelab.reports.figures import figure_bytes
from rulelab.reports.figures.curves import COLUMN, PAGE, curve_figure
from rulelab.reports.figures.scale import Scale


def study_of(sizes, datasets="xyz", levels=(0, 0, 0), **facts):
    """`sizes` maps each label to its SIZE. AUC is random, on top of each data set's level."""
    random = np.random.default_rng(0)
    rows = [
        (name, label, 0, fold, metric, value)
        for label, size in sizes.items()
        for name, level in zip(datasets, levels, strict=False)
        for fold in range(5)
        for metric, value in (("AUC", random.normal(60 + level)), ("SIZE", size))
    ]
    return Study.of(scores_frame(rows), **facts)


def drawn(study, against="SIZE"):
    return curve(study, study.measure_called("AUC"), against_named(study, against))


def lines(study, against="SIZE"):
    return {line.name: [point.x for point in line.points] for line in drawn(study, against).lines}


@pytest.mark.parametrize(
    "value", ["0.5", "No skidding", "a,b", "[1, [2]]", json.dumps({"a": "],b=1", "c": [1, 2]})]
)
def test_a_label_is_read_back_whatever_its_values(value):
    label = AlgorithmLabel("old:prie", {"first": value, "tree__depth": "3", "last": value})
    assert parsed(str(label)) == label


@pytest.mark.parametrize("label", ["prie", "C4.5 [pruned]", "a[b=1] x", "[a=1]", "a[b=1,b=2]"])
def test_other_labels_are_only_names(label):
    assert parsed(label) == (label, {})


def test_a_grid_is_a_line_a_learner_a_point_and_one_without_size_a_level():
    sizes = {"a[k=1]": 9, "a[k=2]": 3, "a[k=null]": 20, "b": 5, "boost": None}
    assert lines(study_of(sizes)) == {"a": [3, 9, 20], "b": [5], "boost": [None]}
    assert lines(study_of(sizes), "k")["b"] == [None]


def test_of_two_parameters_the_one_that_moves_the_size_is_joined():
    sizes = {f"a[rate={r},depth={d}]": d * 10 + r for r in (1, 2, 3) for d in (1, 2)}
    assert lines(study_of(sizes)) == {f"a[rate={r}]": [10 + r, 20 + r] for r in (1, 2, 3)}
    assert lines(study_of(sizes), "rate") == {f"a[depth={d}]": [1, 2, 3] for d in (1, 2)}


def test_two_grids_of_one_learner_stay_apart():
    sizes = {"a": 1, "a[k=1]": 2, "a[k=2]": 3, "a[m=1]": 4, "a[m=2]": 5}
    assert lines(study_of(sizes)) == {"a": [1], "a[k=…]": [2, 3], "a[m=…]": [4, 5]}


def test_noise_is_joined_only_when_asked_for():
    sizes = {f"a[k={k},label_noise={z}]": k + 100 * z for k in (1, 2) for z in (0, 0.5)}
    study = study_of(sizes | {"b[label_noise=0]": 7, "b[label_noise=0.5]": 8, "c": 9})
    panels = {
        title: [[point.x for point in line.points] for line in own]
        for title, own in drawn(study).panels.items()
    }
    assert panels == {"label noise 0": [[1, 2], [7], [9]], "label noise 0.5": [[51, 52], [8]]}
    both = [0, 0.5]
    assert lines(study, "label_noise") == {"a[k=1]": both, "a[k=2]": both, "b": both, "c": [0]}


def test_means_are_over_the_data_sets_that_all_share():
    study = study_of({"a": 1, "b": 2}, levels=(0, 0, 30), failed=[("z", "b")])
    assert all(line.points[0].mean < 62 for line in drawn(study).lines)
    assert "Means over the 2 of 3 data sets that all share." in drawn(study).caption
    with pytest.raises(InputError, match="no data set has AUC and SIZE for every"):
        drawn(study_of({"a": 1, "b": 2}, "xy", failed=[("x", "a"), ("y", "b")]))


def test_what_a_curve_lacks_is_named():
    sizes = {"a[k=1]": 1, "a[k=2]": 2, "a[k=3]": 3, "b": 4}
    found = drawn(study_of(sizes, failed=[("z", "b"), *((name, "a[k=2]") for name in "xyz")]))
    assert "Not drawn, for want of AUC: a[k=2]." in found.caption
    assert found.notes[0].startswith("Left out: z. There is no value for b on z;")


def test_within_a_data_set_the_variance_is_corrected():
    study = study_of({"a": 1}, "x")
    folds = list(study.results["AUC", "a", "x"].folds.values())
    low, high = stats.ttest_1samp(folds, 0).confidence_interval()
    widening = math.sqrt((1 / 5 + 1 / 4) / (1 / 5))
    assert drawn(study).lines[0].points[0].margin == pytest.approx((high - low) / 2 * widening)


def test_across_data_sets_two_intervals_amount_to_the_paired_t_interval():
    study = study_of({"a": 1, "b": 2}, levels=(-20, 0, 30))
    means = [list(study.means(study.measure_called("AUC"), a).values()) for a in "ab"]
    low, high = stats.ttest_rel(*means).confidence_interval()
    margins = [line.points[0].margin for line in drawn(study).lines]
    assert math.hypot(*margins) == pytest.approx((high - low) / 2)


def test_many_intervals_pool_to_that_of_a_two_way_analysis_of_variance():
    study = study_of(dict.fromkeys("abcd", 1), "vwxyz", levels=(-20, 0, 30, 5, 9))
    means = [study.means(study.measure_called("AUC"), label).values() for label in "abcd"]
    effects = np.hstack([np.repeat(np.eye(4), 5, axis=0), np.tile(np.eye(5), (4, 1))])[:, 1:]
    residual = np.linalg.lstsq(effects, [mean for own in means for mean in own])[1][0] / (3 * 4)
    margins = np.array([line.points[0].margin for line in drawn(study).lines])
    assert np.mean(margins**2) == pytest.approx(stats.t.ppf(0.975, 4) ** 2 * residual / 5)


def test_a_crowd_takes_the_page_with_a_colour_each_and_a_legend_in_order_of_height():
    found = drawn(study_of({f"{name}[k={k}]": k for name in "abcdefghijkl" for k in (1, 2)}))
    figure = curve_figure(found)
    legend = figure.axes[0].get_legend()
    ends = {line.name: line.points[-1].mean for line in found.lines}
    assert [text.get_text() for text in legend.get_texts()] == sorted(ends, key=ends.get)[::-1]
    assert len({line.get_color() for line in legend.get_lines()}) == 12
    width = ElementTree.fromstring(figure_bytes(figure, "svg")).get("width")
    assert float(width.removesuffix("pt")) / 72 == pytest.approx(PAGE, abs=0.25)


def test_a_published_mean_gets_no_interval():
    rows = [("x", "a", metric, 70, 2) for metric in ("AUC", "SIZE")]
    frame = pd.DataFrame(rows, columns=["dataset", "algorithm", "metric", "value", "sd"])
    found = drawn(Study.of(frame))
    assert found.lines[0].points[0].margin is None
    assert found.caption == ["On x.", "No interval without scores on two folds or more."]


@pytest.mark.parametrize(
    ("values", "is_log", "breaks"),
    [
        ([2, 4, 8], False, 0),
        ([1, 10, 100, 1000], True, 0),
        ([2, 4, 8, 50_000], False, 1),
        ([0, 2, 10, 50], True, 1),
        ([0, 0.1, 0.2], False, 0),
        ([1, 200, 300, 400, 90_000], False, 2),
    ],
)
def test_the_axis_suits_the_sizes(values, is_log, breaks):
    scale = Scale.of(values)
    assert (scale.is_log, len(scale.breaks)) == (is_log, breaks)
    assert max(stretch.right - stretch.left for stretch in scale.stretches) > 0.6


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sets(st.integers(-3, 30) | st.integers(0, 10**9), min_size=1, max_size=8), st.booleans())
def test_any_values_lie_in_order_on_an_axis_with_ticks(values, are_settings):
    scale = Scale.of([value / 8 for value in values], are_settings)
    places = [scale.place(value / 8) for value in sorted(values)]
    assert places == sorted(set(places))
    assert all(0 <= place <= 1 for place in places + [place for place, _ in scale.ticks])
    assert len(scale.ticks) >= min(len(values), 2)


def test_a_dozen_lines_fit_a_column_differ_in_grey_and_keep_their_text():
    names = ["$x^$ <b>", "_hidden", *"abcdefghij"]
    study = study_of({f"{name}[k={k}]": k for name in names for k in (1, 2)})
    figure = curve_figure(drawn(study), COLUMN)
    assert len({line.get_marker() for line in figure.legends[0].get_lines()}) == 12
    picture = figure_bytes(figure, "svg")
    svg = ElementTree.fromstring(picture)
    assert set(names) <= {text.strip() for text in svg.itertext()}
    assert float(svg.get("width").removesuffix("pt")) < 72 * (COLUMN + 0.25)
    assert figure_bytes(curve_figure(drawn(study), COLUMN), "svg") == picture


@pytest.mark.parametrize("panels", [3, 6])
def test_an_axis_title_of_two_lines_runs_into_nothing_below_it(panels):
    labels = [f"a[label_noise=0.{n},train_size={s}]" for n in range(panels) for s in (0.5, 1)]
    figure = curve_figure(drawn(study_of(dict.fromkeys(labels, 3)), "train_size"))
    figure.draw_without_rendering()
    others = [figure.legends[0], *(axes.title for axes in figure.axes)]
    for title in (axes.xaxis.label for axes in figure.axes):
        assert "\n" in title.get_text()
        assert not title.get_window_extent().count_overlaps([o.get_window_extent() for o in others])
