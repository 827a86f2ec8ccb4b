"""All that a sheet shows about its columns, gathered before any is given a role."""

import re
from collections import Counter
from math import isclose

from kt_core.data.memo import memoized_property
from kt_core.gradebooks import clues
from kt_core.gradebooks.export_columns import exported_work
from kt_core.gradebooks.header import Header
from kt_core.gradebooks.labels import IDENTITY, Role, label_words, role_of
from kt_core.gradebooks.markbook import is_named_total, markbook_work, stated_maximum
from kt_core.gradebooks.marks import parse_mark
from kt_core.gradebooks.options import Options, placed_name
from kt_core.gradebooks.rows import Rows
from kt_core.gradebooks.score_columns import ScoreColumn
from kt_core.gradebooks.sums import Sums
from kt_core.gradebooks.texts import distinct_rows
from kt_core.gradebooks.values import SheetValues

SAMPLE_ROWS, SAMPLE_VALUES = 30, 4
MOST_CLASSES_EACH = 1.5
LETTERED_KEY = r"[A-Ha-h]((,|/| or )? ?[A-Ha-h]){0,4}|(?i:t|true|false)"


class Evidence:
    """A column is known by its position, which the methods take as `at`."""

    def __init__(self, header: Header, rows: Rows, options: Options) -> None:
        self.header, self.rows, self.options = header, rows, options
        self.is_markbook = header.hand_kept and not header.score_role
        self.values = SheetValues(header.sheet, rows.body)
        self.claimed = {at: role for role, found in reversed(header.roles.items()) for at in found}
        """The columns that say who or what each row is about."""
        self.works = self._works()
        """What each column that may hold marks would be the marks for."""
        self.titles = [
            self.works[at].heading if self.is_markbook and at in self.works else title
            for at, title in enumerate(header.titles)
        ]
        self.words = [label_words(title[:200]) for title in self.titles]
        self.companions = {
            at: (role, owner)
            for owner, work in self.works.items()
            for role, columns in work.sources.items()
            for at in columns
            if at != owner
        }
        """The columns that hold the maximum, options or dates of another."""
        self.repeats = Counter(title.casefold() for title in self.titles)
        """How many columns have each title."""
        self.items = Counter(work.texts[Role.ITEM].casefold() for work in self.works.values())
        """How many columns have each title, without any maximum or % in it."""
        top = header.sheet.rows(rows.body[:SAMPLE_ROWS])
        self.samples = [
            list(filter(None, cells))[:SAMPLE_VALUES] for cells in zip(*top, strict=True)
        ]

    def name(self, at: int) -> str:
        title = self.titles[at]
        return title if title and self.repeats[title.casefold()] == 1 else placed_name(at, title)

    def chosen(self, at: int) -> Role | None:
        return self.options.chosen.of(at, self.titles[at])

    def has_maximum(self, at: int) -> bool:
        """In the file, or from the caller."""
        work = self.works[at]
        return (
            stated_maximum(work) >= 0
            or Role.POINTS in work.sources
            or not self._given.isdisjoint((work.heading, work.texts[Role.ITEM]))
        )

    def is_keyed(self, at: int) -> bool:
        """It holds chosen options, and the right one is known."""
        work = self.works[at]
        if key := work.texts.get(Role.KEY):
            # The key's row may also have a total, or a remark.
            is_question = clues.is_question(work.heading)
            if self.values[at].mostly_numbers:
                return is_question and parse_mark(key).mark >= 0
            was_chosen = key in self.values[at].words and not self.says_otherwise(at)
            is_option = re.fullmatch(LETTERED_KEY, key) or was_chosen
            return is_question or (bool(is_option) and not is_named_total(work))
        return Role.KEY in work.sources and clues.facet_of(work.heading).role == Role.RESPONSE

    def says_otherwise(self, at: int) -> bool:
        """Its title is that of something which is not work."""
        patterns = (clues.ATTENDANCE, clues.COUNTER, clues.ABOUT_THE_STUDENT, clues.REMARK)
        return (
            any(pattern.fullmatch(self.words[at]) for pattern in (*patterns, *clues.CLASSES))
            or self.titles[at].startswith(("*", "#"))
            or role_of(self.titles[at]) in IDENTITY
        )

    def stands_apart(self, at: int) -> bool:
        """It lacks the maximum that other columns have, and not as if that were an oversight."""
        if not self.states_maxima or at in self.series:
            return False
        return Role.POINTS in self.rows.described or set(self.values[at].numbers) <= {0, 1}

    @memoized_property
    def is_itemised(self) -> bool:
        questions = (clues.names_a_question(work.texts[Role.ITEM]) for work in self.works.values())
        return self.states_maxima or sum(questions) > 1

    @memoized_property
    def first_name_column(self) -> int:
        return min((at for at, role in self.claimed.items() if role in IDENTITY), default=0)

    @memoized_property
    def states_maxima(self) -> bool:
        return any(work.has(Role.POINTS) for work in self.works.values())

    @memoized_property
    def class_column(self) -> int | None:
        """The best of those that are headed like one."""
        chosen = [self.chosen(at) for at in range(len(self.titles))]
        titled = (
            at
            for pattern in clues.CLASSES
            for at, words in enumerate(self.words)
            if pattern.fullmatch(words) and not chosen[at] and self._could_be_classes(at)
        )
        return None if Role.CLASS in chosen else next(titled, None)

    @memoized_property
    def possible_marks(self) -> list[int]:
        """The columns of numbers that are not plainly something else."""
        return [
            at
            for at in self.works
            if at not in self.companions
            and self.values[at].mostly_numbers
            and not self.is_titled_total(at)
            and (self.has_maximum(at) or not self.says_otherwise(at))
        ]

    def is_titled_total(self, at: int) -> bool:
        """Its title is that of a total, and nothing that the file states says otherwise."""
        work, values = self.works[at], self.values[at]
        if not is_named_total(work) or work.has(Role.CONCEPTS):
            return False
        if not self.has_maximum(at):
            return True
        if clues.ALSO_A_TOPIC.fullmatch(label_words(work.texts[Role.ITEM])):
            maximum = stated_maximum(work)
            return maximum == 100 or values.has_percentages or values.highest > maximum
        # In Score, Max, Score, Max, no score is the total.
        is_repeated = self.repeats[self.titles[at].casefold()] > 1
        return not is_repeated or bool(clues.SUMMARY.fullmatch(self.words[at]))

    @memoized_property
    def sums(self) -> Sums:
        return Sums({at: self.values[at].marks for at in self.possible_marks})

    @memoized_property
    def parts(self) -> dict[int, list[int]]:
        """For each column that is the sum of others, those others."""
        numeric = (at for at in self.works if self.values[at].highest > 1)
        found = {at: self.sums.parts_of(at, self.values[at].marks) for at in numeric}
        return {
            at: parts for at, parts in found.items() if parts and self._is_no_accident(at, parts)
        }

    @memoized_property
    def summed(self) -> set[int]:
        """The columns that add up to a total."""
        return {at for parts in self.parts.values() for at in parts}

    @memoized_property
    def series(self) -> set[int]:
        """The columns whose titles differ only by a number or letter, as frac1 and frac2 do."""
        stems = {
            at: re.sub(r"\d+|(?<= )[A-H]$", "0", self.titles[at]) for at in self.possible_marks
        }
        sizes = Counter(stems.values())
        return {at for at, stem in stems.items() if "0" in stem and sizes[stem] > 1}

    @memoized_property
    def names_some_work(self) -> bool:
        after_names = (at for at in self.possible_marks if at >= self.first_name_column)
        return any(clues.names_work(self.titles[at]) for at in after_names)

    @memoized_property
    def share_a_scale(self) -> bool:
        """Are all the columns right-or-wrong, or do several all run up to one number?"""
        highest = {self.values[at].highest for at in self.possible_marks}
        if max(highest, default=0) <= 1:
            return not self.series
        return len(highest) == 1 and len(self.possible_marks) > 2 and not self.names_some_work

    @memoized_property
    def _given(self) -> set[str]:
        return set(self.options.given_maxima)

    def _works(self) -> dict[int, ScoreColumn]:
        header = self.header
        if header.score_role:
            return {}
        described = {role: header.sheet.spread(row) for role, row in self.rows.described.items()}
        if header.hand_kept:
            return markbook_work(header, self.rows, described, self.values, self.options)
        return {
            at: w for at, w in exported_work(header, described).items() if at not in self.claimed
        }

    def _could_be_classes(self, at: int) -> bool:
        """Not "Set" as a topic, nor "Section" as a part of the paper."""
        if at in self.claimed or (
            at in self.works and (not self.is_markbook or self.has_maximum(at))
        ):
            return False
        sheet, body = self.header.sheet, self.rows.body
        if (cells := sheet.column(at)[body]).blank.all():
            return False
        if not self.header.score_role or self.words[at] == "class":
            return True
        who = [sheet.column(n)[body] for n, role in self.claimed.items() if role in IDENTITY]
        students, enrolments = (len(distinct_rows(by)[1]) for by in (who, [*who, cells]))
        return enrolments <= MOST_CLASSES_EACH * students

    def _is_no_accident(self, at: int, parts: list[int]) -> bool:
        """In a tiny class, one question's marks can happen to be the sum of two others'."""
        work, numbers = self.works[at], self.values[at].numbers
        if is_named_total(work) or clues.ADDS_UP.fullmatch(self.words[at]):
            return True
        maxima_add_up = isclose(
            stated_maximum(work), sum(stated_maximum(self.works[part]) for part in parts)
        )
        is_work = self.has_maximum(at) or clues.names_work(work.heading)
        if work.has(Role.CONCEPTS) or (is_work and not maxima_add_up):
            return len(numbers) >= 8 and len(set(numbers)) > 3
        return len(numbers) >= 4 and len(set(numbers)) > 1
