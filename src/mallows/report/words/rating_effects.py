"""What moves a rating, in plain words: the side, controls, covariates and groups."""

from collections.abc import Iterator, Sequence

from mallows.base.doubt import Advice
from mallows.base.phrases import listing, spell_pvalue, spell_share
from mallows.estimation.ratings.caveats import advised
from mallows.estimation.ratings.results import Effect, Ratings
from mallows.estimation.ratings.terms import SIDE
from mallows.report.answer import TextTable

# A table of effects or differences with more rows than this keeps only those that are shown, and at most this many.
_MOST_ROWS = 40


def spell_points(value: float, rated: Ratings) -> str:
    """A number on the board's scale."""
    return f"{value:z.0f}" if rated.scale == "elo" else f"{value:z.2f}"


def _with_interval(effect: Effect, rated: Ratings) -> str:
    estimate, low, high = (spell_points(end * effect.step, rated) for end in (effect.estimate, effect.low, effect.high))
    return f"{estimate} ({low} to {high})"


def _spell_step(step: float) -> str:
    return f"{step:,.0f}" if step >= 100 else f"{step:.3g}"


def side_finding(rated: Ratings, *, advises: bool = True) -> Iterator[str]:
    """The plain bias, whether or not there is one. If it `advises`, it ends with the way to remove it."""
    if (side := rated.side) is None:
        return
    text = (
        f"The side shown first won {spell_share(side.share)} of the votes with a winner "
        f"({spell_share(side.low)} to {spell_share(side.high)})"
    )
    if side.advantage is None or not side.advantage.shown:
        if not side.shown:
            yield f"{text}, which could be chance."
        else:
            yield f"{text}. Which items were shown there could explain that." if side.advantage else f"{text}."
    else:
        wanted = ",".join([SIDE, *(effect.term for effect in rated.effects if effect.item is None)])
        text += f". Between equal items, that side is worth {_with_interval(side.advantage, rated)}."
        if advises:
            text = Advice(f"{text} For the board without it, give --control {wanted}.", advised({"--control": wanted}))
        yield text


def effect_findings(rated: Ratings) -> Iterator[str]:
    """A paragraph for the controls, and one for each covariate."""
    if controls := [effect for effect in rated.effects if effect.item is None]:
        sentences = []
        for effect in controls:
            cause = (
                "Being shown first" if effect.term == SIDE else f"Having {_spell_step(effect.step)} more {effect.term}"
            )
            doubt = "" if effect.shown else ", which could be chance"
            sentences.append(f"{cause} is worth {_with_interval(effect, rated)}{doubt}.")
        yield f"{' '.join(sentences)} The ratings have {'this' if len(controls) == 1 else 'these'} taken out."
    tests = [test for test in rated.tests if test.column is None or test.column != rated.by]
    adjusted = ", with the other covariates held equal" if len(tests) > 1 else ""
    for test in tests:
        pvalue = f"p = {spell_pvalue(test.pvalue)}"
        if test.column is None:
            yield f"All the covariates together: {pvalue}."
            continue
        own = [effect for effect in rated.effects if effect.item is not None and _is_of(effect, test.column)]
        verdict = "The ratings change" if test.reject else "There is no evidence that the ratings change"
        moves = _moves([effect for effect in own if effect.shown], test.column) if test.reject else []
        rest = " ".join(moves) or ("No single item is shown to move." if test.reject else "")
        yield f"{verdict} with {test.column!r}{adjusted} ({pvalue}). {rest}".rstrip()


def _is_of(effect: Effect, column: str) -> bool:
    return effect.term == column or effect.term.startswith(f"{column}: ")


def _moves(effects: Sequence[Effect], column: str) -> list[str]:
    sentences = []
    for term in dict.fromkeys(effect.term for effect in effects):
        own = sorted((effect for effect in effects if effect.term == term), key=lambda effect: -abs(effect.estimate))
        ways = {"higher": [e.item for e in own if e.estimate > 0], "lower": [e.item for e in own if e.estimate < 0]}
        parts = [f"{listing(items)} {'is' if len(items) == 1 else 'are'} {way}" for way, items in ways.items() if items]
        when = f"As {column} rises" if term == column else f"For {term.removeprefix(f'{column}: ')}"
        sentences.append(f"{when}, {', and '.join(parts)}.")
    return sentences


def difference_findings(rated: Ratings) -> Iterator[str]:
    """Whether the boards of `by` differ, and in what."""
    for test in (test for test in rated.tests[-1:] if rated.differences):
        pvalue = f"p = {spell_pvalue(test.pvalue)}"
        if not test.reject:
            yield f"There is no evidence that the boards differ by {rated.by!r} ({pvalue})."
            continue
        sentences = [f"The boards differ by {rated.by!r} ({pvalue})."]
        shown = sorted((row for row in rated.differences if row.shown), key=lambda row: -abs(row.estimate))
        elsewhere = f"for {list(rated.boards)[1]!r}" if len(rated.boards) == 2 else "elsewhere"
        for group in list(dict.fromkeys(row.group for row in shown))[:5]:
            own = [row for row in shown if row.group == group]
            ways = {"better": [r.item for r in own if r.estimate > 0], "worse": [r.item for r in own if r.estimate < 0]}
            parts = [f"{listing(its)} {'does' if len(its) == 1 else 'do'} {way}" for way, its in ways.items() if its]
            sentences.append(f"For {group!r}, {' and '.join(parts)} than {elsewhere}, beside the mean item.")
        yield " ".join(sentences if shown else [*sentences, "No single item is shown to differ."])


def effect_tables(rated: Ratings, *, is_whole: bool = False) -> list[TextTable]:
    """The covariates' effects, and the differences between boards. Unless it `is_whole`, a long one is cut."""
    effects = [
        (
            effect.term if effect.step == 1 else f"{effect.term}, for each {_spell_step(effect.step)}",
            str(effect.item),
            _with_interval(effect, rated),
            "yes" if effect.shown else "",
        )
        for effect in rated.effects
        if effect.item is not None
    ]
    differences = [
        (str(row.group), str(row.item), spell_points(row.estimate, rated), spell_points(row.se, rated), shown)
        for row in sorted(rated.differences, key=lambda row: -abs(row.estimate))
        for shown in ["yes" if row.shown else ""]
    ]
    return [
        *_cut("Effects on each rating, beside the mean item", ("Term", "Item", "Effect (interval)"), effects, is_whole),
        *_cut(
            "Ratings in a group less those elsewhere, beside the mean item",
            ("Group", "Item", "Difference", "Error"),
            differences,
            is_whole,
        ),
    ]


def _cut(title: str, header: Sequence[str], rows: Sequence[Sequence[str]], is_whole: bool) -> list[TextTable]:
    kept = rows if is_whole or len(rows) <= _MOST_ROWS else [row for row in rows if row[-1]][:_MOST_ROWS]
    if len(kept) < len(rows):
        title += f" ({len(kept)} of {len(rows):,}; --json has all)"
    return [TextTable(title, (*header, "Beyond chance"), kept, numeric=range(2, len(header)))] if kept else []
