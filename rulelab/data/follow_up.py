"""A time to an event of which only one half was named as the target.

A row's follow-up ends when its event comes, so each gives the other away. The values cannot show
that: a customer's tenure is shorter for those who leave, too, and is known beforehand. So the names
decide, and the values only back up names that are less than plain.
"""

import numpy as np
import pandas as pd
import scipy

from rulelab.data.values.columns import kind_of
from rulelab.data.values.events import PLAIN, as_event, as_pair, as_time, happened, has_time_word
from rulelab.data.values.labels import as_text

_FEWEST_TIMES, _MOST_STATES, _CHANCE = 3, 3, 0.001
_MANY_TIMES = 10  # fewer may be whole years, but also the waves of a survey or a loan's terms
_MUCH_SHORTER = 0.7  # the chance that an event's time is the shorter, against another row's


def follow_up(X: pd.DataFrame, y: pd.Series, is_number: bool) -> tuple[str, str, bool] | None:
    """The names of the time and the event, if `y` is one of them and the other is in `X`; and
    whether that is certain, or only likely."""
    own, names = str(y.name), [*map(str, X.columns)]
    if is_number:
        pairs = [(own, name) for name in names if as_pair(own, name) > as_time(own)]
    else:
        pairs = [(name, own) for name in names]
    # A time is then more likely that other column's.
    has_rival = not is_number and not as_event(own) and any(map(as_event, names))

    def column(name: str) -> pd.Series:
        return y if name == own else X.iloc[:, names.index(name)]

    # Of several endpoints, `dtime` goes with `death`.
    for time, event in sorted(pairs, key=lambda p: (-as_pair(*p), p[0][:1] != p[1][:1])):
        plainness = 0 if has_rival else as_pair(time, event)
        is_named = plainness >= PLAIN - 1
        is_hinted = not is_number and has_time_word(time)
        if (is_named or is_hinted) and _may_be(column(time), column(event), plainness):
            return time, event, is_named
    return None


def _may_be(time: pd.Series, event: pd.Series, plainness: int) -> bool:
    """The less the names say, the more the values must."""
    if kind_of(time) != "numeric" or kind_of(event) not in ("numeric", "nominal"):
        return False
    times, (codes, states) = time.to_numpy(float, na_value=np.nan), pd.factorize(event)
    is_known = (times >= 0) & (codes >= 0)
    times, codes = times[is_known], codes[is_known]
    found, distinct = np.unique(codes), len(pd.unique(times))
    if not 2 <= len(found) <= _MOST_STATES or distinct < _FEWEST_TIMES:
        return False
    if plainness >= PLAIN and distinct >= _MANY_TIMES:
        return True
    first = min(found, key=lambda code: times[codes == code].mean())
    if not (happened(states[first]) or as_text(states[first]) in ("2", "3")):  # as some code it
        return False
    early, others = times[codes == first], times[codes != first]
    longer, p = scipy.stats.mannwhitneyu(others, early, method="asymptotic")
    is_much = longer >= _MUCH_SHORTER * len(early) * len(others)
    return bool(p < _CHANCE and (is_much or (plainness >= PLAIN - 1 and distinct >= _MANY_TIMES)))
