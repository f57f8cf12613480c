"""traffic.md: the APRIORI-SD paper's Tables 5 and 6, and Figures 1, 4 and 7 to 9."""

import pandas as pd

from rulelab.data.catalogue.entries import CATALOGUE
from rulelab.data.catalogue.stats19 import CLASSES, NAME
from rulelab.papers.blocks import Block, Files, named, page
from rulelab.papers.evidence import Evidence
from rulelab.papers.figures.traffic import figure_4, roc_plots
from rulelab.papers.published import published_table, table_5_shares, table_6
from rulelab.papers.traffic import AFTERMATH, FEWEST_ROWS, SYSTEMS, WEIGHTINGS, Traffic
from rulelab.text.tables import Shown, TextTable, number

_TITLE = "APRIORI-SD: the traffic study"
_WITHOUT = "traffic-no-aftermath"


def traffic_files(evidence: Evidence) -> Files:
    traffic, files = evidence.traffic(), Files()
    if traffic is None:
        absent = "[Not run](experiments.md#not-run): it needs the STATS19 files."
        return {"traffic.md": page(_TITLE, absent)}
    files["traffic.md"] = page(
        _TITLE,
        *_preface(traffic),
        _table_5(traffic),
        "## Three systems in ROC space",
        *roc_plots(traffic, files),
        _systems(traffic),
        _first_subgroups(traffic),
        "## The effect of weighting",
        *figure_4(traffic, files),
        _table_6(traffic),
        *_without_aftermath(evidence),
        f"Data: {CATALOGUE[NAME].credit}.",
    )
    return files


def _preface(traffic: Traffic) -> list[str]:
    train, test = traffic.classes.sum()
    late = traffic.subgroups["rule"].str.contains("|".join(AFTERMATH))
    return [
        "**This is a replication on other data.** The paper's own sample is not public. "
        f"This run has {train + test:,} vehicles from Great Britain's public STATS19 records, "
        f"split once, by class, into {train:,} to train on and {test:,} to test on. Compare the "
        "patterns with the paper's, not the figures. It can neither confirm nor contradict the "
        "paper, so it has no verdicts. "
        "[subgroups.csv](traffic/subgroups.csv) has every subgroup with its test counts.",
        "**Some columns describe the aftermath**: leaving the carriageway, objects hit, the point "
        "of impact, severity and casualties. The paper names no exclusion, so they are kept, and "
        f"{late.sum():,} of the {len(late):,} subgroups use one. Those describe what goes with a "
        "skid, and could not predict one, so the study is [run again without "
        "them](#without-the-aftermath).",
        "**The least support is scaled for each class**, and the class shares are left as they "
        "are. Skids are far rarer here than in the paper, and its least support of 0.01 of all "
        "rows would force a subgroup to cover most of a rare class. So each class asks for the "
        "same share of its own training rows as in the paper: Table 5 has the factors. Sampling "
        "to the paper's shares instead would have dropped most of the rows. WRAcc itself favours "
        "large subgroups, so the first ones are large at any least support.",
        "Each class stands against the rest, on one split for all. Cut points, and CN2-SD's "
        "significance test, are computed from all the classes.",
    ]


def _table_5(traffic: Traffic) -> TextTable:
    printed, shares = published_table("apriori-sd-table-5"), traffic.classes / traffic.classes.sum()
    rows = [
        [code, name, traffic.classes.loc[name].sum()]
        + [
            number(value, 2)
            for part in ("train", "test")
            for value in (printed[part][code], 100 * shares[part][name])
        ]
        + [number(shares["train"][name] / table_5_shares()[name] or None, 2)]
        for code, name in enumerate(CLASSES)
    ]
    sides = [f"{part} % {side}" for part in ("train", "test") for side in ("published", "here")]
    header = ["class", "meaning", "rows here", *sides, "support scaled by"]
    return TextTable(header, rows, "Table 5: the classes")


def _systems(traffic: Traffic, title: str = "The subgroups in figures") -> TextTable:
    rows = [
        [name, named(label), int(own["SIZE"]), int(own["UNPROVEN"]), int(own["BELOW"])]
        + [number(own[metric]) for metric in ("COV", "PRECISION", "DISTANCE")]
        for name in traffic.described
        for label in (SYSTEMS[0], "apriori-sd-closest", *SYSTEMS[1:])
        if (own := _model(traffic, label, name)) is not None
    ]
    header = ["subgroups", "not proven", "below hull", "COV", "precision", "TPr − FPr"]
    notes = [
        "Means over subgroups, on the test rows. The beam searches claim no proof.",
        "CN2-SD's stop is rulelab's own: the paper names none.",
        "The closest reading of APRIORI-SD stops when no subgroup has a positive quality.",
    ]
    return TextTable(["class", "system", *header], rows, title, notes)


def _first_subgroups(traffic: Traffic, title: str = "Each system's first subgroup") -> TextTable:
    found = traffic.subgroups
    first = found[(found["number"] == 1) & found["algorithm"].isin(SYSTEMS)]
    rows = []
    for name in traffic.described:
        for row in first[first["class"] == name].itertuples():
            rule = row.rule + " (not proven best)" * (not row.proven)
            rows.append([name, named(row.algorithm), rule, row.tp, row.fp])
    return TextTable(["class", "system", "if", "TP", "FP"], rows, title)


def _table_6(traffic: Traffic, title: str = "Table 6: the three weightings") -> TextTable:
    rows = []
    printed = table_6().set_index(["algorithm", "class"])
    for code, name in enumerate(CLASSES):
        for scheme in WEIGHTINGS:
            theirs, ours = printed.loc[scheme, name], _model(traffic, scheme, name)
            row = [code, scheme, number(theirs["PRECISION"]), number(theirs["COV"])]
            row.append(int(theirs["SIZE"]))
            if ours is None:
                why = Shown("failed" if name in traffic.described else "not testable")
                row += [why, None, None, None, None]
            else:
                row += [number(ours[metric]) for metric in ("PRECISION", "ACC", "COV")]
                row += [int(ours["SIZE"]), int(ours["UNPROVEN"])]
            rows.append(row)
    published = [f"{metric} published" for metric in ("ACC", "COV", "SIZE")]
    measured = ["precision", "accuracy", "COV", "SIZE", "not proven"]
    notes = [
        "The paper calls ACC the accuracy of the rule set, but it follows the class's size "
        "as precision would. So both are given: the subgroups' mean precision, and the "
        "accuracy of saying the class where its probability is above one half.",
        "Not proven: the search used up max_nodes before it could show that no rule is better.",
        f"Not testable: the data has fewer than {FEWEST_ROWS} rows of the class.",
    ]
    return TextTable(["class", "weighting", *published, *measured], rows, title, notes)


def _without_aftermath(evidence: Evidence) -> list[Block]:
    if (traffic := evidence.traffic(_WITHOUT)) is None:
        return ["## Without the aftermath", "[Not run](experiments.md#not-run)."]
    return [
        "## Without the aftermath",
        f"The same split and settings, without {', '.join(f'`{name}`' for name in AFTERMATH)}. "
        f"[subgroups.csv]({_WITHOUT}/subgroups.csv) has every subgroup.",
        _systems(traffic, "The subgroups in figures, without them"),
        _first_subgroups(traffic, "Each system's first subgroup, without them"),
        _table_6(traffic, "Table 6, without them"),
    ]


def _model(traffic: Traffic, label: str, name: str) -> pd.Series | None:
    return traffic.means.loc[label, name] if (label, name) in traffic.means.index else None
