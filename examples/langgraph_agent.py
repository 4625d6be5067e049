"""A LangChain agent whose tool needs approval. Kill it while it waits, and start it again.

Needs `langchain` and `langgraph-checkpoint-sqlite`. Its argument, if any, names the task.
"""

import sys

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite import SqliteSaver

from plangate.integrations.langgraph import run


class ScriptedModel(BaseChatModel):
    """Stands in for your model: it calls the tool, then repeats what came of it."""

    _llm_type = "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *_, **__):
        if isinstance(messages[-1], ToolMessage):
            reply = AIMessage(f"Model: {messages[-1].content}")
        else:
            call = {"name": "deploy", "args": {"service": "shop"}, "id": "call_1"}
            reply = AIMessage("", tool_calls=[call])
        return ChatResult(generations=[ChatGeneration(message=reply)])


def deploy(service: str) -> str:
    """Deploy a service to production."""
    print(f"Deployed {service}")
    return "Done"


if __name__ == "__main__":
    model = ScriptedModel()
    config = {"configurable": {"thread_id": sys.argv[1] if sys.argv[1:] else "deploy-412"}}
    with SqliteSaver.from_conn_string("checkpoints.db") as checkpointer:
        approval = HumanInTheLoopMiddleware(interrupt_on={"deploy": True})
        agent = create_agent(model, [deploy], middleware=[approval], checkpointer=checkpointer)
        state = run(agent, {"messages": "Deploy the shop"}, config)
    print(state["messages"][-1].content)
