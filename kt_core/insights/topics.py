"""Topics: where each student stands on a group of concepts, now and through the term."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from kt_core.data.answers import on_concept, split_concepts, topic_of_concepts
from kt_core.insights.marks import CELL
from kt_core.insights.responses import MARKS, ResponseTable
from kt_core.insights.trends import Axis, positions
from kt_core.tracers.base import Tracer
from kt_core.tracers.encoding import EncodedAnswers
from kt_core.tracers.own_marks import RECENT, own_marks

MOST_POSITIONS = 16
"""Each point on a topic's path takes a run of the model, so a long term is read at this many."""


class Topic(NamedTuple):
    name: str
    concepts: tuple[str, ...]
    """Those that the class has marks on, in the order in which it met them."""
    label: str
    """Stands for the topic in a `concept` column. It is the name, unless a concept has that too."""


def topics_of(responses: ResponseTable) -> dict[str, Topic]:
    """The topics that the class has marks on, by label, in the order in which it met them."""
    topic_of, members = topic_of_concepts(responses.table), dict[str, list[str]]()
    for concept in filter(topic_of.__contains__, responses.concepts):
        members.setdefault(topic_of[concept], []).append(concept)
    labels = {name: f"{name} (topic)" if name in responses.concepts else name for name in members}
    return {label: Topic(name, tuple(members[name]), label) for name, label in labels.items()}


def by_topic(responses: ResponseTable) -> ResponseTable:
    """The same marks, tagged with the labels of their topics in place of their concepts."""
    table, labels = responses.table, _labels_by_concept(responses)
    tags = {
        cell: ";".join(labels[concept] for concept in split_concepts(cell) if concept in labels)
        for cell in table["concepts"].unique()
    }
    table = table.drop(columns="topics").assign(concepts=table["concepts"].map(tags).astype("str"))
    return ResponseTable(table, responses.as_of)


def topic_standing(
    tracer: Tracer, responses: ResponseTable, standing: pd.DataFrame
) -> pd.DataFrame:
    """`Tracer.standing` for topics, with their labels as `concept`, ready for `judge`.

    A topic's last sitting may test just one of its concepts. So its `recent` marks are the last
    ones on each concept, its `wider` marks are all of them, and a verdict has to agree with both.

    Args:
        tracer: The fitted model.
        responses: The class's marks, which must have topics.
        standing: The tracer's standing on concepts, for the same marks.
    """
    labels = {topic.name: label for label, topic in responses.found(topics_of).items()}
    now = tracer.topic_mastery(responses.table, responses.as_of)
    now = now.assign(concept=now.pop("topic").map(labels)).set_index(CELL)

    topic = standing["concept"].map(_labels_by_concept(responses))
    members = standing.groupby(["student", topic]).agg(
        {"mastery": "mean", "checked_mastery": "mean", "days_since": "min"}
    )
    moved = logit(members["checked_mastery"]) - logit(members["mastery"])
    checked = {
        f"checked_{name}": expit(logit(now[name]) + moved.fillna(0))
        for name in ("mastery", "low", "high")
    }
    marks = _own_marks(responses.found(by_topic))
    recent = _last_on_each_concept(responses).reindex(marks.index, fill_value=0.0)
    spans = {"latest": recent, "recent": recent, "wider": marks[["gained", "available"]]}
    for span, totals in spans.items():
        marks[[f"{span}_gained", f"{span}_available"]] = totals.to_numpy()
    return now.assign(days_since=members["days_since"], **checked).join(marks).reset_index()


def topic_steps(tracer: Tracer, answers: pd.DataFrame, topic: Topic, axis: Axis) -> pd.DataFrame:
    """The answers on a topic, with its `mastery` after each student's last one at each position.

    `answers` holds whole records, from `ResponseTable.table`. As in a look back, each point is the
    mean over those of the topic's concepts that had been met by then.
    """
    steps = answers[on_concept(answers, *topic.concepts)]
    steps = steps.assign(answers=steps.groupby("student").cumcount() + 1, mastery=np.nan)
    place = pd.Series(pd.factorize(positions(steps, axis), sort=True)[0], steps.index)
    # A point takes in the rest of its paper, unless answers are counted one by one.
    ends = answers.index.to_series()
    if axis != Axis.ATTEMPT:
        ends = ends.groupby([answers["student"], positions(answers, axis)]).transform("max")
    for at in np.unique(np.linspace(place.max(), 0, MOST_POSITIONS).round()):
        last = steps.index.to_series()[place == at].groupby(steps["student"]).max()
        reached = ends[steps.index][place <= at].groupby(steps["student"]).max()
        found = tracer.topic_mastery(answers[answers.index <= answers["student"].map(reached)])
        mastery = found[found["topic"] == topic.name].set_index("student")["mastery"]
        steps.loc[last, "mastery"] = mastery[last.index].to_numpy()
    return steps


def _labels_by_concept(responses: ResponseTable) -> dict[str, str]:
    topics = responses.found(topics_of).values()
    return {concept: topic.label for topic in topics for concept in topic.concepts}


def _last_on_each_concept(responses: ResponseTable) -> pd.DataFrame:
    """`MARKS` by student and topic, from the student's last occasion on each of its concepts.

    While those are worth less than `RECENT`, it goes back one more occasion on each.
    """
    links = responses.links
    back = links.groupby(CELL)["occasion"].rank(method="dense", ascending=False)
    links = links.astype(dict.fromkeys(CELL, "str")).assign(back=back).sort_values("back")
    links["concept"] = links["concept"].map(_labels_by_concept(responses))
    rounds = links.drop_duplicates(["row", "concept"]).groupby([*CELL, "back"])
    totals = rounds[["weight", *MARKS]].sum()
    later = totals.groupby(CELL)["weight"].cumsum() - totals["weight"]
    return totals[later < RECENT].groupby(CELL)[MARKS].sum()


def _own_marks(responses: ResponseTable) -> pd.DataFrame:
    """`evidence` and the fields of `OwnMarks`, by student and concept."""
    log = EncodedAnswers.of(responses.table)
    weights = responses.table["weight"].to_numpy()[log.source_row]
    cells = pd.MultiIndex.from_product([log.students, log.concepts], names=CELL)
    evidence = np.bincount(log.link_cell, weights[log.link_row], len(cells))
    return pd.DataFrame({"evidence": evidence, **own_marks(log, weights)._asdict()}, cells)
