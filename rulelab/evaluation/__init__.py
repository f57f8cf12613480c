"""The one path from a task to a figure: splits, `fit_predict`, predictions and measures."""
