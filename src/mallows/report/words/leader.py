"""What a consensus has shown about first place, in plain words. Each sentence rests on one of its `Claims`."""

from collections.abc import Iterable, Sequence

from mallows.base.doubt import doubts_among
from mallows.base.phrases import counted, listing
from mallows.base.types import Label
from mallows.estimation.claims import Claims, Majority
from mallows.estimation.consensus import Consensus
from mallows.estimation.split import Split

# A longer circle is cut short, and so is a longer list of contenders.
_MOST_LINKS, MOST_NAMED = 6, 5


def is_unsettled(notes: Iterable[str]) -> bool:
    """Whether a doubt among `notes` forbids calling anything settled."""
    return any(doubt.unsettles for doubt in doubts_among(notes))


def spell_confidence(consensus: Consensus) -> str:
    """``95%``."""
    return f"{100 * consensus.confidence:g}%"


def leader_sentences(consensus: Consensus, claims: Claims, noun: str) -> list[str]:
    """Who is first, or why no item can be said to be. `noun` is "ranking" or "judgment"."""
    level = f"With {spell_confidence(consensus)} confidence"
    if claims.first is not None:
        how = "it beats every other item head to head" if noun == "ranking" else "it is better than every other item"
        sentences = [f"{level}, {claims.first!r} is first: {how}."]
    elif claims.leaderless:
        sentences = [f"{level}, no item is first: each one loses to another."]
    else:
        sentences = _open_lead(consensus, claims, noun)
    if claims.cycle:
        sentences.append(_cycle(claims))
    if claims.split and claims.n and not claims.cycle_shown:
        sentences.append(_split(claims.split, claims.n, consensus.order[0], claims.first is None))
    return sentences


def _open_lead(consensus: Consensus, claims: Claims, noun: str) -> list[str]:
    sentences = [_contenders(claims.contenders, len(consensus.order))] if claims.contenders else []
    is_explained = claims.cycle or claims.split or not consensus.simultaneous
    if claims.ties and claims.ties[0][0] == consensus.order[0]:
        sentences.append(f"{listing(claims.ties[0])} tie at the top: head to head, they are exactly level.")
    elif claims.contenders and claims.closest and not is_explained and noun == "ranking":
        # Where a few units carry the sample, even a wide margin is left open.
        is_thin = consensus.design and consensus.design.too_few
        verdict = "but that rests on too few people or clusters to call" if is_thin else "which is too close to call"
        sentences.append(f"Head to head, {_score(claims.closest)}, {verdict}.")
    return sentences


def _contenders(contenders: Sequence[Label], size: int) -> str:
    if len(contenders) == 1:
        return f"No item is shown to be first, though only {contenders[0]!r} could be."
    if len(contenders) == size:
        names = "either" if size == 2 else f"any of the {size:,}"
    elif len(contenders) > MOST_NAMED:
        names = f"any of {len(contenders):,} of the {size:,}"
    else:
        names = listing(contenders, last="or")
    return f"No item is shown to be first: it could be {names}."


def _score(pair: Majority) -> str:
    verb = "leads" if pair.won > pair.lost else "trails" if pair.won < pair.lost else "ties"
    return f"{pair.first!r} {verb} {pair.second!r} by {pair.won:,} to {pair.lost:,}"


def _cycle(claims: Claims) -> str:
    links = [f"{link.first!r} beats {link.second!r} by {link.won:,} to {link.lost:,}" for link in claims.cycle]
    if len(links) > _MOST_LINKS:
        links[_MOST_LINKS - 2 : -1] = [f"{len(links) - _MOST_LINKS + 1:,} more wins follow"]
    chain = f"{', '.join(links[:-1])}, and {links[-1]}"
    if claims.cycle_shown:
        return f"Majorities run in a circle: {chain}. No order can follow them all."
    return f"In this sample, though perhaps by chance, majorities run in a circle: {chain}."


def _split(split: Split, n: int, leader: Label, is_open: bool) -> str:
    text = (
        f"Opinion is divided: of the {counted(n, 'ranking')}, {split.first:,} put {split.item!r} first and "
        f"{split.last:,} put it last. That split is real, and more data would not remove it."
    )
    if is_open and split.for_leader < split.first:
        amount = f"{split.for_leader:,}" if split.for_leader else "none"
        text += f" Any order is a compromise: {amount} of them put {leader!r} first."
    return text
