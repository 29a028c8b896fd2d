"""A study that a program judges, as its organiser sees it in the terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from mallows.base.errors import InputError
from mallows.base.phrases import counted
from mallows.cli.live.late_opening import LateOpening
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.judges.answers import JudgeError
from mallows.elicitation.judges.command import CommandJudge
from mallows.elicitation.judges.language_model import ModelJudge
from mallows.elicitation.judges.running import Runner
from mallows.report.words.study import order_line, progress_line

# A result takes longer with more items, so the display gets a fixed share of the time and no more.
_DISPLAY_SHARE = 0.05


def judge_by_program(source: LateOpening, judge: CommandJudge | ModelJudge, *, jobs: int, retries: int) -> None:
    """Ask `judge` until the study is done. Ctrl-C or a failure first waits for the calls under way."""

    def announce_wait(calls: int) -> None:
        print(f"Stopping once the {counted(calls, 'call')} under way can be saved. Ctrl-C stops now.", file=sys.stderr)

    try:
        with watching(lambda: _standings(source.study)):
            Runner(source, judge, jobs=jobs, retries=retries, on_stop=announce_wait, takes_question=True).run()
    except JudgeError as error:
        raise InputError("\n".join([str(error), " ".join([*error.__notes__, source.how_it_stopped()])])) from None
    finally:
        judge.close()


def _standings(study: StudyEngine) -> RenderableType:
    result = study.result()
    ends = (study.budget, None if result.remaining is None else result.comparisons + result.remaining)
    total = min((end for end in ends if end is not None), default=None)
    bar = ProgressBar(total, result.comparisons, width=40)
    return Group(Text(progress_line(result)), Text(order_line(result)), bar)


@contextmanager
def watching(view: Callable[[], RenderableType]) -> Iterator[None]:
    """Keep `view` up to date on the terminal, for the length of the block."""
    if not sys.stderr.isatty():
        yield
        return
    shown: RenderableType = ""
    due = 0.0

    def current() -> RenderableType:
        nonlocal shown, due
        if (start := time.monotonic()) >= due:
            # Trouble with the journal is reported by whoever writes to it next.
            with suppress(InputError):
                shown = view()
            due = start + (time.monotonic() - start) / _DISPLAY_SHARE
        return shown

    with Live(console=Console(stderr=True), get_renderable=current, transient=True, redirect_stdout=False):
        yield
