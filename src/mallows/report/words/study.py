"""A study in plain words, for whoever runs it."""

import math

from mallows.base.doubt import Advice
from mallows.base.phrases import counted, listing, spell_order
from mallows.base.shell import rerun
from mallows.elicitation.forecast import Outlook
from mallows.elicitation.journal.header import StudyHeader
from mallows.elicitation.outcome import Elicitation
from mallows.elicitation.summary import list_assumption
from mallows.formats.outputs import sharing_an_input
from mallows.report.answer import Answer

# The tolerance that is suggested first. It frees pairs that are closer than 55 to 45.
FIRST_TOLERANCE = 0.05
_ENDINGS = {"budget": "the budget is spent", "exhausted": "the examples have run out"}
_WHO_REPEATS = {
    "terminal": "One person who remembers a pair will repeat themselves",
    "command": "A program that always answers a pair alike, such as a language model at temperature 0, repeats itself",
    "page": "They come from many people, each judging a few pairs. One person who remembers will repeat themselves",
    "any": "One person who remembers, or a language model at temperature 0, repeats itself",
}


def describe_outlook(header: StudyHeader, budget: int | None, outlook: Outlook, judge: str = "any") -> Answer:
    """What to expect, said before the first question. It gives nothing away about the standings."""
    findings = [f"Goal: {_goal(header)}. {_forecast(header, outlook)}"]
    if budget is not None:
        is_short = budget < outlook.questions[0]
        short = " You will probably end with a best guess rather than a finished answer." if is_short else ""
        findings[0] += f" The budget stops it at {budget:,}.{short}"
    findings += _examples(header, outlook)
    if not outlook.answers:
        # A title or a stray line in the file would be an item too, and is best caught before any answer is paid for.
        findings.append(f"The items are {listing((shortened(item, 40) for item in header.items), most=6)}.")
        findings += _head_start(header)
    if judge == "any" and outlook.status != "finished":
        findings += _tolerance(header)
    return Answer(findings=[*findings, _independence(header, judge)])


def _independence(header: StudyHeader, judge: str) -> str:
    """What the method assumes of the judge."""
    if header.method == "consistent":
        asked = "No answer is checked" if header.list_size else "Each pair is asked at most once"
        return f"{asked} and every answer is believed, so no confidence level is claimed."
    if header.examples is not None:
        words = "No call is repeated, so the judge may be one that repeats itself. The guarantee is for examples like "
        words += "these, and needs them to be independent."
        if sharing := sharing_an_input(header.examples):
            words += f" But {sharing:,} of them share their input with another, so a certificate may claim too much:"
            words += " keep one example for each input."
        return words
    words = f"The guarantee needs independent answers. {_WHO_REPEATS[judge]}, and repeats prove nothing. "
    words += "For such a judge, start a study with --method consistent, which "
    if header.list_size:
        return f"{words}only sorts. {list_assumption(header.tolerance)}"
    return f"{words}asks each pair at most once."


def _examples(header: StudyHeader, outlook: Outlook) -> list[str]:
    if header.examples is None or outlook.examples is None or outlook.status in ("finished", "stuck"):
        return []
    (low, high), there = outlook.examples, len(header.examples)
    subject = "That takes" if outlook.is_learnt else "The first two cases take"
    words = f"{subject} {_between(low, high)} examples in all, and the test set has {there:,}."
    if outlook.status == "exhausted":
        return [f"{words} They have run out."]
    if there < high:
        words += (
            f" They {'will probably' if there < low else 'may'} run out. You then get the standings, and can add more."
        )
    return [words]


def _head_start(header: StudyHeader) -> list[str]:
    if header.start is None:
        return []
    placed = set(header.start)
    left_out = [shortened(item, 40) for item in header.items if item not in placed]
    lacks = f", and lacks {listing(left_out)}" if left_out else ""
    # A judge at this terminal would be swayed by the order itself, so it is not shown.
    words = f"The head start orders {counted(len(header.start), 'item')}{lacks}."
    words += " It guides the questions, and is no proof."
    if header.examples is not None:
        words += " The guarantee needs it to come from other examples than these."
    return [words]


def _tolerance(header: StudyHeader) -> list[str]:
    if header.method != "confirm" or header.goal == "model" or header.tolerance:
        return []
    words = "Items that are nearly level take far more, unless a tolerance lets them fall either way."
    command = rerun({"--tolerance": FIRST_TOLERANCE})
    return [Advice(words, command) if command else words]


def progress_line(result: Elicitation) -> str:
    """The answers so far, those still to come and what is certified, on one line."""
    parts = [counted(result.comparisons, "answer")]
    if result.status != "running":
        parts.append(_ENDINGS.get(result.status, "the study has ended"))
    elif result.remaining:
        parts.append(f"about {two_figures(result.remaining):,} to go")
    if result.delta is not None and not result.certified:
        proven = sum(standing.low - 1 for standing in result.places)
        parts.append(f"{proven:,} of {counted(math.comb(len(result.places), 2), 'pair')} proven")
    if result.cost is not None:
        parts.append(f"cost {spell_cost(result.cost)}")
    return ", ".join(parts)


def spell_cost(cost: float) -> str:
    """In the judge's own unit, which may be cents or tokens."""
    return f"{cost:,.0f}" if cost >= 1000 else f"{cost:.4g}"


def rough_cost(cost: float) -> str:
    """`spell_cost`, to two significant figures."""
    return spell_cost(float(f"{cost:.2g}"))


def order_line(result: Elicitation) -> str:
    """The best guess, on one line."""
    return f"So far: {spell_order(shortened(item, 24) for item in result.order)}"


def shortened(item: object, most: int) -> str:
    """A long label, cut to `most` characters."""
    text = str(item)
    return text if len(text) <= most else text[: most - 1] + "…"


def _goal(header: StudyHeader) -> str:
    items = counted(len(header.items), "item")
    goal = {
        "best": f"the best of {items}",
        "top": f"the top {header.k} of {items}",
        "order": f"the order of {items}",
        "model": f"the order of {items} and how much the judges agree",
    }[header.goal]
    if header.method == "consistent":
        return goal
    return f"{goal}, with at most a {100 * header.delta:g}% chance of a wrong certificate"


def _forecast(header: StudyHeader, outlook: Outlook) -> str:
    (low, high), answers = outlook.questions, outlook.answers
    unit = "questions"
    if header.list_size:
        unit = f"lists of {min(header.list_size, len(header.items))}"
    elif header.both_orders:
        unit = "questions, both orders counted,"
    held = f"The journal holds {counted(answers, 'answer')} already"
    if outlook.status in ("finished", "stuck"):
        return f"{held}, and {'needs no more' if outlook.status == 'finished' else 'more would not help'}."
    if outlook.is_learnt:
        return f"{held}. {_learnt(header, outlook, unit.rstrip(','))}"
    if two_figures(low) == two_figures(high) and not (answers and header.method != "consistent"):
        words = f"Expect about {two_figures(low):,} {'question' if low == 1 else unit.rstrip(',')}."
    else:
        words = _by_judge(header, outlook, unit)
    return f"{words} {held}." if answers else words


def _learnt(header: StudyHeader, outlook: Outlook, unit: str) -> str:
    low, high = (count - outlook.answers for count in outlook.questions)
    words = f"Going by them, expect {_between(low, high)} more {unit}"
    if outlook.price:
        costs = dict.fromkeys(rough_cost(count * outlook.price) for count in (low, high))
        words += f", at a cost of about {' to '.join(costs)}"
    if header.method == "consistent":
        return f"{words}."
    return f"{words}. Such a range holds about four times in five, unless some items are nearly level."


def _by_judge(header: StudyHeader, outlook: Outlook, unit: str) -> str:
    """Nothing is known of this judge, so each count comes with the judge that it is for."""
    easy, hard, harder = (f"{two_figures(count):,}" for _, count in outlook.cases)
    sharp, noisy, noisier = (f"{share:.0%}" for share, _ in outlook.cases)
    start = "the head start is right and " if header.start else ""
    often = f"{sharp} of the time" if header.examples is None else f"on {sharp} of the examples"
    return (
        f"Expect about {easy} {unit} if {start}each item beats the next best {often}, about {hard} if "
        f"{noisy}, and about {harder} if {noisier}. Your judge may be noisier still, or your items closer."
    )


def _between(low: int, high: int) -> str:
    low, high = two_figures(low), two_figures(high)
    return f"about {low:,}" if low == high else f"{low:,} to {high:,}"


def two_figures(count: int) -> int:
    """`count`, rounded to two significant figures."""
    return round(count, 2 - len(str(count)))
