"""An answers table as flat arrays, which is how every tracer reads it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL, filled_times, split_concepts, topic_of_concepts
from kt_core.data.arrays import Flags, Floats, Ints
from kt_core.data.memo import memoized_property

EPOCH = pd.Timestamp(0)
DAY = pd.Timedelta(days=1)
PART_ROWS = 250_000


@dataclass(frozen=True)
class EncodedAnswers:
    """Rows grouped by student, with names replaced by positions in sorted indexes.

    A *link* joins a row to a concept that it counts toward. Each row's first link is to
    concept 0, Overall, and its tags follow.
    """

    students: pd.Index
    items: pd.Index
    concepts: pd.Index
    assessments: pd.Index
    tag_sets: pd.Index
    """Each combination of concepts that a question has, joined by `;`."""
    classes: pd.Index
    topic_of: dict[str, str]
    """The topic of each concept that has one."""
    starts: Ints
    """Student s owns rows starts[s] up to starts[s + 1]."""
    source_row: Ints
    """Each row's position in the answers table."""
    item: Ints
    tag_set: Ints
    assessment: Ints
    """-1 where none is named."""
    class_: Ints
    """The student's class when they answered. A table with no classes has one, called ""."""
    score: Floats
    points: Floats
    """NaN where unknown."""
    day: Floats
    """Days since 1970, never falling within a student. NaN for a student with no dates."""
    fully_dated: bool
    """False if some rows have no date of their own, and took a neighbour's."""
    link_starts: Ints
    """Row r owns links link_starts[r] up to link_starts[r + 1]."""
    link_concept: Ints

    @classmethod
    def of(cls, table: pd.DataFrame, keep: Flags | None = None) -> Self:
        """Encode a tidy table. Rows outside `keep` are dropped, but their names stay known."""
        student, students = _coded(table["student"], slice(None))
        rows = np.argsort(student, kind="stable")
        if keep is not None:
            rows = rows[keep[rows]]
        student = student[rows]
        day = (filled_times(table).to_numpy()[rows] - EPOCH.to_numpy()) / DAY.to_numpy()
        day = pd.Series(day, copy=False).groupby(student).cummax().to_numpy(copy=True)
        item, items = _coded(table["item"], rows)
        assessment, assessments = _coded(table["assessment"], rows, lambda title: title or None)
        tag_set, tag_sets = _coded(table["concepts"], rows, lambda c: ";".join(split_concepts(c)))
        concepts, link_starts, link_concept = _links(tag_sets, tag_set)
        class_, classes = _classes(table, rows, student)
        return cls(
            students=students,
            items=items,
            concepts=concepts,
            assessments=assessments,
            tag_sets=tag_sets,
            classes=classes,
            topic_of=topic_of_concepts(table),
            starts=_starts(np.bincount(student, minlength=len(students))),
            source_row=rows,
            item=item,
            tag_set=tag_set,
            assessment=assessment,
            class_=class_,
            score=table["score"].to_numpy()[rows],
            points=table["points"].to_numpy()[rows],
            day=day,
            fully_dated=bool(table["time"].notna().all()),
            link_starts=link_starts,
            link_concept=link_concept,
        )

    @memoized_property
    def student(self) -> Ints:
        """Each row's student."""
        return np.repeat(np.arange(len(self.students)), np.diff(self.starts))

    @memoized_property
    def sitting(self) -> Ints:
        """Each row's sitting, numbered from 0 across the log. No two students share a number.

        A sitting is one go at a named assessment. It ends after a day's pause, or when its
        questions come round again. An answer outside any assessment is a sitting of its own.
        """
        opens = (self.assessment < 0) | (np.diff(self.assessment, prepend=-1) != 0)
        opens |= (np.diff(self.day, prepend=np.nan) >= 1) | (np.diff(self.student, prepend=-1) > 0)
        if not opens.all():
            run = np.cumsum(opens)
            question = pd.Series(run * len(self.items) + self.item)
            if not question.is_unique:
                attempt = question.groupby(question).cumcount().groupby(run).cummax()
                opens |= np.diff(attempt, prepend=0) > 0
        return np.cumsum(opens) - 1

    @memoized_property
    def link_row(self) -> Ints:
        """Each link's row."""
        return np.repeat(np.arange(len(self.item)), np.diff(self.link_starts))

    @memoized_property
    def link_share(self) -> Floats:
        """Each link's share of its row: equal among the tags, and all to Overall if it has none."""
        tags = np.diff(self.link_starts) - 1
        share = (1 / np.maximum(tags, 1))[self.link_row]
        share[self.link_starts[:-1]] = tags == 0
        return share

    @memoized_property
    def link_cell(self) -> Ints:
        """Each link's position in a flattened students × concepts grid."""
        return self.student[self.link_row] * len(self.concepts) + self.link_concept

    def in_source_order(self, per_row: Floats) -> Floats:
        """For a log of a whole table: the values in the order of that table's rows."""
        values = np.empty(len(per_row))
        values[self.source_row] = per_row
        return values

    def select(self, students: Ints) -> Self:
        """The log of just these students, who may repeat."""
        rows = _ranges(self.starts[students], np.diff(self.starts)[students])
        first_links = self.link_starts[rows]
        links = _ranges(first_links, self.link_starts[rows + 1] - first_links)
        return self._taken(students, rows, links)

    def only(self, keep: Flags) -> Self:
        """The log of just these rows. Every name stays known."""
        kept = self._taken(slice(None), np.flatnonzero(keep), np.flatnonzero(keep[self.link_row]))
        return replace(kept, starts=_starts(keep)[self.starts])

    def parts(self) -> Iterator[Self]:
        """Runs of whole students, of about `PART_ROWS` rows, which share this log's memory."""
        cuts = np.flatnonzero(np.diff(self.starts[:-1] // PART_ROWS)) + 1
        for first, end in pairwise([0, *cuts, len(self.students)]):
            rows = self.starts[[first, end]]
            yield self._taken(slice(first, end), slice(*rows), slice(*self.link_starts[rows]))

    def _taken(self, students: Ints | slice, rows: Ints | slice, links: Ints | slice) -> Self:
        return replace(
            self,
            students=self.students[students],
            starts=_starts(np.diff(self.starts)[students]),
            source_row=self.source_row[rows],
            item=self.item[rows],
            tag_set=self.tag_set[rows],
            assessment=self.assessment[rows],
            class_=self.class_[rows],
            score=self.score[rows],
            points=self.points[rows],
            day=self.day[rows],
            link_starts=_starts(self.link_starts[1:][rows] - self.link_starts[:-1][rows]),
            link_concept=self.link_concept[links],
        )


def _coded(
    texts: pd.Series, rows: Ints | slice, tidied: Callable[[str], str | None] = str
) -> tuple[Ints, pd.Index]:
    """These rows as positions in the sorted distinct texts, or -1 where `tidied` gives None."""
    spelling, spellings = pd.factorize(texts, use_na_sentinel=False)
    read = [tidied(text) for text in spellings.astype("str").fillna("").tolist()]
    names = sorted({name for name in read if name is not None})
    position = {name: at for at, name in enumerate(names)}
    codes = np.array([-1 if name is None else position[name] for name in read], np.int64)
    return codes[spelling[rows]], pd.Index(names, dtype="str")


def _classes(table: pd.DataFrame, rows: Ints, student: Ints) -> tuple[Ints, pd.Index]:
    """These rows' classes. A row with none takes that of the student's nearest earlier row."""
    if "class" not in table:
        return np.zeros(len(rows), np.int64), pd.Index([""])
    class_, classes = _coded(table["class"], rows, str.strip)
    if "" in classes:
        known = pd.Series(class_).mask(class_ == 0).groupby(student).ffill()
        class_ = known.groupby(student).bfill().fillna(0).to_numpy(np.int64)
    return class_, classes


def _links(tag_sets: pd.Index, tag_set: Ints) -> tuple[pd.Index, Ints, Ints]:
    names = [[OVERALL, *split_concepts(cell)] for cell in tag_sets]
    concepts = pd.Index([OVERALL, *sorted({name for tagged in names for name in tagged[1:]})])
    codes = concepts.get_indexer([name for tagged in names for name in tagged])
    sizes = np.array([len(tagged) for tagged in names], dtype=np.int64)
    counts = sizes[tag_set]
    return concepts, _starts(counts), codes[_ranges(_starts(sizes)[tag_set], counts)]


def _starts(counts: Ints | Flags) -> Ints:
    return np.concatenate([[0], np.cumsum(counts)])


def _ranges(firsts: Ints, counts: Ints) -> Ints:
    """The ranges first, first + 1, ... of the given lengths, end to end."""
    ranges = np.repeat(firsts - _starts(counts)[:-1], counts)
    ranges += np.arange(len(ranges))
    return ranges
