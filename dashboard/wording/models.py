"""What a fitted model found, which model to use, and how the simulator's learners did."""

from collections.abc import Iterable
from typing import assert_never

from kt_core.evaluation.comparison import LATER, Comparison
from kt_core.evaluation.replication import Replication
from kt_core.evaluation.sentences import titles
from kt_core.tracers import findings as found
from kt_core.wording import count, percent


def findings(fitted: Iterable[found.Finding]) -> list[str]:
    """`Tracer.findings` in sentences."""
    return [sentence for finding in fitted for sentence in _sentences(finding)]


def advice(comparison: Comparison, current: str) -> str:
    """Whether to leave the model `current` for another, by later marks alone."""
    title = titles([current])
    if current not in comparison.trials:
        return f"Include {title} in the comparison to see whether another model would do better."
    if (behind := comparison.behind(LATER)).empty:
        return f"Keep {title}: there are too few later marks to show that another is better."
    if not behind[current]:
        return f"Keep {title}: no other model here foresaw later marks clearly better."
    best = titles(behind.index[:1])
    return f"Consider {best}: its mastery foresaw later marks clearly better than {title}’s."


def replication(run: Replication) -> str:
    mastery, right = run.trend.mastery["mean"], run.trend.scores["mean"]
    return (
        f"Over {count(run.settings.answers, 'answer')}, mean mastery went from "
        f"{percent(mastery.iloc[0])} to {percent(mastery.iloc[-1])}, and right answers from "
        f"{percent(right.iloc[0])} to {percent(right.iloc[-1])}."
    )


def about(share: float) -> str:
    """A share as a teacher would say it: "about 1 in 5", "about 4 in 10", "about 19 in 20"."""
    rarer = min(share, 1 - share)
    if rarer > 0.29:
        return f"about {round(10 * share)} in 10"
    whole = round(1 / max(rarer, 0.001))
    if whole > 12:
        whole = round(whole, -2) if whole > 100 else 5 * round(whole / 5)
    return f"about {1 if share < 0.5 else whole - 1:,} in {whole:,}"


def _sentences(finding: found.Finding) -> list[str]:
    match finding:
        case found.VarianceComponents():
            return _variance(finding)
        case found.KnowledgeRates():
            return _knowledge(finding)
        case found.TreeCorrection(trees=0):
            return [
                "Decision trees did not clearly improve on Dynamic IRT for answers that they had "
                "not seen, so these estimates are Dynamic IRT’s own."
            ]
        case found.TreeCorrection(trees, share):
            return [
                f"Dynamic IRT’s estimates are corrected by {count(trees, 'decision tree')}. Going "
                f"by answers that they had not seen, they get {percent(share)} of their full say."
            ]
        case found.AbilityRates(strongest, initial, learn):
            return [
                f"Of the {'strongest' if strongest else 'weakest'} students, {about(initial)} knew "
                f"a typical concept from the start, and {about(learn)} of the rest learn it with "
                "each question."
            ]
        case found.FadingRates(concept, initial, learning, fading, answers):
            return [
                f"{_lead(concept)} knowledge starts at {percent(initial)}; each question closes at "
                f"least {percent(learning)} of the gap to knowing it all; {percent(fading)} of "
                f"what is known fades over {answers} questions on other concepts."
            ]
        case found.QuestionRates(guess, slip, speed):
            return [
                f"On a typical question, {about(guess)} guesses come out right, and those who can "
                f"do it slip {about(slip)} times.",
                f"A beginner closes the gap {speed:.1f} times as fast as a student who is nearly "
                "there.",
            ]
        case found.PracticeEffect(concept, answers, right, wrong):
            expected = percent(right)
            if wrong is not None:
                expected += (
                    f" after {answers} right answers on it, and {percent(wrong)} after {answers} "
                    "wrong ones"
                )
            return [
                f"{_lead(concept)} a student whose other work is typical can expect {expected}."
            ]
        case found.TransferEffect(answers, score, chance):
            return [
                f"After scoring {percent(score)} on {answers} other questions, a student can "
                f"expect {percent(chance)} on a typical concept that they have not yet tried."
            ]
        case _:
            assert_never(finding)


def _lead(concept: str | None) -> str:
    return "On a typical concept," if concept is None else f"{concept}:"


def _variance(parts: found.VarianceComponents) -> list[str]:
    students, concepts, questions = (
        f"between {percent(low)} and {percent(high)}"
        for low, high in (parts.students, parts.concepts, parts.questions)
    )
    sentences = [
        f"Where the class’s level is 50%, about two students in three are {students} on general "
        "attainment alone.",
        f"A student who is at 50% in general is {concepts} on about two concepts in three.",
        f"Where the class scores 50% on a concept, it scores {questions} on about two questions "
        "in three.",
        f"About {percent(parts.carry_over)} of a good or bad run on a concept carries over to the "
        "next piece of work on it, and less after a gap.",
        "Mastery leaves out such runs, good and bad days, and hard or easy papers.",
    ]
    if (weight := round(parts.mark_weight)) > 1:
        sentences.append(f"A typical mark says as much as {weight} right-or-wrong questions.")
    return [*sentences, "Time without marks widens an interval, and leaves the estimate alone."]


def _knowledge(rates: found.KnowledgeRates) -> list[str]:
    facts = [
        f"{about(rates.initial)} students knew it from the start",
        f"{about(rates.learn)} of the rest learn it with each question",
        f"{about(rates.guess)} guesses come out right",
        f"those who know it slip on {about(rates.slip)} questions",
    ]
    if rates.forget is not None:
        facts.append(f"{about(rates.forget)} who knew it have forgotten by their next try")
    lines = facts if rates.concept is None else ["; ".join(facts)]
    return [f"{_lead(rates.concept)} {line}." for line in lines]
