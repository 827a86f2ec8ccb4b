"""How numbers and dates are written for a teacher."""

import re
from collections.abc import Iterable
from typing import SupportsIndex

import pandas as pd


def percent(share: float) -> str:
    return f"{share:.0%}"


def whole_points(share: float) -> int:
    """The number that `percent` shows, so that differences in a sentence add up as written."""
    return int(percent(share)[:-1])


def signed(share: float) -> str:
    """A difference in whole points, with its sign."""
    return f"{100 * share:+z.0f}".replace("-", "−").replace("+0", "0")


def count(number: SupportsIndex, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def out_of(gained: float, available: float) -> str:
    """Marks as a teacher writes them: "6 of 6", or "7.5 of 10"."""
    return " of ".join(f"{marks:.1f}".removesuffix(".0") for marks in (gained, available))


def day(moment: pd.Timestamp) -> str:
    return f"{moment.day} {moment:%b %Y}"


def listing(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are. Semicolons part "Last, First" names."""
    names = list(names)
    separator = "; " if any("," in name for name in names[:most]) else ", "
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + more


def in_name_order(names: Iterable[str]) -> list[str]:
    """Sorted as a person would, with 9B before 10A."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name.casefold()))


def file_stem(name: str) -> str:
    return "-".join(re.findall(r"\w+", name)) or "class"
