"""A model as one SELECT that gives `predict`'s answers. See docs/export.md."""

import csv
from collections.abc import Iterable, Sequence

from rulelab import __version__
from rulelab.data.target import Label
from rulelab.errors import InputError
from rulelab.rules.condition import Condition
from rulelab.rules.export.cells import cells_of
from rulelab.rules.export.dialects import ROW, Dialect, dialect_named
from rulelab.rules.export.query import Query, Step
from rulelab.rules.export.sql_cells import BLANKS, SqlCell, constants, reading_steps
from rulelab.rules.export.sql_reasons import SqlReasons
from rulelab.rules.model import RuleModel
from rulelab.rules.model_file import SavedModel
from rulelab.rules.predictions import answer_names
from rulelab.rules.reasons import Reasons
from rulelab.text.controls import one_line


def sql_of(
    saved: SavedModel,
    dialect: str = "sqlite",
    table: str = "data",
    prefix: str = "",
    lower_names: bool = False,
    explain: bool = False,
    adverse: object = None,
) -> str:
    """The table's columns, then `predict`'s but for `rules`, each name after `prefix`."""
    model, language = saved.model, dialect_named(dialect)
    explain = explain or adverse is not None
    sources = {name: name for name in model.columns}
    sources |= {name: language.imported(raw) for name, raw in saved.reading.headers.items()}
    if lower_names:
        sources = {name: source.lower() for name, source in sources.items()}
    _check_apart(language, [*sources.values(), ROW])
    cells = {
        name: SqlCell(cell, language, f"{ROW}.{language.identifier(sources[name])}")
        for name, cell in cells_of(saved, explain).items()
    }

    def holds(conditions: Sequence[Condition]) -> str:
        return " AND ".join(cells[test.column].test(test) for test in conditions) or "TRUE"

    query, classes = Query(language, holds), [_label(label, language) for label in model.classes]
    steps = model.combination.sql(query)
    if model.readout:  # whose answers are the last columns that its steps give
        own = [name for step in steps for name in step.columns][-len(model.readout.names) :]
    else:
        steps.append(_prediction(model, language, classes))
        own = ["prediction", *(f"p_class_{at + 1}" for at in range(len(classes)))]
        own += ["score"] * bool(model.scale)
    answers = dict(zip(own, answer_names(model), strict=True))
    if model.policies:
        if steps[0].name != "rules":  # the card has no lines
            steps.insert(0, Step("rules", "The first policy that holds.", {}))
        numbered = enumerate(model.policies, start=1)
        cases = [(p.conditions, str(n), f"policy {n}: predict {p.label}") for n, p in numbered]
        steps[0].columns["policy"] = query.chosen([*cases, ((), "0", "")])
    if explain:
        reasons = SqlReasons(Reasons(model, adverse), query, cells, classes)
        steps[0].columns.update(reasons.words())
        steps += reasons.steps()
        answers |= reasons.names
    steps[-1] = steps[-1]._replace(name="answers")
    source = _table(table, language)
    names = {own: language.added_name(prefix + name) for own, name in answers.items()}
    chain = _chained(reading_steps([*cells.values()]), steps, language, source)
    tables = constants(language, list(cells.values()), source)
    used = [name + definition for name, definition in tables.items() if name in chain]
    statement = language.framed(used, chain, source, names)
    heading = "".join(f"{one_line(line)}\n" for line in _heading(saved, language))
    return language.comments_escaped(f"{heading}{statement}\n")


def _heading(saved: SavedModel, dialect: Dialect) -> list[str]:
    classes = ", ".join(f'{at} for "{label}"' for at, label in enumerate(saved.model.classes, 1))
    guide = "-- The first steps tidy the cells. The rules are in the step rulelab_rules."
    first = f"-- Written by rulelab {__version__} for {dialect.title}: {saved.title}."
    last = f"-- The steps number the classes: {classes}."
    return [first, *[guide] * bool(saved.model.columns), *[last] * bool(classes)]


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


def _prediction(model: RuleModel, dialect: Dialect, labels: Sequence[str]) -> Step:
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
        last, comment = -1, f"{model.decision} On a tie, the first."
    whens = [
        f"  WHEN policy = {number} THEN {labels[model.classes.index(policy.label)]}"
        for number, policy in enumerate(model.policies, start=1)
    ]
    whens += [f"  WHEN {test} THEN {labels[at]}" for at, test in tests.items()]
    chosen = ["CASE", *whens, f"  ELSE {labels[last]}", "END"] if whens else [labels[last]]
    return Step("classes", comment, {"prediction": chosen})


def _label(label: Label, dialect: Dialect) -> str:
    if isinstance(label, float):
        return dialect.double(dialect.number(label))
    return str(label).upper() if isinstance(label, int) else dialect.text(str(label))


def _chained(reading: Sequence[Step], steps: Sequence[Step], dialect: Dialect, table: str) -> str:
    """For a WITH clause. Each step selects from the one before. The tested columns, which may have
    any names, go no further than the first of the `steps`; all that those add is kept."""
    parts, sources = [], [f"{table} AS {ROW}"] * dialect.carries_row
    for at, step in enumerate([*reading, *steps]):
        kept = ["*"] if at > len(reading) else [ROW] * dialect.carries_row
        columns = (_column(*column) for column in step.columns.items())
        selected = ",\n".join([*(f"  {name}" for name in kept), *columns])
        sources += [BLANKS] * (f"{BLANKS}.blanks" in selected)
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
