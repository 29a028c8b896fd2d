"""`gate`: a release passes only on evidence that its lists stay close to the old ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from mallows.base.checks import check_between, check_choice, check_count, check_probability
from mallows.base.errors import InputError
from mallows.base.phrases import listing
from mallows.base.types import FloatArray, IntArray
from mallows.inference.gating.bounds import lower_bound
from mallows.inference.gating.changes import SHOWN, ListChanges, Measure
from mallows.inference.gating.checks import GateCheck, check_bad_share, check_similarity, limit_like
from mallows.inference.gating.notes import like_notes, outage_notes, query_notes, tie_notes
from mallows.inference.gating.result import Gate, HarmlessRelease
from mallows.rankings.query_lists import QueryLists, spelled_id
from mallows.rankings.rankings import Rankings, check_rankings

DEFAULT_LIMIT = 0.9
# Deeper than any list.
_WHOLE = 2**62
# More segments than this are a column of ids, given by mistake.
_MOST_SEGMENTS = 1000
# Of the worst queries, those that returned nothing may take this many rows while others wait.
_MOST_UNANSWERED = 3


@dataclass(frozen=True, kw_only=True)
class GateRules:
    """The keywords of `gate` that set its measure and its limits, checked."""

    top: int | None
    min_similarity: float | None
    slack: float
    max_bad_share: float | None
    bad_below: float
    persistence: float
    uneven: str
    alpha: float

    def __post_init__(self) -> None:
        if self.top is not None:
            object.__setattr__(self, "top", check_count("top", self.top))
        for name in ("min_similarity", "max_bad_share"):
            if getattr(self, name) is not None:
                check_probability(name, getattr(self, name))
        check_probability("alpha", self.alpha)
        check_between("alpha", self.alpha, 0, 0.5)
        check_between("slack", self.slack, 0, 10)
        check_between("bad_below", self.bad_below, 0, 1)
        check_between("persistence", self.persistence, 0, 1)
        check_choice("uneven", self.uneven, ("count", "extrapolate"))

    @property
    def measure(self) -> Measure:
        """How two lists are compared."""
        return Measure(self.top or _WHOLE, self.persistence, self.uneven == "extrapolate")

    @property
    def method(self) -> str:
        """The same in words, with the bounds."""
        depth = "whole lists" if self.top is None else f"the top {self.top}"
        rbo = f"extrapolated rank-biased overlap of {depth}, persistence {self.persistence:g}"
        share = "" if self.max_bad_share is None else "; Clopper–Pearson bounds on the share"
        return f"{rbo if self.persistence < 1 else f'overlap of {depth}'}; betting bounds on the mean{share}; no model"


def gate(
    new: Rankings,
    old: Rankings,
    top: int | None = 10,
    min_similarity: float | None = None,
    *,
    like: Rankings | Iterable[Rankings] = (),
    slack: float = 0.25,
    max_bad_share: float | None = None,
    bad_below: float = 0.5,
    by: str | Mapping[Any, Any] | None = None,
    query: str | None = None,
    persistence: float = 0.9,
    uneven: Literal["count", "extrapolate"] = "count",
    alpha: float = 0.05,
) -> Gate:
    """Pass a release only if its lists are shown to stay close to the old ones, query by query.

    Parameters
    ----------
    new, old : Rankings
        One list for each query, as `read` gives for a TREC run, a long table or a log. `old` says which queries there
        are. One that `new` lacks or leaves empty scores 0.
    top : int or None
        How many places are compared. None compares whole lists.
    min_similarity : float, optional
        The least mean similarity. By default 0.9, or what `like` gives. With `like`, the higher limit holds.
    like : Rankings or several
        Releases that are known to be harmless, on the same queries. They set the limit, for each segment too.
    slack : float
        The limit from `like` allows 1 + `slack` times the change of the lowest lower bound among them.
    max_bad_share : float, optional
        Also show that at most this share of queries has a similarity under `bad_below`.
    bad_below : float
        The similarity under which a query is badly changed.
    by : str or mapping, optional
        A column of `old`, or the segment of each query id. Every segment must then pass too.
    query : str, optional
        The column of query ids. By default one with a usual name, or else the first. Lists without any columns are
        matched by their order.
    persistence : float
        Each depth weighs this much of the one before. At 1 only the overlap of the heads counts, and not their order.
    uneven : {"count", "extrapolate"}
        Whether the places after the end of the shorter list count as different, or agree as well as its own did. With
        "extrapolate", a list that is cut to its first item scores 1.
    alpha : float
        The most that the chance can be of passing a release that breaks a limit.

    Returns
    -------
    Gate
        Whether it `passed`, the `similarity` with its `interval`, and the queries and items that changed most.

    Notes
    -----
    A query's similarity is (1 − p)·Σ_{d<k} p^(d−1)·A_d + p^(k−1)·A_k, where A_d is the share of items that the first d
    places have in common, k is the depth and p the persistence. Tied items all stand at the first place of their tie.

    The lower bound is the m at which a fixed mixture over c of Π (1 − c + c·x/m), taken over the similarities x, equals
    1/α. It holds for any number of independent queries and any law of their similarities. A release must pass every
    check, so segments and a bound on the share leave the chance of a wrong pass at most α.

    References
    ----------
    Webber, Moffat and Zobel (2010), A similarity measure for indefinite rankings, ACM TOIS 28.
    Waudby-Smith and Ramdas (2024), Estimating means of bounded random variables by betting, JRSS B 86.

    Examples
    --------
    >>> import mallows
    >>> old = mallows.Rankings.from_orders([list("abcdefghij")] * 100)
    >>> mallows.gate(mallows.Rankings.from_orders([list("abcdefgjih")] * 100), old).passed
    True
    >>> result = mallows.gate(mallows.Rankings.from_orders([list("cbadefghij")] * 100), old)
    >>> result.passed, round(result.similarity, 3)
    (False, 0.855)
    """
    rules = GateRules(
        top=top,
        min_similarity=min_similarity,
        slack=slack,
        max_bad_share=max_bad_share,
        bad_below=bad_below,
        persistence=persistence,
        uneven=uneven,
        alpha=alpha,
    )
    if not isinstance(by, str | Mapping | None):
        raise InputError(f"by is a {type(by).__name__}. Give the name of a column, or a dict from query to segment.")
    releases = [like] if isinstance(like, Rankings | str) or not isinstance(like, Iterable) else like
    before = QueryLists.of(check_rankings(old, "old"), "the old lists", query, by if isinstance(by, str) else None)
    after = QueryLists.of(check_rankings(new, "new"), "the new lists", query)
    harmless = (
        QueryLists.of(_other_than(new, data), f"harmless release {number}", query)
        for number, data in enumerate(releases, 1)
    )
    segments = _mapped_segments(before, by) if isinstance(by, Mapping) else before.segments
    return judge_release(after, before, score_harmless(harmless, before, rules), segments, rules)


def _other_than(new: Rankings, harmless: object) -> Rankings:
    if harmless is new:
        raise InputError("new is among the releases in like, so it would set its own limit. Leave it out there.")
    return check_rankings(harmless, "like")


def _mapped_segments(old: QueryLists, by: Mapping[Any, Any]) -> list[str]:
    segment_of = {spelled_id(name): spelled_id(segment) for name, segment in by.items()}
    ids = old.ids or [str(number) for number in range(1, len(old) + 1)]
    if unknown := [name for name in ids if name not in segment_of]:
        raise InputError(f"by gives no segment for the queries {listing(unknown)}. Give one for each old query.")
    return [segment_of[name] for name in ids]


class HarmlessScores(NamedTuple):
    """A release's similarity on each query: nan where it has no results, as for so many `unanswered` old lists."""

    source: str
    similarity: FloatArray
    unanswered: int


def score_harmless(releases: Iterable[QueryLists], old: QueryLists, rules: GateRules) -> list[HarmlessScores]:
    """A query that a release leaves unanswered is left out: as a 0 it would lower the limit for every kind of fault."""
    scores = []
    for release in releases:
        changes = ListChanges(release, old, rules.measure, with_items=False)
        is_answered = changes.new_length > 0
        if not is_answered.any():
            raise InputError(f"There are no results in {release.source}, so it sets no limit. Leave it out.")
        unanswered = int(np.count_nonzero(changes.old_length[~is_answered]))
        scores.append(HarmlessScores(release.source, np.where(is_answered, changes.similarity, np.nan), unanswered))
        # The next one is read only once this one's memory is free.
        del release, changes
    return scores


def judge_release(
    new: QueryLists,
    old: QueryLists,
    harmless: list[HarmlessScores],
    segments: Sequence[str] | None,
    rules: GateRules,
) -> Gate:
    """The gate on lists that have been read. `harmless` is from `score_harmless`."""
    old.check_ids()
    if not len(old.keys):
        raise InputError(f"Every list in {old.source} is empty, so there is nothing to compare with. Check the file.")
    if new.closed_gaps > old.closed_gaps:
        raise InputError(
            f"A place before the end is blank in {new.closed_gaps:,} of the lists in {new.source}, against "
            f"{old.closed_gaps:,} in {old.source}. Moving the later results up would hide that. Write a word such as "
            "BLANKED in those cells, so that it counts as a new item."
        )
    changes = ListChanges(new, old, rules.measure, with_items=True)
    # A query that returns nothing on both sides shows neither a change nor that the system works.
    scored = np.flatnonzero(changes.old_length + changes.new_length)
    similarity, is_missing = changes.similarity[scored], changes.rows[scored] < 0
    checks = _checks(changes.similarity, {None: scored} | _members(segments, scored), harmless, rules)
    verdicts = {check.verdict for check in checks}
    verdict = next(word for word in ("changed", "undecided", "passed") if word in verdicts)
    if verdict == "passed" and rules.persistence < 1 and 2 * changes.tied_throughout > len(scored):
        raise InputError(
            f"In {changes.tied_throughout:,} of {len(scored):,} queries all the results compared are one tie on both "
            "sides, so even a reversed list would pass. That comes of equal scores, or of a list inside a list, as in "
            '[["a", "b"]]. Write each list in the order served, as ["a", "b"]. If only the set of results matters, add '
            "--persistence 1."
        )
    known = [(source, values[~np.isnan(values)]) for source, values, _ in harmless]
    like = tuple(HarmlessRelease(name, float(own.mean()), lower_bound(own, rules.alpha)) for name, own in known)
    only_new = len(new) - int((changes.rows >= 0).sum())
    is_whole = not any(own.unanswered for own in harmless)
    notes = (
        *tie_notes(changes, len(scored), checks[0].limit),
        *like_notes(like, checks, rules.slack, rules.min_similarity, is_whole=is_whole),
        *(note for own in harmless for note in outage_notes(own.source, own.unanswered)),
        *query_notes(new, old, only_new, len(old) - len(scored)),
    )
    return Gate(
        passed=verdict == "passed",
        verdict=verdict,
        similarity=checks[0].estimate,
        interval=(checks[0].low, checks[0].high),
        min_similarity=checks[0].limit,
        queries=len(scored),
        missing=int(is_missing.sum()),
        empty=int(((changes.new_length[scored] == 0) & ~is_missing).sum()),
        bad=int((similarity < rules.bad_below).sum()),
        only_new=only_new,
        checks=checks,
        worst=tuple(map(changes.query, _worst(changes, scored))),
        entered=changes.items("entered"),
        left=changes.items("left"),
        moved=changes.items("moved"),
        like=like,
        top=rules.top,
        persistence=rules.persistence,
        bad_below=rules.bad_below,
        alpha=rules.alpha,
        method=rules.method,
        notes=notes,
        _changes=changes,
        _scored=scored,
        _segments=segments,
    )


def _members(segments: Sequence[str] | None, scored: IntArray) -> dict[str | None, IntArray]:
    """The scored queries of each segment, in the order of their names."""
    if segments is None:
        return {}
    number = {name: at for at, name in enumerate(sorted(set(segments)))}
    if len(number) > _MOST_SEGMENTS:
        raise InputError(f"There are {len(number):,} segments, and the limit is {_MOST_SEGMENTS:,}. Merge small ones.")
    which = np.fromiter(map(number.__getitem__, segments), np.int32, len(segments))[scored]
    return {name: members for name, at in number.items() if len(members := scored[which == at])}


def _checks(
    similarity: FloatArray, groups: dict[str | None, IntArray], harmless: list[HarmlessScores], rules: GateRules
) -> tuple[GateCheck, ...]:
    count, checks = len(groups) * (1 if rules.max_bad_share is None else 2), []
    for segment, members in groups.items():
        values = similarity[members]
        limit = _limit([own.similarity[members] for own in harmless], segment, rules)
        checks.append(check_similarity(values, segment, limit, rules.alpha, count))
        if rules.max_bad_share is not None:
            bad = int((values < rules.bad_below).sum())
            checks.append(check_bad_share(bad, len(values), segment, rules.max_bad_share, rules.alpha, count))
    return tuple(checks)


def _limit(harmless: list[FloatArray], segment: str | None, rules: GateRules) -> float:
    known = [own for values in harmless if len(own := values[~np.isnan(values)])]
    if not known:
        return rules.min_similarity or DEFAULT_LIMIT
    limit = max(limit_like(known, rules.slack, rules.alpha), rules.min_similarity or 0)
    if limit <= 0:
        where = "" if segment is None else f" in the segment {segment!r}"
        raise InputError(
            f"A release given as harmless has a similarity of {min(map(np.mean, known)):.2f}{where}, so any release "
            "would pass. Check that it answers the same queries as the old lists, or add --min-similarity."
        )
    return limit


def _worst(changes: ListChanges, scored: IntArray) -> list[int]:
    changed = scored[changes.similarity[scored] < 1]
    changed = changed[np.argsort(changes.similarity[changed], kind="stable")]
    is_answered = changes.new_length[changed] > 0
    answered, unanswered = changed[is_answered][:SHOWN].tolist(), changed[~is_answered][:SHOWN].tolist()
    return (unanswered[: max(_MOST_UNANSWERED, SHOWN - len(answered))] + answered)[:SHOWN]
