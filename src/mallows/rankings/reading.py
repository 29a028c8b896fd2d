"""The record of how a file was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from mallows.base.phrases import counted
from mallows.rankings.design import DesignColumns

# The reason under which `Reading.skipped` counts empty lists.
BLANK = "no item is ranked"
# The reason under which `Reading.repaired` counts lists with a blank before their end.
PASSED = "a place was left empty, so the later choices moved up"


@dataclass(frozen=True, kw_only=True)
class ReadingDetails:
    """What else the package keeps of a reading. It is no part of what users are promised.

    Attributes
    ----------
    roles : tuple of (str, str)
        For a table, the name of each column and what it was taken for.
    evidence : str
        For a table, how sure the layout is, and why.
    leading : tuple of (int, str, str)
        For a table, the number, the start and the role of each line above the data.
    design : DesignColumns or None
        The columns of the sampling design, if it has one.
    is_unranked_guessed : bool
        Whether unranked items count as last only by default: neither the file nor ``unranked=`` said what they mean.
    declined : tuple of str
        Those of "weight" and "cluster" that were given as "none", so that no column is suspected of being one.
    """

    roles: tuple[tuple[str, str], ...] = ()
    evidence: str = ""
    leading: tuple[tuple[int, str, str], ...] = ()
    design: DesignColumns | None = None
    is_unranked_guessed: bool = False
    declined: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How data came out of its file. Its sentences end the notes of every result.

    Attributes
    ----------
    source : str
        The file's name, or what stood in for one.
    layout : str
        The value of ``layout=`` that reads the file this way.
    description : str
        Completes "Read survey.csv as …".
    skipped, repaired : mapping
        The number of rows, by reason.
    remarks : tuple of str
        Further whole sentences, such as a guess that was made and how to override it.
    doubtful : mapping
        The number of rows that were kept although their source marks them, by reason.
    """

    source: str
    layout: str
    description: str
    skipped: Mapping[str, int] = field(default_factory=dict)
    repaired: Mapping[str, int] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    doubtful: Mapping[str, int] = field(default_factory=dict)
    _details: ReadingDetails = field(default=ReadingDetails(), repr=False, compare=False)

    @property
    def notes(self) -> tuple[str, ...]:
        """The record in sentences."""
        return (
            f"Read {self.source} as {self.description}.",
            *self.remarks,
            *(f"Kept {counted(rows, 'row')} in which {reason}." for reason, rows in self.doubtful.items()),
            *(f"Skipped {counted(rows, 'row')}: {reason}." for reason, rows in self.skipped.items()),
            *(f"Repaired {counted(rows, 'row')}: {reason}." for reason, rows in self.repaired.items()),
        )


def reading_details(reading: Reading | None) -> ReadingDetails:
    """Its details. Data that came from no file has the defaults."""
    return reading._details if reading else ReadingDetails()  # noqa: SLF001


def with_details(reading: Reading, **details: Any) -> Reading:
    """`reading` with new values for some of its details."""
    return replace(reading, _details=replace(reading_details(reading), **details))


class _Read(Protocol):
    @property
    def reading(self) -> Reading | None: ...


def source_of(data: _Read, otherwise: str = "the data") -> str:
    """What messages call some data: its file, if it came from one."""
    return data.reading.source if data.reading else otherwise
