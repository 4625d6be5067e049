import re

import aiohttp
import pytest
from playwright.async_api import expect

from tests.sandbox.samples import (
    ANA,
    BO,
    CARD,
    DEPLOYS,
    actions,
    button,
    paragraph,
    post,
    rich,
    run,
    section,
    table,
)
from tests.support.browser import PHONE, open_page

NOON = 1_800_014_400  # 15 January 2027, 12:00 UTC
HOSTILE = "<img src=x onerror=alert(1)> *as typed* :rocket:"
EVERYTHING = [
    section("*Bold* `a*b*c` &lt;b&gt; <@U0BO> <!subteam^S0SRE> :rocket: :constructor:"),
    section(f"<!date^{NOON}^{{date_num}} {{time}}|noon> <javascript:alert(1)|a script>"),
    {"type": "divider"},
    rich(
        paragraph(run(HOSTILE), {"type": "link", "url": "https://example.com/", "text": "docs"}),
        paragraph({"type": "link", "url": "data:text/html,x", "text": "some data"}),
        {
            "type": "rich_text_list",
            "style": "ordered",
            "offset": 4,
            "elements": [paragraph(run("Fifth"))],
        },
        {"type": "rich_text_quote", "elements": [run("Quoted")]},
        {"type": "rich_text_preformatted", "elements": [run("x" * 300)]},
    ),
    table(["Table", "Rows"], ["orders" * 20, "12"]),
    {"type": "context", "elements": [{"type": "mrkdwn", "text": "Small print"}]},
]


async def test_people_answer_on_the_page(slack, client, connect):
    bot = await connect("socket")
    card = await post(slack, client)
    async with open_page(slack.url) as page:
        await page.get_by_label("Acting as").select_option("Bo")
        await page.get_by_role("button", name="Abandon").click()
        await page.get_by_role("alertdialog").get_by_role("button", name="Keep it").click()
        await page.get_by_role("button", name="Abandon").click()
        await page.get_by_role("alertdialog").get_by_role("button", name="Abandon task").click()

        await page.get_by_role("button", name="Request changes").click()
        modal = page.get_by_role("dialog", name="Request changes")
        await modal.get_by_role("button", name="Send").click()
        await expect(modal.get_by_role("alert")).to_have_text(
            "Please complete this required field."
        )
        await modal.get_by_label("Notes").fill("no")
        await modal.get_by_label("Tonight").check()
        await modal.get_by_label("Tests").check()
        await modal.get_by_label("Regions").select_option(["EU", "US"])
        await modal.get_by_role("button", name="Send").click()
        await expect(modal.get_by_role("alert")).to_have_text("Say more.")
        await modal.get_by_label("Notes").fill("Back it up first")
        await modal.get_by_role("button", name="Send").click()
        await expect(modal).to_be_hidden()

        presses = [
            (b["user"]["id"], b["actions"][0]["action_id"]) for b in bot.bodies if "actions" in b
        ]
        assert presses == [(BO, "abandon"), (BO, "form")]
        values = bot.bodies[-1]["view"]["state"]["values"]
        assert values["notes"]["text"]["value"] == "Back it up first"
        assert values["when"]["pick"]["selected_option"]["value"] == "tonight"
        assert values["size"]["pick"]["selected_option"] is None
        assert len(values["checks"]["pick"]["selected_options"]) == 1
        assert len(values["regions"]["pick"]["selected_options"]) == 2

        await page.get_by_role("link", name="Reply in thread").click()
        reply = page.get_by_role("textbox", name="Reply")
        await reply.press_sequentially("half ")
        await slack.reply(ANA, card, "meanwhile")
        await expect(page.get_by_role("log", name="Replies")).to_contain_text("meanwhile")
        await page.keyboard.type("typed\n")
        await slack.until(lambda: len(slack.thread(card)) == 2)
        assert (slack.thread(card)[1].user, slack.thread(card)[1].text) == (BO, "half typed")

        await page.get_by_role("textbox", name="Message").fill("/plangate status")
        await page.get_by_role("button", name="Send message").click()
        private = page.get_by_role("article").filter(has_text="Only visible to you")
        await expect(private).to_contain_text("You said status")
        await page.get_by_label("Acting as").select_option("Ana")
        await expect(private).to_have_count(0)

        await page.get_by_role("link", name="Plangate").click()
        home = page.get_by_role("region", name="App Home")
        await expect(home).to_contain_text("Waiting on @Ana")
        bot.broken, slack.ack_timeout = True, 0.2
        await home.get_by_role("button", name="Approve").click()
        await expect(page.get_by_role("alert")).to_contain_text("did not respond")


async def test_a_permalink_on_a_phone_draws_every_block_and_keeps_text_as_text(slack, client):
    card = await post(slack, client, channel="C0PROD")
    reply = await post(slack, client, EVERYTHING, channel="C0PROD", thread_ts=card.ts)
    await client.files_upload_v2(
        channel="C0PROD",
        thread_ts=card.ts,
        filename="plan.html",
        content="<b>é</b>\n" * 200 + "End",
    )
    async with open_page(slack.permalink(reply), viewport=PHONE, timezone_id="Asia/Tokyo") as page:
        linked = page.get_by_role("log", name="Replies").locator("[aria-current]")
        await expect(linked).to_contain_text("Bold a*b*c <b> @Bo @sre 🚀 :constructor:")
        await expect(linked).to_contain_text(re.compile(r"2027-01-15 9:00\sPM a script"))
        for text in (HOSTILE, "some data", "Quoted", "Small print"):
            await expect(linked).to_contain_text(text)
        await expect(linked.locator(".content").get_by_role("link")).to_have_text(["docs"])
        await expect(linked.get_by_role("list")).to_have_attribute("start", "5")
        await expect(linked.get_by_role("cell", name="12")).to_be_attached()
        assert (await page.get_by_role("complementary").bounding_box())["width"] == PHONE["width"]
        assert await linked.evaluate("node => node.scrollWidth") == PHONE["width"]

        await expect(page.get_by_role("button", name="Approve")).to_have_count(1)

        await page.get_by_role("button", name="plan.html").click()
        await expect(page.get_by_role("dialog", name="plan.html")).to_contain_text("<b>é</b> End")
        await page.keyboard.press("Escape")
        await page.get_by_role("link", name="Close thread").click()
        await page.get_by_role("button", name="Channels").click()
        await page.get_by_role("link", name="deploys").click()
        await expect(page.get_by_role("log", name="Messages")).to_have_text("No messages yet.")


@pytest.fixture
async def http(slack):
    async with aiohttp.ClientSession(slack.url) as session:
        yield session


def press_of(card):
    [approve, *_] = CARD[1]["elements"]
    where = {"channel": DEPLOYS, "ts": card.ts, "block_id": "plangate:q1"}
    return {"do": "press", "user": ANA, "button": approve, **where}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "example.com", "Origin": "http://example.com"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
async def test_only_the_page_itself_can_press(slack, client, connect, http, headers, status):
    card = await post(slack, client)
    bot = await connect("http")
    response = await http.post("/page/act", json=press_of(card), headers=headers)
    assert (response.status, len(bot.bodies)) == (status, int(status == 200))


async def test_the_page_never_presses_a_button_that_took_anothers_place(slack, client, http):
    card = await post(slack, client)
    replaced = actions(button("Approve", value="q2", style="primary")) | {"block_id": "plangate:q1"}
    await client.chat_update(channel=DEPLOYS, ts=card.ts, blocks=[replaced], text="New")
    response = await http.post("/page/act", json=press_of(card))
    assert "no longer there" in (await response.json())["problem"]


async def test_reading_the_page_changes_nothing_and_hides_private_channels(slack, client, http):
    await post(slack, client, channel="C0SECRET")
    assert (await http.get("/page/act")).status == 405
    assert (await http.get("/home")).status == 200
    screen = await (await http.get("/page/screen?user=U0BO&channel=C0SECRET")).json()
    assert (screen["channel"], screen["messages"]) == (None, [])
    assert len(slack.channels) == 4


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"do": "dance", "user": "U0ANA"}', b"\xff"])
async def test_a_bad_request_is_explained(http, body):
    response = await http.post("/page/act", data=body, headers={"Content-Type": "application/json"})
    assert response.status == 400
    assert (await response.json())["problem"]


async def test_a_permalink_reaches_a_message_older_than_the_page_shows(slack, http):
    oldest, *_ = [(await slack.say(ANA, "C0NOBOT", str(n))).message for n in range(250)]
    screen = await (await http.get(f"/page/screen?channel=C0NOBOT&focus={oldest.ts}")).json()
    assert [message["text"] for message in screen["messages"][:2]] == ["0", "50"]
