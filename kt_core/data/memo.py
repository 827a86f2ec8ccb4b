"""The one way in which results are kept in memory for use by later calls and other threads."""

import inspect
from annotationlib import Format
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from functools import update_wrapper
from threading import Lock
from typing import Any, cast

_UNSET = object()


def memoized[F: Callable[..., Any]](
    size: int, *, ignoring: Collection[str] = ()
) -> Callable[[F], F]:
    """Makes a function keep the `size` results that were last asked for.

    A method keeps them on its instance, so they go when it does. Threads that ask for one result
    wait for the first to make it, and hold up nobody else.

    Args:
        size: How many results to keep.
        ignoring: The parameters that play no part in the result, such as a progress callback.
            All other arguments must be hashable.

    >>> @memoized(2, ignoring=["say"])
    ... def square(number, say):
    ...     say("working")
    ...     return number * number
    >>> square(3, print), square(3, print)
    working
    (9, 9)
    """

    def decorate(function: F) -> F:
        return cast(F, _Memo(function, size, ignoring))

    return decorate


class memoized_property[T]:
    """A property that is worked out once.

    Unlike with `functools.cached_property`, threads that ask at once wait for the first's answer.
    """

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return cast(T, self)
        name, kept = self._function.__name__, vars(instance)

        def make() -> T:
            if name not in kept:
                kept[name] = self._function(instance)
            return kept[name]

        # From then on the instance's own attribute answers, and there is no lock left to pickle.
        value = kept.setdefault(slot := f"_{name}_slot", _Slot()).filled(make)
        kept.pop(slot, None)
        return value


def forget(*functions: Callable[..., Any], only: Collection[Hashable] | None = None) -> None:
    """Drops what these `memoized` functions have kept: all, or `only` for these first arguments."""
    for function in functions:
        cast(_Memo, function).clear(only)


def resize(size: int, *functions: Callable[..., Any]) -> None:
    """Lets each of these `memoized` functions keep `size` results, if that is more than before."""
    for function in functions:
        cast(_Memo, function).grow(size)


@dataclass
class _Slot:
    lock: Lock = field(default_factory=Lock)
    value: Any = _UNSET

    def filled[T](self, make: Callable[[], T]) -> T:
        if self.value is _UNSET:
            with self.lock:
                if self.value is _UNSET:
                    self.value = make()
        return self.value


class _Memo:
    def __init__(self, function: Callable[..., Any], size: int, ignoring: Collection[str]) -> None:
        update_wrapper(self, function)
        self._function, self._size, self._ignoring = function, size, ignoring
        self._bind = inspect.signature(function, annotation_format=Format.FORWARDREF).bind
        self._slots, self._lock = OrderedDict[tuple, _Slot](), Lock()

    def __get__(self, instance: Any, owner: type | None = None) -> _Memo:
        if instance is None:
            return self
        own = _Memo(self._function.__get__(instance), self._size, self._ignoring)
        return vars(instance).setdefault(self._function.__name__, own)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        given = self._bind(*arguments, **keywords).arguments
        key = tuple(pair for pair in given.items() if pair[0] not in self._ignoring)
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        return slot.filled(lambda: self._function(*arguments, **keywords))

    def grow(self, size: int) -> None:
        self._size = max(self._size, size)

    def clear(self, only: Collection[Hashable] | None) -> None:
        with self._lock:
            for key in [key for key in self._slots if only is None or key[0][1] in only]:
                del self._slots[key]
