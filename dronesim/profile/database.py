"""The one SQLite file that holds a pilot's progress. Several running copies of the game may share it."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from dronesim.storage.atomic import keep_aside
from dronesim.storage.errors import InputError
from dronesim.storage.folders import user_folder

T = TypeVar("T")
Migrations = Sequence[Sequence[str]]

# Each entry's statements take the file up one version. Append to it; never change an entry that has been released.
MIGRATIONS: Migrations = (
    (
        """CREATE TABLE wallet (
            id INTEGER PRIMARY KEY CHECK (id = 1),
            credits INTEGER NOT NULL CHECK (typeof(credits) = 'integer' AND credits >= 0)
        )""",
        """CREATE TABLE owned_parts (
            id TEXT NOT NULL PRIMARY KEY CHECK (typeof(id) = 'text'),
            paid INTEGER CHECK (paid IS NULL OR typeof(paid) = 'integer' AND paid >= 0)
        )""",
    ),
    (
        """CREATE TABLE lessons (
            id TEXT NOT NULL PRIMARY KEY CHECK (typeof(id) = 'text'),
            medal INTEGER NOT NULL CHECK (medal IN (0, 1, 2, 3)),
            best REAL CHECK (best IS NULL OR typeof(best) = 'real'),
            attempts INTEGER NOT NULL CHECK (typeof(attempts) = 'integer' AND attempts >= 0)
        )""",
    ),
    (
        """CREATE TABLE bests (
            track TEXT NOT NULL,
            class TEXT NOT NULL,
            physics INTEGER NOT NULL,
            measure TEXT NOT NULL,
            seconds REAL NOT NULL CHECK (typeof(seconds) = 'real' AND seconds >= 0),
            replay TEXT CHECK (replay IS NULL OR typeof(replay) = 'text'),
            PRIMARY KEY (track, class, physics, measure)
        )""",
        """CREATE TABLE medals (
            track TEXT NOT NULL,
            class TEXT NOT NULL,
            physics INTEGER NOT NULL,
            level INTEGER NOT NULL CHECK (level IN (0, 1, 2, 3)),
            PRIMARY KEY (track, class, physics)
        )""",
    ),
    (
        "ALTER TABLE lessons ADD COLUMN paid INTEGER NOT NULL DEFAULT 0 CHECK (paid IN (0, 1, 2, 3))",
        "UPDATE lessons SET paid = medal",
    ),
)
PATIENCE = 2.0  # s to wait for another program's lock.

_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program; close that and try again",
    sqlite3.SQLITE_READONLY: "cannot be written: it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check that you may write to it and to its folder",
    sqlite3.SQLITE_FULL: "cannot be written: the disk is full",
}
_COLUMNS = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
_log = logging.getLogger(__name__)


class _DamageError(Exception):
    pass


def database_path() -> Path:
    return user_folder() / "progress.sqlite"


class Database:
    """A job is one transaction on a connection of its own, so any thread may run one and no lock outlives it.

    A damaged file is moved aside, `warn` is told, and the job runs on a new one. Other trouble raises `InputError`.
    """

    def __init__(
        self,
        warn: Callable[[str], object] = _log.warning,
        *,
        patience: float = PATIENCE,
        migrations: Migrations = MIGRATIONS,
    ) -> None:
        self.path = database_path()
        self._warn, self._patience, self._migrations = warn, patience, migrations
        self._checked = False

    def read(self, job: Callable[[sqlite3.Connection], T]) -> T:
        return self._run(job, writing=False)

    def write(self, job: Callable[[sqlite3.Connection], T]) -> T:
        """Nobody else writes between the job's first look and its end. If it raises, nothing has changed."""
        return self._run(job, writing=True)

    def _run(self, job: Callable[[sqlite3.Connection], T], *, writing: bool) -> T:
        found = self._identity()
        try:
            return self._attempt(job, writing=writing)
        except _DamageError as damage:
            if self._identity() == found:  # Otherwise another copy of the game has already replaced it.
                self._set_aside(str(damage))
        try:
            return self._attempt(job, writing=writing)
        except _DamageError as damage:
            raise InputError(self.path, f"is damaged: {damage}") from None

    def _attempt(self, job: Callable[[sqlite3.Connection], T], *, writing: bool) -> T:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Closing rolls back whatever has not been committed.
            with closing(sqlite3.connect(self.path, self._patience, isolation_level=None)) as connection:
                connection.text_factory = lambda raw: raw.decode(errors="replace")
                # The write lock is taken at the start: SQLite does not wait for a reader that turns into a writer.
                outdated = self._version(connection) < len(self._migrations)
                connection.execute("BEGIN IMMEDIATE" if writing or outdated else "BEGIN")
                self._prepare(connection)
                result = job(connection)
                connection.execute("COMMIT")
                return result
        except OSError as error:
            raise InputError(self.path, f"cannot be opened: {error.strerror or error}") from error
        except UnicodeDecodeError as error:  # SQLite's message quotes the damaged bytes.
            raise _DamageError("its list of tables is garbled") from error
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # Without its extended part.
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise _DamageError(error) from error
            raise InputError(self.path, _CAUSES.get(code, f"cannot be used: {error}")) from error

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise InputError(self.path, "was saved by a newer dronesim and is left as it is; update to use it")
        return version

    def _prepare(self, connection: sqlite3.Connection) -> None:
        version = self._version(connection)
        if not self._checked:
            self._check(connection, version)
            self._checked = True
        if version < len(self._migrations):
            _migrate(connection, self._migrations[version:])
            connection.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _check(self, connection: sqlite3.Connection, version: int) -> None:
        if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise _DamageError(verdict.splitlines()[-1])
        columns = set(connection.execute(_COLUMNS))
        with closing(sqlite3.connect(":memory:")) as model:
            _migrate(model, self._migrations[:version])
            if version < 0 or (columns and not version) or not columns >= set(model.execute(_COLUMNS)):
                raise _DamageError("it does not have the game's tables")

    def _identity(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except OSError:
            return None

    def _set_aside(self, cause: str) -> None:
        aside = keep_aside(self.path)
        with suppress(OSError):  # A journal belongs to the old file, and may help to mend it.
            Path(f"{self.path}-journal").rename(f"{aside}-journal")
        self._warn(f"Damaged progress kept as {aside.name}: {cause}")


def _migrate(connection: sqlite3.Connection, migrations: Migrations) -> None:
    for statements in migrations:
        for statement in statements:
            connection.execute(statement)
