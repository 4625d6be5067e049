"""A server that can't start says which setting is at fault, and the cure."""

import os

import pytest

from plangate.core.errors import SetupError
from plangate.sandbox import Sandbox
from plangate.server.server import Server
from plangate.server.settings import Settings
from tests.support.processes import clean_environment, spawn
from tests.support.stack import environment


@pytest.fixture
async def slack():
    async with Sandbox() as slack:
        yield slack


@pytest.fixture
def set_environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def set_environment(variables):
        for name in set(os.environ) - set(clean_environment()):
            monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_environment


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"SLACK_BOT_TOKEN": None}, "SLACK_BOT_TOKEN is not set"),
        ({"SLACK_BOT_TOKEN": "xoxb-hunter2"}, "SLACK_BOT_TOKEN: Slack answered auth.test with"),
        ({"SLACK_BOT_TOKEN": "xoxp-hunter2"}, "SLACK_BOT_TOKEN: holds a user's token"),
        ({"SLACK_BOT_TOKEN": "xapp-hunter2"}, "SLACK_BOT_TOKEN: holds an app-level token"),
        ({"SLACK_APP_TOKEN": "xapp-hunter2"}, "SLACK_APP_TOKEN: Slack answered"),
        ({"SLACK_APP_TOKEN": " "}, "Neither SLACK_APP_TOKEN nor SLACK_SIGNING_SECRET"),
        ({"SLACK_API_URL": "http://127.0.0.1/"}, "SLACK_API_URL: must end in /api/"),
        ({"PLANGATE_CHANNEL": "#deploys"}, "PLANGATE_CHANNEL: '#deploys' is not a channel id"),
        ({"PLANGATE_CHANNEL": ""}, "PLANGATE_CHANNEL is not set"),
        ({"PLANGATE_APPROVERS": ","}, "PLANGATE_APPROVERS is not set"),
        ({"PLANGATE_APPROVERS": "everyone"}, "PLANGATE_APPROVERS: 'everyone' names no approver"),
        ({"PLANGATE_AGENT_TOKENS": "hunter2"}, "PLANGATE_AGENT_TOKENS: entry 1 is malformed"),
        (
            {"PLANGATE_AGENT_TOKENS": "a:hunter2", "PLANGATE_OPERATOR_TOKENS": "b:hunter2"},
            "b has the same secret as the agent a",
        ),
        ({"PLANGATE_DATABASE_URL": "mysql://u:hunter2@127.0.0.1/x"}, "PLANGATE_DATABASE_URL"),
        ({"PLANGATE_POLICY": "missing.yml"}, "missing.yml can't be read"),
        ({"PLANGATE_WEBHOOK_URL": "http://127.0.0.1/"}, "PLANGATE_WEBHOOK_SECRET is not set"),
        ({"PLANGATE_WEBHOOK_SECRET": "hunter2"}, "PLANGATE_WEBHOOK_SECRET: is not whsec_"),
        ({"PORT": "http"}, "PORT: should be a valid integer"),
    ],
)
async def test_a_bad_setting_is_named(slack, tmp_path, set_environment, variables, words):
    set_environment(environment(slack, tmp_path, **variables))
    with pytest.raises(SetupError) as refusal:
        await Server(Settings.load()).__aenter__()
    assert words in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


async def test_a_port_in_use_is_named(slack, tmp_path, set_environment):
    set_environment(environment(slack, tmp_path, PORT=slack.url.rstrip("/").rpartition(":")[2]))
    with pytest.raises(SetupError, match=r"is in use\. Stop what listens there, or set PORT"):
        await Server(Settings.load()).__aenter__()


async def test_dot_env_reads_the_same_however_it_was_saved(slack, tmp_path, set_environment):
    set_environment({})
    variables = environment(slack, tmp_path).items()
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables))
    clean = Settings.load()
    lines = (f'export {name.lower()} = " {value} " \r\n\r\n' for name, value in variables)
    (tmp_path / ".env").write_bytes("".join(lines).encode("utf-8-sig"))

    assert Settings.load().model_dump() == clean.model_dump()
    assert clean.slack_bot_token == slack.bot_token
    assert slack.bot_token not in f"{clean} {clean!r}"


async def test_serve_without_settings_exits_1_with_no_traceback(tmp_path):
    process = await spawn("serve", cwd=tmp_path)
    _, errors = await process.communicate()
    assert process.returncode == 1
    assert b"SLACK_BOT_TOKEN is not set" in errors
    assert b"Traceback" not in errors
    assert not list(tmp_path.iterdir())


async def test_a_missing_scope_is_warned_of_at_the_start(slack, tmp_path, set_environment, caplog):
    slack.scopes.remove("channels:history")
    set_environment(environment(slack, tmp_path))
    async with Server(Settings.load()):
        assert "The app lacks channels:history; add that" in caplog.text


async def test_a_route_that_can_hardly_be_meant_is_warned_of(
    slack, tmp_path, set_environment, caplog
):
    (tmp_path / "plangate.yml").write_text(
        "routes:\n  prod: {channel: C0PROD, approvers: U0ANA, agents: cj, timeout: 1h,\n"
        "    remind_every: 10m, escalate: {after: 1h, to: U0BO}}\n"
    )
    set_environment(environment(slack, tmp_path))
    async with Server(Settings.load()):
        no_token, too_late = caplog.records
    assert (no_token.route, no_token.message[:25]) == ("prod", "The agent cj has no token")
    assert "end after 1h, before escalate.after fires" in too_late.message
