"""A Pydantic AI agent whose tool needs approval."""

from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from plangate.integrations.pydantic_ai import approval_capability


def script(messages, _):
    """Stands in for your model: it calls the tool, then repeats what came of it."""
    last = messages[-1].parts[-1]
    if isinstance(last, ToolReturnPart):
        return ModelResponse([TextPart(f"Model: {last.content}")])
    return ModelResponse([ToolCallPart("deploy", {"service": "shop"})])


model = FunctionModel(script)
agent = Agent(model, capabilities=[approval_capability()])


@agent.tool_plain(requires_approval=True)
def deploy(service: str) -> str:
    """Deploy a service to production."""
    print(f"Deployed {service}")
    return "Done"


if __name__ == "__main__":
    print(agent.run_sync("Deploy the shop").output)
