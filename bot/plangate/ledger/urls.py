"""From a database URL to the database."""

from pathlib import Path

from plangate.core.errors import SetupError
from plangate.ledger.database import Database
from plangate.ledger.sqlite import Sqlite


def database_at(url: str) -> Database:
    scheme, _, rest = url.partition("://")
    if scheme.lower() == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:"):
        return Sqlite(Path(rest[1:]))
    if scheme.lower() not in ("postgres", "postgresql"):
        raise SetupError(
            "The database URL is not one that Plangate can use. Set PLANGATE_DATABASE_URL to "
            "sqlite:///plangate.db, or to postgresql://user:password@host/name."
        )
    try:
        from plangate.ledger.postgres import Postgres
    except ModuleNotFoundError:
        raise SetupError(
            "PostgreSQL needs the extra plangate[postgres]. "
            "In Plangate's folder, run: pip install '.[postgres]'"
        ) from None
    try:
        return Postgres(url)
    except ValueError:
        raise SetupError("The database URL is malformed. Percent-encode its password.") from None
