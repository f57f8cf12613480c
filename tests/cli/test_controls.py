import csv
import io
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import rulelab
from rulelab.cli import main

CLASS, COLUMN, VALUE = "y\x1b[2J", "c\x1b]0;title\x07", "v\x9b1m\x08\u202e"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [(VALUE, n % 7, CLASS) for n in range(40)] + [("w", n % 9, "n") for n in range(60)]
    rows += [(VALUE, 1, "n"), ("w", 2, CLASS)]  # or the column would be the target
    pd.DataFrame(rows, columns=[COLUMN, "k", "target"]).to_csv("a.csv", index=False)


def run(*arguments, code=0):
    """With nothing that looks like a colour code taken out on the way."""
    result = CliRunner().invoke(main, arguments, color=True, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def assert_harmless(text):
    assert "[2J" in text
    assert not CONTROL.search(text)


@pytest.mark.parametrize(
    "command", ["fit", "fit -a ripper --cost-fn 2", "fit -a cn2", "discover --keep-duplicates"]
)
def test_the_terminal_and_the_report_get_no_control_characters(command):
    result = run(*command.split(), "a.csv", "--report", "r.html")
    for text in (result.stdout, result.stderr, Path("r.html").read_text(encoding="utf-8")):
        assert_harmless(text)


def test_nor_does_an_error():
    assert_harmless(run("fit", "a.csv", "--positive", "maybe", code=2).stderr)


def test_nor_do_the_files_of_a_run():
    config = {"datasets": ["a.csv"], "algorithms": ["ripper"], "validation": {"folds": 2}}
    Path("run.yaml").write_text(json.dumps(config))
    assert not CONTROL.search(run("run", "run.yaml", "-o", "out", "-j", "1").output)
    run("report", "out")
    for path in [*Path("out/rules").iterdir(), Path("out/report.html")]:
        assert_harmless(path.read_text(encoding="utf-8"))


def test_programs_get_the_exact_label_and_a_terminal_does_not():
    run("fit", "a.csv", "-a", "ripper", "-o", "m.json")
    assert_harmless(Path("m.json").read_text(encoding="utf-8"))
    assert rulelab.load("m.json").rules_.classes == ("n", CLASS)
    piped = CliRunner().invoke(main, ["predict", "m.json", "a.csv"]).stdout
    assert next(csv.DictReader(io.StringIO(piped)))["prediction"] == CLASS
    run("predict", "m.json", "a.csv", "-o", "p.xlsx")
    assert pd.read_excel("p.xlsx")["prediction"][0] == r"y\u001b[2J"

    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "rulelab", "predict", "m.json", "a.csv"]
    with subprocess.Popen(command, stdout=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while part := os.read(screen, 4096):
                shown += part
    os.close(screen)
    assert_harmless(shown.decode().replace("\r\n", "\n"))


def test_a_printed_model_stays_aligned():
    X, y = pd.DataFrame({"two\nlines": [VALUE, "w"]}), [CLASS, "n"]
    rule = rulelab.Rule([rulelab.Condition("two\nlines", "=", VALUE)], CLASS)
    assert_harmless(str(rule))
    table = str(rulelab.RuleModel.from_rules([rule], X, y)).split("\n\n")[1].splitlines()
    assert (len(table), len(set(map(len, table)))) == (4, 1)
