"""The three reports, made by their commands, then read as text and laid out by Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

import rulelab
from rulelab.cli import main
from rulelab.data.dataset import Dataset
from rulelab.data.task import Task
from rulelab.reports.html.model import model_report
from rulelab.reports.html.plots import Axis, Plot, Point
from rulelab.reports.html.rules import overlap, roc_points
from rulelab.rules.combiners import PointsTable
from rulelab.rules.html import ClassCounts
from rulelab.rules.lines import RuleLine

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
COLUMN, VALUE, LABEL = "<img src=x>", "</title><script>1</script>", '"><u>{{ 7 * 7 }}'
KINDS = ["discover", "fit", "run"]

# Runs in a page of its own with the report in a frame, since a report forbids scripts.
PROBE = """<iframe style="width: %dpx" srcdoc="%s" onload="
const page = this.contentDocument, all = (what) => [...page.querySelectorAll(what)];
all('details').forEach((part) => part.open = true);
const width = (part) => part.getBoundingClientRect().width;
document.body.textContent = JSON.stringify({
  text: page.body.innerText,
  foreign: all('script, u, img:not([src^=data])').length,
  broken: all('img').filter((picture) => !picture.naturalWidth).length,
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  charts: all('.chart').map(width),
  bars: all('.bar').map((bar) => width(bar.firstChild || bar) / width(bar)),
});"></iframe>"""


def command(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def words(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]+>", " ", page)).split())


def chromium(folder, *arguments):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    line = [CHROMIUM, *flags.split(), f"--user-data-dir={folder / 'profile'}", *arguments]
    return subprocess.run(line, capture_output=True, check=True, timeout=120).stdout.decode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A report of each kind, on data whose names and values are all markup."""
    folder = tmp_path_factory.mktemp("reports")
    random = np.random.default_rng(0)
    table = pd.DataFrame({COLUMN: random.choice([VALUE, *"abcd"], 600), "n": random.random(600)})
    inside = (table[COLUMN] == VALUE) | (table.n >= 0.8)
    table["y"] = np.where(random.random(600) < np.where(inside, 0.9, 0.05), LABEL, "no")
    table.to_csv(data := folder / "data.csv", index=False)
    command("discover", data, "--report", folder / "discover.html")
    command("fit", data, "-a", "ripper", "--report", folder / "fit.html")
    config = {
        "name": VALUE,
        "datasets": [{"path": "data.csv", "target": "y"}, "iris"],
        "algorithms": [{"name": "ripper", "label": COLUMN}, "sklearn.naive_bayes.GaussianNB"],
        "validation": {"folds": 3},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    command("run", folder / "config.yaml", "-o", folder / "run", "-j", 1)
    command("report", folder / "run")
    shutil.copy(folder / "run" / "report.html", folder / "run.html")
    return folder


def read(folder, kind):
    return (folder / f"{kind}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", KINDS)
def test_a_report_stands_alone_and_keeps_text_as_text(folder, kind):
    page = read(folder, kind)
    assert all(text in words(page) and text not in page for text in (COLUMN, VALUE, LABEL))
    tags = "".join(re.findall(r"<[^>]+>", page))
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', tags)
    )
    assert set(re.findall(r'href="#(\w+)"', page)) <= set(re.findall(r'id="(\w+)"', page))
    assert "url(" not in page
    assert not re.search(r"\b(nan|inf)\b", tags)
    assert str(folder) not in page
    assert "Size against AUC" in page


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")
@pytest.mark.parametrize(("kind", "width"), [*((kind, 1100) for kind in KINDS), ("run", 400)])
def test_a_browser_lays_it_out(folder, kind, width):
    probe = folder / "probe.html"
    framed = PROBE % (width, html.escape(read(folder, kind)))
    probe.write_text(f'<meta charset="utf-8">{framed}', encoding="utf-8")
    dom = chromium(folder, "--dump-dom", probe.as_uri())
    seen = json.loads(html.unescape(re.search(r"(?s)<body>(.*)</body>", dom)[1]))
    assert re.search(f'{COLUMN}"? = "?{VALUE}', seen["text"])
    assert (seen["foreign"], seen["broken"], seen["overflow"]) == (0, 0, 0)
    assert len(seen["charts"]) >= 2
    assert min(seen["charts"]) > 150
    if kind == "discover":
        printed = command("discover", folder / "data.csv", "--format", "json").stdout
        shares = [subgroup["share"] for subgroup in json.loads(printed)]
        assert seen["bars"] == pytest.approx(shares, abs=0.01)


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")
def test_it_prints_on_few_pages(folder):
    chromium(folder, f"--print-to-pdf={folder / 'a.pdf'}", (folder / "discover.html").as_uri())
    assert 1 <= len(re.findall(rb"/Type /Page\b", (folder / "a.pdf").read_bytes())) <= 2


def test_a_runs_report_has_its_means_and_is_the_same_each_time(folder):
    scores = pd.read_csv(folder / "run" / "folds.csv").query("metric == 'AUC'")
    means = scores.groupby("algorithm").value.mean()
    assert f"{means.idxmax()} has the best mean AUC, at {means.max():.2f}%" in words(
        read(folder, "run")
    )
    command("report", folder / "run")
    assert read(folder / "run", "report") == read(folder, "run")


def test_a_folder_without_its_cells_gets_the_tables(folder, tmp_path):
    copy = shutil.copytree(folder / "run", tmp_path / "run", ignore=lambda *_: ["cells.sqlite"])
    command("report", copy)
    assert "There are no ROC curves" in read(copy, "report")
    assert "ACC: accuracy" in read(copy, "report")


def test_failures_are_named(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "dataset: iris\nvalidation: {holdout: 0.3}\n"
        "algorithm: {name: sklearn.neighbors.KNeighborsClassifier, label: knn, n_neighbors: 999}"
    )
    command("run", tmp_path / "c.yaml", "-o", tmp_path / "run", "-j", 1, code=1)
    command("report", tmp_path / "run")
    assert "knn failed on iris" in read(tmp_path / "run", "report")


def test_the_users_files_are_safe(folder, tmp_path):
    assert "run.json" in command("report", tmp_path, code=2).stderr
    copy = shutil.copytree(folder / "run", tmp_path / "run")
    (copy / "report.html").write_text("mine")
    assert "report.old.html" in command("report", copy).stderr
    assert read(copy, "report.old") == "mine"
    both = tmp_path / "both"
    assert (
        "both name"
        in command("fit", "iris", "-a", "cn2", "-o", both, "--report", both, code=2).stderr
    )


def test_a_models_figures_are_right_and_called_training_figures():
    X, y = rulelab.load_dataset("heart")
    learner = rulelab.CN2().fit(X, y)
    shown = words(model_report(learner, Dataset("heart", X, y).task()))
    assert f"{learner.score(X, y):.1%} training accuracy" in shown
    assert f"{roc_auc_score(y, learner.predict_proba(X)[:, 1]):.1%} training AUC" in shown
    assert all(rule.wording in shown for rule in learner.rules_)


def test_a_report_on_several_classes_has_a_curve_for_each(tmp_path):
    command("discover", "iris", "--report", tmp_path / "discover.html")
    command("fit", "iris", "--report", tmp_path / "fit.html")
    for kind in ("discover", "fit"):
        assert len(re.findall('aria-label="Iris-', read(tmp_path, kind))) == 3


def fitted(X, y, rules, combiner, **more):
    learner = rulelab.CN2()
    examples = Task.of(X, y)
    learner.rules_ = rulelab.RuleModel.counted(rules, examples, combiner, **more)
    return words(model_report(learner, Dataset("made up", X, y).task()))


def test_no_rules_300_rules_and_a_scorecard():
    X, y = pd.DataFrame({"n": range(900)}), pd.Series(np.arange(900) % 19, name="y")
    bodies = [(rulelab.Condition("n", "<", 3 * n + 3),) for n in range(300)]
    assert "otherwise" in fitted(X, y, [], "first-match")
    long = fitted(X, y, [rulelab.Rule(b, n % 19) for n, b in enumerate(bodies)], "first-match")
    assert all(f" {body[0]} " in long for body in bodies)
    table = PointsTable(True, 0, (0.1, 0.25, 0.75))
    card = fitted(X, y < 5, [rulelab.Rule(bodies[9], True, weight=2)], "points", tables=[table])
    assert "n < 30 +2" in card
    assert "0 10% 2 75%" in card  # no row can total 1


def test_missing_values_and_lists_show_in_a_report_and_a_frame():
    X, y = pd.DataFrame({"a": ["<b>", "v", "w", None] * 3}), pd.Series([0, 0, 1, 1] * 3, name="y")
    tests = [("is missing",), ("one of", ["<b>", "v"]), ("none of", ["v"]), ("is known",)]
    rules = [rulelab.Rule([rulelab.Condition("a", *test)], 1) for test in tests]
    frame = rulelab.RuleModel.from_rules(rules, X, y).to_frame()
    assert frame[["rule", "length", "rows"]].to_numpy().tolist() == [
        ["a is missing", 1, 3],
        ["a is one of <b>, v", 1, 6],
        ["a is none of v", 1, 6],
        ["a is known", 1, 9],
    ]
    page = fitted(X, y, rules, "first-match")
    assert all(rule.wording in page for rule in rules)


def test_a_rule_is_drawn_at_its_rates():
    classes = ClassCounts.of(["no", "yes"], [80, 20])
    rules = [RuleLine(1, ["a"], 1, np.array([8, 15])), RuleLine(2, ["b"], 0, np.array([40, 2]))]
    plot = Plot.roc("yes", 200)
    plot.scatter(roc_points(classes, rules))
    assert [(p.x, p.y, p.hollow) for p in plot.points] == [(20, 50, False), (100, 180, True)]


def test_overlap_reads_along_a_line():
    covers = np.array([[1, 1], [1, 0], [1, 0], [1, 0], [0, 1]], dtype=bool)
    assert overlap(covers) == [[1, 0.25], [0.5, 1]]


def test_labels_never_cover_each_other():
    plot = Plot.roc("yes", 200)
    plot.scatter(Point(50, 50, str(n)) for n in range(10, 40))
    places = np.array([(x, y) for x, y, _ in plot.labels])
    gaps = np.abs(places[:, None] - places).max(axis=2)
    assert 1 < len(places) < 30
    assert gaps[~np.eye(len(places), dtype=bool)].min() >= 12


@pytest.mark.parametrize("values", [[100, 100], [0, 0], [49.9, 99.99], [1, 3000], [3.2, 4.1]])
def test_an_axis_holds_its_values(values):
    assert all(0 <= place <= 1 for place in Axis.around("", values).fraction(values))
