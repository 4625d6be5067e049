"""Long plans."""

import random

_WORDS = ("add", "backfill", "cache", "deploy", "drop", "index", "lock", "orders", "queue", "table")


def two_revisions(characters: int, seed: int) -> tuple[str, str]:
    """Markdown of headings, lists and code, and the same with every tenth line rewritten."""
    dice = random.Random(seed)

    def line(number: int) -> str:
        words = " ".join(dice.choices(_WORDS, k=9))
        if number % 20 == 0:
            return f"\n## Stage {number // 20}: {words}"
        return f"{number % 20}. **{dice.choice(_WORDS)}** {words} in `shop/step_{number}.py`"

    first = [line(number) for number in range(characters // 50)]
    second = [line(number) if number % 10 == 5 else old for number, old in enumerate(first)]
    return "\n".join(first)[:characters], "\n".join(second)[:characters]
