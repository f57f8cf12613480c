"""Fills in a template. Whatever goes in is escaped, and the page has no script."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rulelab import __version__
from rulelab.comparison.labels import parsed
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.data.values.options import counted
from rulelab.text.controls import harmless
from rulelab.text.shares import percent
from rulelab.text.tables import Shown, TextTable

_LETTERS = 122  # in a line of a table, on a desktop's screen or on paper


def _is_crowded(table: TextTable) -> bool:
    """Then every deviation goes beneath its mean."""
    return len(table.parts(_LETTERS)) > 1


def _page_parts(table: TextTable) -> list[TextTable]:
    return table.parts(_LETTERS, lambda text: max(map(len, text.split(" ± "))))


def _label_pieces(text: str) -> list[str]:
    label = parsed(text)
    if not label.settings or str(label) != text:
        return [text]
    settings = "[" + ",\0".join(label.pairs()) + "]"
    return [label.name, *settings.split("\0")]


def _prose_columns(table: TextTable) -> list[bool]:
    """Sentences wrap. Names and figures never do, so that a column's cells look alike."""
    return [
        any(len(text) > 30 and text.count(" ") > 3 and "[" not in text for text in column)
        for column in zip(*table.texts(), strict=True)
    ]


_TEMPLATES = Environment(
    loader=PackageLoader("rulelab.reports.html"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(percent=percent, counted=counted, thousands="{:,}".format)
_TEMPLATES.filters.update(
    page_parts=_page_parts, label_pieces=_label_pieces, prose_columns=_prose_columns
)
_TEMPLATES.tests["crowded"] = _is_crowded
_TEMPLATES.tests["best"] = lambda cell: isinstance(cell, Shown) and cell.bold


def page(template: str, **content: Any) -> str:
    filled = _TEMPLATES.get_template(f"{template}.html").render(version=__version__, **content)
    return harmless(filled)


def data_facts(task: Task[Target]) -> dict[str, str]:
    """What a reader needs to tell which data a report is about."""
    facts = {
        "Data": f"{task.name}: {counted(task.n_rows, 'row')}, "
        f"{counted(task.X.shape[1], 'column')} and the target",
        "Target": f"{task.target.name}: {task.target.describe()}",
        **{role.capitalize(): column.source for role, column in task.roles.items()},
        "Reading": "; ".join(task.notes),
        "Fingerprint": task.fingerprint,
    }
    return {name: text for name, text in facts.items() if text}
