"""Fills in a template. Whatever goes in is escaped, and the page has no script."""

from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from rulelab import __version__
from rulelab.comparison.labels import parsed
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.data.values.options import counted
from rulelab.reports.html.rules import overlap_table
from rulelab.rules.card_html import totals_grid, totals_title
from rulelab.text.controls import harmless
from rulelab.text.markup import html_table, joined, small_print, tag
from rulelab.text.tables import percent


def _label(text: str) -> str:
    """On a phone, each setting of an algorithm's label has its own line."""
    label = parsed(text)
    if not label.settings or str(label) != text:
        return text
    settings = ("[" + ",\0".join(label.pairs()) + "]").split("\0")
    return joined([label.name, *(tag("span", each, kind="setting") for each in settings)])


_TEMPLATES = Environment(
    loader=PackageLoader("rulelab.reports.html"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(percent=percent, counted=counted, thousands="{:,}".format)
_TEMPLATES.filters.update(table=partial(html_table, name=_label), small_print=small_print)
_TEMPLATES.globals.update(overlap_table=overlap_table, totals_grid=totals_grid)
_TEMPLATES.globals.update(totals_title=totals_title)


def page(template: str, **content: object) -> str:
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
