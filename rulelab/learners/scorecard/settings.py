"""The method's constants, each with its reason."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CardSettings:
    """One setting serves every table. A loss or a penalty is in nats."""

    # -- What a condition must save
    #: This share of the loss, beside its description length: on a large table every trifle
    #: is significant.
    least_share: float = 0.0003
    #: This share more for each further column in a rule. Pairs that merely pack two effects into
    #: one rule are chosen by chance, so they differ from one sample to the next.
    joint_share: float = 0.003
    #: But no more than this, as a saving this large is seldom chance.
    joint_most: float = 8.0
    #: The shares hold up to this budget of conditions. A larger one lowers them in proportion.
    tight_budget: int = 20
    #: A condition that holds for more of the rows is padding. Its other side is still on offer.
    widest: float = 0.9

    # -- The search
    #: Keeps the weight of a rule without exceptions finite.
    ridge: float = 0.2
    #: Rounds of adding and revising rules. The second clears away the single tests that only
    #: stood in for a sharp rule.
    sweeps: int = 2
    #: A new rule is grown from this many of the card's heaviest tests, since strong effects are
    #: the ones that interact.
    seeds: int = 4
    #: The most conditions in a rule, if nothing else limits it.
    longest: int = 32
    #: New rules tried before growth stops: a rule's gain is only an estimate until the refit.
    tries: int = 3
    #: `max_cuts="auto"`: a cut for so many rows, within these bounds. More would fit noise.
    rows_per_cut: int = 16
    cuts: tuple[int, int] = (32, 255)

    # -- monotonic="auto"
    #: The chi-square that a trend needs. Noise seldom passes, and loses nothing if it does.
    least_trend: float = 15
    #: What the trend leaves may be this share of it, beyond noise, and still be no U-shape.
    off_trend: float = 0.05

    # -- The teacher
    #: Beyond this many rows the labels say enough.
    taught_rows: int = 10_000
    #: A card that beats it at this multiple of its penalty is kept: the teacher blurs sharp rules.
    handicap: float = 1.5
    #: The work of one fit, which its cards share: synthetic rows, trees, and columns for each card.
    synthetic: int = 3000
    trees: int = 80
    columns: int = 32
    #: The chance that a cell of a synthetic row comes from a second row of its class.
    mixing: float = 0.3
    #: Each tree leaves out one of this many folds, and answers for it.
    folds: int = 5
    #: The regression sees this many of a column's values and, so that it can bend, a Gaussian
    #: kernel about this many real rows.
    values: int = 32
    landmarks: int = 100
    #: The ridges of those two parts. The first grows with the root of the number of columns.
    linear_ridge: float = 24
    kernel_ridge: float = 0.3
    #: A real row's own label is this much of its target. The teacher alone is too smooth, and the
    #: labels alone flatter the card that was fitted to them.
    own_label: float = 0.3

    # -- Points and wording
    #: No rule's points have more than one digit.
    most_points: int = 9
    #: Finer points must save this share of the loss, and more decimals this share.
    points_slack: float = 0.0003
    decimals_slack: float = 0.001
    #: Rounding may move the sum of the rows' probabilities by this share of the rarer class.
    decimals_bias: float = 0.01
    #: A better wording may cost this much, as when it gives a few missing values other points.
    wording_slack: float = 1.0


SETTINGS = CardSettings()
