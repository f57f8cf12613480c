"""One look for every figure, and files that are the same bytes on every run."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from rulelab.errors import unknown
from rulelab.output import writing
from rulelab.text.markup import COLOURS

INK = "#222222"

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # labels are the user's text, dollar signs and all
    "svg.hashsalt": "rulelab",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "legend.frameon": False,
    "savefig.dpi": 200,
    "savefig.bbox": "tight",
}
_SMALL: dict[Any, Any] = {  # for a figure that is printed at its own size, in one column
    "font.size": 8,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.fontsize": 7.5,
    "legend.handlelength": 2.8,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.1,
    "legend.labelspacing": 0.3,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0.2,
}
_METADATA: dict[str, dict[str, str | None]] = {
    "svg": {"Creator": "rulelab", "Date": None},
    "png": {"Software": "rulelab"},
    "pdf": {"Creator": "rulelab", "CreationDate": None},
}
FORMATS = tuple(_METADATA)


@contextmanager
def drawing(width: float, height: float, small: bool = False) -> Iterator[Figure]:
    """A figure of that many inches. Draw inside the block, where the shared style holds."""
    with style.context(["default", _STYLE, _SMALL if small else {}]):
        yield Figure(figsize=(width, height))


def figure_bytes(figure: Figure, format: str) -> bytes:
    """The figure as a file in one of `FORMATS`."""
    if format not in FORMATS:
        raise unknown("picture format", format, FORMATS)
    out = io.BytesIO()
    with style.context(["default", _STYLE]):
        figure.savefig(out, format=format, metadata=_METADATA[format])
    return out.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    """Write it in the format that the suffix names."""
    picture = figure_bytes(figure, path.suffix[1:].lower())
    with writing(path, "a diagram") as file:
        file.write(picture)
