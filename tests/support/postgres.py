"""A real PostgreSQL of the tests' own, on loopback, which never runs as root."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import asyncpg

from tests.support.processes import free_port

_CONDA = Path(__file__).parents[2] / ".venv/postgresql/bin"  # From scripts/system-packages.


def _programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: int(p.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb") or shutil.which("initdb", path=_CONDA)
    assert initdb, "PostgreSQL is not installed. Run scripts/system-packages."
    return Path(initdb).resolve().parent


class Postgres:
    """Without `fsync` it is quicker, and still survives `stop`, but is no use for a benchmark."""

    def __init__(self, *, fsync=True):
        self._fsync = fsync
        self.port = free_port()
        self._bin = _programs()
        self._user = "nobody" if os.geteuid() == 0 else None
        self._numbers = itertools.count(1)
        self._reused = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="plangate-postgres-"))
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run(
            "initdb", "-D", "data", "-U", "plangate", "-A", "trust", "-E", "UTF8", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *exception):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        options += f" -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        """As a crash would: what was committed must be recovered from the log."""
        self._run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")

    def new_database(self, *options):
        """The URL of an empty database. `options` are createdb's."""
        name = f"ledger{next(self._numbers)}"
        server = ("-h", "127.0.0.1", "-p", str(self.port), "-U", "plangate")
        self._run("createdb", *server, *options, name)
        return f"postgresql://plangate@127.0.0.1:{self.port}/{name}"

    def emptied_database(self):
        """Always the same database, with no ledger in it: far cheaper than a new one."""
        self._reused = self._reused or self.new_database()
        self._run("psql", "-X", "-c", "DROP SCHEMA IF EXISTS plangate CASCADE", self._reused)
        return self._reused

    @staticmethod
    async def execute(url, sql):
        """Run `sql` in a session of its own. Returns the last status, such as "SELECT 2"."""
        connection = await asyncpg.connect(url)
        try:
            return await connection.execute(sql)
        finally:
            await connection.close()

    def _run(self, program, *arguments):
        command = [self._bin / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
