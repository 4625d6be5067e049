import re
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plangate.core.masking import clean

SECRET = "A1b2C3d4" * 5
ENGLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Tabs\tand\nlines, naïve 日本語 שלום",
        "👩\u200d💻 ❤\ufe0f 🏳\ufe0f\u200d🌈 👨🏽\u200d⚕\ufe0f 1\ufe0f\u20e3 " + ENGLAND,
        "task-0123456789abcdefghij ./sk-delete-all-the-databases npm_config_registry_url_2",
        "https://example.com:8080/a@b ssh://git@host:22/repo",
        "postgres://app:${PASSWORD}@db https://u:$(reboot)@host https://u:`reboot`@host",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert clean(text) == (text, False, False)


def test_crlf_is_a_line_end():
    assert clean("a\r\nb") == ("a\nb", False, False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\u202eb", "a⟦U+202E⟧b"),
        ("rm x\recho", "rm x⟦U+000D⟧echo"),
        ("\x1b[2K", "⟦U+001B⟧[2K"),
        ("a\u200db", "a⟦U+200D⟧b"),
        ("a\ufe0f 1\ufe0f", "a⟦U+FE0F⟧ 1⟦U+FE0F⟧"),
        ("❤\ufe0f\ufe0f", "❤\ufe0f⟦U+FE0F⟧"),
        ("😀\u200d\u200d😀", "😀⟦U+200D⟧⟦U+200D⟧😀"),
        ("\u3164\U000e0100", "⟦U+3164⟧⟦U+E0100⟧"),
        ("\U0001f3f4\U000e0072\U000e007f", "\U0001f3f4⟦U+E0072⟧⟦U+E007F⟧"),
    ],
)
def test_invisible_characters_are_spelled_out(text, expected):
    assert clean(text) == (expected, False, True)


def test_no_control_or_format_character_gets_through():
    hidden = {"Cc", "Cf", "Cs", "Zl", "Zp"}
    text = "".join(c for c in map(chr, range(sys.maxunicode)) if unicodedata.category(c) in hidden)
    assert {c for c in clean(text).text if unicodedata.category(c) in hidden} == {"\t", "\n"}


@pytest.mark.parametrize(
    "prefix",
    [
        *("xoxb-", "xapp-", "ghp_", "github_pat_", "glpat-", "sk-", "sk_live_", "whsec_", "AIza"),
        *("npm_", "hf_", "Authorization: Bearer ", "https://hooks.slack.com/services/T01/B02/"),
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.",
    ],
)
def test_a_token_is_masked_and_what_follows_it_is_not(prefix):
    assert clean(f"T={prefix}{SECRET};reboot") == (f"T={prefix}⟦masked⟧;reboot", True, False)


def test_an_aws_key_id_is_masked():
    assert clean("AKIA" + "AB12" * 4).text == "AKIA⟦masked⟧"


@pytest.mark.parametrize(
    ("password", "expected"),
    [
        ("hunter2", "⟦masked⟧"),
        ("a.b%2Fc", "⟦masked⟧.⟦masked⟧%⟦masked⟧"),
        ("p@ss", "⟦masked⟧@⟦masked⟧"),
        ("x;reboot;", "⟦masked⟧;reboot;"),
        ("x$(reboot)", "⟦masked⟧$(reboot)"),
    ],
)
def test_a_password_in_a_url_is_masked_up_to_anything_a_shell_would_run(password, expected):
    assert clean(f"redis://app:{password}@db/0").text == f"redis://app:{expected}@db/0"


pieces = ["xoxb-", "sk-", SECRET, "://", "u", ":", "@", "/", ";", " ", "\n", "$(", ".", "\u200b"]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*pieces, "://u:"]), max_size=20).map("".join))
def test_a_mask_stands_for_one_run_of_word_characters_and_nothing_else(text):
    cleaned = clean(text)
    pattern = re.escape(cleaned.text.replace("⟦U+200B⟧", "\u200b"))
    assert re.fullmatch(pattern.replace("⟦masked⟧", "[A-Za-z0-9_-]+"), text)
    assert cleaned.masked == ("⟦masked⟧" in cleaned.text)
    assert cleaned.revealed == ("\u200b" in text)
