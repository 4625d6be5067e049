from tests.support.stack import READER, eventually


async def first_open(stack):
    """The oldest open question, as soon as a client or a command has asked one."""

    async def open_questions():
        return (await stack.call("GET", "/v1/questions?status=open", token=READER))["items"]

    return (await eventually(open_questions))[0]
