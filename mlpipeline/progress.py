"""How an algorithm tells its caller how far it is."""

from collections.abc import Callable

# Called with (done, total). It may raise to stop the work.
Progress = Callable[[int, int], None]


def silent(done: int, total: int) -> None:
    """The progress callback of a caller that is not listening."""
