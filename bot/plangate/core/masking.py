"""Makes someone's text safe to show: nothing in it is invisible, and no known secret is legible."""

import re
from functools import cache
from typing import NamedTuple

_MASK = "⟦masked⟧"

# Controls, format characters, surrogates, blank letters, thin spaces and variation selectors.
# The joiner and the two selectors that emoji use are judged by their neighbours instead.
_HIDDEN = (
    r"\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2"
    r"\u115f\u1160\u1680\u17b4\u17b5\u180b-\u180f\u2000-\u200c\u200e\u200f\u2028-\u202e"
    r"\u205f-\u206f\u2800\u3164\ud800-\udfff\ufe00-\ufe0d\ufeff\uffa0\ufff0-\ufffc"
    r"\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e0fff"
)
_EMOJI = (
    r"[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf"
    r"\u2934\u2935\u2b05-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
_SUSPECT = re.compile(rf"[{_HIDDEN}\u200d\ufe0e\ufe0f]")
_ALWAYS_HIDDEN = re.compile(f"[{_HIDDEN}]")
_OUTSIDE_EMOJI = {
    "\ufe0e": re.compile(rf"\ufe0e(?<!{_EMOJI}\ufe0e)"),
    "\ufe0f": re.compile(rf"\ufe0f(?<!{_EMOJI}\ufe0f)(?!(?<=[0-9#*]\ufe0f)\u20e3)"),
    "\u200d": re.compile(rf"\u200d(?!(?:(?<={_EMOJI}\u200d)|(?<={_EMOJI}\ufe0f\u200d)){_EMOJI})"),
}
# Tag characters can spell a whole hidden message, so only the three real flags keep theirs.
_FLAGS = re.compile(
    "({})".format(
        "|".join(
            "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in name) + "\U000e007f"
            for name in ("gbeng", "gbsct", "gbwls")
        )
    )
)

# Each is the part of a token that stays legible; the run of characters after it is masked.
_TOKEN_PREFIXES = (
    r"xox[abeoprs]-|xapp-",
    r"hooks\.slack\.com/services/T\w{1,20}/B\w{1,20}/",
    r"gh[oprsu]_|github_pat_|glpat-",
    r"sk-|[rs]k_(?:live|test)_|whsec_",
    r"A[KS]IA(?=[A-Z0-9]{16}\b)|AIza",
    r"(?:npm|hf)_(?=[A-Za-z0-9]{30})|pypi-(?=AgE)",
    r"eyJ(?<![_-]eyJ)[\w-]++\.eyJ[\w-]++\.",
    r"[Aa]uthorization: [Bb]earer ",
)
_TOKEN = re.compile(
    rf"(?<![A-Za-z0-9])({'|'.join(_TOKEN_PREFIXES)})([\w-]{{16,}}+)",
    re.ASCII,
)
# The password ends at the first character that means something to a shell: masking the word in
# `https://u:$(reboot)@host` would hide a command.
_URL_PASSWORD = re.compile(
    r"(://[\w.%+~@-]*+:)(?=[^\s/]*@)((?:[\w.%+~=!*,^:-]++|@(?=[\w.%+~=!*,^:-]*+@))++)", re.ASCII
)
_RUN = re.compile(r"[A-Za-z0-9_-]+")


class Cleaned(NamedTuple):
    text: str
    masked: bool
    """Whether a secret was masked."""
    revealed: bool
    """Whether an invisible character was spelled out."""


def clean(text: str) -> Cleaned:
    """Spell out invisible characters as `⟦U+202E⟧`, and replace known secrets with `⟦masked⟧`.

    Tabs, newlines and emoji stay, and CRLF becomes a newline. A mask stands for one run of
    `[A-Za-z0-9_-]` and nothing else. Takes linear time.
    """
    text = text.replace("\r\n", "\n")
    # Revealing can make a text nine times as long, so the search for secrets comes first.
    masked = _URL_PASSWORD.sub(_mask_password, _TOKEN.sub(_mask_token, text))
    visible = _reveal(masked) if _SUSPECT.search(masked) else masked
    return Cleaned(visible, masked=masked != text, revealed=visible != masked)


@cache
def _spelled(character: str) -> str:
    return f"⟦U+{ord(character):04X}⟧"


def _reveal(text: str) -> str:
    for character, outside_emoji in _OUTSIDE_EMOJI.items():
        text = outside_emoji.sub(_spelled(character), text)
    pieces = _FLAGS.split(text)
    # One match at a time, so that a thread which does this lets the others run.
    pieces[::2] = [_ALWAYS_HIDDEN.sub(lambda one: _spelled(one[0]), piece) for piece in pieces[::2]]
    return "".join(pieces)


def _mask_token(match: re.Match[str]) -> str:
    prefix, secret = match.groups()
    is_words = secret.islower() and secret.replace("-", "").replace("_", "").isalpha()
    return match[0] if is_words else prefix + _MASK


def _mask_password(match: re.Match[str]) -> str:
    return match[1] + _RUN.sub(_MASK, match[2])


class Cleaner:
    """Cleans the texts of one card, and remembers what the card must then say of it."""

    def __init__(self) -> None:
        self.masked = False
        self.revealed = False

    def __call__(self, text: str) -> str:
        cleaned = clean(text)
        self.masked |= cleaned.masked
        self.revealed |= cleaned.revealed
        return cleaned.text

    def mapping(self, entries: dict[str, str]) -> dict[str, str]:
        """Keys that cleaning makes equal are told apart, so that no entry is lost."""
        cleaned: dict[str, str] = {}
        for key, value in entries.items():
            shown = self(key)
            while shown in cleaned:
                shown += "'"
            cleaned[shown] = self(value)
        return cleaned
