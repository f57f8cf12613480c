"""The manual's commands, files, sample output, Python and links.

`python tests/test_tutorials.py` writes the blocks that are marked as printed anew.
"""

import re
import runpy
import shlex
import shutil
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from rulelab.cli import main

ROOT = Path(__file__).parents[1]
PAGES = ["../README.md", *sorted(path.name for path in (ROOT / "docs").glob("*.md"))]
# A fenced block, with the file that the sentence before it ends by naming.
BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PRINTED = re.compile(
    r'(?s)(<!-- printed from "(.*?)" to "(.*?)" -->\n```text\n).*?```|```sh\n(.*?)```'
    r"|`([\w.]+)`:\n\n```yaml\n(.*?)```"
)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def run(command):
    program, *arguments = shlex.split(command)
    if program == "python":
        runpy.run_path(str(ROOT.joinpath(*arguments)))
        return ""
    if program == "sqlite3":
        return subprocess.check_output([program, "-bail", *arguments], text=True)
    assert program == "rulelab"
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def absent(lines, printed):
    # Gradient boosting's digits may vary with scikit-learn's version.
    return [x for x in lines if x != "..." and x not in printed and "boosting" not in x]


def save(file, text):
    """Of a card that was exported, a block replaces just the rules."""
    if Path(file).exists() and text.startswith("rules:"):
        text = re.sub(r"(?ms)^rules:.*?(?=^#)", lambda _: text, Path(file).read_text("utf-8"))
    Path(file).write_text(text, encoding="utf-8")


def refreshed(text):
    """The page, with each marked block cut from what the commands before it print."""
    printed = ""

    def block(match):
        nonlocal printed
        opening, first, after, commands, file, content = match.groups()
        if file:
            save(file, content)
        if commands:
            printed = "".join(map(run, commands.splitlines()))
        if not opening:
            return match[0]
        start = printed.index(first)
        return f"{opening}{printed[start : printed.index(after, start)].rstrip()}\n```"

    return PRINTED.sub(block, text)


def follow(name):
    """Do as the tutorial says. Each line that it shows must be printed, or be in a CSV."""
    printed = ""
    for file, language, text in BLOCK.findall(page(name)):
        if language == "sh":
            printed = "".join(map(run, text.splitlines()))
        elif language == "text":
            shown = printed + "".join(path.read_text("utf-8") for path in Path().glob("*.csv"))
            assert absent(text.splitlines(), shown) == []
        else:
            save(file, text)


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="sqlite3 is not on the PATH")
def test_the_analysts_tutorial():
    follow("tutorial-analyst.md")
    new = pd.read_csv("new.csv")
    scored = pd.read_csv("scored.csv")
    assert scored["customer"].tolist() == new["customer"].tolist()
    assert set(scored["prediction"]) == {"yes", "no"}
    answers = scored.columns.drop("rules")
    served = pd.read_csv("from-database.csv").sort_values("customer", ignore_index=True)
    pd.testing.assert_frame_equal(served[answers], scored[answers])
    for name in ("subgroups.html", "model.html", "later.html"):
        assert "churned" in Path(name).read_text(encoding="utf-8")


def test_the_researchers_tutorial():
    follow("tutorial-researcher.md")
    named = re.findall(r"`(results/\S+\.\w+)`", page("tutorial-researcher.md"))
    assert len(named) == 5
    assert [name for name in named if not Path(name).is_file()] == []
    scores = pd.read_csv("results/experiment/folds.csv").dropna()
    assert scores.groupby("algorithm").size().to_dict() == dict.fromkeys(scores["algorithm"], 60)
    assert scores["algorithm"].nunique() == 7
    assert Path("size.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", [name for name in PAGES if "```console" in page(name)])
def test_a_page_shows_what_its_commands_print(name):
    if "results/uci" in page(name):
        shutil.copytree(ROOT / "results" / "uci", "results/uci")
    for file, language, text in BLOCK.findall(page(name)):
        if file and language in ("yaml", "python"):
            Path(file).write_text(text, encoding="utf-8")
        for session in re.split(r"(?m)^\$ ", text)[1:] if language == "console" else ():
            command, *shown = session.splitlines()
            assert absent(shown, run(command)) == []


def run_python(name):
    names = {"__name__": "__main__"}
    for _, language, code in BLOCK.findall(page(name)):
        if language == "python" and "SLURM" not in code:
            exec(code, names)
    return names


def test_the_python_page(capsys):
    run_python("python.md")
    (shown,) = [text for _, kind, text in BLOCK.findall(page("python.md")) if kind == "text"]
    assert absent(shown.splitlines(), capsys.readouterr().out) == []


def test_the_python_of_the_other_pages(capsys):
    run_python("validation.md")
    assert "cost a row" in capsys.readouterr().out
    assert run_python("discover.md")["found"].subgroups
    assert set(run_python("running.md")["results"].scores["dataset"]) == {"heart"}
    run("python docs/make_customers.py")
    assert len(run_python("files.md")["data"].X) == 1500


def anchors(path):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", path.read_text("utf-8")))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", [*PAGES, "../CHANGELOG.md"])
def test_every_link_resolves(name):
    source = ROOT / "docs" / name
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page(name)):
        target = source.parent / file if file else source
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        fresh = refreshed(page("tutorial-analyst.md"))
    (ROOT / "docs" / "tutorial-analyst.md").write_text(fresh, encoding="utf-8")
