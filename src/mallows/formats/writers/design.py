"""Writing a sampling design, as headings that declare it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mallows.base.errors import InputError
from mallows.base.types import IntArray
from mallows.formats.layouts.selection import DECLARED, DRAWN
from mallows.rankings.design import SamplingDesign
from mallows.rankings.observations import Observations, Observed, design_in


def with_design_declared(data: Observed) -> Observed:
    """`data` with the columns of its design under the headings from which `read` takes it again."""
    if not (design := design_in(data)):
        return data
    starts = dict.fromkeys(design.cluster, DECLARED["cluster"])
    starts |= {name: DECLARED[part] for part in ("weight", "strata") if (name := getattr(design, part))}
    columns = {starts.get(name, "") + name: cells for name, cells in data.columns.items() if name != DRAWN}
    return replace(data, columns=columns | _units_drawn(design, data.counts))


def _units_drawn(design: SamplingDesign, counts: IntArray) -> dict[str, NDArray[Any]]:
    """A column of them, if the rows are a part of the sample: the units left out count in the variance."""
    strata = np.zeros(len(counts), np.int64) if design.stratum_codes is None else design.stratum_codes
    if design.clusterings:
        one_row_each = np.unique(design.clusterings[0].codes, return_index=True)[1]
        kept = np.bincount(strata[one_row_each], minlength=len(design.stratum_units))
    else:
        kept = np.bincount(strata, counts, len(design.stratum_units))
    is_part = (design.clusterings or design.strata) and ((kept > 0) & (kept < design.stratum_units)).any()
    return {DRAWN: design.stratum_units[strata]} if is_part else {}


def only_design(data: Observed) -> Observed:
    """`data` without any columns but those that declare its design."""
    return replace(data, columns={name: cells for name, cells in data.columns.items() if is_declared(name)})


def is_declared(name: str) -> bool:
    """Whether this heading declares a part of a design."""
    return name == DRAWN or name.startswith(tuple(DECLARED.values()))


def check_holds_no_design(data: Observations, format: str) -> None:
    """For a format without further columns, from which a sample would read back as a simple one."""
    if data.design:
        raise InputError(
            f"The format {format} cannot hold {data.design.description}. Write CSV, JSON Lines or Parquet, or read the "
            "data without its design: --weight none --cluster none --strata none."
        )
