import pytest

from plangate.sandbox import SandboxError
from tests.sandbox.samples import ANA, BO, CARD, DEPLOYS, FORM, post, refusal, section


async def test_a_press_reaches_bolt_with_its_message(slack, client, bot):
    card = await post(slack, client)
    assert (await slack.press(ANA, card, "Approve")).acked
    body = bot.bodies[-1]
    assert body["user"]["id"] == ANA
    assert body["message"]["ts"] == body["container"]["message_ts"] == card.ts
    assert (body["actions"][0]["block_id"], body["actions"][0]["value"]) == ("plangate:q1", "q1")


async def test_an_unconfirmed_press_sends_nothing(slack, client, bot):
    card = await post(slack, client)
    before = len(bot.bodies)
    assert not (await slack.press(ANA, card, "Abandon", confirm=False)).acked
    assert len(bot.bodies) == before
    assert (await slack.press(ANA, card, "Abandon", confirm=True)).acked


async def test_only_a_stale_copy_keeps_its_buttons(slack, client, bot):
    card = await post(slack, client)
    stale = card.copy()
    await client.chat_update(channel=DEPLOYS, ts=card.ts, text="Done", blocks=[section("Done")])
    assert (card.buttons, card.edits, card.shown) == ([], 1, "Done")
    with pytest.raises(SandboxError, match="no such 'Approve' button"):
        await slack.press(ANA, card, "Approve")
    assert (await slack.press(ANA, stale, "Approve")).acked


async def test_an_ephemeral_is_one_persons_and_its_press_has_no_message(slack, client, bot):
    await client.chat_postEphemeral(channel=DEPLOYS, user=ANA, text="Psst", blocks=CARD)
    [private] = slack.ephemerals(ANA)
    assert slack.messages(DEPLOYS) == slack.ephemerals(BO) == []
    with pytest.raises(SandboxError, match="Only U0ANA"):
        await slack.press(BO, private, "Approve")
    await slack.press(ANA, private, "Approve")
    [body] = bot.bodies
    assert body["container"]["is_ephemeral"]
    assert "message" not in body


async def test_a_modal_stays_open_until_slack_and_the_app_accept_it(slack, client, bot):
    await slack.press(ANA, await post(slack, client), "Request changes")
    empty = await slack.submit(ANA, {})
    assert (empty.payload, list(empty.errors)) == (None, ["notes"])
    assert (await slack.submit(ANA, {"Notes": "x" * 3001})).payload is None
    assert (await slack.submit(ANA, {"Notes": "no"})).errors == {"notes": "Say more."}
    assert "Say more." in slack.modal(ANA).shown

    assert (await slack.submit(ANA, {"notes": "a < b", "When": "Now", "Regions": ["us"]})).acked
    assert slack.modal(ANA) is None
    values = bot.bodies[-1]["view"]["state"]["values"]
    assert values["notes"]["text"]["value"] == "a < b"
    assert values["when"]["pick"]["selected_option"]["value"] == "now"
    assert values["size"]["pick"]["selected_option"] is None
    assert [option["value"] for option in values["regions"]["pick"]["selected_options"]] == ["us"]


async def test_a_trigger_works_once_and_for_three_seconds(slack, client):
    card = await post(slack, client)
    first, second = [(await slack.press(ANA, card, "Approve")).payload for _ in range(2)]
    await client.views_open(trigger_id=first["trigger_id"], view=FORM)
    again = await refusal(client.views_open(trigger_id=first["trigger_id"], view=FORM))
    slack.clock.advance(3)
    late = await refusal(client.views_open(trigger_id=second["trigger_id"], view=FORM))
    assert (again["error"], late["error"]) == ("exchanged_trigger_id", "expired_trigger_id")


async def test_a_commands_ack_is_shown_privately(slack, bot):
    result = await slack.command(ANA, DEPLOYS, "/plangate status")
    assert slack.ephemerals(ANA) == [result.message]
    assert result.message.shown == "You said status"
    with pytest.raises(SandboxError, match="not a command"):
        await slack.command("U0OUT", DEPLOYS, "/plangate status")


async def test_a_press_on_app_home_has_no_channel(slack, bot):
    await slack.open_home(ANA)
    assert slack.home(ANA).shown == "Waiting on @Ana\nApprove"
    assert (await slack.press(ANA, slack.home(ANA), "Approve")).acked
    assert not {"channel", "message", "response_url"} & set(bot.bodies[-1])


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("a < b && c", "a &lt; b &amp;&amp; c"),
        ("<!channel> &lt;", "&lt;!channel&gt; &amp;lt;"),
        ("@Plangate ok, @bo.", "<@U0PLANGATE> ok, <@U0BO>."),
        ("@sre @here @nobody #prod", "<!subteam^S0SRE|@sre> <!here> @nobody <#C0PROD|prod>"),
        ("see https://example.com/?a=1&b=2.", "see <https://example.com/?a=1&amp;b=2>."),
        ("example.com, app.py", "<http://example.com|example.com>, app.py"),
        ("bo@example.com", "<mailto:bo@example.com|bo@example.com>"),
        ("*yes* 👍🏻", "*yes* :+1::skin-tone-2:"),
    ],
)
async def test_typing_is_encoded_as_slack_does(slack, client, typed, sent):
    result = await slack.reply(ANA, await post(slack, client), typed)
    assert result.payload["event"]["text"] == sent


async def test_replies_edits_and_deletions_arrive_as_events(slack, client, bot):
    card = await post(slack, client)
    reply = (await slack.reply(ANA, card, "ok", thread_broadcast=True)).message
    await slack.reply(BO, card, "look", file_share=True, as_bot=True)
    await slack.edit(ANA, reply, "no")
    await slack.delete(ANA, reply)
    await slack.delete(ANA, card)
    echo, broadcast, shared, changed, deleted, tombstone = bot.events
    assert (echo["bot_id"], echo["ts"]) == (slack.bot_id, card.ts)
    assert broadcast["root"]["ts"] == broadcast["thread_ts"] == card.ts
    assert (shared["subtype"], shared["user"], shared["bot_id"]) == ("file_share", BO, "B0OTHER")
    assert (changed["previous_message"]["text"], changed["message"]["text"]) == ("ok", "no")
    assert "user" not in changed
    assert deleted["deleted_ts"] == reply.ts
    assert tombstone["message"]["subtype"] == "tombstone"
    assert [message.text for message in slack.thread(card)] == ["look"]


async def test_the_bot_hears_nothing_where_it_is_not_a_member(slack, bot):
    assert (await slack.say(ANA, "C0NOBOT", "hello")).payload is None
    assert bot.bodies == []


async def test_nobody_acts_in_a_channel_that_they_cannot_see(slack, client):
    card = await post(slack, client, channel="C0SECRET")
    with pytest.raises(SandboxError, match="Bo can't see C0SECRET"):
        await slack.press(BO, card, "Approve")
