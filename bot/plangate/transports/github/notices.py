"""The bot's short messages as Markdown. Where Slack has a button, they say what to type."""

from plangate.core.masking import clean
from plangate.core.notices import Link, Moment, Named, Notice, Part
from plangate.transports.github import markdown as md

_LONGEST_VERBATIM = 50_000
_OFFERS = {
    "approve": "To approve, comment `/plangate {id} approve`.",
    "card": "To decide, write a new comment that opens with `/plangate` and the id on the card.",
    "abandon_task": "Only an operator can, with `plangate answer`, while a question is open.",
}


def draw_notice(notice: Notice, lead: str) -> str:
    """`lead` opens the line: who is addressed, or which of the issue's tasks is meant."""
    line = f"{lead} {''.join(map(_part, notice.parts))}"
    if notice.offer:
        line += " " + _OFFERS[notice.offer].format(id=notice.question_id)
    if not notice.verbatim:
        return line
    verbatim = md.inert(md.folded(clean(notice.verbatim).text))
    return f"{line}\n\n{md.block(md.shortened(verbatim, _LONGEST_VERBATIM))}"


def _part(part: Part) -> str:
    match part:
        case Named(name):
            return md.person(name)
        case Link(label, url):
            return f"[{label}](<{url}>)"
        case Moment(at):
            return md.moment(at)
        case _:
            return md.words(clean(part).text)
