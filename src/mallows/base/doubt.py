"""Sentences that carry a command: advice on what to run next, and a doubt that could change the answer."""

from collections.abc import Iterable, Mapping
from typing import Any, Self


class Advice(str):
    """A finding or a note that a terminal follows with its `command`, if it has one. As text it is its sentence."""

    command: str | None

    def __new__(cls, sentence: str, command: str | None = None) -> Self:
        """From a command that `base.shell` built."""
        advice = super().__new__(cls, sentence)
        advice.command = command
        return advice


class Doubt(Advice):
    """A note that could change the answer, so it is shown beside the answer. As text it is its sentence.

    Put one among the notes of a result, or the remarks of a `Reading`, and it goes wherever those notes go: into
    `Result.doubts`, JSON, the terminal and the page.

    Attributes
    ----------
    kind : str
        A stable name for programs, such as ``"unranked"``. Each is listed in ``docs/reference/doubts.md``.
    command : str or None
        The command line that settles it, if one does: from `shell.command_line` or `shell.rerun`.
    unsettles : bool
        Whether no place may be called settled while it stands. Such a doubt comes before the answer, not after it.
    """

    kind: str
    unsettles: bool

    def __new__(cls, sentence: str, kind: str, command: str | None = None, unsettles: bool = False) -> Self:
        """From the sentence, which names the remedy too, since there is a command only on the command line."""
        doubt = super().__new__(cls, sentence, command)
        doubt.kind, doubt.unsettles = kind, unsettles
        return doubt

    def __getnewargs__(self) -> tuple[Any, ...]:
        return str(self), self.kind, self.command, self.unsettles

    def to_dict(self) -> dict[str, Any]:
        """As JSON data, with the names of the constructor's arguments."""
        return {"kind": self.kind, "sentence": str(self), "command": self.command, "unsettles": self.unsettles}


def doubts_among(notes: Iterable[str]) -> tuple[Doubt, ...]:
    """Those of `notes` that are doubts, each once."""
    return tuple(dict.fromkeys(note for note in notes if isinstance(note, Doubt)))


def notes_from(record: Mapping[str, Any]) -> tuple[str, ...]:
    """The "notes" of a saved result, with those among its "doubts" made doubts again."""
    doubts = {one["sentence"]: Doubt(**one) for one in record.get("doubts", ())}
    return tuple(doubts.get(note, str(note)) for note in record["notes"])
