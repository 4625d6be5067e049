"""The floor, a Bolt app that only acks: `python -m benchmarks.rig.bare_bolt API_URL`.

It imports nothing of the benchmarks', since its memory is measured.
"""

import os
import sys

from aiohttp import web
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient


async def acknowledge(ack: AsyncAck) -> None:
    await ack()


def main(api_url: str) -> None:
    client = AsyncWebClient(os.environ["BOT_TOKEN"], base_url=api_url)
    app = AsyncApp(client=client, process_before_response=True)
    app.action("approve")(acknowledge)
    web.run_app(app.web_app(), host="127.0.0.1", port=0, access_log=None)


if __name__ == "__main__":
    main(sys.argv[1])
