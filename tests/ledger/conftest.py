import pytest

from tests.ledger.records import ledger_at


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """As elsewhere, but these tests are many and short, so they take turns in one database."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres").emptied_database()
    return f"sqlite:///{tmp_path}/plangate.db"


@pytest.fixture
async def ledger(database_url):
    """An empty ledger whose clock stands still, once on each database."""
    async with ledger_at(database_url) as ledger:
        yield ledger
