"""How an algorithm tells its caller how far it is."""

from collections.abc import Callable
from contextvars import ContextVar

# Called with (done, total). It may raise to stop the work.
Progress = Callable[[int, int], None]
# Told each training step's loss, so that its curve can be drawn as it grows.
loss_listener = ContextVar[Callable[[float], None]]("loss_listener", default=lambda loss: None)


def silent(done: int, total: int) -> None:
    """The progress callback of a caller that is not listening."""
