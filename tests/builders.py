"""Small classes for tests."""

import sqlite3
from contextlib import closing
from functools import wraps
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.special import expit, logit

from kt_core import read_gradebook
from kt_core.gradebooks.export import to_csv
from kt_core.school import NewCourse, School
from kt_core.school.classes import with_class
from kt_core.school.importing import Choices, import_gradebook
from kt_core.school.tables import Records
from kt_core.simulation.demo import demo_class, with_reteach

START = pd.Timestamp("2026-09-07")


def quizzes(levels, *, questions=5, students=30, concept="Fractions", spread=0.15, seed=0):
    """A weekly quiz of new questions for each level, which is the class's chance of success."""
    random = np.random.default_rng(seed)
    ability = random.uniform(-spread, spread, students)
    rows = [
        {
            "student": f"s{student:02d}",
            "item": f"{concept} {week}.{question}",
            "concepts": concept,
            "score": float(random.random() < level + ability[student]),
            "time": START + pd.Timedelta(weeks=week),
            "assessment": f"{concept} quiz {week + 1}",
        }
        for week, level in enumerate(levels)
        for student in range(students)
        for question in range(questions)
    ]
    return pd.DataFrame(rows)


def papers(levels, *, questions=3, students=30, marks=1, name="A", seed=0):
    """A weekly paper for each row of `levels`, which holds the class's mean score on each concept.

    Students and questions vary in log-odds. Classes of another `name` get the same questions.
    """
    random, levels = np.random.default_rng([seed, ord(name)]), np.asarray(levels)
    weeks, concepts = levels.shape
    ability = random.normal(0, 0.8, (students, 1)) + random.normal(0, 0.4, (students, concepts))
    easiness = np.random.default_rng(seed).normal(0, 0.5, (weeks, 1, concepts, questions))
    # The factor makes up for the way that such spread pulls a mean toward one half.
    chance = expit(1.18 * logit(levels)[:, None, :, None] + ability[..., None] + easiness)
    rows = [
        (f"{name}{s:02d}", f"Paper {w + 1} Q{k + 1}.{q + 1}", f"c{k}", gained / marks, w)
        for (w, s, k, q), gained in np.ndenumerate(random.binomial(marks, chance))
    ]
    table = pd.DataFrame(rows, columns=["student", "item", "concepts", "score", "week"])
    return table.assign(
        time=START + pd.to_timedelta(7 * table["week"], "D"),
        points=float(marks),
        assessment="Paper " + (table["week"] + 1).astype("str"),
        **{"class": name},
    )


def plus(answers, **row):
    """The answers with one more, by default to a new question on the last date."""
    row = {"item": "one more", "concepts": "Fractions", "time": answers["time"].max()} | row
    return pd.concat([answers, pd.DataFrame([row])], ignore_index=True)


def cell(tracer, answers, student, concept="Fractions", as_of=None):
    return tracer.standing(answers, as_of).set_index(["student", "concept"]).loc[student, concept]


@st.composite
def any_answers(draw):
    """Any small table: partial credit, several tags or none, repeats, and dates or gaps."""
    row = st.fixed_dictionaries(
        {
            "student": st.sampled_from("abc"),
            "item": st.sampled_from("pqrstu"),
            "concepts": st.sampled_from(["A", "B", "A;B", "A;B;C", "", None]),
            "score": st.sampled_from([0.0, 1.0, 0.25, 0.9]),
            "points": st.sampled_from([np.nan, 1.0, 40.0]),
            "assessment": st.sampled_from(["", "Quiz", "Test"]),
            "time": st.sampled_from([0, 0, 1, 30]),
        }
    )
    answers = pd.DataFrame(draw(st.lists(row, min_size=1, max_size=25)))
    answers["time"] = START + pd.to_timedelta(answers["time"].cumsum(), unit="D")
    answers["time"] = answers["time"].mask(answers["item"].isin(draw(st.sampled_from(DATELESS))))
    return answers


DATELESS = ([], ["p"], list("pqrstu"))

SAMPLES = Path(__file__).parent / "samples"


def read(text, **options):
    """Read a file given as indented text."""
    return read_gradebook(dedent(text).strip().encode(), **options)


def marks_of(answers):
    """Sorted (name, question, score), for comparing with what a file should give."""
    return sorted(zip(answers["name"], answers["item"], answers["score"].round(4), strict=True))


def merged(*gradebooks, records=None, **choices):
    """The last import, when these files go into a class in turn."""
    records = records or Records()
    for gradebook in gradebooks:
        gradebook = read(gradebook) if isinstance(gradebook, str) else gradebook
        result = import_gradebook(records, gradebook, Choices(**choices))
        records = result.records
    return result


def demo_records(records):
    """The records with the demo class in them, by the same route as a teacher's file."""
    return with_reteach(merged(to_csv(demo_class()), records=records).records)


def built_once(fill):
    """For a function that fills a test's empty store. Later tests get a copy of what it made.

    Each copy has a salt of its own, since that is how the pages' caches tell stores apart.
    """
    kept = []

    @wraps(fill)
    def filled():
        path = School().path
        assert not path.exists()
        if not kept:
            kept.extend([fill(), path.read_bytes()])
            return kept[0]
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(kept[1])
        with closing(sqlite3.connect(path)) as db, db:
            assert not db.execute("SELECT 1 FROM erased").fetchone()
            db.execute("UPDATE salt SET value = randomblob(32)")
        return kept[0]

    return filled


def change_named(school, name, description, edit, *, simulated=False):
    """Edits the class of this name, or a new one in a course of its own. Returns its id."""
    for info in school.classes():
        if info.name == name and not info.archived:
            school.change(info.id, description, edit)
            return info.id
    course = NewCourse(simulated=simulated)
    made = school.change_courses(description, {course: lambda now: edit(with_class(now, name))})
    return made[course][0]
