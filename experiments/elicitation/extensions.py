"""Questions and error rates with lists, a head start, an added item and a test set. All judges are simulated."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

import mallows
from experiments.elicitation.worlds import World, spell_mean
from experiments.harness import print_table
from mallows.elicitation.session import Amendment, Session

QUALITIES = (0.6, 0.35, 0.3, 0.2, 0.1, 0, -0.2, -0.5)
EXAMPLES, LEAN = 500, 0.3
# One run at a seed and a δ: its result, whether it certified anything false, and the questions to count.
_Run = Callable[[int, float], tuple[object, bool, int]]


def _in_world(world: World, **options: object) -> _Run:
    def run(seed: int, delta: float) -> tuple[object, bool, int]:
        result = mallows.elicit(world.items, world.judge(seed), delta=delta, rng=seed, **options)
        return result, world.is_wrong(result), result.comparisons

    return run


def _adding(world: World, budget: int | None = None) -> _Run:
    """The last item to come is a different one in each run. It joins once the rest are certified, or at `budget`."""

    def run(seed: int, delta: float) -> tuple[object, bool, int]:
        late = world.items[seed % len(world.items)]
        early, judge = [item for item in world.items if item != late], world.judge(seed)
        settings = replace(Session(early, delta=delta).settings, size=len(world.items))
        amendment = Amendment(budget or 10**9, settings, (*early, late), None)
        session, before = Session(early, delta=delta, rng=seed, budget=budget and 2 * budget, amendments=[amendment]), 0
        while question := session.ask():
            before += not session.is_current
            session.tell(question.number, judge(question.left, question.right))
        result = session.result()
        return result, world.is_wrong(result), result.comparisons - before

    return run


def _on_examples(qualities: tuple[float, ...], **options: object) -> _Run:
    """An output's quality is its item's plus unit normal noise. The judge adds `LEAN` to the first shown."""
    gaps = np.subtract.outer(qualities, qualities)
    # Only which side of ½ a pair's score lies on matters to `is_wrong`.
    world = World.from_table("", 0.5 + 0.1 * np.sign(gaps))

    def run(seed: int, delta: float) -> tuple[object, bool, int]:
        scores = np.random.default_rng(seed).normal(np.array(qualities)[:, None], size=(len(gaps), EXAMPLES)).tolist()

        def judge(a: int, b: int, example: int) -> bool:
            return scores[a][example] + LEAN > scores[b][example]

        result = mallows.elicit(world.items, judge, "best", delta, seed, examples=range(EXAMPLES), **options)
        return result, world.is_wrong(result), result.comparisons

    return run


def _jobs() -> Iterator[tuple[str, _Run]]:
    world, order = World.from_model(20, 0.5), list(range(20))
    swapped = [order[at + (at in (2, 9, 15)) - (at in (3, 10, 16))] for at in order]
    yield "Order 20 items in lists of 5", _in_world(world, list_size=5)
    yield "In pairs, from the right order", _in_world(world, start=order)
    yield "From an order with three swapped pairs", _in_world(world, start=swapped)
    yield "The same at φ = 0.7", _in_world(World.from_model(20, 0.7), start=swapped)
    yield "From the reversed order", _in_world(world, start=order[::-1])
    yield "Add one item to a certified 19", _adding(world)
    yield "Best of 8 on 500 examples", _on_examples(QUALITIES)
    yield "The same, in both orders", _on_examples(QUALITIES, both_orders=True)


def _hard_cases() -> Iterator[tuple[str, _Run]]:
    equal = World.from_model(3, 1)
    yield "Best of 8 on 500 examples", _on_examples(QUALITIES)
    yield "Best of 4 on 500 examples, two equal leaders", _on_examples((0.6, 0.6, 0, -0.5))
    yield "Best of 2 equal items on 500 examples, both orders", _on_examples((0, 0), both_orders=True)
    yield "Order 5 items in lists of 4, φ = 0.4", _in_world(World.from_model(5, 0.4), list_size=4)
    yield "3 equal items in lists, budget 150", _in_world(equal, list_size=3, budget=150)
    yield "6 items at φ = 0.5, from a wrong start", _in_world(World.from_model(6, 0.5), start=[0, 2, 1, 3, 5, 4])
    yield "3 equal items from a start, budget 400", _in_world(equal, start=[0, 1, 2], budget=400)
    yield "2 equal items and a third added, budget 400", _adding(equal, 200)


def counts(flags: Namespace) -> None:
    runs, rows = 5 if flags.quick else 1000, []
    for name, run in _jobs():
        results, _, asked = zip(*(run(seed, 0.05) for seed in range(runs)), strict=True)
        right = np.mean([result.answer in (0, tuple(range(20))) for result in results])
        certified = np.mean([result.certified for result in results])
        rows.append([name, spell_mean(asked), f"{np.median(asked):,.0f}", f"{right:.1%}", f"{certified:.1%}"])
        print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
    print_table(f"Questions at δ = 0.05, over {runs:,} runs", ["Job", "Mean", "Median", "Right", "Certified"], rows)


def errors(flags: Namespace) -> None:
    runs, rows = 5 if flags.quick else 1000, []
    for name, run in _hard_cases():
        rows.append([name, *(f"{np.mean([run(seed, delta)[1] for seed in range(runs)]):.3f}" for delta in (0.05, 0.3))])
        print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
    print_table(f"Error rates over {runs:,} runs", ["Case", "At δ = 0.05", "At δ = 0.3"], rows)
