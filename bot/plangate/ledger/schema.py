"""Numbered migrations. A file in migrations/ is never changed once it is released."""

import re
from functools import partial
from importlib.resources import files

from plangate.core.errors import SetupError
from plangate.ledger.database import Connection, Database, Source

_FILES = files(__package__).joinpath("migrations").iterdir()
# An editor's backup, or a Finder's notes, must not count as a migration.
_MIGRATIONS = sorted(
    (file for file in _FILES if re.fullmatch(r"\d{4}_\w+\.sql", file.name)), key=lambda f: f.name
)
VERSION = len(_MIGRATIONS)


def no_ledger(database: Database) -> SetupError:
    return SetupError(
        f"{database.name} is not a Plangate ledger, and was left alone. "
        "Point PLANGATE_DATABASE_URL at a ledger, or at a place for a new one."
    )


async def version(database: Database, connection: Source) -> int:
    """The schema's number, 0 if the database is empty. Refuses what this release can't read."""
    tables = {row[0] for row in await connection.fetch(database.list_tables)}
    if not tables:
        return 0
    if "plangate_schema" not in tables:
        raise no_ledger(database)
    ((found,),) = await connection.fetch("SELECT max(version) FROM plangate_schema")
    if not isinstance(found, int):
        raise no_ledger(database)
    if found > VERSION:
        raise SetupError(
            f"{database.name} has schema {found}, and this Plangate knows only up to {VERSION}. "
            "Upgrade Plangate, or restore a backup from before the upgrade."
        )
    return found


async def migrate(database: Database) -> None:
    """Bring the schema up to date, in one transaction. Replicas that start together take turns."""
    await database.write(partial(upgrade, database))


async def upgrade(database: Database, connection: Connection) -> None:
    """`migrate`, within a transaction that has begun."""
    found = await version(database, connection)
    if not found:
        await connection.execute("CREATE TABLE plangate_schema (version INTEGER PRIMARY KEY)")
    for number, migration in enumerate(_MIGRATIONS[found:], found + 1):
        script = re.sub("--.*", "", migration.read_text("utf-8"))
        for statement in filter(str.strip, script.split(";")):
            await connection.execute(statement.replace("{serial}", database.serial))
        await connection.execute("INSERT INTO plangate_schema VALUES (?)", number)
