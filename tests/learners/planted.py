"""A table whose classes follow two known rules."""

import numpy as np
import pandas as pd


def planted_table(noise, rows=1500):
    """yes if (a = u and n >= 6) or (b = v and c = w), with a share of the classes flipped."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: rng.choice(list("uvw"), rows) for name in "abcd"})
    X["n"], X["m"] = rng.integers(0, 10, (2, rows))
    concept = (X["a"] == "u") & (X["n"] >= 6) | (X["b"] == "v") & (X["c"] == "w")
    return X, pd.Series(np.where(concept ^ (rng.random(rows) < noise), "yes", "no"))
