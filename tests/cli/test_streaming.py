"""`predict` in parts gives what it gives for a file that is read whole."""

import gzip
import os
import threading
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from rulelab.cli import main
from rulelab.data.parts import Parts, Scratch, Spool, median, regrouped
from rulelab.rules.predictions import PredictionFile
from tests.cli import awkward
from tests.shell import run

HEADER = "amount,rate,day,town,code,size,tags"
ROW = "{},35%,{},Köln,A1,3,red"
ANY = ["--accept", HEADER]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    commands = awkward.training(tmp_path_factory.mktemp("models"))
    for command in commands.values():
        run(*command)
    return [command[-1] for command in commands.values()]


@pytest.fixture(autouse=True)
def in_small_parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rulelab.data.parts.PART_ROWS", 3)
    monkeypatch.setattr("rulelab.data.files.content._STREAMED_BLOCK", 37)


def predicted(*arguments):
    """The status, stdout and stderr, which are the same whole and streamed."""

    def outcome():
        command = ["predict", *map(str, arguments)]
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        return result.exit_code, result.stdout, result.stderr

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rulelab.data.parts.Scratch", nullcontext)  # as `evaluate` reads
        whole = outcome()
    assert outcome() == whole
    assert not (whole[0] and whole[1])
    return whole


def write(*last, amount="2000", day="2021-07-01", encoding="utf-8"):
    rows = [HEADER, *[ROW.format(amount, day)] * 9, *last, ""]
    Path("new.csv").write_text("\n".join(rows), encoding=encoding)
    return "new.csv"


@pytest.mark.parametrize("seed", range(18))
def test_awkward_files(models, monkeypatch, seed):
    monkeypatch.setattr("rulelab.data.parts.PART_ROWS", [2, 5, 7, 11][seed % 4])
    path, options = awkward.new_file(seed, ".")
    predicted(models[seed % 3], path, *options)


@pytest.mark.parametrize(
    ("last", "is_held"),
    [
        (ROW.format('"1,5"', "13/01/2021"), [True, True]),
        (ROW.format("1.5", "01/13/2021"), [False, False]),
    ],
)
def test_the_last_row_settles_how_the_first_is_read(models, last, is_held):
    first = predicted(models[0], write(last, amount="2.000", day="01/07/2021"), *ANY)[1].split(
        "\n"
    )[1]
    assert ["amount > 1500" in first, "day > 2021-06-15" in first] == is_held


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ([ROW.format(n, "") for n in "xyzxyzw"], "has 'x' (row 11) and 3 other values"),
        ([ROW.format(1, "") + ",more"], "row 11 has 8 cells"),
        (['1,,,"two\n\n\nlines",,,', '1,,,"open', *[ROW.format(1, "")] * 9], "line 15 has a quote"),
        ([ROW.format("", "")] * 40, "column 'amount' is empty in 82%"),
        ([ROW.format("\0", "")], "is not a table of text"),
    ],
)
def test_a_late_stop_leaves_the_earlier_output(models, last, said):
    Path("out.csv").write_text("earlier")
    assert said in predicted(models[0], write(*last), "-o", "out.csv")[2]
    assert Path("out.csv").read_text() == "earlier"
    assert sorted(os.listdir()) == ["new.csv", "out.csv"]  # noqa: PTH208


@pytest.mark.parametrize("output", [[], ["-o", "out.csv"], ["-o", "out.parquet"]])
def test_ctrl_c_among_the_predictions_leaves_none(models, monkeypatch, output):
    chunks = PredictionFile._chunks

    def interrupted(self):
        yield from chunks(self)
        raise KeyboardInterrupt

    monkeypatch.setattr("rulelab.rules.predictions._CHUNK_ROWS", 4)
    monkeypatch.setattr(PredictionFile, "_chunks", interrupted)
    assert run("predict", models[0], write(), *output, code=130).stdout == ""
    assert [*Path().iterdir()] == [Path("new.csv")]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_a_full_temporary_folder_is_named(models, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", lambda: Path("/dev/full").open("r+b"))  # noqa: SIM115
    assert "TMPDIR" in run("predict", models[0], write(), "-o", "out.csv", code=2).stderr
    assert not Path("out.csv").exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a pipe")
def test_a_pipe_is_streamed(models):
    os.mkfifo("pipe.csv")
    content = Path(write(ROW.format(1, ""), encoding="cp1252")).read_bytes()
    threading.Thread(target=Path("pipe.csv").write_bytes, args=[content], daemon=True).start()
    assert (
        run("predict", models[0], "pipe.csv", *ANY).stdout
        == predicted(models[0], "new.csv", *ANY)[1]
    )


@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_the_limits_leave_a_streamed_file_alone(models, monkeypatch, name):
    pd.read_csv(write()).to_parquet("new.parquet")
    monkeypatch.setenv("RULELAB_MAX_CELLS", "20")
    assert run("predict", models[0], name).stdout.count("\n") == 10


def test_a_packed_file_may_not_fill_the_temporary_folder(models, monkeypatch):
    Path("new.csv.gz").write_bytes(gzip.compress(Path(write()).read_bytes() * 3_000))
    monkeypatch.setenv("RULELAB_MAX_FILE_MB", "1")
    assert "RULELAB_MAX_FILE_MB" in run("predict", models[0], "new.csv.gz", code=2).stderr


def test_parquet_output_does_not_depend_on_the_parts(models, monkeypatch):
    monkeypatch.setattr("rulelab.rules.predictions._CHUNK_ROWS", 4)
    command = ["predict", models[1], write(",,,,,,"), "--explain", "--copy", "day", *ANY, "-o"]
    run(*command, "parts.parquet")
    monkeypatch.setattr("rulelab.data.parts.PART_ROWS", 1_000)
    run(*command, "whole.parquet")
    assert Path("parts.parquet").read_bytes() == Path("whole.parquet").read_bytes()
    assert pq.read_metadata("parts.parquet").num_row_groups == 3


@pytest.mark.parametrize("length", [1, 2, 7, 50])
def test_the_median_of_parts_is_that_of_all(length):
    rng = np.random.default_rng(length)
    numbers = rng.choice([*rng.normal(size=9), 1, np.nextafter(1, 2), 0, -np.inf], length)
    with Scratch() as scratch:
        parts = Spool([numbers[:0], *regrouped([numbers], 3, np.concatenate)], scratch)
        assert median(parts) == median(Parts.of(numbers)) == np.median(numbers)


@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_a_file_that_is_rewritten_meanwhile_stops_it(models, monkeypatch, name):
    pd.read_csv(write()).to_parquet("new.parquet")
    put = Scratch.put

    def rewriting(scratch, item):
        Path(name).write_bytes(Path(name).read_bytes()[:-1])
        return put(scratch, item)

    monkeypatch.setattr(Scratch, "put", rewriting)
    assert "changed while" in run("predict", models[0], name, "-o", "out.csv", code=2).stderr
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("last", [None, "1 hour", "1.5s"])
def test_a_duration_is_spelt_alike_in_every_part(models, last):
    waits = pd.to_timedelta(["1 day"] * 8 + [last])
    pd.read_csv(write()).assign(wait=waits).to_parquet("new.parquet")
    day = waits.astype("str")[0]
    assert predicted(models[0], "new.parquet", "--copy", "wait")[1].count(f"{day},") == 8


def test_a_late_per_cent_sign_is_named_beside_the_fraction_that_it_puts_in_doubt(models):
    said = predicted(models[0], write(ROW.format("35%", "2021-07-01"), amount="0.84"))[2]
    assert "'35%' (row 11) beside '0.84' (row 2)" in said
