"""How many questions to expect, for a judge that follows a Mallows model.

Each count is a formula's leading term, times factors that were fitted to simulations. They reach only the estimates
that users are shown: no question and no guarantee depends on them.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mallows.base.types import FloatArray
from mallows.elicitation.dealing import dealer_for
from mallows.elicitation.outcome import Elicitation
from mallows.elicitation.settings import SPREAD_SHARE, Settings
from mallows.elicitation.strategies.consistent import sort_cost
from mallows.elicitation.strategies.races import log_scale
from mallows.elicitation.strategies.spread import choose_gap
from mallows.models.exact.stages import Stages
from mallows.models.pairwise import precedence

# The spreads at the two ends of a forecast. A sharp judge is right on 90% of neighbouring pairs, a noisy one on 67%.
_SPREADS = (1 / 9, 0.5)
# On a test set, luck of the example adds to the noise, and rivals are alike: the better wins 67% to 55% of examples.
_SPREADS_ON_EXAMPLES = (0.5, 0.83)
# A third spread, as a warning of how fast the count grows: the better wins 55% of answers, or 52% of examples.
_FAR_SPREAD, _FAR_SPREAD_ON_EXAMPLES = 9 / 11, 12 / 13
# The formulas have poles at a judge that never errs and at a coin.
_SPREAD_LIMITS = (0.01, 0.99)
# A right head start leaves this share of the questions. A wrong one costs about what none does.
_START_SHARE = 0.75
# Examples or lists for the guess, as a share of those for the slowest proof.
_GUESS_SHARE = 0.3
# What a study still takes lies between these multiples of its own estimate about four times in five, if no two items
# that it must tell apart are nearly level. `python -m experiments.elicitation --only estimates` measures that.
_LEEWAY, _LEEWAY_ON_EXAMPLES = (0.35, 3.0), (0.25, 5.0)
# On a test set, the median of what a proof takes, as a share of the mean that its plan expects. A claim's time is
# skewed, and the pairs that are left have been unlucky. An order waits for the slowest of more claims than a choice.
_MEDIAN_SHARE_OF_CHOICE, _MEDIAN_SHARE_OF_ORDER = 0.55, 0.85


@dataclass(frozen=True)
class Outlook:
    """What a study is expected to take.

    Attributes
    ----------
    questions : (int, int)
        A low and a high count, the `answers` so far included.
    is_learnt : bool
        Whether those come from the study's own answers, rather than from judges in general.
    examples : (int, int) or None
        For a test set, the same for its examples.
    status : str
        As in `Elicitation`.
    cases : tuple of (float, int)
        Unless `is_learnt`: how often the better of two neighbours wins, and the questions that then takes, for the low
        count, the high one, and a job that is harder still.
    price : float or None
        The mean cost of an answer so far.
    """

    questions: tuple[int, int]
    examples: tuple[int, int] | None
    answers: int = 0
    is_learnt: bool = False
    status: str = "running"
    cases: tuple[tuple[float, int], ...] = ()
    price: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """As JSON data, without the keys that do not apply."""
        examples = {"expected_examples": self.examples} if self.examples else {}
        so_far = {"comparisons": self.answers, "from_answers": self.is_learnt} if self.answers else {}
        return {"expected_questions": self.questions, **examples, **so_far}


def outlook_for(settings: Settings, has_start: bool, result: Elicitation | None = None) -> Outlook:
    """From the `result` so far, if it has enough answers to go by, and else from the settings alone."""
    low, high = expected_questions(settings, has_start)
    far = _FAR_SPREAD if settings.examples is None else _FAR_SPREAD_ON_EXAMPLES
    counts = zip((*usual_spreads(settings), far), (low, high, round(questions_at(settings, far))), strict=True)
    cases = tuple((1 / (1 + phi), count) for phi, count in counts)
    general = Outlook((low, high), _expected_examples(settings), cases=cases)
    if result is None:
        return general
    answers, used, task = result.comparisons, result.examples_used or 0, _task_of(result, settings)
    is_early = answers < max(low / 2, _dealt(settings, sorting_answers(settings)))
    if is_early and result.status != "exhausted" and (result.remaining or task != settings):
        return replace(general, questions=(max(low, answers), max(high, answers)), answers=answers)
    more, status = float(result.remaining or 0), result.status
    if task != settings:
        # A study takes nothing on until its open questions are answered, and its own estimate is for the old task.
        noisy = usual_spreads(settings)[1]
        growth = forecast(settings, noisy) / max(forecast(task, noisy), 1)
        more, status = max(growth * (answers + more) - answers, growth * more), "running"
    leeway = _LEEWAY if settings.examples is None else _LEEWAY_ON_EXAMPLES
    if settings.method == "consistent":
        leeway = (1, 1)

    def ends(so_far: int, more: float) -> tuple[int, int]:
        return so_far + math.ceil(leeway[0] * more), so_far + math.ceil(leeway[1] * more)

    examples = None
    if settings.examples is not None:
        # Where the proof is not known to outlast the examples, they are taken to go at the pace so far.
        paced = more * used / max(answers, 1)
        examples = ends(used, settings.examples - used + result.examples_needed if result.examples_needed else paced)
    price = result.cost / answers if result.cost and answers else None
    return Outlook(ends(answers, more), examples, answers, True, status, price=price)


def _task_of(result: Elicitation, settings: Settings) -> Settings:
    """The settings that `result` is for, which may be those from before an amendment."""
    k = len(result.answer) if result.goal == "top" else None
    return replace(settings, size=len(result.order), goal=result.goal, k=k, tolerance=result.tolerance)


def sorting_answers(settings: Settings) -> float:
    """The first sort never contradicts itself, so until about this many answers on pairs, the noise is unknown."""
    return settings.size * (1 if settings.chosen else math.log2(settings.size)) + 10


def typical(planned: float, settings: Settings) -> float:
    """What a proof takes as often as not, from the answers or examples that its plan expects."""
    # With a tolerance, claims are added later, which makes up for the skew.
    if settings.examples is None or settings.tolerance:
        return planned
    return planned * (_MEDIAN_SHARE_OF_ORDER if settings.chosen is None else _MEDIAN_SHARE_OF_CHOICE)


def _dealt(settings: Settings, answers: float) -> float:
    return dealer_for(settings, np.random.default_rng(0)).questions_for(answers)


def questions_at(settings: Settings, phi: float) -> float:
    """`forecast`, as a number of questions."""
    count = _dealt(settings, forecast(settings, phi))
    if not (settings.list_size and count):
        return count
    if settings.method == "consistent":
        return 1 if settings.list_size >= settings.size else count
    # However long a list is, it gives the closest pair one answer.
    chance = 1 / (1 + np.clip([phi], *_SPREAD_LIMITS))
    return max(count, (1 + _GUESS_SHARE) * _proof_costs(chance, 0.5 - settings.tolerance, settings.delta).item())


def expected_questions(settings: Settings, has_start: bool = False) -> tuple[int, int]:
    """Rough counts for an easy job and for a hard one, before any answer. A list is one question, and so is a call."""
    low, high = sorted(questions_at(settings, phi) for phi in usual_spreads(settings))
    return round(low * _START_SHARE if has_start else low), round(high)


def usual_spreads(settings: Settings) -> tuple[float, float]:
    """Those of an easy job and of a hard one."""
    return _SPREADS if settings.examples is None else _SPREADS_ON_EXAMPLES


def _expected_examples(settings: Settings) -> tuple[int, int] | None:
    """All pairs share the examples, so the closest pair decides how many are needed."""
    if settings.examples is None:
        return None
    chances = 1 / (1 + np.array(_SPREADS_ON_EXAMPLES))
    # The slowest of several pairs of neighbours takes longer than their mean.
    slowest = 1 + 0.3 * math.log(settings.size - 1) if settings.chosen is None else 1
    low, high = (1 + _GUESS_SHARE) * slowest * _proof_costs(chances, 0.5 - settings.tolerance, settings.delta)
    return round(low), round(high)


def forecast(settings: Settings, phi: float) -> float:
    """The mean number of comparisons at a spread of `phi`, usually to within a third."""
    if settings.size == 1 or (settings.method == "confirm" and settings.chosen == settings.size):
        return 0.0
    if settings.method == "consistent":
        return sort_cost(settings.size, settings.chosen)
    phi = float(np.clip(phi, *_SPREAD_LIMITS))
    chances = np.minimum(precedence(phi, np.arange(1, settings.size)), 0.995)
    return _confirming(settings, phi, chances) if settings.method == "confirm" else _racing(settings, phi, chances)


def _proof_costs(chances: FloatArray, null: float, delta: float) -> FloatArray:
    """At each chance of a win: the log-wealth that proves a claim, with its overshoot, over the gain of one answer."""
    rates = chances * np.log(chances / null) + (1 - chances) * np.log((1 - chances) / (1 - null))
    return (0.6 - math.log(delta)) / rates


def _confirming(settings: Settings, phi: float, chances: FloatArray) -> float:
    size, chosen = settings.size, settings.chosen

    # A tolerant claim does not chain, so it brings others with it.
    tolerant = (1.2 if chosen == 1 else 2.5) * _proof_costs(chances, 0.5 - settings.tolerance, settings.delta)
    costs = np.minimum(_proof_costs(chances, 0.5, settings.delta), tolerant)
    if chosen is None:
        total = (size - 1) * costs[0] * (1 + 0.11 * math.log(size))
    else:
        total = 1.1 * (costs[: size - chosen].sum() + 1.5 * costs[1:chosen].sum()) + costs[0] * min(chosen, 2)
    if settings.kl is not None:
        total += choose_gap(size, phi, settings.kl, settings.delta * SPREAD_SHARE)[1]
    return sort_cost(size, chosen) + float(total)


def _racing(settings: Settings, phi: float, chances: FloatArray) -> float:
    size, gaps = settings.size, np.arange(1, settings.size)
    costs = _hoeffding_count(chances - 0.5, log_scale(settings))
    if settings.method == "mpi":
        # The champion is often near its challenger, not at the top.
        return float(costs.sum() + 0.6 * (costs - costs[-1]).sum() * math.log10(size))
    # Quicksort compares two items g places apart with chance 2/(g + 1). Merge sort skips more of the distant ones.
    compared = (size - gaps) * 2 / (gaps + 1) * np.where(gaps > 1, 1 if settings.method == "quick" else 0.85, 1)
    total = float(compared @ costs)
    if settings.kl is not None:
        reach = math.sqrt(2 * settings.kl / Stages.complete(size).variance(math.log(phi))) * phi / (1 + phi) ** 2
        total += float(_hoeffding_count(np.array([reach]), math.log(8) - math.log(settings.delta))[0])
    return total


def _hoeffding_count(radii: FloatArray, log_factor: float) -> FloatArray:
    """The n at which `races.radius` falls to each of `radii`, by fixed-point iteration."""
    counts = np.ones(len(radii))
    for _ in range(6):
        counts = np.maximum((log_factor + 2 * np.log(counts)) / (2 * radii**2), 1)
    return counts
