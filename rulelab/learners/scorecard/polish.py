"""The last changes to a card's rules, which leave its fit as good as it was."""

import numpy as np

from rulelab.data.task import Task
from rulelab.engine.rows import pack
from rulelab.learners.scorecard.additive import Additive
from rulelab.learners.scorecard.penalties import Body
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.signs import residuals_of, sign_of
from rulelab.learners.scorecard.wording import other_side
from rulelab.rules.rule import Rule


def polished(card: Additive, searched: Task, whole: Task, y: np.ndarray) -> Additive:
    """`y` is the card's target in the `whole` table, of which `searched` may be a sample."""
    card = card.refitted(_essential(card, searched.n_rows))
    card = _reworded(card, searched)
    if searched.n_rows == whole.n_rows:
        return card
    # A rule near the mean may lie on its other side in the whole table.
    residuals = residuals_of(y, whole.weights)
    covers = (Rule(card.binned.body(body), 0).covers(whole.table) for body in card.bodies)
    signs = zip(card.bodies, (sign_of(residuals, cover) for cover in covers), strict=True)
    return card.refitted(body for body, sign in signs if sign == card.signs.of(body))


def _essential(card: Additive, n_real: int) -> list[Body]:
    """The rules less any test that the others imply on the real rows, and any rule whose rows
    are just those that another takes, or leaves."""
    binned, by_cover = card.binned, dict[bytes, Body]()
    real = pack(np.arange(binned.rows.size) < n_real)
    for body in card.bodies:
        cover = binned.cover(body, real)
        key = min(cover.tobytes(), (cover ^ real).tobytes())
        by_cover.setdefault(key, binned.essential(body, real))
    return list(by_cover.values())


def _reworded(card: Additive, searched: Task) -> Additive:
    """Turn each test to its better side, unless missing values make that another rule."""
    for body in card.bodies:
        if body in card.bodies and (other := other_side(card.binned, body, searched.table)):
            turned = card.refitted(other if each == body else each for each in card.bodies)
            is_as_good = turned.fit.loss <= card.fit.loss + SETTINGS.wording_slack
            if is_as_good and len(turned.bodies) == len(card.bodies):
                card = turned
    return card
