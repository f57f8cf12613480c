"""Write scikit-learn's table of diabetes patients as two files, to fit on and to evaluate on."""

from sklearn.datasets import load_diabetes

frame = load_diabetes(as_frame=True, scaled=False).frame.rename(columns={"target": "progression"})
frame[:300].to_csv("before.csv", index=False, mode="x")
frame[300:].to_csv("after.csv", index=False, mode="x")
