"""A plan from a pilot in plain words."""

from mallows.base.phrases import counted, listing, spell_order
from mallows.inference.planning.pilot import Gap, PilotPlan
from mallows.report.answer import Answer, TextTable
from mallows.report.words.consensus import design_findings

_MOST_GAPS = 10


def spell_goal(plan: PilotPlan) -> str:
    """What the survey is to do, after "to"."""
    if plan.goal == "compare":
        return f"show that {listing(plan.found)} differ"
    if plan.goal == "order":
        return "get the whole order right"
    return "get the best item right" if len(plan.found) == 1 else f"get the set of the top {len(plan.found)} right"


def describe_pilot_plan(plan: PilotPlan) -> Answer:
    """How many people to ask, how sure that number is, and which gap decides it."""
    findings = [_size(plan), _evidence(plan)]
    if plan.chance is not None and plan.chance_interval and plan.given_n:
        low, high = map(_chance, plan.chance_interval)
        findings.insert(
            0,
            f"With {counted(plan.given_n, 'person', 'people')}, the chance to {spell_goal(plan)} is "
            f"{_chance(plan.chance)} if the population is just like the pilot. Allowing for the pilot's own noise, it "
            + (f"is also {low}." if low == high else f"lies between {low} and {high}.")
            + (
                " A pair that is in truth level has no right order."
                if plan.goal != "compare" and plan.too_close
                else ""
            ),
        )
    if plan.goal != "compare" and plan.n_to_settle:
        findings.append(
            f"Being right is not yet showing it. To settle it as well, with {100 * (1 - plan.alpha):g}% confidence, "
            f"takes about {plan.n_to_settle:,} people if the population is just like the pilot."
        )
    rows = [(str(gap.ahead), str(gap.behind), f"{gap.places:.3f}", f"{gap.se:.3f}") for gap in plan.too_close]
    title = "Too close for a promise" + (f": the closest {_MOST_GAPS}" if len(rows) > _MOST_GAPS else "")
    table = TextTable(title, ("Ahead", "Behind", "Gap in places", "Standard error"), rows[:_MOST_GAPS], numeric=(2, 3))
    return Answer(
        findings=[*findings, *design_findings(plan.design)],
        tables=[table] if len(rows) > 1 else [],
        figures=[("Pilot", counted(plan.pilot_n, "ranking")), ("Method", plan.method)],
        notes=plan.notes,
    )


def _chance(chance: float) -> str:
    return "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _size(plan: PilotPlan) -> str:
    aim = f"{spell_goal(plan)} {100 * (1 - plan.delta):g}% of the time"
    if plan.high is not None:
        amount = f"{plan.high:,}" if plan.low == plan.high else f"between {plan.low:,} and {plan.high:,}"
        return (
            f"To {aim}, you need {amount} people. It is about {plan.n:,} if the population is just like the pilot; to "
            f"be safe, ask {plan.high:,}."
        )
    pair = listing((plan.closest.ahead, plan.closest.behind))
    text = f"No number of people can be promised to {aim}: in the pilot, {pair} are too close, and could be level."
    if plan.low is not None:
        text += f" It takes at least {plan.low:,} people"
        text += "." if plan.n is None else f", and about {plan.n:,} if the population is just like the pilot."
    return text


def _evidence(plan: PilotPlan) -> str:
    if plan.goal == "compare":
        return f"The clearest difference in the pilot is over {plan.closest.item!r}: {_gap(plan.closest)}."
    lead = "starts" if plan.goal != "order" else "is"
    return f"By mean place, the pilot's order {lead} {spell_order(plan.found)}. The closest call: {_gap(plan.closest)}."


def _gap(gap: Gap) -> str:
    verb = "leads" if gap.item is None else "puts it higher than"
    does = "" if gap.item is None else " does,"
    return (
        f"{gap.ahead!r} {verb} {gap.behind!r}{does} by {gap.places:.2f} places, with a standard error of {gap.se:.2f}"
    )
