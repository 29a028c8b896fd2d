"""A JSON Lines file that only grows, and that survives a crash or a second writer."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from mallows.base.atomic import atomic_file
from mallows.base.errors import InputError
from mallows.base.stored import Record

# Writers hold the lock for one append, so a wait this long means that the other one is suspended.
LOCK_SECONDS = 60
# This much of what was last read is compared before reading on, to notice a file that was edited or replaced.
_TAIL_BYTES = 256


class Journal:
    """The file of one study. Reading needs no lock and changes nothing. To write, lock, read, then append.

    Attributes
    ----------
    is_torn : bool
        Whether the last `read` met half a line at the end. No caller was told that it had been written, and the
        next `append` removes it.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name = os.fspath(path)
        # Two writers that reach the file by different links must meet at one lock.
        self.path = Path(os.path.realpath(path))
        self._lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        self.rewind()

    def rewind(self) -> None:
        """Make the next `read` start from the top."""
        self._end, self._newlines, self._last = 0, 0, b""
        self.is_torn = False

    def exists(self) -> bool:
        """Whether there is a file with anything in it."""
        with self._trouble("open"):
            if self.path.exists() and not self.path.is_file():
                raise InputError(f"The journal {self.name} is not a plain file. Name one, such as study.jsonl.")
            return self.path.exists() and self.path.stat().st_size > 0

    def check_writable(self) -> None:
        """Refuse a journal that plainly could not take an answer. It leaves no file behind."""
        self._check_folder()
        with self._trouble("write"), self.path.open("r+b") if self.exists() else TemporaryFile(dir=self.path.parent):
            pass

    def _check_folder(self) -> None:
        if not self.path.parent.is_dir():
            raise InputError(f"Cannot write the journal {self.name}: its folder does not exist. Make the folder first.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out. The system frees the lock of a process that dies."""
        self._check_folder()
        with ExitStack() as held:
            with self._trouble("write"):
                held.enter_context(self._lock.acquire(timeout=LOCK_SECONDS, poll_interval=0.002))
            yield

    def create(self, header: Record) -> None:
        """Start the file, whole or not at all."""
        with atomic_file(self.path) as stream:
            stream.write(_line(header))
        # The new name is on disk only once its folder is. Windows cannot open a folder, and needs no such step.
        with suppress(OSError):
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def read(self) -> Iterator[tuple[int, Record | None]]:
        """The lines added since the last `read` or `append`, numbered. A line that holds no object gives None."""
        with self._trouble("read"), self.path.open("rb") as stream:
            stream.seek(self._end - len(self._last))
            if stream.read(len(self._last)) != self._last:
                raise InputError(f"The journal {self.name} was edited or replaced while in use. Open the study again.")
            self.is_torn = False
            for line in stream:
                record, number = _parsed(line), self._newlines + 1
                if record is None and not line.endswith(b"\n"):
                    self.is_torn = bool(line.strip())
                    return
                self._passed(line)
                if line.strip():
                    yield number, record

    def append(self, records: Sequence[Record]) -> None:
        """Add `records`, and return once they are on disk."""
        # A whole record that lacks only its line end is kept, since an editor may have stripped that.
        content = (b"" if self._last.endswith(b"\n") else b"\n") + b"".join(map(_line, records))
        with self._trouble("write"), self.path.open("r+b") as stream:
            if stream.seek(0, os.SEEK_END) > self._end:
                stream.truncate(self._end)
                stream.seek(self._end)
            stream.write(content)
            stream.flush()
            _sync(stream.fileno())
        self._passed(content)
        self.is_torn = False

    def _passed(self, content: bytes) -> None:
        self._end += len(content)
        self._newlines += content.count(b"\n")
        self._last = (self._last + content)[-_TAIL_BYTES:]

    @contextmanager
    def _trouble(self, verb: str) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise InputError(
                f"Another process has held the journal {self.name} for {LOCK_SECONDS} seconds. Resume or end it."
            ) from None
        except OSError as error:
            raise InputError(
                f"Cannot {verb} the journal {self.name}: {error.strerror or error}. Mend that, then resume the study."
            ) from None


def _line(record: Record) -> bytes:
    # ASCII only, so that no label can hold a byte that some program takes for the end of a line.
    return json.dumps(record, allow_nan=False).encode() + b"\n"


def _parsed(line: bytes) -> Record | None:
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There, fsync stops at the drive's cache. Some file systems lack the stronger call.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
