"""One look for every figure, and files that are the same bytes on every run."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from rulelab.errors import unknown

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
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
_METADATA: dict[str, dict[str, str | None]] = {
    "svg": {"Creator": "rulelab", "Date": None},
    "png": {"Software": "rulelab"},
    "pdf": {"Creator": "rulelab", "CreationDate": None},
}
FORMATS = tuple(_METADATA)


@contextmanager
def drawing(width: float, height: float) -> Iterator[Figure]:
    """A figure of that many inches. Draw inside the block, where the shared style holds."""
    with style.context(["default", _STYLE]):
        yield Figure(figsize=(width, height))


def figure_bytes(figure: Figure, format: str) -> bytes:
    """The figure as a file in one of `FORMATS`."""
    if format not in FORMATS:
        raise unknown("picture format", format, FORMATS)
    out = io.BytesIO()
    with style.context(["default", _STYLE]):
        figure.savefig(out, format=format, metadata=_METADATA[format])
    return out.getvalue()
