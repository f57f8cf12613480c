"""The files that describe a run, made from its stored cells."""

import re
from collections import Counter, defaultdict
from itertools import product
from typing import Any

from rulelab.comparison.scores import scores_csv, scores_frame
from rulelab.comparison.study import USUAL_TESTING
from rulelab.data.target import Number
from rulelab.evaluation.measures import TRAIN
from rulelab.experiments.config.algorithms import described, shown
from rulelab.experiments.execution.cell import Summary
from rulelab.experiments.execution.plan import Plan
from rulelab.experiments.plugins.algorithm import Algorithm, defaults_of
from rulelab.experiments.plugins.metric import Metric
from rulelab.experiments.plugins.versions import digest
from rulelab.experiments.results import (
    MANIFEST,
    RULES,
    SCORES,
    TABLE_FORMATS,
    TABLES,
    TUNING,
    manifest,
)
from rulelab.experiments.results.manifest import Failure, Manifest, Timings
from rulelab.experiments.results.repeat import libraries_of, publishable, repeat_files
from rulelab.experiments.results.store import Place, Store
from rulelab.text.spreadsheet import csv_text

_FOLDERS_OF_PATH = re.compile(r"(?<![^\s'\"(=])(?:[A-Za-z]:)?[/\\](?:[^\s/\\'\"]+[/\\])+")


def file_names(plan: Plan) -> list[str]:
    """Every file that a run may write, the tables that follow it included."""
    tables = product([*(metric.name for metric in plan.metrics), "summary"], TABLE_FORMATS)
    return [
        SCORES,
        MANIFEST,
        *repeat_files(plan),
        *[TUNING] * any(algorithm.tune for algorithm in plan.algorithms),
        *(_rules_file(task.name) for task in plan.tasks),
        *(f"{TABLES}{name}.{suffix}" for name, suffix in tables),
    ]


def record(
    plan: Plan, store: Store, causes: dict[str, str], timings: Timings, keeps_papers_testing: bool
) -> dict[str, str | bytes]:
    """{name: content}, with run.json last. `causes` has the key of each cell that failed."""
    keys = plan.keys()
    finished = {place: key for place, key in keys.items() if key not in causes}
    summaries: dict[Place, Summary] = {}
    rules = defaultdict(list)
    order = {algorithm.label: number for number, algorithm in enumerate(plan.algorithms)}
    for place in sorted(finished, key=lambda place: order[place[1]]):
        dataset, label, repeat, fold = place
        summaries[place], text = store.summary_and_text(finished[place])
        if text is not None:
            heading = f"== {label} on {dataset}, repeat {repeat}, fold {fold}"
            rules[dataset].append(f"{heading}\n{text}\n")
    run = digest(list(finished.items()))
    store.place(run, finished)

    scores = scores_frame(
        (*place, metric.name, summaries[place].scores[metric.name] if place in summaries else None)
        for place, metric in product(keys, plan.metrics)
    )
    files = {_rules_file(dataset): "\n".join(texts) for dataset, texts in rules.items()}
    files[SCORES] = scores_csv(scores)
    choices = [
        (*place, name, shown(value))
        for place in sorted(summaries)
        for name, value in summaries[place].chosen.items()
    ]
    if choices:
        header = ("dataset", "algorithm", "repeat", "fold", "parameter", "value")
        files[TUNING] = csv_text([header, *choices])
    failures = [
        Failure(dataset=d, algorithm=a, repeat=r, fold=f, cause=_without_folders(causes[key]))
        for (d, a, r, f), key in keys.items()
        if key in causes
    ]
    written = _manifest(plan, summaries, failures, timings, run)
    written.keeps_papers_testing = keeps_papers_testing
    last = {MANIFEST: written.model_dump_json(indent=1, fallback=repr) + "\n"}
    return {**files, **repeat_files(plan), **last}


def _manifest(
    plan: Plan, summaries: dict[Place, Summary], failures: list[Failure], timings: Timings, run: str
) -> Manifest:
    seconds: dict[str, float] = defaultdict(float)
    warnings: dict[str, Counter[str]] = defaultdict(Counter)
    chosen: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for (dataset, label, _, _), summary in summaries.items():
        if summary.chosen:
            chosen[label][dataset][described(summary.chosen)] += 1
        seconds[label] += summary.fit_seconds
        remarks = (each for metric in plan.metrics for each in summary.remarks.get(metric.name, ()))
        for message in dict.fromkeys([*summary.warnings, *remarks]):
            warnings[_without_folders(message)][f"{label} on {dataset}"] += 1
    config = publishable(plan.config)
    return Manifest(
        format=manifest.FORMAT,
        **{key: config[key] for key in ("name", "baseline", "fold_test", "validation")},
        **{key: config[key] for key in USUAL_TESTING},
        metrics=[metric.name for metric in plan.metrics],
        measures=dict(_described(m, plan, summaries) for m in plan.metrics if not m.is_built_in),
        datasets={
            task.name: manifest.DatasetRecord(
                fingerprint=task.fingerprint,
                folds_fingerprint=plan.folds_fingerprint(task),
                rows=task.n_rows,
                columns=task.X.shape[1],
                kind=manifest.KIND_NAMES[type(task.target)],
                classes=task.target.texts,
                horizon=manifest.horizon_of(task.target),
                positive=None if (named := task.target.chosen_label) is None else str(named),
                roles={name: role.source for name, role in task.roles.items()},
                split=plan.splits[task.name],
            )
            for task in plan.tasks
        },
        algorithms={
            algorithm.label: manifest.AlgorithmRecord(
                name=algorithm.name,
                params=_all_params(algorithm),
                code=plan.codes[algorithm.label],
                fit_seconds=round(seconds[algorithm.label], 3),
                chosen={k: dict(v.most_common()) for k, v in chosen[algorithm.label].items()},
            )
            for algorithm in plan.algorithms
        },
        not_run={name: _without_folders(reason) for name, reason in plan.not_run.items()},
        failures=failures,
        warnings={message: dict(places) for message, places in warnings.items()},
        config=config,
        libraries=libraries_of(plan),
        timings=timings,
        cells=run,
    )


def _described(
    metric: Metric, plan: Plan, summaries: dict[Place, Summary]
) -> tuple[str, manifest.MeasureRecord]:
    own = metric.measure()
    if (has_units := metric.function().has_units) is None:
        has_units = not own.higher_is_better
    names = [each.name for each in plan.metrics if each.source == metric.source]
    signs = {value > 0 for s in summaries.values() for name in names if (value := s.scores[name])}
    return metric.name.removeprefix(TRAIN), manifest.MeasureRecord(
        source=metric.source,
        title=own.title,
        higher_is_better=own.higher_is_better,
        digits=own.digits,
        # Values of both signs have no geometric mean.
        has_units=has_units and isinstance(plan.tasks[0].target, Number) and len(signs) < 2,
    )


def _all_params(algorithm: Algorithm) -> dict[str, Any]:
    tuned = algorithm.candidates()[0]
    params = defaults_of(algorithm.learner_class()) | algorithm.params
    return {name: value for name, value in params.items() if name not in tuned}


def _rules_file(dataset: str) -> str:
    safe = re.sub(r"[^\w-]+", "_", dataset)[:50]
    return f"{RULES}{safe}.txt" if safe == dataset else f"{RULES}{safe}-{digest(dataset)[:6]}.txt"


def _without_folders(text: str) -> str:
    """run.json gets published, and an absolute path gives away names on the user's machine."""
    return _FOLDERS_OF_PATH.sub("", text)
