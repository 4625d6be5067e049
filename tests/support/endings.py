"""For tests in which an agent asks by itself: find its card, and end it as people would."""

from tests.support.stack import ANA, READER, eventually

ENDINGS = ["approve", "request changes", "abandon", "timeout"]
NOTES = "Take a backup first"


async def open_cards(stack, count=1):
    """The open questions with their cards, once there are `count` and Slack has them whole."""

    async def asked():
        page = await stack.call("GET", "/v1/questions?status=open", token=READER)
        return len(page["items"]) == count and page["items"]

    questions = await eventually(asked, 30)
    await stack.quiet()
    return [(question, await stack.card(question)) for question in questions]


async def end(stack, ending, notes=NOTES):
    """End the one open question in one of the `ENDINGS`, and return it as it was asked."""
    [(question, card)] = await open_cards(stack)
    if ending == "timeout":
        stack.clock.advance(question["timeout_seconds"])
    else:
        await stack.slack.press(ANA, card, ending.capitalize())
    if ending == "request changes":
        await stack.slack.submit(ANA, notes)
    return question
