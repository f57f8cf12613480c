"""What the report's pages and pictures have in common."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib.axes import Axes

from rulelab.papers.evidence import measure_of
from rulelab.reports.figures import drawing, figure_bytes
from rulelab.text.tables import Shown, TextTable, number, render

Files = dict[str, str | bytes]
Block = str | TextTable

GREY = "#999999"
_NAMES = {
    "subgroup-miner": "SubgroupMiner",
    "svm-rules": "SVM rules",
    "prie-closest": "PRIE closest",
    "prie[optimism=0]": "PRIE optimism 0",
    "apriori-sd-closest": "APRIORI-SD closest",
    "apriori-sd[weighting=positives]": "positives",
    "apriori-sd[weighting=negatives]": "negatives",
    "footnote-4": "footnote 4",
    **{scheme: scheme for scheme in ("all", "positives", "negatives")},
    "PRECISION": "precision",
    "DISTANCE": "TPr − FPr",
    "BELOW": "below hull",
}


def named(label: object) -> str:
    """An algorithm or a measure as the papers write it."""
    return _NAMES.get(str(label), str(label).upper())


def figure(metric: str, value: float | None) -> Shown | None:
    return number(value, measure_of(metric).digits)


def rounded(metric: str, value: float | None) -> str:
    """For a sentence, where one decimal of a percentage is enough."""
    digits = 0 if metric == "BELOW" else measure_of(metric).digits
    return "not run" if value is None else f"{value:z.{1 if digits == 2 else digits}f}"


def p_text(p: float) -> str:
    return "p below 0.001" if p < 0.001 else f"p = {p:.3f}"


def markdown(*blocks: Block) -> str:
    """Text is taken as Markdown; what is in a table stays text."""
    texts = (b if isinstance(b, str) else _readable(render(b, "markdown")) for b in blocks)
    return "\n\n".join(text.strip() for text in texts if text) + "\n"


def _readable(table: str) -> str:
    """For those who read the file as it is: a less-than sign that can open no tag is itself."""

    def cell(found: re.Match[str]) -> str:
        return re.sub(r"&lt;(?=(=|[\d.]*)( |$))", "<", found[0]).ljust(len(found[0]))

    return "\n".join(re.sub(r"[^|]+", cell, line).rstrip() for line in table.split("\n"))


def page(title: str, *blocks: Block) -> str:
    return markdown(f"# {title}", "[Back to the summary](README.md)", *blocks)


def picture(name: str, description: str) -> str:
    return f"![{description}](figures/{name}.svg)"


@contextmanager
def panels(files: Files, name: str, rows: int, columns: int, inches: float) -> Iterator[Any]:
    """A list of square axes to draw on, which then go into `files` as the picture `name`."""
    with drawing(columns * inches, rows * inches) as sheet:
        sheet.set_layout_engine("constrained", hspace=0.1)
        yield list(sheet.subplots(rows, columns, squeeze=False, subplot_kw={"box_aspect": 1}).flat)
        files[f"figures/{name}.svg"] = figure_bytes(sheet, "svg")


def roc_space(axes: Axes, title: str) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6, zorder=0)
    limits = (-0.02, 1.02)
    axes.set(title=title, xlabel="FP rate", ylabel="TP rate", xlim=limits, ylim=limits)
