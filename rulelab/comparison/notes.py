"""The small print under a comparison: which tests were used, and what was left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product

from rulelab.comparison.pairs import PairedResult
from rulelab.comparison.significance import DATASET_TESTS, FOLD_TESTS, least_wilcoxon_p
from rulelab.comparison.study import Study, follows_measure_on
from rulelab.data.values.options import counted
from rulelab.errors import listing
from rulelab.evaluation.measures import Measure
from rulelab.sequences import distinct, grouped
from rulelab.statistics.holm import holm

TWINS_ONCE = " (twins count once)"  # after a number of data sets, where a note has no room


def heading(measure: Measure) -> str:
    return f"{measure.name}: {measure.title}{measure.title and ', '}{measure.better} is better"


count = partial(counted, noun="data set")


def dataset_test_note(study: Study, comparisons: Sequence[PairedResult]) -> list[str]:
    sizes = sorted({len(c.samples) for c in comparisons if c.p is not None})
    if not any(c.record for c in comparisons):
        return []
    if not sizes:
        return ["p is empty: a test across data sets needs at least two of them."]
    span = f"{sizes[0]} to " * (len(sizes) > 1) + count(sizes[-1])
    note = f"p: two-sided {DATASET_TESTS[study.dataset_test]} over the means of {span}"
    if study.holm:
        note += ", with Holm's correction within each measure"
    elif study.is_by_wilcoxon:  # unlike its default
        note += ", uncorrected"
    return [f"{note}.", *_too_few_notes(study, comparisons), *_other_test_notes(study)]


def _too_few_notes(study: Study, comparisons: Sequence[PairedResult]) -> Iterator[str]:
    """Where not even a win on every data set would be significant by Wilcoxon's test."""
    tested = [c for c in comparisons if c.p is not None]
    hopeless, needed = [], 2
    for family in grouped((c.measure, c) for c in tested if study.is_by_wilcoxon).values():
        least = [least_wilcoxon_p(len(c.samples)) for c in family]
        floors = holm(least) if study.holm else least
        if own := [(c, p) for c, p in zip(family, floors, strict=True) if p and p >= study.alpha]:
            hopeless += own
            while least_wilcoxon_p(needed) * (len(family) if study.holm else 1) >= study.alpha:
                needed += 1
    if not hopeless:
        return
    most = max(len(c.samples) for c, _ in hopeless)
    where = ""
    if len(hopeless) < len(tested):
        where = f" in {listing(distinct(c.measure.name for c, _ in hopeless))}"
        where += f" on {count(most)} or fewer"
    yield (
        f"Too few data sets: p{where} cannot fall below {min(p for _, p in hopeless):.3g}, "
        "whatever the scores, so it is no sign that the algorithms are alike. "
        f"It takes {needed} data sets to pass {study.alpha:g}."
    )


def _other_test_notes(study: Study) -> Iterator[str]:
    origins = (study.origin(label) for label in study.algorithms)
    owners = grouped((o.dataset_test, o.sources[0]) for o in origins if o.sources)
    if len(distinct(*owners.values())) > 1:
        for test in (test for test in owners if test not in (None, study.dataset_test)):
            yield f"For the test of {listing(distinct(owners[test]))}, pass --test {test}."


def twin_notes(study: Study, *datasets: Iterable[str]) -> list[str]:
    """How the twins within any of these lists of data sets are counted."""
    paired = {name for own in datasets for s in study.with_twins(own) if s[1:] for name in s}
    named = "; ".join(" and ".join(names) for names in study.with_twins(sorted(paired)))
    if not named:
        return []
    if study.twins == "apart":
        return [f"Twins count apart, although they hold the same rows: {named}."]
    return [f"Twins hold the same rows, so they count once, by their average: {named}."]


def unit_notes(study: Study, measures: Sequence[Measure], tested: bool = True) -> list[str]:
    """How measures in the target's units are taken across data sets."""
    names = [
        m.name
        for m in measures
        if m.has_units and any(len(study.means(m, label)) > 1 for label in study.algorithms)
    ]
    note = (
        f"{listing(names)}: in each data set's own units, so means across data sets are geometric"
    )
    tests = ", and p tests relative differences (each over the mean of its pair)"
    return [f"{note}{tests * tested}."] if names else []


def mark_notes(study: Study, comparisons: Sequence[PairedResult], subject: str) -> list[str]:
    """Where the significant wins and losses come from, and where none could be found."""
    tested = f"by the two-sided {FOLD_TESTS[study.fold_test]} over folds at {study.alpha:g}"
    marked = (study.results[c.measure.name, c.algorithm, d] for c in comparisons for d in c.marks)
    origins = {tested if score.folds else "as marked in the source" for score in marked}
    notes = [f"{subject} on a data set, {' or '.join(sorted(origins))}."] if origins else []
    if origins and any(len(c.samples) < len(c.datasets) for c in comparisons if c.marks):
        notes.append("Twins are one significant win or loss if all of them are.")
    refused = ((why, (d, c.algorithm)) for c in comparisons for d, why in c.refusals.items())
    return notes + refusal_notes(study, refused)


def refusal_notes(study: Study, refused: Iterable[tuple[str, tuple[str, str]]]) -> list[str]:
    """Each of `refused` is a reason, with its data set and algorithm."""
    groups = grouped(refused).items()
    return [f"No test over folds for {places(study, where)}: {why}." for why, where in groups]


def data_notes(study: Study, measures: Sequence[Measure]) -> list[str]:
    """Where the scores come from, and what their means leave out."""
    origins = grouped((study.origin(label).description, label) for label in study.algorithms)
    notes = [f"From {origin}: {listing(labels)}." for origin, labels in origins.items() if origin]
    notes += source_notes(study, measures)
    notes += _split_notes(study)
    if failed := places(study, study.failed):
        notes.append(f"Failed, and left out of every average and test: {failed}.")
    if study.not_run:
        notes.append(f"Not run: {listing(study.not_run)}.")
    if short := places(study, _short_of_folds(study, measures)):
        notes.append(f"Fewer folds than others, as a lost row or a misspelt label leaves: {short}.")
    ran = [a for a in study.algorithms if any((d, a) not in study.failed for d in study.datasets)]
    for measure in measures:
        measured = study.measured(measure)
        if measured and study.baseline not in measured:
            notes.append(f"{measure.name} is not compared: the baseline has no value for it.")
        if lacking := [label for label in ran if label not in measured]:
            notes.append(f"{measure.name} has no value for {listing(lacking)}.")
        undefined = [
            (dataset, label)
            for label in measured
            for dataset in study.datasets
            if (result := study.results.get((measure.name, label, dataset)))
            and (result.mean is None or result.defined_folds < len(result.folds))
        ]
        if undefined:
            where = places(study, undefined)
            notes.append(f"Undefined values of {measure.name} are left out of the means: {where}.")
    return notes


def source_notes(study: Study, measures: Sequence[Measure]) -> list[str]:
    """What may make scores of one name unlike."""
    kinds = added_notes, training_notes, _convention_notes, _unlike_notes
    return [note for kind in kinds for note in kind(study, measures)]


def training_notes(study: Study, measures: Sequence[Measure]) -> Iterator[str]:
    """`measure_on: train` keeps the plain names, so nothing else tells these from test scores."""
    scores = [
        (label, study.results[m.name, label, name])
        for m in measures
        if follows_measure_on(m.name)
        for label in study.measured(m)
        for name in study.means(m, label)
    ]
    if labels := dict.fromkeys(label for label, score in scores if score.on_training):
        whose = f" of {listing(labels)}" * any(label not in labels for label, _ in scores)
        yield f"The scores{whose} are on the training rows (measure_on: train)."


def _unlike_notes(study: Study, measures: Sequence[Measure]) -> Iterator[str]:
    names = defaultdict(list)
    for measure in measures:
        aspects = ((study.unlike(measure, d, study.algorithms), d) for d in study.datasets)
        for what, own in grouped((" and ".join(each), d) for each, d in aspects if each).items():
            where = f" on {listing(own)}" * (len(own) < len(study.datasets))
            names[what, where].append(measure.name)
    for (what, where), own in names.items():
        yield f"No test or win across sources that differ in {what}: {listing(own)}{where}."


def added_notes(study: Study, measures: Sequence[Measure]) -> Iterator[str]:
    for measure in measures:
        added = grouped((study.added.get((measure.name, a)), a) for a in study.algorithms)
        for source in filter(None, added):
            yield f"{measure.name} of {listing(added[source])} is from {source}."


def _split_notes(study: Study) -> Iterator[str]:
    """How data sets were split; and for which algorithms, where the sources disagree."""
    splits = defaultdict(set)
    for (_, label, name), own in study.results.items():
        if own.folds and name in study.datasets and label in study.algorithms:
            splits[own.how_split].add((name, label))
    for how in filter(None, splits):
        names = {name for name, _ in splits[how]}
        others = {name for other in splits.keys() - {how} for name, _ in splits[other]}
        yield f"{places(study, splits[how]) if names & others else listing(sorted(names))}: {how}."


def _convention_notes(study: Study, measures: Sequence[Measure]) -> list[str]:
    """How rules were counted, as that can reverse a ranking."""
    affected = [m for m in measures if m.name in ("COV", "SUP", "SIG", "WRACC")]
    measured = dict.fromkeys(label for m in affected for label in study.measured(m))
    users = grouped((own, a) for a in measured if (own := study.origin(a).convention))
    where = f"In {listing(m.name for m in affected)}"
    return [
        f"{where}{f' of {listing(labels)}' * (len(labels) < len(measured))}, {own.describe()}."
        for own, labels in users.items()
    ]


def _short_of_folds(study: Study, measures: Sequence[Measure]) -> Iterator[tuple[str, str]]:
    """The (data set, algorithm) pairs with fewer folds than another from the same source."""
    for measure, dataset in product(measures, study.datasets):
        sizes: dict[str, dict[str, int]] = defaultdict(dict)
        for label in study.algorithms:
            if (result := study.results.get((measure.name, label, dataset))) and result.folds:
                source = study.added.get((measure.name, label)) or study.origin(label).description
                sizes[source][label] = len(result.folds)
        for own in sizes.values():
            most = max(own.values())
            yield from ((dataset, label) for label, size in own.items() if size < most)


def places(study: Study, pairs: Iterable[tuple[str, str]]) -> str:
    """As "a, b on iris; c on wine", joining algorithms that have the same data sets."""
    chosen = set(pairs)
    where = ((tuple(d for d in study.datasets if (d, a) in chosen), a) for a in study.algorithms)
    groups = grouped((datasets, label) for datasets, label in where if datasets)
    return "; ".join(
        f"{listing(labels)} on {listing(datasets) if len(datasets) < 9 else count(len(datasets))}"
        for datasets, labels in groups.items()
    )
