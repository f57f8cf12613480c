"""A fitted learner for those without rulelab. See docs/export.md."""

from pathlib import Path

from rulelab.learners.base import RuleEstimator
from rulelab.learners.saved import saved_model
from rulelab.rules.export import check_excel
from rulelab.rules.export.sql import sql_of
from rulelab.rules.export.yaml_card import yaml_of
from rulelab.rules.model import RuleModel
from rulelab.rules.model_file import SavedModel


def to_sql(
    model: RuleEstimator | RuleModel,
    *,
    dialect: str = "sqlite",
    table: str = "data",
    prefix: str = "",
    lower_names: bool = False,
    explain: bool = False,
    adverse: object = None,
) -> str:
    """One SELECT: the table's columns, then the answers that `rulelab predict` writes.

    Parameters
    ----------
    dialect : `sqlite`, `duckdb` or `postgres`.
    table : the table or view to score, such as `customers` or `sales.leads`.
    prefix : goes before the names of the added columns.
    lower_names : whether the table has the training columns' names in lower case.
    explain, adverse : either adds a card's `points` and reasons, as `rulelab.explain` gives them.
    """
    return sql_of(_saved(model), dialect, table, prefix, lower_names, explain, adverse)


def to_xlsx(model: RuleEstimator | RuleModel, path: str | Path, *, rows: int = 1000) -> None:
    """Write a card or a list as a workbook, with formulas that score so many pasted `rows`."""
    check_excel()
    from rulelab.rules.export.workbook import write_xlsx

    write_xlsx(_saved(model), path, rows)


def to_yaml(model: RuleEstimator | RuleModel) -> str:
    """Its rules as a text to edit, which `rulelab fit --rules` reads back."""
    return yaml_of(_saved(model))


def _saved(model: RuleEstimator | RuleModel) -> SavedModel:
    if isinstance(model, RuleModel):
        return SavedModel.of(model, algorithm=model.combiner, params={})
    return saved_model(model)
