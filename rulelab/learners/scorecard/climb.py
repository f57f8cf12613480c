"""Hill climbing on one rule of an additive model: add, replace or drop one test at a time."""

from typing import NamedTuple

import numpy as np

from rulelab.engine.binned import NUMERIC, offered_by
from rulelab.engine.histogram import zeros
from rulelab.learners.scorecard.patterns import Patterns
from rulelab.learners.scorecard.penalties import Body, Penalties
from rulelab.learners.scorecard.scan import (
    BASIS,
    OFFER,
    SCRATCH,
    SUMS,
    Terms,
    add_up,
    scan,
    spread,
)
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.signs import Signs


class Offers(NamedTuple):
    """For a body: its gain, and each column's OFFER of a further test, net of its penalty."""

    gain: float
    by_column: np.ndarray


class Climber:
    def __init__(self, signs: Signs, ridge: float) -> None:
        self._binned, self._signs, real = signs.binned, signs, len(signs.residuals)
        shares = np.bincount(self._binned.cells[:, :real].ravel(), minlength=self._binned.n_bins)
        self._terms = Terms(np.empty(0), signs.directions, shares / real, SETTINGS.widest, ridge, 0)
        self._stats = zeros(self._binned.rows.size, SUMS)
        self._residuals = np.pad(signs.residuals.astype(np.float32), (0, len(self._stats) - real))
        size = self._binned.n_bins + SCRATCH
        self._of_all, self._of_cover, self._turned = (zeros(size, SUMS) for _ in range(3))

    def aim(
        self,
        patterns: Patterns,
        gradient: np.ndarray,
        hessian: np.ndarray,
        basis: np.ndarray,
        penalties: Penalties,
    ) -> None:
        """Set what each pattern brings. `basis` is coordinates x patterns."""
        rows, pooled = patterns.rows, patterns.objective
        means, mass = zeros(len(hessian), SUMS), np.maximum(pooled.mass, 1e-30)
        means["gradient"], means["hessian"] = gradient / mass - pooled.target, hessian / mass
        means["basis"][:, : len(basis)] = (basis[:BASIS] / mass).T
        spread(means, patterns.of_row, rows.mass, rows.target, self._residuals, self._stats)
        add_up(self._binned.bins, self._binned.cover(()), self._stats, self._of_all)
        self._penalties = penalties
        self.turn(None)

    def turn(self, matrix: np.ndarray | None) -> None:
        """From now on multiply every sum by this matrix, which is quicker than a new aim."""
        self._turn, self._seen = matrix, dict[frozenset[int], Offers]()

    def best_tests(self, most: int) -> list[tuple[float, int]]:
        """The best test of each of the best columns, with its gain less its penalty."""
        offers = self._offers(()).by_column
        columns = np.argsort(-offers["gain"], kind="stable")[:most]
        found = [(offers["gain"].item(column), self._test(offers, column)) for column in columns]
        return [(net, test) for net, test in found if test >= 0]

    def climb(self, body: Body, length: int, extra: float = 0) -> tuple[float, Body]:
        """Visit one of `length` places after another, while that helps. Each test after the first
        costs `extra` more. Return the gain less the penalties. Ties go to the earlier column."""
        tests = [*body, *[-1] * (length - len(body))]
        place, net, settled, is_full, visits = len(body), 0.0, 0, False, 2 * length
        while settled < len(tests) and visits > 0:
            place %= len(tests)
            settled += 1
            if tests[place] >= 0 or not is_full:
                visits -= 1
                others = tuple(t for at, t in enumerate(tests) if at != place and t >= 0)
                gain, offers = self._offers(others)
                column = int(offers["gain"].argmax())
                longer = offers["gain"].item(column) - extra * bool(others)
                best = self._test(offers, column) if longer > gain else -1
                net = max(gain, longer) - self._penalties.of(others) - extra * len(others[1:])
                if best != tests[place]:
                    tests[place], settled, is_full = best, 1, False
                is_full |= best < 0
            place += 1
        return net, tuple(sorted(set(tests) - {-1}))

    def _offers(self, body: Body) -> Offers:
        """Remembered, since climbs from different starts meet often."""
        if (key := frozenset(body)) not in self._seen:
            binned, penalties, signs = self._binned, self._penalties, self._signs
            offers = np.zeros(len(binned.columns) + 1, OFFER)
            terms = self._terms._replace(
                penalties=penalties.by_column, sign=sum(signs.demanded(body))
            )
            gain = scan(binned.spans, self._sums(body), terms, offers)
            offers["gain"] -= penalties.base + penalties.joint * bool(body)
            for column in set(map(binned.column_of, body)):
                # Two cuts are a range, but two lists are one that is too long.
                is_numeric = binned.kinds[column] == NUMERIC
                offers["gain"][column] += penalties.joint if is_numeric else -np.inf
            self._seen[key] = Offers(gain if body else 0.0, offers[:-1])
        return self._seen[key]

    def _sums(self, body: Body) -> np.ndarray:
        sums = self._of_cover if body else self._of_all
        if body:
            add_up(self._binned.bins, self._binned.cover(body), self._stats, sums)
        if self._turn is None:
            return sums
        plain, turned = (each.view("f4").reshape(len(sums), -1) for each in (sums, self._turned))
        np.matmul(plain, self._turn, out=turned)
        return self._turned

    def _test(self, offers: np.ndarray, column: int) -> int:
        _, test, count, is_negated, listed = offers.item(column)
        if count > 1:
            return self._binned.listing(listed[:count], bool(is_negated))
        return offered_by(listed.item(0), is_negated) if count else test
