"""`SamplingDesign`: how the rows were drawn, where they are not a simple random sample."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from mallows.base.phrases import counted
from mallows.base.types import FloatArray, IntArray


@dataclass(frozen=True)
class DesignColumns:
    """The columns from which a design is made once a whole file is read.

    `outside` counts the people whom a filter left out, by their labels in `unit_names`. They were sampled all the same.
    A file that was written without them has the column `drawn`, of the number of units in each row's stratum.
    """

    weight: str | None
    cluster: tuple[str, ...]
    strata: str | None
    outside: Mapping[tuple[str, ...], int] = field(default_factory=dict, compare=False, repr=False)
    drawn: str | None = field(default=None, compare=False)

    @property
    def unit_names(self) -> tuple[str, ...]:
        """The columns of clusters, then of strata."""
        return self.cluster if self.strata is None else (*self.cluster, self.strata)

    @property
    def names(self) -> tuple[str, ...]:
        """All of them."""
        return self.unit_names if self.weight is None else (self.weight, *self.unit_names)

    def of_parts(self, parts: Iterable["DesignColumns | None"]) -> Self:
        """With all whom these parts of the data left out."""
        outside = Counter[tuple[str, ...]]()
        for part in filter(None, parts):
            outside.update(part.outside)
        return replace(self, outside=outside)


@dataclass(frozen=True, eq=False)
class Clustering:
    """The cluster of each row, numbered from 0 among the `size` clusters of the whole sample."""

    codes: IntArray
    size: int

    def take(self, rows: IntArray) -> Self:
        """Of the rows with these numbers."""
        return replace(self, codes=self.codes[rows])

    def crossed(self, other: Self) -> Self:
        """A cluster for each combination of the two that occurs."""
        cells, codes = np.unique(self.codes.astype(np.int64) * other.size + other.codes, return_inverse=True)
        return type(self)(codes, len(cells))

    def occupied(self, counts: IntArray) -> int:
        """How many clusters hold somebody."""
        return int(np.count_nonzero(np.bincount(self.codes, counts)))


@dataclass(frozen=True)
class DeclaredDesign:
    """What users see of a design: the names of its columns, and the same in words. Their cells are in `columns`."""

    weight: str | None
    cluster: tuple[str, ...]
    strata: str | None
    description: str


@dataclass(frozen=True, eq=False, repr=False)
class SamplingDesign:
    """The weights, clusters and strata of some rows. `mallows.read` makes one, and it stays with every slice.

    Attributes
    ----------
    weight, strata : str or None
        The names of their columns.
    cluster : tuple of str
        The names of up to two columns.
    weights : array or None
        How much of the population each person of a row stands for. A row's count stays its number of people.
    clusterings : tuple
        One for each cluster column. A column whose clusters lie within those of the other has none.
    stratum_codes : array or None
        The stratum of each row, from 0.
    stratum_units : array
        How many units were drawn in each stratum of the whole sample: clusters of the first clustering, or else people.

    Notes
    -----
    A slice keeps `stratum_units`. The units that it leaves out then count with a total of zero, which gives the
    variance of a subpopulation whose size is itself random.
    """

    weight: str | None
    cluster: tuple[str, ...]
    strata: str | None
    weights: FloatArray | None
    clusterings: tuple[Clustering, ...]
    stratum_codes: IntArray | None
    stratum_units: IntArray

    @classmethod
    def simple(cls, people: int) -> Self:
        """Of a simple random sample."""
        return cls(None, (), None, None, (), None, np.array([people]))

    def take(self, rows: IntArray) -> Self:
        """Of the rows with these numbers, as a subpopulation."""
        return replace(
            self,
            weights=None if self.weights is None else self.weights[rows],
            clusterings=tuple(clustering.take(rows) for clustering in self.clusterings),
            stratum_codes=None if self.stratum_codes is None else self.stratum_codes[rows],
        )

    def person_weights(self, counts: IntArray) -> FloatArray:
        """The weight of one person of each row, scaled to average 1 over the people that `counts` gives."""
        if self.weights is None:
            return np.ones(len(counts))
        relative = self.weights / (self.weights.max(initial=0) or 1)  # So that no sum overflows.
        total = float(relative @ counts)
        return relative * (float(counts.sum()) / total) if total else relative

    @property
    def description(self) -> str:
        """``weights from 'w' and clusters from 'village'``."""
        parts = [f"weights from {self.weight!r}"] if self.weight else []
        if self.cluster:
            parts.append(f"clusters from {' and '.join(map(repr, self.cluster))}")
        if self.strata:
            parts.append(f"{counted(len(self.stratum_units), 'stratum', 'strata')} from {self.strata!r}")
        return ", ".join(parts[:-1]) + " and " + parts[-1] if len(parts) > 1 else "".join(parts)

    def __repr__(self) -> str:
        return f"SamplingDesign: {self.description or 'a simple random sample'}"
