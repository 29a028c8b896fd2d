"""An answer in plain words, in a form that both a terminal and a page can show."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class TextTable:
    """A titled table of text. `numeric` holds the columns to align right."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What to tell the user, in the order shown. All of it is plain text: each display escapes it its own way.

    Attributes
    ----------
    findings : sequence of str
        Short paragraphs for someone who has never heard of Mallows. The first is the verdict.
    tables : sequence of TextTable
        Where the detail lies.
    figures : sequence of (name, value)
        The numbers that a statistician would ask for, and the method.
    notes : sequence of str
        Caveats, then how the data was read. Each `Doubt` among them is shown beside the verdict instead.
    """

    findings: Sequence[str]
    tables: Sequence[TextTable] = ()
    figures: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
