import json
from pathlib import Path


def cases(name):
    """The (given, expect) pairs of one file in tests/cases."""
    lines = (Path(__file__).parents[1] / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [(case["given"], case["expect"]) for case in map(json.loads, lines)]
