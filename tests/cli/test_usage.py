"""What needs no server: help, completion, usage errors and the docs' examples."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from plangate.cli import main

DOCS = (Path(__file__).parents[2] / "docs" / "cli.md").read_text()


@pytest.fixture
def invoke(monkeypatch, tmp_path):
    """With no token, so that nothing here can reach a server."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLANGATE_TOKEN", raising=False)
    return lambda *args, **env: CliRunner().invoke(main, args, env=env)


def test_help_lists_every_command_and_imports_none():
    script = (
        "import sys, plangate.cli as c; c.main(['-h'], standalone_mode=False); print(*sys.modules)"
    )
    *shown, loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert set(main.commands) <= {line.split()[0] for line in shown if line.startswith("  ")}
    assert not {f"plangate.cli.{name}" for name in main.commands} & set(loaded.split())


@pytest.mark.parametrize("name", sorted(main.commands))
def test_every_command_has_help(invoke, name):
    result = invoke(name, "--help")
    assert (result.exit_code, result.stdout.split()[:3]) == (0, ["Usage:", "plangate", name])


def test_version(invoke):
    assert re.fullmatch(r"plangate \d+\.\d+\.\d+\S*\n", invoke("--version").stdout)


@pytest.mark.parametrize(
    ("words", "offered"), [("plangate wi", "withdraw"), ("plangate run --fallback w", "warn")]
)
def test_the_shell_completes_commands_and_values(invoke, words, offered):
    at = str(words.count(" "))
    result = invoke(_PLANGATE_COMPLETE="bash_complete", COMP_WORDS=words, COMP_CWORD=at)
    assert result.stdout == f"plain,{offered}\n"


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("ask", "--plan FILE"),
        ("ask --plan p --question q", "either"),
        ("ask --plan p --timeout soon", "15m"),
        ("ask --plan p --context repo", "KEY=VALUE"),
        ("ask --plan p --context a=1 --context a=2", "once"),
        ("run make deploy", "after --"),
        ("run --route -h", "after --"),
        ("run --context directory=/ -- true", "another key"),
        ("prune --older-than 90", "90d"),
        ("list --document --status expired", "only open"),
        ("_main", "No such command"),
    ],
)
def test_a_usage_error_exits_2_and_names_the_cure(invoke, line, cure):
    result = invoke(*line.split())
    assert result.exit_code == 2
    assert cure in result.stderr


def test_an_error_is_one_line_and_exit_1(invoke):
    result = invoke("list")
    assert (result.exit_code, result.stdout) == (1, "")
    assert re.fullmatch(r"Error: .*PLANGATE_TOKEN.*\n", result.stderr)


def test_each_section_of_the_docs_names_all_of_its_commands_options_and_no_others():
    for heading, text in re.findall(r"^## ([a-z, ]+)\n(.*?)(?=^## )", DOCS, re.M | re.S):
        params = [param for name in heading.split(", ") for param in main.commands[name].params]
        flags = {flag for p in params for flag in p.secondary_opts or p.opts if "--" in flag}
        named = set(re.findall(r"--[a-z][a-z-]+", re.sub(r".*plangate ask.*", "", text)))
        assert flags - {"--json", "--document"} == named - {"--json", "--document"}, heading
