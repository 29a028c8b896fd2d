"""From what the user passed to named groups of rows over the same items."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.base.types import BoolArray, FloatArray, IntArray, Label
from mallows.inference.comparing.pooling import design_of_samples, design_of_slices, with_some_weight
from mallows.inference.comparing.scope import Scope, items_in_scope
from mallows.inference.comparing.trend import bands, trend_values
from mallows.inference.pairing import pair_by_id, pair_by_order
from mallows.rankings.design import SamplingDesign
from mallows.rankings.labels import positions
from mallows.rankings.observations import Observations, Observed, column_name, design_in, groups_of, is_blank, rows_of
from mallows.rankings.patterns import ordered_pairs
from mallows.rankings.rankings import Rankings, check_rankings, has_open_items
from mallows.rankings.reading import source_of
from mallows.rankings.rows import Rows
from mallows.resampling.gaps import Gaps


class Measurement(NamedTuple):
    """The name of a column of numbers, and its value in each row."""

    column: str
    values: FloatArray


@dataclass(frozen=True, eq=False)
class Groups:
    """Named rows that number `items` alike. `notes` holds caveats, then how the data was read.

    `design` and `trend` go with the rows of all the groups, end to end. With a trend, the groups are bands of it. If
    `paired`, row r is the same people in both groups.
    """

    names: list[str]
    rows: list[Rows]
    items: tuple[Label, ...]
    notes: tuple[str, ...]
    paired: bool = False
    design: SamplingDesign | None = None
    trend: Measurement | None = None

    @cached_property
    def counts(self) -> IntArray:
        """The people who gave each row."""
        return np.concatenate([rows.counts for rows in self.rows])

    @cached_property
    def codes(self) -> IntArray:
        """The group of each row."""
        return np.repeat(np.arange(len(self.rows)), [len(rows) for rows in self.rows])

    @property
    def sampling(self) -> SamplingDesign:
        """The design, or that of a simple random sample."""
        return self.design or SamplingDesign.simple(self.rows[0].n if self.paired else int(self.counts.sum()))

    @cached_property
    def weights(self) -> FloatArray:
        """What each row adds to an estimate."""
        return self.sampling.person_weights(self.counts) * self.counts

    def sides(self, first: int, second: int | None) -> tuple[BoolArray, BoolArray]:
        """The rows of two groups. None stands for all the others."""
        return self.codes == first, self.codes != first if second is None else self.codes == second

    def gaps(self, values: FloatArray, first: int, second: int | None) -> Gaps:
        """The means of `values` in one group, less those in another."""
        sides = self.sides(first, second)
        if not self.paired:
            return Gaps.between(values, sides, self.sampling, self.counts)
        once = np.flatnonzero(self.codes == 0)
        return Gaps.of_changes(values[sides[0]] - values[sides[1]], self.sampling.take(once), self.counts[once])


def form_groups(
    samples: Sequence[Rankings],
    by: str | Sequence[str] | None,
    paired: bool,
    id_column: str | None,
    scope: Scope,
    trend: bool | None = None,
) -> Groups:
    """The samples themselves, or the one sample split `by` some columns."""
    samples = [check_rankings(sample, f"Sample {at}", takes_design=True) for at, sample in enumerate(samples, 1)]
    if (by is None) == (len(samples) == 1):
        raise InputError("Give two or more sets of rankings, or one with a column to group by (--by COLUMN, by=).")
    if trend and (by is None or paired):
        raise InputError("A trend is tested along one column of numbers (--by COLUMN, by=), without pairing.")
    reading = dict.fromkeys(note for sample in samples for note in sample.notes)
    notes, along = [], None
    if not paired:
        samples, left_out = map(list, zip(*map(with_some_weight, samples), strict=True))
        notes = [note for each in left_out for note in each]
    if by is None:
        names, groups = sample_names(samples), samples
    else:
        data, column = crossed(samples[0], by, trend)
        if not paired and (values := trend_values(data, column, trend)) is not None:
            names, groups, along, split_notes = _in_bands(data, column, values)
        else:
            names, groups, split_notes = _split(data, column)
        notes += split_notes
    if paired:
        groups, design, unmatched = _with_paired_design(names, *_paired(names, groups, id_column))
        notes += unmatched
    else:
        design = design_of_samples(groups) if by is None else design_of_slices(groups)
        if by is None and design and design.cluster:
            notes.append("A cluster's label is taken to name the same cluster in every sample.")
    items, rows, lone = on_same_items(names, groups, scope)
    return Groups(names, rows, items, (*notes, *lone, *_length_notes(names, rows), *reading), paired, design, along)


def crossed(data: Observed, by: str | Sequence[str], trend: bool | None = False) -> tuple[Observed, str]:
    """`data` and the name of its column that makes the groups. Several columns become one, of their combinations."""
    given = [by] if isinstance(by, str) else by
    if not isinstance(given, list | tuple) or not given or not all(isinstance(name, str) for name in given):
        raise InputError(
            f"by is a {type(by).__name__}. Give the name of a column, or split the rows yourself: data[mask]."
        )
    names = list(dict.fromkeys(column_name(data, name, "to group by") for name in given))
    if len(names) == 1:
        return data, names[0]
    if numeric := [name for name in names if trend or trend_values(data, name, trend) is not None]:
        raise InputError(
            f"{numeric[0]!r} would be tested as a trend, which takes one --by. Give it alone, and choose a group with "
            "--where; or make a group of each of its values with --no-trend (trend=False)."
        )
    rows = zip(*(data.columns[name].tolist() for name in names), strict=True)
    cells = [None if any(map(is_blank, row)) else " × ".join(map(str, row)) for row in rows]
    name = " × ".join(names)
    return replace(data, columns={**data.columns, name: np.array(cells, object)}), name


def _in_bands(
    data: Rankings, column: str, values: FloatArray
) -> tuple[list[str], list[Rankings], Measurement, list[str]]:
    members = bands(values, data.counts)
    notes = [
        f"{column!r} holds numbers, so it is tested as a trend, which sees only a steady rise or fall. The bands are "
        "for display. If the numbers are codes, make a group of each with --no-trend (trend=False)."
    ]
    if blank := int(data.counts[np.isnan(values)].sum()):
        notes.append(f"Left out {counted(blank, 'ranking')} with a blank {column!r}.")
    along = Measurement(column, values[np.concatenate(list(members.values()))])
    return list(members), [data[rows] for rows in members.values()], along, notes


def _with_paired_design(
    names: list[str], groups: list[Rankings], notes: list[str]
) -> tuple[list[Rankings], SamplingDesign | None, list[str]]:
    """A person was sampled once, so the design of the first answers serves for both."""
    design = design_in(groups[0]) or design_in(groups[1])
    if not design:
        return groups, None, notes
    source = names[0 if groups[0].design else 1]
    rows = np.flatnonzero(design.person_weights(groups[0].counts) * groups[0].counts > 0)
    notes = [*notes, f"Each person has the {design.description} that {source!r} gives them."]
    if left_out := groups[0].n - groups[0][rows].n:
        notes.append(f"Left out {counted(left_out, 'person', 'people')} with a weight of 0.")
    return [group[rows] for group in groups], design.take(np.tile(rows, 2)), notes


def sample_names(samples: Sequence[Observations]) -> list[str]:
    """The names of their files, if those tell them apart."""
    sources = [source_of(sample, "") for sample in samples]
    for names in ([source.replace("\\", "/").rpartition("/")[2] for source in sources], sources):
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"group {at}" for at in range(1, len(samples) + 1)]


def _split(data: Rankings, by: str) -> tuple[list[str], list[Rankings], list[str]]:
    groups = {value: group for value, group in groups_of(data, by).items() if group.n}
    blank = groups.pop(None, None)
    if len(groups) < 2:
        found = f"only {listing(groups)}" if groups else "no values"
        raise InputError(f"The column {by!r} in {source_of(data)} has {found}. Choose one that makes two groups.")
    if all(group.n == 1 for group in groups.values()) and len(groups) > 2:
        raise InputError(f"Everyone has their own {by!r} in {source_of(data)}. Choose a column that makes groups.")
    notes = [f"Left out {counted(blank.n, 'ranking')} with a blank {by!r}."] if blank else []
    names = [str(value) for value in groups]
    spellings = Counter(name.strip().casefold() for name in names)
    if alike := [name for name in names if spellings[name.strip().casefold()] > 1]:
        notes.append(f"The groups {listing(alike)} differ only in capitals or spaces. Respell any that are one group.")
    return names, list(groups.values()), notes


def _paired(names: list[str], groups: list[Rankings], id_column: str | None) -> tuple[list[Rankings], list[str]]:
    if len(groups) != 2:
        raise InputError(
            f"A paired test takes two groups, not {len(groups)} ({listing(names)}). Compare two at a time."
        )
    first, second = groups
    if id_column is None:
        pairing = pair_by_order(first, second, "Name a column that says who is who (--id COLUMN, id=).")
        if any(group.reading and group.reading.skipped for group in groups):
            raise InputError(
                "Rows were skipped in reading, so their order no longer says who is who. "
                "Name a column that does (--id COLUMN, id=), or remove those people from both sides."
            )
        notes = ["People were matched by the order of the rows."]
    else:
        pairing = pair_by_id(first, second, (id_column, id_column))
        notes = [
            f"Left out {counted(len(ids), 'id')} found only in {name}: {listing(ids)}."
            for name, ids in zip(names, (pairing.only_first, pairing.only_second), strict=True)
            if ids
        ]
    first, second = first[pairing.first], second[pairing.second]
    if len(unequal := np.flatnonzero(first.counts != second.counts)):
        at = unequal[0]
        raise InputError(
            f"Paired rows stand for the same people, but row {pairing.ids[at]} counts {first.counts[at]:,} in "
            f"{names[0]} and {second.counts[at]:,} in {names[1]}. Give a row for each person, or do not pair them."
        )
    return [check_rankings(first, takes_design=True), second], notes


def on_same_items(
    names: list[str], groups: list[Rankings], scope: Scope, command: str = "compare"
) -> tuple[tuple[Label, ...], list[Rows], list[str]]:
    """The items to compare, the rows numbered by them, and notes."""
    readings = {group.unranked for group in groups if rows_of(group).is_partial}
    if len(readings) > 1:
        raise InputError("The samples read unranked items differently. Use the same unranked= for all of them.")
    items = tuple({str(item): item for group in reversed(groups) for item in group.items}.values())
    rows, notes, is_unknown = [], [], np.zeros((len(groups), len(items)), np.bool_)
    for at, (name, group) in enumerate(zip(names, groups, strict=True)):
        is_lacking = positions(items, group.items) < 0
        lacking = [items[item] for item in np.flatnonzero(is_lacking).tolist()]
        finding = f"{name} never mentions {counted(len(lacking), 'item')} ({listing(lacking)})"
        if not (has_open_items(group) and (rows_of(group).is_partial or group.unranked == "absent")):
            is_unknown[at] = is_lacking
            if lacking and scope == "all":
                raise InputError(f"The items differ: {finding}. Use the same items, spelled the same way, in each.")
        elif lacking:
            remedy = "Check that they are spelled the same way in each group"
            if 2 * len(lacking) > len(items):
                remedy += ". If each row lists another query's items, use: mallows fit NEW --reference OLD"
            notes.append(f"{finding}. {remedy}.")
        rows.append(rows_of(group).renumbered(positions(group.items, items), len(items)))
    items, rows, doubts = items_in_scope(names, items, rows, is_unknown, scope, command)
    return items, rows, [*doubts, *notes]


def _length_notes(names: list[str], groups: list[Rows]) -> list[str]:
    """A note if some groups plainly leave more unranked or tied than others."""
    if not any(rows.is_partial or len(rows.tied) for rows in groups):
        return []
    pairs, sizes = [ordered_pairs(rows) for rows in groups], np.array([rows.n for rows in groups], float)
    means = np.array([ordered @ rows.counts for ordered, rows in zip(pairs, groups, strict=True)]) / sizes
    mean = means @ sizes / sizes.sum()
    scatter = sum((ordered - mean) ** 2 @ rows.counts for ordered, rows in zip(pairs, groups, strict=True))
    between, freedom = sizes @ (means - mean) ** 2 / (scatter / sizes.sum() + 1e-9), len(groups) - 1
    # With equal means, `between` is about χ². This lies four deviations above its mean, and 4 more for its skew.
    if between < freedom + 4 + 4 * np.sqrt(2 * freedom):
        return []
    most, least = int(means.argmax()), int(means.argmin())
    sentence = (
        f"The groups differ in how much they rank: a ranking orders {means[most]:,.1f} pairs of items in {names[most]} "
        f"and {means[least]:,.1f} in {names[least]}. That alone can move places, and how much the rankings agree."
    )
    return [Doubt(sentence, "list_lengths")]
