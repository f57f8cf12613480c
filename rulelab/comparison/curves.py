"""A measure against size, a grid's parameter or a config's axis: the points and their lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulelab.comparison import notes
from rulelab.comparison.labels import AlgorithmLabel, as_number, parsed
from rulelab.comparison.margins import margins
from rulelab.comparison.study import Study, mean_and_sd, name_of
from rulelab.errors import InputError, listing, unknown
from rulelab.evaluation.measures import MEASURES, Measure
from rulelab.sequences import distinct, grouped


class ConfigAxis(NamedTuple):
    title: str
    untouched: float  # its value for a label that does not name it
    unit: str


# These change the problem and not the learner, so a line never runs across them unasked.
AXES = {
    "label_noise": ConfigAxis("label noise", 0, "share of training labels"),
    "train_size": ConfigAxis("training size", 1, "share of training rows"),
}

Against = Measure | str  # or the name of a setting in the labels


class CurvePoint(NamedTuple):
    """One algorithm's mean, give or take `margin`. Without an `x`, it is a level line."""

    algorithm: str
    x: float | None
    mean: float
    margin: float | None


class CurveLine(NamedTuple):
    name: str
    learner: str
    points: list[CurvePoint]  # from left to right

    @property
    def is_level(self) -> bool:
        return self.points[0].x is None


@dataclass(frozen=True)
class ScoreCurve:
    """`panels` has the lines for each setting of the config's other axes, under its title."""

    measure: Measure
    against: Against
    panels: dict[str, list[CurveLine]]
    datasets: list[str]
    size: int  # how many they count as
    caption: list[str]  # what a reader of the figure alone must know
    notes: list[str]  # the rest of the small print
    key: str

    @property
    def lines(self) -> list[CurveLine]:
        return [line for lines in self.panels.values() for line in lines]


def against_named(study: Study, name: str) -> Against:
    """What `--against` means. A setting spelt exactly comes first: TRAIN_SIZE is a measure too."""
    pairs = [pair for label in study.algorithms for pair in parsed(label).settings.items()]
    settings = distinct(setting for setting, value in pairs if as_number(value) is not None)
    known, spelt = [*(m.name for m in study.measures), *settings], name.lower().replace("-", "_")
    if name in settings:
        return name
    if spelt not in AXES and (measure := study.measure_called(name)):
        return measure
    if name.upper() in MEASURES:
        raise InputError(
            f"the scores have no {name.upper()} to draw against. Add it to the config's metrics "
            "and run again, which refits nothing; or give it in a scores file; or choose "
            f"another with --against: {listing(known)}"
        )
    if matches := [setting for setting in settings if setting.lower() == spelt]:
        return matches[0]
    if spelt in AXES:
        raise InputError(f"no label has a {spelt}. List its values in the config, as `{spelt}:`")
    if name in dict(pairs):
        raise InputError(f"--against needs numbers, and the values of {name} are not")
    raise unknown("--against", name, known)


def curve(study: Study, measure: Measure, against: Against) -> ScoreCurve:
    """Each mean is over the same data sets: those on which all that is drawn has its values."""
    labels = _labels(study, [label for label in study.algorithms if study.means(measure, label)])
    datasets = _shared(study, measure, against, list(labels))
    xs = {label: _x(study, against, label, datasets) for label in labels}
    if all(x is None for x in xs.values()):
        raise InputError(
            f"no algorithm with {measure.name} has a value of {name_of(against)}, so there is "
            "nothing to draw it against. Choose another with --against"
        )
    means = {label: study.average(measure, label, datasets) or 0.0 for label in labels}
    other_axes = [axis for axis in AXES if axis != against]
    plain = {label: own.without(*other_axes) for label, own in labels.items()}
    joined = _joined(plain, xs, against)
    names = _line_names(plain, joined)
    panels, said = {}, []
    for title, members in _panels(labels, other_axes).items():
        widths, meaning = margins(study, measure, members, datasets)
        said += meaning
        points = [CurvePoint(a, xs[a], means[a], widths[a]) for a in members]
        panels[title] = _lines(points, names, plain)
    measures = [measure, against] if isinstance(against, Measure) else [measure]
    caption = [_scope(study, datasets), *notes.training_notes(study, measures), *distinct(said)]
    caption += notes.unit_notes(study, measures, tested=False) if datasets[1:] else []
    caption += _cautions(study, measure, against, xs)
    small_print = _left_out(study, measures, datasets) + notes.twin_notes(study, datasets)
    along = distinct(f"{plain[a].name} along {setting}" for a, setting in joined.items() if setting)
    if isinstance(against, Measure) and along:
        small_print.append(f"Joined in order of {against.name}: {listing(along)}.")
    small_print += notes.data_notes(study, [measure]) + notes.source_notes(study, measures[1:])
    small_print = [note for note in dict.fromkeys(small_print) if note not in caption]
    key = study.key("curve", measure.name, name_of(against))
    size = study.size(datasets)
    return ScoreCurve(measure, against, panels, datasets, size, caption, small_print, key)


def curves(study: Study, against: Against) -> list[ScoreCurve]:
    """One for each of the study's measures."""
    measures = [m for m in study.measures if m.name != name_of(against)]
    if not measures:
        raise InputError(
            f"a curve needs a measure to set against {name_of(against)}. Choose it with --metric"
        )
    measured = [measure for measure in measures if study.measured(measure)]
    return [curve(study, measure, against) for measure in measured or measures]


def _labels(study: Study, algorithms: Sequence[str]) -> dict[str, AlgorithmLabel]:
    """Once sources share one point of a grid, all of its points are named by their source."""
    bare = {label: parsed(study.bare(label)) for label in algorithms}
    disputed = {own.name for label, own in bare.items() if study.bare(label) != label}
    labels = {}
    for label, own in bare.items():
        origin = study.origin(label)
        is_named = origin.sources and (own.name in disputed or origin.is_published)
        labels[label] = own._replace(name=f"{origin.sources[0]}:{own.name}") if is_named else own
    return labels


def _shared(study: Study, measure: Measure, against: Against, labels: list[str]) -> list[str]:
    if not labels:
        raise InputError(f"no algorithm has a value of {measure.name}. Choose another --metric")
    datasets = study.comparable_datasets(measure, labels)
    if isinstance(against, Measure) and (sized := [a for a in labels if study.means(against, a)]):
        with_size = study.comparable_datasets(against, sized)
        datasets = [name for name in datasets if name in with_size]
    if not datasets:
        for each in (measure, against):
            if isinstance(each, Measure):
                study.refuse_unlike(each, labels)
        raise InputError(
            f"no data set has {measure.name} and {name_of(against)} for every algorithm, and "
            "means over different data sets do not compare. Choose some with --algorithm"
        )
    return datasets


def _x(study: Study, against: Against, label: str, datasets: Sequence[str]) -> float | None:
    if isinstance(against, Measure):
        return study.average(against, label, datasets)
    settings = parsed(label).settings
    if against in AXES and against not in settings:  # level, it would seem immune to noise
        return AXES[against].untouched
    return as_number(settings.get(against))


def _scope(study: Study, datasets: Sequence[str]) -> str:
    if len(study.datasets) == 1:
        return f"On {datasets[0]}."
    size, whole = study.size(datasets), study.size(study.datasets)
    once = notes.TWINS_ONCE * (size < len(datasets))
    if len(datasets) == len(study.datasets):
        return f"Means over the same {notes.count(size)}{once}."
    if len(datasets) == 1:
        return f"On {datasets[0]}, the only one of {len(study.datasets)} data sets that all share."
    return f"Means over the {size} of {whole} data sets that all share{once}."


def _cautions(
    study: Study, measure: Measure, against: Against, xs: Mapping[str, float | None]
) -> Iterator[str]:
    """What the picture would otherwise hide."""
    if absent := [label for label in study.algorithms if label not in xs]:
        yield f"Not drawn, for want of {measure.name}: {listing(absent)}."
    if None in xs.values():
        lacks = "was not measured" if isinstance(against, Measure) else "is not set"
        yield f"Level lines: {name_of(against)} {lacks}."
    if isinstance(against, Measure) and against.name == "SIZE":
        own = (study.origin(label).convention for label, x in xs.items() if x is not None)
        if any(convention and convention.count_default_rule for convention in own):
            yield "SIZE counts the default rule."


def _left_out(study: Study, measures: Sequence[Measure], datasets: Sequence[str]) -> list[str]:
    """Which algorithms cost all the others a data set."""
    left_out = [name for name in study.datasets if name not in datasets]
    means = [(a, study.means(m, a)) for m in measures for a in study.measured(measures[0])]
    gaps = [(name, a) for a, own in means for name in left_out if own and name not in own]
    if not gaps:
        return []
    return [
        f"Left out: {listing(left_out)}. There is no value for {notes.places(study, gaps)}; "
        "--algorithm can leave those out instead."
    ]


def _panels(labels: Mapping[str, AlgorithmLabel], axes: Sequence[str]) -> dict[str, list[str]]:
    named = [axis for axis in axes if any(axis in own.settings for own in labels.values())]

    def value(own: AlgorithmLabel, axis: str) -> str:
        text = own.settings.get(axis, str(AXES[axis].untouched))
        return text if (amount := as_number(text)) is None else f"{amount:.12g}"

    return grouped(
        (", ".join(f"{AXES[axis].title} {value(own, axis)}" for axis in named), label)
        for label, own in labels.items()
    )


def _joined(
    labels: Mapping[str, AlgorithmLabel], xs: Mapping[str, float | None], against: Against
) -> dict[str, str | None]:
    """The setting along which each algorithm is joined to others, if any."""
    if isinstance(against, str):
        return {label: None if xs[label] is None else against for label in labels}
    grids: dict[tuple, dict[str, float]] = defaultdict(dict)
    for label, own in labels.items():
        if (x := xs[label]) is not None:
            grids[own.name, frozenset(own.settings)][label] = x
    joined: dict[str, str | None] = dict.fromkeys(labels)
    for sizes in grids.values():
        joined |= dict.fromkeys(sizes, _size_setting([(labels[a], x) for a, x in sizes.items()]))
    return joined


def _size_setting(grid: Sequence[tuple[AlgorithmLabel, float]]) -> str | None:
    """Of the settings that vary, a numeric one before others; then that which moves x most."""

    def merit(setting: str) -> tuple[bool, float, int]:
        lines = grouped((frozenset(own.without(setting).pairs()), x) for own, x in grid)
        values = {own.settings[setting] for own, _ in grid}
        reach = mean_and_sd(float(np.ptp(xs)) for xs in lines.values())[0] or 0
        return any(as_number(value) is not None for value in values), reach, len(values)

    varying = [s for s in grid[0][0].settings if len({own.settings[s] for own, _ in grid}) > 1]
    return max(varying, key=merit, default=None)


def _line_names(
    labels: Mapping[str, AlgorithmLabel], joined: Mapping[str, str | None]
) -> dict[str, str]:
    """The label less the joined setting, which stays as `setting=…` where names would clash."""
    lines = {a: (str(own.without(joined[a] or "")), joined[a]) for a, own in labels.items()}
    uses = Counter(name for name, _ in set(lines.values()))
    names = {}
    for label, (name, setting) in lines.items():
        own = labels[label]
        names[label] = name
        if setting and uses[name] > 1:
            names[label] = str(AlgorithmLabel(own.name, {**own.settings, setting: "…"}))
    return names


def _lines(
    points: Sequence[CurvePoint], names: Mapping[str, str], labels: Mapping[str, AlgorithmLabel]
) -> list[CurveLine]:
    keys = ((names[p.algorithm], labels[p.algorithm].name, p.x is None) for p in points)
    lines = grouped(zip(keys, points, strict=True))
    return [
        CurveLine(name, learner, sorted(own, key=lambda point: point.x or 0))
        for (name, learner, _), own in lines.items()
    ]
