"""Get an approval through `plangate mcp`, with the calls that a model would make."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

PLANGATE = StdioServerParameters(
    command="plangate",
    args=["mcp"],
    env={name: os.environ[name] for name in ("PLANGATE_URL", "PLANGATE_TOKEN")},
)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return result.structured_content


async def main(server=PLANGATE):
    async with Client(server) as client:
        question = await call(client, "request_approval", plan="Drop the table `old_orders`")
        while question["outcome"] == "pending":
            question = await call(client, "wait_for_answer", question_id=question["question_id"])
    print(question["outcome"], question["notes"])
    return 0 if question["proceed"] else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
