"""Models that test every kind of column, and seeded files of new rows with all sorts of flaws."""

import csv
import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd

RULES = """rules:
  - amount > 1500
  - rate > 30
  - day > 2021-06-15
  - town = Köln
  - code = A1
  - size is missing
  - tags contains red
"""
TARGETS = {
    "class": ["-t", "y", "--drop", "cost,died"],
    "number": ["-t", "cost", "--drop", "y,died"],
    "time": ["-t", "cost", "--event", "died", "--drop", "y"],
}


def table(rng, n):
    return pd.DataFrame(
        {
            "id": [f"{at:03}" for at in range(n)],
            "amount": rng.uniform(1, 3_000, n).round(2),
            "rate": rng.integers(1, 60, n),
            "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 365, n), "D"),
            "town": rng.choice(["Köln", "Leeds", "Oslo"], n),
            "code": rng.choice(["A1", "007"], n),
            "size": np.where(rng.random(n) < 0.4, np.nan, rng.integers(1, 50, n)),
            "tags": rng.choice(["red", "red|blue", "blue", ""], n),
        }
    )


def training(folder):
    """The arguments of `fit` for each kind of target."""
    rows = table(rng := np.random.default_rng(0), 400)
    risk = (rows[["amount", "rate"]] > [1500, 30]).sum(axis=1) + rows["size"].isna()
    risk += (rows["day"] > "2021-06-15") * 1 + (rows["town"] == "Köln") + (rows["code"] == "A1")
    risk += rows["tags"].str.contains("red") + rng.normal(size=len(rows))
    rows = rows.assign(y=np.where(risk > 3.5, "bad", "good"), cost=(20 - risk).round(2))
    rows = rows.assign(died=1 * (rng.random(len(rows)) < 0.8), rate=rows["rate"].map("{}%".format))
    rows.drop(columns="id").to_csv(folder / "train.csv", index=False)
    (folder / "card.yaml").write_text(RULES, encoding="utf-8")
    fit = ["fit", folder / "train.csv", "--rules", folder / "card.yaml", "--sets", "tags"]
    return {
        k: [*fit, *own, "--no-validate", "-o", folder / f"{k}.json"] for k, own in TARGETS.items()
    }


def _pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def _drifted(rng):
    rows = table(rng, _pick(rng, 3, 12, 30, 45))
    changes = [
        {"amount": rows["amount"] * 1000},
        {"amount": -rows["amount"]},
        {"amount": (rows["amount"] // 900 * 1500.1).astype("f4").astype("f8")},
        {"amount": rows["amount"].round(-2).where(rows.index > len(rows) / 2, 1.234)},
        {"rate": rows["rate"] / 100},
        {"size": rows["size"].fillna(0)},
        {"town": rows["town"].replace("Köln", _pick(rng, "Cologne", "KÖLN", "Köln.", "Oslo"))},
        {"town": rows["id"]},
        {"code": np.where(rows["code"] == "A1", 1, 7)},
        {"code": rows["code"] == "A1"},
        {"tags": rows["id"] + "|x"},
        {"day": rows["day"].map(lambda day: day.replace(day=day.day % 12 + 1))},
        {_pick(rng, *rows): None},
    ]
    for change in changes:
        rows = rows.assign(**change) if rng.random() < 0.07 else rows
    return rows


def _texts(rng, rows):
    """As some program or person would write them."""
    money = _pick(rng, "{}", "{}", "{:,.2f}", "${:,.2f}", "{:,.0f}", "{:.3f}")
    marks = str.maketrans(".,", _pick(rng, ".,", ".,", ",."))
    day = _pick(rng, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y")
    ways = {
        "amount": lambda value: money.format(value).translate(marks),
        "rate": _pick(rng, "{}%", "{}").format,
        "day": lambda value: value.strftime(day),
    }
    cells = {n: ["" if pd.isna(v) else ways.get(n, str)(v) for v in rows[n]] for n in rows}
    cells["note"] = [
        _pick(rng, "", "a", "a", 'say "x"', "two\nlines", "\n\n,;") for _ in rows.index
    ]
    odd = ["NA", "?", "oops", "1,5", "1.5", "1,234", "€3", "TRUE", "31/02/2021", "44583", "Total"]
    for _ in range(_pick(rng, 0, 0, 0, 1, 4)):
        cells[_pick(rng, *cells)][rng.integers(len(rows))] = _pick(rng, *odd)
    return [[*cells], *map(list, zip(*cells.values(), strict=True))]


def _with_margins(rng, rows, lines):
    header, width = lines[0], len(lines[0])
    sums = [f"{pd.to_numeric(rows[n]).sum():.2f}" for n in ("amount", "rate")]
    middles = [f"{pd.to_numeric(rows[n]).median():.2f}" for n in ("amount", "rate")]
    rest = [""] * (width - 3)
    inside = [[], [""] * width, header, lines[1][:-1], [*lines[1], _pick(rng, "", "", "extra")]]
    for row in inside:
        if rng.random() < 0.15:
            lines.insert(rng.integers(2, len(lines) + 1), row)
    if rng.random() < 0.1:
        lines.insert(1, ["", "(EUR)", "(%)", *rest])
    feet = [["Total", *sums, *rest], ["All", *sums, *rest], ["", *middles, *rest]]
    feet += [["Total", *lines[-1][1:]], [], [""] * width, [""] * width, ["Source: a survey"]]
    lines += [row for row in feet if rng.random() < 0.15]
    return _pick(rng, [], [], [["A title"], []], [["Two\nlines"], [], []], [["# a"]]) + lines


def new_file(seed, folder):
    """Its path, and the options to predict with."""
    rows = _drifted(rng := np.random.default_rng(seed))
    options = [*_pick(rng, [], ["--explain"]), *_pick(rng, [], ["--copy", "id,day"])]
    options += _pick(rng, [], ["--accept", ",".join(rows.columns[1:])])
    options += _pick(rng, [], [], [], ["--missing", "oops"])
    if rng.random() < 0.25:
        path, texts = Path(folder, "new.parquet"), _texts(rng, rows)
        rows = rows.assign(**{n: c for n, *c in zip(*texts, strict=True) if rng.random() < 0.2})
        types = {"town": "category", "size": "Int64"} if rows["size"].dtype == float else {}
        rows["tags"] = (
            [_pick(rng, None, ["red"], ["blue"]) for _ in rows.index] if seed % 2 else rows["tags"]
        )
        rows.astype(types).to_parquet(path, row_group_size=_pick(rng, 4, 100))
        return path, options
    out = io.StringIO()
    dialect = {"delimiter": _pick(rng, *",,;\t|"), "lineterminator": _pick(rng, "\n", "\r\n", "\r")}
    writer = csv.writer(out, quoting=_pick(rng, csv.QUOTE_MINIMAL, csv.QUOTE_ALL), **dialect)
    writer.writerows(_with_margins(rng, rows, _texts(rng, rows)))
    text = _pick(rng, out.getvalue(), out.getvalue().rstrip("\r\n"))
    if rng.random() < 0.1:
        at = rng.integers(len(text))
        text = text[:at] + _pick(rng, '"', ',"', '\n"') + text[at:]
    content = text.encode(_pick(rng, "utf-8", "utf-8", "utf-8-sig", "cp1252", "utf-16"))
    path = Path(folder, _pick(rng, "new.csv", "new.csv", "new.csv.gz"))
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path, options + _pick(rng, [], [], [], [], [], ["--encoding", "utf-8"])
