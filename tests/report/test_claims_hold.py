"""Every sentence on a consensus is checked against evidence that is worked out here, from the raw ranks or votes.

A sentence that no check recognises fails, so new wording needs a new check.
"""

import io
import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support import margin

import mallows
from mallows import Comparisons, Rankings
from mallows.base.doubt import Doubt
from mallows.estimation.places import settled_in_log
from mallows.report.page.analyses import analyse
from mallows.report.page.consensus import consensus_section
from mallows.report.words.consensus import consensus_findings, consensus_table
from mallows.report.words.fit import describe_fit

NAMES, NAME, COUNT = list("ABCDEFG"), r"'(\w)'", r"([\d,]+)"
UNRANKED = 99


def smooth(rng, size, n):
    return (rng.gumbel(size=(n, size)) * rng.uniform(0.3, 3) + rng.permutation(size)).argsort().argsort()


def cycle(rng, size, n):
    """Three blocs rotate three of the items, at the top or lower down."""
    ranks, start = np.tile(np.arange(size), (n, 1)), rng.integers(size - 2)
    ranks[:, start : start + 3] = start + (np.arange(3) + rng.choice(3, (n, 1), p=[0.38, 0.33, 0.29])) % 3
    return ranks


def camps(rng, size, n):
    ranks = (rng.normal(size=(n, size)) * 0.4 + np.arange(size)).argsort().argsort()
    return np.where(rng.random((n, 1)) < rng.choice([0.5, 0.65]), ranks, size - 1 - ranks)


def symmetric(rng, size, n):
    """Each ranking comes again with two items exchanged."""
    ranks = smooth(rng, size, n // 2 + 1)
    a, b = ranks.mean(axis=0).argsort()[rng.integers(2) :][:2]
    twin = ranks.copy()
    twin[:, [a, b]] = ranks[:, [b, a]]
    return np.vstack((ranks, twin))


def tied(rng, size, n):
    return smooth(rng, size, n) // 2


def top_lists(rng, size, n):
    ranks = smooth(rng, size, n)
    return np.where(ranks <= rng.integers(size - 1, size=(n, 1)), ranks, UNRANKED)


def holm(pvalues, alpha=0.05):
    """The keys that are rejected."""
    rising = sorted(pvalues, key=pvalues.get)
    passing = itertools.takewhile(lambda at: pvalues[rising[at]] * (len(rising) - at) <= alpha, range(len(rising)))
    return {rising[at] for at in passing}


class Truth:
    def __init__(self, ranks, names):
        self.ranks, self.names, self.n = dict(zip(names, ranks.T, strict=True)), set(names), len(ranks)
        pairs = list(itertools.permutations(names, 2))
        self.wins = {(a, b): int((self.ranks[a] < self.ranks[b]).sum()) for a, b in pairs}
        won, lost = np.array([(self.wins[a, b], self.wins[b, a]) for a, b in pairs]).T
        pvalues = dict(zip(pairs, stats.binom.sf(won - 1, won + lost, 0.5), strict=True))
        self.is_few = 0.5**self.n * len(pairs) > 0.05
        self.shown = holm(pvalues)
        if self.is_few:
            self.shown = {x for a in names for x in holm({p: pvalues[p] for p in pairs if a in p}) if x[0] == a}
        self.reach = set(self.shown)
        for b, a, c in itertools.product(names, repeat=3):
            if (a, b) in self.reach and (b, c) in self.reach:
                self.reach.add((a, c))
        self.costs = {
            order: sum(self.wins[b, a] for a, b in itertools.combinations(order, 2))
            for order in itertools.permutations(names)
        }

    def firsts(self):
        return {a for a in self.names if all((a, b) in self.shown for b in self.names - {a})}

    def contenders(self):
        return self.names - {b for a, b in self.shown if (b, a) not in self.reach}

    def settled(self):
        """Each item with a shown result against every other, and in no circle, with its place."""
        decided = [a for a in self.names if sum(a in pair for pair in self.shown) == len(self.names) - 1]
        return {a: 1 + sum(b == a for _, b in self.shown) for a in decided if (a, a) not in self.reach}


def number(text):
    return 0 if text == "none" else int(text.replace(",", ""))


def names_in(text):
    return re.findall(NAME, text)


def is_circle(truth, text, is_shown):
    links = re.findall(f"{NAME} beats {NAME} by {COUNT} to {COUNT}", text)
    return len(links) > 2 and all(
        b == following[0]
        and truth.wins[a, b] == number(won) > truth.wins[b, a] == number(lost.rstrip(","))
        and (not is_shown or (a, b) in truth.shown)
        for (a, b, won, lost), following in zip(links, links[1:] + links[:1], strict=True)
    )


def is_order(truth, order, text):
    spelled = tuple(text[::4])
    level = [truth.wins[a, b] == truth.wins[b, a] for a, b in re.findall(r"(?=(\w) = (\w))", text)]
    return spelled == order[: len(spelled)] and truth.costs[order] == min(truth.costs.values()) and all(level)


def checks(t, order):
    """For each form of sentence, what must be so."""
    size, settled = len(t.names), t.settled()
    equals = sum(cost == t.costs[order] for cost in t.costs.values()) - 1

    def is_open(count, named=None):
        is_right = t.is_few or (count == len(t.contenders()) and set(named or t.contenders()) == t.contenders())
        return not t.firsts() and is_right

    def is_divided(n, first, item, last):
        counts = np.bincount(t.ranks[item], minlength=size)
        is_counted = (number(n), number(first), number(last)) == (t.n, counts[0], counts[-1])
        return is_counted and min(counts[0], counts[-1]) > counts[1:-1].mean()

    def is_equal(text, start):
        moved = tuple(text[::4])
        return t.costs[order[: int(start) - 1] + moved + order[int(start) - 1 + len(moved) :]] == t.costs[order]

    level = "With 95% confidence, "
    return {
        f"{level}{NAME} is first: it beats every other item head to head": lambda a: t.firsts() == {a},
        f"{level}no item is first: each one loses to another": lambda: {b for _, b in t.shown} == t.names,
        r"No item is shown to be first: it could be any of the (\d)": lambda n: int(n) == size and is_open(size),
        r"No item is shown to be first: it could be ('.*')": lambda x: is_open(len(names_in(x)), names_in(x)),
        f"No item is shown to be first, though only {NAME} could be": lambda a: is_open(1, [a]),
        f"Head to head, {NAME} (leads|trails|ties) {NAME} by {COUNT} to {COUNT}, which is too close to call": (
            lambda a, verb, b, won, lost: (
                (t.wins[a, b], t.wins[b, a]) == (number(won), number(lost))
                and not {(a, b), (b, a)} & t.shown
                and verb == ("ties", "leads", "trails")[np.sign(number(won) - number(lost))]
            )
        ),
        "(.*) tie at the top: head to head, they are exactly level": lambda x: (
            tuple(names_in(x)) == order[: len(names_in(x))]
            and all(t.wins[a, b] == t.wins[b, a] for a, b in itertools.combinations(names_in(x), 2))
        ),
        "Majorities run in a circle: (.*)": lambda x: is_circle(t, x, True),
        "In this sample, though perhaps by chance, majorities run in a circle: (.*)": lambda x: is_circle(t, x, False),
        "No order can follow them all": lambda: any(a == b for a, b in t.reach),
        f"Opinion is divided: of the {COUNT} rankings, {COUNT} put {NAME} first and {COUNT} put it last": is_divided,
        "That split is real, and more data would not remove it": lambda: t.n > 10,
        f"Any order is a compromise: (.*) of them put {NAME} first": lambda n, a: (t.ranks[a] == 0).sum() == number(n),
        "The (?:nearest thing to a )?consensus, best first, is (.*)": lambda x: is_order(t, order, x),
        "In this data, the order (?:is|starts) (.*)": lambda x: is_order(t, order, x),
        "One other order fits the data equally well": lambda: equals == 1,
        r"(\d) other orders fit equally well": lambda n: equals == int(n),
        "At least 10 other orders fit equally well": lambda: equals >= 10,
        r"(?:It|One) has (.*) in places (\d) to \d": is_equal,
        f"{level}every place is settled": lambda: settled == {a: at for at, a in enumerate(order, 1)},
        f"{level}no single place is settled": lambda: not settled,
        f"{level}no part of this order is settled": lambda: all((b, a) in t.reach for a, b in t.shown),
        level + r"(\d) of the \d places (?:is|are) settled: th(?:at|ose) of (.*)": lambda n, x: (
            int(n) == len(settled) and settled == {a: order.index(a) + 1 for a in names_in(x)}
        ),
        "So few rankings can settle little": lambda: t.is_few,
        "With so few rankings, each item's range of places has 95% confidence on its own.*": lambda: t.is_few,
        f"{NAME} is second(?:, and {NAME} third)?": lambda a, b: settled[a] == 2 and (b is None or settled[b] == 3),
        "Second place is open among (.*)": lambda x: not set(names_in(x)) & {*settled, *t.firsts()} or t.is_few,
    }


def assert_true(paragraphs, truth, order):
    known = checks(truth, order)
    for sentence in re.split(r"\.(?: |$)", " ".join(paragraphs))[:-1]:
        verdicts = [check(*match.groups()) for form, check in known.items() if (match := re.fullmatch(form, sentence))]
        assert verdicts == [True], sentence


@pytest.mark.parametrize("kind", [smooth, cycle, camps, symmetric, tied, top_lists])
def test_every_sentence_is_borne_out_and_none_depends_on_labels(kind):
    rng = np.random.default_rng(len(kind.__name__))
    for _ in range(40):
        size, n = int(rng.integers(3, 6)), int(rng.choice([7, 30, 200, 1500]))
        ranks, names = kind(rng, size, n), NAMES[:size]
        data = Rankings.from_ranks(np.where(ranks == UNRANKED, np.nan, ranks), names)
        found, truth = mallows.consensus(data), Truth(ranks, names)
        words = consensus_findings(found)
        assert_true(words, truth, found.order)
        # What is shown is also said.
        assert ("is first: it beats" in words[0]) == bool(truth.firsts())
        assert ("Majorities run" in words[0]) == (any(a == b for a, b in truth.reach) and not truth.is_few)
        exact = {row[1]: int(row[2]) for row in consensus_table(found).rows if row[2].isdigit()}
        assert truth.is_few or exact == truth.settled()
        new = dict(zip(names, rng.permutation(names).tolist(), strict=True))
        again = mallows.consensus(replace(data, items=tuple(new.values()))[::-1]).claims
        assert again.first == new.get(found.claims.first)
        for field in ("settled", "contenders"):
            assert set(getattr(again, field)) == set(map(new.get, getattr(found.claims, field)))


@pytest.mark.parametrize("kind", [smooth, cycle, camps, symmetric])
def test_the_page_says_no_more(kind):
    rng = np.random.default_rng(1)
    for n in (30, 100, 400, 1500):
        ranks = kind(rng, 5, n)
        found = analyse(Rankings.from_ranks(ranks, NAMES[:5]), None, None, 0, omitted=frozenset(["clusters", "model"]))
        section = consensus_section(found)
        assert_true([section.answer, *section.findings], Truth(ranks, NAMES[:5]), found.fit.model.center)


def test_items_that_the_data_cannot_tell_apart_get_the_same_claims():
    rng = np.random.default_rng(0)
    for _ in range(30):
        ranks = smooth(rng, 4, 150)
        found = mallows.consensus(Rankings.from_ranks(np.vstack((ranks, ranks[:, [1, 0, 2, 3]])), NAMES[:4]))
        assert not {"A", "B"} & {found.claims.first, *found.claims.settled}
        assert ("A" in found.claims.contenders) == ("B" in found.claims.contenders)


def test_uniform_rankings_seldom_get_a_leader_a_circle_or_a_split():
    rng, runs = np.random.default_rng(0), 400
    samples = (Rankings.from_ranks(rng.random((40, 3)).argsort()) for _ in range(runs))
    claims = [mallows.consensus(data, confidence=0.8).claims for data in samples]
    assert np.mean([one.first is not None or one.cycle_shown for one in claims]) <= 0.2
    assert np.mean([one.split is not None for one in claims]) <= 0.2


@pytest.mark.parametrize("most", [3, 400])
def test_equal_items_that_tie_at_different_rates_are_seldom_told_apart(most):
    """Every item scores a half against every other. Some nearly always tie, and some pairs meet far more often."""
    rng, runs, errors = np.random.default_rng(0), 500, 0
    for _ in range(runs):
        rates = rng.choice([0, 0.5, 0.97], 8)
        games = np.triu(np.ceil(most * rng.random((8, 8)) ** 3).astype(int), 1)
        ties = rng.binomial(games, np.maximum.outer(rates, rates))
        won = rng.binomial(games - ties, 0.5)
        errors += settled_in_log(won + (games - ties - won).T, 0.2, ties + ties.T)[0].any()
    assert errors / runs <= 0.2 + margin(0.2, runs)


@pytest.mark.parametrize("method", ["kemeny", "average", "rating"])
def test_a_log_never_settles_a_pair_against_the_scores_with_ties_as_halves(method):
    rng, settled = np.random.default_rng(0), 0
    for _ in range(25):
        scores = dict(zip("ABCD", rng.permutation([0.3, 0.56, 0.7, 0.85]), strict=True))
        pairs, counts = [], []
        for item, score in scores.items():
            tie = rng.choice([0, 0.95]) * 2 * min(score, 1 - score)
            pairs += [(item, "G"), {item, "G"}, ("G", item)]
            counts += rng.multinomial(600, [score - tie / 2, tie, 1 - score - tie / 2]).tolist()
        found, scores = mallows.consensus(Comparisons.from_pairs(pairs, counts), method=method), scores | {"G": 0.5}
        truth = sorted(scores, key=scores.get, reverse=True)
        assert found.order[0] == truth[0] == found.claims.first
        assert all(row.low <= truth.index(row.item) + 1 <= row.high for row in found.places)
        settled += len(found.claims.settled)
    assert settled > 75


def lists_file(ranks):
    lines = [" > ".join(NAMES[at] for at in row.argsort() if row[at] != UNRANKED) for row in ranks]
    return "\n".join(["ranking", *lines])


def test_the_doubt_on_unranked_items_comes_when_the_readings_disagree():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(30):
        ranks = (rng.gumbel(size=(500, 5)) + np.arange(5)).argsort().argsort()
        # In some files the best item is seldom shown.
        is_shown = rng.random(ranks.shape) < [rng.choice([0.2, 0.9]), 0.9, 0.9, 0.9, 0.9]
        text = lists_file(np.where(is_shown, ranks, UNRANKED)[is_shown.sum(axis=1) > 1])
        last, absent = (mallows.consensus(mallows.read(io.StringIO(text), unranked=way)) for way in ("last", "absent"))
        data = mallows.read(io.StringIO(text))
        found, differ = mallows.consensus(data), last.order != absent.order
        assert [doubt.kind for doubt in found.doubts if doubt.unsettles] == ["unranked"] * differ
        assert found.claims.settled == (() if differ else last.claims.settled)
        assert mallows.consensus(mallows.Summary.of(data)).to_dict() == found.to_dict()
        assert not any(doubt.unsettles for doubt in (*last.doubts, *absent.doubts))
        seen.add(differ)
    assert seen == {True, False}


def test_a_doubt_added_to_a_fit_withholds_its_claims():
    fit = mallows.fit(Rankings.from_orders([list("ABC")], [50]))
    assert "every place is settled" in " ".join(describe_fit(fit).findings)
    answer = describe_fit(replace(fit, notes=(Doubt("These may be weights.", "weights", unsettles=True),)))
    assert "95%" not in " ".join([*answer.findings, *answer.tables[0].header])
