"""Suggest concepts for questions, and pass a set of tags from one class to another."""

import re
from collections import Counter, defaultdict

import pandas as pd

from kt_core.answers import split_concepts
from kt_core.gradebooks import GradebookError
from kt_core.gradebooks.labels import Role, plain, role_of
from kt_core.gradebooks.sheets import File
from kt_core.gradebooks.titles import QUESTION_NUMBER
from kt_core.records.tables import Records

STANDARD = re.compile(
    r"\b(?:(?:K|\d{1,2}|HS[A-Z]?)[.-][A-Z]{1,4}(?:\.[A-Z])?\.\d{1,2}[a-z]?|"
    r"(?:R[LIF]|SL|[WL])\.(?:K|\d{1,2}(?:-\d\d)?)\.\d{1,2}[a-z]?|(?:MS|HS)-[A-Z]{2,3}\d-\d|"
    r"(?P<kind>LT|CO|LO|AO|SLO|CLO) ?(?P<number>\d{1,2}(?:\.\d{1,2})?))\b"
)
KIND_OF_WORK = re.compile(
    r"(?i)(quiz(zes)?|(pre|post|re)?tests?|exams?|examination|hw|h|w|home(work)?|classwork|cw|"
    r"assignments?|assessments?|worksheets?|exit|entry|tickets?|slip|check(point|in)?|warm|up|"
    r"starter|practice|review|revision|retake|resit|mock|midterm|mid|finals?|end|half|term|"
    r"semester|quarter|year|unit|chapter|ch|topic|module|lesson|week|wk|day|part|paper|section|"
    r"project|lab|task|activity|questions?|q|qu|item|grades?|scores?|marks?|results?|responses?|"
    r"export|report|analysis|level|total|survey|bonus|extra|credit|participation|attendance|"
    r"baseline|diagnostic|benchmark|autumn|spring|summer|fall|winter|group|individual|class|"
    r"weekly|daily|pop|mini|big|short|copy|new|sheet|book|gradebook|markbook|untitled|form|forms|"
    r"maths?|mathematics|canvas|moodle|google|microsoft|gradescope|kahoot|zipgrade|student|"
    r"jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july|"
    r"august|september|october|november|december|(mon|tues|wednes|thurs|fri)day|one|two|three|"
    r"first|second|third|[ivx]{1,4}|[a-z])?\d*[a-z]?"
)
LINKING = {"a", "an", "and", "the", "of", "on", "in", "to", "for", "with", "is", "as", "what"}
LONGEST_TOPIC = 4
LIKENESS = 0.6
MOST_EXAMPLES = 500


def suggest_tags(records: Records) -> pd.DataFrame:
    """The `concepts` and the `reason` for each untagged question on which there is anything to go."""
    questions = records.questions
    tagged = questions[questions["concepts"] != ""]
    examples = _Examples(tagged)
    known = {
        _stems(tag): tag for cell in tagged["concepts"].unique() for tag in split_concepts(cell)
    }
    known |= {_stems(old): new for old, new in records.renames.to_numpy()}

    def from_title(title: str) -> str:
        topic = topic_in(title)
        return known.setdefault(_stems(topic), topic) if topic else ""

    def named_in(title: str) -> str:
        words = _stems(title)
        named = [stems for stems in known if stems and stems <= words]
        return ";".join(dict.fromkeys(known[a] for a in named if not any(a < b for b in named)))

    found, left = {}, ("", "")
    for at, row in zip(questions.index, questions.itertuples(), strict=True):
        is_whole, is_number = row.label == row.assessment, re.fullmatch(QUESTION_NUMBER, row.label)
        beside = left[1] if is_number and left[0] == row.assessment else ""
        if row.concepts:
            left = (row.assessment, "" if row.own_tags else row.concepts)
        if row.concepts or row.own_tags:
            continue
        clues = (
            (standards_in, row.label, "Standards code"),
            (str, beside, "Topic cell to its left"),
            (named_in, row.label, "Named in the title"),
            (examples.most_like, "" if is_number else row.label, "Like a tagged question"),
            (from_title, row.label if is_whole or _is_heading(row.label) else "", "From the title"),
            (standards_in, row.assessment, "Standards code"),
            (named_in, row.assessment, "Named in the assessment"),
            (from_title, row.assessment, "From the assessment"),
        )
        for read, text, reason in clues:
            if text and (concepts := read(text)):
                found[at] = (concepts, reason)
                break
    return pd.DataFrame(
        found.values(), index=list(found), columns=["concepts", "reason"], dtype="str"
    )


def standards_in(title: str) -> str:
    codes = (
        f"{code['kind']}{' ' * (code['kind'] == 'LT')}{code['number']}" if code["kind"] else code[0]
        for code in STANDARD.finditer(title)
    )
    return ";".join(dict.fromkeys(codes))


def topic_in(title: str) -> str:
    """What is left of a title without the words for kinds of work: "HW: fractions" is Fractions."""
    words = re.findall(r"[^\W_]+(?:['’][^\W_]+)?|&", title)
    kept = [
        word for word in words if not KIND_OF_WORK.fullmatch(word) or word.casefold() in LINKING
    ]
    while kept and (kept[0].casefold() in LINKING or kept[0] == "&"):
        del kept[0]
    while kept and (kept[-1].casefold() in LINKING or kept[-1] == "&"):
        del kept[-1]
    topic = " ".join(kept)
    if len(kept) > LONGEST_TOPIC or len(topic) < 3 or any(map(str.isdigit, topic)):
        return ""
    return topic[0].upper() + topic[1:]


def tag_table(records: Records) -> pd.DataFrame:
    """The tags in the form that `read_tags` takes."""
    table = records.questions.assign(question=records.items)
    return table[["assessment", "question", "concepts"]]


def read_tags(records: Records, file: File) -> tuple[dict[int, str], int]:
    """The concepts that a file gives this class's questions, and how many of its rows fit none."""
    sheet = next(file.sheets())
    for row, titles in enumerate(sheet.top):
        at = {role_of(title): column for column, title in enumerate(titles)}
        if {Role.ITEM, Role.CONCEPTS} <= at.keys():
            header = row
            break
    else:
        raise GradebookError("The file needs a column headed “Question” and one headed “Concepts”.")
    wanted = [role for role in (Role.ASSESSMENT, Role.ITEM, Role.CONCEPTS) if role in at]
    rows = pd.DataFrame({role: sheet.column(at[role]).series() for role in wanted})[header + 1 :]
    rows = rows.reindex(columns=[Role.ASSESSMENT, Role.ITEM, Role.CONCEPTS], fill_value="")

    named: dict[tuple[str, str], set[int]] = defaultdict(set)
    for question, (assessment, label) in records.questions[["assessment", "label"]].iterrows():
        for name in (label, records.items[question], f"{assessment} {label}"):
            named[assessment.casefold(), name.casefold()].add(question)
            named["", name.casefold()].add(question)
    tags, unmatched = {}, 0
    for assessment, name, concepts in rows[rows[Role.CONCEPTS] != ""].to_numpy():
        fitting = named[assessment.casefold(), name.casefold()]
        # A bare Q1 that several quizzes have says nothing about any of them.
        if not fitting or (len(fitting) > 1 and re.fullmatch(QUESTION_NUMBER, name)):
            unmatched += 1
        else:
            tags |= dict.fromkeys(fitting, concepts)
    return tags, unmatched


class _Examples:
    """Tagged questions, found by the words and the shapes of sums that they share with a new one."""

    def __init__(self, tagged: pd.DataFrame) -> None:
        worded = tagged[~tagged["label"].str.fullmatch(QUESTION_NUMBER)].tail(MOST_EXAMPLES)
        self._features = [self._of(label) for label in worded["label"]]
        self._concepts = worded["concepts"].tolist()
        self._having: dict[str, list[int]] = defaultdict(list)
        for at, features in enumerate(self._features):
            for feature in features:
                self._having[feature].append(at)

    def most_like(self, label: str) -> str:
        features = self._of(label)
        shared = Counter(at for feature in features for at in self._having.get(feature, ()))
        likeness = {
            at: 2 * n / (len(features) + len(self._features[at])) for at, n in shared.items()
        }
        best = max(likeness.values(), default=0)
        tags = {self._concepts[at] for at, value in likeness.items() if value == best}
        return tags.pop() if best >= LIKENESS and len(tags) == 1 else ""

    @staticmethod
    def _of(label: str) -> frozenset[str]:
        shapes = re.findall(r"\d+[/:.]\d+|\d+ ?%|\d[a-z]\b|[=×÷√°^]", label)
        words = (
            word for word in _stems(label) if word.isalpha() and not KIND_OF_WORK.fullmatch(word)
        )
        return frozenset([*words, *(re.sub(r"\d+ ?", "0", shape) for shape in shapes)])


def _is_heading(label: str) -> bool:
    """A few words such as "Mixed numbers", as against a question or an instruction."""
    asks = r"(what|which|who|why|how|when|explain|write|find|solve|name|give|describe|draw)\b"
    return len(label.split()) <= LONGEST_TOPIC and not re.search(r"[\d?=]|^" + asks, label.lower())


def _stems(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in plain(text).split() if word not in LINKING)
