"""Demšar's critical-difference diagram."""

from pathlib import Path

from matplotlib.figure import Figure

from rulelab.comparison.notes import TWINS_ONCE, count
from rulelab.comparison.ranking import MeanRanks, rank
from rulelab.comparison.study import Study
from rulelab.errors import InputError
from rulelab.reports.figures import INK, drawing, save_figure
from rulelab.text.markup import COLOURS

_INCHES_PER_LINE = 0.2
_CLIQUE_SPACING = 0.45  # in lines


def save_diagram(study: Study, path: Path) -> None:
    """Write the diagram of the study's one measure, in the format that the suffix names."""
    if len(study.measures) > 1:
        raise InputError("a diagram shows one measure. Choose it with --metric")
    save_figure(diagram(rank(study, study.measures[0])), path)


def diagram(ranking: MeanRanks) -> Figure:
    """Mean ranks on an axis, best on the left. A bar joins those not significantly different."""
    size, cliques, difference = len(ranking.ranks), ranking.cliques(), ranking.critical_difference
    left = (size + 1) // 2
    first_label = 1 + _CLIQUE_SPACING * len(cliques)
    top, bottom = -3, first_label + left + 0.5
    margin = 0.04 * (size - 1)
    # With few data sets the critical difference can be longer than the axis.
    end = max(size, 1 + difference)
    with drawing(max(4, 0.3 * size), _INCHES_PER_LINE * (bottom - top)) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(1 - margin, end + margin), ylim=(bottom, top))
        axes.set_axis_off()

        def line(xs: list[float], ys: list[float]) -> None:
            axes.plot(xs, ys, color=INK, linewidth=0.8, solid_capstyle="round", clip_on=False)

        line([1, size], [0, 0])
        for tick in range(1, size + 1):
            line([tick, tick], [0, -0.3])
            axes.text(tick, -0.45, str(tick), ha="center", va="bottom")
        line([1, 1, 1, *[1 + difference] * 3], [-2, -1.6, -1.8, -1.8, -2, -1.6])
        axes.text(1 + difference / 2, -2, f"CD = {difference:.2f}", ha="center", va="bottom")
        for place, (label, mean) in enumerate(ranking.ranks.items()):
            on_left = place < left
            depth = first_label + (place if on_left else size - 1 - place)
            edge = 1 - margin if on_left else size + margin
            line([mean, mean, edge], [0, depth, depth])
            text = f"{label} ({mean:.2f}) " if on_left else f" ({mean:.2f}) {label}"
            axes.text(edge, depth, text, ha="right" if on_left else "left", va="center")
        for place, clique in enumerate(cliques):
            depth, ends = 0.55 + _CLIQUE_SPACING * place, _bar(ranking, clique, margin / 4)
            axes.hlines(depth, *ends, COLOURS[0], linewidth=3, zorder=3, clip_on=False)
        over = count(ranking.size) + TWINS_ONCE * (ranking.size < len(ranking.datasets))
        caption = (
            f"Mean rank by {ranking.measure.name} on {over}; 1 is best. "
            f"Iman-Davenport p = {ranking.friedman.iman_davenport.p:.2g}.\n"
            f"A bar joins algorithms that Nemenyi's test cannot tell apart at {ranking.alpha:g}."
        )
        axes.text((1 + size) / 2, bottom - 0.3, caption, ha="center", va="top", fontsize=7.5)
    return figure


def _bar(ranking: MeanRanks, clique: list[str], overhang: float) -> tuple[float, float]:
    """Its ends, which stop short of any algorithm outside the clique."""
    low, high = ranking.ranks[clique[0]], ranking.ranks[clique[-1]]
    ranks = ranking.ranks.values()
    left = min([overhang, *((low - rank) / 3 for rank in ranks if rank < low)])
    right = min([overhang, *((rank - high) / 3 for rank in ranks if rank > high)])
    return low - left, high + right
