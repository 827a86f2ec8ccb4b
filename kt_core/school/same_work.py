"""Which of a file's assessments a course already has. A title alone never shows it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from kt_core.data.memo import memoized_property
from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.formats import ROW_PER_ANSWER
from kt_core.school import papers
from kt_core.school.agreement import Agreement, agreements
from kt_core.school.amendments import days_of
from kt_core.school.row_keys import distinct
from kt_core.school.tables import Records

REMARKED, LIKE_ITS_NAMESAKE, LIKE_ANOTHER = 0.4, 0.6, 0.75
"""The kappa at which marks are those of a saved paper: one of their title, one that has the name
of their file, or any other."""
FEW_STUDENTS = 5
"""The marks of fewer cannot show that a paper is another one."""
ENOUGH_MARKS = 20
"""With fewer marks to compare, a quiz under another name has to agree in full."""
MOST_RENAMED = 200


class PaperMatch(NamedTuple):
    """One of a file's assessments that is, or may be, one that the course has."""

    candidates: list[str]
    likely: str | None
    """The saved paper to suggest, or None to suggest that this is new work."""
    evident: bool
    """Its id, its date or its marks show that the class has saved it before."""


@dataclass
class SameWork:
    """Keyed by `paper`, as `papers.described` names those of the file and of the course."""

    work: dict[str, PaperMatch] = field(default_factory=dict)
    own: dict[tuple[str, int], str] = field(default_factory=dict)
    """By paper and class: the saved paper that it is, among those which that class has sat."""
    renamed: set[str] = field(default_factory=set)
    """Those known by their id or their marks alone, whose titles may have been changed."""


def same_work(
    records: Records, gradebook: Gradebook, questions: pd.DataFrame, untitled: str = ""
) -> SameWork:
    """Looks for each of a file's assessments among its classes' own, and then the course's.

    Args:
        records: The course, before the import.
        gradebook: The file. Its marks have the records' `person` and `class_id`.
        questions: Its `described` questions.
        untitled: The paper, if any, whose title is only a guess from the name of the file.
    """
    if records.questions.empty:
        return SameWork()
    search = _Search(records, gradebook, questions, untitled)
    for class_id in search.classes:
        search.among_own_work(class_id)
    search.among_renamed_columns()
    return search.finished()


class _Search:
    def __init__(
        self, records: Records, gradebook: Gradebook, questions: pd.DataFrame, untitled: str
    ) -> None:
        saved = papers.described(records.questions)
        self.ours, self.theirs = papers.papers_in(saved), papers.papers_in(questions)
        self.untitled, self.found = untitled, SameWork()
        self.evident: set[str] = set()
        self.classes = gradebook.marks["class_id"].unique().tolist()
        self.is_log = gradebook.format == ROW_PER_ANSWER.name
        self.has_attempts = gradebook.marks["serial"].notna().any()

        self.sat = set(distinct(records.sittings, ["class_id", "title"]))
        current = set(records.classes.index[~records.classes["archived"]])
        self.sat_this_year = {title for class_id, title in self.sat if class_id in current}
        self.sat_ever = {title for _, title in self.sat}

        self.namesakes, self.candidates = self._candidates(records)
        links = [(paper, name) for paper, names in self.candidates.items() for name in names]
        compared = {name for _, name in links} | {n for n, p in self.ours.items() if _is_lone(p)}
        self.new, self.old = _marks_by_paper(gradebook, questions, records, saved, compared)
        self.own = self.old[self.old["class_id"].isin(self.classes)]
        """The saved marks of the file's classes."""
        sittings = _sittings(self.new)
        for described, found in ((self.ours, _sittings(self.old)), (self.theirs, sittings)):
            for (name, _), (day, _) in found.items():
                if name in described and pd.notna(day):
                    described[name].days = {*described[name].days, day}
        self.size = {sitting: marks for sitting, (_, marks) in sittings.items()}
        """By paper and class: how many marks the file has."""
        self.unmarked = self.theirs.keys() - {paper for paper, _ in self.size}
        """Only students who are left out have marks on these."""

        self.agreements = agreements(self.new, self.own, links)
        self.unchanged: dict[int, set[str]] = defaultdict(set)
        """By class: the file's papers whose marks are all as saved."""
        for (paper, _, class_id), agreement in self.agreements.items():
            if agreement.same_mark == 1 and not agreement.other_day:
                self.unchanged[class_id].add(paper)

    def among_own_work(self, class_id: int) -> None:
        """Pairs the file's papers with those that the class has sat, the surest first."""
        pairs = []
        for paper in (p for p in self.theirs if (p, class_id) in self.size or p in self.unmarked):
            sat = [s for s in self.candidates[paper] if (class_id, self.ours[s].title) in self.sat]
            for saved in sat:
                if strength := self._strength(paper, saved, class_id, rivals=len(sat) > 1):
                    agreement = self.agreements.get((paper, saved, class_id))
                    same_title = paper.casefold() == saved.casefold()
                    closeness = (agreement.same_day, agreement.same_mark) if agreement else (0, 0)
                    pairs.append((strength, closeness, same_title, paper, saved))
        taken = set()
        for strength, _, _, paper, saved in sorted(pairs, key=lambda p: p[:3], reverse=True):
            if (paper, class_id) not in self.found.own and saved not in taken:
                self.found.own[paper, class_id] = saved
                taken.add(saved)
                self.evident |= {paper} if strength > 1 else set()
                self.found.renamed |= {paper} if strength > 2 else set()

    def among_renamed_columns(self) -> None:
        """A column that is gone, and a new one with its date and its very marks, are one column."""
        known, taken = {paper for paper, _ in self.found.own}, set(self.found.own.values())
        theirs, ours = _lone_columns(self.theirs, known), _lone_columns(self.ours, taken)
        if not theirs or not ours:
            return
        new, old = (
            marks[marks["paper"].isin(names)].astype({"paper": "str"})
            for marks, names in ((self.new, theirs), (self.own, ours))
        )
        pairs = old.merge(new, on=["class_id", "person", "score", "time"], suffixes=("_old", ""))
        agreeing = pairs.groupby(["paper", "paper_old"])["score"].agg(["size", "nunique"])
        sizes = old["paper"].value_counts()
        for (paper, saved), size, values in agreeing.itertuples():
            free = paper not in known and saved not in taken
            if free and size >= max(4, 0.9 * sizes[saved]) and values >= 3:
                self.found.own |= {(paper, class_id): saved for class_id in self.classes}
                self.candidates[paper].append(saved)
                for group in (known, self.evident, self.found.renamed):
                    group.add(paper)
                taken.add(saved)

    def finished(self) -> SameWork:
        """What none of the classes has sat may be a paper that another class has."""
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for (paper, _), saved in self.found.own.items():
            votes[paper][saved] += 1
        likely = {paper: own.most_common(1)[0][0] for paper, own in votes.items()}
        likely |= self._common_papers(likely)
        taken = set(likely.values())
        for paper in self.candidates:
            free = (saved for saved in self.namesakes[paper] if saved not in taken)
            offered = list(dict.fromkeys([*filter(None, [likely.get(paper)]), *free]))
            if offered:
                self.found.work[paper] = PaperMatch(
                    offered, likely.get(paper), paper in self.evident
                )
        return self.found

    @memoized_property
    def _sitters(self) -> dict[tuple[str, int], int]:
        """By saved paper and class: how many students have marks on it."""
        return self.own.groupby(["paper", "class_id"])["person"].nunique().to_dict()

    def _candidates(self, records: Records) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """For each of the file's papers: the saved ones of its title, and all that it may be."""
        class_names = set(records.classes["name"].str.casefold())
        former = defaultdict(list)
        for old, new in distinct(records.retitles, ["old", "new"]):
            former[new].append(old)
        in_file = {paper.title.casefold() for paper in self.theirs.values()}
        by_title, by_key = defaultdict(list), defaultdict(list)
        for name, paper in self.ours.items():
            titles = [paper.title, *former[paper.title]]
            stems = dict.fromkeys(s for title in titles for s in papers.stems(title, class_names))
            for stem in [stem for stem in stems if stem in in_file][:1]:
                by_title[stem].append(name)
            for key in paper.keys:
                by_key[key].append(name)
        namesakes, candidates = {}, {}
        for name, paper in self.theirs.items():
            namesakes[name] = by_title[paper.title.casefold()]
            found = [*(saved for key in paper.keys for saved in by_key[key]), *namesakes[name]]
            if name == self.untitled:
                slots = paper.points.keys()
                found += [s for s, other in self.ours.items() if not slots.isdisjoint(other.points)]
            candidates[name] = list(dict.fromkeys(found))
        return namesakes, candidates

    def _strength(self, paper: str, saved: str, class_id: int, *, rivals: bool) -> int:
        """3 if they share an id, 2 if dates or marks agree, 1 if they seem one paper, or else 0."""
        theirs, ours = self.theirs[paper], self.ours[saved]
        if theirs.keys & ours.keys:
            return 3
        # Two ids from one system are two pieces of work, whatever they are called.
        if {*map(papers.system_of, theirs.keys)} & {*map(papers.system_of, ours.keys)}:
            return 0
        is_namesake = saved in self.namesakes[paper]
        if not (agreement := self.agreements.get((paper, saved, class_id))):
            return int(is_namesake and self._is_more_of(theirs, ours, rivals=rivals))
        if paper == self.untitled:
            return 2 * self._is_same_quiz(agreement, class_id, is_namesake=is_namesake)
        if agreement.same_day >= 0.5 or agreement.same_mark >= 0.9 or agreement.kappa >= REMARKED:
            return 2
        return int(self._is_another_try(paper, saved, class_id, agreement))

    def _is_more_of(self, theirs: papers.Paper, ours: papers.Paper, *, rivals: bool) -> bool:
        """With no mark to compare: the absentees have sat it, or it now comes by question."""
        apart = theirs.days_from(ours)
        if rivals:
            return apart == pd.Timedelta(0)
        return papers.has_same_shape(theirs, ours) or not apart > papers.WEEK

    def _is_same_quiz(self, agreement: Agreement, class_id: int, *, is_namesake: bool) -> bool:
        """File names prove nothing: one quiz comes under new ones, and new quizzes under old."""
        if agreement.same_minute >= 0.5:
            return True
        same_time = agreement.other_day < 0.5
        if is_namesake:
            alike = agreement.same_mark == 1 or agreement.kappa >= LIKE_ITS_NAMESAKE
            return self.theirs[self.untitled].is_worded or (alike and same_time)
        enough = LIKE_ANOTHER if agreement.marks >= ENOUGH_MARKS else 1
        mostly = 2 * agreement.marks >= self.size.get((self.untitled, class_id), 0)
        return same_time and mostly and agreement.kappa >= enough

    def _is_another_try(self, paper: str, saved: str, class_id: int, agreement: Agreement) -> bool:
        """Other marks under a saved title: corrections or resits, and not other work?"""
        theirs, ours = self.theirs[paper], self.ours[saved]
        if theirs.is_worded or self.has_attempts:
            return True
        few = 2 * agreement.students <= self._sitters[saved, class_id]
        if agreement.other_day >= 0.5:
            return few or self.is_log or papers.is_common_paper(theirs, ours, same_title=True)
        same_markbook = bool(self.unchanged[class_id] - {paper})
        return few or agreement.students < FEW_STUDENTS or same_markbook

    def _common_papers(self, known: Mapping[str, str]) -> dict[str, str]:
        unsat = {
            paper: [
                saved
                for saved in candidates
                if not any((c, self.ours[saved].title) in self.sat for c in self.classes)
                and papers.has_same_shape(self.theirs[paper], self.ours[saved])
            ]
            for paper, candidates in self.candidates.items()
            if paper not in known
        }
        alike = [self.theirs[paper] for paper in self.theirs if unsat.get(paper)]
        is_scheme, common = papers.is_common_scheme(alike), dict[str, str]()
        for paper, candidates in unsat.items():
            theirs = self.theirs[paper]
            for saved in sorted(candidates, key=lambda saved: saved not in self.namesakes[paper]):
                ours, same_title = self.ours[saved], saved in self.namesakes[paper]
                if saved not in common.values() and (
                    theirs.keys & ours.keys
                    or papers.is_common_paper(theirs, ours, same_title=same_title)
                    or (same_title and self._is_set_work(theirs, ours, is_scheme=is_scheme))
                    or (same_title and self._is_brought_along(paper, saved))
                ):
                    common[paper] = saved
                    break
        return common

    def _is_brought_along(self, paper: str, saved: str) -> bool:
        """The file repeats the marks that its students have on it from another class."""
        old = self.old[self.old["paper"] == saved]
        both = old.merge(self.new[self.new["paper"] == paper], on=["person", "slot"])
        other_day = (both["time_x"] - both["time_y"]).abs() >= pd.Timedelta(days=1)
        same = (both["score_x"].round(4) == both["score_y"].round(4)) & ~other_day
        enough = len(both) == len(old) > 0 or both["person"].nunique() >= FEW_STUDENTS
        return bool(enough and same.mean() >= 0.9)

    def _is_set_work(self, theirs: papers.Paper, ours: papers.Paper, *, is_scheme: bool) -> bool:
        """It is waiting to be sat, or is part of a scheme of work, such as last year's."""
        is_scheme = is_scheme or ours.title not in self.sat_this_year
        return ours.title not in self.sat_ever or (is_scheme and papers.is_particular(theirs.title))


def _marks_by_paper(
    gradebook: Gradebook,
    questions: pd.DataFrame,
    records: Records,
    saved: pd.DataFrame,
    compared: set[str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The file's marks and those saved on the `compared` papers, as `agreements` takes them.

    `questions` and `saved` are the `described` questions of each.
    """
    # Titles are kept as categories, since a large file has millions of marks.
    kinds = {
        column: pd.CategoricalDtype(sorted({*questions[column].tolist(), *saved[column].tolist()}))
        for column in ("paper", "slot")
    }

    def labelled(marks: pd.DataFrame, asked: pd.DataFrame, score: str) -> pd.DataFrame:
        at = asked.index.get_indexer(marks["question"])
        columns = {name: pd.Categorical(asked[name], dtype=kinds[name])[at] for name in kinds}
        columns |= {name: marks[name].array for name in ("class_id", "person", "points", "time")}
        return pd.DataFrame(columns | {"score": marks[score].array})

    old = records.marks[records.marks["question"].isin(saved.index[saved["paper"].isin(compared)])]
    if old["time"].hasnans and records.sittings["day"].notna().any():
        old = old.assign(time=old["time"].fillna(days_of(records, old)))
    return labelled(gradebook.marks, questions, "score"), labelled(old, saved, "imported")


def _sittings(marks: pd.DataFrame) -> dict[tuple[str, int], tuple[pd.Timestamp, int]]:
    """By paper and class: the first day of these marks, and how many of them are not absences."""
    if marks.empty:
        return {}
    groups = marks.groupby(["paper", "class_id"], sort=False)
    days, sizes = groups["time"].min().dt.normalize(), groups["score"].count().tolist()
    return dict(zip(days.index, zip(days, sizes, strict=True), strict=True))


def _is_lone(paper: papers.Paper) -> bool:
    """Is it one mark, with no id from any system?"""
    return [*paper.points] == [""] and not paper.keys


def _lone_columns(described: Mapping[str, papers.Paper], matched: set[str]) -> list[str]:
    lone = [name for name, paper in described.items() if _is_lone(paper) and name not in matched]
    return lone[:MOST_RENAMED]
