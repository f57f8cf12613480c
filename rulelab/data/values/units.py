"""Whether new numbers are in the unit that a model learned: 12% or 0.12, dollars or yen."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from rulelab.data.parts import Parts, median
from rulelab.data.values.options import Notes, ReadOptions, trained
from rulelab.errors import InputError

_LARGEST_FRACTION = 10  # no model of fractions has a bound at 1,000%
_SAME_CURRENCY = [{"$", "US$", "USD"}, {"€", "EUR"}, {"£", "GBP"}, {"zł", "PLN"}]
_SAME_CURRENCY += [{"kr", "kr.", code} for code in ("SEK", "NOK", "DKK")]


def check_unit(
    name: str,
    numbers: Parts[np.ndarray],
    bounds: Collection[str],
    options: ReadOptions,
    notes: Notes,
) -> None:
    """Refuse `numbers` that the model's `bounds` may not be meant for."""
    unit, learned = notes.units.get(name, ""), trained(options).units.get(name, "")
    is_same = unit == learned or any({unit, learned} <= names for names in _SAME_CURRENCY)
    if unit and learned and not is_same:
        raise InputError(
            f"column {name!r} is in {unit}, but was in {learned} in training. Convert its values"
        )
    flag = f"or pass --percent {name!r} if"
    if unit == "%" and name not in options.percent and (bounds or not notes.file):
        if not (_sizes(bounds) > _LARGEST_FRACTION).any():
            raise InputError(
                f"column {name!r} has the per cent sign, and 12% may be 12 or 0.12. "
                + notes.mend(f"Write them as in training, {flag} 12% was 12 there")
            )
    elif learned == "%" and not unit and _may_be_fractions(numbers, _sizes(bounds)):
        raise InputError(
            f"column {name!r} seems to hold fractions, but held per cents in training. "
            + (f"Write 0.12 as 12%, {flag} it means 0.12%" if notes.file else "Write 0.12 as '12%'")
        )


def _sizes(bounds: Collection[str]) -> np.ndarray:
    sizes = pd.to_numeric(pd.Series(list(bounds)), errors="coerce").abs().to_numpy(float)
    return sizes[sizes > 0]


def _may_be_fractions(numbers: Parts[np.ndarray], bounds: np.ndarray) -> bool:
    """They lie mostly within 1, or as far under the bounds as 1.2 does under 100%."""
    sizes = numbers.map(lambda own: np.abs(own[np.abs(own) > 0]))
    if not any(map(len, sizes)):
        return False
    typical = median(sizes)
    is_low = len(bounds) and typical < bounds.min() / 10 and any((own % 1).any() for own in sizes)
    return bool(is_low or typical < 1 or all((own <= 1).all() for own in sizes))
