"""A study that a program judges, as its organiser sees it in the terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.base.shell import rerun
from mallows.cli.flags.study import CommandFlags, ModelJudgeFlags
from mallows.cli.live.late_opening import LateOpening
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.judges.answers import JudgeError
from mallows.elicitation.judges.command import CommandJudge
from mallows.elicitation.judges.language_model import ModelJudge
from mallows.elicitation.judges.material import material_of
from mallows.elicitation.judges.running import Runner
from mallows.elicitation.questions import shown_in
from mallows.report.words.study import order_line, progress_line, shortened

# A result takes longer with more items, so the display gets a fixed share of the time and no more.
_DISPLAY_SHARE = 0.05


def judge_by_program(source: LateOpening, judge: CommandJudge | ModelJudge, *, jobs: int, retries: int) -> None:
    """Ask `judge` until the study is done. Ctrl-C or a failure first waits for the calls under way."""

    def announce_wait(calls: int) -> None:
        print(f"Stopping once the {counted(calls, 'call')} under way can be saved. Ctrl-C stops now.", file=sys.stderr)

    def announce_pause(seconds: float) -> None:
        print(f"The endpoint asks for a wait of {seconds:,.0f} seconds. The study then goes on.", file=sys.stderr)

    runner = Runner(
        source, judge, jobs=jobs, retries=retries, on_stop=announce_wait, on_wait=announce_pause, takes_question=True
    )
    try:
        with watching(lambda: _standings(source.study)):
            runner.run()
    except JudgeError as error:
        stopped = " ".join([*error.__notes__, source.how_it_stopped()])
        raise InputError("\n".join([str(error), stopped, *_way_past(error)])) from None
    finally:
        judge.close()


def _way_past(error: JudgeError) -> list[str]:
    """A judge that repeats itself fails on the same question each time, and the study cannot go round it."""
    if error.question is None or error.is_general:
        return []
    about = listing(shortened(item, 40) for item in shown_in(error.question))
    if (example := material_of(error.question).example) is not None:
        about += f", on the example {shortened(example, 40)!r}"
    flags = [f"--{field.name.replace('_', '-')}" for field in (*fields(CommandFlags), *fields(ModelJudgeFlags))]
    return [
        f"It is about {about}. If the judge fails on that alone, answer it yourself, quit, and go on with the judge.",
        f"  Run: {rerun(dict.fromkeys(flags))}",
    ]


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
