"""How finely to write figures whose units are the user's."""

from math import floor, log10


def decimals_for(size: float, significant: int) -> int:
    """Those that give a positive figure of this size so many digits."""
    return max(significant - 1 - floor(log10(size)), 0)
