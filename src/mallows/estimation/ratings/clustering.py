"""Which columns ratings cluster by: those of the design, those asked for, or those that are recognised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeAlias

import numpy as np

from mallows.base.phrases import counted
from mallows.rankings.comparisons import Comparisons, lines_of
from mallows.rankings.design_columns import blanks_among, cluster_names, numbered, with_design
from mallows.rankings.observations import Observed, design_in, design_of, under_design
from mallows.rankings.reading import reading_details
from mallows.rankings.repeated_columns import repeated_columns
from mallows.rankings.vote_details import SOURCE_LINE

ClusterChoice: TypeAlias = str | Sequence[str] | None
AUTO = "auto"


@dataclass(frozen=True, eq=False)
class Clustered(Generic[Observed]):
    """Data with its design, whether its clusters were recognised rather than given, and what to say of that."""

    data: Observed
    is_recognised: bool = False
    notes: tuple[str, ...] = ()


def clustered(
    data: Observed, choice: ClusterChoice, fixed: str | None = None, prompt: str | None = None
) -> Clustered[Observed]:
    """`data` with the clusters that `choice` asks for.

    The column `fixed` splits the rows, and is no sample. `prompt` is known to hold prompts, whatever its name.
    """
    design, notes = design_of(data), []
    is_declined = "cluster" in reading_details(data.reading).declined
    is_recognised = choice == AUTO and not design.cluster and not is_declined
    if is_recognised:
        others = {name: cells for name, cells in data.columns.items() if name != fixed}
        found = repeated_columns(replace(data, columns=others), None if prompt == fixed else prompt)
        names = [column.name for column in found if column.is_sample]
        notes += [
            f"The column {column.name!r} has too few values to be a sample of {column.role}s, so the ratings hold for "
            f"the {column.role}s in it alone."
            for column in found
            if not column.is_sample
        ]
    elif choice == AUTO:
        names = list(design.cluster)
    elif not choice or (choice == "none" and choice not in data.columns):
        names = []
    else:
        names = list(cluster_names(data, choice))
    names = [name for name in names if name != fixed]
    columns, lines = dict(data.columns), lines_of(data) if isinstance(data, Comparisons) else None
    for name in names if is_recognised else ():
        codes, labels = numbered(columns[name])
        if blanks := blanks_among(labels):
            rows = np.flatnonzero(np.isin(codes, blanks))
            units, own = np.unique(rows if lines is None else lines[rows], return_inverse=True)
            codes[rows] = len(labels) + own
            notes.append(f"{name!r} is blank in {counted(len(units), 'row')}. Each is taken as a cluster of its own.")
        columns[name] = codes
    # The verdicts of one line, such as a pair judged in both orders, are never independent.
    if not names and lines is not None:
        names, columns[SOURCE_LINE], is_recognised = [SOURCE_LINE], lines, False
    if tuple(names) != design.cluster:
        designed = with_design(replace(data, columns=columns), design.weight, names, design.strata)
        data = under_design(data, design_in(designed))
    return Clustered(data, is_recognised, tuple(notes))
