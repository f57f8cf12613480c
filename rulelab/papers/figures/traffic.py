"""The APRIORI-SD paper's Figures 1, 4 and 7 to 9: the traffic study's subgroups in ROC space."""

from functools import partial

from rulelab.data.catalogue.stats19 import CLASSES
from rulelab.papers.blocks import Block, Files, named
from rulelab.papers.figures import GREY, panels, picture, roc_space
from rulelab.papers.figures.isometrics import WEIGHTS
from rulelab.papers.published import published_table
from rulelab.papers.traffic import SYSTEMS, Traffic, roc_hull

_FIGURES = {0: "Figures 1 and 7", 1: "Figure 8", 5: "Figure 9"}


def roc_plots(traffic: Traffic, files: Files) -> list[Block]:
    shown = traffic.described
    with panels(files, "traffic-roc", (len(shown) + 1) // 2, 2) as axes:
        for own, name in zip(axes, shown, strict=False):
            code = CLASSES.index(name)
            roc_space(own, f"{_FIGURES.get(code, 'Not in the paper')}: class {code}, {name}")
            found = traffic.subgroups[traffic.subgroups["class"] == name]
            own.plot(*roc_hull(found).T, color=GREY, linestyle="--", linewidth=0.8, label="hull")
            for index, label in enumerate(SYSTEMS):
                x, y = found.loc[found["algorithm"] == label, ["fp_rate", "tp_rate"]].to_numpy().T
                legend = f"{named(label)} ({len(x)})"
                own.plot(x, y, "^os"[index], color=f"C{index}", fillstyle="none", label=legend)
            own.legend(loc="lower right")
        for own in axes[len(shown) :]:
            own.axis("off")
    return [picture("traffic-roc", "Each system's subgroups on the test rows, by class")]


def figure_4(traffic: Traffic, files: Files) -> list[Block]:
    found = traffic.subgroups
    found = found[(found["algorithm"] == SYSTEMS[0]) & (found["class"] == CLASSES[0])]
    printed = published_table("apriori-sd-figure-4")
    with panels(files, "traffic-figure-4", 1, 2) as axes:
        for own, points, side in zip(axes, [printed, found], ["as published", "here"], strict=True):
            roc_space(own, f"Figure 4, {side}: class 0")
            own.plot(points["fp_rate"], points["tp_rate"], "^", color=GREY, fillstyle="none")
            steps = zip(points[["fp_rate", "tp_rate"]].to_numpy(), WEIGHTS.values(), strict=False)
            for index, (point, (weight, line)) in enumerate(steps):
                isometric = partial(own.axline, slope=1 / weight, color=f"C{index}", linestyle=line)
                isometric((0, 0), linewidth=2)
                isometric(tuple(point), linewidth=0.9)
                own.plot(*point, "osD"[index], color=f"C{index}", label=f"subgroup {index + 1}")
            own.legend(loc="lower right", handlelength=1)
    return [
        picture("traffic-figure-4", "APRIORI-SD's first three subgroups and their isometrics"),
        "APRIORI-SD's first three subgroups, each with its isometric and, thick, that of 0. "
        "Hollow triangles are its later ones. "
        "The slopes are those of Figure 3, where every positive weighs 1, then 1/2, then 1/3.",
    ]
