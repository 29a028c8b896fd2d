"""`ChunkParser`: all that the head of a table decides, in a form that reads any later chunk on any machine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from mallows.base.errors import InputError
from mallows.base.types import Label
from mallows.formats.layouts.cell_lists import ListCells
from mallows.formats.layouts.lists import Lists
from mallows.formats.layouts.plan import ReadPlan
from mallows.formats.layouts.spelling import NamingLayout, spelling_key
from mallows.formats.options import ReadOptions
from mallows.formats.streaming.bulk_lists import SplitCells, SplitLists, split_texts
from mallows.formats.streaming.kept_header import KeptHeader
from mallows.formats.streaming.running_total import Part, ReadRequest, RunningTotal
from mallows.formats.tables.table import Heading, Table
from mallows.rankings.joining import summed
from mallows.rankings.reading import Reading, ReadingDetails, reading_details

_NO_LISTS = Lists.from_orders([])[1]


@dataclass(frozen=True)
class Cells:
    """Rows under the header, made of this many `records` of the source.

    `split` has each row's list where that was found on the way, and `new_keys` are keys that the head did not have.
    """

    table: Table
    records: int
    split: SplitLists | None = None
    new_keys: tuple[str, ...] = ()

    def cells(self, parser: "ChunkParser", first: int) -> Iterator["Cells"]:
        """Cells that are at hand are a `Chunk` too."""
        yield self


class Chunk(Protocol):
    """A part of a source, or the directions to one."""

    def cells(self, parser: "ChunkParser", first: int) -> Iterator[Cells]:
        """Its rows, in one or more tables, numbered from `first`."""


@dataclass(frozen=True)
class ChunkResult:
    """What came of a chunk. The remarks of `reading` are only those on its text, such as a guess at its encoding."""

    data: Part | None
    reading: Reading
    records: int
    new_keys: tuple[str, ...]


@dataclass(frozen=True)
class ChunkParser:
    """`options` hold the delimiter and the encoding that were settled on."""

    source: str
    options: ReadOptions
    header: KeptHeader
    plan: ReadPlan
    request: ReadRequest

    @property
    def list_layout(self) -> ListCells | None:
        """The layout, if it has a list of items in each cell, best first."""
        layout = self.plan.layout
        return (
            layout if isinstance(layout, ListCells) and layout.name == "lists" and not layout.is_worst_first else None
        )

    def piece(self, chunk: Chunk, first: int) -> ChunkResult:
        """Read `chunk`, whose first record has the number `first`."""
        parser, running, records = self, RunningTotal(self.request), 0
        readings: list[Reading] = []
        new_keys: tuple[str, ...] = ()
        for cells in chunk.cells(self, first):
            data = parser.plan_for(cells).apply(cells.table, keep_columns=False)
            assert data.reading is not None
            cut = self.request.cut(data)
            readings.append(replace(cut.reading or data.reading, remarks=cells.table.remarks))
            records, new_keys = records + cells.records, new_keys + cells.new_keys
            if len(data):
                parser = parser.knowing(data.items)
                running.add(self.request.smaller(cut))
        return ChunkResult(running.total(), self.reading(readings), records, new_keys)

    def attempt(self, chunk: Chunk) -> ChunkResult | None:
        """`piece`, or None on bad input: its message needs the number of rows before, which a worker cannot know."""
        try:
            return self.piece(chunk, 1)
        except (InputError, OSError):
            return None

    def reading(self, parts: Sequence[Reading]) -> Reading:
        """The record of these parts of the source together."""
        design, details = self.plan.selection.design, [reading_details(part) for part in parts]
        return Reading(
            source=self.source,
            layout=self.plan.layout.name,
            description=self.plan.layout.description,
            skipped=summed(part.skipped for part in parts),
            repaired=summed(part.repaired for part in parts),
            remarks=tuple(dict.fromkeys(remark for part in parts for remark in part.remarks)),
            doubtful=summed(part.doubtful for part in parts),
            _details=ReadingDetails(
                roles=self.plan.roles,
                evidence=self.plan.evidence,
                leading=self.plan.leading,
                design=design and design.of_parts(each.design for each in details),
                is_unranked_guessed=any(each.is_unranked_guessed for each in details),
            ),
        )

    def plan_for(self, cells: Cells) -> ReadPlan:
        """The plan, with the lists of these rows split in bulk where they can be."""
        layout, split = self.list_layout, cells.split
        if layout and split is None:
            codes, texts = cells.table.distinct(layout.columns)
            if split := split_texts(texts, layout):
                is_in_order = np.array_equal(codes[:, 0], np.arange(len(texts)))
                split = split if is_in_order else (split[0], split[1].gathered(codes[:, 0]))
        if split and self.plan.selection.condition:
            split = split[0], split[1].gathered(np.flatnonzero(self.plan.selection.is_kept(cells.table)))
        return replace(self.plan, layout=SplitCells(**vars(layout), split=split)) if layout and split else self.plan

    def knowing(self, items: Sequence[Label]) -> Self:
        """A parser that keeps to these spellings of any items that it had not met."""
        if not isinstance(layout := self.plan.layout, NamingLayout):
            return self
        usual = {spelling_key(label): label for label in map(str, items)} | dict(layout.spelling.usual)
        layout = replace(layout, spelling=replace(layout.spelling, usual=usual))
        return replace(self, plan=replace(self.plan, layout=layout))

    def replanned(self, plan: ReadPlan, headings: tuple[Heading, ...]) -> Self:
        """A parser for a table that has gained columns."""
        if isinstance(plan.layout, NamingLayout) and isinstance(self.plan.layout, NamingLayout):
            plan = replace(plan, layout=replace(plan.layout, spelling=self.plan.layout.spelling))
        return replace(self, plan=plan, header=replace(self.header, headings=headings))

    def respells(self, items: Sequence[Label]) -> bool:
        """Whether this parser would spell one of `items` another way."""
        labels, layout = list(map(str, items)), self.plan.layout
        return isinstance(layout, NamingLayout) and layout.spelling.apply(labels, _NO_LISTS)[0] != labels
