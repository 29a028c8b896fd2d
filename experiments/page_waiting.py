"""How long simulated judges wait for each other at the page, with and without questions asked ahead."""

import heapq
import math
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np

import mallows
from mallows.elicitation.engine import StudyEngine
from mallows.elicitation.questions import ExampleQuestion, ListQuestion
from mallows.web import dispatcher

# Each judge's median seconds for a pair. The times are lognormal about it, and longer for a list or an example.
PACES = (5, 10, 20)
LONGER = 3
POLL_SECONDS, HEARTBEAT_SECONDS = 0.7, 5
MODEL = mallows.Mallows(list(range(10)), 0.3)
# On a test set, neighbours' mean qualities lie this far apart, with unit normal noise for each example.
QUALITY_STEP = 0.7
JOBS = {
    "Pairs of 5 items": {"items": range(5)},
    "Pairs of 10 items": {"items": range(10)},
    "Lists of 5, of 10 items": {"items": range(10), "list_size": 5},
    "Best of 5, on 300 examples": {"items": range(5), "goal": "best", "examples": range(300)},
    "Order of 5, on 300 examples": {"items": range(5), "examples": range(300)},
}


def judge_for(seed):
    """Lower items are better. A pair's n-th answer is fixed, so asking ahead leaves a study of pairs its course."""
    times = Counter()

    def judge(question):
        if isinstance(question, ExampleQuestion):
            noise = np.random.default_rng([seed, question.example]).normal(size=100)
            return bool(noise[question.left] - noise[question.right] > QUALITY_STEP * (question.left - question.right))
        shown = tuple(sorted(question.shown if isinstance(question, ListQuestion) else question[1:]))
        times[shown] += 1
        rng = np.random.default_rng([seed, *shown, times[shown]])
        if isinstance(question, ListQuestion):
            return tuple(mallows.simulated_judge(MODEL, rng=rng)(list(question.shown)))
        return mallows.simulated_judge(MODEL, rng=rng)(*shown) == (shown[0] == question.left)

    return judge


def sitting(path, options, seed):
    """The share of their time that the judges waited, the answers given, and the minutes that the study took."""
    rng, now, waited = np.random.default_rng(seed), 0.0, 0.0
    judge, replies = judge_for(seed), {}
    length = LONGER if options.keys() & {"list_size", "examples"} else 1
    study = StudyEngine(path, seed=seed, **options)
    page = dispatcher.QuestionDispatcher(study, "key", clock=lambda: now)
    calls, answer_at = [(0.0, who) for who in range(len(PACES))], {}
    while not study.done:
        now, who = heapq.heappop(calls)
        turn = page.turn(str(who))
        if (question := turn.question) is None:
            waited += POLL_SECONDS
            answer_at.pop(who, None)
            heapq.heappush(calls, (now + POLL_SECONDS, who))
            continue
        if question not in replies:
            replies[question] = judge(question)
        if now >= answer_at.setdefault(who, now + length * PACES[who] * rng.lognormal(0, 0.5)):
            page.answer(str(who), question, turn.ticket, replies[question])
            del answer_at[who]
        heapq.heappush(calls, (min(answer_at.get(who, now), now + HEARTBEAT_SECONDS), who))
    return waited / (len(PACES) * now), study.comparisons, now / 60


def main():
    runs = 1 if "--quick" in sys.argv else 10
    print(f"{'job':28}  asks ahead  waiting  answers  minutes")
    for job, options in JOBS.items():
        for patience in (math.inf, dispatcher.PATIENCE_SECONDS):
            with tempfile.TemporaryDirectory() as folder, patch.object(dispatcher, "PATIENCE_SECONDS", patience):
                found = [sitting(Path(folder, f"{seed}.jsonl"), options, seed) for seed in range(runs)]
            share, answers, minutes = np.mean(found, axis=0)
            print(
                f"{job:28}  {'no' if patience == math.inf else 'yes':>10}  {share:7.0%}  {answers:7.0f}  {minutes:7.1f}"
            )


if __name__ == "__main__":
    main()
