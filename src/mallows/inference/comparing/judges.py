"""`compare_judges`: do two judges, or two weeks, of pairwise votes agree?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from mallows.base.checks import check_probability
from mallows.base.doubt import Doubt
from mallows.base.errors import InputError
from mallows.base.phrases import listing, spell_share
from mallows.base.result import TabularResult, result
from mallows.base.shell import rerun
from mallows.base.types import IntArray, Label
from mallows.estimation.ratings.board import BoardOptions, RatingFit
from mallows.estimation.ratings.by_group import group_differences
from mallows.estimation.ratings.clustering import AUTO, ClusterChoice, clustered
from mallows.estimation.ratings.effects import side_bias
from mallows.estimation.ratings.newton import PRIOR_SD
from mallows.estimation.ratings.results import Difference, SideBias
from mallows.estimation.ratings.sample import RatedSample
from mallows.estimation.ratings.terms import without_blanks
from mallows.inference.comparing.concordance import Concordance, concordance
from mallows.inference.comparing.groups import crossed, sample_names
from mallows.inference.comparing.judge_logs import (
    members_of,
    one_log,
    question_columns,
    questions_of,
    with_fixed_panels,
)
from mallows.inference.comparing.pooling import too_few, with_some_weight
from mallows.inference.topline.measures import Averages
from mallows.rankings.comparisons import Comparisons, shown_first_of, ties_of
from mallows.rankings.observations import design_of, rows_of
from mallows.rankings.reading import reading_details
from mallows.rankings.repeated_columns import role_of

# Another column may part the questions if it makes this many times as many, leaves this share of the matched votes
# with a match, and raises the agreement by this much. So many columns are tried.
_MORE_QUESTIONS, _STILL_MATCHED, _HIGHER_AGREEMENT, _MOST_TRIED = 1.2, 0.8, 0.03, 20
# Two sets of ratings differ mainly in scale if they have this correlation, and one has under this share of the spread.
_SAME_ORDER, _FLATTER = 0.9, 0.85
_METHOD = "Cohen's kappa against the judges' own habits; Wald tests of Bradley–Terry ratings (approximate)"


@dataclass(frozen=True)
class JudgeHabits:
    """One judge's `n` votes: the share that are ties, with its interval, and the `side` bias if the log tells sides."""

    name: str
    n: int
    tie_rate: float
    tie_rate_low: float
    tie_rate_high: float
    side: SideBias | None


@result
class JudgeComparison(TabularResult):
    """The result of `compare_judges`.

    Attributes
    ----------
    judges : tuple of JudgeHabits
    agreements : tuple of Concordance
        For every two judges who share a question. The intervals hold together.
    id : tuple of str
        The columns that, with the pair of items, make a question. Without any, the pair alone does.
    pvalue, reject, alpha : float or None, bool, float
        For "the judges rate every item alike". `pvalue` is None if that cannot be tested.
    differences : tuple of Difference
        Each item's rating from a judge, less that from the others, in log-odds. The largest first.
    cluster : tuple of str
        The columns that were clustered by.
    """

    judges: tuple[JudgeHabits, ...]
    agreements: tuple[Concordance, ...]
    id: tuple[str, ...]
    pvalue: float | None
    reject: bool
    alpha: float
    differences: tuple[Difference, ...]
    cluster: tuple[str, ...]

    def _records(self) -> Sequence[Difference]:
        return self.differences


def compare_judges(
    a: Comparisons,
    b: Comparisons | None = None,
    *more: Comparisons,
    by: str | Sequence[str] | None = None,
    id: str | Sequence[str] | None = None,
    cluster: ClusterChoice = AUTO,
    alpha: float = 0.05,
) -> JudgeComparison:
    """Measure how far judges of pairs agree, their side biases and tie rates, and the items that they rate differently.

    Parameters
    ----------
    a, b, *more : Comparisons
        A log for each judge, such as people and a language model, or for each period.
    by : str or sequence of str, optional
        In place of `b`: the column of `a` that names the judge, or several whose combinations do.
    id : str or sequence of str, optional
        The column that names the prompt, then any that part its questions. By default they are recognised by name.
    cluster : "auto", str, sequence of str, or None
        As in `rate`: by default the design's clusters, or else a repeated prompt and a repeated person.
    alpha : float
        The risk of a false claim, for the agreements together, for the differences together, and for each habit.

    Returns
    -------
    JudgeComparison
        The `agreements`, the `judges` with their habits, and the `differences` with `pvalue` and `reject`.

    Notes
    -----
    A question is a prompt and a pair of items, either way round. Agreement is the chance that one vote of each judge on
    a shared question is the same. Kappa = (agreement − chance)/(1 − chance), where chance comes from each judge's rate
    of ties and lean to a side. So two judges who both just pick the first answer have a kappa of 0.

    Each judge's votes are rated as in `rate`, and the ratings are compared with their joint covariance.

    References
    ----------
    Bradley and Terry (1952), Rank analysis of incomplete block designs, Biometrika 39.

    Examples
    --------
    >>> import mallows
    >>> log = mallows.read("examples/votes.csv")  # simulated
    >>> halves = mallows.compare_judges(log[::2], log[1::2])
    >>> halves.reject, halves.id, halves.cluster
    (False, ('prompt',), ('prompt',))
    """
    logs, alpha = [a, *([] if b is None else [b]), *more], check_probability("alpha", alpha)
    if not all(isinstance(log, Comparisons) for log in logs):
        raise InputError(
            "Judges are compared on logs of pairwise judgments, and not all of these are such. Give only logs, or only "
            "rankings (mallows.two_sample_test)."
        )
    if (by is None) == (len(logs) == 1):
        raise InputError(
            "Give two or more logs, or one with a column that names the judge (--by COLUMN, by=). If each judge has a "
            "column of verdicts, first make a log of each: mallows convert FILE JUDGE.csv --layout pairs --columns "
            "FIRST,SECOND,JUDGE."
        )
    log, column, doubts = one_log(logs) if by is None else (*crossed(a, by), [])
    doubts = doubts if id is None else []
    question, panels = question_columns(log, id, column), list[str]()
    others = [name for name in log.columns if name not in (column, *question) and role_of(name) in (None, "prompt")]
    if cluster == AUTO and not design_of(log).cluster and "cluster" not in reading_details(a.reading).declined:
        log, panels = with_fixed_panels(log, column)
    split = clustered(log, cluster, fixed=column, prompt=question[0] if question else None)
    log, weightless = with_some_weight(split.data)
    log, blank = without_blanks(log[log.counts > 0], [column], "to group by")
    members = members_of(log, column, in_order=by is None)
    sideless = {name for name, each in zip(sample_names(logs), logs, strict=True) if shown_first_of(each) is None}

    def fit_rows(rows: IntArray) -> RatingFit:
        return RatingFit.of(RatedSample.of(log[rows]), PRIOR_SD)

    fits: dict[Label, RatingFit] = {name: fit_rows(rows) for name, rows in members.items()}
    options = BoardOptions(PRIOR_SD, 1 - alpha, True, "log-odds", None, 0.0)
    labelled: dict[Label, IntArray] = {name: members[name] for name in members}
    differences, pvalue = group_differences(fits, labelled, fit_rows, options)
    is_tie = ties_of(log)[:, None].astype(np.float64)
    ties = {name: Averages.of_shares(is_tie[rows], log[rows], alpha) for name, rows in members.items()}
    judges = tuple(
        JudgeHabits(
            name=name,
            n=int(log.counts[members[name]].sum()),
            tie_rate=float(rate.means[0]),
            tie_rate_low=float(rate.low[0]),
            tie_rate_high=float(rate.high[0]),
            side=None if name in sideless else side_bias(fits[name].sample, alpha),
        )
        for name, rate in ties.items()
    )
    whole = Averages.of_shares(is_tie, log, alpha).errors
    notes = too_few(list(ties), [rate.errors for rate in ties.values()], whole) if whole.clusters else []
    notes += _item_doubts(log, members)
    reject = pvalue is not None and pvalue <= alpha
    agreements = _agreements(log, question, members, sideless, alpha)
    if agreements:
        doubts += _question_doubts(log, question, members, others, max(agreements, key=lambda each: each.questions))
    notes = [*doubts, *notes, *(_flatter_doubts(fits, differences) if reject else ()), *panels]
    return JudgeComparison(
        judges=judges,
        agreements=agreements,
        id=question,
        pvalue=pvalue,
        reject=reject,
        alpha=alpha,
        differences=tuple(
            replace(row, shown=row.shown and reject) for row in sorted(differences, key=lambda row: -abs(row.estimate))
        ),
        cluster=design_of(log).cluster,
        method=_METHOD,
        notes=(*notes, *split.notes, *weightless, *blank, *dict.fromkeys(note for each in logs for note in each.notes)),
    )


def _agreements(
    log: Comparisons, question: Sequence[str], members: dict[str, IntArray], sideless: set[str], alpha: float
) -> tuple[Concordance, ...]:
    questions, level = questions_of(log, question), alpha / math.comb(len(members), 2)
    found = (
        concordance(log, questions, (members[a], members[b]), (a, b), level, has_sides=sideless.isdisjoint((a, b)))
        for a, b in combinations(members, 2)
    )
    return tuple(filter(None, found))


def _question_doubts(
    log: Comparisons, question: tuple[str, ...], members: dict[str, IntArray], others: list[str], found: Concordance
) -> list[str]:
    """A doubt if the questions of the two judges in `found` may each be several: one of `others` may part them."""
    rows = members[found.judges[0]], members[found.judges[1]]

    def matched(columns: Sequence[str]) -> tuple[Concordance | None, int]:
        questions = questions_of(log, columns)
        votes = int(np.isin(questions[rows[0]], questions[rows[1]]).sum())
        return concordance(log, questions, rows, found.judges, 0.5, has_sides=False), votes

    votes = matched(question)[1]
    if votes < _MORE_QUESTIONS * found.questions:
        return []
    finer = {}
    for name in others[:_MOST_TRIED]:
        own, kept = matched((*question, name))
        if own and kept >= _STILL_MATCHED * votes and own.questions >= _MORE_QUESTIONS * found.questions:
            finer[name] = own.agreement
    if finer and finer[name := max(finer, key=finer.__getitem__)] > found.agreement + _HIGHER_AGREEMENT:
        columns = ",".join((*question, name))
        sentence = (
            f"Votes that also share a {name!r} agree {spell_share(finer[name])} of the time, against "
            f"{spell_share(found.agreement)}. If that column tells questions apart, use --id {columns} (id=)."
        )
        return [Doubt(sentence, "questions_merged", rerun({"--id": columns}), unsettles=True)]
    if question:
        return []
    sentence = (
        "No column names a prompt, so every vote on a pair of items is matched with all of the other judge's on that "
        "pair. If the votes were on different prompts, that understates the agreement: name their column with --id."
    )
    return [Doubt(sentence, "questions_merged", unsettles=True)]


def _flatter_doubts(fits: dict[Label, RatingFit], differences: Sequence[Difference]) -> Iterator[str]:
    """A doubt for each judge whose ratings are much those of the rest, on a smaller or a larger scale."""
    for judge in dict.fromkeys(row.group for row in differences if row.shown):
        rows = [row for row in differences if row.group == judge]
        rating = dict(zip(fits[judge].sample.items, fits[judge].ratings.tolist(), strict=True))
        own = np.array([rating[row.item] for row in rows])
        own -= own.mean()
        rest = own - [row.estimate for row in rows]
        smaller, larger = sorted((float(np.linalg.norm(own)), float(np.linalg.norm(rest))))
        # Sampling error alone spreads the ratings of a judge with few votes.
        is_flatter = smaller**2 < _FLATTER**2 * (larger**2 - sum(row.se**2 for row in rows))
        if len(rows) > 2 and is_flatter and own @ rest > _SAME_ORDER * smaller * larger:
            way = "further apart" if own @ own > rest @ rest else "closer together"
            yield Doubt(
                f"{judge!r} puts the items in much the same order as the rest, but {way}. A judge who is less sure, "
                "ties more or leans to a side rates the best items lower and the worst higher, with no other taste.",
                "other_scale",
            )


def _item_doubts(log: Comparisons, members: dict[str, IntArray]) -> list[str]:
    is_met = np.array([rows_of(log).take(rows).mentions() > 0 for rows in members.values()])
    lacking = [log.items[at] for at in np.flatnonzero(is_met.sum(axis=0) == 1)]
    if not lacking:
        return []
    sentence = (
        f"Only one judge has votes on {listing(lacking)}, so {'it is' if len(lacking) == 1 else 'they are'} not "
        "compared. If a name is spelled in two ways, respell it."
    )
    return [Doubt(sentence, "shared_items")]
