"""An explanation in plain sentences. They say what the marks show, never what caused them."""

from collections.abc import Mapping

import pandas as pd

from dashboard.wording.verdicts import marks
from kt_core import wording
from kt_core.data.answers import OVERALL
from kt_core.explain.changes import Changes
from kt_core.explain.explanation import Explanation
from kt_core.explain.story import MarkTotals, Reason, Story
from kt_core.explain.trust import TOP, BarCheck
from kt_core.explain.whole_class import ClassReasons
from kt_core.insights.verdicts import Verdict
from kt_core.school.scales import PERCENTAGES, Scale
from kt_core.wording import count, listing, percent

CLASS_LEVEL = "The class’s own level"
MOST_GROUPS, MOST_FEATURES = 11, 8


def summary(story: Story, name: str, standard: float, scale: Scale = PERCENTAGES) -> str:
    """One sentence: how far the student is from the standard, and whose gap that is."""
    estimate = scale.rounded(story.estimate)
    opening = f"{name} is at {scale.precisely(estimate)}{_on(story.concept) or ' overall'}, "
    if scale.levels:
        opening += f"nearest to {scale.say(story.estimate)}, which "
        meets = story.estimate >= standard
        opening += (
            "meets the standard" if meets else f"is below the standard of {scale.say(standard)}"
        )
    else:
        opening += f"{_offset(estimate - standard, scale)} the standard of {scale.say(standard)}"
    if story.base is None:
        return f"{opening}; with no classmates to compare, the charts start from half marks."
    base = scale.rounded(story.base)
    typical = f"a typical classmate who did the same work is at {scale.precisely(base)}"
    class_gap, own_gap = round(standard - base, 6), round(base - estimate, 6)
    if scale.levels or class_gap + own_gap <= 0:
        return f"{opening}; {typical}."
    if min(class_gap, own_gap) <= 0:
        whose = "this student’s own" if class_gap <= 0 else "the whole class’s"
        return f"{opening}; the gap is {whose}, since {typical}."
    parts = [(own_gap, "this student’s own"), (class_gap, "the whole class’s")]
    larger, smaller = (
        f"{scale.amount(gap)} {'is' if gap == 0.01 else 'are'} {whose}"
        for gap, whose in sorted(parts, reverse=True)
    )
    return f"{opening}; {larger} and {smaller}, since {typical}."


def reasons(story: Story, name: str, standard: float, scale: Scale = PERCENTAGES) -> list[str]:
    """The marks behind `summary`, beginning with the larger part of the gap."""
    if story.base is None:
        return [f"{name} got {_own(story.work, scale)}{_on(story.concept)}."]
    telling = [reason for reason in story.reasons if scale.rounded(reason.contribution)]
    telling = telling or list(story.reasons[:1])
    said = [_reason(reason, name, story.concept, scale) for reason in telling]
    if max(story.base, story.estimate) < standard:
        work = story.class_lowest
        lead = "Lately the class did least well on"
        marks_there = (
            f": classmates typically got {_typical(work, scale)}, and {name} got "
            f"{_own(work, scale)}"
        )
        told = any(reason.work == work for reason in telling)
        said.insert(
            0 if standard - story.base > story.base - story.estimate else len(said),
            f"{lead if story.occasions > 1 else 'The class’s marks come from'} {_dated(work)}"
            f"{'' if told else marks_there}.",
        )
    if apart := story.divergence:
        said.append(
            f"In {_dated(apart.work)} the class’s marks moved the estimate "
            f"{_moved(apart.shared, scale)}, but {name}’s own, {_own(apart.work, scale)}, moved "
            f"it {_moved(apart.own, scale)}."
        )
    return said


def bars_sentence(check: BarCheck) -> str:
    agreed = check.agreement
    if not agreed.compared:
        return "Both methods find that no piece of work sets this student apart from the class."
    doubts = {
        f"SHAP and LIME disagree on the top reason ({' or '.join(agreed.first)})": (
            len(agreed.first) > 1
        ),
        f"SHAP and LIME point opposite ways on {', '.join(agreed.opposed)}": bool(agreed.opposed),
        "the bars are only a rough account of the model": check.loose,
        "one changed mark would redraw the bars": check.unsteady,
    }
    if found := [doubt for doubt, holds in doubts.items() if holds]:
        return f"Take care with the bars: {', and '.join(found)}."
    return (
        "SHAP and LIME agree on the top reason and on which way each bar points, the bars "
        "match the model closely, and one changed mark would leave them much the same."
    )


def bars_figures(check: BarCheck, *whys: Explanation) -> list[str]:
    """Fidelity and stability each come with their square root in points, for picturing."""
    said = [
        f"{why.method.upper()} misses the model by about {100 * why.fidelity**0.5:.1f} points "
        f"(fidelity {why.fidelity:.6f}), and one changed mark moves it by about "
        f"{100 * why.stability**0.5:.1f} (stability {why.stability:.6f})."
        for why in whys
    ]
    if (agreed := check.agreement).compared:
        said.append(
            f"They agree on {agreed.compared - len(agreed.opposed)} of {agreed.compared} signs, "
            f"and on {agreed.shared} of the top {min(TOP, agreed.compared)}."
        )
    return said


def what_would_change(
    changes: Changes, scale: Scale = PERCENTAGES, names: Mapping[str, str] | None = None
) -> list[str]:
    """`names` says what to call each item."""
    said, needed, step = [], changes.needed, "level" if scale.levels else "mark"
    if needed and scale.levels:
        pieces = f"{count(needed, 'more piece')} of work at {scale.say(changes.further.score)}"
        said.append(f"It would be secure after {pieces}.")
    elif needed:
        said.append(
            f"It would be secure after {count(needed, 'more right answer')}"
            f"{' in a row' * (needed > 1)}, on new one-mark questions"
            f"{' set five at a time' * (needed > changes.further.per_sitting)}."
        )
    if flips := changes.flips:
        first, others = flips[0], len({flip.item for flip in flips}) - 1
        question = names[first.item] if names else first.item
        said.append(
            f"Re-marking could change it: with one {step} {'more' if first.step > 0 else 'fewer'} "
            f"on {question}, it would be “{first.verdict}”."
            + f" One {step} on any of {count(others, 'other question')} would also change it."
            * bool(others)
        )
    elif changes.checked:
        tried = f"of the latest {changes.checked} questions"
        now = Verdict.WEAK if changes.verdict == Verdict.WAS_WEAK else changes.verdict
        said.append(
            f"Re-marking would not change it: with one {step} more or fewer on any "
            f"{'question so far' if changes.checked_all else tried}, it would still be “{now}”."
        )
    return said


def class_reasons(found: ClassReasons, scale: Scale = PERCENTAGES) -> list[str]:
    """What the weak students of a class have in common."""
    mastery, typical = found.standard - found.gap, found.standard - found.shared_gap
    if scale.levels:
        said = [f"On average they are at {scale.precisely(mastery)}."]
    else:
        said = [f"On average they are {_offset(-found.gap, scale)} the standard."]
    if scale.rounded(found.shared_gap) > 0:
        where = f"{scale.amount(found.shared_gap)} below it"
        if scale.levels:
            where = f"at {scale.precisely(typical)}"
        said[0] += f" A typical classmate is {where}."
        said.append(
            f"Lately the class did least well in {found.lowest_occasion}, with "
            f"{scale.precisely(found.lowest_score)}{_on(found.concept)}."
        )
    apart = [f"{k} ({scale.amount(v)})" for k, v in found.setting_apart if scale.rounded(v) < 0]
    if apart:
        said.append(f"The marks that most set them apart from the class: {listing(apart)}.")
    if (sampled := len(found.contributions)) < found.students:
        said.append(f"This is a sample of {sampled} of the {found.students:,} students.")
    return said


def class_table(found: ClassReasons) -> pd.DataFrame:
    """Students × the reasons to show, the most harmful first. The class's level is one of them."""
    table = found.contributions.assign(**{CLASS_LEVEL: found.shared})
    table = table[table.sum().sort_values(kind="stable").index]
    if found.contributions.shape[1] <= MOST_GROUPS:
        return table
    kept = [CLASS_LEVEL, *found.contributions.abs().sum().nlargest(MOST_GROUPS - 1).index]
    rest = table.drop(columns=kept).sum(axis=1, min_count=1)
    return table.loc[:, table.columns.isin(kept)].assign(**{"The rest together": rest})


def largest_features(contributions: pd.DataFrame) -> pd.DataFrame:
    """The features that count most in the first column, and then all the others together."""
    order = contributions.iloc[:, 0].abs().sort_values(ascending=False, kind="stable").index
    shown = contributions.loc[order[:MOST_FEATURES]]
    if len(order) > MOST_FEATURES:
        shown.loc["All other features"] = contributions.loc[order[MOST_FEATURES:]].sum()
    return shown


def _reason(reason: Reason, name: str, concept: str, scale: Scale) -> str:
    work, effect = reason.work, "hardly moves the estimate"
    if scale.rounded(reason.contribution):
        moves = "lowers" if reason.contribution < 0 else "raises"
        effect = f"{moves} the estimate by {scale.amount(reason.contribution)}"
        effect += ", since some of these answers tell more than others" * reason.against_total
    return (
        f"{_dated(work)}: {name} got {_own(work, scale)}{_on(concept) * reason.is_occasion}, "
        f"where classmates typically got {_typical(work, scale)}. That {effect}."
    )


def _on(concept: str) -> str:
    return "" if concept == OVERALL else f" on {concept}"


def _moved(difference: float, scale: Scale) -> str:
    return f"{'down' if difference < 0 else 'up'} {scale.amount(difference)}"


def _offset(difference: float, scale: Scale) -> str:
    if not scale.rounded(difference):
        return "level with"
    return f"{scale.amount(difference)} {'below' if difference < 0 else 'above'}"


def _dated(work: MarkTotals) -> str:
    if work.day is None or wording.day(work.day) in work.title:
        return work.title
    return f"{work.title} ({wording.day(work.day)})"


def _own(work: MarkTotals, scale: Scale) -> str:
    if work.points_known or scale.levels:
        return marks(work.gained, work.available, scale)
    if work.right_or_wrong:
        return f"{work.gained:g} of {work.available:g} right"
    return percent(work.gained / work.available)


def _typical(work: MarkTotals, scale: Scale) -> str:
    if work.points_known or scale.levels:
        return marks(work.typical, work.available, scale)
    return percent(work.typical / work.available)
