"""How a card's rules were found, which their validation must know."""

from typing import Any

from pydantic import BaseModel, ConfigDict

#: The parameters of a card that are no `settings` of its search.
NOT_OF_THE_SEARCH = frozenset({"rules", "grow", "positive", "at"})


class Origin(BaseModel):
    """The algorithm `by`, with these `settings`, `chose` some columns from `among` others.

    `labels` are those that the exported rules named, which are no typos if other rows lack them.
    `shared` are the thresholds at which their bands met.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    by: str
    settings: dict[str, Any] = {}
    chose: tuple[str, ...]
    among: tuple[str, ...]
    labels: dict[str, tuple[str, ...]] = {}
    shared: dict[str, tuple[str, ...]] = {}
