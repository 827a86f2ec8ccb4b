"""The forecast of the next assessment, and the track record of earlier ones, in sentences."""

import numpy as np

from kt_core.data.answers import OVERALL
from kt_core.evaluation.sentences import TOO_THIN, against
from kt_core.insights.forecast import Forecast
from kt_core.insights.track_record import Errors, Method, TrackRecord
from kt_core.school.scales import PERCENTAGES, Scale
from kt_core.wording import count, listing

METHODS = {
    Method.MODEL: "The model",
    Method.PLAIN: "Plain average",
    Method.DECAYING: "Decaying average",
    Method.ADDITIVE: "Additive baseline",
}


def next_assessment(forecast: Forecast, scale: Scale = PERCENTAGES) -> str:
    topic = "" if OVERALL in forecast.concepts else f" on {listing(forecast.concepts, 3)}"
    expected, low, high = map(scale.precisely, forecast.whole_class)
    return (
        f"On {count(forecast.questions, 'new question')}{topic}, expect a class mean of about "
        f"{expected}: between {low} and {high}, about four times in five."
    )


def on_concepts(record: TrackRecord, scale: Scale = PERCENTAGES) -> str:
    """How far mastery missed later marks, beside each simpler method."""
    if (errors := record.concepts) is None:
        return TOO_THIN
    additive, plain = (
        against(f"the {METHODS[rival].lower()} ({_miss(errors.overall[rival], scale)})", lead)
        for rival, lead in errors.leads.items()
    )
    sentence = (
        f"Over {_span(record, errors)}, mastery missed a student’s next few marks on a concept by "
        f"about {_miss(errors.overall[Method.MODEL], scale)} {scale.unit} (RMSE), much of which is "
        f"luck. The model {additive}. It {plain}."
    )
    model, baseline = record.order[Method.MODEL], record.order[Method.ADDITIVE]
    if np.isfinite([model, baseline]).all():
        sentence += (
            f" Its order of classmates correlates {model:z.2f} with those marks, and the "
            f"baseline’s {baseline:z.2f}."
        )
    return sentence


def on_totals(record: TrackRecord, scale: Scale = PERCENTAGES) -> str:
    """How far the forecast missed each student's total, beside the better of the averages."""
    model, plain, decaying = (_miss(miss, scale) for miss in record.totals.overall.values())
    ((rival, lead),) = record.totals.leads.items()
    return (
        f"Over {_span(record, record.totals)}, the model missed a student’s total by {model} "
        f"{scale.unit} on average, the plain average by {plain} and the decaying average by "
        f"{decaying}. The model {against(f'the {METHODS[rival].lower()}', lead)}."
    )


def _miss(share: float, scale: Scale) -> str:
    return f"{share * scale.full_marks:.{2 if scale.levels else 1}f}"


def _span(record: TrackRecord, errors: Errors) -> str:
    """What these errors rest on. Some assessments have a total, but too few marks on a concept."""
    checked = len(record.totals.by_assessment)
    span = count(checked, "assessment")
    if record.in_stretches:
        span = f"{checked} stretch{'es' * (checked > 1)} of work"
    used = len(errors.by_assessment)
    some = f"{used} of " * (used < checked)
    sample = f", for {record.sampled} of the students" * bool(record.sampled)
    return f"{some}the last {span}{sample}"
