"""The fitted model as bytes, so that a large course opens without being fitted again."""

import pandas as pd

from kt_core.tracers.compiling import SOURCES
from kt_core.tracers.dynamic_irt.design import Columns
from kt_core.tracers.dynamic_irt.discrimination import Discrimination
from kt_core.tracers.dynamic_irt.easiness import SharedTerms
from kt_core.tracers.dynamic_irt.filter import Dynamics
from kt_core.tracers.dynamic_irt.fitting import Model
from kt_core.tracers.dynamic_irt.levels import ClassLevels
from kt_core.tracers.dynamic_irt.stages import Calendar
from kt_core.tracers.dynamic_irt.weights import EvidenceWeights
from kt_core.tracers.saving import packed, unpacking

KIND = [SOURCES, "dynamic-irt"]
"""Fitting takes seconds at most, so any change to the models' code calls for a new fit."""


def pack(model: Model) -> bytes:
    columns, calendar, weights = model.columns, model.columns.calendar, model.weights
    names = {
        "classes": calendar.classes,
        "concepts": calendar.concepts,
        "assessments": calendar.assessments,
        "tag_sets": columns.tag_sets,
        "items": model.items,
        "weighted_concepts": weights.by_concept.index,
    }
    arrays = {
        "papers": columns.papers.to_numpy(),
        "stages": columns.stages,
        "coefficients": model.terms.coefficients,
        "questions": model.terms.questions,
        "information": model.terms.information,
        "variances": model.terms.variances,
        "levels": model.levels.levels,
        "intake": model.levels.intake,
        "item_discrimination": model.discrimination.by_item,
        "tag_set_discrimination": model.discrimination.by_tag_set,
        "item_answers": weights.by_item["answers"].to_numpy(),
        "item_noise": weights.by_item["noise"].to_numpy(),
        "concept_noise": weights.by_concept.to_numpy(),
    }
    texts = {name: index.tolist() for name, index in names.items()}
    header = [texts, model.topic_of, calendar.by_day, calendar.in_step, model.dynamics]
    return packed(KIND, header, arrays)


def unpack(saved: bytes) -> Model:
    """Raises ValueError unless `pack` made these bytes, in this version of the code."""
    with unpacking(saved, KIND) as ((texts, topic_of, by_day, in_step, dynamics), arrays):
        names = {name: pd.Index(values, dtype="str") for name, values in texts.items()}
        calendar = Calendar(
            names["classes"], names["concepts"], names["assessments"], by_day, in_step
        )
        columns = Columns(calendar, names["tag_sets"], pd.Index(arrays["papers"]), arrays["stages"])
        by_item = {"answers": arrays["item_answers"], "noise": arrays["item_noise"]}
        return Model(
            columns,
            names["items"],
            topic_of,
            SharedTerms(
                arrays["coefficients"],
                arrays["questions"],
                arrays["information"],
                arrays["variances"],
            ),
            ClassLevels(columns, arrays["levels"], arrays["intake"]),
            Discrimination(arrays["item_discrimination"], arrays["tag_set_discrimination"]),
            EvidenceWeights(
                pd.DataFrame(by_item, names["items"]),
                pd.Series(arrays["concept_noise"], names["weighted_concepts"]),
            ),
            Dynamics(*dynamics),
        )
