import pytest

from tests.client.asked import first_open

RISKY = ("gate", "--phase", "implement", "--risk", "high")


def settings(*lines):
    return "\r\n  ".join(["\ufeffdecision_engine:", "block_on_risk: High", *lines])


async def test_only_a_named_settings_file_must_exist(plangate):
    assert (await plangate(*RISKY)).code == 0
    named = await plangate(*RISKY, "--settings", "gone.yml")
    assert named.code == 1
    assert "gone.yml" in named.err


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("on_block: stop", 10, "block_on_risk fired"),
        ("on_block: warn", 0, "Warning: The gate block_on_risk fired"),
        ("surface_traces: yes", 10, "Trace (caller)"),
        ("min_confidence:", 10, "min_confidence has no value, so it is off"),
        ("on_blok: warn", 1, ".agent-settings.yml"),
    ],
)
async def test_the_default_file_decides_what_happens(plangate, line, code, words):
    plangate.write(".agent-settings.yml", settings(line))
    ended = await plangate(*RISKY)
    assert ended.code == code
    assert words in ended.err


@pytest.mark.parametrize(("fallback", "code"), [("stop", 12), ("warn", 0)])
async def test_in_ci_an_unanswered_gate_follows_its_fallback(
    stack, plangate, terminal, fallback, code
):
    plangate.write(
        ".agent-settings.yml", settings("on_block: ask", f"on_block_fallback: {fallback}")
    )
    streams = {"stdin": terminal.fd, "stdout": terminal.fd}
    process = await plangate.waiting(*RISKY, env={"CI": "true"}, **streams)
    await stack.card(await first_open(stack))
    stack.clock.advance(31)
    ended = await plangate.finish(process)
    assert (ended.code, "Warning" in ended.err) == (code, fallback == "warn")


async def test_at_a_terminal_a_gate_waits_until_it_is_stopped(stack, plangate, terminal):
    plangate.write(".agent-settings.yml", settings("on_block: ask"))
    process = await plangate.waiting(*RISKY, "--json", stdin=terminal.fd, stdout=terminal.fd)
    process.terminate()
    assert (await plangate.finish(process)).code == 12
    drawn = await terminal.read('"trace"')
    assert '"action": "ask"' in drawn
    assert '"status": "withdrawn"' in drawn


async def test_an_unknown_phase_is_warned_of(plangate):
    ended = await plangate("gate", "--phase", "deploy", "--json")
    assert ended.json == {"gate": None, "question": None, "proceed": True, "trace": None}
    assert "Warning: No gate fires in the phase 'deploy'" in ended.err
