"""A comparison of models in English, which the library gives as `Comparison.sentences`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kt_core.evaluation.splits import EARLY_SHARE, Split
from kt_core.evaluation.trial import LATER
from kt_core.insights.margins import Lead, Margin
from kt_core.tracers import TRACERS
from kt_core.wording import count, day, percent

if TYPE_CHECKING:
    from kt_core.evaluation.comparison import Comparison

TOO_THIN = (
    "Mastery cannot be held against later marks yet: too few concepts have come up again with two "
    "or more questions."
)
HEADINGS = {
    Margin.TIED: "Tied with it",
    Margin.TRIVIAL: "Too close to matter",
    Margin.NOISE: "Within noise of it",
    Margin.CLEAR: "Clearly behind",
}


def describe(comparison: Comparison) -> list[str]:
    """The split, each ranking, and then any model that failed."""
    said = [_split(comparison.split)]
    if comparison.trials:
        said += _on_later_marks(comparison)
    if len(comparison.trials) > 1:
        no_auc = "There is no AUC, since the marks all lie on one side of 50%."
        said += [
            _ranking(comparison, "AUC", "On the very next answer, {} has the highest AUC")
            or no_auc,
            _ranking(comparison, "RMSE", "On the very next answer, {} has the lowest RMSE"),
        ]
    return said + [f"{titles([name])} failed. {why}" for name, why in comparison.failures.items()]


def against(rival: str, lead: Lead) -> str:
    """How a model stands beside `rival`, as "is ..."."""
    side = "ahead of" if lead.ahead else "behind"
    return {
        Margin.TIED: f"is tied with {rival}",
        Margin.TRIVIAL: f"is much the same as {rival}",
        Margin.NOISE: f"is {side} {rival}, though within noise",
        Margin.CLEAR: f"is clearly {side} {rival}",
    }[lead.margin]


def titles(models: Iterable[str]) -> str:
    return ", ".join(TRACERS[name].title if name in TRACERS else name for name in models)


def _split(split: Split) -> str:
    if split.by == "student":
        words = "most of the students, and judged on the others"
        words += ", in turn" * (len(split.folds) > 1)
    elif split.last_early_day is None:
        words = f"the first {percent(EARLY_SHARE)} of each student’s answers"
    else:
        words = f"the answers up to {day(split.last_early_day)}"
    words += ", and judged on the later ones" * (split.by == "time")
    tested = sum(int(fold.tested.sum()) for fold in split.folds)
    sentence = f"Each model was fitted to {words}: {count(tested, 'answer')}."
    if (sampled := split.table["student"].nunique()) < split.all_students:
        sentence += f" This is a sample of {sampled:,} of the {split.all_students:,} students."
    return sentence


def _on_later_marks(comparison: Comparison) -> list[str]:
    lead = "On each student’s next two to five answers on a concept, {} has the lowest RMSE"
    if not (ranking := _ranking(comparison, LATER, lead)):
        return [TOO_THIN]
    best = comparison.table.index[0]
    baseline = (
        "The additive baseline (the class’s mean on the concept, plus the student’s general "
        f"lead) has {comparison.trials[best].figures['additive RMSE']:.3f}, so {titles([best])} "
        f"{against('it', comparison.lead_over_baseline(best))}."
    )
    return [ranking, baseline]


def _ranking(comparison: Comparison, figure: str, lead: str) -> str:
    """Empty if there is no such figure."""
    if (margins := comparison.margins(figure)).empty:
        return ""
    first, others = margins.index[0], margins.iloc[1:]
    words = f"{lead.format(titles([first]))}, {comparison.table[figure][first]:.3f}."
    for kind, heading in HEADINGS.items():
        words += f" {heading}: {titles(others.index[others == kind])}." * (kind in set(others))
    return words
