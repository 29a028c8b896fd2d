"""A test of bias in plain words."""

import math

from mallows.base.phrases import counted
from mallows.inference.simulated.bias import BiasTest
from mallows.report.answer import Answer, TextTable
from mallows.report.words.monte_carlo import design_figures, simulated_figures, spell_simulated_p

_SHOWN = 15


def _digits(test: BiasTest) -> int:
    """Enough to tell the two ends of the allowed range apart."""
    width = test.allowed[1] - test.allowed[0]
    return min(max(2, 1 - math.floor(math.log10(width * 2))), 8) if width > 0 else 2


def _standing(test: BiasTest, digits: int) -> str:
    lean = test.expected_place - test.random_place
    if abs(lean) < 0.05:
        return "The reference itself places the group neither high nor low."
    return (
        f"The reference itself places the group {'low' if lean > 0 else 'high'}: at {test.expected_place:,.{digits}f}, "
        f"where rankings drawn at random would give {test.random_place:,.{digits}f}. That is taken as given, and only "
        "the departure from it is tested."
    )


def describe_bias_test(test: BiasTest) -> Answer:
    """Whether the group is placed better or worse than the reference allows, and by how many places."""
    digits = _digits(test)

    def number(value: float) -> str:
        return "" if math.isnan(value) else f"{value:,.{digits}f}"

    where = "" if test.top is None else f" in the top {test.top}"
    if test.reject:
        verdict = f"The group is placed {test.direction}{where} than the reference allows ({spell_simulated_p(test)})."
    else:
        sought = "better or worse" if test.alternative == "two-sided" else test.alternative
        verdict = (
            f"No evidence that the group is placed {sought}{where} than the reference allows "
            f"({spell_simulated_p(test)}). That is not proof of fairness: a small shift can go unseen."
        )
    effect = (
        f"Its items average place {number(test.place)}, which is {number(abs(test.effect))} places "
        f"{'worse' if test.effect > 0 else 'better'} than the {number(test.expected_place)} expected."
    )
    if test.top is not None:
        effect = (
            f"It holds {number(test.observed)} of the top {counted(test.top, 'place')} on average, where the reference "
            f"expects {number(test.expected)}. Over whole lists: {effect[0].lower()}{effect[1:]}"
        )
    rows = [
        (str(member.item), *map(number, (member.place, member.expected_place, member.place - member.expected_place)))
        for member in (test.members[::-1] if test.direction == "better" else test.members)[:_SHOWN]
    ]
    title = "Mean places" + (f"; the {_SHOWN} that moved most" if len(test.members) > _SHOWN else "")
    tested = "Mean place" if test.top is None else f"Held of top {test.top}"
    allowed = f"the reference allows {number(test.allowed[0])} to {number(test.allowed[1])}"
    return Answer(
        findings=[verdict, effect, _standing(test, digits)],
        tables=[TextTable(title, ("Item", "Place", "Expected", "Places lost"), rows, numeric=(1, 2, 3))],
        figures=[
            ("Data", f"{counted(test.n, 'ranking')}; a group of {counted(len(test.members), 'item')}"),
            *design_figures(test.design),
            (tested, f"{number(test.observed)}; {allowed}, {100 * (1 - test.alpha):.10g}% of the time"),
            *simulated_figures(test),
        ],
        notes=test.notes,
    )
