"""Block Kit's small parts.

Someone's text goes only into `text` and `plain`, which Slack draws literally, or through `escape`.
"""

import html
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from ._fit import one_line
from .views import Block, Mention, Who

Element = dict[str, Any]

NAME_BYTES = 60
_BARE_MENTION = re.compile(r"(?<!\w)@(?=\w)")


def text(content: str, *styles: str) -> Element:
    """Rich text. Slack refuses an empty one, so that becomes a space."""
    element: Element = {"type": "text", "text": content or " "}
    if styles:
        element["style"] = dict.fromkeys(styles, True)
    return element


def link(url: str, label: str) -> Element:
    """A link of the bot's own making. Nobody else's link may have a label."""
    return {"type": "link", "url": url, "text": label or url}


def person(who: Who) -> Element:
    if not isinstance(who, Mention):
        return text(one_line(who, NAME_BYTES))
    if who.group:
        return {"type": "usergroup", "usergroup_id": who.id}
    return {"type": "user", "user_id": who.id}


def date(moment: datetime) -> Element:
    """A time that each reader sees in their own zone."""
    return {
        "type": "date",
        "timestamp": int(moment.timestamp()),
        "format": "{date_short_pretty} at {time}",
        "fallback": in_utc(moment),
    }


def in_utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(" ", "minutes").replace("+00:00", " UTC")


def paragraph(*elements: Element) -> Element:
    return {"type": "rich_text_section", "elements": list(elements)}


def quote(*elements: Element) -> Element:
    return {"type": "rich_text_quote", "elements": list(elements)}


def code(content: str) -> Element:
    return {"type": "rich_text_preformatted", "elements": [text(content)]}


def rich_text(*elements: Element) -> Block:
    return {"type": "rich_text", "elements": list(elements)}


def plain(content: str) -> Element:
    return {"type": "plain_text", "text": content or " ", "emoji": False}


def header(content: str) -> Block:
    return {"type": "header", "text": plain(content)}


def small_print(*elements: Element) -> Block:
    return {"type": "context", "elements": list(elements)}


def divider() -> Block:
    return {"type": "divider"}


def mrkdwn(markup: str) -> Element:
    """For the bot's own words only."""
    return {"type": "mrkdwn", "text": markup, "verbatim": True}


def section(markup: str) -> Block:
    """For the bot's own words only."""
    return {"type": "section", "text": mrkdwn(markup)}


def mrkdwn_mention(mention: Mention) -> str:
    return f"<!subteam^{escape(mention.id)}>" if mention.group else f"<@{escape(mention.id)}>"


def mrkdwn_mentions(people: Iterable[Who], room: int) -> list[str]:
    """The mentions among `people`, as many as fit in `room` bytes with separators."""
    mentions = []
    for who in people:
        if isinstance(who, Mention):
            mention = mrkdwn_mention(who)
            room -= len(mention) + len(", ")
            if room < 0:
                break
            mentions.append(mention)
    return mentions


def escape(content: str) -> str:
    """Text for a message's top-level `text`, where even a bare `@here` can be read as a ping."""
    return _BARE_MENTION.sub("\N{FULLWIDTH COMMERCIAL AT}", html.escape(content, quote=False))
