"""Saved models and fits: one JSON object with a format version."""

import os
from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from mallows.base.checks import check_between, check_choice, check_count
from mallows.base.doubt import Doubt, notes_from
from mallows.base.errors import InputError
from mallows.base.result import plain
from mallows.base.stored import Record, StoredFormat
from mallows.base.types import IntArray
from mallows.estimation.claims import claims_from
from mallows.estimation.consensus import Consensus
from mallows.estimation.design_spread import DesignEvidence
from mallows.estimation.distance_fit import DistanceFit
from mallows.estimation.fit import Fit, FitEvidence, evidence_of, make_fit
from mallows.estimation.optimism import Refits
from mallows.estimation.places import Place
from mallows.estimation.ratings.results import Ratings
from mallows.estimation.spread import estimate_spread
from mallows.estimation.weighting import SampleSize
from mallows.formats.saved_distance_model import DISTANCE_FORMAT, PHI_ROUNDING, distance_record, from_distance_record
from mallows.formats.saved_ratings import RATINGS_FORMAT, ratings_from
from mallows.models.distance_mallows import DistanceMallows
from mallows.models.exact.stages import Stages
from mallows.models.mallows import Mallows
from mallows.rankings.building import MAX_PEOPLE
from mallows.rankings.tally import Tally, Total, top_cuts
from mallows.resampling.shapes import upper_groups

if TYPE_CHECKING:
    from mallows.estimation.pairwise_fit import PairwiseFit


def _with_claims(record: Record) -> Record:
    """Version 2 keeps what a consensus has shown. Version 1 has only ranges, which may have been stretched."""
    fit = record.get("fit")
    if not isinstance(fit, dict):
        return record
    found = fit.get("consensus")
    if "notes" in fit:
        fit["notes"] = [note.replace("% of people put", "% of those who order the pair put") for note in fit["notes"]]
    if found is None:
        return record
    if any(note.startswith("To fit the rest, the order goes against") for note in found["notes"]):
        text = "This fit was saved without its majorities, and its order goes against some. Fit the rankings again."
        for part in (fit, found):
            part |= {"notes": [text, *part["notes"]], "doubts": [Doubt(text, "old_fit", unsettles=True).to_dict()]}
        found["claims"] = {}
        return record
    # An order that follows every settled pair has no circle, and stretches no range.
    places, is_joint = found["places"], found["simultaneous"] and len(found["places"]) > 1
    found["claims"] = {
        "first": places[0]["item"] if is_joint and places[0]["high"] == 1 else None,
        "settled": [row["item"] for row in places if is_joint and row["low"] == row["high"]],
        "contenders": [row["item"] for row in places if row["low"] == 1],
    }
    return record


def _with_design(record: Record) -> Record:
    """Version 3 may hold a fit under a sampling design, whose totals are weighted, or name a model's "log"."""
    return record


def _with_plain_keys(record: Record) -> Record:
    """Up to version 3, the keys of claims that are true or false started with "is_"."""
    fit = record.get("fit")
    if isinstance(fit, dict) and (found := fit.get("consensus")):
        found["claims"] = {key.removeprefix("is_"): value for key, value in found["claims"].items()}
    return record


_FORMAT = StoredFormat(
    "mallows-model",
    "model",
    "Make one with: mallows fit FILE --save model.json",
    upgrades=(_with_claims, _with_design, _with_plain_keys),
    # Another distance, which some packages call a metric, or a spread for each stage, is another model.
    assumed={"distance": "kendall", "metric": "kendall", "phis": None},
)


def save(model: Mallows | DistanceMallows | Fit | DistanceFit | Ratings, path: str | os.PathLike[str]) -> None:
    """Write a model, a fit of rankings with its evidence, or ratings, to a JSON file that `load` reads.

    Parameters
    ----------
    model : Mallows, DistanceMallows, fit, or result of `rate`
        A fit keeps the totals that let a later test allow for its error, but not the rankings themselves.
    path : str or path
        A file that is already there is replaced, whole or not at all.

    Examples
    --------
    >>> import mallows
    >>> mallows.save(mallows.Mallows(["tea", "coffee", "water"], 0.4), "model.json")
    >>> mallows.load("model.json").phi
    0.4
    """
    if isinstance(model, Ratings):
        return RATINGS_FORMAT.write(path, model.to_dict())
    if isinstance(model, DistanceMallows | DistanceFit):
        return DISTANCE_FORMAT.write(path, distance_record(model))
    if isinstance(model, Fit):
        content = {**model.model.to_dict(), "fit": _fit_record(model)}
    elif isinstance(model, Mallows):
        content = model.to_dict()
    else:
        raise InputError(f"Cannot save a {type(model).__name__}. Pass a Mallows model, a fit of rankings or ratings.")
    _FORMAT.write(path, content)


def save_model_of_log(fit: "PairwiseFit", path: str | os.PathLike[str]) -> None:
    """Write the model of a log's fit, which loads as a known one, with a record of where it came from."""
    design = fit.design.description if fit.design else None
    origin = {"judgments": fit.n, "phi_interval": fit.phi_interval, "design": design}
    _FORMAT.write(path, {**fit.model.to_dict(), "log": origin})


def log_doubts(path: str) -> tuple[Doubt, ...]:
    """A doubt if the model in this file is an estimate from a log. A pipe cannot be read again, and gets none."""
    if not os.path.isfile(path):
        return ()
    with _FORMAT.reading(path, DISTANCE_FORMAT, RATINGS_FORMAT) as record:
        if not isinstance(log := record.get("log"), dict) or "judgments" not in log:
            return ()
        low, high = log["phi_interval"]
        design = f" with {log['design']}" if log["design"] else ""
        sentence = (
            f"{path} is taken as known, but was estimated from {log['judgments']:,} pairwise judgments{design}, which "
            f"put phi between {low:.3g} and {high:.3g}. A difference from it may be the error of that estimate. Try "
            "both ends with --phi."
        )
    return (Doubt(sentence, "estimated_model"),)


def load(path: str | os.PathLike[str]) -> Mallows | DistanceMallows | Fit | DistanceFit | Ratings:
    """Read the model, the fit or the ratings in a file written by `save` or by ``--save``.

    Parameters
    ----------
    path : str or path
        The JSON file.

    Returns
    -------
    Mallows, DistanceMallows, fit or ratings
        Whichever was saved. A test against it gives the same result as before it was saved.

    Notes
    -----
    A file is refused with an `InputError` if it is damaged, is of a later version, or holds another kind of model. So
    is a fit whose centre or spread was edited, since tests use its evidence and would ignore the edit.

    Examples
    --------
    >>> import mallows
    >>> data = mallows.read("examples/desserts.csv")  # simulated
    >>> fitted = mallows.fit(data)
    >>> mallows.save(fitted, "fit.json")
    >>> mallows.load("fit.json").phi_interval == fitted.phi_interval
    True
    """
    with _FORMAT.reading(path, DISTANCE_FORMAT, RATINGS_FORMAT) as record:
        if record["format"] == RATINGS_FORMAT.name:
            return ratings_from(record)
        if record["format"] == DISTANCE_FORMAT.name:
            return from_distance_record(record)
        model = Mallows(record["center"], record["phi"])
        return _fit_from(record["fit"], model) if "fit" in record else model


def _total_record(total: Total) -> dict[str, Any]:
    # c is a step function of j, so its steps are stored: [j, c_j − c_(j+1)]. Complete rankings have one.
    steps = -np.diff(total.stages, append=0)
    return {
        "distance": total.distance,
        "stages": [[j + 2, int(steps[j + 2])] for j in np.flatnonzero(steps[2:]).tolist()],
    }


def _total_from(record: dict[str, Any], size: int) -> Total:
    steps = np.zeros(size + 1, np.int64)
    for stage, step in record["stages"]:
        steps[check_count("a stage", stage, 2, size)] = check_count("a step", step, -(2**62), 2**62)
    stages = np.cumsum(steps[::-1])[::-1].copy()
    stages[:2] = 0
    return Total(check_count("distance", record["distance"], 0, Stages(stages).highest), stages)


def _fit_record(fit: Fit) -> dict[str, Any]:
    tally, refits = evidence_of(fit).tally, evidence_of(fit).refits
    record: dict[str, Any] = {
        "rankings": tally.n,
        "phi_interval": fit.phi_interval,
        "method": fit.method,
        "notes": fit.notes,
        "doubts": [doubt.to_dict() for doubt in fit.doubts],
        "whole": _total_record(tally.whole),
        "tops": {k: _total_record(total) for k, total in tally.tops.items()},
        "kept": tally.kept.tolist(),
        "swapped": tally.swapped.tolist(),
    }
    if refits:
        record["refits"] = {"estimator": refits.estimator, "seed": refits.seed, "shapes": _listed(refits.shapes)}
    if fit.consensus:
        record["consensus"] = fit.consensus.to_dict()
    if design := evidence_of(fit).design:
        record["design"] = {
            "size": plain(design.size),
            "parts": design.parts,
            "plain": _total_record(design.plain),
            "shapes": _listed(design.shapes),
        }
    return record


def _listed(shapes: Counter[tuple[int, int]]) -> list[list[int]]:
    return [[*shape, people] for shape, people in sorted(shapes.items())]


def _neighbour_counts(values: list[int], size: int, n: int) -> IntArray:
    counts = np.array(values, np.int64)
    if counts.shape != (size - 1,) or (counts < 0).any() or (counts > n).any():
        raise ValueError("its counts of neighbours do not match its centre")
    return counts


def _shapes_from(record: dict[str, Any], size: int) -> Counter[tuple[int, int]]:
    return Counter(
        {
            (check_count("a length", present, 0, size), check_count("a cut", above, 0, size)): check_count("n", people)
            for present, above, people in record["shapes"]
        }
    )


def _design_from(record: dict[str, Any], size: int) -> DesignEvidence:
    parts, total = check_count("parts", record["parts"]), _total_from(record["plain"], size)
    return DesignEvidence(SampleSize(**record["size"]), parts, total, _shapes_from(record, size))


def _refits_from(record: dict[str, Any], size: int, tally: Tally, design: DesignEvidence | None) -> Refits | None:
    estimator = check_choice("estimator", record["estimator"], ("kemeny", "average"))
    shapes, seed = _shapes_from(record, size), check_count("seed", record["seed"], 0)
    if design:
        return design.refits(size, estimator, seed)
    if shapes.total() != tally.n:
        raise ValueError("its list lengths do not add up to its rankings")
    return Refits(size, shapes, upper_groups(shapes, tally.whole.stages), estimator, seed)


def _consensus_from(record: dict[str, Any]) -> Consensus:
    return Consensus(
        **{
            name: record[name]
            for name in ("cost", "lower_bound", "optimal", "unique", "confidence", "simultaneous", "method")
        },
        order=tuple(record["order"]),
        others=tuple(map(tuple, record["others"])),
        groups=tuple(map(tuple, record["groups"])),
        places=tuple(Place(**place) for place in record["places"]),
        notes=notes_from(record),
        claims=claims_from(record["claims"]),
        design=SampleSize(**record["design"]) if record.get("design") else None,
        _order=np.arange(len(record["order"])),
        _caveats=(),
    )


def _fit_from(record: dict[str, Any], model: Mallows) -> Fit:
    size, n = len(model.center), check_count("rankings", record["rankings"], most=MAX_PEOPLE)
    kept, swapped = (_neighbour_counts(record[name], size, n) for name in ("kept", "swapped"))
    tops = {k: _total_from(record["tops"][str(k)], size) for k in top_cuts(size)}
    tally = Tally(n, _total_from(record["whole"], size), kept, swapped, tops)
    low, high = (check_between("phi_interval", end, 0, 1) for end in record["phi_interval"])
    found = _consensus_from(record["consensus"]) if "consensus" in record else None
    design = _design_from(record["design"], size) if "design" in record else None
    has_refits = found and (design is None or design.plain.stages.any())
    refits = _refits_from(record["refits"], size, tally, design) if has_refits else None
    evidence = FitEvidence(tally, refits, (low, high), design)
    # Tests use the evidence, so an edited spread or centre would be ignored in silence.
    phi = estimate_spread(evidence.stages, tally.whole.distance)
    if abs(phi - model.phi) > PHI_ROUNDING or (found and found.order != model.center):
        raise ValueError(
            'its phi or center was changed after the fit; use --phi or --center, or remove its "fit" entry'
        )
    return make_fit(model, evidence, found, str(record["method"]), notes_from(record))
