"""The sampling design of several groups' rows, end to end, and how much data that leaves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.phrases import counted, listing
from mallows.rankings.design import Clustering, SamplingDesign
from mallows.rankings.design_columns import with_design
from mallows.rankings.observations import Observations, Observed, design_in, design_of, row_weights
from mallows.rankings.query_lists import spelled_id
from mallows.rankings.reading import reading_details
from mallows.rankings.rows import Rows
from mallows.resampling.covariance import FEW_UNITS, Covariance

# A group's own variation is hardly measured by fewer units of even size than this.
_FEW_IN_GROUP = 5


def with_some_weight(data: Observed) -> tuple[Observed, list[str]]:
    """Without the rows that stand for nobody under its design, and a note if those held people."""
    if not data.design or (is_used := row_weights(data) > 0).all():
        return data, []
    left_out = int(data.counts[~is_used].sum())
    return data[is_used], [f"Left out {counted(left_out, 'row')} with a weight of 0."] if left_out else []


def design_of_slices(slices: Sequence[Observations]) -> SamplingDesign | None:
    """Of parts of one sample, which number its clusters and strata alike."""
    if not slices[0].design:
        return None
    designs = [design_of(each) for each in slices]
    weights = [each.weights for each in designs if each.weights is not None]
    strata = [each.stratum_codes for each in designs if each.stratum_codes is not None]
    return replace(
        designs[0],
        weights=np.concatenate(weights) if weights else None,
        clusterings=tuple(
            Clustering(np.concatenate([each.codes for each in same]), same[0].size)
            for same in zip(*(design.clusterings for design in designs), strict=True)
        ),
        stratum_codes=np.concatenate(strata) if strata else None,
    )


def design_of_samples(samples: Sequence[Observations]) -> SamplingDesign | None:
    """Of separate samples. The weights of each average 1, and a label that several have is one cluster or stratum.

    That is needed if the samples went back to the same clusters, and costs only degrees of freedom if they did not.
    """
    designs = [design_of(sample) for sample in samples]
    if len({(each.weight is None, len(each.cluster), each.strata is None) for each in designs}) > 1:
        found = listing(each.description or "no design" for each in designs)
        raise InputError(f"The samples differ in design: {found}. Read each with the same weight, cluster and strata.")
    first = designs[0]
    if not samples[0].design:
        return None
    names = [[*each.cluster, *filter(None, [each.strata])] for each in designs]
    columns = {}
    for at, name in enumerate(names[0]):
        cells = (sample.columns[own[at]].tolist() for sample, own in zip(samples, names, strict=True))
        columns[name] = np.array([spelled_id(cell) for part in cells for cell in part], object)
    if first.weight:
        columns[first.weight] = np.concatenate([design_of(each).person_weights(each.counts) for each in samples])
    counts = np.concatenate([sample.counts for sample in samples])
    no_lists = Rows.from_flat(1, [], np.zeros(len(counts), np.int64), counts=counts)
    # Those whom a filter left out were sampled all the same.
    read = [design for sample in samples if (design := reading_details(sample.reading).design)]
    outside = read[0].of_parts(read).outside if read and list(read[0].unit_names) == names[0] else None
    whole = Observations((), no_lists, columns=columns, reading=samples[0].reading)
    return design_in(with_design(whole, first.weight, first.cluster, first.strata, outside=outside))


def too_few(names: Sequence[str], groups: Sequence[Covariance], whole: Covariance) -> list[str]:
    """A doubt if the sample, or some group of it, has too few clusters or people."""
    if lone := [name for name, each in zip(names, groups, strict=True) if each.clusters == 1]:
        sentence = (
            f"{listing(lone)} {'is' if len(lone) == 1 else 'are each'} a single cluster, so a difference there cannot "
            "be told apart from that between any two clusters. Sample more clusters."
        )
        return [Doubt(sentence, "too_few")]
    units = "people" if whole.clusters is None else "clusters"
    if (even := round(whole.effective_units)) < FEW_UNITS:
        amount = f"The sample counts for only {counted(even, 'person', 'people')}"
        if whole.clusters is not None:
            uneven = f", so uneven that they count for {even:,}" if even < 0.8 * whole.clusters else ""
            amount = f"There are only {whole.clusters:,} clusters{uneven}"
        return [Doubt(f"{amount}. With fewer than {FEW_UNITS} {units}, only a large difference can show.", "too_few")]
    if small := [name for name, each in zip(names, groups, strict=True) if each.effective_units < _FEW_IN_GROUP]:
        return [f"These groups count for fewer than {_FEW_IN_GROUP} {units}, so little can show: {listing(small)}."]
    return []
