"""The examples for frameworks, run as their users run them, and the docs that quote them."""

import asyncio
import re
import runpy
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from plangate.core.errors import SetupError, TaskAbandoned

pytest_plugins = ["plangate.testing"]

ROOT = Path(__file__).parents[2]
AGENTS = ["langgraph_agent", "openai_agent", "pydantic_ai_agent"]


@pytest.fixture
def example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANGSMITH_TRACING", "false")

    def script(path):
        # `run_sync` leaves its thread with an event loop, which the runner here closes.
        with asyncio.Runner():
            runpy.run_path(str(path), run_name="__main__")

    def run(name):
        monkeypatch.setattr(sys, "argv", [name])
        with ThreadPoolExecutor(1) as thread:
            thread.submit(script, ROOT / "examples" / f"{name}.py").result()
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", [*AGENTS, "plain_function"])
def test_the_tool_runs_only_when_approved(approver, example, capsys, name):
    approver.approve()
    assert example(name).count("Deployed shop") == 1
    [question] = approver.questions
    assert (question.kind, question.title) == ("permission", "Run deploy")
    assert "shop" in question.plan

    approver.request_changes("Use staging first")
    said = example(name)
    assert "Use staging first" in said
    assert "Deployed" not in said

    approver.let_expire()
    said = example(name)
    assert "Nobody decided before the deadline" in said
    assert "Deployed" not in said

    approver.abandon()
    if name in AGENTS:
        with pytest.raises(TaskAbandoned, match="no more tools"):
            example(name)
        assert "Deployed" not in capsys.readouterr().out
    else:
        assert example(name) == "Run deploy: not approved. An approver abandoned the task.\n"


def test_the_plan_gate_goes_on_revises_or_fails(approver, example):
    approver.approve()
    assert example("langgraph_plan_gate") == "Applied:\n1. Add the column\n2. Backfill\n"

    approver.request_changes("ok")
    approver.approve()
    assert example("langgraph_plan_gate") == "Applied:\n1. Add the column\n2. ok\n"

    approver.abandon()
    assert example("langgraph_plan_gate") == "An approver abandoned the task.\n"

    approver.let_expire()
    assert example("langgraph_plan_gate") == "Nobody decided before the deadline.\n"


def test_a_killed_agent_goes_on_from_the_same_card_and_runs_its_tool_once(approver, example):
    approver.patience = 60
    command = [sys.executable, "-u", ROOT / "examples" / "langgraph_agent.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first:
        try:
            while first.poll() is None and not any(q.channel_ref for q in approver.questions):
                time.sleep(0.05)
        finally:
            first.kill()
        assert (first.stdout.read(), first.wait()) == ("", -signal.SIGKILL)
    [card] = approver.questions
    assert card.is_open

    approver.approve()
    assert example("langgraph_agent") == "Deployed shop\nModel: Done\n"
    assert [(q.question_id, q.proceed) for q in approver.questions] == [(card.question_id, True)]


@pytest.mark.parametrize("page", ["frameworks.md", "testing.md"])
def test_each_snippet_in_the_docs_is_tested_code(page):
    sources = [*ROOT.glob("examples/*.py"), *Path(__file__).parent.glob("test_*.py")]
    programs = [[line.strip() for line in path.read_text().splitlines()] for path in sources]
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert snippets
    for snippet in snippets:
        lines = [line.strip() for line in snippet.splitlines() if line]
        assert any(all(line in rest for line in lines) for rest in map(iter, programs)), snippet


@pytest.mark.parametrize(
    ("module", "library", "extra"),
    [
        ("langgraph", "langgraph", "langgraph"),
        ("openai_agents", "agents", "openai-agents"),
        ("pydantic_ai", "pydantic_ai", "pydantic-ai"),
    ],
)
def test_a_missing_extra_names_the_install_command(monkeypatch, module, library, extra):
    for name in list(sys.modules):
        if name.startswith((f"plangate.integrations.{module}", f"{library}.")):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(SetupError, match=re.escape(f"pip install '.[{extra}]'")):
        __import__(f"plangate.integrations.{module}")
