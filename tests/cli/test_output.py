import hashlib
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook

import rulelab
from rulelab.output import digest, writing
from rulelab.text import spreadsheet
from tests.cli.test_fit_predict import FIXTURE, run

ROWS = "who,age,plan,joined,note\n007,70,basic,,\n=1+1,20,plus,,\n#REF!,20,plus,,\n"
FIT = ("fit", "iris", "-a", "ripper")
PREDICT = ("predict", FIXTURE, "new.csv", "--copy", "who")
EXPORT = ("export", FIXTURE.parent / "42466d0" / "prie.json", "--to")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.csv").write_text(ROWS)


def files():
    return {path.name for path in Path().iterdir()} - {"new.csv"}


@pytest.mark.parametrize(
    ("command", "name"),
    [(FIT, "a.csv"), (FIT, "a.json"), (PREDICT, "a.csv"), (PREDICT, "a.xlsx"), (PREDICT, "a.pq")],
)
def test_another_file_is_moved_aside_and_our_own_is_replaced(command, name):
    kept = [name.replace(".", mark) for mark in (".old.", ".old-2.")]
    contents = [b"prediction,rules\n1,2\n", b'{"format_version": 1, "mine": "\xff"}']
    for aside, content in zip(kept, contents, strict=True):
        Path(name).write_bytes(content)
        assert aside in run(*command, "-o", name).stderr
    assert "Warning" not in run(*command, "-o", name).stderr
    assert files() == {name, *kept}
    assert [Path(aside).read_bytes() for aside in kept] == contents


def edit(path):
    """One cell or one character, so that the file still looks like ours."""
    if path.suffix == ".xlsx":
        book = load_workbook(path)
        book.active["C6"] = 99
        book.save(path)
    elif path.suffix == ".pq":
        pd.read_parquet(path).assign(who="me").to_parquet(path)
    else:
        path.write_bytes(b"7".join(path.read_bytes().rsplit(b"0", 1)))


@pytest.mark.parametrize(
    "command",
    [
        (*FIT, "-o", "a.json"),
        (*FIT, "--report", "a.html"),
        *((*PREDICT, "-o", name) for name in ("a.csv", "a.xlsx", "a.pq")),
        (*EXPORT, "sql", "-o", "a.sql"),
        (*EXPORT, "xlsx", "--rows", "2", "-o", "a.xlsx"),
    ],
)
def test_an_edited_output_is_kept(command):
    run(*command)
    edit(path := Path(command[-1]))
    edited, aside = path.read_bytes(), path.with_stem("a.old")
    assert aside.name in run(*command).stderr
    assert aside.read_bytes() == edited != path.read_bytes()
    assert files() == {path.name, aside.name}


def test_an_untouched_output_is_replaced_by_one_of_its_own_kind_only():
    run(*FIT, "-o", "a")
    run("fit", "iris", "-a", "cn2", "--no-validate", "-o", "a")
    assert files() == {"a"}
    run(*PREDICT, "-o", "a")
    assert isinstance(rulelab.load("a.old"), rulelab.CN2)


def test_a_copy_of_an_output_is_the_users():
    run(*PREDICT, "-o", "a.csv")
    shutil.copy("a.csv", "b.csv")
    run(*PREDICT[:3], "-o", "b.csv")
    assert Path("b.old.csv").read_bytes() == Path("a.csv").read_bytes()


def write(name, content):
    with writing(name, "a test") as file:
        file.write(content)


def test_without_a_cache_only_the_same_content_is_replaced(monkeypatch):
    monkeypatch.setenv("RULELAB_CACHE", "new.csv/cache")
    write("a", b"1")
    write("a", b"1")
    assert files() == {"a"}
    with pytest.warns(rulelab.RulelabWarning, match=r"a\.old"):
        write("a", b"2")


def test_the_cache_forgets_the_oldest_outputs(monkeypatch):
    monkeypatch.setenv("RULELAB_CACHE", "cache")
    monkeypatch.setattr("rulelab.output._MOST_RECEIPTS", 4)
    for name in "abcde":
        for receipt in Path("cache").glob("*/*"):
            os.utime(receipt, (0, receipt.stat().st_mtime - 10))
        write(name, b"1")
    assert len([*Path("cache").glob("*/*")]) <= 4
    write("e", b"2")
    with pytest.warns(rulelab.RulelabWarning):
        write("a", b"2")
    assert files() == {"cache", "a.old", *"abcde"}


def test_a_digest_ignores_line_ends_however_long_the_file():
    lines = [b"x" * (2**20 - 1), b"y"]
    assert digest(b"\r\n".join(lines)) == hashlib.sha256(b"\n".join(lines)).hexdigest()[:16]


@pytest.mark.parametrize("command", [(*FIT, "-o"), (*FIT, "--report"), (*PREDICT, "-o")])
def test_permissions_and_links_stay(command):
    Path("real").touch(0o600)
    Path("link").symlink_to("real")
    for _ in range(2):
        run(*command, "link")
    assert files() == {"real", "link"}
    assert Path("link").is_symlink()
    assert Path("real").stat().st_size
    assert stat.S_IMODE(Path("real").stat().st_mode) == 0o600


def test_a_failed_write_moves_nothing():
    with pytest.raises(ZeroDivisionError), writing("new.csv", "ours") as file:
        file.write(b"half" * (1 // 0))
    assert (files(), Path("new.csv").read_text()) == (set(), ROWS)


def test_save_keeps_another_file_too():
    with pytest.warns(rulelab.RulelabWarning, match=r"new\.old\.csv"):
        rulelab.save(rulelab.load(FIXTURE), "new.csv")
    assert Path("new.old.csv").read_text() == ROWS


@pytest.mark.parametrize("copy", [(), ("--copy", "who")])
def test_the_suffix_says_the_format(copy, monkeypatch):
    monkeypatch.setattr("rulelab.rules.predictions._CHUNK_ROWS", 2)
    for name in ("a.csv", "a.XLSX", "a.parquet"):
        run(*PREDICT[:3], *copy, "-o", name)
    expected = pd.read_csv("a.csv")
    if copy:
        expected["who"] = ["007", "=1+1", "#REF!"]  # a formula or an error would read as missing
    pd.testing.assert_frame_equal(pd.read_excel("a.XLSX"), expected)
    pd.testing.assert_frame_equal(pd.read_parquet("a.parquet"), expected)


def test_a_workbook_that_cannot_be_written_is_refused(monkeypatch):
    monkeypatch.setattr(spreadsheet, "_SHEET_ROWS", 2)
    assert "Excel holds 2 rows, not 3" in run(*PREDICT, "-o", "a.xlsx", code=2).stderr
    assert "Use .xlsx" in run(*PREDICT, "-o", "a.xls", code=2).stderr
    assert not files()


def test_fit_saves_even_if_nobody_reads_what_it_prints():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "rulelab", *FIT, "-o", "m.json", "--report", "r.html"]
    subprocess.run(command, stdout=writer, stderr=subprocess.DEVNULL, check=False)
    os.close(writer)
    assert len(rulelab.load("m.json").rules_) > 0
    assert "</html>" in Path("r.html").read_text()
