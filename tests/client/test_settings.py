import subprocess
import sys
from pathlib import Path

import pytest

from plangate import AsyncClient, Client
from plangate.core.errors import SetupError
from tests.client.scripted import approved


def test_arguments_beat_the_environment_which_beats_dotenv(monkeypatch):
    Path(".env").write_text("PLANGATE_URL=http://127.0.0.1:1\nPLANGATE_TOKEN=secret\n")
    assert Client().url == "http://127.0.0.1:1"
    monkeypatch.setenv("PLANGATE_URL", "http://127.0.0.1:2/")
    assert Client().url == "http://127.0.0.1:2"
    assert Client("http://127.0.0.1:3").url == "http://127.0.0.1:3"


def test_port_counts_only_in_dotenv(monkeypatch):
    monkeypatch.setenv("PORT", "3000")
    assert Client(token="secret").url == "http://127.0.0.1:8737"
    Path(".env").write_text("PORT=9000\n")
    assert Client(token="secret").url == "http://127.0.0.1:9000"


def test_dotenv_reads_the_same_however_it_was_saved(scripted):
    text = f'\ufeffplangate_url = {scripted.url} \r\n\r\nexport PLANGATE_TOKEN="secret"\r\n'
    Path(".env").write_bytes(text.encode())
    scripted.play(approved())
    Client().get("q_1")
    assert scripted.seen[0].headers["Authorization"] == "Bearer secret"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("PORT=80".encode("utf-16"), "not UTF-8"), (b"PORT=http", "PORT in .env")],
)
def test_a_bad_dotenv_is_named(content, cause):
    Path(".env").write_bytes(content)
    with pytest.raises(SetupError, match=cause):
        Client(token="secret")


@pytest.mark.parametrize("token", [None, "", "hunter\n2", "hunter 2", "hunteré"])
def test_a_missing_or_broken_token_is_named_but_not_shown(token):
    with pytest.raises(SetupError, match="PLANGATE_TOKEN") as raised:
        Client(token=token)
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "localhost:8737",
        "http://",
        "http://[::1",
        "http://localhost:port",
        "http://localhost:99999",
        "http://local host",
        "http://local..host",
        "http://local\\host",
        "http://localhost?x=1",
        "http://me:hunter@localhost",
    ],
)
def test_a_bad_url_is_named_but_not_shown(url):
    with pytest.raises(SetupError, match="PLANGATE_URL") as raised:
        Client(url, "secret")
    assert "hunter" not in str(raised.value)


def test_both_clients_have_the_same_methods():
    def public(cls):
        return {name for name in vars(cls) if not name.startswith("_")}

    assert public(Client) - {"close"} == public(AsyncClient)


@pytest.mark.parametrize(
    ("code", "allowed"),
    [
        ("import plangate", set()),
        ("from plangate import Client", {"urllib3"}),
        ("import plangate.cli.show, plangate.cli.ask, plangate.cli.run", {"urllib3", "click"}),
    ],
)
def test_only_what_is_used_is_loaded(code, allowed):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"aiohttp", "aiosqlite", "click", "pydantic", "rich", "slack_sdk", "urllib3", "yaml"}
    assert heavy & set(loaded) == allowed
