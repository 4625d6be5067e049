"""Block Kit for the sandbox's own tests."""

import pytest
from slack_sdk.errors import SlackApiError

ANA, BO, DEPLOYS = "U0ANA", "U0BO", "C0DEPLOYS"


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **options):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **options}}


def button(label, action_id="approve", **fields):
    return {"type": "button", "text": plain(label), "action_id": action_id, **fields}


def actions(*buttons):
    return {"type": "actions", "elements": list(buttons)}


def run(text, **style):
    return {"type": "text", "text": text} | ({"style": style} if style else {})


def paragraph(*elements):
    return {"type": "rich_text_section", "elements": list(elements)}


def rich(*elements):
    return {"type": "rich_text", "elements": list(elements)}


def table(*rows):
    cells = [[{"type": "raw_text", "text": text} for text in row] for row in rows]
    return {"type": "table", "rows": cells}


def choice(label, kind, *options):
    listed = [{"text": plain(option), "value": option.lower()} for option in options]
    element = {"type": kind, "action_id": "pick", "options": listed}
    block = {"type": "input", "block_id": label.lower(), "label": plain(label)}
    return block | {"optional": True, "element": element}


CONFIRM = {
    "title": plain("Abandon this task?"),
    "text": plain("It ends for good."),
    "confirm": plain("Abandon task"),
    "deny": plain("Keep it"),
    "style": "danger",
}
CARD = [
    {"type": "header", "text": plain("Deploy billing")},
    actions(
        button("Approve", value="q1", style="primary"),
        button("Request changes", "form"),
        button("Abandon", "abandon", confirm=CONFIRM, style="danger"),
    )
    | {"block_id": "plangate:q1"},
]
FORM = {
    "type": "modal",
    "callback_id": "form",
    "private_metadata": "q1",
    "title": plain("Request changes"),
    "submit": plain("Send"),
    "blocks": [
        {
            "type": "input",
            "block_id": "notes",
            "label": plain("Notes"),
            "element": {"type": "plain_text_input", "action_id": "text", "multiline": True},
        },
        choice("When", "radio_buttons", "Now", "Tonight"),
        choice("Checks", "checkboxes", "Lint", "Tests"),
        choice("Size", "static_select", "Small", "Large"),
        choice("Regions", "multi_static_select", "EU", "US"),
    ],
}


async def post(slack, client, blocks=CARD, channel=DEPLOYS, text="A card", **args):
    """Posts as the bot, lets the echo through, and returns the live message."""
    reply = await client.chat_postMessage(channel=channel, text=text, blocks=blocks, **args)
    await slack.settle()
    return slack.message(reply["channel"], reply["ts"])


async def refusal(call):
    with pytest.raises(SlackApiError) as caught:
        await call
    return caught.value.response
