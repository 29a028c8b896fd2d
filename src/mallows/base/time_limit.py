"""The default limit on a search, which can be told from the same number given by a user."""


class DefaultSeconds(float):
    """A limit that nobody chose, and that a hopeless search may therefore cut short."""


TIME_LIMIT = DefaultSeconds(60)


def given_or_default(seconds: float | None) -> float:
    """The limit for a flag, which is None if it was left out."""
    return TIME_LIMIT if seconds is None else seconds
