"""A small document editor that saves to a file, and has undo and redo. Two faults can be switched on."""
from dataclasses import dataclass
from pathlib import Path

MOST_PARAGRAPHS = 3


class Refused(Exception):
    """The document does not allow this edit."""


@dataclass
class Splice:
    """An edit: from line `at`, `old` gives way to `new`."""

    at: int
    old: list[str]
    new: list[str]


class Editor:
    def __init__(self, path: Path, save_bug: bool = False, undo_bug: bool = False) -> None:
        self.path, self.save_bug, self.undo_bug = path, save_bug, undo_bug
        # The title, which may be empty, and then the paragraphs.
        self.lines = path.read_bytes().decode(errors="ignore").split("\n") if path.exists() else [""]
        self.done: list[Splice] = []
        self.undone: list[Splice] = []

    def save(self) -> None:
        text = "\n".join(self.lines)
        data = text.encode()
        # The fault takes the number of characters for the number of bytes.
        self.path.write_bytes(data[:len(text)] if self.save_bug else data)

    def rename(self, text: str) -> None:
        self._edit(Splice(0, self.lines[:1], [text]))

    def append(self, text: str) -> None:
        if len(self.lines) > MOST_PARAGRAPHS:
            raise Refused
        self._edit(Splice(len(self.lines), [], [text]))

    def replace(self, at: int, text: str) -> None:
        self._edit(Splice(at + 1, [self._paragraph(at)], [text]))

    def cut(self, at: int) -> str:
        text = self._paragraph(at)
        self._edit(Splice(at + 1, [text], []))
        return text

    def undo(self) -> None:
        splice = self.done.pop()
        # The fault puts a paragraph that was cut back at the end.
        at = len(self.lines) if self.undo_bug and not splice.new else splice.at
        self.lines[at:at + len(splice.new)] = splice.old
        self.undone.append(splice)

    def redo(self) -> None:
        self._apply(self.undone.pop())

    def _paragraph(self, at: int) -> str:
        if at + 1 >= len(self.lines):
            raise Refused
        return self.lines[at + 1]

    def _edit(self, splice: Splice) -> None:
        if splice.old != splice.new:
            self._apply(splice)
            self.undone.clear()

    def _apply(self, splice: Splice) -> None:
        self.lines[splice.at:splice.at + len(splice.old)] = splice.new
        self.done.append(splice)
