"""Code, links and emphasis within a line of Markdown.

CommonMark's own inline rules consume characters that matter in a plan: the underscores of
`__init__.py`, the stars of `rm */tmp/*`, backslashes, entities. These rules take only what is
unmistakable, and all else stays as written.
"""

import re

from ._elements import Element, text

# No pattern can run past the next place where it could start, so a search takes linear time.
_URL = r"https?://(?:[^\s<>()\[\]`\"|*]|\([^\s<>()]*+\)|\*(?!\*))++"
_OPENS = r"(?<![^\s(\[])"
_CLOSES = r"(?=[.,:;!?)\]]*+(?:\s|$))"
_SPAN = re.compile(
    rf"""
      (?<![`\\])(?P<ticks>`{{1,2}}+)(?P<code>[^`\n]++)(?P=ticks)(?!`)
    | \[(?P<label>[^\[\]\n]++)\]\((?P<target>{_URL})\)
    | (?P<url>{_URL})
    | {_OPENS}\*\*(?P<bold>(?=[\w`\["'⟦]|[^\x00-\x7f])(?:`[^`\n]*+`|[^*`\n]|\*(?!\*))++)
      (?<![\s/])\*\*{_CLOSES}
    | {_OPENS}~~(?P<strike>\w[^~`\n]*+)(?<!\s)~~{_CLOSES}
    | {_OPENS}(?P<italic>\*\w[^*`\n]*+(?<![\s/])\*|_[^\W_][^_`\n]*+(?<!\s)_){_CLOSES}
    """,
    re.VERBOSE,
)
_BARE_URL = re.compile(f"({_URL})")
_LINKABLE = re.compile(
    r"https?://[a-zA-Z0-9][a-zA-Z0-9.-]{0,252}(?::[0-9]{1,5})?(?:[/?#][!-~]{0,2000})?"
)


def inline(source: str, *styles: str) -> list[Element]:
    """Rich text for a run of Markdown. A link's text is always its target."""
    elements: list[Element] = []
    position = 0
    for match in _SPAN.finditer(source):
        elements += _literal(source[position : match.start()], styles)
        elements += _span(match, styles)
        position = match.end()
    return elements + _literal(source[position:], styles)


def linked(source: str) -> list[Element]:
    """Text exactly as written, in which addresses can be clicked."""
    elements: list[Element] = []
    for index, piece in enumerate(_BARE_URL.split(source)):
        elements += _bare_link(piece, ()) if index % 2 else _literal(piece, ())
    return elements


def _span(match: re.Match[str], styles: tuple[str, ...]) -> list[Element]:
    if match["code"]:
        return [text(match["code"], *styles, "code")]
    if match["label"]:
        label = [] if match["label"] == match["target"] else inline(match["label"], *styles)
        target = _link(match["target"], styles)
        return [*label, text(" (", *styles), target, text(")", *styles)] if label else [target]
    if match["url"]:
        return _bare_link(match["url"], styles)
    if match["italic"]:
        # The marks stay: `*tmp*` may be a glob, and `_id_` a name.
        return [text(match["italic"], *styles, "italic")]
    style = "bold" if match["bold"] else "strike"
    return inline(match[style], *styles, style)


def _bare_link(found: str, styles: tuple[str, ...]) -> list[Element]:
    url = found.rstrip(".,:;!?'")
    return [_link(url, styles), *_literal(found[len(url) :], styles)]


def _link(url: str, styles: tuple[str, ...]) -> Element:
    """Only a plain address can be clicked: one with a user name or a look-alike letter misleads."""
    return {"type": "link", "url": url} if _LINKABLE.fullmatch(url) else text(url, *styles)


def _literal(content: str, styles: tuple[str, ...]) -> list[Element]:
    return [text(content, *styles)] if content else []
