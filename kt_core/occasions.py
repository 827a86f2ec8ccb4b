"""Occasions: the quizzes, days or lone questions that a teacher would file answers under."""

import pandas as pd

from kt_core import wording
from kt_core.ordering import class_order


def spans_days(table: pd.DataFrame) -> bool:
    """Is every row dated, and did the typical student work on more than one day?"""
    days = table["time"].dt.normalize()
    return bool(days.notna().all() and days.groupby(table["student"]).nunique().median() > 1)


def occasions(table: pd.DataFrame) -> pd.Series:
    """Each row's occasion, as a categorical in the order in which the class met them.

    It is the row's assessment if it names one. Otherwise it is its day, where the work spans
    several days with several questions on each, and failing that its question.
    """
    days = table["time"].dt.normalize()
    lone = table["assessment"] == ""
    labels = table["assessment"].mask(lone, table["item"])
    dated = lone & days.notna()
    per_day = table["item"][dated].groupby([table["student"][dated], days[dated]]).size()
    if per_day.mean() >= 2 and spans_days(table[dated]):
        names = {day: f"Work on {wording.day(day)}" for day in days[dated].unique()}
        labels = labels.mask(dated, days[dated].map(names))

    codes, titles = pd.factorize(labels)
    order = titles[class_order(pd.factorize(table["student"])[0], codes)]
    usual_day = days.groupby(labels).median()[order].ffill().bfill()
    return labels.astype(pd.CategoricalDtype(usual_day.sort_values(kind="stable").index, True))
