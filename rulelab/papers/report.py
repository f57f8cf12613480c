"""From the result folders to the report's files. It reads no cells and no unbundled data."""

from rulelab.papers.blocks import Files
from rulelab.papers.claims import CLAIMS
from rulelab.papers.evidence import Evidence
from rulelab.papers.pages.claims import Judgements, claims_files
from rulelab.papers.pages.errata import errata_page
from rulelab.papers.pages.experiments import experiments_page
from rulelab.papers.pages.prie import TABLES, prie_files
from rulelab.papers.pages.readings import readings_page
from rulelab.papers.pages.summary import summary_files
from rulelab.papers.pages.traffic import traffic_files
from rulelab.papers.pages.uci import uci_files
from rulelab.papers.verdicts import judge
from rulelab.text.spreadsheet import csv_text

PAGES = [
    *(f"{name}.md" for name in ("README", "claims", "apriori-sd", "traffic", "prie")),
    *("readings.md", "errata.md", "experiments.md", "claims.csv", "published-measured.csv"),
]


def judge_all(evidence: Evidence) -> Judgements:
    return {
        study: [judge(claim, evidence.sides[claim.sides]) for claim in group]
        for study, group in CLAIMS.items()
    }


def report_files(evidence: Evidence, judgements: Judgements) -> Files:
    """The content of every page and picture, by its path."""
    return {
        **claims_files(judgements, evidence),
        **uci_files(evidence),
        **traffic_files(evidence),
        **prie_files(evidence),
        "readings.md": readings_page(evidence),
        "errata.md": errata_page(evidence),
        "published-measured.csv": _pairs_csv(evidence),
        "experiments.md": experiments_page(evidence),
        **summary_files(evidence, judgements),
    }


def _pairs_csv(evidence: Evidence) -> str:
    header = ["study", "metric", "algorithm", "dataset", "published", "published_sd"]
    rows = [
        [study, *pair[:3], *(_short(v) for r in pair[3:] for v in (r.mean, r.sd)), pair.differs]
        for study in ("uci", *TABLES)
        for pair in evidence.first_seed(study).pairs()
    ]
    return csv_text([[*header, "measured", "measured_sd", "beyond_noise"], *rows])


def _short(value: float | None) -> str | None:
    return None if value is None else f"{value:z.6g}"
