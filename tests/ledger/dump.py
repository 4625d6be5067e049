"""`python -m tests.ledger.dump` writes the dump of a schema that is not released yet."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from plangate.ledger import schema
from tests.ledger.records import ledger_at, write_everything

STORED = Path(__file__).parent / "stored"
_HEAD = "-- Made by tests/ledger/dump.py. Once its schema is released, it never changes."


async def _fill(path):
    async with ledger_at(f"sqlite:///{path}") as ledger:
        await ledger.write(write_everything)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        path = Path(folder, "plangate.db")
        asyncio.run(_fill(path))
        with closing(sqlite3.connect(path)) as connection:
            lines = [_HEAD, *connection.iterdump(), ""]
    (STORED / f"schema_{schema.VERSION}.sql").write_text("\n".join(lines), "utf-8")
