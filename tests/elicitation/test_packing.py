"""Lists are filled with the pairs that are wanted."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from mallows.elicitation.packing import Packer


def worth(places, wanted):
    return sum(math.sqrt(wanted[pair]) for pair in combinations(places, 2))


@pytest.mark.parametrize("length", [2, 3, 5, 8])
@pytest.mark.parametrize("shape", ["neighbours", "one against all", "any"])
def test_a_list_is_nearly_the_best_of_all(length, shape):
    rng, size, shares = np.random.default_rng(0), 11, []
    pairs = {
        "neighbours": [(at, at + 1) for at in range(size - 1)],
        "one against all": [(0, at) for at in range(1, size)],
        "any": list(combinations(range(size), 2)),
    }[shape]
    for _ in range(20):
        wanted = Counter({pair: int(rng.integers(1, 9)) for pair in pairs if rng.random() < 0.7})
        places = Packer(wanted.elements(), size, length).next_list()
        assert len(set(places)) == length
        shares.append(worth(places, wanted) / max(worth(other, wanted) for other in combinations(range(size), length)))
    assert np.mean(shares) > 0.97


def test_pairs_that_lie_apart_share_a_list_and_each_answer_is_served_once():
    packer = Packer([(0, 1), (7, 6), (7, 8), (8, 7)], 10, 5)
    assert (packer.next_list(), packer.served) == ([0, 1, 6, 7, 8], 3)
    assert {7, 8} < set(packer.next_list())
    assert packer.served == 4


def test_a_list_is_no_longer_than_the_items():
    assert Packer([(0, 2)], 3, 5).next_list() == [0, 1, 2]
