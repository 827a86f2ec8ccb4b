"""Which of a course's students each person in a file is: by id, then email, then name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.names import FAMILIAR_FORM, SAME_NAME, SAME_SURNAME
from kt_core.school.erasure import Erased
from kt_core.school.rolls import KnownAs, Roll, aliases_in, is_telling
from kt_core.school.row_keys import distinct
from kt_core.school.tables import Alias, Records

MOST_COMPARISONS = 2_500
"""With more pairs of unmatched names than this, only those that share a word are compared."""


class Doubt(NamedTuple):
    candidates: list[int]
    """The likeliest first."""
    likely: int | None
    """The student to suggest, or None to suggest that this is someone new."""


@dataclass
class Matches:
    """Each is keyed by the file's people."""

    aliases: dict[int, list[Alias]]
    sure: dict[int, int] = field(default_factory=dict)
    doubts: dict[int, Doubt] = field(default_factory=dict)
    """Those who may well be a saved student. Anyone who is neither sure nor in doubt seems new."""
    offers: dict[int, list[int]] = field(default_factory=dict)
    """For each name that is new to a class with students: everyone whom the teacher could say it
    is, the likeliest first. That is any candidate, and any classmate who is left unmatched."""


def match_people(records: Records, gradebook: Gradebook, erased: Erased) -> Matches:
    """Finds the file's people among the students. Its marks have the records' `class_id`."""
    matcher = _Matcher(records, gradebook, erased)
    steps = (
        matcher.by_id_in_class,
        matcher.by_id_in_course,
        matcher.by_name_in_class,
        matcher.by_name_in_course,
        matcher.by_similar_name,
    )
    for step in steps:
        for class_id in matcher.listed:
            step(class_id)
    return matcher.finished()


class _Matcher:
    """Each step settles what it can of one class's people, and leaves the rest to the next."""

    def __init__(self, records: Records, gradebook: Gradebook, erased: Erased) -> None:
        self.records, self.gradebook, self.erased = records, gradebook, erased
        self.roll = Roll(records, gradebook.format)
        self.found = Matches(aliases_in(gradebook))
        self.own = {at: KnownAs.of(aliases) for at, aliases in self.found.aliases.items()}
        self.listed: dict[int, list[int]] = defaultdict(list)
        """The file's people, by class."""
        for at, class_id in sorted(distinct(gradebook.marks, ["person", "class_id"])):
            self.listed[class_id].append(at)
        self.contested: dict[int, list[int]] = defaultdict(list)
        """The students who have a person's id, though their names do not bear that out."""

    def by_id_in_class(self, class_id: int) -> None:
        names = {name for at in self.listed[class_id] for name in self.own[at].names}
        members = self.roll.members[class_id]
        for at in (at for at in self.listed[class_id] if at not in self.found.sure):
            for kind, value in (alias for alias in self.found.aliases[at] if alias[0] != "name"):
                holders = [s for s in self.roll.holders(kind, [value]) if s in members]
                agreeing = [
                    student
                    for student in holders
                    if kind == "email"
                    or (self.roll.exported and value in self.roll.identities[student].ids)
                    or self._bears_out(at, student, names, members)
                ]
                if len(agreeing) > 1:
                    agreeing = [student for student in agreeing if self._same_key(at, student)]
                if len(agreeing) == 1:
                    self.found.sure[at] = agreeing[0]
                    break
                if is_telling(value) or not self.own[at].names:
                    self.contested[at] += holders

    def by_id_in_course(self, class_id: int) -> None:
        """A student of another class, who may have moved."""
        taken, found = self._taken(), {}
        for at in self._unsettled(class_id):
            holders = set(self.roll.by_telling_id(self.found.aliases[at]))
            if len(holders := holders - taken - self.roll.members[class_id]) == 1:
                found[at] = holders.pop()
        nameless = {
            at
            for at, student in found.items()
            if not (self.own[at].names and self.roll.identities[student].names)
            and not self.own[at].emails
        }
        # Where most of a class's bare ids recur in another, each class numbers its own students.
        renumbered = len(nameless) > 1 and 2 * len(nameless) > len(self.listed[class_id])
        self.found.sure |= {at: s for at, s in found.items() if not (renumbered and at in nameless)}

    def by_name_in_class(self, class_id: int) -> None:
        """Someone who has moved may still have a row on their old class's sheet as well."""
        taken = {self.found.sure.get(at) for at in self.listed[class_id]}
        free, people = self.roll.members[class_id] - taken, self._unsettled(class_id)
        namesakes = Counter(name for at in people for name in self.own[at].names)
        for at in people if free else []:
            own = self.own[at]
            same = [s for s in self.roll.holders("name", own.names) if s in free]
            fitting = [s for s in same if not own.contradicts(self.roll.identities[s])]
            # A spreadsheet drops the zeros at the start of an id.
            padded = self.roll.holders("number", (text.lstrip("0") for text in own.ids))
            padded = [s for s in padded if s in free and self._bears_out(at, s, namesakes, free)]
            if len(same) == len(fitting) == 1 == sum(namesakes[name] for name in own.names):
                self.found.sure[at] = same[0]
            elif len(padded) == 1:
                self.found.doubts[at] = Doubt(padded, padded[0])
            elif same:
                self.found.doubts[at] = Doubt(same, self._likeliest_namesake(at, fitting))
            elif others := [student for student in self.contested[at] if student in free]:
                self.found.doubts[at] = Doubt(list(dict.fromkeys(others)), None)

    def by_name_in_course(self, class_id: int) -> None:
        """A full name in another class is a namesake or a move, and only the teacher can say."""
        others = set().union(*(self.roll.members[other] for other in self.roll.classes))
        others -= self._taken() | self.roll.members[class_id]
        for at in self._unsettled(class_id) if others else []:
            names = [name for name in self.own[at].names if " " in name and is_telling(name)]
            same = [
                student
                for student in self.roll.holders("name", names)
                if student in others and not self.own[at].contradicts(self.roll.identities[student])
            ]
            self.found.offers[at] = same
            if gone := [student for student in same if self._is_gone_from_class(student)]:
                self.found.doubts[at] = Doubt(same, gone[0] if len(gone) == 1 else None)
            elif self.roll.members[class_id] and any(self._may_have_moved(at, s) for s in same):
                self.found.doubts[at] = Doubt(same, None)

    def by_similar_name(self, class_id: int) -> None:
        """Ranks the unmatched classmates for each name that is left."""
        if not (members := self.roll.members[class_id]):
            return
        taken = self._taken()
        free = sorted(members - taken)
        people = [at for at in self.listed[class_id] if at not in self.found.sure]
        few, unsettled, close = len(people) * len(free) <= MOST_COMPARISONS, {}, {}
        for at in people:
            words = (word for name in self.own[at].names for word in name.split())
            compared = free if few else set(self.roll.holders("word", words)) & (members - taken)
            likeness = {s: self.own[at].likeness(self.roll.identities[s]) for s in compared}
            ranked = sorted(likeness, key=likeness.__getitem__, reverse=True)
            self.found.offers[at] = [*self.found.offers.get(at, []), *ranked]
            unsettled[at] = {s: likeness[s] for s in ranked if likeness[s] >= SAME_SURNAME}
        for at in self._unsettled(class_id):
            if not self.erased.includes(self.found.aliases[at]):
                contradicts, identities = self.own[at].contradicts, self.roll.identities
                close[at] = {
                    s: x for s, x in unsettled[at].items() if not contradicts(identities[s])
                }
        # In a list of the whole class, a familiar form of a missing name is most likely that child.
        present = self.roll.present[class_id]
        sure = len(present & taken)
        familiar = sum(max(own.values(), default=0) >= FAMILIAR_FORM for own in close.values())
        least = FAMILIAR_FORM if sure > 2 and 2 * (sure + familiar) > len(present) else SAME_NAME
        likely = _by_elimination(
            {at: {s for s, x in close[at].items() if x >= least} for at in close}
        )
        self.found.doubts |= {at: Doubt(list(c), likely.get(at)) for at, c in close.items() if c}

    def finished(self) -> Matches:
        """No student is suggested for two people, and the suggestion heads each offer."""
        found = self.found
        claims = Counter([*(doubt.likely for doubt in found.doubts.values()), *self._taken()])
        for at, (candidates, likely) in found.doubts.items():
            found.doubts[at] = Doubt(candidates, likely if claims[likely] == 1 else None)
            first = [likely] if likely else []
            found.offers[at] = list(dict.fromkeys([*first, *candidates, *found.offers.get(at, [])]))
        established = {at for c, ats in self.listed.items() if self.roll.members[c] for at in ats}
        found.offers = {
            at: offered
            for at, offered in sorted(found.offers.items())
            if at not in found.sure and (offered or at in established)
        }
        return found

    def _taken(self) -> set[int]:
        return set(self.found.sure.values())

    def _unsettled(self, class_id: int) -> list[int]:
        return [
            at
            for at in self.listed[class_id]
            if at not in self.found.sure
            and at not in self.found.doubts
            and not self.erased.surely(self.found.aliases[at])
        ]

    def _bears_out(self, at: int, student: int, names: Collection[str], members: set[int]) -> bool:
        """An id can be a row number. So neither name may be that of someone else in the class."""
        own, known = self.own[at], self.roll.identities[student]
        if own.names and known.names and own.names.isdisjoint(known.names):
            if any(name in names for name in known.names):
                return False
            if not members.isdisjoint(self.roll.holders("name", own.names)):
                return False
        return own.allows(known)

    def _same_key(self, at: int, student: int) -> bool:
        return self.records.students["student"][student] == self.gradebook.people["student"][at]

    def _is_gone_from_class(self, student: int) -> bool:
        """Have they left, or does the file list their class without them?"""
        if (blank := self.gradebook.unmarked) and self.roll.identities[student].names & blank:
            return False
        return all(class_id in self.listed for class_id in self.roll.classes_of(student))

    def _may_have_moved(self, at: int, student: int) -> bool:
        """Not if both were sitting work in their own classes over the same days."""
        saved, new = (
            marks["time"][marks["person"] == who]
            for marks, who in ((self.records.marks, student), (self.gradebook.marks, at))
        )
        return not (saved.min() <= new.max() and new.min() <= saved.max())

    def _likeliest_namesake(self, at: int, namesakes: list[int]) -> int | None:
        """The one whose saved marks are this person's; failing that, the one in the same place."""

        def marks_of(source: Records | Gradebook, who: int) -> set[tuple[str, float]]:
            marks = source.marks[source.marks["person"] == who].dropna(subset="score")
            labels = marks["question"].map(source.questions["label"])
            return set(zip(labels, marks["score"].round(4), strict=True))

        own = marks_of(self.gradebook, at)
        likeness = {
            student: (
                len(own & (saved := marks_of(self.records, student))) > 0.75 * len(saved),
                self._same_key(at, student),
            )
            for student in namesakes
        }
        best = max(likeness.values(), default=(False, False))
        return next(s for s in likeness if likeness[s] == best) if any(best) else None


def _by_elimination(candidates: dict[int, set[int]]) -> dict[int, int]:
    """Once Tina can only be Christina, Chris can only be Christopher."""
    settled: dict[int, int] = {}
    while True:
        left = {
            at: own - {*settled.values()} for at, own in candidates.items() if at not in settled
        }
        only = {at: min(own) for at, own in left.items() if len(own) == 1}
        claims = Counter(only.values())
        if not (found := {at: student for at, student in only.items() if claims[student] == 1}):
            return settled
        settled |= found


def alias_rows(
    aliases: dict[int, list[Alias]],
    student_of: pd.Series,
    source: str,
    known: Container[tuple] = (),
) -> pd.DataFrame:
    """The rows of `Records.aliases` that a file gives, other than those `known` already.

    `aliases` and `student_of` are by the file's people.
    """
    rows = ((s, *alias, source) for at, s in student_of.items() for alias in aliases[at])
    new = [row for row in dict.fromkeys(rows) if row not in known]
    return pd.DataFrame(new, columns=["person", "kind", "value", "source"])
