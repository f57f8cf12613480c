"""What the report's pages are made of: names, rounded figures and Markdown."""

import re

from rulelab.evaluation.measures import measure_named
from rulelab.text.tables import Shown, TextTable, number, render

Files = dict[str, str | bytes]
Block = str | TextTable

_NAMES = {
    "subgroup-miner": "SubgroupMiner",
    "svm-rules": "SVM rules",
    "prie-closest": "PRIE closest",
    "prie[optimism=0]": "PRIE optimism 0",
    "apriori-sd-closest": "APRIORI-SD closest",
    "footnote-4": "footnote 4",
}


def named(label: object) -> str:
    """An algorithm or a measure as the papers write it."""
    return _NAMES.get(str(label), str(label).upper())


def figure(metric: str, value: float | None) -> Shown | None:
    """For a table, with the measure's own digits."""
    return number(value, measure_named(metric).digits)


def rounded(metric: str, value: float | None) -> str:
    """For a sentence, where one decimal of a percentage is enough."""
    digits = measure_named(metric).digits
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
