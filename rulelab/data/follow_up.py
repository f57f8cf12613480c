"""A time to an event of which only one half was named as the target.

A row's follow-up ends when its event comes, so each gives the other away. The values cannot show
that: a customer's tenure is shorter for those who leave, too, and is known beforehand. So the names
decide, and the values only back up names that are less than plain.
"""

import numpy as np
import pandas as pd
import scipy

from rulelab.data.values.columns import kind_of
from rulelab.data.values.events import PLAIN, as_event, as_pair, as_time, happened
from rulelab.data.values.labels import as_text

_FEWEST_TIMES, _MOST_STATES, _CHANCE = 10, 3, 0.001


def follow_up(X: pd.DataFrame, y: pd.Series, is_number: bool) -> tuple[str, str] | None:
    """The names of the time and the event, if `y` is one of them and the other is in `X`."""
    own, names = str(y.name), [*map(str, X.columns)]
    if is_number:
        pairs = [(own, name) for name in names if as_pair(own, name) > as_time(own)]
    elif not as_event(own) and any(map(as_event, names)):
        return None  # any time is that other column's
    else:
        pairs = [(name, own) for name in names]

    def column(name: str) -> pd.Series:
        return y if name == own else X.iloc[:, names.index(name)]

    # Of several endpoints, `dtime` goes with `death`.
    for time, event in sorted(pairs, key=lambda p: (-as_pair(*p), p[0][:1] != p[1][:1])):
        plainness = as_pair(time, event)
        if plainness >= PLAIN - 1 and _may_be(column(time), column(event), plainness >= PLAIN):
            return time, event
    return None


def _may_be(time: pd.Series, event: pd.Series, is_plain: bool) -> bool:
    if kind_of(time) != "numeric" or kind_of(event) not in ("numeric", "nominal"):
        return False
    times, (codes, states) = time.to_numpy(float, na_value=np.nan), pd.factorize(event)
    is_known = (times >= 0) & (codes >= 0)
    times, codes = times[is_known], codes[is_known]
    sides = [times[codes == code] for code in np.unique(codes)[: _MOST_STATES + 1]]
    if not 2 <= len(sides) <= _MOST_STATES or len(pd.unique(times)) < _FEWEST_TIMES:
        return False
    if is_plain:
        return True
    earliest = states[np.unique(codes)[np.argmin([side.mean() for side in sides])]]
    is_event = happened(earliest) or as_text(earliest) in ("2", "3")  # as some code it
    return is_event and scipy.stats.kruskal(*sides).pvalue < _CHANCE
