"""An OpenAI Agents SDK agent whose tool needs approval."""

import asyncio
import uuid

from agents import Agent, Runner, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

from plangate.integrations.openai_agents import aresolve_approvals


@function_tool(needs_approval=True)
def deploy(service: str) -> str:
    """Deploy a service to production."""
    print(f"Deployed {service}")
    return "Done"


async def main() -> None:
    set_tracing_disabled(True)
    call = function_call("deploy", {"service": "shop"}, call_id="call_1")
    model = ScriptedModel([[call], [assistant_message("Finished")]])  # Stands in for your model.
    agent = Agent(name="Deployer", model=model, tools=[deploy])
    task = f"deploy-{uuid.uuid4()}"

    result = await Runner.run(agent, "Deploy the shop")
    while result.interruptions:
        result = await Runner.run(agent, await aresolve_approvals(result, thread_id=task))

    for item in result.new_items:
        if item.type == "tool_call_output_item":
            print(f"The model read: {item.output}")


if __name__ == "__main__":
    asyncio.run(main())
