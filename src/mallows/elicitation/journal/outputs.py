"""What a journal gives back: the result, and the table of answers."""

import csv
import io
import json
import math
from collections import Counter
from dataclasses import replace
from typing import Any

from mallows.base.phrases import counted
from mallows.base.spreadsheet import disarmed
from mallows.elicitation.inputs import example_name
from mallows.elicitation.journal.ahead import most_unread
from mallows.elicitation.journal.amending import spell_changes
from mallows.elicitation.journal.contents import CertifiedAnswer, JournalContents, Vote
from mallows.elicitation.journal.replay import Replay
from mallows.elicitation.outcome import Elicitation, goal_answer, position_bias
from mallows.elicitation.questions import AnyQuestion, ExampleQuestion, ListQuestion, shown_in


def study_result(contents: JournalContents, replay: Replay, *, is_torn: bool) -> Elicitation:
    """The session's result, with whatever the journal knows beyond it."""
    result, notes = replay.session.result(), []
    if contents.certificate and not (result.certified and result.answer == _answer(contents, contents.certificate)):
        result = _as_certified(_guess_from_all(contents), contents, contents.certificate)
        notes.append("An earlier release certified this answer with the questions it chose. That certificate stands.")
    elif replay.unread:
        result = _with_unread(result, contents, replay)
    if replay.has_mirrored or replay.unread:
        # A bias is about the sides that the judge saw, which only the journal knows.
        wins = Counter(_side(contents.questions[number - 1], vote) for number, vote in contents.votes.items())
        result = replace(result, bias=position_bias(wins["left"], wins["right"]), ties=wins["tie"])
    if changes := spell_changes(contents.first_header, contents.header):
        wait = "a larger budget lets it go on" if result.status == "budget" else "its open questions are answered"
        when = "has taken on" if replay.session.is_current else f"will take on, once {wait},"
        covered = "" if result.delta is None else " Its error rate covers all that it has certified."
        notes.append(f"Since it began, the study {when} {changes}.{covered}")
    if contents.spares:
        notes.append(
            f"The journal keeps {counted(len(contents.spares), 'spare answer')}, given after the question had gone to "
            "another judge or the study had stopped. The result uses none; the export has them in the column 'spare'."
        )
    if is_torn:
        notes.append("The journal ends in half a line, which was never acknowledged. The next write removes it.")
    paid_for = [*contents.votes.values(), *(spare.vote for spare in contents.spares)]
    costs = [vote.cost for vote in paid_for if vote.cost is not None]
    return replace(result, cost=math.fsum(costs) if costs else None, notes=(*result.notes, *notes))


def _side(question: AnyQuestion, vote: Vote) -> str:
    if isinstance(vote.winner, str):
        return vote.winner
    shown = shown_in(question)
    return "left" if vote.winner.index(shown[0]) < vote.winner.index(shown[-1]) else "right"


def _guess_from_all(contents: JournalContents) -> Elicitation:
    return contents.header.session(None, earlier=contents.answers()).result()


def _with_unread(result: Elicitation, contents: JournalContents, replay: Replay) -> Elicitation:
    status = result.status
    if status == "running" and replay.done:
        status = "budget"
    is_open = status != "finished" and all(
        (place.low, place.high) == (1, len(result.places)) for place in result.places
    )
    use = "Such an answer is exported, but enters the standings only if the strategy comes to its question."
    # Answers that were only asked ahead stay out of sight: the organiser may amend the study on what they see, and the
    # strategy may still bet on those answers. More than that come from an undo or an upgrade, and may be most of all.
    if is_open and replay.unread > most_unread(len(contents.votes)) + 1:
        result = replace(_guess_from_all(contents), examples_used=result.examples_used)
        use = "Such an answer steers the best guess, but proves nothing unless the strategy comes to its question."
    note = (
        f"The journal holds {counted(replay.unread, 'answer')} that the strategy has not called for, since a judge who "
        f"would have waited was asked ahead, or an undo or an upgrade changed its course. {use}"
    )
    return replace(result, status=status, comparisons=len(contents.votes), notes=(*result.notes, note))


def _as_certified(guess: Elicitation, contents: JournalContents, certificate: CertifiedAnswer) -> Elicitation:
    standings = {standing.item: standing for standing in guess.places}
    places = tuple(
        replace(standings[item], place=place, low=low, high=high)
        for place, (item, (low, high)) in enumerate(zip(certificate.order, certificate.ranges, strict=True), 1)
    )
    return replace(
        guess,
        answer=_answer(contents, certificate),
        certified=True,
        status="finished",
        remaining=0,
        comparisons=len(contents.votes),
        order=certificate.order,
        places=places,
        proven=(),
        close=(),
        cycle=(),
        phi_interval=None,
        notes=(),
    )


def _answer(contents: JournalContents, certificate: CertifiedAnswer) -> Any:
    return goal_answer(contents.header.goal, certificate.order, contents.header.k, certificate.phi)


def answers_csv(contents: JournalContents) -> str:
    """A row for each standing answer, in the order asked, which `read` takes as a log or as rankings of subsets.

    Spare answers follow. What they say is in a column of its own, so that no program counts them unasked.
    """
    rows = [_row(question, vote) for question in contents.questions if (vote := contents.votes.get(question.number))]
    rows += [_spare_row(contents.questions[spare.number - 1], spare.vote) for spare in contents.spares]
    size = min(contents.header.list_size or 0, len(contents.header.items))
    answer = [f"rank{place}" for place in range(1, size + 1)] or ["left", "right", "winner"]
    further = [
        name for name in ("example", "reason", "cost", "spare") if any(row.get(name) is not None for row in rows)
    ]
    names, out = [*answer, "question", "judge", "time", *further], io.StringIO()
    out.write(",".join(names) + "\r\n")
    # Quoted, so that a spreadsheet that also splits at semicolons or tabs finds no formula inside a label.
    table = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        table.writerow(disarmed(cell) if isinstance(cell, str) else cell for cell in map(row.get, names))
    # A file name can hold a character that UTF-8 cannot.
    return out.getvalue().encode(errors="backslashreplace").decode()


def _row(question: AnyQuestion, vote: Vote) -> dict[str, Any]:
    row = {"question": question.number, **vote._asdict()}
    if isinstance(question, ListQuestion):
        return row | {f"rank{place}": item for place, item in enumerate(vote.winner, 1)}
    if isinstance(question, ExampleQuestion):
        row["example"] = example_name(question.example, question.example_index)
    return row | {"left": question.left, "right": question.right}


def _spare_row(question: AnyQuestion, vote: Vote) -> dict[str, Any]:
    said = vote.winner if isinstance(vote.winner, str) else json.dumps(vote.winner, ensure_ascii=False)
    row = {name: cell for name, cell in _row(question, vote).items() if not name.startswith(("winner", "rank"))}
    return row | {"spare": said}
