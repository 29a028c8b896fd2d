"""The flags that name a model: a saved one, a centre and a spread, or a saved one with fields overridden."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from mallows.base.errors import InputError
from mallows.cli.flags.names import listed_names

if TYPE_CHECKING:
    from mallows.estimation.distance_fit import DistanceFit
    from mallows.estimation.fit import Fit
    from mallows.models.distance_mallows import AnyMallows

DistanceFlag = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The model's distance: kendall (default), cayley, hamming, footrule, spearman or ulam."
    ),
]


def refuse_distance_for_lists(distance: str | None) -> None:
    """``--reference`` compares top-k lists, for which only Kendall's distance has a law."""
    if distance not in (None, "kendall"):
        raise InputError("--reference compares partial lists, which needs Kendall's distance. Drop --distance.")


@dataclass(frozen=True)
class CenterFlags:
    """A command that takes a parameter of this type gets these flags."""

    center: Annotated[
        str | None,
        typer.Option(metavar="A,B,C", help='The order, best first. Put a name that holds a comma in "quotes".'),
    ] = None
    center_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="The order from a file, one item on each line.")
    ] = None

    def order(self) -> list[str] | None:
        """The labels that were given, if any."""
        if self.center is not None and self.center_file is not None:
            raise InputError("Both --center and --center-file give the order. Use one of them.")
        return listed_names("--center", self.center, self.center_file)


@dataclass(frozen=True)
class ModelFlags(CenterFlags):
    """A command that takes a parameter of this type gets these flags, and those of `CenterFlags`."""

    model: Annotated[str | None, typer.Option(metavar="FILE", help="A model saved by: mallows fit --save.")] = None
    phi: Annotated[float | None, typer.Option(help="The spread, from 0 (unanimous) to 1 (random).")] = None

    def reference(self, items: int | None = None, distance: str | None = None) -> "AnyMallows | Fit | DistanceFit":
        """The saved fit itself if no flag overrides it, or else a known model.

        `items` is the value of a command's ``--items`` flag, which stands for the centre 1, 2, …. `distance` is that
        of ``--distance``. A spread means nothing under another distance, so it cannot override a saved model's.
        """
        from mallows.base.checks import check_count
        from mallows.inference.reference import as_spread_reference
        from mallows.models.distance_mallows import distance_of, make_model
        from mallows.models.family import distance_named

        center: list[str] | range | None = self.order()
        if items is not None:
            if center is not None:
                raise InputError("Both --items and the centre say what the items are. Use one of them.")
            center = range(1, check_count("--items", items, most=10**7) + 1)
        if self.model is None:
            if center is None or self.phi is None:
                lacking = "--phi" if center is not None else "--center" if self.phi is not None else "a model"
                raise InputError(f"This needs {lacking}. Give --model FILE, or both --center A,B,C and --phi.")
            return make_model(center, self.phi, "kendall" if distance is None else distance)
        from mallows.estimation.fit import Fit
        from mallows.estimation.ratings.results import Ratings
        from mallows.formats.saved_model import load

        saved = load(self.model)
        if isinstance(saved, Ratings):
            raise InputError(f"{self.model} holds ratings, and this needs a model. Save one with mallows fit.")
        # A fit with a design is no reference, but flags may still take its model as known.
        model = saved.model if isinstance(saved, Fit) else as_spread_reference(saved).model
        own = distance_of(model)
        if distance is not None and distance_named(distance) is not own:
            raise InputError(
                f"{self.model} has the {own.title} distance, and its spread means nothing under another. Drop "
                f"--distance, or fit again with --distance {distance}."
            )
        if center is None and self.phi is None:
            return saved
        phi = model.phi if self.phi is None else self.phi
        return make_model(model.center if center is None else center, phi, own.name)

    @property
    def notes(self) -> tuple[str, ...]:
        """What an override of a saved model implies, or else any doubt that its file raises."""
        if self.model is None:
            return ()
        if (self.center, self.center_file, self.phi) == (None, None, None):
            from mallows.formats.saved_model import log_doubts

            return log_doubts(self.model)
        return (f"Flags override {self.model}, so the model is taken as known: no error of fitting is allowed for.",)
