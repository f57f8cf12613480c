"""`rulelab fit`: its figures for unseen rows, its roles, its directions and its report."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

import rulelab
from rulelab.cli import main

ROLES = ["--weight", "amount", "--group", "branch", "--time", "month"]


def fit(*arguments, code=0):
    result = CliRunner().invoke(main, ["fit", "loans.csv", *arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def words(name):
    page = Path(name).read_text(encoding="utf-8")
    return " ".join(html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]+>", " ", page)).split())


@pytest.fixture(autouse=True)
def loans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random, rows = np.random.default_rng(0), 600
    frame = pd.DataFrame({"debt": random.integers(0, 100, rows), "kind": ["car", "home"] * 300})
    frame["bad"] = np.where(random.random(rows) < np.where(frame["debt"] > 70, 0.8, 0.1), "y", "n")
    frame["amount"] = random.integers(1, 5, rows) * np.where(frame["bad"] == "y", 1.5, 1)
    frame["branch"], frame["month"] = np.arange(rows) // 5, np.arange(rows) // 25
    frame.to_csv("loans.csv", index=False)
    return frame


@pytest.mark.parametrize("more", [[], ["-a", "ripper", "--cost-fn", "4"]])
def test_validation_changes_neither_the_model_nor_standard_output(more):
    validated = fit("-t", "bad", "-o", "a.json", *more)
    plain = fit("-t", "bad", "-o", "b.json", "--no-validate", *more)
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()
    assert validated.stdout == plain.stdout
    for text in ("AUC", "gradient boosting", "always n", *["cost a row"] * bool(more)):
        assert text in validated.stderr
        assert text not in plain.stderr


def test_the_roles_reach_the_learner_and_the_splits_as_from_python(loans):
    result = fit(*ROLES)
    X, y = loans[["debt", "kind"]], loans["bad"]
    roles = {"sample_weight": loans["amount"], "groups": loans["branch"], "time": loans["month"]}
    expected = rulelab.validate(rulelab.Scorecard(), X, y, **roles)
    assert str(expected).partition("\n")[2] in result.stderr
    assert "order of month (0 to 23)" in result.stderr
    card = rulelab.Scorecard()
    card.fit(X, y, loans["amount"])
    assert result.stdout == f"{card.rules_}\n"


def test_a_file_with_roles_is_read_once():
    Path("loans.csv").write_bytes(
        Path("loans.csv").read_text().replace("car", "café").encode("cp1252")
    )
    assert fit(*ROLES, "--no-validate").stderr.count("not UTF-8") == 1


def test_a_role_may_be_a_column_of_a_catalogue_name():
    arguments = ["fit", "heart", "--group", "Age", "-a", "ripper"]
    assert "by age (41 groups)" in CliRunner().invoke(main, arguments).stderr


def test_rows_that_cannot_be_split_still_give_a_model(loans):
    loans.assign(branch="only").to_csv("loans.csv", index=False)
    result = fit("-t", "bad", "--group", "branch", "-o", "m.json", "--report", "r.html")
    assert "no figures for unseen rows: branch has too few" in result.stderr
    assert len(rulelab.load("m.json").rules_)
    assert "These are training figures" in words("r.html")


def test_a_strong_column_is_named_beside_the_figures_and_in_the_report(loans):
    loans.assign(lost=loans["debt"] + 100 * (loans["bad"] == "y")).to_csv("loans.csv", index=False)
    result = fit("-t", "bad", "--report", "r.html")
    assert "only if 'lost'" in result.stderr
    assert "--drop lost" in result.stderr
    assert "column 'lost' gives the outcome away" in words("r.html")
    assert "outcome" not in fit("-t", "bad", "--drop", "lost").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-a ripper --weight amount", "RIPPER cannot use the weights in 'amount'"),
        ("-a prie --weight amount", "Use -a scorecard, or --drop that column"),
        ("-a cn2 --decreasing debt", "--decreasing: CN2 cannot keep"),
        ("--weight kind", "must hold numbers"),
        ("--group bad", "is the target"),
        ("--time moth", "Did you mean 'month'"),
    ],
)
def test_a_flag_that_cannot_be_honoured_is_refused(arguments, message):
    assert message in fit("-t", "bad", *arguments.split(), code=2).stderr


def test_the_report_leads_with_the_printed_figures_and_counts_weights(loans):
    result = fit(*ROLES, "-a", "scorecard", "--cost-fn", "4", "-o", "m.json", "--report", "r.html")
    shown, card, weights = words("r.html"), rulelab.load("m.json"), loans["amount"]
    for start in ("Scorecard  ", "gradient boosting  ", "always y  "):
        (line,) = (line for line in result.stderr.splitlines() if line.startswith(start))
        assert shown.index(" ".join(line.split())) < shown.index("The scorecard")
    area = roc_auc_score(loans["bad"], card.predict_proba(loans)[:, 1], sample_weight=weights)
    right = card.score(loans, loans["bad"], weights)
    assert f"{right:.1%} training accuracy and {area:.1%} training AUC" in shown
    assert card.rules_.decision in shown
    for rule, rows in zip(card.rules_, card.rules_.covers(loans).T, strict=True):
        share = np.average(loans["bad"][rows] == "y", weights=weights[rows])
        line = f"{rule.weight:+.0f} {rows.sum()} {weights[rows].sum() / weights.sum():.1%}"
        assert f"{rule.body} {line} {share:.1%} " in shown
    recurred = dict(re.findall(r"\d (debt|kind) \S+ to .*? (\d) of 5", shown))
    assert recurred.keys() == card.rules_.columns.keys()
    assert recurred["debt"] == "5"  # the planted line
