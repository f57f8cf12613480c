"""From one config to a paper's table and figure."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

from rulelab.cli import main
from rulelab.experiments.folder import ResultFolder

DOCS = Path(__file__).parents[2] / "docs"
CONFIG = """
datasets: [{path: visits.csv, group: patient}]
algorithms:
  - {name: one_rule.OneRule, label: mine, grid: {bins: [2, 6]}}
  - {name: imodels.FIGSClassifier, label: figs, grid: {max_rules: [2, 6]}}
  - {name: xgboost.XGBClassifier, label: xgboost}
metrics: [AUC, SIZE, mine.cost]
validation: {folds: 3}
"""


def rulelab(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_a_plug_in_figs_and_xgboost_with_an_own_measure_on_grouped_folds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for page, name, file in [
        ("plugins", "class OneRule", "one_rule"),
        ("measures", "cost", "mine"),
    ]:
        blocks = re.findall(r"(?s)```python\n(.*?)```", (DOCS / f"{page}.md").read_text("utf-8"))
        Path(f"{file}.py").write_text(next(block for block in blocks if name in block))
    draws = np.random.default_rng(0)
    visits = pd.DataFrame({"patient": np.arange(300) // 5, "dose": draws.normal(size=300).round(2)})
    visits["ward"] = draws.choice(["east", "west"], 300)
    visits["relapse"] = np.where(visits["dose"] + draws.normal(0, 0.5, 300) > 0.5, "yes", "no")
    visits.to_csv("visits.csv", index=False)
    Path("paper.yaml").write_text(CONFIG)

    rulelab("run", "paper.yaml", "-j", "1")
    rulelab("compare", "results/paper", "--metric", "mine.cost", "--curve", "cost.svg")

    results = ResultFolder("results/paper")
    assert results.scores.query("metric == 'AUC'")["value"].min() > 65
    tested = results.predictions("visits", "xgboost")
    assert tested.groupby(tested["row"] // 5)["fold"].nunique().max() == 1
    table = Path("results/paper/tables/COST.tex").read_text("utf-8")
    assert r"\label{tab:paper:COST}" in table
    assert "lower is better" in table
    assert all(name in Path("cost.svg").read_text("utf-8") for name in ("mine", "figs", "xgboost"))
    assert "imodels==" in Path("results/paper/repeat/requirements.txt").read_text()
    assert results.manifest.libraries["imodels"][:2] == "3."
    assert "scores equal the original's" in rulelab("run", "results/paper", "-j", "1", "--trust")
