"""The trainer's penalties, each against a direct calculation and then in training."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch
from driving import click, figures, labelled, start, stored, words

from kt_core import TRACERS, make_tracer
from kt_core.data.answers import tidy
from kt_core.gradebooks.export import to_csv
from kt_core.simulation.curriculum import simulate_curriculum, with_spurious_link
from kt_core.tracers.deep import ftsd, knowledge_aware, right_reasons
from kt_core.tracers.deep.batches import Batch
from kt_core.tracers.deep.curriculum import Curriculum
from kt_core.tracers.deep.vocabulary import Vocabulary
from kt_core.tracers.encoding import EncodedAnswers

pytestmark = pytest.mark.slow
ANSWERS, NEEDS = simulate_curriculum(topics=2, weeks=5)
HISTORY = ANSWERS.query("student == 'S0003'").reset_index(drop=True)[:11]
SOURCE, TARGET = "Topic 1 step 1", "Topic 2 step 2"


@cache
def fitted(name="dkt", **weights):
    return make_tracer(name, prerequisites=NEEDS, **weights).fit(ANSWERS)


def pieces(answers):
    """The fitted network, these answers as its batch, and the curriculum."""
    tracer, log = fitted(), EncodedAnswers.of(tidy(answers))
    batch = Batch.of(
        tracer.vocabulary_.rows(log), log.starts[:-1], np.diff(log.starts), torch.float64
    )
    topics = EncodedAnswers.of(tidy(ANSWERS)).topic_of
    return tracer.network_, batch, Curriculum.of(tracer.vocabulary_, NEEDS, topics)


def path(history, concept):
    """Mastery after each answer, through the public interface."""
    prefixes = (history[: n + 1] for n in range(len(history)))
    return np.array(
        [fitted().what_if(rows, rows[["score"]].T.to_numpy(), concept)[0] for rows in prefixes]
    )


def seeded(seed):
    return torch.Generator().manual_seed(seed)


def drawn(batch, seed):
    return fitted().vocabulary_.concepts[int(batch.one_link(seeded(seed))[0])]


def test_related_concepts_share_a_topic_or_a_chain_even_through_an_unassessed_one():
    answers = pd.DataFrame(
        {"student": "s", "item": list("abcde"), "concepts": list("ABCDE"), "score": 1}
    )
    vocabulary = Vocabulary.of(EncodedAnswers.of(tidy(answers)))
    found = Curriculum.of(vocabulary, {"B": ["X"], "X": ["A"], "C": ["A"]}, {"C": "T", "D": "T"})
    names = vocabulary.concepts
    assert [names[pair].tolist() for pair in found.pairs.numpy()] == [["C", "A"]]
    unrelated = {names[a] + names[b] for a, b in found.unrelated.nonzero().tolist() if a < b}
    assert unrelated == {"AD", "BC", "BD"}


def test_overreach_is_the_squared_excess_over_each_prerequisite(monkeypatch):
    monkeypatch.setattr(knowledge_aware, "MARGIN", margin := -0.1)
    excess = [
        path(HISTORY, concept) - path(HISTORY, need) - margin for concept, (need,) in NEEDS.items()
    ]
    assert np.min(excess) < 0 < np.max(excess)
    found = knowledge_aware.overreach(*pieces(HISTORY), seeded(0))
    assert float(found) == pytest.approx(np.mean(np.clip(excess, 0, None) ** 2))


@pytest.mark.parametrize("seed", range(4))
def test_stray_dependence_is_the_change_when_the_other_topic_scores_its_baseline(seed):
    network, batch, curriculum = pieces(HISTORY)
    concept = drawn(batch, seed)
    other = ~HISTORY["concepts"].str.startswith(concept[:7]) & (concept != "Overall")
    without = HISTORY.assign(score=HISTORY["score"].mask(other, batch.baseline[0].numpy()))
    expected = np.mean((path(HISTORY, concept) - path(without, concept)) ** 2)
    found = right_reasons.stray_dependence(network, batch, curriculum, seeded(seed))
    assert float(found) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_witness_is_the_least_squares_line_of_each_window(seed):
    network, batch, curriculum = pieces(HISTORY)
    concept = drawn(batch, seed)
    mastery, surprise = path(HISTORY, concept), HISTORY["score"] - batch.baseline[0].numpy()
    own = (HISTORY["concepts"] == concept) | (concept == "Overall")
    inputs = np.column_stack(
        [np.ones(len(own)), (surprise * own).cumsum(), (surprise * ~own).cumsum()]
    )
    gaps = []
    for first in range(0, len(own), ftsd.WINDOW):
        x, y = inputs[first : first + ftsd.WINDOW], mastery[first : first + ftsd.WINDOW]
        gaps += list(y - x @ np.linalg.lstsq(x, y)[0])
    found = ftsd.witness_deviation(network, batch, curriculum, seeded(seed))
    assert float(found) == pytest.approx(np.mean(np.square(gaps)), rel=0.01)


def test_padding_changes_no_witness():
    _, alone, _ = pieces(HISTORY)
    _, padded, _ = pieces(pd.concat([HISTORY, ANSWERS.query("student == 'S0004'")]))
    mastery = torch.rand(padded.real.shape, dtype=torch.float64, generator=seeded(0))
    gaps = ftsd.witness_gaps(mastery, padded, torch.tensor(1))[:1, : len(HISTORY)]
    expected = ftsd.witness_gaps(mastery[:1, : len(HISTORY)], alone, torch.tensor(1))
    torch.testing.assert_close(gaps, expected)


@pytest.mark.parametrize(("name", "weight"), [("ftsd", 300), ("knowledge_aware", 100)])
def test_training_lowers_what_is_penalised(name, weight):
    assert (
        fitted(**{name: weight}).penalties(ANSWERS)[name] < 0.7 * fitted().penalties(ANSWERS)[name]
    )


def test_a_spurious_link_in_the_training_data_is_removed():
    planted = with_spurious_link(simulate_curriculum(students=90, topics=2).answers, SOURCE, TARGET)
    history = ANSWERS.query("student == 'S0003'")
    scores = np.array([history["score"].mask(history["concepts"] == SOURCE, s) for s in (0.0, 1.0)])
    plain, penalised = (
        np.diff(
            make_tracer("dkt", right_reasons=weight).fit(planted).what_if(history, scores, TARGET)
        )[0]
        for weight in (0, 100)
    )
    assert plain > 0.25
    assert abs(penalised) < 0.25 * plain


@pytest.mark.parametrize("name", [name for name, model in TRACERS.items() if model.neural])
def test_every_network_trains_with_all_of_them(name):
    few = ANSWERS[ANSWERS["student"] < "S0004"][:36]
    weights = {"ftsd": 1, "knowledge_aware": 1, "right_reasons": 1000}
    plain, penalised = (make_tracer(name, prerequisites=NEEDS, **w).fit(few) for w in ({}, weights))
    assert np.isfinite(penalised.predict(few)).all()
    assert penalised.penalties(few)["right_reasons"] < plain.penalties(few)["right_reasons"]


@pytest.mark.parametrize("name", ["knowledge_aware", "right_reasons"])
def test_a_penalty_with_no_curriculum_to_read_is_refused(name):
    with pytest.raises(ValueError, match=f"{name} needs"):
        make_tracer("dkt", **{name: 1}).fit(ANSWERS.drop(columns="topics"))


def test_the_models_page_plots_a_penalised_network_and_says_what_one_lacks():
    stored(to_csv(ANSWERS.drop(columns="topics").query("student < 'S0013'")))
    app = start("models")
    labelled(app.multiselect, "Models").set_value(["gru"])
    click(app, "Compare")
    labelled(app.multiselect, "Also train").set_value(["ftsd", "knowledge_aware"]).run()
    assert [trace["name"] for trace in figures(app)[-1]["data"]] == ["GRU", "GRU + FTSD"]
    assert "Training with knowledge-aware loss needs prerequisites" in words(app)
