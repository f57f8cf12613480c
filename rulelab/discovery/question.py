"""What `discover` was asked."""

from dataclasses import dataclass
from typing import Literal

from rulelab.data.target import Label
from rulelab.data.values.labels import meaning

QuestionKind = Literal["class", "number", "loss", "effect", "hazard"]


@dataclass(frozen=True)
class Question:
    """What was asked, as far as the words for the answer depend on it.

    Attributes
    ----------
    measure : what is averaged, such as "mean of spend" or "error rate"; empty for a class.
    is_share : whether figures are shares, or differences of shares.
    is_exact : whether the test is Fisher's.
    treatment : the name of the arms' column.
    unbalanced : the columns in which the arms differ by more than chance.
    horizon : the time by which the risk of an event is shown.
    """

    kind: QuestionKind = "class"
    measure: str = ""
    is_lower: bool = False
    is_share: bool = True
    is_exact: bool = True
    is_weighted: bool = False
    is_grouped: bool = False
    control: Label | None = None
    unbalanced: tuple[str, ...] = ()
    treatment: str = "arm"
    horizon: float = 0

    def subject(self, targets: tuple[Label, ...]) -> str:
        """What the subgroups have, as in "2 subgroups with ..."."""
        way, is_one = "lower" if self.is_lower else "higher", len(targets) == 1
        if self.kind == "class":
            return f"a {way} share of " + (f"class {targets[0]}" if is_one else "one class")
        if self.kind == "effect":
            arm = self.arm(targets[0]) if is_one else "an arm"
            return f"a {way} effect of {arm} on {self.measure}"
        return f"a {way} {self.measure}"

    def arm(self, label: Label | None) -> str:
        """So that an arm called 1 or yes reads well in a sentence."""
        is_code = len(str(label)) <= 3 or isinstance(meaning(str(label)), float)
        return f"{self.treatment} = {label}" if is_code else str(label)
