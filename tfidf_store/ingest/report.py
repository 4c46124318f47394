"""What adding or syncing did."""

from dataclasses import dataclass, field
from typing import Literal

Change = Literal["added", "updated", "removed"]


@dataclass
class Report:
    """The counts are of files, however many chunks each has. The keys are the files' ids."""

    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """Every file that was not taken, with the reason. Hidden, ignored and excluded ones are not listed."""
    failed: dict[str, str] = field(default_factory=dict)
    """Those of `skipped` that should have gone in."""
    skipped_before: set[str] = field(default_factory=set, repr=False, compare=False)
    """Those of `skipped` that an earlier call met in just the same state."""
    changes: dict[str, Change] = field(default_factory=dict, repr=False)

    def note_change(self, id: str, change: Change) -> None:
        setattr(self, change, getattr(self, change) + 1)
        self.changes[id] = change

    def note_skipped(self, id: str, reason: str, *, is_failure: bool) -> None:
        self.skipped[id] = reason
        if is_failure:
            self.failed[id] = reason
