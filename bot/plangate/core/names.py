"""How channels and people are named in a route, and the one spelling that is kept of each."""

import re

ANYONE = "anyone"
"""Every full member of the Slack workspace."""
WRITERS = "role:write"
"""Everyone who may push to the GitHub repository. Written `write`, which is also a valid login."""

_SLACK_ID = re.compile(r"[A-Z][A-Z0-9]{1,30}|[a-zA-Z][0-9][a-zA-Z0-9]{0,29}")
_EMAIL = re.compile(r"[^@\s,<>]+@[^@\s,<>]+\.[^@\s,<>]+")
_LOGIN = re.compile(r"@?([a-z0-9][a-z0-9_-]{0,38})")
_REPOSITORY = re.compile(r"[a-z0-9][a-z0-9_-]*/(?!\.+$)[a-z0-9_.-]+")


def _slack_id(text: str, initials: str) -> str | None:
    # Lower case passes only before a digit, so that a name such as "deploys" is never an id.
    return text.upper() if _SLACK_ID.fullmatch(text) and text[0].upper() in initials else None


def slack_channel(text: str) -> str:
    if found := _slack_id(text.strip(), "CGDUW"):
        return found
    raise ValueError(
        f"{text!r} is not a channel id. Use the id, such as C0123ABCD, from the foot of the "
        "channel's details in Slack, or a person's id for a direct message"
    )


def slack_person(text: str) -> str | None:
    text = text.strip()
    return text.lower() if _EMAIL.fullmatch(text) else _slack_id(text, "UW")


def slack_approver(text: str) -> str:
    if text.strip().lower() == ANYONE:
        return ANYONE
    if found := slack_person(text) or _slack_id(text.strip(), "S"):
        return found
    raise ValueError(
        f"{text!r} names no approver. Use a user id (U0123ABCD), a group id (S0123ABCD), "
        "an email, or the word anyone"
    )


def github_repository(text: str) -> str:
    if _REPOSITORY.fullmatch(name := text.strip().lower()):
        return name
    raise ValueError(f"{text!r} is not a repository. Write it as owner/name")


def github_person(text: str) -> str | None:
    match = _LOGIN.fullmatch(text.strip().lower())
    return match[1] if match else None


def github_approver(text: str) -> str:
    if login := github_person(text):
        return WRITERS if login == "write" else login
    raise ValueError(f"{text!r} is not a GitHub login. Use logins, or write for all who may push")


def is_crowd(name: str) -> bool:
    """Whether a checked name can stand for more than one person."""
    return name in (ANYONE, WRITERS) or name.startswith("S")
