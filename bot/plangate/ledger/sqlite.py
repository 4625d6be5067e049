"""SQLite: one server, one writing thread and one reading thread."""

import errno
import fcntl
import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, cast

import aiosqlite

from plangate.core.errors import SetupError, Unavailable
from plangate.ledger import schema
from plangate.ledger.changes import Changes
from plangate.ledger.database import Connection, Database, Row, T, Work

_ANY = "= ANY(?)"


class _Connection:
    """Never suspends: the coroutines that use it run to their end on the database's thread."""

    def __init__(self, raw: sqlite3.Connection) -> None:
        self._raw = raw

    def _run(self, run: Callable[[str, Any], sqlite3.Cursor], sql: str, values: Any) -> Any:
        if _ANY in sql:
            sql = sql.replace(_ANY, "IN (SELECT value FROM json_each(?))")
            values = [json.dumps(value) if isinstance(value, list) else value for value in values]
        try:
            cursor = run(sql, values)
            return cursor.fetchall() if cursor.description else cursor.rowcount
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            raise Unavailable(
                f"The database can't be used ({error}). Check its disk, then try again."
            ) from error

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        return cast("Sequence[Row]", self._run(self._raw.execute, sql, values))

    async def execute(self, sql: str, *values: object) -> int:
        return cast("int", self._run(self._raw.execute, sql, values))

    async def execute_many(self, sql: str, rows: Sequence[Row]) -> None:
        self._run(self._raw.executemany, sql, rows)

    async def announce(self, changes: Changes) -> None:
        """There is no other replica to tell."""

    async def in_transaction(self, work: Work[T]) -> T:
        await self.execute("BEGIN IMMEDIATE")
        try:
            result = await work(self)
            await self.execute("COMMIT")
        finally:
            if self._raw.in_transaction:
                await self.execute("ROLLBACK")
        return result


class _Thread(aiosqlite.Connection):
    """Runs a whole piece of work in one hop, since a hop costs more than a statement does."""

    def __init__(self, path: Path) -> None:
        uri = f"{path.as_uri()}?mode=rw"  # Never makes the file, whose mode would be too wide.
        super().__init__(
            lambda: sqlite3.connect(uri, uri=True, isolation_level=None), iter_chunk_size=1
        )

    async def run(self, work: Callable[[_Connection], Any]) -> Any:
        return await self._execute(self._finish, work)  # type: ignore[no-untyped-call]

    def _finish(self, work: Callable[[_Connection], Any]) -> Any:
        with closing(work(_Connection(self._conn))) as coroutine:
            try:
                coroutine.send(None)
            except StopIteration as finished:
                return finished.value
        raise RuntimeError("Work on the ledger may await nothing but the ledger.")


class Sqlite(Database):
    serial = "INTEGER PRIMARY KEY AUTOINCREMENT"
    list_tables = "SELECT name FROM sqlite_master WHERE type = 'table'"

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.name = str(path)
        self._lock_path = Path(f"{self.path}.lock")
        self._opened = AsyncExitStack()

    async def open(self) -> None:
        async with AsyncExitStack() as opened:
            try:
                self._lock(opened)
                self._writer = _Thread(self.path)
                await opened.enter_async_context(self._writer)
                await self._writer.run(self._prepare)
                self._reader = _Thread(self.path)
                await opened.enter_async_context(self._reader)
            except (OSError, sqlite3.Error, Unavailable) as error:
                raise self._explain(error) from None
            self._opened = opened.pop_all()

    def _lock(self, opened: AsyncExitStack) -> None:
        lock = os.open(self._lock_path, os.O_RDWR | os.O_CREAT, 0o600)
        opened.callback(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Plans are private, and SQLite gives its other files the same mode.
        os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600))

    async def _prepare(self, connection: Connection) -> None:
        await schema.version(self, connection)  # A stranger's file is refused before it is changed.
        await connection.fetch("PRAGMA journal_mode = WAL")
        await connection.execute("PRAGMA synchronous = FULL")
        await connection.execute("PRAGMA fullfsync = ON")  # On macOS a plain fsync is not durable.
        await connection.execute("PRAGMA temp_store = MEMORY")  # Savepoints need no file.

    def _explain(self, error: BaseException) -> SetupError:
        error = error.__cause__ or error
        if isinstance(error, BlockingIOError):
            return SetupError(
                f"Another server is using {self.name}. Stop it, or use PostgreSQL to run several."
            )
        if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
            return schema.no_ledger(self)
        if getattr(error, "sqlite_errorname", "") == "SQLITE_CORRUPT":
            return SetupError(f"{self.name} is damaged, and was left alone. Restore a backup.")
        why = getattr(error, "strerror", None) or error
        return SetupError(
            f"{self.name} can't be opened for writing ({why}). "
            "Point PLANGATE_DATABASE_URL at a file in a folder that you may write to."
        )

    async def inspect(self) -> int:
        try:
            TemporaryFile(dir=self.path.parent).close()  # The lock and the log go beside it.
            files = [path for path in (self.path, self._lock_path) if path.exists()]
            # Opening and closing the file would drop the locks of a server in this process.
            if not all(os.access(path, os.R_OK | os.W_OK) for path in files):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        except OSError as error:
            raise self._explain(error) from None
        return await self._version() if self.path in files else 0

    async def _version(self) -> int:
        thread = _Thread(self.path)
        try:
            async with thread:
                return cast("int", await thread.run(partial(schema.version, self)))
        except (sqlite3.Error, Unavailable) as error:
            raise self._explain(error) from None

    async def snapshot(self, into: Path) -> None:
        """Write the ledger, as of one commit, into an empty file. Needs no `open`.

        Raises `SetupError` if the ledger can't be read, and `OSError` if `into` can't be written.
        """
        if not await self._version():
            raise schema.no_ledger(self)
        try:
            async with _Thread(self.path) as thread:
                await thread.execute("VACUUM INTO ?", [str(into)])
        except sqlite3.Error as error:
            raise OSError(None, str(error)) from None

    async def close(self) -> None:
        await self._opened.aclose()

    async def read(self, work: Work[T]) -> T:
        return cast("T", await self._reader.run(work))

    async def write(self, work: Work[T]) -> T:
        return cast("T", await self._writer.run(lambda connection: connection.in_transaction(work)))
