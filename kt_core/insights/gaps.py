"""Real gap or noise: each estimate beside the class's, and beside the student's own level."""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from kt_core.answers import OVERALL
from kt_core.insights.verdicts import ENOUGH_EVIDENCE, STALE_DAYS, WEAK_VERDICTS, Bar, Verdict
from kt_core.insights.work import TOTALS, Work, departure, lead
from kt_core.wording import count

CLEAR = 2.33
"""Standard errors. Chance alone puts one cell in a hundred this far below."""
LEAST_GAP = 0.03
CLEAR_LEAD = 0.4
"""In log-odds: about ten points, near the middle of the scale."""


class Gap(StrEnum):
    HERE = "weak here"
    EVERYWHERE = "weak everywhere"
    CLASS = "weak with the class"
    UNKNOWN = "too little evidence"
    NONE = ""


class Finding(Enum):
    SPECIFIC = auto()
    GENERAL = auto()
    CLASS = auto()
    TIME = auto()
    EVIDENCE = auto()


def diagnose(judged: pd.DataFrame, work: Work, bar: Bar) -> pd.DataFrame:
    """`judge`'s table, with each cell's kind of `gap` and what that rests on.

    `class_mastery` is the mean of those assessed. `relative` is mastery less what the class and
    the student's other concepts suggest, and `stands_out` is -1 or 1 where the marks bear that
    out. `lead` is how far the student's other work is ahead of classmates', in log-odds.
    """
    student, concept = judged["student"], judged["concept"]
    mastery, tagged = judged["mastery"].where(judged["answers"] > 0), concept != OVERALL
    here, everything = (
        work.cells.reindex(pd.MultiIndex.from_arrays([student, on])).set_axis(judged.index)
        for on in (concept, [OVERALL] * len(judged))
    )
    elsewhere = (everything - here.fillna(0).mul(tagged, axis=0))[TOTALS].clip(lower=0)

    log_odds = logit(mastery.clip(0.01, 0.99))
    class_level = log_odds.groupby(concept).transform("mean")
    ahead = (log_odds - class_level).where(tagged)
    others = ahead.groupby(student).transform("count") - 1
    own_level = (ahead.groupby(student).transform("sum") - ahead) / others.where(others > 0)
    relative = mastery - expit(class_level + own_level)
    surprise = departure(here, elsewhere) * np.sign(relative)
    stands_out = np.sign(relative).where((surprise >= CLEAR) & (relative.abs() >= LEAST_GAP), 0)

    class_mastery, leading = mastery.groupby(concept).transform("mean"), lead(elsewhere)
    weak = judged["verdict"].isin(WEAK_VERDICTS)
    rules = [
        (judged["verdict"] == Verdict.UNSURE, Gap.UNKNOWN),
        (~weak | mastery.isna() | (mastery >= bar.standard), Gap.NONE),
        (stands_out < 0, Gap.HERE),
        (leading <= -CLEAR_LEAD, Gap.EVERYWHERE),
        (class_mastery < bar.class_line, Gap.CLASS),
        (relative <= -LEAST_GAP, Gap.HERE),
    ]
    return judged.assign(
        class_mastery=class_mastery,
        relative=relative,
        stands_out=stands_out,
        lead=leading,
        gap=np.select([holds for holds, _ in rules], [gap for _, gap in rules], Gap.NONE),
    )


def findings(cell: Mapping[str, Any], bar: Bar) -> dict[Finding, str]:
    """What holds for one row of `diagnose`, most telling first.

    The sentences name nobody, so the Student page, the plan and a student's slip can share them.
    """
    if not cell["answers"]:
        return {}
    said, secure = {}, cell["verdict"] == Verdict.SECURE
    if secure and cell["stands_out"] > 0:
        said[Finding.SPECIFIC] = "This is a particular strength, beyond the level of other work."
    elif not secure and (cell["gap"] == Gap.HERE or cell["stands_out"] < 0):
        said[Finding.SPECIFIC] = "This is specific to this concept: other work is stronger."
    if cell["lead"] * (1 if secure else -1) >= CLEAR_LEAD:
        side = "ahead of" if secure else "behind"
        scope = "" if cell["concept"] == OVERALL else ", not only here"
        said[Finding.GENERAL] = f"Marks are generally {side} the class’s{scope}."
    if cell["class_mastery"] < bar.class_line:
        said[Finding.CLASS] = "The whole class finds this hard."
    elif secure and cell["class_mastery"] >= bar.standard:
        said[Finding.CLASS] = "The class as a whole does well on this."
    if cell["days_since"] >= STALE_DAYS:
        weeks = count(int(cell["days_since"] // 7), "week")
        said[Finding.TIME] = f"It has been a long time: {weeks} since the last marks."
    if cell["evidence"] < ENOUGH_EVIDENCE:
        answers = count(cell["answers"], "answer")
        said[Finding.EVIDENCE] = f"There is little evidence so far: {answers}."
    return said
