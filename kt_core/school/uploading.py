"""One upload: files that are placed in classes, previewed, and saved as one change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import pandas as pd

from kt_core.data.memo import memoized, memoized_property
from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.titles import numbered
from kt_core.school.classes import with_class, without_class
from kt_core.school.edits import undated
from kt_core.school.erasure import Erased
from kt_core.school.importing import Choices, Import, import_gradebook
from kt_core.school.info import ClassInfo, NewCourse
from kt_core.school.joining import with_ids
from kt_core.school.placing import Course, Place, Placer, parts_of
from kt_core.school.rolls import aliases_in, is_telling
from kt_core.school.school import Edit, School
from kt_core.school.tables import SCHEMA, Records


class Outdated(ValueError):
    """A course has changed since it was read, so the upload has to be worked out again."""


class Saved:
    """A user's real courses, each read once and only when it is needed. With no school, none."""

    def __init__(self, school: School | None = None) -> None:
        self._school = school
        self.classes: list[ClassInfo] = school.classes() if school else []
        self.erased = school.erased() if school else Erased()
        self.courses = list(dict.fromkeys(one.course for one in self.classes if not one.simulated))

    @memoized(1000)
    def records(self, course: int, marks: bool) -> Records:
        assert self._school
        return self._school.course_records(course, marks=marks)

    def likely_courses(self, gradebook: Gradebook) -> set[int]:
        """Those that have a class of the file's, or a fair part of its names and ids."""
        if not self._school or len(self.courses) < 2:
            return set(self.courses)
        aliases = aliases_in(gradebook).values()
        hits = self._school.count_known({v for own in aliases for _, v in own if is_telling(v)})
        names = set(map(str.casefold, parts_of(gradebook)))
        named = {one.course for one in self.classes if one.name.casefold() in names}
        least = max(hits.values(), default=0) / 20
        return named | {course for course, number in hits.items() if number > least}


@dataclass(frozen=True)
class Destination:
    """Where the teacher says that a file goes. Whatever is left out takes the suggestion."""

    classes: Mapping[str, str | None] = field(default_factory=dict)
    """For each class in the file, or for "" if it names none: the name of a saved class or of a
    new one, or None to leave it out."""
    course: Course | None = None
    """For the new classes."""


class Placement(NamedTuple):
    gradebook: Gradebook
    """With each student's class, if it is for several and did not say."""
    suggested: dict[str, str]
    """The name of a class for each of the file's."""
    new_names: dict[str, str]
    """What to call each of the file's classes if it is saved as a new one."""
    others: list[str]
    """The file's classes that colleagues teach, which are left out unless the teacher says."""
    classes: dict[str, str]
    """As `suggested`, after the teacher's answers and without those that are left out."""
    new: list[str]
    """Those of the `classes` that do not exist yet."""
    suggested_course: Course
    course: Course
    """For the `new` classes."""


@dataclass(frozen=True)
class Upload:
    """The user's courses as some files would leave them. Nothing is saved until `save`.

    >>> from kt_core import read_gradebook
    >>> file = read_gradebook(b"Name,Class,Quiz /5\\nAda Quill,9A,4\\nBram Voss,9B,2")
    >>> placement = Upload().place(file, "quiz.csv")
    >>> upload, imports = Upload().add(placement)
    >>> placement.new, [result.added for result in imports.values()]
    (['9A', '9B'], [2])
    """

    saved: Saved = field(default_factory=Saved)
    changed: Mapping[Course, Records] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    """The names of those that the files went to, in order."""

    def courses(self, among: Collection[Course] | None = None) -> dict[Course, Records]:
        """These courses, or all. Those that are unchanged have no marks here."""
        saved = (
            c for c in self.saved.courses if c not in self.changed and (among is None or c in among)
        )
        changed = {c: records for c, records in self.changed.items() if among is None or c in among}
        return changed | {course: self.saved.records(course, False) for course in saved}

    @memoized_property
    def places(self) -> dict[str, Place]:
        """The classes that take uploads, by name.

        On a server a user can be given two of one name, and then the later gets a number.
        """
        found = [
            (name, Place(course, class_id))
            for course, records in self.changed.items()
            for class_id, name, archived in records.classes[["name", "archived"]].itertuples()
            if class_id in records.opened and not archived
        ]
        found += [
            (one.name, Place(one.course, one.id))
            for one in self.saved.classes
            if not (one.archived or one.simulated or one.course in self.changed)
        ]
        by_age = sorted(range(len(found)), key=lambda at: found[at][1].class_id)
        names = numbered(pd.Series([found[at][0] for at in by_age], by_age, "str")).to_dict()
        return {names[at]: place for at, (_, place) in enumerate(found)}

    @property
    def reserved(self) -> list[str]:
        """The names of simulated classes, which no real marks may join."""
        return [one.name for one in self.saved.classes if one.simulated and not one.archived]

    def records(self, course: Course) -> Records:
        """A course, with its marks."""
        return self.changed[course] if course in self.changed else self._as_saved(course)

    def place(
        self,
        gradebook: Gradebook,
        file_name: str,
        destination: Destination | None = None,
        among: Collection[Course] | None = None,
    ) -> Placement:
        """Where a file's classes would go, looking `among` these courses or in all.

        Raises ValueError if a new class has no name, or that of a simulated class.
        """
        destination = destination or Destination()
        # A file that is sent somewhere whole is not shared out among its students' classes.
        is_sent = (
            len(parts := parts_of(gradebook)) == 1 and parts.keys() <= destination.classes.keys()
        )
        taken, likely = [*self.reserved, *self.places], self.saved.likely_courses(gradebook)
        # Reading every course is left until the likely ones turn out not to have these classes.
        for looked_in in [among] if among else [{*likely, *self.changed}, None]:
            courses = self.courses(looked_in)
            placer = Placer(
                gradebook, file_name, courses, self.places, self.records, spread=not is_sent
            )
            suggested = placer.classes(taken)
            if set(suggested.values()) <= self.places.keys() or likely >= set(self.saved.courses):
                break
        spelling = {name.casefold(): name for name in self.places}
        others, classes = self._of_colleagues(suggested), {}
        for part, name in suggested.items():
            chosen = destination.classes.get(part, None if part in others else name)
            if chosen is not None:
                chosen = chosen if chosen in self.places else " ".join(chosen.split())
                if not chosen or chosen.casefold() in map(str.casefold, self.reserved):
                    raise ValueError("Give the class a name that no other class has.")
                same = spelling.setdefault(chosen.casefold(), chosen)
                classes[part] = chosen if chosen in self.places else same
        new = [name for name in dict.fromkeys(classes.values()) if name not in self.places]
        course = placer.course(classes.values()) if new else None
        course = self.new_course() if course is None else course
        return Placement(
            placer.gradebook,
            suggested,
            {part: placer.new_name(part, taken) for part in suggested},
            others,
            classes,
            new,
            course,
            course if destination.course is None else destination.course,
        )

    def new_course(self, name: str = "") -> NewCourse:
        """Stands for a course that no earlier file of the upload has made."""
        return NewCourse(name, number=len(self.changed))

    def homes(self, placement: Placement) -> dict[Course, list[str]]:
        """The names of the classes that a file goes to, by course."""
        homes: dict[Course, list[str]] = {}
        for name in dict.fromkeys(placement.classes.values()):
            course = placement.course if name in placement.new else self.places[name].course
            homes.setdefault(course, []).append(name)
        return homes

    def add(
        self, placement: Placement, choices: Mapping[Course, Choices] | None = None
    ) -> tuple[Self, dict[Course, Import]]:
        """With a file added, and what that does to each course. `choices` are by course too."""
        gradebook, imports, unmade = placement.gradebook, {}, set()
        for course in self.homes(placement):
            records = self.records(course)
            classes = {n: at.class_id for n, at in self.places.items() if at.course == course}
            new = placement.new if course == placement.course else []
            for name in new:
                records = with_class(records, name, _year_of(records))
                classes[name] = records.opened[-1]
            ids = {part: classes[n] for part, n in placement.classes.items() if n in classes}
            own = gradebook
            if len(ids) < len(parts_of(gradebook)):
                own = gradebook.with_marks(gradebook.marks[gradebook.marks["class"].isin(ids)])
            answers = (choices or {}).get(course)
            result = import_gradebook(records, own, answers, self.saved.erased, ids)
            # No class is made for those alone who are left out, as someone erased is.
            enrolled = set(result.records.enrolments["class_id"])
            for name in new if len(result.students) else []:
                if classes[name] not in enrolled:
                    result = replace(result, records=without_class(result.records, classes[name]))
                    unmade.add(name)
            imports[course] = result
        changed = {**self.changed, **{course: one.records for course, one in imports.items()}}
        made = (name for name in placement.classes.values() if name not in unmade)
        names = tuple(dict.fromkeys([*self.classes, *made]))
        return replace(self, changed=changed, classes=names), imports

    def part(self, name: str) -> Records:
        """The records of the class of this name."""
        course, class_id = self.places[name]
        return self.records(course).of_classes([class_id])

    def undated_work(self) -> dict[str, pd.DataFrame]:
        """For each class that gains undated work, all that it has: title, day and position."""
        found = {}
        for name in self.classes:
            course = self.places[name].course
            if self.changed[course].marks["time"].hasnans:
                table = undated(self.part(name))
                if not table.index.isin(self._as_saved(course).sittings.index).all():
                    found[name] = table
        return found

    def edited(self, name: str, edit: Edit) -> Self:
        """With `edit` made to the class of this name."""
        course, before = self.places[name].course, self.part(name)
        after = self.records(course).with_part(before, edit(before))
        return replace(self, changed={**self.changed, course: after})

    def save(self, school: School) -> list[int]:
        """Saves everything as one change, and returns the ids of the `classes`.

        Raises `Outdated`, and saves nothing, if another window has changed one of the courses.
        """
        edits = {course: self._edit(course) for course in self.changed}
        ids = school.change_courses("upload", edits)
        places = (self.places[name] for name in self.classes)
        return [ids[course][self.changed[course].opened.index(at)] for course, at in places]

    def _of_colleagues(self, suggested: Mapping[str, str]) -> list[str]:
        """The file's classes that its course has already, though they are not this user's."""
        homes = {self.places[name].course for name in suggested.values() if name in self.places}
        theirs = {
            name.casefold()
            for records in self.courses(homes).values()
            for class_id, name, archived in records.classes[["name", "archived"]].itertuples()
            if class_id not in records.opened and not archived
        }
        new = (part for part, name in suggested.items() if name not in self.places)
        return [part for part in new if part.casefold() in theirs]

    def _as_saved(self, course: Course) -> Records:
        if isinstance(course, NewCourse):
            return Records.classless()
        return self.saved.records(course, True)

    def _edit(self, course: Course) -> Edit:
        """What was previewed is what is saved, under the ids that are free by then."""
        before, after = self._as_saved(course), self.changed[course]

        def edit(now: Records) -> Records:
            if not all(getattr(now, name).equals(getattr(before, name)) for name in SCHEMA):
                raise Outdated("Not saved. Another window has just changed the class. Save again.")
            ids = {}
            for name in SCHEMA:
                first, free = (records.next_ids(name, 1)[0] for records in (before, now))
                own = getattr(after, name).index
                new = own[own >= first].tolist() if free != first else []
                ids[name] = {old: old + free - first for old in new}
            return replace(with_ids(after, ids), first_free=now.first_free)

        return edit


def _year_of(records: Records) -> str:
    """A new class is of the same school year as the latest of the course's current ones."""
    return next(iter(records.classes["year"][~records.classes["archived"]][::-1]), "")
