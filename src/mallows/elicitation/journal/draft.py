"""A journal to try things on."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mallows.base.stored import Record
from mallows.elicitation.journal.file import Journal


class DraftJournal(Journal):
    """It starts as a copy of the file, if there is one. What is written to it stays in memory."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path)
        self._lines = list(super().read()) if super().exists() else []

    def rewind(self) -> None:
        super().rewind()
        self._lines_read = 0

    def exists(self) -> bool:
        return bool(self._lines)

    @contextmanager
    def locked(self) -> Iterator[None]:
        yield

    def create(self, header: Record) -> None:
        self.append([header])

    def read(self) -> Iterator[tuple[int, Record | None]]:
        for line in self._lines[self._lines_read :]:
            self._lines_read += 1
            yield line

    def append(self, records: Sequence[Record]) -> None:
        self._lines += enumerate(records, len(self._lines) + 1)
        self._lines_read = len(self._lines)
