"""A model as one SELECT that gives `predict`'s answers. See docs/export.md."""

import csv
from collections.abc import Iterable, Sequence

from rulelab import __version__
from rulelab.data.target import Label
from rulelab.errors import InputError
from rulelab.rules.export.cells import cells_of
from rulelab.rules.export.dialects import ROW, Dialect, dialect_named
from rulelab.rules.export.query import Query, Step
from rulelab.rules.export.sql_cells import BLANKS, SqlCell, constants, reading_steps
from rulelab.rules.model import RuleModel
from rulelab.rules.model_file import SavedModel
from rulelab.rules.rule import Rule
from rulelab.text.controls import one_line


def sql_of(
    saved: SavedModel,
    dialect: str = "sqlite",
    table: str = "data",
    prefix: str = "",
    lower_names: bool = False,
) -> str:
    """The table's columns, then `prediction` and `p_<class>`, each after `prefix`."""
    model, language = saved.model, dialect_named(dialect)
    sources = {name: name for name in model.columns}
    sources |= {name: language.imported(raw) for name, raw in saved.reading.headers.items()}
    if lower_names:
        sources = {name: source.lower() for name, source in sources.items()}
    answers = {"prediction": f"{prefix}prediction"}
    for at, label in enumerate(model.classes, start=1):
        answers[f"p_class_{at}"] = f"{prefix}p_{label}"
    _check_apart(language, [*sources.values(), ROW])
    cells = {
        name: SqlCell(cell, language, f"{ROW}.{language.identifier(sources[name])}")
        for name, cell in cells_of(saved).items()
    }

    def holds(rule: Rule) -> str:
        return " AND ".join(cells[test.column].test(test) for test in rule.conditions) or "TRUE"

    steps = [
        *reading_steps(list(cells.values())),
        *model.combination.sql(Query(language, holds)),
        _prediction(model, language),
    ]
    source = _table(table, language)
    names = {own: language.added_name(name) for own, name in answers.items()}
    chain = _chained(steps, language, source)
    tables = constants(language, list(cells.values()), source)
    used = [name + definition for name, definition in tables.items() if name in chain]
    statement = language.framed(used, chain, source, names)
    heading = "".join(f"{one_line(line)}\n" for line in _heading(saved, language))
    return language.comments_escaped(f"{heading}{statement}\n")


def _heading(saved: SavedModel, dialect: Dialect) -> list[str]:
    about = f"{saved.algorithm} model" + (f" of {saved.target}" if saved.target else "")
    classes = ", ".join(f'{at} for "{label}"' for at, label in enumerate(saved.model.classes, 1))
    guide = "-- The first steps tidy the cells. The rules are in the step rulelab_rules."
    first = f"-- Written by rulelab {__version__} for {dialect.title}: {about}."
    last = f"-- The steps number the classes: {classes}."
    return [first, guide, last] if saved.model.columns else [first, last]


def _check_apart(dialect: Dialect, names: Iterable[str]) -> None:
    seen: dict[bytes, str] = {}
    for name in names:
        if (same := dialect.same_name(name)) in seen:
            raise dialect.refusal(
                f"tell the columns {seen[same]!r} and {name!r} apart", "Rename one, and fit again"
            )
        seen[same] = name


def _table(name: str, dialect: Dialect) -> str:
    """A dot follows a schema's name, unless it stands in double quotes."""
    parts = next(csv.reader([one_line(name)], delimiter="."))
    if not parts or not all(parts):
        raise InputError(f"{name!r} is no table's name. Give one such as customers or sales.leads")
    return ".".join(map(dialect.identifier, parts))


def _prediction(model: RuleModel, dialect: Dialect) -> Step:
    names = [f"p_class_{at}" for at in range(1, len(model.classes) + 1)]
    if cutoff := model.cutoff:
        own = model.classes.index(cutoff.label)
        tests = {own: f"{names[own]} >= {dialect.number(cutoff.probability)}"}
        last, comment = 1 - own, model.decision
    else:
        tests = {
            at: " AND ".join(f"{name} >= {later}" for later in names[at + 1 :])
            for at, name in enumerate(names[:-1])
        }
        last, comment = -1, "The most probable class; on a tie, the first."
    labels = [_label(label, dialect) for label in model.classes]
    whens = [f"  WHEN {test} THEN {labels[at]}" for at, test in tests.items()]
    chosen = ["CASE", *whens, f"  ELSE {labels[last]}", "END"] if whens else [labels[last]]
    return Step("answers", comment, {"prediction": chosen} | {name: [name] for name in names})


def _label(label: Label, dialect: Dialect) -> str:
    if isinstance(label, float):
        return dialect.double(dialect.number(label))
    return str(label).upper() if isinstance(label, int) else dialect.text(str(label))


def _chained(steps: Sequence[Step], dialect: Dialect, table: str) -> str:
    """For a WITH clause. Each step selects from the one before."""
    carried = {ROW: [ROW]} if dialect.carries_row else {}
    parts, sources = [], [f"{table} AS {ROW}"] * dialect.carries_row
    for step in steps:
        selected = ",\n".join(_column(*column) for column in (carried | step.columns).items())
        sources += [BLANKS] * (step.name == "texts")
        ending = f"FROM {', '.join(sources)} " * bool(sources) + dialect.fence
        name = f"rulelab_{step.name}"  # so as not to hide the user's table
        definition = f"{name} AS (SELECT\n{selected}\n{ending.strip()})"
        parts.append(f"-- {one_line(step.comment)}\n{definition}")
        sources = [name]
    return ",\n\n".join(parts)


def _column(name: str, lines: list[str]) -> str:
    *first, last = lines
    named = last if last == name else f"{last} AS {name}".lstrip()
    return "\n".join(f"  {line}" for line in [*first, named])
