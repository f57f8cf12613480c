"""From result folders, scores files and published figures to one study."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rulelab.comparison.combination import combined
from rulelab.comparison.scores import read_scores, table_keys
from rulelab.comparison.study import UNVOUCHED, Declared, Study
from rulelab.data.files import ReadOptions
from rulelab.data.values.labels import key, known_spellings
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
from rulelab.experiments.results.manifest import DatasetRecord, Manifest
from rulelab.resources import DATASETS

_PUBLISHED = "published:"
_ASSUMED = "plain k-fold splits are assumed, as a scores file does not say how it was split"


def run_study(manifest: Manifest, scores: pd.DataFrame) -> Study:
    """A run's scores, with what its run.json knows about them."""
    # Reading trims the blanks round a label, and run.json keeps them.
    scores = scores.assign(
        dataset=known_spellings(scores["dataset"], manifest.datasets),
        algorithm=known_spellings(scores["algorithm"], manifest.algorithms),
    )
    present = set(scores["algorithm"])  # the user may have deleted or renamed some since
    own = [label for label in manifest.algorithms if label in present]
    study = Study.of(
        scores,
        baseline=manifest.baseline if manifest.baseline in present else None,
        algorithms=own,
        datasets=manifest.datasets,
        metrics=manifest.metrics,
        fold_test=manifest.fold_test,
        test_train_ratio=manifest.test_train_ratio,
        splits={
            name: f"{record.fingerprint} {record.folds_fingerprint}"
            for name, record in manifest.datasets.items()
        },
        failed=[(f.dataset, f.algorithm) for f in manifest.failures if f.algorithm in present],
        not_run=manifest.not_run,
        two_class=[name for name, record in manifest.datasets.items() if len(record.classes) == 2],
    )
    study = _as_measured(_as_split(study, manifest.datasets), manifest)
    return replace(study, name=manifest.name)


def _as_measured(study: Study, manifest: Manifest) -> Study:
    """The study with what the run's config says of its measures."""
    settings = {key: manifest.config[key] for key in Convention._fields if key in manifest.config}
    own = [label for label in study.algorithms if label in manifest.algorithms]
    is_train, results = manifest.config.get("measure_on") == "train", dict(study.results)
    for (metric, label, dataset), score in study.results.items():
        if label in own:
            results[metric, label, dataset] = replace(
                score,
                on_training=is_train and metric not in OF_THE_FIT and not metric.startswith(TRAIN),
                basis=_basis(manifest, metric.removeprefix(TRAIN), dataset),
            )
    return replace(
        study.declaring(_declared(manifest)),
        results=results,
        conventions=dict.fromkeys(own, Convention(**settings)),
    )


def _basis(manifest: Manifest, metric: str, dataset: str) -> dict[str, object]:
    """Those facts of a run that change this measure on this data set."""
    basis: dict[str, object] = {}
    if metric in MEASURES and MEASURES[metric].needs_rules:
        if metric not in OF_THE_FIT:
            basis["rule_cover"] = manifest.config["rule_cover"]
        if metric not in ("CONDITIONS", "OVERLAP"):
            basis["count_default_rule"] = manifest.config.get("count_default_rule", True)
    if own := manifest.measures.get(metric):
        basis["the measure's function"] = own.source
    if record := manifest.datasets.get(dataset):
        basis["data"] = record.fingerprint  # which covers weights and groups
        if own or metric in OF_ONE_CLASS or (metric == "KS" and len(record.classes) > 2):
            basis["positive"] = record.positive
    return basis


def _declared(manifest: Manifest) -> dict[str, Declared]:
    return {
        name: Declared(own.source, Measure(name, own.title, None, own.digits, own.higher_is_better))
        for name, own in manifest.measures.items()
    }


def _as_split(study: Study, records: Mapping[str, DatasetRecord], otherwise: str = "") -> Study:
    """The study with what `records` know of its splits."""
    results = dict(study.results)
    for place, result in study.results.items():
        if (record := records.get(place[2])) and record.roles and (split := record.split):
            results[place] = replace(
                result,
                test_train_ratio=split.test_train_ratio,
                how_split=split.description,
                no_fold_test=split.no_fold_test,
            )
        elif not record and result.test_train_ratio:
            results[place] = replace(result, how_split=otherwise)
    return replace(study, results=results)


def _manifest_beside(path: Path) -> Manifest | None:
    """A run.json describes only the folds.csv of its own folder."""
    with suppress(OSError, InputError):
        if path.name == "folds.csv":
            return Manifest.read(path.with_name("run.json"))
    return None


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
            study = _folder(path, same_folds)
            runs.append(name)
        else:
            scores = read_scores(path, table, None if is_published else options)
            scores = _in_percent(scores, path, manifest := _manifest_beside(path))
            tables.update(map(key, scores.get("table", ())))
            known = [dataset for study in studies.values() for dataset in study.datasets]
            scores["dataset"] = known_spellings(scores["dataset"], known)
            # A file does not say which rows its folds held, so they pair only with its own.
            splits = dict.fromkeys(scores["dataset"], "" if same_folds else UNVOUCHED + source)
            study = Study.of(scores, splits=splits)
            study = _as_split(study, manifest.datasets if manifest else {}, _ASSUMED)
            if manifest:
                study = _as_measured(study, manifest)
                runs.append(name)
        if is_published or len(sources) > 1:
            origin = f"the published figures ({source})" if is_published else name
            study = replace(study, origins=dict.fromkeys(study.algorithms, origin))
        if is_published:
            study = replace(study, published=study.algorithms)
        if path.resolve().is_relative_to((DATASETS / "published").resolve()):
            printed.append(name)
        studies[name] = replace(study, name=study.name or path.stem)
    if table is not None and (absent := table_keys(table) - tables):
        raise InputError(f"--table: no source has {listing(sorted(absent))} in a table column")
    return combined(studies, runs, apart=printed)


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


def _folder(path: Path, same_folds: bool) -> Study:
    if not ((path / "folds.csv").is_file() and (path / "run.json").is_file()):
        raise InputError(
            f"{path} lacks folds.csv or run.json. "
            "Give a folder that `rulelab run` finished, or the path of a scores CSV"
        )
    manifest = Manifest.read(path / "run.json")
    study = run_study(manifest, _in_percent(read_scores(path / "folds.csv"), path, manifest))
    # run.json vouches only for the folds of its own algorithms, not for rows added since.
    unknown_split = "" if same_folds else f"{UNVOUCHED}{path}"
    results = {
        place: result if place[1] in manifest.algorithms else replace(result, split=unknown_split)
        for place, result in study.results.items()
    }
    return replace(study, results=results)


def _in_percent(scores: pd.DataFrame, path: Path, manifest: Manifest | None) -> pd.DataFrame:
    """With the fractions that other programs give as percentages. A run's own scores are those."""
    theirs = scores[~scores["algorithm"].isin(manifest.algorithms if manifest else ())]
    for name, own in theirs.groupby("metric"):
        # An accuracy of 1% is unheard of, but one algorithm's F1 may well be as low.
        is_high = str(name).removeprefix(TRAIN) in ("ACC", "BACC", "AUC")
        sizes = own["value"].abs()
        highest = sizes.groupby(own["algorithm" if is_high else "metric"]).transform("max")
        rows = own.index[highest.between(0, 1, inclusive="right")]
        if measure_named(str(name)).percent and len(rows):
            scores.loc[rows, scores.columns.intersection(["value", "sd"])] *= 100
            labels = listing(own["algorithm"][rows].unique())
            warn(f"{path}: {name} is never above 1 for {labels}, so it is multiplied by 100")
    return scores
