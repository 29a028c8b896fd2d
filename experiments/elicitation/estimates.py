"""What a study says that it still needs, against what it then takes. All judges are simulated."""

import math
import random
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import mallows
from experiments.elicitation.extensions import LEAN, QUALITIES
from experiments.harness import print_table
from mallows.elicitation.forecast import outlook_for
from mallows.elicitation.questions import judge_arguments
from mallows.elicitation.session import Amendment, Session

# A run is given up after this many questions, and a test set can grow to this many examples.
MOST_QUESTIONS = MOST_EXAMPLES = 20_000
# The range is read after this many answers, and then each time that they have doubled.
FIRST_LOOK = 25


class Job(NamedTuple):
    """`judge` is made from a seed. The `options` are those of `elicit`."""

    name: str
    size: int
    judge: Callable[[int], Callable[..., Any]]
    options: dict[str, Any]


def _mallows(size: int, phi: float) -> Callable[[int], Callable[..., Any]]:
    return lambda seed: mallows.simulated_judge(mallows.Mallows(range(size), phi), seed)


def _bradley_terry(size: int, deviation: float) -> Callable[[int], Callable[..., Any]]:
    def judge(seed: int) -> Callable[..., Any]:
        strength, draw = np.random.default_rng([seed, 1]).normal(0, deviation, size), random.Random(seed).random
        return lambda a, b: draw() < 1 / (1 + math.exp(strength[b] - strength[a]))

    return judge


def _on_examples(means: tuple[float, ...], deviation: float = 0) -> Callable[[int], Callable[..., Any]]:
    """Each run draws the items' qualities about `means`, and each example adds unit normal noise."""

    def judge(seed: int) -> Callable[..., Any]:
        rng = np.random.default_rng([seed, 1])
        score = rng.normal(rng.normal(means, deviation)[:, None], size=(len(means), MOST_EXAMPLES)).item
        return lambda a, b, example: score(a, example) + LEAN > score(b, example)

    return judge


def _jobs() -> Iterator[Job]:
    for phi in (0.3, 0.6, 0.8):
        yield Job(f"Order 8 items, φ = {phi}", 8, _mallows(8, phi), {})
    yield Job("Best of 20, φ = 0.6", 20, _mallows(20, 0.6), {"goal": "best"})
    yield Job("Order 10 in lists of 4, φ = 0.6", 10, _mallows(10, 0.6), {"list_size": 4})
    yield Job("Order 4, Bradley–Terry, normal strengths, sd 1.5", 4, _bradley_terry(4, 1.5), {})
    best, given, drawn = {"goal": "best"}, _on_examples(QUALITIES), _on_examples((0,) * 6, 0.5)
    yield Job("Best of 8 on 500 examples", 8, given, best | {"examples": range(500)})
    yield Job("The same on 150", 8, given, best | {"examples": range(150)})
    yield Job("The same on 150, tolerance 0.05", 8, given, best | {"examples": range(150), "tolerance": 0.05})
    evenly = _on_examples((0, -0.3, -0.6, -0.9, -1.2))
    yield Job("Order 5 on 300 examples, qualities 0.3 apart", 5, evenly, {"examples": range(300)})
    yield Job("Best of 6 on 200 examples, normal qualities, sd 0.5", 6, drawn, best | {"examples": range(200)})


def _go_on(session: Session, judge: Callable[..., Any], ranges: list[tuple[int, int]] | None = None) -> Any:
    look = max(FIRST_LOOK, 2 * session.comparisons)
    while question := session.ask():
        session.tell(question.number, judge(*judge_arguments(question)))
        if ranges is not None and session.comparisons == look and not session.done:
            outlook, look = outlook_for(session.settings, False, session.result()), 2 * look
            ranges += [outlook.questions] if outlook.is_learnt else []
    return session.result()


def _start(job: Job, seed: int, grown: int | None = None) -> Session:
    """With `grown`, the test set gains examples up to that number once it has run out."""
    options = {"rng": seed, "budget": MOST_QUESTIONS, **job.options}
    session = Session(range(job.size), **options)
    if grown is None:
        return session
    more = Amendment(MOST_QUESTIONS, replace(session.settings, examples=grown), session.items, range(grown))
    return Session(range(job.size), amendments=[more], **options)


def _one_run(job: Job, seed: int) -> tuple[list[int], tuple[float, float, bool, bool] | None]:
    """For each range, whether the run ended under it (−1), in it (0) or over it (1); and the fate of a resumed run."""
    ranges: list[tuple[int, int]] = []
    has_examples = "examples" in job.options
    whole = _go_on(_start(job, seed, MOST_EXAMPLES if has_examples else None), job.judge(seed), ranges)
    # A run that was given up would have gone on for longer than anyone knows.
    total = math.inf if whole.status == "budget" else whole.comparisons
    sides = [-1 if total < low else int(total > high) for low, high in ranges]
    if not has_examples or not (short := _go_on(_start(job, seed), job.judge(seed))).examples_needed:
        return sides, None
    grown = [min(short.examples_used + times * short.examples_needed, MOST_EXAMPLES) for times in (1, 4)]
    once, fourfold = (_go_on(_start(job, seed, size), job.judge(seed)).certified for size in grown)
    questions = (whole.comparisons - short.comparisons) / short.remaining
    return sides, (questions, (whole.examples_used - short.examples_used) / short.examples_needed, once, fourfold)


def main(flags: Namespace) -> None:
    runs, covered, resumed = 1 if flags.quick else 100, [], []
    for job in _jobs():
        sides, fates = zip(*(_one_run(job, 1000 + seed) for seed in range(runs)), strict=True)
        looks = np.array([side for run in sides for side in run])
        covered.append([job.name, f"{len(looks):,}", *(f"{np.mean(looks == side):.0%}" for side in (-1, 0, 1))])
        print(*covered[-1], sep=" | ", file=sys.stderr, flush=True)
        if len(ends := np.array([fate for fate in fates if fate])):
            ratios = (f"{ratio:.2f}" for ratio in np.median(ends[:, :2], axis=0))
            resumed.append([job.name, str(len(ends)), *ratios, *(f"{share:.0%}" for share in ends[:, 2:].mean(axis=0))])
    print_table(f"Ranges learnt from answers, over {runs} runs", ["Job", "Ranges", "Under", "Within", "Over"], covered)
    columns = ["Job", "Runs", "Questions", "Examples", "Certified", "With four times as many"]
    print_table("Resumed after the examples ran out", columns, resumed)
