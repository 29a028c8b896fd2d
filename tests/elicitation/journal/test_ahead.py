"""Questions for a judge who would wait. The strategy must read just what it would have, whenever answers arrive."""

import random
from collections import Counter

import pytest
from study_support import ITEMS, TRUTH, engine_of, no_sync, records  # noqa: F401

from mallows import Study
from mallows.elicitation.session import Session


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.jsonl"


def judged_by_four(path, draw, seed, **options):
    """The study's result when answers come back in a random order, and how many questions were asked ahead."""
    study, out, arrival, ahead = engine_of(Study(path, ITEMS, **options)), [], random.Random(seed), 0
    while not study.done:
        while len(out) < 4 and (question := study.ask() or study.ask_ahead()):
            ahead += not study.is_awaited(question.number)
            out.append((question.number, draw(question)))
        study.tell(*out.pop(arrival.randrange(len(out))), judge=None)
    assert Study(path).result().to_dict() == study.result().to_dict()
    return study.result(), ahead


def judged_by_one(draw, **options):
    session = Session(ITEMS, **options)
    while question := session.ask():
        session.tell(question.number, draw(question))
    return session.result()


@pytest.mark.parametrize("seed", range(3))
def test_pairs_certify_just_what_the_same_draws_would_have(path, seed):
    def streams():
        dice = {}

        def draw(question):
            die = dice.setdefault(pair := str(sorted(question[1:])), random.Random(f"{seed}{pair}"))
            return (question.left < question.right) == (die.random() < 0.85)

        return draw

    (result, ahead), expected = judged_by_four(path, streams(), seed), judged_by_one(streams())
    assert ahead > 3
    assert (result.certified, result.answer, result.proven) == (True, expected.answer, expected.proven)
    assert expected.comparisons <= result.comparisons <= (expected.comparisons + 7) / 0.9


@pytest.mark.parametrize(("examples", "both_orders"), [(200, False), (200, True), (24, False)])
def test_a_test_set_proves_just_what_it_would_have_and_repeats_no_call(path, examples, both_orders):
    def draw(question):
        is_right = random.Random(f"{question.example}{sorted(question[1:3])}").random() < 0.85
        return (question.left < question.right) == is_right

    options = {"examples": range(examples), "both_orders": both_orders, "goal": "best"}
    (result, ahead), expected = judged_by_four(path, draw, 0, **options), judged_by_one(draw, **options)
    assert ahead > 3
    for field in ("status", "answer", "proven", "places", "examples_used"):
        assert getattr(result, field) == getattr(expected, field)
    sides = tuple if both_orders else frozenset
    calls = Counter((ask["example"], sides((ask["left"], ask["right"]))) for ask in records(path, "ask"))
    assert max(calls.values()) == 1


def test_lists_are_read_in_the_order_asked_whatever_their_items(path):
    def draw(question):
        die = random.Random(question.number)
        return sorted(question.shown, key=lambda item: TRUTH.index(item) + die.gauss(0, 0.6))

    result, ahead = judged_by_four(path, draw, 0, list_size=3)
    study, session = engine_of(Study(path)), Session(ITEMS, list_size=3)
    while question := session.ask():
        asked = study.question(question.number)
        session.substitute(asked.number, asked.shown)
        session.tell(asked.number, draw(asked))
    assert ahead > 3
    assert (result.certified, result.answer, result.places) == (True, TRUTH, session.result().places)
    assert result.comparisons <= (session.comparisons + 7) / 0.9


def test_each_list_that_is_asked_ahead_is_shuffled_afresh(path):
    study = engine_of(Study(path, ITEMS, list_size=5))
    assert list(iter(study.ask, None))
    assert len({question.shown for question in iter(study.ask_ahead, None)}) >= 5


def test_the_standings_give_away_no_answer_that_was_asked_ahead(path):
    """The organiser may amend the study on what they see, and the strategy may yet bet on those answers."""
    study = engine_of(Study(path, ITEMS))
    assert list(iter(study.ask, None))
    before = study.result()
    for question in iter(study.ask_ahead, None):
        study.tell(question.number, before.order.index(question.left) > before.order.index(question.right), judge=None)
    after = study.result()
    assert (after.comparisons >= 6, after.places) == (True, before.places)
    assert f"{after.comparisons} answers that the strategy has not called for" in " ".join(after.notes)


@pytest.mark.parametrize(
    "options", [{"budget": 1}, {"method": "consistent"}, {"list_size": 3, "budget": 1}, {"examples": [1]}]
)
def test_nothing_is_asked_ahead_beyond_the_budget_or_where_it_would_not_be_read(path, options):
    study = engine_of(Study(path, ITEMS, **options))
    assert list(iter(study.ask, None))
    assert study.ask_ahead() is None


@pytest.mark.parametrize("options", [{}, {"examples": range(200)}])
def test_an_amendment_waits_for_every_answer_that_the_standings_show(path, options):
    """An answer from a tape may be read before the start of its batch is asked. No new claim may then bet on it."""
    study, die = engine_of(Study(path, ITEMS, **options)), random.Random(0)

    def read_early():
        replay = study._state.replay
        return replay.wanted and replay.session.comparisons >= replay.wanted[0].number + 1

    while not read_early():
        for question in [*iter(study.ask, None), *iter(study.ask_ahead, None)][::-1]:
            study.tell(question.number, (question.left < question.right) == (die.random() < 0.7), judge=None)
    shown = study.result().places
    assert Study(path, tolerance=0.1).result().places == shown
    assert Study(path).run(lambda left, right, *example: left < right).tolerance == 0.1
