"""The command line, run in this process."""

import io

import pandas as pd
from click.testing import CliRunner

from rulelab.cli import main


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def table(*arguments):
    """What the command prints as CSV."""
    return pd.read_csv(io.StringIO(run(*arguments).stdout))
