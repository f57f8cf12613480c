"""The report's pictures, and what they have in common."""

from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.axes import Axes

from rulelab.papers.blocks import Files
from rulelab.reports.figures import drawing, figure_bytes

GREY = "#999999"


def picture(name: str, description: str) -> str:
    return f"![{description}](figures/{name}.svg)"


@contextmanager
def panels(files: Files, name: str, rows: int, columns: int, inches: float) -> Iterator[list[Axes]]:
    """A list of square axes to draw on, which then go into `files` as the picture `name`."""
    with drawing(columns * inches, rows * inches) as sheet:
        sheet.set_layout_engine("constrained", hspace=0.1)
        yield list(sheet.subplots(rows, columns, squeeze=False, subplot_kw={"box_aspect": 1}).flat)
        files[f"figures/{name}.svg"] = figure_bytes(sheet, "svg")


def roc_space(axes: Axes, title: str) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6, zorder=0)
    limits = (-0.02, 1.02)
    axes.set(title=title, xlabel="FP rate", ylabel="TP rate", xlim=limits, ylim=limits)
