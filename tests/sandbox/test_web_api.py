import pytest
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from plangate.sandbox import Channel, Person
from tests.sandbox.samples import (
    ANA,
    BO,
    DEPLOYS,
    paragraph,
    plain,
    post,
    refusal,
    rich,
    run,
    section,
    table,
)

METADATA = {"event_type": "question", "event_payload": {"callback_id": "plangate:q1"}}


async def test_auth_test_tells_tokens_apart(slack, client):
    slack.scopes = {"commands", "chat:write"}
    bot = await client.auth_test()
    assert (bot["url"], bot["user_id"]) == (f"{slack.url}/", slack.bot_user_id)
    assert bot.headers["x-oauth-scopes"] == "chat:write,commands"
    assert "bot_id" not in (await client.auth_test(token=slack.user_token)).data
    assert (await refusal(client.auth_test(token="xoxb-wrong")))["error"] == "invalid_auth"
    anonymous = AsyncWebClient(base_url=slack.api_url)
    assert (await refusal(anonymous.auth_test()))["error"] == "not_authed"


@pytest.mark.parametrize(
    ("method", "args", "error"),
    [
        ("chat.shout", {}, "unknown_method"),
        ("apps.connections.open", {}, "not_allowed_token_type"),
        ("chat.postMessage", {"text": "x"}, "invalid_arguments"),
        ("chat.postMessage", {"channel": "C0NOBOT", "text": "x"}, "not_in_channel"),
        ("chat.postMessage", {"channel": "C0HIDDEN", "text": "x"}, "channel_not_found"),
        ("chat.postMessage", {"channel": "C0OLD", "text": "x"}, "is_archived"),
        ("chat.postMessage", {"channel": DEPLOYS, "blocks": "{"}, "invalid_blocks_format"),
        (
            "chat.postEphemeral",
            {"channel": "C0SECRET", "user": BO, "text": "x"},
            "user_not_in_channel",
        ),
        ("conversations.info", {"channel": "#deploys"}, "channel_not_found"),
        ("conversations.history", {"channel": "C0NOBOT"}, "not_in_channel"),
        ("conversations.history", {"channel": DEPLOYS, "oldest": "x"}, "invalid_ts_oldest"),
        ("conversations.history", {"channel": DEPLOYS, "cursor": "x"}, "invalid_cursor"),
        ("conversations.replies", {"channel": DEPLOYS, "ts": "1.000001"}, "thread_not_found"),
        ("users.info", {"user": "U0NOBODY"}, "user_not_found"),
        ("users.lookupByEmail", {"email": "out@example.org"}, "users_not_found"),
        ("usergroups.users.list", {"usergroup": "S0NONE"}, "no_such_subteam"),
    ],
)
async def test_slacks_refusals(slack, client, method, args, error):
    slack.add(
        Channel("C0HIDDEN", "hidden", {ANA}, private=True),
        Channel("C0OLD", "old", {slack.bot_user_id}, archived=True),
    )
    assert (await refusal(client.api_call(method, params=args)))["error"] == error


async def test_scopes_are_checked_by_kind_of_channel(slack, client):
    slack.scopes -= {"groups:history", "users:read.email"}
    await client.conversations_history(channel=DEPLOYS)
    refused = await refusal(client.conversations_history(channel="C0SECRET"))
    assert (refused["error"], refused["needed"]) == ("missing_scope", "groups:history")
    assert "email" not in (await client.users_info(user=ANA))["user"]["profile"]
    assert (await slack.say(ANA, "C0SECRET", "unheard")).payload is None


async def test_the_directory_can_be_read_and_changed(slack, client):
    slack.add(Person("U0DEE", "Dee", "dee@example.com"))
    slack.groups["S0SRE"].members.add("U0DEE")
    slack.page_size = 2
    assert (await client.users_lookupByEmail(email="Dee@example.com"))["user"]["id"] == "U0DEE"
    assert (await client.usergroups_users_list(usergroup="S0SRE"))["users"] == [ANA, BO, "U0DEE"]
    assert [g["handle"] for g in (await client.usergroups_list())["usergroups"]] == ["sre", "leads"]
    assert (await client.users_info(user="U0GUEST"))["user"]["is_restricted"]
    assert (await client.users_info(user="U0OUT"))["user"]["team_id"] != slack.team_id
    assert [len(page["members"]) async for page in await client.users_list()] == [2, 2, 2]
    pages = await client.conversations_list(types="public_channel,private_channel")
    joined = {c["name"]: c["is_member"] async for page in pages for c in page["channels"]}
    assert joined == {"deploys": True, "prod": True, "secret": True, "nobot": False}
    assert ANA in (await client.conversations_members(channel="C0SECRET"))["members"]


async def test_a_post_to_a_person_lands_in_their_dm(slack, client):
    message = await post(slack, client, channel=ANA)
    assert (await client.conversations_open(users=ANA))["channel"]["id"] == message.channel
    assert slack.messages(ANA) == [message]


async def test_ts_rises_with_the_injected_clock(slack, client):
    first = await post(slack, client)
    slack.clock.advance(3600)
    frozen = slack.clock.now()
    slack.clock.now = lambda: frozen
    second, third = await post(slack, client), await post(slack, client)
    assert second.ts == f"{int(frozen.timestamp())}.{frozen.microsecond:06}"
    assert first.ts < second.ts < third.ts


async def test_history_and_threads_are_paged_and_bounded(slack, client):
    tops = [await post(slack, client, text=f"top {n}") for n in range(3)]
    replies = [(await slack.reply(ANA, tops[0], str(n))).message for n in range(3)]
    await slack.edit(ANA, replies[2], "changed")

    async def texts(call):
        return [[message["text"] for message in page["messages"]] async for page in await call]

    history, thread = client.conversations_history, client.conversations_replies
    assert await texts(history(channel=DEPLOYS, limit=2)) == [["top 2", "top 1"], ["top 0"]]
    span = {"channel": DEPLOYS, "oldest": tops[0].ts, "latest": tops[2].ts}
    assert await texts(history(**span)) == [["top 1"]]
    assert await texts(history(**span, inclusive=True)) == [["top 2", "top 1", "top 0"]]
    since = {"channel": DEPLOYS, "ts": tops[0].ts, "oldest": replies[0].ts}
    assert await texts(thread(**since, limit=1)) == [["top 0", "1"], ["top 0", "changed"]]
    parent, untouched, edited = (await thread(**since))["messages"]
    assert (parent["latest_reply"], parent["reply_count"]) == (replies[2].ts, 3)
    assert ("edited" in untouched, edited["edited"]["user"]) == (False, ANA)


async def test_metadata_is_indexed_kept_by_updates_and_read_on_request(slack, client):
    card = await post(slack, client, metadata=METADATA)
    await client.chat_update(channel=DEPLOYS, ts=card.ts, text="Only text")
    assert (slack.cards("plangate:q1"), card.blocks) == ([card], [])
    [bare] = (await client.conversations_history(channel=DEPLOYS))["messages"]
    [full] = (await client.conversations_history(channel=DEPLOYS, include_all_metadata=True))[
        "messages"
    ]
    assert (bare["metadata"], full["metadata"]) == ({"event_type": "question"}, METADATA)
    await slack.delete(ANA, card)
    assert slack.card("plangate:q1") is None


async def test_a_bad_metadata_type_is_dropped_with_a_warning(slack, client):
    metadata = METADATA | {"event_type": "plangate:question"}
    reply = await client.chat_postMessage(channel=DEPLOYS, text="x", metadata=metadata)
    assert reply["warning"]
    assert slack.message(DEPLOYS, reply["ts"]).metadata is None


@pytest.mark.parametrize(
    ("text", "block", "pinged"),
    [
        ("<@U0ANA> <!here> @bo", section("x"), {ANA, "here"}),
        ("x", section("@channel @sre"), {"channel", "S0SRE"}),
        ("x", section("@channel <!subteam^S0SRE>", verbatim=True), {"S0SRE"}),
        ("&lt;!here&gt;", {"type": "section", "text": plain("<!here>")}, set()),
        ("x", rich(paragraph(run("<@U0ANA> @here"), {"type": "user", "user_id": BO})), {BO}),
    ],
)
async def test_pings_are_recorded(slack, client, text, block, pinged):
    assert (await post(slack, client, [block], text=text)).pings == pinged


async def test_shown_is_what_a_reader_sees(slack, client):
    steps = {"type": "rich_text_list", "style": "ordered", "offset": 2}
    blocks = [
        section("*Approved* by <@U0ANA> &amp;lt; <!date^1^{time}|noon> `a*b*c`"),
        rich(steps | {"elements": [paragraph(run("*as typed*"))]}),
        table("ab", "cd"),
    ]
    shown = (await post(slack, client, blocks)).shown
    assert shown == "Approved by @Ana &lt; noon a*b*c\n3. *as typed*\na | b\nc | d"


async def test_an_upload_lands_in_the_thread_unless_forbidden(slack, client):
    card = await post(slack, client)
    upload = {"channel": DEPLOYS, "thread_ts": card.ts, "filename": "plan.md", "content": "é"}
    await client.files_upload_v2(**upload)
    slack.forbid_uploads = True
    refused = await refusal(client.files_upload_v2(**upload))
    assert refused["error"] == "file_uploads_except_images_disabled"
    [shared] = slack.thread(card)
    assert [(file.name, file.text) for file in shared.files] == [("plan.md", "é")]


async def test_a_response_url_replaces_the_card_unless_told_not_to(slack, client):
    card = await post(slack, client)
    hook = AsyncWebhookClient((await slack.press(ANA, card, "Approve")).payload["response_url"])
    for _ in range(4):
        await hook.send(text="Private", replace_original=False)
    assert (len(slack.ephemerals(ANA)), card.edits) == (4, 0)
    await hook.send(text="Overwritten")
    assert (await hook.send(text="A sixth use")).status_code == 404
    assert card.shown == "Overwritten"
