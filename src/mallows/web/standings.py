"""What the organiser's page shows."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from mallows.base.doubt import Advice
from mallows.base.errors import InputError
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.outcome import Elicitation
from mallows.report.words.elicitation import describe_elicitation
from mallows.report.words.labels import ON_THE_PAGE, relabelled, short_labels
from mallows.report.words.study import progress_line
from mallows.web.cards import picture_links
from mallows.web.images import check_images


def standings(study: StudyEngine, images: Path | None) -> dict[str, Any]:
    """The study as JSON."""
    result = study.result()
    # Read after the result, so that it has every item of the result even if the study is amended in between.
    header = study.header
    labels, index = short_labels(header.items, ON_THE_PAGE), {item: at for at, item in enumerate(header.items)}
    words = describe_elicitation(relabelled(result, labels), study)
    steps = [finding for finding in words.findings if isinstance(finding, Advice)]
    places = [
        asdict(standing)
        | {"item": str(standing.item), "label": str(labels[standing.item])}
        | (picture_links(index[standing.item]) if images else {"image": None})
        for standing in result.places
    ]
    return {
        "prompt": header.prompt,
        "done": result.status != "running",
        "status": result.status,
        "stop": _stop(result),
        "steps": [{"sentence": str(step), "command": step.command} for step in steps],
        "trouble": _picture_trouble(study, images),
        "answers": result.comparisons,
        "remaining": result.remaining,
        "budget": study.budget,
        "progress": progress_line(result),
        "has_guarantee": result.delta is not None,
        "findings": [finding for finding in words.findings if finding not in steps],
        "places": places,
        "figures": list(words.figures),
        "notes": list(words.notes),
    }


def _stop(result: Elicitation) -> dict[str, str] | None:
    """Why the study has stopped, if it has."""
    cause = "the judges' majorities go round in a circle" if result.cycle else "a pair is always tied"
    stops = {
        "finished": {"title": "Complete", "reason": "The study has reached its goal."},
        "budget": {"title": "Paused", "reason": "The budget is spent."},
        "exhausted": {"title": "Paused", "reason": "The examples have run out."},
        "stuck": {"title": "Stopped", "reason": f"More answers would not settle it, since {cause}."},
    }
    return stops.get(result.status)


def _picture_trouble(study: StudyEngine, images: Path | None) -> str | None:
    """A picture can go missing after the start, or an item can be added without one."""
    try:
        if images is not None:
            check_images(images, study.header.items)
    except InputError as error:
        return str(error)
    return None
