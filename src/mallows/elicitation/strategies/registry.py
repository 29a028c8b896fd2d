"""Which strategy serves which settings."""

from mallows.elicitation.settings import Settings
from mallows.elicitation.strategies.confirm import Confirm
from mallows.elicitation.strategies.consistent import Consistent
from mallows.elicitation.strategies.in_lists import ConfirmInLists
from mallows.elicitation.strategies.on_examples import ConfirmOnExamples
from mallows.elicitation.strategies.races import HoeffdingRaces
from mallows.elicitation.strategies.strategy import Strategy


def strategy_for(settings: Settings) -> type[Strategy]:
    """Each method of `settings.METHODS` that is not named here is one of `HoeffdingRaces`."""
    if settings.method == "confirm":
        return ConfirmInLists if settings.list_size else Confirm if settings.examples is None else ConfirmOnExamples
    return Consistent if settings.method == "consistent" else HoeffdingRaces
