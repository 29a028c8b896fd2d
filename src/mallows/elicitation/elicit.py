"""Rank items by putting pairwise questions to a judge."""

from collections.abc import Iterable
from typing import Any

from mallows.base.types import Label, Seed
from mallows.elicitation.inputs import as_examples, as_start
from mallows.elicitation.judges.running import Judge, Runner
from mallows.elicitation.outcome import Elicitation
from mallows.elicitation.session import Session
from mallows.rankings.labels import as_labels


def elicit(
    items: Iterable[Label],
    judge: Judge,
    goal: str = "order",
    delta: float = 0.05,
    rng: Seed = 0,
    *,
    k: int | None = None,
    kl: float | None = None,
    method: str = "confirm",
    tolerance: float = 0.0,
    budget: int | None = None,
    jobs: int = 1,
    examples: Iterable[Any] | None = None,
    both_orders: bool = False,
    list_size: int | None = None,
    start: Any = None,
) -> Elicitation:
    """Find the best item, the top k, the order or the whole model with few pairwise questions.

    If the answers are independent and their majorities hold no cycle, the chance of certifying anything false is at
    most `delta`. Only the goal "model" assumes that the judge follows a Mallows model. The answers are kept in memory
    only: where they are paid for, use a `Study`.

    Parameters
    ----------
    items : sequence of str or int
        What to rank. The order in which they are given does not matter.
    judge : callable, plain or async
        ``judge(a, b)`` gives True if `a` wins, False if `b` wins, or `TIE`. Which comes first is drawn at random.
    goal : {"order", "best", "top", "model"}
        The answer is then a tuple from best to worst, one item, a frozenset of `k` items, or a `Mallows`.
    delta : float
        The error rate allowed.
    rng : int or numpy.random.Generator
        The same seed and the same answers give the same questions.
    k : int
        For "top": how many items to choose.
    kl : float
        For "model": the largest Kullback–Leibler divergence from the true model to the answer, in nats.
    method : {"confirm", "consistent", "mpi", "mpr", "quick", "kld"}
        "confirm" proposes an answer cheaply and then proves only that. "consistent" is for a judge that would repeat
        itself: it asks each pair at most once and certifies nothing. The rest are the algorithms of Busa-Fekete et
        al., for the best item, the order by merge sort or by quicksort, and the model.
    tolerance : float
        Lets pairs this close to even fall either way. What is certified is then that whenever the answer puts a above
        b, next to it or not, a wins more than ½ − `tolerance` of their comparisons, a tie counting as half a win.
    budget : int, optional
        The most questions to ask. By default a million, or 10,000 for each item if that is more. If it runs out,
        the result holds the best guess, the parts that are certified, and an estimate of the questions still needed.
    jobs : int
        How many questions to put to the judge at once. It does not change which are asked.
    examples : sequence, optional
        A test set. The judge is then called as ``judge(a, b, example)``, never twice alike, and may repeat itself: the
        examples are the independent draws, and the certificate holds for the population that they came from. If they
        run out, the status is "exhausted", and `examples_needed` says about how many to add.
    both_orders : bool
        With `examples`: ask each pair both ways round, and count the mean of the two answers as one.
    list_size : int, optional
        The judge is then called as ``judge(shown)`` on this many items in a random order, and returns them best first.
        Which of two items usually comes first must not depend on what else is shown; nor, with a `tolerance`, whether
        one comes first more than ½ − `tolerance` of the time.
    start : sequence, Rankings, Comparisons, Study or a result with an order, optional
        A guess at the order of all or some of the items. It guides the questions, and never counts as proof. With
        `examples`, the guarantee needs it to come from other examples than those.

    Returns
    -------
    Elicitation
        With `answer`, `certified`, `comparisons`, `remaining`, `places` and more.

    Notes
    -----
    The method "confirm" proposes an answer from a sort and a few more questions, picks pairs from which that answer
    follows, and bets on fresh answers to each. The claim that a beats b with a chance above p₀ = ½ − `tolerance` starts
    with a wealth of 1. Before each answer a stake q in [p₀, 1) is chosen. With the score x = 1 for a win, 0 for a loss
    and ½ for a tie, the wealth is then multiplied by

        x·q/p₀ + (1 − x)·(1 − q)/(1 − p₀).

    If the claim is false, the wealth ever reaches 1/α with chance at most α (Ville's inequality). A claim is proven at
    1/α_j, where j − 1 of the claims opened before it are unproven, and the α_j decrease and add up to `delta`. So true
    claims use up none of `delta`, and the run may be looked at or stopped at any moment. The manual has the proof.

    The methods "mpi", "mpr", "quick" and "kld" repeat each comparison of a sort until Hoeffding's bound decides it.

    References
    ----------
    Busa-Fekete, Hüllermeier and Szörényi (2014), Preference-based rank elicitation using statistical models: the case
    of Mallows, ICML.

    Waudby-Smith and Ramdas (2023), Estimating means of bounded random variables by betting, arXiv:2010.09686.

    Examples
    --------
    A simulated judge stands in for your own ``judge(a, b)``:

    >>> import mallows
    >>> judge = mallows.simulated_judge(mallows.Mallows(["pear", "fig", "plum", "lime"], phi=0.3), rng=1)
    >>> result = mallows.elicit(["fig", "lime", "pear", "plum"], judge)
    >>> result.answer, result.certified
    (('pear', 'fig', 'plum', 'lime'), True)

    A budget that ends before the proof leaves a best guess:

    >>> result = mallows.elicit(["fig", "lime", "pear", "plum"], judge, goal="best", budget=8)
    >>> result.status, result.certified
    ('budget', False)

    On a test set, a judge that always gives the same verdict is fine. Here each item has a score on each example:

    >>> import numpy as np
    >>> scores = dict(zip("abc", np.random.default_rng(0).normal([[1], [0], [0]], size=(3, 300))))
    >>> def judge(a, b, example):
    ...     return scores[a][example] > scores[b][example]
    >>> result = mallows.elicit(["a", "b", "c"], judge, goal="best", examples=range(300))
    >>> result.answer, result.certified
    ('a', True)
    """
    items = as_labels(items)
    session = Session(
        items,
        goal,
        delta,
        rng,
        k=k,
        kl=kl,
        method=method,
        tolerance=tolerance,
        budget=budget,
        examples=None if examples is None else as_examples(examples),
        both_orders=both_orders,
        list_size=list_size,
        start=None if start is None else as_start(start, items),
    )
    Runner(session, judge, jobs=jobs).run()
    return session.result()
