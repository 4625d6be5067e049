import asyncio

import pytest
from aiohttp.test_utils import TestServer
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from plangate.core.clock import MovableClock
from plangate.sandbox import Sandbox
from tests.sandbox.samples import FORM, section


@pytest.fixture
async def slack():
    async with Sandbox(clock=MovableClock()) as sandbox:
        yield sandbox


@pytest.fixture
def client(slack):
    return AsyncWebClient(slack.bot_token, base_url=slack.api_url, retry_handlers=[])


class Bot:
    """A small real Bolt app that notes what it is sent. While `broken`, it acks nothing."""

    def __init__(self, slack, client):
        self.bodies = []
        self.retries = []
        self.broken = False
        self.app = app = AsyncApp(
            client=client,
            signing_secret=slack.signing_secret,
            process_before_response=True,
            ignoring_self_events_enabled=False,
        )
        app.use(self.note)
        app.event("message")(self.acknowledge)
        app.event("app_home_opened")(self.publish_home)
        app.action("form")(self.open_form)
        app.action("approve")(self.acknowledge)
        app.action("abandon")(self.acknowledge)
        app.view("form")(self.take_form)
        app.command("/plangate")(self.answer_command)

    @property
    def events(self):
        return [body["event"] for body in self.bodies if "event" in body]

    async def note(self, body, request, next_):
        self.bodies.append(body)
        self.retries.append(int(request.headers.get("x-slack-retry-num", [0])[0]))
        await next_()

    async def acknowledge(self, ack):
        if self.broken:
            raise RuntimeError("broken on purpose")
        await ack()

    async def publish_home(self, event, client):
        approve = {"type": "button", "action_id": "approve"}
        approve["text"] = {"type": "plain_text", "text": "Approve"}
        blocks = [section(f"Waiting on <@{event['user']}>") | {"accessory": approve}]
        await client.views_publish(user_id=event["user"], view={"type": "home", "blocks": blocks})

    async def open_form(self, ack, body, client):
        await client.views_open(trigger_id=body["trigger_id"], view=FORM)
        await ack()

    async def take_form(self, ack, view):
        if view["state"]["values"]["notes"]["text"]["value"] == "no":
            await ack(response_action="errors", errors={"notes": "Say more."})
        else:
            await ack()

    async def answer_command(self, ack, command):
        await ack(f"You said {command['text']}")


@pytest.fixture
async def connect(slack, client):
    """Connects one more bot, through the door named."""
    stops = []

    async def connect(door):
        bot = Bot(slack, client)
        if door == "http":
            server = TestServer(bot.app.web_app())
            await server.start_server()
            stops.append(server.close)
            slack.request_urls.append(str(server.make_url("/slack/events")))
        else:
            hellos = slack.hellos
            bot.handler = AsyncSocketModeHandler(bot.app, slack.app_token, ping_interval=0.5)
            stops.append(bot.handler.close_async)
            await bot.handler.connect_async()
            await slack.until(lambda: slack.hellos > hellos)
        return bot

    yield connect
    await asyncio.gather(*(stop() for stop in stops))


@pytest.fixture(params=["socket", "http"])
async def bot(request, connect):
    return await connect(request.param)
