"""What `School` raises, apart from a ValueError for an edit that makes no sense."""


class StoreError(Exception):
    """The store cannot be used, or not as asked. Nothing in it has been changed."""


class AccessDenied(StoreError):
    """The class or course is not this user's, or is gone. The message does not say which."""

    def __init__(
        self, message: str = "This class has been deleted, or is not one of yours."
    ) -> None:
        super().__init__(message)


class StoreUnwritable(StoreError):
    """The disk is full, or the file cannot be opened for saving."""


class StoreBusy(StoreError):
    """Another save took longer than the caller would wait."""
