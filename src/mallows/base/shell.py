"""Command lines that a user can paste into their shell."""

import re
import shlex
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile

# What cmd.exe passes on as it stands. It splits at commas and = only for batch files, but PowerShell does so anywhere.
_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\+-]+")
# The arguments of the command that is running, if one is. It is a list so that `running` can change it.
_RUNNING: list[Sequence[str]] = []
# For each of those, the flags that say how to read a file.
_READING_FLAGS: list[Collection[str]] = []


def command_line(*words: object) -> str:
    """``mallows`` and these arguments, quoted for the shell of this system: cmd.exe on Windows, else a POSIX one."""
    quote = quoted_for_cmd if sys.platform == "win32" else shlex.quote
    return " ".join(["mallows", *(quote(str(word)) for word in words)])


@contextmanager
def running(arguments: Sequence[str], reading_flags: Collection[str] = ()) -> Iterator[None]:
    """Within it, `rerun` and `on_same_file` start from these arguments."""
    _RUNNING.append(arguments)
    _READING_FLAGS.append(reading_flags)
    try:
        yield
    finally:
        _RUNNING.pop()
        _READING_FLAGS.pop()


def running_arguments() -> Sequence[str]:
    """Those of the command that is running; none outside the command line."""
    return _RUNNING[-1] if _RUNNING else ()


def rerun(flags: Mapping[str, object]) -> str | None:
    """The command that is running, with new values for `flags`, which all take a value. None takes a flag out.

    It keeps the other arguments, so the file is read as it was. Outside the command line it is None.
    """
    return with_flags(_RUNNING[-1], flags) if _RUNNING else None


def with_flags(arguments: Sequence[str], flags: Mapping[str, object]) -> str:
    """As `rerun`, for the command that has these `arguments`."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    kept, words = [], iter(arguments[:end])
    for word in words:
        if word in flags:
            next(words, None)
        elif word.partition("=")[0] not in flags:
            kept.append(word)
    added = [word for flag, value in flags.items() if value is not None for word in (flag, value)]
    return command_line(*kept, *added, *arguments[end:])


def on_same_file(command: str, file: str) -> str | None:
    """Another command on `file`, read as the running one reads it. None unless that one was given the file by name."""
    if file == "-" or file not in running_arguments():
        return None
    kept, words = [], takewhile(lambda word: word != "--", running_arguments())
    for word in words:
        if word in _READING_FLAGS[-1]:
            kept += [word, next(words, "")]
        elif word.partition("=")[0] in _READING_FLAGS[-1]:
            kept.append(word)
    return command_line(command, *kept, "--", file) if file.startswith("-") else command_line(command, file, *kept)


def quoted_for_cmd(word: str) -> str:
    """`word` as one argument at the prompt of cmd.exe, which knows no single quotes.

    Inside double quotes, ``& | < > ^`` are plain, a quote is doubled, and so are any backslashes before one. Only
    ``%NAME%`` is still expanded there, so each ``%`` is put outside them, behind a caret.
    """
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    pieces = (re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", piece) for piece in word.split("%"))
    return "^%".join(f'"{piece}"' if piece else "" for piece in pieces) or '""'
