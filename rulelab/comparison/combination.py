"""Several sources' studies as one: which of their algorithms are the same, and which are not."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from rulelab.comparison.study import DeclaredMeasure, Score, ScoreKey, Study
from rulelab.errors import InputError, listing, warn
from rulelab.sequences import distinct, grouped


def combined(
    studies: Mapping[str, Study], runs: Collection[str] = (), apart: Collection[str] = ()
) -> Study:
    """One study, with the first one's settings. A shared label becomes `source:label`.

    But sources that give other measures each for a label speak of one algorithm, unless two of
    them are `runs`, which each fitted their own. A source that is `apart` merges with none.
    """
    hosts = _hosts(studies, runs, apart)
    uses = Counter(label for (source, label), host in hosts.items() if source == host)
    names = {
        (source, label): f"{host}:{label}" if uses[label] > 1 else label
        for (source, label), host in hosts.items()
    }
    parts = {
        source: _relabelled(study, {label: names[source, label] for label in study.algorithms})
        for source, study in studies.items()
    }
    hosts_first = sorted(hosts, key=lambda key: hosts[key] != key[0])
    sources = grouped((names[source, label], source) for source, label in hosts_first)
    results, added = _results(parts, sources)
    every = list(parts.values())
    datasets = distinct(*(part.datasets for part in every))
    failed = {pair for part in every for pair in part.failed}
    return replace(
        every[0],
        results={key: score for key, score in results.items() if (key[2], key[1]) not in failed},
        measures=list({m.name: m for part in every for m in part.measures}.values()),
        algorithms=distinct(*(part.algorithms for part in every)),
        datasets=datasets,
        failed=failed,
        not_run=[d for d in distinct(*(part.not_run for part in every)) if d not in datasets],
        two_class={name for part in every for name in part.two_class},
        twin_sets={name: own for part in every[::-1] for name, own in part.twin_sets.items()},
        origins={a: parts[s[0]].origin(a)._replace(sources=s) for a, s in sources.items()},
        added=added,
        name="+".join(part.name for part in every),
    ).declaring(_declared(parts))


def _hosts(
    studies: Mapping[str, Study], runs: Collection[str], apart: Collection[str]
) -> dict[tuple[str, str], str]:
    """For each source and label, the source whose algorithm it is."""
    hosts = {(source, a): source for source, study in studies.items() for a in study.algorithms}
    given: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for source, label in hosts:
        if source not in apart:
            study = studies[source]
            given[label][source] = [m.name for m in study.measures if study.means(m, label)]
    for label, measures in given.items():
        fitted = [source for source in measures if source in runs]
        uses = Counter(name for own in measures.values() for name in own)
        if len(fitted) < 2 and all(count == 1 for count in uses.values()):
            hosts |= {(source, label): [*fitted, *measures][0] for source in measures}
    return hosts


def _results(
    parts: Mapping[str, Study], sources: Mapping[str, list[str]]
) -> tuple[dict[ScoreKey, Score], dict[tuple[str, str], str]]:
    """All scores, and the source of each measure that was added to another source's algorithm."""
    results: dict[ScoreKey, Score] = {}
    guests = []
    for source, part in parts.items():
        for key, score in part.results.items():
            if sources[key[1]][0] == source:
                results[key] = score
            else:
                guests.append((source, key, score))
    hosts = {key[1:]: score for key, score in results.items()}
    added, unlike = {}, defaultdict(set)
    for source, key, score in guests:
        if score.mean is not None:
            added[key[:2]] = source
        if score.mean is not None or key not in results:
            results[key] = _split_like(score, host := hosts.get(key[1:]))
            if host and host.folds and not score.folds.keys() <= host.folds.keys():
                unlike[source].add(key[1])
    for source, labels in unlike.items():
        warn(
            f"{source} adds a measure to {listing(sorted(labels))}, but numbers other folds. "
            "If it is from another experiment, give it other labels"
        )
    return results, added


def _split_like(score: Score, host: Score | None) -> Score:
    """With the host's fold numbers, a score is tested as warily. It pairs with no more folds."""
    if not (host and host.folds and score.folds.keys() <= host.folds.keys()) or score.no_fold_test:
        return score
    return replace(
        score,
        test_train_ratio=max(score.test_train_ratio or 0, host.test_train_ratio or 0) or None,
        how_split=host.how_split if score.folds else "",
        no_fold_test=host.no_fold_test,
    )


def _declared(parts: Mapping[str, Study]) -> dict[str, DeclaredMeasure]:
    declared: dict[str, DeclaredMeasure] = {}
    for source, part in parts.items():
        for name, own in part.declared.items():
            first = declared.setdefault(name, own)
            if own.measure.higher_is_better != first.measure.higher_is_better:
                raise InputError(
                    f"{source} and an earlier source disagree on whether a higher {name} is "
                    "better. Mend or rename one of the functions, and repeat its run, "
                    "which refits nothing"
                )
    return declared


def _relabelled(study: Study, labels: Mapping[str, str]) -> Study:
    return replace(
        study,
        results={
            (measure, labels[algorithm], dataset): replace(
                result, marked_against=tuple(labels[a] for a in result.marked_against)
            )
            for (measure, algorithm, dataset), result in study.results.items()
        },
        algorithms=list(labels.values()),
        baseline=labels[study.baseline],
        origins={labels[algorithm]: origin for algorithm, origin in study.origins.items()},
        failed={(dataset, labels[algorithm]) for dataset, algorithm in study.failed},
    )
