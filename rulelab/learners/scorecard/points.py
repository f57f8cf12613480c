"""From real weights to whole points."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from rulelab.errors import InputError
from rulelab.learners.scorecard.settings import SETTINGS

_SCALES = 120  # that are tried
_AGAINST = "the fixed points go against a direction that was given. Change them, or leave it out"


class Levels(NamedTuple):
    """The bands' best `weights`, and the `curvature` of the loss by them about that fit.

    Each band's points are `fixed`, or NaN to be fitted. Each row of `constraints`, times the
    points, must not be negative.
    """

    weights: np.ndarray
    curvature: np.ndarray
    fixed: np.ndarray
    constraints: np.ndarray


def whole_points(levels: Levels, slack: float) -> np.ndarray:
    """The smallest whole numbers whose totals fit within `slack` nats as well as any of one digit,
    or of as many digits as the fixed points have.

    The weights are scaled, cut off at the most points, and rounded. Each such offer is judged by
    the loss, taken as quadratic about the fit, at its own best slope.
    """
    exact, curvature, fixed, constraints = levels
    is_free, given = np.isnan(fixed), np.abs(np.nan_to_num(fixed)).max(initial=0)
    most = max(SETTINGS.most_points, 10 ** len(f"{given:.0f}") - 1)
    heaviest = max(np.abs(exact).max(initial=0), 1e-3)
    scales = np.geomspace(1, SETTINGS.clip * most, _SCALES) / heaviest
    offers = np.tile(np.nan_to_num(fixed), (_SCALES, 1))
    offers[:, is_free] = np.rint(_scaled(levels, scales)).clip(-most, most)
    offers = offers[(offers @ constraints.T >= 0).all(axis=1)]
    if not len(offers):
        raise InputError(_AGAINST)
    fits, sizes = offers @ curvature @ exact, ((offers @ curvature) * offers).sum(axis=1)
    saved = fits * np.abs(fits) / np.maximum(2 * sizes, 1e-12)
    # Beside fixed points, smaller ones would not be coarser, but wrong.
    return offers[np.argmax(saved >= saved.max() - slack * (not given))].astype(int)


def round_amounts(levels: Levels, unit: float, noise: float) -> np.ndarray:
    """Multiples of the largest of ..., 50, 10, 5, 1, 0.5, ... that changes the totals by little,
    against their own deviation and against the `noise`, which is a share of that. A weight of 1 is
    worth `unit`, and fixed amounts stay."""
    is_free, exact = np.isnan(levels.fixed), levels.fixed / unit
    exact[is_free] = _scaled(levels._replace(fixed=exact.copy()), np.ones(1))[0]
    if (levels.constraints @ exact < -1e-4).any():
        raise InputError(_AGAINST)
    share = np.clip(SETTINGS.amounts_slack[0] * min(noise, 1) ** 2, 1e-5, SETTINGS.amounts_slack[1])
    slack = share * levels.weights @ levels.curvature @ levels.weights
    top = int(np.log10(max(np.abs(exact[is_free]).max(initial=0), 1e-3) * unit) // 1)
    for step in (
        float(f"{digit}e{power}") for power in range(top, top - 7, -1) for digit in (5, 1)
    ):
        rounded = [float(f"{count * step:.15g}") for count in np.rint(exact * unit / step)]
        amounts = np.where(is_free, rounded, levels.fixed)
        moves = amounts / unit - exact
        if moves @ levels.curvature @ moves <= slack and (levels.constraints @ amounts >= 0).all():
            break
    return amounts + 0.0


def _scaled(levels: Levels, scales: np.ndarray) -> np.ndarray:
    """At so many points to a nat, the best real points of the free bands: scales x bands."""
    exact, curvature, fixed, constraints = levels
    is_free, given = np.isnan(fixed), np.nan_to_num(fixed)
    best = np.outer(scales, exact)
    if (is_free.all() and (constraints @ exact >= -1e-9).all()) or not is_free.any():
        return best[:, is_free]
    own, bounds = curvature[np.ix_(is_free, is_free)], constraints[:, is_free]
    moves = np.linalg.solve(own, curvature[np.ix_(is_free, ~is_free)])
    best = best[:, is_free] + (best - given)[:, ~is_free] @ moves.T
    # The nearest points that keep the constraints, by least distance programming (Lawson and
    # Hanson 1974, chapter 23).
    root = np.linalg.inv(np.linalg.cholesky(own)).T
    for points in best:
        if ((short := -bounds @ points - constraints @ given) > 1e-9).any():
            system, aim = np.vstack([(bounds @ root).T, short]), np.eye(len(own) + 1)[-1]
            left = system @ nnls(system, aim)[0] - aim
            points -= root @ left[:-1] / min(left[-1], -1e-12)
    return best.round(6)
