"""``mallows elicit --serve``: setting the page up, and keeping it up."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rich.text import Text

from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.base.shell import running
from mallows.cli.flags.study import ServeFlags
from mallows.cli.live.study_request import StudyRequest
from mallows.cli.live.study_watch import watching
from mallows.cli.output import render, say
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.judges.material import check_covered
from mallows.report.answer import Answer
from mallows.web.images import image_names
from mallows.web.server import Address, Server, reserve

_POLL_SECONDS = 0.2


@contextmanager
def served(request: StudyRequest, page: ServeFlags) -> Iterator[tuple[StudyEngine, str]]:
    """The study while its page is up, and the words that give the links. A start that fails changes nothing."""
    address, images = Address(**page.address()), None if page.images is None else Path(page.images)
    header = request.header()
    check_covered(header.items, header.examples or ())
    if images is not None and request.items is None:
        _remark_on_unused(images, set(map(str, header.items)))
    with reserve(request.journal, request.items, address, images) as listener:
        port = listener.getsockname()[1]
        with (
            running(_resuming(request, page, port)),
            Server(study := request.open(), address, images, listener) as server,
        ):
            same_links = "" if address.port else f" To keep these links after a restart, give --port {port}."
            links = f"For the judges:  {server.judge_url}\nFor you alone:   {server.results_url}\n"
            yield study, links + render(Answer(findings=[address.reach() + same_links])) + "\n"


def _resuming(request: StudyRequest, page: ServeFlags, port: int) -> list[str]:
    """The arguments that advice builds on: they serve the study again under the same links.

    They leave out what the journal keeps, since another process may have amended that by the time they are pasted.
    """
    address = page.address() | ({"port": port} if page.port == 0 else {})
    flags = [word for name, value in address.items() for word in (f"--{name.replace('_', '-')}", str(value))]
    return ["elicit", *request.test_set_arguments, "--journal", request.journal, "--serve", *flags]


def _remark_on_unused(images: Path, items: set[str]) -> None:
    # The folder itself need hold no picture, if the items lie in folders below it.
    with suppress(InputError):
        if unused := [name for name in image_names(images)[0] if name not in items]:
            say(f"Not in the study: {listing(unused)}. To add pictures, give an ITEMS file with the old and the new.\n")


def wait_while_serving(study: StudyEngine, on_done: Callable[[], None]) -> bool:
    """Show the count of answers until Ctrl-C, and return whether `on_done` has shown the study as it stands.

    The page stays up after the end, for the results and late judges.
    """
    has_ended = False
    with suppress(KeyboardInterrupt):
        while True:
            with watching(lambda: _count(study)):
                while not study.done:
                    time.sleep(_POLL_SECONDS)
            has_ended = True
            on_done()
            state = "is paused" if study.result().status in ("budget", "exhausted") else "has ended"
            print(f"\nThe study {state}. The page stays up until Ctrl-C.", file=sys.stderr, flush=True)
            while study.done:
                time.sleep(_POLL_SECONDS)
            has_ended = False
            print("\nThe study goes on, after an undo or a change. The result above is out of date.", file=sys.stderr)
    return has_ended


def _count(study: StudyEngine) -> Text:
    # The person at this terminal may be one of the judges, so the standings stay behind the organiser's link.
    return Text(f"{counted(study.comparisons, 'answer')} saved. Ctrl-C stops the page and loses nothing.")
