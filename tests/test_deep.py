"""What is particular to the neural tracers. The contract tests cover what all tracers share."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import torch
from builders import cell, plus, quizzes
from scipy.integrate import solve_ivp
from scipy.special import softmax

from kt_core import TRACERS, explain, make_tracer
from kt_core.data.answers import tidy
from kt_core.simulation.students import simulate_class
from kt_core.tracers.deep import attention, expo, training
from kt_core.tracers.deep.batches import MOST_CELLS, Batch, batches
from kt_core.tracers.deep.dgmn import practice_and_lapse
from kt_core.tracers.deep.dkt_plus import DKTPlusNetwork
from kt_core.tracers.deep.dkvmn import Recurrence
from kt_core.tracers.deep.network import no_dropout
from kt_core.tracers.deep.vocabulary import Vocabulary
from kt_core.tracers.encoding import EncodedAnswers

pytestmark = pytest.mark.slow
every_network = pytest.mark.parametrize("name", [k for k, model in TRACERS.items() if model.neural])
assert_close = torch.testing.assert_close
ANSWERS, TRUTH = simulate_class(concepts=4, quizzes=5, seed=1)


@cache
def fitted(name):
    return make_tracer(name).fit(ANSWERS)


def noise(*shape):
    return torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


def one_batch(answers):
    log = EncodedAnswers.of(tidy(answers))
    rows = Vocabulary.of(log).rows(log)
    return Batch.of(rows, log.starts[:-1], np.diff(log.starts), torch.float64)


@every_network
def test_mastery_is_near_the_simulated_truth(name):
    """Over two seeds, since a network's error varies by a tenth from one to the next."""
    tracers = fitted(name), make_tracer(name, seed=1).fit(ANSWERS)
    found = pd.concat(tracer.mastery(ANSWERS) for tracer in tracers)
    found = found.merge(TRUTH, on=["student", "concept"])
    true = found["mastery_y"]
    class_level = true.groupby(found["concept"]).transform("mean")
    assert (found["mastery_x"] - true).abs().mean() < 0.7 * (class_level - true).abs().mean()
    assert found[["low", "high"]].isna().all(axis=None)


@every_network
def test_work_on_a_concept_counts_most_toward_that_concept(name):
    history = ANSWERS.query("student == 'S0001'")
    own = (history["concepts"] == "Concept 2").to_numpy()
    scores = np.array([np.where(own, score, 0.5) for score in (0.0, 1.0)])
    gain = {
        concept: np.diff(fitted(name).what_if(history, scores, concept))[0]
        for concept in history["concepts"].unique()
    }
    assert max(gain, key=gain.get) == "Concept 2"
    assert gain["Concept 2"] > 0.1


@every_network
def test_each_step_starts_where_the_last_ended_within_a_day(name):
    steps = fitted(name).trajectory(ANSWERS, overall=True).query("concept == 'Overall'")
    previous = steps.groupby(["student", "time"])["mastery"].shift().dropna()
    np.testing.assert_allclose(steps["before"][previous.index], previous)


def test_an_unseen_concept_is_read_as_overall():
    answers = plus(ANSWERS, student="S0001", concepts="Surds", score=1.0)
    surds, overall = (cell(fitted("gru"), answers, "S0001", k) for k in ("Surds", "Overall"))
    assert surds["mastery"] == pytest.approx(overall["mastery"])


def test_a_students_own_scores_are_left_out_of_the_baseline_in_training():
    answers = plus(quizzes([0.5]), student="s00", score=0.0)

    def baseline(score):
        answers.loc[answers.index[-1], "score"] = score
        log = EncodedAnswers.of(tidy(answers))
        last = log.source_row.argmax()
        return [Vocabulary.of(log).rows(log, training=t).baseline[last] for t in (True, False)]

    in_training, afterward = np.subtract(baseline(1.0), baseline(0.0))
    assert abs(in_training) < 0.001 < 0.1 < afterward


def test_batches_hold_every_run_once_and_stay_small():
    log = EncodedAnswers.of(tidy(ANSWERS))
    lengths = np.array([0, 3, 1800, 700, *400 * [40]])
    rows = Vocabulary.of(log).rows(log)
    made = list(batches(rows, np.zeros_like(lengths), lengths, torch.float64))
    assert sorted(np.concatenate([runs for runs, _ in made])) == list(range(len(lengths)))
    for runs, batch in made:
        assert batch.real.numel() <= MOST_CELLS
        assert batch.real.sum(dim=1).tolist() == lengths[runs].tolist()


def test_early_stopping_restores_the_best_weights():
    network, drawn = torch.nn.ParameterList([torch.zeros(1)]).requires_grad_(False), []

    def rounds():
        for number, loss in enumerate([5, 3, 4, 2, *20 * [2.5]]):
            drawn.append(loss)
            network[0].fill_(number)
            yield loss, network

    shares = []
    assert training.keep_best(rounds(), shares.append)[0] == 3
    assert len(drawn) == 4 + training.PATIENCE
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_the_students_held_out_are_not_trained_on():
    log = EncodedAnswers.of(tidy(quizzes(60 * [0.5], students=10)))
    rows = Vocabulary.of(log).rows(log)._replace(item=log.student)
    parts = training.split(rows, log.starts, training.CLASS, torch.Generator())
    trained, held_out = (torch.cat([batch.item[batch.real] for batch in part]) for part in parts)
    assert len(trained) + len(held_out) == len(log.item)
    assert set(held_out.tolist()) == {4, 9}
    assert not torch.isin(trained, held_out).any()
    assert max(batch.real.shape[1] for batch in parts[0]) <= training.LONGEST_RUN


def test_threads_that_fit_at_once_neither_use_nor_move_the_global_generator():
    names = ["dkt-plus", "sakt", "dgmn"]
    alone = [fitted(name).predict(ANSWERS) for name in names]
    torch.rand(1)
    state = torch.get_rng_state()
    with ThreadPoolExecutor(len(names)) as pool:
        together = pool.map(lambda name: make_tracer(name).fit(ANSWERS).predict(ANSWERS), names)
    np.testing.assert_array_equal(list(together), alone)
    assert torch.equal(torch.get_rng_state(), state)


def test_importing_and_fitting_change_no_global_setting():
    script = """
import os, torch
from kt_core import make_tracer
from kt_core.simulation.students import simulate_class

def settings():
    return (
        dict(os.environ), torch.get_num_threads(), torch.get_default_dtype(),
        torch.get_default_device(), torch.is_grad_enabled(), torch.get_rng_state().tolist(),
    )

before = settings()
make_tracer("ode", expo=1).fit(simulate_class(students=3).answers)
assert settings() == before
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_another_seed_gives_another_network():
    other = make_tracer("dkt", seed=1).fit(ANSWERS)
    assert not np.allclose(other.predict(ANSWERS), fitted("dkt").predict(ANSWERS))


def resaved(**changes):
    buffer = BytesIO()
    np.savez(buffer, **dict(np.load(BytesIO(fitted("dkt").saved()))) | changes)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "spoilt",
    [
        lambda: b"",
        lambda: fitted("dkt").saved()[:-100],
        lambda: fitted("dkt-plus").saved(),
        lambda: resaved(any_question=np.zeros(3)),
        lambda: resaved(item_tally=np.zeros((1, 2))),
        lambda: resaved(concept_tally=np.full((5, 2), np.nan)),
        lambda: resaved(any_question=np.array([{"needs": "pickle"}])),
    ],
)
def test_damaged_or_foreign_bytes_are_refused_and_change_nothing(spoilt):
    tracer = make_tracer("dkt").restore(resaved())
    with pytest.raises(ValueError, match="saved"):
        tracer.restore(spoilt())
    np.testing.assert_array_equal(tracer.predict(ANSWERS), fitted("dkt").predict(ANSWERS))


@pytest.mark.parametrize("name", ["dkt", "akt"])
def test_common_questions_get_weights_of_their_own_which_are_saved(name):
    answers = plus(quizzes([0.5], students=80), student="s00", score=1.0)
    tracer = make_tracer(name).fit(answers)
    assert tracer.network_.item_vectors.any(dim=1).tolist() == [False, *5 * [True]]
    restored = make_tracer(name).restore(tracer.saved())
    np.testing.assert_array_equal(restored.predict(answers), tracer.predict(answers))


@cache
def dkt_plus_changes(reconstruction, waviness):
    """Each answer's change in mastery, positive where it goes the way of the answer."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(DKTPlusNetwork, "reconstruction", reconstruction)
        patch.setattr(DKTPlusNetwork, "waviness", waviness)
        steps = make_tracer("dkt-plus").fit(ANSWERS).trajectory(ANSWERS)
    return (steps["mastery"] - steps["before"]) * (2 * steps["score"] - 1)


def test_reconstruction_makes_mastery_follow_the_answer():
    without, with_it = (dkt_plus_changes(weight, (0, 0)) for weight in (0, 1))
    assert with_it.mean() > 1.2 * without.mean()
    assert np.sign(with_it).mean() >= np.sign(without).mean()


def test_waviness_makes_mastery_steadier():
    without, with_it = (dkt_plus_changes(0, w) for w in ((0, 0), (0.03, 30)))
    assert with_it.abs().mean() < 0.8 * without.abs().mean()


def test_the_recurrence_has_the_right_gradient():
    inputs = noise(2, 3), noise(2, 5, 3).sigmoid(), noise(2, 5, 3)
    assert torch.autograd.gradcheck(Recurrence.apply, [x.requires_grad_() for x in inputs])


def test_the_memory_erases_and_adds_as_in_the_paper():
    network = fitted("dkvmn").network_
    address, answers = network.address(noise(1, 6, network.width)), noise(1, 6, network.width).cos()
    memory = [network.first_values]
    for shares, answer in zip(address[0], answers[0], strict=True):
        erased = memory[-1] * (1 - shares.outer(network.erase(answer).sigmoid()))
        memory.append(erased + shares.outer(network.add(answer).tanh()))
    assert_close(network.write(address, answers)[0], torch.stack(memory))


def test_the_forgetting_features_count_practice_and_the_answers_since():
    address = torch.eye(2)[[0, 0, 1, 1, 1, 0]][None]
    practice, lapse = practice_and_lapse(address)[0, :, 0].T
    assert practice.tolist() == [0, 1, 2, 2, 2, 2, 3]
    assert lapse.tolist() == [0, 0, 0, 1, 2, 3, 0]


def test_the_concept_graph_is_undirected_and_never_amplifies():
    graph = fitted("dgmn").network_.graph()
    assert_close(graph, graph.T)
    assert (graph >= 0).all()
    assert float(torch.linalg.eigvalsh(graph).abs().max()) == pytest.approx(1)


def test_monotonic_attention_matches_a_loop():
    layer, size = fitted("akt").network_.retriever, 7
    likeness = noise(1, attention.HEADS, size, size)
    distance = (torch.arange(size)[:, None] - torch.arange(size)).double()
    hidden = torch.where(distance < 0, -torch.inf, 0).double()
    expected = np.zeros(likeness.shape)
    for head, now in np.ndindex(attention.HEADS, size):
        scores, rate = likeness[0, head, now, : now + 1].numpy(), float(layer.rate()[head])
        apart = [(now - then) * softmax(scores)[then + 1 :].sum() for then in range(now + 1)]
        expected[0, head, now, : now + 1] = softmax(scores * np.exp(-rate * np.array(apart)))
    np.testing.assert_allclose(layer.weights(likeness, distance.clamp(min=0), hidden), expected)


@pytest.mark.parametrize("name", ["sakt", "akt"])
def test_attending_in_blocks_changes_nothing(name, monkeypatch):
    expected = fitted(name).predict(ANSWERS)
    monkeypatch.setattr(attention, "QUERIES_AT_ONCE", 7)
    np.testing.assert_allclose(fitted(name).predict(ANSWERS), expected)


@pytest.mark.parametrize("days", [0.5, 7, 60, 3650])
def test_the_flow_matches_a_fine_solution(days):
    network = fitted("ode").network_
    start = noise(network.width).tanh()
    exact = solve_ivp(
        lambda _, state: network.velocity(torch.tensor(state)).numpy(),
        (0, np.log1p(days / 7)),
        start.numpy(),
        rtol=1e-9,
    ).y[:, -1]
    found = network.flow(start, torch.tensor(days, dtype=torch.float64)).numpy()
    assert np.linalg.norm(found - exact) < 0.01 * np.linalg.norm(exact - start.numpy())


def test_the_ode_flows_then_jumps_at_every_answer():
    network = fitted("ode").network_
    batch = one_batch(ANSWERS.sample(frac=0.5, random_state=0).sort_index())
    answers = network.embed(batch, no_dropout)[1]
    state = answers.new_zeros(1, len(answers), network.width)
    for answer, gap in zip(answers.split(1, dim=1), batch.gap.T, strict=True):
        state = network.cell(answer, network.flow(state, gap))[1]
    assert_close(network.states(batch, no_dropout)[:, -1], state[0])


def test_the_ode_moves_with_the_calendar_but_not_as_last_checked():
    today = cell(fitted("ode"), ANSWERS, "S0001", "Overall")
    later = cell(fitted("ode"), ANSWERS, "S0001", "Overall", "2027-03-01")
    assert abs(later["mastery"] - today["mastery"]) > 0.005
    assert later["checked_mastery"] == pytest.approx(today["mastery"])


def test_expo_groups_answers_as_an_explanation_does():
    history = ANSWERS.query("student == 'S0001'")
    shown = explain(fitted("dkt"), ANSWERS, "S0001", "Concept 2").game.history["group"]
    found = expo.groups(one_batch(history), torch.tensor([[[2]]]), torch.tensor([[12]]))
    assert pd.factorize(found[0].numpy())[0].tolist() == pd.factorize(shown)[0].tolist()


def test_expo_does_not_penalise_an_additive_model():
    def penalty(link):
        def model(batch, probes):
            return link(batch.score.cumsum(dim=1) / 10)[..., None]

        return float(expo.infidelity(model, one_batch(ANSWERS), None, torch.Generator()))

    assert penalty(lambda total: total) < 1e-20 < 1e-6 < penalty(torch.square)


def test_expo_makes_explanations_more_faithful():
    plain, regularised = (
        np.mean([explain(tracer, ANSWERS, f"S000{n}", "Concept 1").fidelity for n in range(1, 10)])
        for tracer in (fitted("dkt"), make_tracer("dkt", expo=3000).fit(ANSWERS))
    )
    assert regularised < 0.5 * plain


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_senseless_expo_is_refused(weight):
    with pytest.raises(ValueError, match="expo is"):
        make_tracer("dkt", expo=weight)
