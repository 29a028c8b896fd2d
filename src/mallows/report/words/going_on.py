"""How to go on with a study that has no certificate, as commands that work where they are printed."""

from collections.abc import Mapping

from mallows.base.doubt import Advice
from mallows.base.shell import running_arguments, with_flags
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.outcome import Elicitation
from mallows.elicitation.settings import MAX_TOLERANCE
from mallows.elicitation.strategies.confirm import Confirm
from mallows.report.words.study import FIRST_TOLERANCE, two_figures

_ONLY_LOOKING = ("--status", "--estimate", "--undo")
_JUDGES = {"--judge", "--llm", "--serve"}
# A suggested budget leaves this many times the estimate of what remains, as that is rough.
_BUDGET_MARGIN = 1.5


def next_steps(result: Elicitation, study: StudyEngine | None) -> list[str]:
    """More examples, a larger budget or a tolerance, whichever would let the study go on."""
    if result.certified or result.cycle or result.status == "finished":
        return []
    steps, budget = [], _larger_budget(result, study)
    if result.status == "exhausted":
        # A tolerance alone would not help: its claims need answers on fresh examples too.
        if "--outputs" in _flags_given():
            return [_advice("To go on, add examples to the file of outputs. No answer is lost.", study, budget)]
        sentence = "To go on, give a FILE with these examples and more. No answer is lost."
        return [_advice(sentence, study, {"--outputs": "FILE", **budget})]
    if result.status == "budget":
        steps.append(_advice("Raise the budget to go on.", study, budget))
    if result.close and result.goal != "model" and result.method == Confirm.description:
        tolerance = min(max(2 * result.tolerance, FIRST_TOLERANCE), MAX_TOLERANCE)
        if tolerance > result.tolerance:
            split = f"{100 * (0.5 + tolerance):.4g} to {100 * (0.5 - tolerance):.4g}"
            sentence = f"A tolerance of {tolerance:g} lets pairs that are closer than {split} fall either way."
            steps.append(_advice(sentence, study, {"--tolerance": f"{tolerance:g}", **budget}))
    return steps


def _larger_budget(result: Elicitation, study: StudyEngine | None) -> dict[str, object]:
    """The flag, if the study has no budget left."""
    if result.status != "budget" and not (study and study.budget is not None and study.budget <= result.comparisons):
        return {}
    more = round(_BUDGET_MARGIN * (result.remaining or result.comparisons)) + 1
    return {"--budget": max(two_figures(result.comparisons + more), result.comparisons + more // 2 + 1)}


def _flags_given() -> set[str]:
    return {word.partition("=")[0] for word in running_arguments()}


def _advice(sentence: str, study: StudyEngine | None, flags: Mapping[str, object]) -> str:
    """`sentence`, with the command that is running made into one that goes on under `flags`."""
    arguments, given = list(running_arguments()), _flags_given()
    if "elicit" not in arguments:
        if study is None:
            return sentence
        arguments, given = ["elicit", "--journal", study.journal.name], set()
    if "--serve" in given:
        sentence += " Stop the page first, if it still runs."
    elif not given & _JUDGES:
        sentence += " Add the flags of your judge, unless you judge at the terminal."
    return Advice(sentence, with_flags([word for word in arguments if word not in _ONLY_LOOKING], flags))
