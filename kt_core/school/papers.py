"""Assessments as their questions show them, and whether two classes sat the same one."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import pandas as pd

from kt_core.gradebooks.titles import QUESTION_NUMBER
from kt_core.tagging.titles import topic_in

MERE_NUMBER = re.compile(rf"|{QUESTION_NUMBER}|(part|section|task|problem|item|exercise) ?\w\w?")
NUMBERED = rf"(.+ )?{QUESTION_NUMBER}"
"""Q1 or Quiz 1 Q1, which any class may have."""
LAST_BRACKET = re.compile(r"(.+) \(([^()]*)\)")
REPEAT = re.compile(r" ?(#\d+)")
WEEK = pd.Timedelta(days=7)


@dataclass
class Paper:
    """One assessment. Its questions are keyed by `slot`, as `described` gives it."""

    title: str
    points: dict[str, float] = field(default_factory=dict)
    concepts: dict[str, frozenset[str]] = field(default_factory=dict)
    """Only for the questions that have any."""
    retagged: bool = False
    """The teacher has changed its concepts, so a file may well differ on them."""
    keys: set[str] = field(default_factory=set)
    """Its ids in the systems that gave it as one mark."""
    days: Collection[pd.Timestamp] = ()
    """When each class began it, where that is known."""

    @property
    def is_worded(self) -> bool:
        """Do its questions have more than numbers to be known by?"""
        return 2 * sum(not MERE_NUMBER.fullmatch(slot) for slot in self.points) > len(self.points)

    def days_from(self, other: Paper) -> pd.Timedelta:
        """Between their closest sittings. NaT if either has no date."""
        return min((abs(a - b) for a in self.days for b in other.days), default=pd.NaT)


def described(questions: pd.DataFrame) -> pd.DataFrame:
    """The questions with `paper`, `slot` and `version`, which tell them apart.

    `paper` is the assessment's title, with "#2" for a second one of that title in a file. `slot`
    is the label without that title, so "q1" for "Quiz Q1", and "" for a quiz given as one mark.
    """
    titles, labels, variants = (questions[c].tolist() for c in ("assessment", "label", "variant"))
    repeats = [match[1] if (match := REPEAT.search(variant)) else "" for variant in variants]
    sizes, first_size = Counter(zip(titles, repeats, strict=True)), dict[str, int]()
    rows = []
    for title, label, variant, repeat in zip(titles, labels, variants, repeats, strict=True):
        is_whole = first_size.setdefault(title, sizes[title, repeat]) == sizes[title, repeat]
        if title and repeat and (label == title or is_whole):
            rows.append((f"{title} {repeat}", _slot(label, title), REPEAT.sub("", variant).strip()))
        else:
            rows.append((title, _slot(label, title), variant))
    found = pd.DataFrame(rows, questions.index, ["paper", "slot", "version"], dtype="str")
    return pd.concat([questions, found], axis=1)


def papers_in(questions: pd.DataFrame) -> dict[str, Paper]:
    """From `described` questions, by `paper`. Those of a log that names no assessment are none."""
    papers: dict[str, Paper] = {}
    columns = ["paper", "assessment", "slot", "points", "concepts", "own_tags", "key"]
    rows = zip(*(questions[column].tolist() for column in columns), strict=True)
    for name, title, slot, points, concepts, own_tags, key in (row for row in rows if row[1]):
        paper = papers.get(name) or papers.setdefault(name, Paper(title))
        paper.points.setdefault(slot, points)
        paper.retagged |= own_tags
        if concepts:
            paper.concepts.setdefault(slot, frozenset(concepts.casefold().split(";")))
        if key and not slot:
            paper.keys |= set(key.split(";"))
    return papers


def stems(title: str, class_names: Collection[str]) -> list[str]:
    """The titles that a file may have for a saved one, in lower case and longest first.

    "Quiz (9A) (2)" was "Quiz (9A)" or "Quiz" until it had to be told from another.
    """
    found = [title.casefold()]
    while (match := LAST_BRACKET.fullmatch(found[-1])) and (
        match[2].isdigit() or match[2] in class_names
    ):
        found.append(match[1])
    return found


def system_of(key: str) -> str:
    """The system that gave a question this id."""
    return key.rpartition(" ")[0]


def has_same_shape(one: Paper, other: Paper) -> bool:
    """Nearly the same questions, and none with other marks available or other concepts."""
    shared = one.points.keys() & other.points.keys()
    tagged = () if one.retagged or other.retagged else one.concepts.keys() & other.concepts.keys()
    return (
        len(shared) >= 0.8 * max(len(one.points), len(other.points))
        and not any(abs(one.points[slot] - other.points[slot]) > 0 for slot in shared)
        and not any(one.concepts[slot].isdisjoint(other.concepts[slot]) for slot in tagged)
    )


def is_common_paper(one: Paper, other: Paper, *, same_title: bool) -> bool:
    """Is there more than a title to show that two classes sat one paper?

    There is in its wording, or in a run of concepts or of marks available that is unlikely to
    recur. Failing those, it takes a title that names a topic, or a date, and several questions.
    """
    if not has_same_shape(one, other):
        return False
    size, weights = len(one.points), len({p for p in one.points.values() if p > 0})
    agreeing = {tags for at, tags in one.concepts.items() if tags & other.concepts.get(at, set())}
    if one.is_worded:
        return same_title or size >= 3
    if not same_title:
        return len(agreeing) >= 3 and size >= (5 if weights > 1 else 10)
    apart = one.days_from(other)
    return (
        len(agreeing) >= 2
        or (size >= 4 and weights >= 2)
        or (bool(topic_in(one.title)) and (size >= 3 or apart <= WEEK))
        or (size >= 3 and bool(agreeing) and apart == pd.Timedelta(0))
        or (size >= 10 and apart <= WEEK)
    )


def is_common_scheme(papers: Collection[Paper]) -> bool:
    """Are these papers, whose titles and shapes another class has too, more than coincidence?"""
    totals = {sum(points for points in paper.points.values() if points > 0) for paper in papers}
    return len(totals) >= 3 or sum(bool(topic_in(paper.title)) for paper in papers) >= 2


def is_particular(title: str) -> bool:
    """Quiz 2 and Ratio quiz each come once in a scheme of work. An exit ticket does not."""
    return bool(re.search(r"\d", title) or topic_in(title))


def _slot(label: str, title: str) -> str:
    # Letter case matters only in a log, where X and x can be different steps.
    if not title:
        return label
    label, title = label.casefold(), title.casefold()
    bare = re.sub(r"( \([^()]*\))+$", "", title)
    start = next((start for start in (title, bare) if label.startswith(start)), "")
    rest = label.removeprefix(start)
    return rest.lstrip(" :,_–-") if not rest[:1].isalnum() else label
