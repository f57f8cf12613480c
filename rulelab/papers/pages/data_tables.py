"""The papers' tables of data sets, beside the counts of the bundled files."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rulelab.data.catalogue.entries import Shape
from rulelab.papers.published import counts_of, published_table
from rulelab.text.tables import Shown, TextTable

_NOTE = (
    "Figures are counted on the bundled files. Where the paper differs, its figure is in brackets."
)


def table_3() -> TextTable:
    def counted(counts: Shape) -> list:
        share = max(counts.classes.values()) / counts.rows
        columns = counts.nominal + counts.numeric, counts.nominal, counts.numeric
        best = share * (1 - share)  # the WRAcc of a rule that covers exactly the largest class
        return [*columns, len(counts.classes), counts.rows, f"{100 * share:.0f}", f"{best:.3f}"]

    header = ["attributes", "nominal", "numeric", "classes", "rows", "majority %", "max. WRAcc"]
    rows = published_table("apriori-sd-table-3", as_text=True).to_numpy().tolist()
    table = _beside("Table 3: data sets", header, [[row[0], *row] for row in rows], counted)
    return replace(table, notes=[_NOTE, "Max. WRAcc is p(1 − p), for the largest class's share p."])


def table_i() -> TextTable:
    def counted(counts: Shape) -> list:
        sizes = sorted(counts.classes.values(), reverse=True)
        shares = "/".join(str(100 * size // counts.rows) for size in sizes)
        columns = counts.nominal + counts.numeric, f"{counts.nominal}-{counts.numeric}"
        return [counts.rows, len(sizes), shares, *columns]

    header = ["rows", "classes", "class %, rounded down", "attributes", "nominal-numeric"]
    rows = published_table("prie-table-i", as_text=True).to_numpy().tolist()
    return _beside("Table I: data sets", header, rows, counted)


def _beside(
    title: str, header: list[str], printed: Sequence[list[str]], counted: Callable[[Shape], list]
) -> TextTable:
    rows = []
    for printed_as, name, *theirs in printed:
        label = name if printed_as.lower() == name else f"{name} [{printed_as}]"
        if counts := counts_of(name):
            both = zip(map(str, counted(counts)), theirs, strict=True)
            rows.append([label, *(Shown(a if a == b else f"{a} [{b}]") for a, b in both)])
        else:
            rows.append([f"{label}, not bundled", *(Shown(f"[{text}]") for text in theirs)])
    return TextTable(["data set", *header], rows, title, [_NOTE])
