"""Who is the same student from one sheet of a workbook to the next."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.arrays import Ints
from kt_core.gradebooks.names import could_be_one, is_code, may_be_serial, name_key
from kt_core.gradebooks.parts import Part
from kt_core.gradebooks.roster import IDENTIFIERS, one_row_each
from kt_core.gradebooks.titles import numbered

CLASS_CODE = r"\b\d\d?[a-z]\w*|\b(?:class|set|period|section|group) \w+"


class Person(NamedTuple):
    ids: list[str]
    """One for each of `IDENTIFIERS`, and last any code such as S042 that stands for a name."""
    name: str
    name_key: str
    """It keeps the number that tells namesakes apart, and cannot be taken for an id."""
    stated_class: str

    @classmethod
    def of(cls, row: dict[str, str]) -> Person:
        coded = is_code(row["name"]) or may_be_serial(row["name"])
        ids = [text.casefold() for text in (*(row[r] for r in IDENTIFIERS), row["name"] * coded)]
        name = "" if coded else row["name"]
        number = "" if any(ids) else row["student"][len(name) :]
        return cls(ids, name, name and f" {name_key(name)}{number}", row["class"])


class Roll:
    """The people on the sheets so far. Those of sheets with the same students share a group."""

    def __init__(self) -> None:
        self.group: list[int] = []
        self._people: list[Person] = []
        self._holders: dict[str, list[int]] = {}
        self._sheets: list[list[Part]] = []
        self._rows: list[pd.DataFrame] = []
        self._numbers: list[int] = []

    def enrol(self, part: Part) -> Ints:
        """The number on the roll of each of the sheet's people."""
        people = list(map(Person.of, part.people.to_dict("records")))
        matches = [self._matches(person, part) for person in people]
        votes = Counter(group for found in matches for group in {self.group[at] for at in found})
        group, overlap = votes.most_common(1)[0] if votes else (-1, 0)
        covered = sum(2 * n > self.group.count(other) for other, n in votes.items() if n > 1)
        mostly_new = 2 * sum(map(bool, matches)) <= len(people)
        if mostly_new and 2 * overlap <= self.group.count(group) and covered < 2:
            group, matches = len(self._sheets), [[] for _ in people]
            self._sheets.append([])
        if covered < 2:
            self._sheets[group].append(part)
        elif not all(matches):
            # It is a whole year's sheet, and nothing shows which class the rest are in.
            group = len(self._sheets)
            self._sheets.append([part])

        numbers: dict[int, None] = {}
        for person, found in zip(people, matches, strict=True):
            found = [at for at in found if at not in numbers]
            found = [at for at in found if self.group[at] == group] or found
            numbers[found[0] if len(found) == 1 else self._add(person, group)] = None
        self._rows.append(part.people)
        self._numbers += numbers
        return np.array(list(numbers))

    def class_names(self) -> list[str]:
        """For each group."""
        names = pd.Series([_class_name(parts) for parts in self._sheets], dtype="str")
        firsts = pd.Series([parts[0].name for parts in self._sheets], dtype="str")
        return numbered(names.mask(names.duplicated(keep=False), firsts)).tolist()

    def people(self, classes: list[str]) -> pd.DataFrame:
        """As in `Part`, by their numbers on the roll."""
        rows = pd.concat(self._rows, ignore_index=True).fillna("")
        people = one_row_each(rows, np.array(self._numbers))
        if len(classes) > 1:
            by_sheet = pd.Series([classes[group] for group in self.group], dtype="str")
            people["class"] = people["class"].mask(people["class"] == "", by_sheet)
        people["student"] = people["student"].groupby(people["class"]).transform(numbered)
        return people

    def _add(self, person: Person, group: int) -> int:
        for key in filter(None, (*person.ids, person.name_key)):
            self._holders.setdefault(key, []).append(len(self._people))
        self._people.append(person)
        self.group.append(group)
        return len(self._people) - 1

    def _matches(self, person: Person, part: Part) -> list[int]:
        """Who on the roll this may be: by an id that the names bear out, or else by name."""
        by_id = [
            at
            for key in person.ids
            for at in self._in_same_class(person, key)
            if self._id_suffices(key, person, part, at)
        ]
        by_name = (
            at
            for at in self._in_same_class(person, person.name_key)
            if not _ids_differ(person, self._people[at])
        )
        return list(dict.fromkeys(by_id or by_name))

    def _in_same_class(self, person: Person, key: str) -> list[int]:
        own = person.stated_class
        holders = self._holders.get(key, [])
        return [at for at in holders if not own or self._people[at].stated_class in ("", own)]

    def _id_suffices(self, key: str, person: Person, part: Part, at: int) -> bool:
        """With no names, 1, 2 and 3 are the same children only on sheets named for work."""
        known, earlier = self._people[at], self._sheets[self.group[at]][0]
        if person.name and known.name:
            return could_be_one(person.name, known.name, key)
        one, other = (re.findall(CLASS_CODE, sheet.name.casefold()) for sheet in (part, earlier))
        if one and other and one != other:
            return False
        return not may_be_serial(key) or (part.is_named_for_work and earlier.is_named_for_work)


def spanning(parts: list[Part]) -> list[bool]:
    """Whether each sheet is a whole year's: its students are those of several classes' sheets."""
    names = (p.people["name"].mask(p.people["name"] == "", p.people["student"]) for p in parts)
    students = [set(map(name_key, own)) for own in names]
    classes = [
        own
        for part, own in zip(parts, students, strict=True)
        if not part.is_named_for_work or re.search(CLASS_CODE, part.name.casefold())
    ]

    def spans(own: set[str]) -> bool:
        inside = [c for c in classes if len(c) < 0.8 * len(own) and 2 * len(c & own) > len(c)]
        return len(own & set().union(*inside)) >= 0.9 * len(own) > 0

    return list(map(spans, students))


def _ids_differ(one: Person, other: Person) -> bool:
    pairs = zip(one.ids, other.ids, strict=True)
    return any(a and b and a != b and not may_be_serial(a) for a, b in pairs)


def _class_name(parts: list[Part]) -> str:
    """What "9A Autumn" and "9A Spring" have in common."""
    first, *rest = (part.name.split() for part in parts)
    common = " ".join(word for word in first if all(word in words for words in rest))
    return parts[0].stated_class or common or parts[0].name
