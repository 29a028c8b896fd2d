"""The doubts and notes of a leaderboard."""

from collections.abc import Iterator, Mapping, Sequence

from mallows.base.doubt import Doubt
from mallows.base.phrases import counted, listing, spell_share
from mallows.base.shell import running_arguments, with_flags
from mallows.base.types import Label
from mallows.estimation.ratings import likelihoods
from mallows.estimation.ratings.results import Effect, Meeting, Ratings
from mallows.estimation.ratings.sample import RatedSample
from mallows.estimation.ratings.terms import SIDE
from mallows.rankings.comparisons import Comparisons, grades_of
from mallows.rankings.observations import rows_of

# A newcomer has fewer votes than this, and under this share of those of the item with the most.
_FEW_VOTES, _FEW_SHARE = 10, 0.2
# Among this many items or fewer, the error of one newcomer adds visibly to that of the mean.
_FEW_ITEMS = 30
# Advice leaves out the flags that would write over files just made, and those that only `fit` and `report` take.
_WRITING_FLAGS = ("--save", "--output", "-o", "--plot")
_OTHER_FLAGS = ("--method", "--time-limit", "--seed", "--distance", "--top", "--title", "--omit")

UNSWAPPED = Doubt(
    "The sides were seldom or never swapped, so a lead cannot be told apart from a liking for one side. If the judges "
    "saw the items in the order of the columns, show each pair both ways round.",
    "side",
)


def advised(flags: Mapping[str, object]) -> str | None:
    """``mallows rate`` on the data of the running command, with these flags."""
    if not (running := running_arguments()):
        return None
    return with_flags(["rate", *running[1:]], {**dict.fromkeys((*_WRITING_FLAGS, *_OTHER_FLAGS)), **flags})


def spell_meeting(meeting: Meeting) -> str:
    """``'a' beats 'b' (70% of 200)``."""
    return f"{meeting.winner!r} beats {meeting.loser!r} ({spell_share(meeting.share)} of {meeting.votes:,})"


def doubts(rated: Ratings) -> Iterator[Doubt]:
    """What could change the reading of the board."""
    if not rated.converged:
        yield Doubt(
            "The fit did not converge, so the ratings may be wrong and nothing is settled. A stronger prior may help: "
            "mallows rate --prior-sd 1 (prior_sd=1).",
            "convergence",
            advised({"--prior-sd": 1}),
            unsettles=True,
        )
    if rated.groups:
        apart = listing(item for group in rated.groups[1:] for item in group)
        yield Doubt(
            f"No chain of comparisons connects {apart} to {rated.order[0]!r}. Each of the {len(rated.groups):,} groups "
            "has a scale of its own, so ratings and places mean nothing across them. Compare items across the groups.",
            "unconnected",
        )
    few = min(_FEW_VOTES, _FEW_SHARE * max(row.votes for row in rated.board))
    if newcomers := [row for row in rated.board if row.votes < few]:
        most = max(row.votes for row in newcomers)
        amount = f"{'it has only' if len(newcomers) == 1 else 'each has at most'} {counted(most, rated.unit)}"
        sentence = (
            f"Too little is known of {listing(row.item for row in newcomers)}: {amount}. Go by the ranges of places."
        )
        if rated.anchor is None and not rated.groups and len(rated.board) <= _FEW_ITEMS:
            sentence += " It blurs the mean too, so intervals are sharper from a well-known anchor."
        yield Doubt(sentence, "rarely_judged")
    if rated.check and rated.check.cycles:
        first, second, third = map(spell_meeting, rated.check.cycles[0])
        yield Doubt(f"No one scale fits, for there is a cycle: {first}, {second}, and {third}.", "cycle")
    elif rated.check and rated.check.upsets:
        yield Doubt(
            f"Head to head, {spell_meeting(rated.check.upsets[0])}, though it is rated no higher. One scale cannot "
            "show both, so such a pair is left open.",
            "upset",
        )


def side_doubt(advantage: Effect, at_risk: int, controls: Sequence[str]) -> Doubt:
    """For a side that was not controlled, where `at_risk` settled pairs would lose half their gap if it were."""
    wanted = ",".join([SIDE, *controls])
    favour, makes = ("favour", "makes") if advantage.shown else ("may favour", "could make")
    sentence = (
        f"The judges {favour} one side, and the items were not shown there equally often. That {makes} over half the "
        f"lead in {counted(at_risk, 'pair')}. Remove it with mallows rate --control {wanted} (control=)."
    )
    return Doubt(sentence, "side", advised({"--control": wanted}), unsettles=advantage.shown)


def control_doubts(tangled: Mapping[str, Sequence[str]]) -> Iterator[Doubt]:
    """For controls whose effects are not shown because they go with these others, or if with none, with the items."""
    for names in dict.fromkeys(tuple(sorted([name, *others])) for name, others in tangled.items()):
        if len(names) > 1:
            sentence = (
                f"The controls {listing(names)} nearly repeat each other, so the effect of each cannot be measured, "
                "however large it is together. Keep one of them."
            )
        elif names == (SIDE,):
            sentence = UNSWAPPED
        else:
            sentence = (
                f"The control {names[0]!r} hardly varies within an item, so its effect cannot be told apart from the "
                "ratings, and the prior shares the lead between them. Drop it, or add votes in which it varies."
            )
        yield Doubt(sentence, "control")


def remarks(rated: Ratings, sample: RatedSample, unmeasured: Sequence[Label], too_few: str | None) -> Iterator[str]:
    """What a careful reader should know. The `unmeasured` items rest on under two clusters or rows of even size."""
    if too_few:
        yield too_few
    for rate, verb in ((1, "lost"), (0, "won")):
        if extreme := [row.item for row in rated.board if row.win_rate == rate]:
            yield f"{listing(extreme)} never {verb}. Only the prior keeps such a rating finite."
    if unmeasured:
        unit = "cluster" if rated.clustering else rated.unit
        yield (
            f"What is known of {listing(unmeasured)} rests on under two {unit}s' worth of data, so the error cannot "
            "be measured. Such an interval is as wide as the default prior, and no pair with such an item is settled."
        )
    if sample.likelihood.parameters > likelihoods.MOST_DENSE:
        yield (
            f"Past {likelihoods.MOST_DENSE:,} items, errors are approximated by simulation, without a table of "
            "all pairs. Ranges come from intervals that all hold at once, so are wider, and the fit is not tested."
        )
    if isinstance(sample.data, Comparisons):
        if grades_of(sample.data) is not None:
            yield "A graded vote counts as its share of a win."
    elif len(rows_of(sample.data).tied):
        yield "Items that a ranking ties are taken to be in an order that was not seen, and all such orders count."
    if sample.covariates:
        yield "The ratings are those at the mean of the covariates."
    if sample.design.weight or sample.design.strata:
        yield f"The ratings allow for {sample.design.description}."
