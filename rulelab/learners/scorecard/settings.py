"""The method's constants, each with its reason."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CardSettings:
    """One setting serves every table. A loss or a penalty is in nats, and a share of the loss is
    one of the empty card's."""

    # -- What a step must save
    #: This share of the loss: on a large table every trifle is significant.
    least_share: float = 0.00015
    #: And less than Akaike's one nat, since the ridge holds its weight down.
    step: float = 0.3
    #: And this for each turn that it adds, from rising points to falling or back: chance makes
    #: zigzags, and nobody can defend one.
    turn: float = 3.0
    #: More for labels: this much of the nats that it takes to list them.
    listing: float = 0.25
    #: And past so many nats, this much more: among very many labels chance saves 0.46 of them.
    long_list: float = 20
    long_listing: float = 0.35
    #: On a table whose loss is this small, the ridge halves what chance saves, and so the
    #: penalties that are not shares.
    small_loss: float = 50
    #: A line pays this, and this share, for each column after its first. Weaker interactions
    #: differ from one sample to the next, and cost a reader more than they tell.
    joint: float = 12.0
    joint_share: float = 0.001
    #: And each of its steps this, having been chosen among many more.
    joint_step: float = 2.0

    # -- When steps that do not pay their whole description length may join
    #: Standard deviations by which they must together exceed noise: for a few, and for all.
    evidence: tuple[float, float] = (1.5, 3)
    #: They may add a line for so much of that excess, in chi-squares.
    excess_a_line: float = 2.0
    #: A step that saves less than so many times its penalty also lets in a line, and so many
    #: further steps, since effects of that size seldom come without smaller ones.
    close: float = 3
    steps_for_close: int = 2
    #: So many of those are as good as clear evidence.
    many_close: int = 3

    # -- The search
    #: Each step's weight has a normal prior of this precision: weak for the steps that are beyond
    #: doubt, and strong once weaker ones join them.
    ridges: tuple[float, float] = (0.5, 2.0)
    #: Beyond this weight the prior's tail is exponential.
    knee: float = 1.0
    #: The most steps in a line, so that it can be read.
    steps_in_line: int = 7
    #: The budget is passed by so many lines or conditions and then pruned, since a line is worth
    #: more than its first step shows.
    overshoot: int = 4
    #: The first round adds no more steps: far from the fit, the loss is not quadratic.
    first_steps: int = 8
    #: A round that saves less than this share of the loss is the last.
    settled: float = 0.02
    #: Interactions that are tried in a round, and the rounds that try any.
    interactions: int = 6
    interaction_rounds: int = 3
    #: What an interaction must promise to be tried, about the most that chance does.
    promise: float = 6
    #: The most columns off the card that are tried as contexts.
    unused_contexts: int = 24
    #: About so many of a number's cuts are tried within a context, the most promising among them.
    joint_cuts: int = 32
    #: Labels are ordered by their mean, with so many rows of the overall mean added. Rare ones
    #: then fall in the middle, with the labels that training never saw.
    label_prior: float = 20
    #: `max_cuts="auto"`: a cut for so many rows, within these bounds. More would fit noise.
    rows_per_cut: int = 64
    cuts: tuple[int, int] = (64, 255)

    # -- monotonic="auto"
    #: The chi-square that a trend needs. Noise seldom passes, and loses nothing if it does.
    least_trend: float = 15
    #: What the trend leaves may be this share of it, beyond noise, and still be no U-shape.
    off_trend: float = 0.05

    # -- Points and probabilities
    #: No band's points have more than one digit, unless they were given.
    most_points: int = 9
    #: The heaviest band may be cut off at this many times less than its weight, so that one
    #: outlier does not round all the rest to 0.
    clip: float = 2.5
    #: Finer points must save this share of the loss, and more decimals this share.
    points_slack: float = 0.0003
    decimals_slack: float = 0.001
    #: Rounding may move the sum of the rows' probabilities by this share of the rarer class, and
    #: push this share of the rows past the nearest figure to keep their totals apart.
    decimals_bias: float = 0.01
    #: What a chosen step takes from the loss by chance alone. With this, the calibration slope on
    #: unseen rows of real tables is about 1.
    optimism: float = 2.5

    # -- A number, and a time to an event
    #: A number is fitted in units of this share of its deviation, which is about a usual step's
    #: size, so that the ridges suit it as they do log-odds. Given rules were not chosen by their
    #: noise, and are hardly shrunk.
    units: tuple[float, float] = (0.2, 1)
    #: A residual counts in full up to so many deviations of the noise.
    huber: float = 3.0
    #: Round amounts may add this share of the noise's variance, and no more than this of the
    #: totals'.
    amounts_slack: tuple[float, float] = (0.01, 0.003)
    #: The smooth model may bend so many times, less one, along a number.
    ramps: int = 5
    #: A step's optimism, against the smooth model's one nat for each effective weight.
    step_optimism: float = 1.8
    #: With a smaller share of the average, the smooth model is not worth a second search.
    least_smoothing: float = 0.15
    #: The average has no noise, so each row of it is as much evidence as so many.
    smoothed_mass: float = 10


SETTINGS = CardSettings()
