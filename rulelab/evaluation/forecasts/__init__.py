"""What a model expects of each row, beside what the rows showed: a rate, a mean or a risk."""

from rulelab.evaluation.forecasts.base import Forecast, finite
from rulelab.evaluation.forecasts.classes import ClassForecast
from rulelab.evaluation.forecasts.numbers import COVERED, NumberForecast
from rulelab.evaluation.forecasts.risks import RiskForecast, with_horizon

__all__ = [
    "COVERED",
    "ClassForecast",
    "Forecast",
    "NumberForecast",
    "RiskForecast",
    "finite",
    "with_horizon",
]
