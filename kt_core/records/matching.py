"""Which of a class's students each person in a file is: by id, then email, then name."""

import hashlib
import hmac
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

import pandas as pd

from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.labels import Role, plain
from kt_core.records.tables import Records

Alias = tuple[str, str]
"""A kind (id, email, login or name) and its value."""

SHORTEST_TELLING_ID = 4
"""Shorter ids are often row numbers, which the next class will have too."""
MOST_COMPARISONS = 200_000
LIKENESS = 0.85


@dataclass(frozen=True)
class Erased:
    """All that stays of erased students: salted hashes of what they were known by."""

    salt: bytes = b""
    hashes: frozenset[str] = frozenset()

    def hashes_of(self, aliases: Iterable[Alias]) -> set[str]:
        return {
            hmac.new(self.salt, f"{kind}:{value}".encode(), hashlib.sha256).hexdigest()
            for kind, value in aliases
            if kind != "id" or len(value) >= SHORTEST_TELLING_ID
        }

    def includes(self, aliases: Iterable[Alias]) -> bool:
        return bool(self.hashes) and not self.hashes.isdisjoint(self.hashes_of(aliases))


class Doubt(NamedTuple):
    candidates: list[int]
    likely: int | None
    """The student to suggest, or None to suggest that this is someone new."""


@dataclass
class Matches:
    """Each is keyed by the file's people. Anyone in neither of the last two is new."""

    aliases: dict[int, list[Alias]]
    sure: dict[int, int] = field(default_factory=dict)
    doubts: dict[int, Doubt] = field(default_factory=dict)


def name_key(name: str) -> str:
    """The same for "O'Figment, Renée" as for "renee o'figment"."""
    last, _, first = name.partition(",")
    return plain(f"{first} {last}") or name


def aliases_of(person: dict[str, str], title: str) -> list[Alias]:
    if person["anonymous"]:
        return [("id", f"{title}: {person['student']}")]
    name = person["name"]
    # A lone "S0042" is an id, though the file heads it "Student".
    ids = [person[Role.ID], person[Role.OTHER_ID], name if _is_code(name) else ""]
    logins = [text.casefold() for text in (person[Role.EMAIL], person[Role.USERNAME])]
    aliases = [
        *(("id", text.casefold()) for text in ids),
        *(("email", text) for text in logins if "@" in text),
        *(("login", text.partition("@")[0]) for text in logins),
        ("name", "" if _is_code(name) else name_key(name)),
    ]
    if _is_code(name):
        aliases.append(("code", name.casefold()))
    return [alias for alias in dict.fromkeys(aliases) if alias[1]]


def match_people(records: Records, gradebook: Gradebook, title: str, erased: Erased) -> Matches:
    people = gradebook.people.to_dict("index")
    found = Matches({at: aliases_of(person, title) for at, person in people.items()})
    holders: dict[Alias, list[int]] = defaultdict(list)
    known: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for student, kind, value, source in records.aliases.itertuples(index=False):
        if student not in holders[kind, value]:
            holders[kind, value].append(student)
        known[student][kind].add(value)
        if kind == "id" and source == gradebook.format:
            known[student]["id here"].add(value)
    own = {at: _by_kind(aliases) for at, aliases in found.aliases.items()}

    contested: dict[int, list[int]] = defaultdict(list)
    for at, aliases in found.aliases.items():
        named = {s for name in own[at]["name"] for s in holders["name", name]}
        for kind, value in (alias for alias in aliases if alias[0] != "name"):
            students = holders[kind, value]
            agreeing = [
                s for s in students if kind == "email" or _could_be(own[at], known[s], s, named)
            ]
            if len(agreeing) > 1:
                agreeing = [
                    s for s in agreeing if records.students["student"][s] == people[at]["student"]
                ]
            if len(agreeing) == 1:
                found.sure[at] = agreeing[0]
                break
            contested[at] += students

    taken = set(found.sure.values())
    rest = [at for at in people if at not in found.sure]
    namesakes = Counter(name for at in rest for name in own[at]["name"])
    free = [student for student in records.students.index if student not in taken]
    for at in rest:
        if erased.includes(alias for alias in found.aliases[at] if alias[0] != "name"):
            continue
        name = next(iter(own[at]["name"]), "")
        same = [student for student in holders["name", name] if student not in taken]
        fitting = [student for student in same if not _contradicts(own[at], known[student])]
        if len(same) == len(fitting) == namesakes[name] == 1:
            found.sure[at] = same[0]
        elif same:
            as_before = [
                s for s in fitting if records.students["student"][s] == people[at]["student"]
            ]
            found.doubts[at] = Doubt(same, next(iter(as_before), None))
        elif contested[at]:
            found.doubts[at] = Doubt(list(dict.fromkeys(contested[at])), None)

    # Whoever is left may be someone who is known by a longer name or another spelling.
    taken = set(found.sure.values())
    free = [student for student in free if student not in taken]
    rest = [at for at in rest if at not in found.sure and at not in found.doubts]
    for at in rest if len(rest) * len(free) <= MOST_COMPARISONS else []:
        pairs = [
            (student, name, other)
            for student in free
            if not _contradicts(own[at], known[student]) and not erased.includes(found.aliases[at])
            for name in own[at]["name"]
            for other in known[student]["name"]
        ]
        longer = {student for student, name, other in pairs if _shortens(name, other)}
        alike = {student for student, name, other in pairs if _resembles(name, other)}
        if candidates := sorted(longer | alike):
            found.doubts[at] = Doubt(
                candidates, candidates[0] if longer and len(candidates) == 1 else None
            )
    claims = Counter(doubt.likely for doubt in found.doubts.values())
    found.doubts = {
        at: doubt if claims[doubt.likely] == 1 else Doubt(doubt.candidates, None)
        for at, doubt in found.doubts.items()
    }
    return found


def alias_rows(aliases: dict[int, list[Alias]], student_of: pd.Series, source: str) -> pd.DataFrame:
    rows = [(s, *alias, source) for at, s in student_of.items() for alias in aliases[at]]
    return pd.DataFrame(rows, columns=["person", "kind", "value", "source"]).drop_duplicates()


def _is_code(name: str) -> bool:
    return " " not in name and any(character.isdigit() for character in name)


def _by_kind(aliases: list[Alias]) -> dict[str, set[str]]:
    kinds: dict[str, set[str]] = defaultdict(set)
    for kind, value in aliases:
        kinds[kind].add(value)
    return kinds


def _could_be(
    own: dict[str, set[str]], known: dict[str, set[str]], student: int, named: set[int]
) -> bool:
    """An id can be a row number, or another system's. The names must not speak against it."""
    if named or not own["name"] or not known["name"]:
        return not named or student in named or not known["name"]
    return any(_shortens(a, b) or _resembles(a, b) for a in own["name"] for b in known["name"])


def _contradicts(own: dict[str, set[str]], known: dict[str, set[str]]) -> bool:
    """Another email, or another id from the same system, says that this is someone else."""
    pairs = ((own["email"], known["email"]), (own["id"], known["id here"]))
    return any(mine and theirs and mine.isdisjoint(theirs) for mine, theirs in pairs)


def _shortens(name: str, other: str) -> bool:
    """Is each word of the shorter name a word of the longer, or the initial of one?"""
    short, long = sorted((name.split(), other.split()), key=lambda words: len("".join(words)))
    return not set(short).isdisjoint(long) and set(short) <= {*long, *(word[0] for word in long)}


def _resembles(name: str, other: str) -> bool:
    if [word for word in name.split() if word.isdigit()] != [
        word for word in other.split() if word.isdigit()
    ]:
        return False
    matcher = SequenceMatcher(None, name, other)
    return matcher.quick_ratio() >= LIKENESS and matcher.ratio() >= LIKENESS
