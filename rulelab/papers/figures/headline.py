"""The summary's one picture: published beside measured, for each paper."""

from matplotlib.axes import Axes

from rulelab.papers.evidence import Evidence, Sides, average, means
from rulelab.papers.pages import beside
from rulelab.papers.pages.blocks import GREY, Files, named, panels, picture, rounded
from rulelab.papers.pages.prie import AT_ZERO
from rulelab.papers.parts import PAPER_LEARNERS


def headline(evidence: Evidence, files: Files) -> str:
    """Add the picture, and give the Markdown that shows it."""
    with panels(files, "summary", 1, 3, 3.3) as (sizes, unusualness, areas):
        _bars(sizes, evidence.sides["uci"], "SIZE", "Number of rules")
        _bars(unusualness, evidence.sides["uci"], "WRACC", "Unusualness of a rule (WRAcc)")
        unusualness.set_yticklabels([])
        sizes.legend(loc="upper right")
        _areas(areas, evidence.sides["III"])
    return picture("summary", "Published and measured figures of both papers")


def _bars(axes: Axes, sides: Sides, metric: str, title: str) -> None:
    names, labels = beside.shared(sides, metric), [*PAPER_LEARNERS]
    labels.insert(1, "apriori-sd-closest")
    for side, study, shift, colour in [
        ("published", sides.published, -0.2, GREY),
        ("measured", sides.measured, 0.2, "C0"),
    ]:
        found = {at: average(study, metric, label, names) for at, label in enumerate(labels)}
        known = {at + shift: mean for at, mean in found.items() if mean is not None}
        bars = axes.barh(list(known), list(known.values()), 0.38, color=colour, label=side)
        axes.bar_label(bars, [rounded(metric, mean) for mean in known.values()], padding=2)
    ticks = [named(label).replace(" closest", ",\nclosest reading") for label in labels]
    axes.set_yticks(range(len(labels)), ticks)
    axes.set(title=title, xticks=[], ylim=(len(labels) - 0.4, -0.6), xmargin=0.2)
    axes.spines["bottom"].set_visible(False)


def _areas(axes: Axes, sides: Sides) -> None:
    theirs = means(sides.published, "AUC", "prie")
    for label, text, style in [("prie", "0.5", "C0o"), (AT_ZERO, "0", "C1^")]:
        ours = means(sides.measured, "AUC", label)
        x, y = [theirs[name] for name in ours], list(ours.values())
        axes.plot(x, y, style, markersize=5, fillstyle="none", label=f"optimism {text}")
    limits = min(*axes.get_xlim(), *axes.get_ylim()), 102
    axes.plot(limits, limits, color=GREY, linewidth=0.6, zorder=0)
    axes.set(title="PRIE's AUC on each data set of Table III", xlim=limits, ylim=limits)
    axes.set(xlabel="published", ylabel="measured")
    axes.legend(loc="upper left")
