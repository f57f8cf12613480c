"""cells.sqlite: every finished cell under its key. Holding it open locks the result folder."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rulelab.errors import InputError
from rulelab.experiments.execution.cell import Result, Summary, TestedRule

STORE = "cells.sqlite"
Place = tuple[str, str, int, int]  # data set, algorithm, repeat, fold

_APPLICATION = int.from_bytes(b"RLab")
_FORMAT = 1
_SCHEMA = f"""
    BEGIN;
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {_FORMAT};
    CREATE TABLE cells (
        key TEXT PRIMARY KEY, summary TEXT, text TEXT, rules TEXT, predictions BLOB
    );
    CREATE TABLE places (
        dataset TEXT, algorithm TEXT, repeat INTEGER, fold INTEGER, run TEXT, key TEXT,
        PRIMARY KEY (dataset, algorithm, repeat, fold)
    );
    COMMIT;
"""
# Only a run needs this table, so a store without it is as readable as ever.
_MODELS = "CREATE TABLE IF NOT EXISTS material (key TEXT PRIMARY KEY, model BLOB, training BLOB)"
_PATIENCE_SECONDS = 2


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def keys(self, with_training: bool = False) -> set[str]:
        """`with_training` keeps the cells that have their predictions for the training rows."""
        query = "SELECT key FROM cells"
        if with_training:
            if not self._sql.execute("PRAGMA table_info(material)").fetchall():
                return set()
            query += " JOIN material USING (key) WHERE training IS NOT NULL"
        return {key for (key,) in self._sql.execute(query)}

    def put(self, key: str, result: Result) -> None:
        summary = json.dumps(result.summary._asdict(), default=repr)
        row = key, summary, result.text, json.dumps(result.rules), result.predictions
        model = result.model and zlib.compress(result.model.encode(), 1)
        with self._sql:
            self._sql.execute("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?, ?)", row)
            if model or result.training:
                kept = key, model, result.training
                self._sql.execute("INSERT OR REPLACE INTO material VALUES (?, ?, ?)", kept)

    def get(self, key: str) -> Result:
        query = """
            SELECT summary, text, rules, predictions, model, training
            FROM cells LEFT JOIN material USING (key) WHERE key = ?
        """
        *stored, model, training = self._sql.execute(query, (key,)).fetchone()
        model = model and zlib.decompress(model).decode()
        return _result(*stored)._replace(model=model, training=training)

    def discard(self, keys: Iterable[str]) -> None:
        rows = [(key,) for key in keys]
        with self._sql:
            self._sql.executemany("DELETE FROM cells WHERE key = ?", rows)
            self._sql.executemany("DELETE FROM material WHERE key = ?", rows)

    def summary_and_text(self, key: str) -> tuple[Summary, str | None]:
        query = "SELECT summary, text FROM cells WHERE key = ?"
        summary, text = self._sql.execute(query, (key,)).fetchone()
        return Summary(**json.loads(summary)), text

    def place(self, run: str, keys: dict[Place, str]) -> None:
        """Record which cells make up the folder's latest run."""
        rows = ((*place, run, key) for place, key in keys.items())
        with self._sql:
            self._sql.execute("DELETE FROM places")
            self._sql.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?)", rows)

    def results(self, run: str, dataset: str, algorithm: str) -> dict[tuple[int, int], Result]:
        query = """
            SELECT repeat, fold, summary, text, rules, predictions
            FROM places JOIN cells USING (key)
            WHERE dataset = ? AND algorithm = ? AND run = ? ORDER BY repeat, fold
        """
        rows = self._sql.execute(query, (dataset, algorithm, run))
        return {(repeat, fold): _result(*stored) for repeat, fold, *stored in rows}


def _result(summary: str, text: str | None, rules: str, predictions: bytes) -> Result:
    tested = None if text is None else [TestedRule(*rule) for rule in json.loads(rules)]
    return Result(Summary(**json.loads(summary)), text, tested, predictions)


@contextmanager
def open_store(folder: Path, *, writing: bool = False) -> Iterator[Store]:
    """A writer has the store to itself. To a reader, a store that does not exist is empty."""
    path = folder / STORE
    if writing:
        folder.mkdir(parents=True, exist_ok=True)
    where = path if writing or (path.exists() and path.stat().st_size) else ":memory:"
    try:
        with closing(sqlite3.connect(where, timeout=_PATIENCE_SECONDS)) as connection:
            if writing:
                connection.execute("BEGIN EXCLUSIVE")
                # The lock now lasts until this process closes the file or dies.
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                connection.commit()
            _check_or_create(connection, path)
            if writing:
                # A commit is then one append, atomic even across a power cut.
                connection.execute("PRAGMA journal_mode = WAL")
                connection.execute("PRAGMA synchronous = NORMAL")
                connection.execute(_MODELS)
            yield Store(connection)
            if writing:
                connection.execute("PRAGMA journal_mode = DELETE")  # one file, readable anywhere
    except sqlite3.DatabaseError as error:
        raise InputError(_explained(error, path)) from error


def _check_or_create(connection: sqlite3.Connection, path: Path) -> None:
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables and not application:
        connection.executescript(_SCHEMA)
    elif application != _APPLICATION:
        raise InputError(f"rulelab did not write {path}. Move it, or choose another folder with -o")
    elif version > _FORMAT:
        raise InputError(f"{path} comes from a newer rulelab. Upgrade, or choose another folder")


def _explained(error: sqlite3.DatabaseError, path: Path) -> str:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if kind == sqlite3.SQLITE_BUSY:
        return f"another run is using {path.parent}. Let it end, or choose another folder with -o"
    if kind in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"{path} is damaged or is not rulelab's. Move it away, and the run computes anew"
    return (
        f"cannot write {path}: {error}. Check the free disk space and the permissions; "
        "the same command then finishes the rest"
    )
