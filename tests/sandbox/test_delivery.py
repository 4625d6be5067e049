import pytest

from plangate.core.errors import SetupError
from plangate.sandbox import Sandbox, SandboxError
from tests.sandbox.samples import ANA, DEPLOYS, post


def break_bot(slack, bot):
    bot.broken = True
    # Over HTTP it answers 500 at once; on a socket it stays silent.
    if not slack.request_urls:
        slack.ack_timeout = 0.1


async def test_an_event_without_an_ack_is_retried_three_times(slack, bot):
    break_bot(slack, bot)
    assert not (await slack.say(ANA, DEPLOYS, "ok")).acked
    for seconds, attempts in ((0, 2), (40, 2), (20, 3), (280, 3), (20, 4), (9999, 4)):
        slack.clock.advance(seconds)
        await slack.settle()
        await slack.until(lambda least=attempts: len(bot.retries) >= least)
        assert bot.retries == list(range(attempts))
    assert len({body["event_id"] for body in bot.bodies}) == 1


async def test_a_press_without_an_ack_is_not_retried(slack, client, bot):
    card = await post(slack, client)
    break_bot(slack, bot)
    result = await slack.press(ANA, card, "Approve")
    slack.clock.advance(999)
    await slack.settle()
    assert not result.acked
    assert len(await slack.until(lambda: [body for body in bot.bodies if "actions" in body])) == 1
    with pytest.raises(SandboxError, match="only events"):
        await slack.redeliver(result)


async def test_an_event_that_found_no_socket_comes_with_the_next_retry(slack, connect):
    await slack.say(ANA, DEPLOYS, "ok")
    await slack.settle()
    bot = await connect("socket")
    slack.clock.advance(60)
    assert await slack.until(lambda: bot.retries) == [2]


async def test_held_events_can_be_reordered_and_repeated(slack, bot):
    slack.hold_events()
    first = await slack.say(ANA, DEPLOYS, "one")
    await slack.say(ANA, DEPLOYS, "two")
    assert bot.bodies == []
    await slack.release_events(reversed)
    assert (await slack.redeliver(first)).acked
    assert [event["text"] for event in bot.events] == ["two", "one", "one"]
    assert bot.retries == [0, 0, 1]


@pytest.mark.parametrize("door", ["socket", "http"])
async def test_each_payload_goes_to_one_of_several_bots(slack, connect, door):
    bots = [await connect(door), await connect(door)]
    for number in range(10):
        await slack.say(ANA, DEPLOYS, str(number))
    assert all(bot.events for bot in bots)
    assert sorted(int(event["text"]) for bot in bots for event in bot.events) == list(range(10))


async def test_bolt_refuses_a_request_signed_with_another_secret(slack, connect):
    bot = await connect("http")
    slack.signing_secret = "another"
    assert not (await slack.say(ANA, DEPLOYS, "ok")).acked
    assert bot.bodies == []


@pytest.mark.parametrize(
    "upset",
    [
        Sandbox.drop_sockets,
        Sandbox.refresh_sockets,
        lambda slack: slack.drop_sockets(abruptly=True),
    ],
)
async def test_the_sdk_reconnects_after_a_lost_socket(slack, connect, upset):
    await connect("socket")
    await upset(slack)
    await slack.until(lambda: slack.hellos == 2)
    assert (await slack.say(ANA, DEPLOYS, "ok")).acked


async def test_sockets_are_refused_until_allowed(slack, connect):
    await connect("socket")
    slack.refuse_sockets()
    await slack.drop_sockets()
    await slack.until(lambda: slack.counts["apps.connections.open"] == 2)
    with pytest.raises(
        SandboxError, match=r"test_delivery\.py:\d+ still gives 0.*connections\.open"
    ):
        await slack.until(lambda: slack.sockets, timeout=0.1)
    slack.allow_sockets()
    assert await slack.until(lambda: slack.sockets) == 1


async def test_the_sdks_pings_are_answered(slack, connect):
    client = (await connect("socket")).handler.client
    first = await slack.until(lambda: client.last_ping_pong_time)
    await slack.until(lambda: client.last_ping_pong_time > first)
    assert slack.hellos == 1


async def test_a_port_in_use_is_explained(slack):
    with pytest.raises(SetupError, match="Choose another port"):
        async with Sandbox(port=int(slack.url.rpartition(":")[2])):
            pass
