"""Published beside measured figures: the summary's one picture, and a plot for each table."""

import numpy as np
from matplotlib.axes import Axes

from rulelab.papers.blocks import Files, named, rounded
from rulelab.papers.contradictions import Contradiction, contradictions
from rulelab.papers.evidence import Evidence, Sides
from rulelab.papers.figures import GREY, panels, picture
from rulelab.papers.parts import AT_ZERO, PAPER_LEARNERS

_MARKERS = "o^sD"
_PALE = "#cccccc"  # apart from blue in black and white too
_WORDS = {"SUP": "support", "ACC": "accuracy", "AUC": "AUC"}


def headline(evidence: Evidence, files: Files) -> str:
    """Add the picture, and give the Markdown that shows it."""
    with panels(files, "summary", 2, 2) as (sizes, unusualness, bounds, areas):
        _bars(sizes, evidence.sides["uci"], "SIZE", "Number of rules")
        _bars(unusualness, evidence.sides["uci"], "WRACC", "Unusualness of a rule (WRAcc)")
        sizes.legend(loc="upper right", handlelength=1)
        _bounds(bounds)
        _areas(areas, evidence.sides["III"])
    return picture("summary", "Published and measured figures of both papers")


def plot_beside(axes: Axes, sides: Sides, metric: str, title: str) -> None:
    """A point for each algorithm and data set, hollow where the two agree within the noise."""
    found = list(sides.pairs(metric))
    labels = sorted(sides.published.algorithms, key=lambda label: label != "prie")
    for index, label in enumerate(labels):
        own, colour = [pair for pair in found if pair.algorithm == label], f"C{index}"
        x, y = np.array([(p.published.mean, p.measured.mean) for p in own]).reshape(-1, 2).T
        faces = [colour if pair.differs else "none" for pair in own]
        style = {"marker": _MARKERS[index], "edgecolors": colour, "linewidths": 0.8}
        axes.scatter(x, y, 16, facecolors=faces, **style)  # type: ignore[arg-type]
        axes.plot([], [], _MARKERS[index], color=colour, markersize=4, label=named(label))
    if metric in ("SIZE", "SIG") and found:
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
    _diagonal(axes, title)


def boxed_legend(axes: Axes) -> None:
    """In a frame, or its markers would pass for points."""
    axes.legend(loc="upper left", handlelength=1, frameon=True, borderpad=0.4, borderaxespad=0.5)


def _diagonal(axes: Axes, title: str, top: float | None = None) -> None:
    ends = [*axes.get_xlim(), *axes.get_ylim()]
    limits = min(ends), top or max(ends)
    axes.plot(limits, limits, color=GREY, linewidth=0.6, zorder=0)
    axes.set(title=title, xlabel="published", ylabel="measured", xlim=limits, ylim=limits)


def _bars(axes: Axes, sides: Sides, metric: str, title: str) -> None:
    labels = [*PAPER_LEARNERS]
    labels.insert(1, "apriori-sd-closest")
    for side, mean_of, shift, colour in [
        ("published", sides.published_mean, -0.2, _PALE),
        ("measured", sides.measured_mean, 0.2, "C0"),
    ]:
        found = {at: mean_of(metric, label) for at, label in enumerate(labels)}
        known = {at + shift: mean for at, mean in found.items() if mean is not None}
        bars = axes.barh(list(known), list(known.values()), 0.38, color=colour, label=side)
        axes.bar_label(bars, [rounded(metric, mean) for mean in known.values()], padding=2)
    ticks = [named(label).replace(" closest", ",\nclosest") for label in labels]
    axes.set_yticks(range(len(labels)), ticks)
    axes.set(title=title, xticks=[], ylim=(len(labels) - 0.4, -0.6), xmargin=0.2)
    axes.spines["bottom"].set_visible(False)


def _bounds(axes: Axes) -> None:
    """For each data set, the published figure that is furthest above what is possible."""

    def percent(each: Contradiction) -> np.ndarray:
        return np.array([each.most, each.published]) * (100 if each.metric == "SUP" else 1)

    worst = {c.dataset: c for c in sorted(contradictions(), key=lambda c: np.ptp(percent(c)))}
    shown = sorted(worst.values(), key=lambda each: np.ptp(percent(each)))
    most, published = np.array([*map(percent, shown)]).T
    names = [f"{each.dataset}, {_WORDS[each.metric]}" for each in shown]
    axes.barh(names, published, 0.6, color=_PALE, label="published")
    excess = {"color": "none", "edgecolor": "C1", "hatch": "//////", "linewidth": 0.8}
    axes.barh(names, published - most, 0.6, most, label="impossible", **excess)  # type: ignore[arg-type]
    axes.set(title="APRIORI-SD: more than its published\nnumber of rules allows")
    axes.set(xlim=(0, 100), xlabel="per cent", ylim=(-0.6, len(shown) + 0.3))
    axes.legend(loc="upper right", ncols=2, handlelength=1)


def _areas(axes: Axes, sides: Sides) -> None:
    theirs = sides.published.means("AUC", "prie")
    for label, text, style in [("prie", "0.5", "C0o"), (AT_ZERO, "0", "C1^")]:
        ours = sides.measured.means("AUC", label)
        x, y = [theirs[name] for name in ours], list(ours.values())
        axes.plot(x, y, style, markersize=5, fillstyle="none", label=f"optimism {text}")
    _diagonal(axes, "PRIE's AUC\non each data set of Table III", top=102)
    boxed_legend(axes)
