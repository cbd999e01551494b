"""The errors that every layer must be able to tell apart."""


class UnavailableError(Exception):
    """An outside service cannot answer now. The same call may work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RefusedError(Exception):
    """A request cannot be carried out, and asking again would not help. The message says why."""


class NotVisibleError(RefusedError):
    """The thing does not exist, or the viewer may not know that it does."""


class ForbiddenError(RefusedError):
    """The viewer may see the thing, but may not do this to it."""
