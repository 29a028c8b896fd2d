"""Writing the report."""

import os
import warnings
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace

from mallows.base.atomic import atomic_file
from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.extras import require
from mallows.base.progress import task
from mallows.base.shell import command_line
from mallows.base.terminal import write_standard_output
from mallows.base.time_limit import TIME_LIMIT
from mallows.base.types import Seed
from mallows.estimation.consensus import Method
from mallows.rankings.comparisons import Comparisons
from mallows.rankings.rankings import Rankings
from mallows.report.page.analyses import analyse, omitted_sections
from mallows.report.page.markup import Painter, page
from mallows.report.page.section import Picture, Section
from mallows.report.page.sections import sections


@dataclass(frozen=True)
class Written:
    """What the page says, and what its maker should know about its pictures."""

    sections: list[Section]
    remarks: list[str]


def write_report(
    data: Rankings | Comparisons,
    target: str | os.PathLike[str],
    *,
    by: str | None = None,
    title: str | None = None,
    time_limit: float | None = TIME_LIMIT,
    rng: Seed = 0,
    method: Method = "kemeny",
    omit: str | Iterable[str] = (),
) -> None:
    """Write one self-contained HTML page of findings, in plain words, for someone who has not seen the data.

    It tells the consensus and how settled it is, where groups differ, how much agreement there is, any clusters, and
    whether the model fits. A log of votes gets its ratings, as from `rate`, and with `by` a board for each group.
    Without matplotlib the page has its tables and no pictures, and a warning says so.

    Parameters
    ----------
    data : Rankings or Comparisons
        With ties, partial lists and counts.
    target : path
        It is written whole or not at all. ``"-"`` is standard output.
    by : str, optional
        One of ``data.columns``, whose values make the groups to compare.
    title : str, optional
        The page's heading.
    time_limit : float or None
        Seconds for the search for the consensus; see `consensus`.
    rng : int or Generator
        Seeds the analyses that simulate.
    method : {"kemeny", "average", "rating"}
        How the consensus is found; see `consensus`.
    omit : sequence of str
        Sections to leave out, and not to work out: "agreement", "clusters", "model", "methods" or "reading".

    Examples
    --------
    >>> import mallows
    >>> mallows.write_report(mallows.read("examples/desserts.csv")[:15], "report.html", title="Desserts")
    """
    for remark in write_page(data, target, by, title, time_limit, rng, method, omit).remarks:
        warnings.warn(remark, stacklevel=2)


def write_page(
    data: Rankings | Comparisons,
    target: str | os.PathLike[str],
    by: str | None,
    title: str | None,
    time_limit: float | None,
    rng: Seed,
    method: Method = "kemeny",
    omit: str | Iterable[str] = (),
) -> Written:
    """`write_report`, which returns its warnings."""
    if not isinstance(target, str | os.PathLike):
        raise InputError(f"The target is a {type(target).__name__}. Give the name of a file, such as 'report.html'.")
    # The file is opened first, so that a bad path is found before the work.
    with nullcontext() if target == "-" else atomic_file(target) as stream:
        found, remarks = analyse(data, by, time_limit, rng, method, omitted_sections(omit)), list[str]()
        parts = sections(found)
        with task("Drawing"):
            paths = [os.fspath(target), data.reading.source if data.reading else ""]
            sent = [replace(part, doubts=[_for_sending(doubt, paths) for doubt in part.doubts]) for part in parts]
            text = page(
                found,
                sent,
                title or f"What the {'votes' if found.ratings else 'rankings'} say",
                _painter(remarks),
                remarks,
            )
        if stream is None:
            write_standard_output([text.encode()])
        else:
            stream.write(text.encode())
    return Written(parts, remarks)


def _for_sending(doubt: Doubt, paths: Iterable[str]) -> Doubt:
    """The doubt, with a command that works in the folder of the data, and names none of the sender's folders."""
    if (command := doubt.command) is None:
        return doubt
    for path in sorted(filter(os.path.dirname, paths), key=len, reverse=True):
        for flag in ("--output=", "-o", ""):
            whole, short = (command_line(flag + one).removeprefix("mallows") for one in (path, os.path.basename(path)))
            command = command.replace(whole, short)
    return Doubt(doubt, doubt.kind, command, doubt.unsettles)


def _painter(remarks: list[str]) -> Painter | None:
    try:
        require("matplotlib", "This page has no pictures: drawing them")
    except InputError as missing:
        remarks.append(str(missing))
        return None
    from mallows.report.plots.files import rendered
    from mallows.report.plots.pairs import draw_pairwise
    from mallows.report.plots.places import draw_consensus, draw_groups
    from mallows.report.plots.ratings import draw_ratings

    plots = {"consensus": draw_consensus, "pairwise": draw_pairwise, "groups": draw_groups, "ratings": draw_ratings}

    def paint(picture: Picture, width: float) -> bytes:
        content, complaint = rendered(plots[picture.kind], picture.result, "svg", width)
        if complaint and not remarks:
            remarks.append(complaint)
        return content

    return paint
