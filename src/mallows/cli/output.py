"""What commands print: the answer on standard output, and progress on a terminal's standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from mallows.base.doubt import Advice, doubts_among
from mallows.base.phrases import isolated, printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from mallows.base.progress import Step
    from mallows.report.answer import Answer, TextTable


def emit(answer: "Answer", payload: Mapping[str, Any], as_json: bool) -> None:
    """Print `answer`, or else `payload` as one object of strict JSON."""
    print(json.dumps(payload, allow_nan=False) if as_json else render(answer))


def say(text: str) -> None:
    """Print on standard error, where it stays apart from the answer."""
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def render(answer: "Answer") -> str:
    """The answer as text. Lines are wrapped only on a terminal, so that a sentence can be searched for in a pipe."""
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize

    def wrapped(text: str, first: str = "") -> str:
        return textwrap.fill(
            printable(text), width, initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False
        )

    def paragraph(text: str, label: str = "", first: str = "") -> str:
        # A command is never wrapped, so that it can be pasted.
        command = text.command if isinstance(text, Advice) else None
        return wrapped(label + text, first) + (f"\n  Run: {printable(command)}" if command else "")

    doubts, findings = doubts_among(answer.notes), [paragraph(finding) for finding in answer.findings]
    blocks = [paragraph(doubt, "Caution: ") for doubt in doubts if doubt.unsettles] + findings[:1]
    blocks += [paragraph(doubt, "Caution: ") for doubt in doubts if not doubt.unsettles] + findings[1:]
    blocks += [_table(table) for table in answer.tables]
    if answer.figures:
        pad = max(len(name) for name, _ in answer.figures)
        lines = [wrapped(value, f"  {printable(name):<{pad}}  ") for name, value in answer.figures]
        blocks.append("\n".join(["Figures", *lines]))
    if notes := [note for note in answer.notes if note not in doubts]:
        blocks.append("\n".join(["Notes", *(paragraph(note, first="  - ") for note in notes)]))
    text = "\n\n".join(blocks)
    if not sys.stdout.isatty():
        return text
    # The marks would get in the way of a search in a pipe, and of pasting a command.
    return "\n".join(line if line.startswith("  Run: ") else isolated(line) for line in text.split("\n"))


def _table(table: "TextTable") -> str:
    from rich.cells import cell_len

    rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return space + cell if column in table.numeric else cell + space

    lines = ["  " + "  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]
    return "\n".join([printable(table.title), *lines])


class TerminalProgress:
    """A `Display` that draws a bar for each open task, and clears it afterwards."""

    def __init__(self) -> None:
        self._bars: Progress | None = None

    @contextmanager
    def __call__(self, description: str, total: float | None) -> Iterator["Step"]:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        is_outermost = self._bars is None
        bars = self._bars = self._bars or Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[status]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        bar = bars.add_task(printable(description), total=total, status="")

        def step(done: float = 1, status: str | None = None) -> None:
            bars.advance(bar, done)
            if status is not None:
                bars.update(bar, status=printable(status))

        if is_outermost:
            bars.start()
        try:
            yield step
        finally:
            bars.remove_task(bar)
            if is_outermost:
                bars.stop()
                self._bars = None
