"""A model for those without rulelab: as SQL, or as a workbook of formulas."""

from importlib.util import find_spec

from rulelab.errors import InputError


def check_excel() -> None:
    """Before anything that imports openpyxl."""
    if not find_spec("openpyxl"):
        raise InputError("writing Excel needs the `excel` extra: pip install openpyxl")
