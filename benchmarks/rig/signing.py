"""Requests as Slack signs them."""

import hmac
import time

from benchmarks.rig.load import request

SIGNING_SECRET = "benchmark-signing-secret"
BOT_TOKEN = "xoxb-benchmark"
FORM, JSON = "application/x-www-form-urlencoded", "application/json"


def signed(body: str, content_type: str) -> bytes:
    """A request for /slack/events, good for five minutes."""
    now = str(int(time.time()))
    digest = hmac.digest(SIGNING_SECRET.encode(), f"v0:{now}:{body}".encode(), "sha256")
    headers = {
        "Content-Type": content_type,
        "X-Slack-Request-Timestamp": now,
        "X-Slack-Signature": f"v0={digest.hex()}",
    }
    return request("POST", "/slack/events", body.encode(), headers)


def signed_event(event: str) -> bytes:
    """`event` is JSON."""
    envelope = f'"type":"event_callback","team_id":"T0SANDBOX","event_id":"Ev{time.time_ns()}"'
    return signed(f'{{{envelope},"event":{event}}}', JSON)
