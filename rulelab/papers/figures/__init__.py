"""The report's pictures, and what they have in common."""

from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.axes import Axes

from rulelab.papers.blocks import Files
from rulelab.reports.figures import drawing, figure_bytes

GREY = "#999999"
_PAGE_INCHES = 6.5  # of text on A4 or Letter, so that print does not shrink the letters


def picture(name: str, description: str) -> str:
    return f"![{description}](figures/{name}.svg)"


@contextmanager
def panels(files: Files, name: str, rows: int, columns: int) -> Iterator[list[Axes]]:
    """A list of square axes to draw on, which then go into `files` as the picture `name`."""
    with drawing(_PAGE_INCHES, rows * (_PAGE_INCHES / columns + 0.1), small=True) as sheet:
        sheet.set_layout_engine("constrained", hspace=0.06)
        yield list(sheet.subplots(rows, columns, squeeze=False, subplot_kw={"box_aspect": 1}).flat)
        for axes in sheet.axes:
            axes.title.set_fontsize(8.5)
        files[f"figures/{name}.svg"] = figure_bytes(sheet, "svg")


def roc_space(axes: Axes, title: str) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6, zorder=0)
    limits = (-0.02, 1.02)
    axes.set(title=title, xlabel="FP rate", ylabel="TP rate", xlim=limits, ylim=limits)
