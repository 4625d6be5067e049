"""What a measure is given: its size, room on the disk, and the ledgers seeded so far."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
# Ignored by git, and on a real disk: /tmp is often in memory, where a commit costs nothing.
SCRATCH = ROOT / ".venv" / "benchmarks"

_Size = TypeVar("_Size")


class Failed(Exception):
    """Something went wrong, so the figures would mean nothing."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


@dataclass
class Bench:
    folder: Path
    quick: bool
    profile: Path | None = None
    """Where the server's stacks go, if they are wanted."""
    ledgers: dict[tuple[int, int], Path] = field(default_factory=dict)

    def size(self, full: _Size, *, quick: _Size) -> _Size:
        return quick if self.quick else full

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))
