"""experiments.md: the result folders behind the report, and what was not run."""

from collections import defaultdict
from collections.abc import Iterator

from rulelab.data.catalogue import how_to_add
from rulelab.data.catalogue.entries import CATALOGUE
from rulelab.papers.blocks import page
from rulelab.papers.evidence import Evidence
from rulelab.papers.parts import SEEDS
from rulelab.papers.seeds import seeds_file
from rulelab.papers.traffic import FEWEST_ROWS
from rulelab.text.tables import markdown_text


def experiments_page(evidence: Evidence) -> str:
    return page(
        "The experiments",
        "## The scores",
        "Each is a result folder, which `rulelab compare` reads. One that needs other data or "
        "`--full` is left as it is by a run without them.",
        _folders(evidence),
        "[published-measured.csv](published-measured.csv) has every published figure beside the "
        "measured one, on the first fold seed.",
        "## Not run",
        "\n".join(f"- {line}" for line in dict.fromkeys(_not_run(evidence))) or "Nothing.",
    )


def _not_run(evidence: Evidence) -> Iterator[str]:
    for part in evidence.parts:
        if part.folder not in evidence.folders:
            why = f"{part.needs} is not bundled" if part.needs else "it takes long"
            by_hand = ", or give `--data-dir` a folder with the data" * bool(part.needs)
            yield f"{part.title}: {why}. Run `{part.command}`{by_hand}."
            continue
        manifest = evidence.folders[part.folder].manifest
        for entry in (CATALOGUE[name] for name in manifest.not_run):
            advice = how_to_add(entry).replace("--data-dir", "`--data-dir`")
            yield f"{entry.name}: {entry.note} With a copy, {advice}."
        for label, dataset in dict.fromkeys((f.algorithm, f.dataset) for f in manifest.failures):
            where = f"[run.json]({part.folder}/run.json)"
            yield f"{markdown_text(label)} on {dataset} failed: see {where}, then `{part.command}`."
    if min(map(len, evidence.seeds.values())) < len(SEEDS):
        yield "Other fold seeds, with the code as it is now. Run `rulelab reproduce --full`."
    if traffic := evidence.traffic():
        for name, rows in traffic.classes.sum(axis=1).items():
            if rows < FEWEST_ROWS:
                yield (
                    f"Traffic class “{name}”: not described, as the data has {rows} such vehicles. "
                    f"Files with {FEWEST_ROWS} or more, given with `--data-dir`, would add it."
                )


def _folders(evidence: Evidence) -> str:
    links = defaultdict(list)
    for part in evidence.parts:
        if part.folder in evidence.folders:
            flag = " (`--full`)" if part.is_long else f" (needs {part.needs})" * bool(part.needs)
            links[part.title + flag].append(f"[{part.folder}]({part.folder})")
    for folder, seeds in evidence.other_seeds.items():
        if seeds:
            title = "Every fold seed, as a scores file whose `repeat` is the seed (`--full`)"
            links[title].append(f"[{folder}]({seeds_file(folder)})")
    return "\n".join(f"- {title}: {', '.join(own)}" for title, own in links.items())
