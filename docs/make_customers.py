"""Write the three files of the analyst's tutorial. Every customer is made up."""

import csv
import random
from pathlib import Path

draw = random.Random(0)


def customer(number, is_later=False):
    row = {
        "customer": f"C{number:04}",
        "age": draw.randint(18, 80) if draw.random() < 0.97 else "",
        "contract": draw.choice(["monthly", "yearly", "two-year"]),
        "months": draw.randint(1, 60),
        "fee": f"${draw.uniform(15, 120):.2f}",
        "support_calls": draw.choices(range(7), weights=[30, 25, 20, 13, 6, 4, 2])[0],
        "region": draw.choice(["north", "south", "east", "west"]),
    }
    is_at_risk = (row["contract"] == "monthly" and row["months"] <= 18) or row["support_calls"] >= 4
    has_rival = is_later and row["region"] == "west"
    return row, "yes" if draw.random() < (
        0.7 if is_at_risk else 0.45 if has_rival else 0.08
    ) else "no"


def write(name, rows):
    with Path(name).open("x", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


write("customers.csv", [row | {"churned": end} for row, end in map(customer, range(1, 1501))])
write("new.csv", [row for row, _ in map(customer, range(1501, 1521))])
later = (customer(number, is_later=True) for number in range(1521, 2121))
write("later.csv", [row | {"churned": end} for row, end in later])
