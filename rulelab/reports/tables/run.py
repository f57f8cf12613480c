"""What `rulelab run` prints, and the files of a result folder's tables/."""

from collections import Counter
from collections.abc import Collection
from itertools import product
from pathlib import Path

from rulelab.comparison.study import Study
from rulelab.experiments.execution.plan import Plan
from rulelab.experiments.folder import ResultFolder
from rulelab.experiments.results import TABLE_FORMATS, TABLES
from rulelab.reports.tables.scores import measure_table, summary_table
from rulelab.reports.tables.views import summary
from rulelab.text.tables import TextTable, render


def run_tables(study: Study) -> tuple[str, dict[str, str]]:
    """The text to print, and the content of each file by its path in the result folder."""
    shown = {m.name: [measure_table(study, m)] for m in study.measures}
    flat = {m.name: measure_table(study, m, flat=True) for m in study.measures}
    shown["summary"], flat["summary"] = summary(study, flat=False), summary_table(study, flat=True)
    files = {}
    for name, (suffix, format) in product(shown, TABLE_FORMATS.items()):
        tables = [flat[name]] if format == "csv" else shown[name]
        files[f"{TABLES}{name}.{suffix}"] = "\n".join(render(table, format) for table in tables)
    printed = [*(m.name for m in study.measures if study.measured(m)), "summary"]
    return "\n\n".join(render(table) for name in printed for table in shown[name]), files


def write_tables(results: ResultFolder) -> str:
    """Fill tables/, and give the text to print."""
    text, files = run_tables(results.study)
    results.write(files)
    choices = [
        [dataset, label, ", ".join(f"{setting} ({n})" for setting, n in folds.items())]
        for label, algorithm in results.manifest.algorithms.items()
        for dataset, folds in algorithm.chosen.items()
    ]
    tuning = TextTable(["dataset", "algorithm", "chosen (in how many folds)"], choices, "Tuning")
    return f"{text}\n\n{render(tuning)}" if choices else text


def plan_table(plan: Plan, stored: Collection[str], folder: Path) -> TextTable:
    """What a dry run shows, given the keys of the cells that need not run."""
    keys = plan.keys()
    missing = Counter(place[:2] for place, key in keys.items() if key not in stored)
    rows = [
        [*pair, missing[pair], cells - missing[pair]]
        for pair, cells in Counter(place[:2] for place in keys).items()
    ]
    total = f"{missing.total():,} of {len(keys):,} cells would run, into {folder}"
    notes = [f"{name}: {split.description}." for name, split in plan.splits.items()]
    return TextTable(["dataset", "algorithm", "to run", "stored"], rows, notes=[*notes, total])
