"""Recognise an erased student without knowing who they were."""

import hashlib
import hmac
from dataclasses import dataclass

from kt_core.records.tables import Alias

SHORTEST_TELLING_ID = 4
"""Shorter ids are often row numbers, which the next class will have too."""


@dataclass(frozen=True)
class Erased:
    """All that stays of erased students: salted hashes of what they were known by."""

    salt: bytes = b""
    hashes: frozenset[str] = frozenset()

    def hashes_of(self, aliases: list[Alias]) -> set[str]:
        return self._hashed(_keys(aliases)) | self._hashed(_names(aliases))

    def includes(self, aliases: list[Alias]) -> bool:
        """Could this person be one of them?"""
        return self._any(_keys(aliases) + _names(aliases))

    def surely(self, aliases: list[Alias]) -> bool:
        """A name could be a classmate's too. An id or an email could not."""
        return self._any(_keys(aliases))

    def exactly(self, aliases: list[Alias]) -> bool:
        """For a student from a backup, who is known by all that the erased one was."""
        return self._any(_keys(aliases) or _names(aliases))

    def _any(self, aliases: list[Alias]) -> bool:
        return bool(self.hashes) and not self.hashes.isdisjoint(self._hashed(aliases))

    def _hashed(self, aliases: list[Alias]) -> set[str]:
        texts = (f"{kind}:{value}".encode() for kind, value in aliases)
        return {hmac.new(self.salt, text, hashlib.sha256).hexdigest() for text in texts}


def _names(aliases: list[Alias]) -> list[Alias]:
    """With and without middle names."""
    names = [value.split() for kind, value in aliases if kind == "name"]
    return [
        ("name", " ".join(form)) for words in names for form in (words, words[:1] + words[1:][-1:])
    ]


def _keys(aliases: list[Alias]) -> list[Alias]:
    shortest = SHORTEST_TELLING_ID if _names(aliases) else 0
    return [
        (k, value) for k, value in aliases if k != "name" and (k != "id" or len(value) >= shortest)
    ]
