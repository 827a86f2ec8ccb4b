"""The demo class: thirty invented students and a simulated term of secondary maths."""

import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.school.tables import Records
from kt_core.school.teaching import log_reteach

FIRST_NAMES = """Amara Ben Carys Dev Elif Finn Grace Hamza Isla Jonah Keira Luca Maya Nico Olive
Priya Quinn Rosa Samir Tess Uma Victor Wren Ximena Yusuf Zara Arlo Bea Callum Dara"""
INITIALS = "OKMPYDLRTWBCSFHNAEGJVZIUMKLPRT"

LEVELS = {
    "Negative numbers": 2.3,
    "Fractions": -0.6,
    "Decimals": 2.0,
    "Percentages": 1.4,
    "Ratio": 0.9,
    "Expressions": 1.9,
    "Linear equations": 1.0,
    "Angles": 2.2,
    "Area and perimeter": 1.5,
    "Probability": -0.3,
    "Averages": 1.9,
}
"""A typical student's log-odds of gaining a mark when the concept is first taught."""

TERM = (
    ("Quiz 1", "Negative numbers", "Fractions"),
    ("Quiz 2", "Fractions", "Decimals"),
    ("Quiz 3", "Negative numbers", "Percentages", "Decimals;Percentages"),
    ("Quiz 4", "Fractions", "Ratio"),
    ("Quiz 5", "Expressions", "Percentages"),
    ("Half-term test", "Negative numbers", "Decimals", "Ratio", "Expressions"),
    ("Quiz 6", "Fractions", "Linear equations"),
    ("Quiz 7", "Angles", "Linear equations", "Expressions;Linear equations"),
    ("Quiz 8", "Fractions", "Area and perimeter"),
    ("Quiz 9", "Angles", "Probability"),
    ("Quiz 10", "Area and perimeter", "Averages"),
    ("End-of-term test", "Fractions", "Percentages", "Ratio", "Linear equations", "Probability"),
)
"""A week each: the assessment and the concepts in it."""

FIRST_DAY = pd.Timestamp("2026-09-11")
RECOVERS, RETAUGHT_IN_WEEK, RECOVERY = "Fractions", 5, 2.2
GAPS = {"Ratio": (1, 8, 15, 22), "Negative numbers": (4, 17), "Angles": (10, 26)}
"""Students, by position, who have missed the point of one concept."""
FORGETTING_PER_WEEK = 0.07
ABSENCE = 0.05
AWAY = (19, range(7, 11))
"""One student misses a month, and with it the whole of some concepts."""


def short_names(first_names: str, initials: str) -> list[str]:
    """Names such as "Amara O.", from first names between spaces and a letter for each."""
    return [f"{a} {b}." for a, b in zip(first_names.split(), initials, strict=True)]


def demo_class() -> pd.DataFrame:
    """The same simulated answers table on every call."""
    random = np.random.default_rng(2026)
    names = short_names(FIRST_NAMES, INITIALS)
    size = len(names)
    ids = np.array([f"D{number + 1:02d}" for number in range(size)])
    general = random.normal(0, 0.8, size)
    level = {name: mean + general + random.normal(0, 0.4, size) for name, mean in LEVELS.items()}
    for concept, students in GAPS.items():
        level[concept][list(students)] -= 3

    sheets, taught = [], set[str]()
    for week, (title, *topics) in enumerate(TERM):
        practised = {concept for topic in topics for concept in topic.split(";")}
        for concept in taught:
            level[concept] += 0.15 if concept in practised else -FORGETTING_PER_WEEK
        taught |= practised
        if week == RETAUGHT_IN_WEEK:
            level[RECOVERS] += RECOVERY
        present = random.random(size) > ABSENCE
        present[AWAY[0]] = week not in AWAY[1]
        form = random.normal(0, 0.25, size)
        questions = [topic for topic in topics for _ in range(1 if ";" in topic else 4)]
        for number, topic in enumerate(questions, start=1):
            points = random.choice([1, 2, 2, 3, 4])
            ability = np.mean([level[concept] for concept in topic.split(";")], axis=0)
            marks = random.binomial(points, expit(ability + form + random.normal(0, 0.4)))
            sheet = {
                "student": ids,
                "item": f"{title} Q{number}",
                "concepts": topic,
                "score": marks / points,
                "time": FIRST_DAY + pd.Timedelta(weeks=week),
                "points": float(points),
                "assessment": title,
                "name": names,
            }
            sheets.append(pd.DataFrame(sheet)[present])
    return pd.concat(sheets, ignore_index=True)


def with_reteach(records: Records) -> Records:
    """The demo class's records, with the reteach that its marks show."""
    day = FIRST_DAY + pd.Timedelta(weeks=RETAUGHT_IN_WEEK, days=-3)
    return log_reteach(
        records, RECOVERS, records.students.index, day, TERM[RETAUGHT_IN_WEEK - 1][0]
    )
