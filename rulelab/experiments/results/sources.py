"""From result folders, scores files and published figures to one study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rulelab.comparison.combination import combined
from rulelab.comparison.scores import read_scores, table_keys
from rulelab.comparison.study import (
    PAPERS_TESTING,
    UNVOUCHED,
    DeclaredMeasure,
    Origin,
    Score,
    Study,
    follows_measure_on,
)
from rulelab.data.catalogue.entries import TWIN_SETS
from rulelab.data.files import ReadOptions
from rulelab.data.values.labels import key, known_spellings, respelt
from rulelab.errors import InputError, listing, unknown, warn
from rulelab.evaluation.measures import (
    MEASURES,
    OF_ONE_CLASS,
    OF_THE_FIT,
    TRAIN,
    Measure,
    measure_named,
)
from rulelab.evaluation.rule_measures import Convention
from rulelab.experiments.results import MANIFEST, SCORES
from rulelab.experiments.results.manifest import Manifest
from rulelab.resources import DATASETS

_PUBLISHED = "published:"
_ASSUMED = "plain k-fold splits are assumed, as a scores file does not say how it was split"


def load_study(
    sources: Sequence[str],
    table: str | None = None,
    options: ReadOptions | None = None,
    same_folds: bool = False,
) -> Study:
    """The sources as one study. `same_folds` vouches that scores files share the others' folds."""
    studies: dict[str, Study] = {}
    tables: set[str] = set()
    runs, printed = [], []
    for name, source in zip(_names(sources), sources, strict=True):
        path, is_published = _path(source), source.startswith(_PUBLISHED)
        if path.is_dir():
            study = _folder_study(path, "" if same_folds else f"{UNVOUCHED}{path}")
            runs.append(name)
        else:
            # A run.json describes only the folds.csv of its own folder.
            manifest = Manifest.find(path.parent) if path.name == SCORES else None
            scores = read_scores(path, table, None if is_published else options)
            scores = _in_percent(scores, path, manifest)
            tables.update(map(key, scores.get("table", ())))
            known = [dataset for study in studies.values() for dataset in study.datasets]
            scores["dataset"] = known_spellings(scores["dataset"], known)
            study = _file_study(scores, manifest, "" if same_folds else UNVOUCHED + source)
            runs += [name] if manifest else []
        if path.resolve().is_relative_to((DATASETS / "published").resolve()):
            printed.append(name)
            study = replace(study, **PAPERS_TESTING)
        told = f"the published figures ({source})" if is_published else name * (len(sources) > 1)
        test = study.dataset_test if name in (*runs, *printed) else None
        origins = {
            label: study.origin(label)._replace(
                description=told, is_published=is_published, dataset_test=test
            )
            for label in study.algorithms
        }
        studies[name] = replace(study, origins=origins, name=study.name or path.stem)
    if table is not None and (absent := table_keys(table) - tables):
        raise InputError(f"--table: no source has {listing(sorted(absent))} in a table column")
    study = combined(studies, runs, apart=printed)
    # A scores file has only the names to go by. A run knows what data it read.
    spelt = zip(study.datasets, known_spellings(study.datasets, TWIN_SETS), strict=True)
    by_name = {name: TWIN_SETS.get(known) for name, known in spelt}
    return replace(study, twin_sets={**by_name, **study.twin_sets})


def run_study(manifest: Manifest, scores: pd.DataFrame, added_split: str | None = None) -> Study:
    """A run's scores, with what its run.json knows about them.

    `added_split` is the `Score.split` of algorithms added to folds.csv since, if not the run's.
    """
    # Reading trims the blanks round a label, and run.json keeps them.
    scores = scores.assign(
        dataset=known_spellings(scores["dataset"], manifest.datasets),
        algorithm=known_spellings(scores["algorithm"], manifest.algorithms),
    )
    present = set(scores["algorithm"])  # the user may have deleted or renamed some since
    study = Study.of(
        scores,
        baseline=manifest.baseline if manifest.baseline in present else None,
        algorithms=[label for label in manifest.algorithms if label in present],
        datasets=manifest.datasets,
        metrics=manifest.metrics,
        fold_test=manifest.fold_test,
        test_train_ratio=manifest.test_train_ratio,
        failed=[(f.dataset, f.algorithm) for f in manifest.failures if f.algorithm in present],
        not_run=list(manifest.not_run),
        two_class={name for name, record in manifest.datasets.items() if len(record.classes) == 2},
        name=manifest.name,
    )

    def split(label: str, dataset: str) -> str:
        if added_split is not None and label not in manifest.algorithms:
            return added_split
        record = manifest.datasets.get(dataset)
        return f"{record.fingerprint} {record.folds_fingerprint}" if record else ""

    results = {at: replace(score, split=split(*at[1:])) for at, score in study.results.items()}
    return _as_recorded(replace(study, results=results), manifest)


def _folder_study(path: Path, added_split: str) -> Study:
    if not ((path / SCORES).is_file() and (path / MANIFEST).is_file()):
        raise InputError(
            f"{path} lacks {SCORES} or {MANIFEST}. "
            "Give a folder that `rulelab run` finished, or the path of a scores CSV"
        )
    manifest = Manifest.read(path / MANIFEST)
    return run_study(manifest, _in_percent(read_scores(path / SCORES), path, manifest), added_split)


def _file_study(scores: pd.DataFrame, manifest: Manifest | None, split: str) -> Study:
    """A file does not say which rows its folds held, so they pair only with its own `split`."""
    study, results = Study.of(scores), {}
    for at, score in study.results.items():
        is_assumed = score.test_train_ratio and not (manifest and at[2] in manifest.datasets)
        results[at] = replace(score, split=split, how_split=_ASSUMED if is_assumed else "")
    study = replace(study, results=results)
    return _as_recorded(study, manifest) if manifest else study


def _as_recorded(study: Study, manifest: Manifest) -> Study:
    """The study with what run.json says of its splits, measures, tests and convention."""
    settings = {key: manifest.config[key] for key in Convention._fields if key in manifest.config}
    own = [label for label in study.algorithms if label in manifest.algorithms]
    declared = {
        name: DeclaredMeasure(m.source, Measure(name, **m.model_dump(exclude={"source"})))
        for name, m in manifest.measures.items()
    }
    return replace(
        study.declaring(declared),
        results={at: _recorded(score, manifest, *at) for at, score in study.results.items()},
        origins=dict.fromkeys(own, Origin(convention=Convention(**settings))),
        twin_sets=_twin_sets(manifest),
        **manifest.testing,
    )


def _twin_sets(manifest: Manifest) -> dict[str, str | None]:
    """By what each entry of its config read: a file is no catalogue set, whatever its name."""
    sets: dict[str, str | None] = dict.fromkeys(manifest.datasets)
    for entry in manifest.config.get("datasets", ()):
        if "openml" in entry:
            source = f"openml-{entry['openml']}"
            sets[entry.get("name", source)] = TWIN_SETS.get(source)
        elif "path" not in entry:
            name = respelt(entry["name"], manifest.datasets)
            sets[name] = TWIN_SETS.get(name)
    return sets


def _recorded(score: Score, manifest: Manifest, metric: str, label: str, dataset: str) -> Score:
    record = manifest.datasets.get(dataset)
    if record and (split := record.split) and (record.roles or split.replaces_openmls):
        score = replace(
            score,
            test_train_ratio=split.test_train_ratio,
            how_split=split.description,
            no_fold_test=split.no_fold_test,
        )
    if label not in manifest.algorithms:
        return score
    return replace(
        score,
        on_training=manifest.config.get("measure_on") == "train" and follows_measure_on(metric),
        basis=_basis(manifest, metric.removeprefix(TRAIN), dataset),
    )


def _basis(manifest: Manifest, metric: str, dataset: str) -> dict[str, object]:
    """Those facts of a run that change this measure on this data set."""
    basis: dict[str, object] = {}
    if metric in MEASURES and MEASURES[metric].needs_rules:
        if metric not in OF_THE_FIT:
            basis["rule_cover"] = manifest.config["rule_cover"]
        if metric not in ("CONDITIONS", "OVERLAP"):
            basis["count_default_rule"] = manifest.config.get("count_default_rule", True)
    own = manifest.measures.get(metric)
    basis["the measure's function"] = own.source if own else f"rulelab's {metric}"
    if record := manifest.datasets.get(dataset):
        basis["data"] = record.fingerprint  # which covers weights and groups
        if record.horizon and (own or metric in ("IBS", "OE")):
            basis["horizon"] = record.horizon
        if own or metric in OF_ONE_CLASS or (metric in ("KS", "SLOPE") and len(record.classes) > 2):
            is_heeded = len(record.classes) == 2 or manifest.format >= 3
            basis["positive"] = record.positive if is_heeded else None
    return basis


def _path(source: str) -> Path:
    if not source.startswith(_PUBLISHED):
        return Path(source)
    bundled = {_PUBLISHED + path.stem: path for path in (DATASETS / "published").glob("*.csv")}
    if source not in bundled:
        raise unknown("published figures", source, sorted(bundled))
    return bundled[source]


def _names(sources: Sequence[str]) -> list[str]:
    """The shortest telling name of each source, to put before labels that they share."""
    paths = [_path(source).resolve() for source in sources]
    if twice := [source for at, source in enumerate(sources) if paths[at] in paths[:at]]:
        raise InputError(f"{listing(twice)} is given twice. Name each source once")
    short = [
        "published" if source.startswith(_PUBLISHED) else path.name if path.is_dir() else path.stem
        for source, path in zip(sources, paths, strict=True)
    ]
    uses = Counter(short)
    return [n if uses[n] == 1 else s.rstrip("/") for n, s in zip(short, sources, strict=True)]


def _in_percent(scores: pd.DataFrame, path: Path, manifest: Manifest | None) -> pd.DataFrame:
    """With the fractions that other programs give as percentages. A run's own scores are those."""
    theirs = scores[~scores["algorithm"].isin(manifest.algorithms if manifest else ())]
    for name, own in theirs.groupby("metric"):
        # An accuracy of 1% is unheard of, but one algorithm's F1 may well be as low.
        is_high = str(name).removeprefix(TRAIN) in ("ACC", "BACC", "AUC", "CINDEX")
        sizes = own["value"].clip(lower=-1 if name == "R2" else None).abs()  # it has no floor
        highest = sizes.groupby(own["algorithm" if is_high else "metric"]).transform("max")
        rows = own.index[highest.between(0, 1, inclusive="right")]
        if measure_named(str(name)).percent and len(rows):
            scores.loc[rows, scores.columns.intersection(["value", "sd"])] *= 100
            labels = listing(own["algorithm"][rows].unique())
            warn(f"{path}: {name} is never above 1 for {labels}, so it is multiplied by 100")
    return scores
