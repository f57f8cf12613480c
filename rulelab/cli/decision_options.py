"""The options that say how a model's probabilities become decisions."""

from typing import TYPE_CHECKING, Any

import click

from rulelab.cli.options import Decorator, together
from rulelab.errors import blaming

if TYPE_CHECKING:
    from rulelab.evaluation.aims import Aim
    from rulelab.rules.scale import Scale

_AIMS = ("cost_fp", "cost_fn", "prior", "flag_share", "min_precision")


class _Share(click.ParamType):
    """A number, or one in per cent that has the sign."""

    name = "share"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).strip()
        try:
            return float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
        except ValueError:
            self.fail(f"{text!r} is not a share. Write it as 0.05, or as 5%.", param, ctx)


def cost_options(default: str) -> Decorator:
    text = "The cost of a false {}.  [default: " + default + "]"
    return together(
        click.option("--cost-fp", type=float, help=text.format("positive")),
        click.option("--cost-fn", type=float, help=text.format("negative")),
    )


#: The command passes them on to `decision_of`.
decision_options = together(
    cost_options("1"),
    click.option("--flag-share", type=_Share(), help="Flag at most this share of rows, as 0.05."),
    click.option(
        "--min-precision", type=_Share(), help="Flag the most rows at this precision, as 0.8."
    ),
    click.option(
        "--prior", type=_Share(), help="The share of positives where the model will be used."
    ),
    click.option(
        "--scale",
        metavar="SCORE:ODDS:DOUBLING",
        help="Give a card a score: 600:50:20 is 600 at odds of 50 to 1, and 20 for each doubling.",
    ),
)


def decision_flags(options: dict[str, Any]) -> list[str]:
    """Those that are given."""
    return [
        f"--{name.replace('_', '-')}" for name in (*_AIMS, "scale") if options[name] is not None
    ]


def decision_of(options: dict[str, Any]) -> "tuple[Aim | None, Scale | None]":
    """Takes the decision's own out of the `options`."""
    from rulelab.evaluation.aims import aim_of
    from rulelab.rules.scale import Scale

    aim, text = aim_of(**{name: options.pop(name) for name in _AIMS}), options.pop("scale")
    with blaming("--scale"):
        return aim, None if text is None else Scale.parsed(text)
