"""Write patients.csv: the days for which 900 made-up patients were followed, and who died."""

import numpy as np
import pandas as pd

draw, rows = np.random.RandomState(0), 900
patients = pd.DataFrame({"age": draw.randint(35, 90, rows), "nodes": draw.geometric(0.3, rows) - 1})
patients["stage"] = draw.choice(["I", "II", "III"], rows, p=[0.4, 0.4, 0.2])
patients["sex"] = draw.choice(["female", "male"], rows)
ratios = 2 ** (
    1.0 * (patients["age"] > 70) + (patients["nodes"] > 3) + 2 * (patients["stage"] == "III")
)
death, last_seen = draw.exponential(6000 / ratios), draw.uniform(300, 3500, rows)
patients["days"] = np.minimum(death, last_seen).astype(int)
patients["died"] = 1 * (death < last_seen)
patients.to_csv("patients.csv", index=False, mode="x")
