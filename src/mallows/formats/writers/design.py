"""Writing a sampling design, as headings that declare it."""

from dataclasses import replace

import numpy as np

from mallows.base.errors import InputError
from mallows.formats.layouts.selection import DECLARED
from mallows.rankings.observations import Observations, Observed, design_in


def with_design_declared(data: Observed) -> Observed:
    """`data` with the columns of its design under the headings from which `read` takes it again."""
    if not (design := data.design):
        return data
    starts = dict.fromkeys(design.cluster, DECLARED["cluster"])
    starts |= {name: DECLARED[part] for part in ("weight", "strata") if (name := getattr(design, part))}
    return replace(data, columns={starts.get(name, "") + name: cells for name, cells in data.columns.items()})


def subpopulation_notes(data: Observations) -> tuple[str, ...]:
    """What a file loses if the rows are a part of the sample: the units left out, which count in the variance."""
    design = design_in(data)
    if not design or not (design.clusterings or design.strata):
        return ()
    strata = np.zeros(len(data), np.int64) if design.stratum_codes is None else design.stratum_codes
    if design.clusterings:
        one_row_each = np.unique(design.clusterings[0].codes, return_index=True)[1]
        kept = np.bincount(strata[one_row_each], minlength=len(design.stratum_units))
    else:
        kept = np.bincount(strata, data.counts, len(design.stratum_units))
    if not ((kept > 0) & (kept < design.stratum_units)).any():
        return ()
    unit, units = ("cluster", "clusters") if design.clusterings else ("person", "people")
    note = (
        f"The file holds {int(kept.sum()):,} of the {int(design.stratum_units.sum()):,} sampled {units}, and reads "
        "back as if no others were drawn, so its intervals can differ. To keep the whole design, write every row and "
        "choose with --where (where=) when you analyse."
    )
    if design.strata and (kept == 1).any():
        note += f" A stratum is left with one {unit}, so the file reads only with --strata none (strata='none')."
    return (note,)


def only_design(data: Observed) -> Observed:
    """`data` without any columns but those that declare its design."""
    return replace(data, columns={name: cells for name, cells in data.columns.items() if is_declared(name)})


def is_declared(name: str) -> bool:
    """Whether this heading declares a part of a design."""
    return name.startswith(tuple(DECLARED.values()))


def check_holds_no_design(data: Observations, format: str) -> None:
    """For a format without further columns, from which a sample would read back as a simple one."""
    if data.design:
        raise InputError(
            f"The format {format} cannot hold {data.design.description}. Write CSV, JSON Lines or Parquet, or read the "
            "data without its design: --weight none --cluster none --strata none."
        )
