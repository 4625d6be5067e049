"""Reading a call's arguments, which are strings in a form and typed in JSON."""

import json
from collections.abc import Sequence
from typing import Any, TypeVar

from plangate.sandbox.directory import BOT_USER_ID, Channel, Json, Person
from plangate.sandbox.errors import Refusal
from plangate.sandbox.workspace import Workspace

T = TypeVar("T")


def string(args: Json, name: str, default: str | None = None) -> str:
    """Without a default, the argument is required."""
    value = args.get(name, default)
    if value is None:
        raise Refusal("invalid_arguments", f"missing required field: {name}")
    if not isinstance(value, str):
        raise Refusal("invalid_arguments", f"must provide a string [json-pointer:/{name}]")
    return value


def number(args: Json, name: str, default: int | None = None) -> int:
    value = str(args.get(name, default))
    if not value.isdecimal():
        raise Refusal("invalid_arguments", f"must provide a number [json-pointer:/{name}]")
    return int(value)


def flag(args: Json, name: str) -> bool:
    return args.get(name) in (True, "1", "true")


def structure(args: Json, name: str, error: str) -> Any:
    value = args.get(name)
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise Refusal(error) from None


def need_scope(slack: Workspace, scope: str) -> None:
    if scope not in slack.scopes:
        raise Refusal("missing_scope", needed=scope, provided=",".join(sorted(slack.scopes)))


def known_person(slack: Workspace, user: str) -> Person:
    if user not in slack.people:
        raise Refusal("user_not_found")
    return slack.people[user]


def known_channel(slack: Workspace, channel_id: str) -> Channel:
    """A private channel that the bot is not in does not exist for it."""
    channel = slack.channels.get(channel_id)
    if channel is None or not slack.can_see(BOT_USER_ID, channel):
        raise Refusal("channel_not_found")
    return channel


def joined_channel(slack: Workspace, channel_id: str) -> Channel:
    channel = known_channel(slack, channel_id)
    if BOT_USER_ID not in channel.members:
        raise Refusal("not_in_channel")
    return channel


def page_limit(slack: Workspace, args: Json) -> int:
    return min(number(args, "limit", 100) or 100, slack.page_size)


def cursor(args: Json) -> str | None:
    given = string(args, "cursor", "")
    if given and not (given.startswith("next:") and given[5:].replace(".", "", 1).isdecimal()):
        raise Refusal("invalid_cursor")
    return given.removeprefix("next:") or None


def next_cursor(position: object | None) -> Json:
    return {"response_metadata": {"next_cursor": "" if position is None else f"next:{position}"}}


def page(slack: Workspace, args: Json, items: Sequence[T]) -> tuple[Sequence[T], Json]:
    """One page of a list, and the reply's fields that lead to the next."""
    start = int(float(cursor(args) or 0))
    end = start + page_limit(slack, args)
    return items[start:end], next_cursor(end if end < len(items) else None)
