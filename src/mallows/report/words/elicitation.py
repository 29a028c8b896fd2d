"""An elicitation in plain words."""

from mallows.base.phrases import counted, listing, printable, spell_order, spell_places, spell_pvalue
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.outcome import Elicitation, PositionBias
from mallows.report.answer import Answer, TextTable
from mallows.report.words.going_on import next_steps
from mallows.report.words.study import rough_cost, spell_cost, two_figures

# The standings show this many items. The JSON has them all.
_MOST_ROWS = 50
# A lean to one side is mentioned at this p-value. A higher one would warn of more fair judges.
_BIAS_LEVEL = 0.01
# A judge that takes one side this often may not be looking at the items at all.
_BLIND_SHARE = 0.95


def describe_elicitation(result: Elicitation, study: StudyEngine | None = None) -> Answer:
    """What was found, how sure it is, and what more would cost. With its `study`, also the commands that go on."""
    unit = "list" if study and study.header.list_size else "comparison"
    findings = [_verdict(result, unit), *_assurance(result, unit), *_obstacles(result), *next_steps(result, study)]
    findings += bias_findings(result.bias, both_orders=bool(study and study.header.both_orders))
    tables = [_standings(result)] if result.comparisons else []
    return Answer(findings=findings, tables=tables, figures=_figures(result, unit), notes=result.notes)


def bias_findings(bias: PositionBias, *, both_orders: bool = False) -> list[str]:
    """A warning if the judge clearly favours one side."""
    if bias.pvalue > _BIAS_LEVEL:
        return []
    side, share = "first" if bias.left > bias.right else "second", max(bias.left, bias.right) / (bias.left + bias.right)
    effect = "Sides are drawn at random, so this favours no item, but it adds noise and so costs questions."
    if both_orders:
        effect = "Each pair is asked in both orders, so this favours no item."
    if share >= _BLIND_SHARE:
        effect += " Check that the judge reads the items: if it goes by position alone, no number of answers is enough."
    return [f"The judge favours the item shown {side}: it won {share:.0%} of the time. {effect}"]


def _verdict(result: Elicitation, unit: str) -> str:
    if not result.comparisons and result.status != "finished":
        return "There are no answers yet, so nothing is known."
    is_final = result.status == "finished"
    if result.goal == "best":
        subject, value = "the best item", printable(result.answer)
    elif result.goal == "top":
        subject = f"the top {len(result.answer):,}"
        value = listing((item for item in result.order if item in result.answer), most=12)
    else:
        subject, value = "the order, best first,", spell_order(result.order)
    if result.goal == "model":
        value += f", with a spread of {result.answer.phi:.3g} (0 is a judge that never errs, 1 a coin)"
    on = f" on {counted(result.examples_used, 'example')}" if result.examples_used else ""
    opening = f"After {counted(result.comparisons, unit)}{on}, "
    return f"{opening}{subject if is_final else 'the best guess at ' + subject} is {value}."


def _assurance(result: Elicitation, unit: str) -> list[str]:
    if result.delta is None:
        if result.status == "finished":
            return ["That is right if every answer was. No confidence level is claimed."]
        if result.status == "stuck":
            return ["The sort is finished, but some answers contradict others. No confidence level is claimed."]
        return [f"The sort is not finished. {_outlook(result, unit)}"]
    confidence = f"{100 * (1 - result.delta):.10g}% confidence"
    if result.certified:
        if result.examples_used is not None:
            confidence += ", for examples like these"
        if len(result.order) > 2 and result.goal != "model":
            confidence += ", provided that the judge's majorities hold no cycle"
            if unit == "list":
                confidence += " and do not depend on the rest of a list"
        if result.tolerance:
            least = f"{100 * (0.5 - result.tolerance):.4g}%"
            return [
                f"This is certified with {confidence}. Close calls may fall either way: wherever it puts one item "
                f"above another, the higher one wins more than {least} of their comparisons."
            ]
        within = f", to within a Kullback–Leibler divergence of {result.kl:g}" if result.kl else ""
        return [f"This is certified with {confidence}{within}."]
    if result.cycle:
        circle = spell_order((*result.cycle, result.cycle[0]))
        return [f"It cannot be certified, because the judge's majorities go round in a circle: {circle}."]
    return [f"It is not certified. {_parts(result, confidence)} {_outlook(result, unit)}".rstrip()]


def _parts(result: Elicitation, confidence: str) -> str:
    size = len(result.places)
    settled, pairs = sum(row.low - 1 for row in result.places), size * (size - 1) // 2
    if not settled:
        return "No part of it is proven yet."
    if settled == pairs:
        return f"The order is proven with {confidence}."
    place = {item: at for at, item in enumerate(result.order)}
    shown = ", ".join(map(spell_order, sorted(result.proven, key=lambda pair: (place[pair[0]], place[pair[1]]))[:4]))
    verb, among = "is" if settled == 1 else "are", ", among them" if settled > min(len(result.proven), 4) else ":"
    return f"Of the {pairs:,} pairs of items, {settled:,} {verb} proven with {confidence}{among} {shown}."


def _outlook(result: Elicitation, unit: str) -> str:
    if result.remaining is None:
        return ""
    more = two_figures(result.remaining)
    effort = f"would take roughly {counted(more, f'more {unit}')}"
    if result.examples_needed:
        effort += f" and {counted(two_figures(result.examples_needed), 'example')} beyond the test set"
    if result.cost and result.comparisons:
        effort += f", at a cost of about {rough_cost(more * result.cost / result.comparisons)}"
    rough = " That may be out by several times." if result.examples_used is not None else ""
    if result.status == "exhausted" and result.examples_needed:
        rough = (
            " That many examples are enough about half the time, and four times as many usually are."
            " For items that are truly level, no number is."
        )
    opening = {"budget": "The budget is spent, and finishing", "exhausted": "The examples have run out. Finishing"}
    return f"{opening.get(result.status, 'Finishing')} {effort}.{rough}"


def _obstacles(result: Elicitation) -> list[str]:
    if not result.close or result.certified:
        return []
    calls = [
        f"{printable(pair.first)} against {printable(pair.second)} stands at {pair.wins:,} to {pair.losses:,}"
        + (f" with {counted(pair.ties, 'tie')}" if pair.ties else "")
        for pair in result.close[:3]
    ]
    more = f"; and {len(result.close) - 3:,} more" if len(result.close) > 3 else ""
    return [f"Too close to call: {'; '.join(calls)}{more}. A pair that is truly even is never settled."]


def _standings(result: Elicitation) -> TextTable:
    rows = [
        (f"{row.place:,}", str(row.item), spell_places(row.low, row.high), f"{row.comparisons:,}")
        for row in result.places[:_MOST_ROWS]
    ]
    title = "Standings" + (
        f" (the first {_MOST_ROWS} of {len(result.places):,})" if len(result.places) > _MOST_ROWS else ""
    )
    ranges = "Implied place" if result.delta is None else "Proven place"
    return TextTable(title, ("Place", "Item", ranges, "Comparisons"), rows, numeric=(0, 3))


def _figures(result: Elicitation, unit: str) -> list[tuple[str, str]]:
    bias, ties = result.bias, f" ({counted(result.ties, 'tie')})" if result.ties else ""
    figures = [(f"{unit.capitalize()}s", f"{result.comparisons:,}{ties}")]
    if result.examples_used is not None:
        figures.append(("Examples used", f"{result.examples_used:,}"))
    if result.cost is not None:
        figures.append(("Cost", f"{spell_cost(result.cost)} (in the judge's unit; tokens for --llm)"))
    if result.delta is not None:
        figures.append(("Error rate allowed", f"{result.delta:g}"))
    if result.tolerance:
        figures.append(("Tolerance", f"{result.tolerance:g}"))
    if result.phi_interval:
        figures.append(("Spread φ", "{:.3g} to {:.3g}".format(*result.phi_interval)))
    if bias.left + bias.right:
        sides = f"first {bias.left:,}, second {bias.right:,} (p = {spell_pvalue(bias.pvalue)})"
        figures.append(("Wins by side", sides))
    return [*figures, ("Method", result.method)]
