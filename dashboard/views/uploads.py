"""What a browser tab keeps of an uploaded file, so that a click repeats no work."""

from collections.abc import Callable, Hashable
from weakref import WeakSet

from kt_core.data.memo import forget, memoized
from kt_core.gradebooks import GradebookError


class UploadCache:
    """One tab's readings and previews of one file. It goes when the tab or the file does."""

    def __init__(self) -> None:
        _EVERY.add(self)

    def read[T](self, key: Hashable, work: Callable[[], T]) -> T:
        """What `work` gave when `key` was last asked for. Its GradebookError is kept too."""
        if isinstance(result := self._read(key, work), GradebookError):
            raise result
        return result

    @memoized(8, ignoring=["work"])
    def preview[T](self, key: Hashable, work: Callable[[], T]) -> T:
        """Likewise, for what rests on saved records."""
        return work()

    @memoized(12, ignoring=["work"])
    def _read[T](self, key: Hashable, work: Callable[[], T]) -> T | GradebookError:
        try:
            return work()
        except GradebookError as error:
            return error


_EVERY = WeakSet[UploadCache]()


def clear() -> None:
    """Empties those of every tab, since they may hold a student who has been erased."""
    for cache in list(_EVERY):
        forget(cache.preview, cache._read)
