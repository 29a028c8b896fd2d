"""Data made ready for rating: its likelihood, its design, and each item's record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mallows.base.errors import InputError
from mallows.base.types import FloatArray, IntArray, Label
from mallows.estimation.components import row_groups, table_groups
from mallows.estimation.ratings import likelihoods
from mallows.estimation.ratings.likelihoods import Likelihood, RankingLikelihood, VoteLikelihood, spelled_out
from mallows.estimation.ratings.terms import SIDE, Term, control_terms, covariate_terms, side_term
from mallows.rankings.collapsing import collapsed
from mallows.rankings.comparisons import Comparisons, grades_of, pairs_of, ties_of
from mallows.rankings.design import SamplingDesign
from mallows.rankings.observations import design_in, design_of, row_weights, rows_of
from mallows.rankings.rankings import Rankings
from mallows.rankings.reading import source_of


class SortedRows(NamedTuple):
    """A likelihood, with the count and the cluster of each of its rows. `clusters` is empty if there are none."""

    likelihood: Likelihood
    counts: IntArray
    clusters: IntArray


@dataclass(frozen=True, eq=False)
class RatedSample:
    """The rows that count, and their likelihood.

    Attributes
    ----------
    data : Rankings or Comparisons
        Only rows of some weight, and only the items in them.
    groups : array
        A number from 0 for each item, shared by those that a chain of comparisons connects.
    """

    data: Rankings | Comparisons
    likelihood: Likelihood
    covariates: Sequence[Term]
    controls: Sequence[Term]
    groups: IntArray

    @classmethod
    def of(cls, data: Rankings | Comparisons, covariates: Sequence[str] = (), controls: Sequence[str] = ()) -> Self:
        """With the terms that these names give."""
        if isinstance(data, Rankings) and not controls and (rows_of(data).present == 2).all():
            rows = replace(spelled_out(rows_of(data)), rest_last=False)
            data = Comparisons(data.items, rows, columns=data.columns, reading=data.reading, _design=design_in(data))
        if isinstance(data, Comparisons) and not (covariates or data.design) and set(controls) <= {SIDE}:
            data = collapsed(replace(data, columns={}))
        data = _used_part(data)
        person_terms, vote_terms = covariate_terms(data, covariates), control_terms(data, controls)
        size, weights = len(data.items), row_weights(data)
        if person_terms and (parameters := size * (1 + len(person_terms))) > likelihoods.MOST_DENSE:
            raise InputError(
                f"{size:,} items and {len(person_terms):,} covariate terms make {parameters:,} parameters, and the "
                f"limit is {likelihoods.MOST_DENSE:,}. Give fewer covariates, or merge some categories."
            )
        matrices = _matrix(person_terms, len(data)), _matrix(vote_terms, len(data))
        if isinstance(data, Rankings):
            rows = spelled_out(rows_of(data))
            return cls(data, RankingLikelihood(rows, weights, matrices[0]), person_terms, vote_terms, row_groups(rows))
        first, second = (np.ascontiguousarray(items) for items in pairs_of(data).T)
        shares = np.where(ties_of(data), 0.5, 1.0) if (grades := grades_of(data)) is None else grades
        votes = VoteLikelihood(size, first, second, shares, weights, *matrices)
        return cls(data, votes, person_terms, vote_terms, _vote_groups(votes))

    @property
    def items(self) -> tuple[Label, ...]:
        """The labels of the likelihood's items."""
        return self.data.items

    @property
    def design(self) -> SamplingDesign:
        """The design of the rows."""
        return design_of(self.data)

    @cached_property
    def by_cluster(self) -> SortedRows:
        """The rows in order of the coarser clustering, or as they are if there is none."""
        from mallows.kernels.meetings import by_cluster

        if not self.design.clusterings:
            return SortedRows(self.likelihood, rows_of(self.data).counts, np.zeros(0, np.int64))
        coarsest = min(self.design.clusterings, key=lambda clustering: clustering.size)
        order = by_cluster(coarsest.codes, coarsest.size)
        codes = np.repeat(np.arange(coarsest.size), np.bincount(coarsest.codes, minlength=coarsest.size))
        counts = rows_of(self.data).counts
        return SortedRows(self.likelihood.take(order), counts.take(order) if np.ptp(counts) else counts, codes)

    def with_side(self) -> Self:
        """A log's sample, with the side as a further control."""
        assert isinstance(self.data, Comparisons)
        assert isinstance(self.likelihood, VoteLikelihood)
        terms = [*self.controls, side_term(self.data)]
        return replace(
            self, likelihood=replace(self.likelihood, controls=_matrix(terms, len(self.data))), controls=terms
        )

    def records(self) -> tuple[FloatArray, IntArray]:
        """Each item's weighted share of its meetings, a tie counting half; and the votes or rankings that hold it."""
        size, weights, counts = len(self.items), self.likelihood.weights, self.data.counts
        if isinstance(votes := self.likelihood, VoteLikelihood):
            first, second, won = votes.first.astype(np.int64), votes.second.astype(np.int64), weights * votes.shares
            points = np.bincount(first, won, size) + np.bincount(second, weights - won, size)
            meetings = np.bincount(first, weights, size) + np.bincount(second, weights, size)
            return points / meetings, rows_of(self.data).mentions()
        rows = votes.rows
        lengths, tie = rows.lengths, np.cumsum(~rows.tie_flags()) - 1
        tie_sizes = np.bincount(tie)
        behind = np.repeat(rows.offsets[1:], lengths) - np.cumsum(tie_sizes)[tie]
        points = np.bincount(rows.entries, np.repeat(weights, lengths) * (behind + (tie_sizes[tie] - 1) / 2), size)
        meetings = np.bincount(rows.entries, np.repeat(weights * (lengths - 1), lengths), size)
        return points / meetings, np.bincount(rows.entries, np.repeat(counts, lengths), size).astype(np.int64)

    def strong_groups(self) -> IntArray:
        """A number for each item, shared by those that reach each other through chains of wins and ties in votes."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        size = len(self.items)
        if isinstance(votes := self.likelihood, VoteLikelihood):
            is_shared = votes.shares < 1
            over, under = (
                np.append(votes.first, votes.second[is_shared]),
                np.append(votes.second, votes.first[is_shared]),
            )
        else:
            # A further node stands before each tied group of a row. The group before leads to it, and it to its own.
            rows = votes.rows
            node = size + np.cumsum(~rows.tie_flags()) - 1
            has_next = node < np.repeat(node[rows.offsets[1:] - 1], rows.lengths)
            over, under = np.append(rows.entries[has_next], node), np.append(node[has_next] + 1, rows.entries)
        nodes = max(size, int(over.max()) + 1)
        graph = coo_array((np.ones(len(over), np.bool_), (over, under)), (nodes, nodes))
        return np.asarray(connected_components(graph, connection="strong")[1][:size])


def _matrix(terms: Sequence[Term], rows: int) -> FloatArray:
    return np.stack([term.values for term in terms], axis=1) if terms else np.zeros((rows, 0))


def _used_part(data: Rankings | Comparisons) -> Rankings | Comparisons:
    """Without the rows that have no weight or fewer than two items, and the items that are then in no row."""
    is_used = row_weights(data) > 0
    if isinstance(data, Rankings):
        is_used &= rows_of(data).present > 1
    if not is_used.any():
        raise InputError(f"No row of {source_of(data)} compares two items, so there is nothing to rate.")
    data = data if is_used.all() else data[is_used]
    rows = rows_of(data)
    if rows.rest_last and isinstance(data, Rankings):
        return data
    is_met = np.zeros(rows.size, np.bool_)
    is_met[rows.entries] = True
    if is_met.all():
        return data
    items = tuple(item for item, met in zip(data.items, is_met, strict=True) if met)
    return replace(data, items=items, _rows=rows.renumbered(np.cumsum(is_met) - 1, len(items)))


def _vote_groups(votes: VoteLikelihood) -> IntArray:
    no_terms = np.zeros((len(votes.first), 0))
    met = replace(votes, covariates=no_terms, controls=no_terms).square(votes.weights)
    if isinstance(met, np.ndarray):
        return table_groups((met < 0).astype(np.int8))
    from scipy.sparse.csgraph import connected_components

    return np.asarray(connected_components(met, directed=False)[1])
