"""The files of a result folder."""

SCORES, MANIFEST, TUNING, REPORT = "folds.csv", "run.json", "tuning.csv", "report.html"
RULES, TABLES, REPEAT = "rules/", "tables/", "repeat/"
TABLE_FORMATS = {"md": "markdown", "csv": "csv", "tex": "latex"}  # by suffix
