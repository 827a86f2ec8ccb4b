"""Which class each part of a file belongs in, and which course a new class belongs in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import pandas as pd

from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.classes import NO_CLASS
from kt_core.gradebooks.labels import plain
from kt_core.gradebooks.names import FAMILIAR_FORM
from kt_core.gradebooks.roll import CLASS_CODE
from kt_core.gradebooks.titles import unused_name
from kt_core.school import papers
from kt_core.school.classes import LONGEST_NAME
from kt_core.school.info import NewCourse
from kt_core.school.recognising import incoming_questions
from kt_core.school.rolls import KnownAs, Roll, aliases_in, is_telling
from kt_core.school.row_keys import distinct
from kt_core.school.same_work import same_work
from kt_core.school.tables import Records

Course = int | NewCourse
LEAST_SHARE_KNOWN = 0.4
FEW_STUDENTS = 5
"""Fewer strangers than this, under a class's name, are joiners and not another class."""
MOST_SIMILAR = 200
"""In a file with more people than this, only ids and exact names are looked for."""


class Place(NamedTuple):
    """A class that takes uploads."""

    course: Course
    class_id: int


def parts_of(gradebook: Gradebook) -> dict[str, list[int]]:
    """The people of each class that a file names, or of "" if it names none."""
    marks = gradebook.marks
    if "class" not in marks:
        return {"": marks["person"].unique().tolist()}
    codes, names = marks["class"].factorize()
    parts: dict[str, list[int]] = {name: [] for name in names}
    people = list(parts.values())
    for code, person in distinct(marks[["person"]].assign(part=codes), ["part", "person"]):
        people[code].append(person)
    return parts


class Placer:
    """Suggests where a file goes, from whose students and questions it has.

    Args:
        gradebook: The file.
        file_name: Its name, which may hold that of its class.
        courses: Those to look in, the most recently opened first. They need have no marks.
        places: The user's classes that take uploads, by name.
        with_marks: Gives a course with its marks.
        spread: Whether a file that does not say who is in which class may go to several.
    """

    def __init__(
        self,
        gradebook: Gradebook,
        file_name: str,
        courses: Mapping[Course, Records],
        places: Mapping[str, Place],
        with_marks: Callable[[Course], Records],
        *,
        spread: bool = True,
    ) -> None:
        self._stem, self._courses, self._with_marks = PurePath(file_name).stem, courses, with_marks
        self._places = {name: place for name, place in places.items() if place.course in courses}
        self._aliases = aliases_in(gradebook)
        self._own = {at: KnownAs.of(aliases) for at, aliases in self._aliases.items()}
        self._rolls = {course: Roll(own, gradebook.format) for course, own in courses.items()}
        self._known: dict[str, dict[int, float]] = defaultdict(dict)
        """By class: the people who are or were in it, with 0.5 for a name that is only similar."""
        self._present: dict[int, list[str]] = defaultdict(list)
        """By person: the classes that they are in now."""
        for course in courses:
            self._look_in(course)
        self.gradebook = self._spread(gradebook) if spread else gradebook
        """The file. If it is for several classes and does not say who is in which, it now does."""

    def classes(self, taken: Collection[str]) -> dict[str, str]:
        """The class for each of the `parts_of` the gradebook. A new one gets no `taken` name."""
        parts = parts_of(self.gradebook)
        found = {p: name for p, own in parts.items() if (name := self._by_name(p, own, len(parts)))}
        named = set(found.values())
        for part, people in parts.items():
            if part not in found and (name := self._by_students(part, people, named)):
                found[part] = name
        if len(parts) == 1 and not found and (name := self._by_marks()):
            found = dict.fromkeys(parts, name)
        taken = [*taken, *self._places]
        for part in (part for part in parts if part not in found):
            found[part] = self._for_unplaced(part, found) or self.new_name(part, taken)
            taken.append(found[part])
        return {part: found[part] for part in parts}

    def new_name(self, part: str, taken: Collection[str]) -> str:
        """For a new class: what the file calls it, its sheet's name if that is a class's, or the
        file's."""
        sheets = [s for s in self.gradebook.sheets if re.fullmatch(CLASS_CODE, s.casefold())]
        name = part or (sheets[0] if len(sheets) == 1 else self._stem)
        return unused_name(" ".join(name.split())[: LONGEST_NAME - 5].strip() or "My class", taken)

    def course(self, classes: Collection[str]) -> Course | None:
        """For new classes: that of the file's other `classes`, its students or its questions."""
        if placed := Counter(self._places[name].course for name in classes if name in self._places):
            return placed.most_common(1)[0][0]
        known = {course: self._share_in(course, self._own) for course in self._courses}
        if max(known.values(), default=0) > 0.5:
            return max(known, key=known.__getitem__)
        shared = {course: self._shared_questions(course) for course in self._courses}
        return max(shared, key=shared.__getitem__) if any(shared.values()) else None

    def _look_in(self, course: Course) -> None:
        roll, classes = self._rolls[course], defaultdict(list)
        for name, place in self._places.items():
            for student in roll.members[place.class_id] if place.course == course else ():
                classes[student].append((name, student in roll.present[place.class_id]))
        for at, own in self._own.items():
            students, weight = roll.by_telling_id(self._aliases[at]), 1.0
            students = students or roll.holders("name", filter(is_telling, own.names))
            if not students and len(self._own) <= MOST_SIMILAR:
                words = [w for name in filter(is_telling, own.names) for w in name.split()]
                students, weight = roll.holders("word", words), 0.5
                students = [
                    s for s in students if own.likeness(roll.identities[s]) >= FAMILIAR_FORM
                ]
            for name, is_present in (pair for student in students for pair in classes[student]):
                self._known[name][at] = weight
                self._present[at] += [name] * is_present

    def _share(self, name: str, people: Collection[int]) -> float:
        return sum(self._known[name].get(at, 0) for at in people) / len(people)

    def _share_in(self, course: Course, people: Collection[int]) -> float:
        names = [name for name, place in self._places.items() if place.course == course]
        return sum(any(at in self._known[name] for name in names) for at in people) / len(people)

    def _is_named(self, at: int) -> bool:
        return bool(self._own[at].emails) or any(map(is_telling, self._own[at].names))

    def _roll_of(self, name: str) -> set[int]:
        course, class_id = self._places[name]
        return self._rolls[course].present[class_id]

    def _spread(self, gradebook: Gradebook) -> Gradebook:
        """Finds each person's class, in a quiz for a whole year or on a row with no class."""
        parts = parts_of(gradebook)
        if len(parts) > 1:
            people = parts.get(NO_CLASS, [])
        else:
            ((part, people),) = parts.items()
            people = [] if part.casefold() in map(str.casefold, self._places) else people
        if not people or not self._courses:
            return gradebook
        course = max(self._courses, key=lambda course: self._share_in(course, people))
        options = {
            at: [name for name in self._present[at] if self._places[name].course == course]
            for at in people
        }
        sizes = Counter(name for own in options.values() for name in set(own))
        homes = {at: max(own, key=sizes.__getitem__) for at, own in options.items() if own}
        most = max(Counter(homes.values()).values(), default=0)
        others = len(homes) - most
        several = others >= max(len(homes) / 5, min(3, most), 1) and 2 * len(homes) >= len(people)
        if not (several or (len(parts) > 1 and homes)):
            return gradebook
        marks = gradebook.marks
        given = marks["class"] if len(parts) > 1 else pd.Series(NO_CLASS, marks.index)
        names = given.mask(given == NO_CLASS, marks["person"].map(homes)).fillna(NO_CLASS)
        marks = marks.assign(**{"class": names.astype("str")})
        return replace(
            gradebook, marks=marks, unmarked=gradebook.unmarked if len(parts) > 1 else None
        )

    def _by_name(self, part: str, people: list[int], parts: int) -> str | None:
        """The class that the file names, unless it is plain that these are other children."""
        named = [at for at in people if self._is_named(at)]
        for name, place in sorted(self._places.items(), key=lambda pair: pair[0] != part):
            if name.casefold() == part.casefold() != NO_CLASS.casefold():
                strangers = (
                    len(named) >= FEW_STUDENTS and self._share_in(place.course, named) < 0.25
                )
                if not strangers or not self._roll_of(name):
                    return name
        if parts > 1 or any(
            self._share(name, people) >= LEAST_SHARE_KNOWN for name in self._places
        ):
            return None
        # Students cannot show which of a new year's empty classes it is, and nor can 1, 2 and 3.
        hinted = [
            name
            for name in self._hinted()
            if not self._roll_of(name)
            or (not part and not named and re.search(CLASS_CODE, name.casefold()))
        ]
        return max(hinted, key=len, default=None)

    def _hinted(self) -> list[str]:
        """The classes whose names stand in that of the file, its sheet or its title."""
        texts = (self._stem, *self.gradebook.sheets, self.gradebook.title, *self.gradebook.classes)
        words = f" {' / '.join(map(plain, texts))} "
        return [name for name in self._places if plain(name) and f" {plain(name)} " in words]

    def _by_students(self, part: str, people: list[int], taken: Collection[str]) -> str | None:
        """Systems have their own names for one class. Ids alone do not show that two are one."""
        if part and not any(map(self._is_named, people)):
            return None
        shares = {name: self._share(name, people) for name in self._places if name not in taken}
        fitting = [
            name
            for name, share in shares.items()
            if (share > 0.5 if part else share >= LEAST_SHARE_KNOWN)
            or (not part and share * len(people) >= max(3, 0.75 * len(self._roll_of(name))))
        ]
        if len(fitting) < 2:
            return next(iter(fitting), None)
        # The same children may be taught two subjects.
        close = [name for name in fitting if shares[name] >= 0.9 * max(shares.values())]
        return max(
            close or fitting, key=lambda name: (name in self._hinted(), self._familiarity(name))
        )

    def _familiarity(self, name: str) -> int:
        """How many of the file's titles and concepts the class's course has."""
        saved, given = self._courses[self._places[name].course].questions, self.gradebook.questions
        return sum(len({*saved[c], ""} & {*given[c], ""}) for c in ("assessment", "concepts"))

    def _by_marks(self) -> str | None:
        """Ids such as 1, 2, 3 are a class's own if the file repeats the marks that they have."""
        book = self.gradebook
        if any(map(self._is_named, self._own)):
            return None
        answers = book.marks.join(book.people["student"], on="person")
        answers = answers.join(book.questions["label"], on="question")
        cell = ["student", "label"]
        answers = answers.dropna(subset="score").drop_duplicates(cell)[[*cell, "score"]]
        for name, (course, class_id) in self._places.items():
            if self._courses[course].questions["label"].isin(answers["label"]).any():
                records = self._with_marks(course)
                saved = records.marks[records.marks["class_id"] == class_id]
                saved = saved.join(records.students["student"], on="person")
                saved = saved.join(records.questions["label"], on="question").drop_duplicates(cell)
                both = answers.merge(saved[[*cell, "imported"]])
                same = both["score"].round(4) == both["imported"].round(4)
                varied = len(both) - max(both["score"].value_counts(), default=0)
                if same.mean() >= 0.95 and (varied >= 3 or len(both) == len(answers) == len(saved)):
                    return name
        return None

    def _for_unplaced(self, part: str, found: Mapping[str, str]) -> str | None:
        """Each course has one class for the students whom no file has placed."""
        if (part or self._stem) != NO_CLASS:
            return None
        courses = {self._places[name].course for name in found.values() if name in self._places}
        own = (n for n, place in self._places.items() if place.course in courses or not found)
        return next((name for name in own if name.startswith(NO_CLASS)), None)

    def _shared_questions(self, course: Course) -> int:
        """How many of the file's questions are on common papers of their title, or are worded."""
        records, book = self._courses[course], self.gradebook
        saved, given = (own.questions["label"].str.casefold() for own in (records, book))
        if not saved.isin(given).any():
            return 0
        title = re.sub(rf"(?i){CLASS_CODE}", "", book.title).strip(" -_") or book.title
        questions = incoming_questions(records, book, title)
        strangers = replace(book, marks=book.marks.assign(class_id=0))
        found = same_work(records, strangers, questions, title).work
        theirs, shared = papers.papers_in(questions), 0
        for name, work in found.items():
            bare = re.sub(rf"(?i){CLASS_CODE}", "", work.likely or "").strip(" -_")
            if work.likely and (
                name != title or theirs[name].is_worded or plain(bare) == plain(title)
            ):
                shared += len(theirs[name].points)
        # Among many papers whose titles are all that they share, one may look alike by chance.
        shared *= 2 * shared >= sum(len(theirs[name].points) for name in found)
        items = questions["label"][questions["paper"] == ""]
        logged = items.isin(records.questions["label"]) & ~items.str.fullmatch(papers.NUMBERED)
        return shared + (int(logged.sum()) if logged.mean() > 0.5 else 0)
