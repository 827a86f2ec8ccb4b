"""Run the models on a few made-up marks, which compiles and loads all that they need.

Installing ends with `python -m dashboard.server.rehearsal`, so that no teacher's first click waits
for the compiler.
"""

from dashboard.charts.explanation import weights
from kt_core import TRACERS, explain, make_tracer, read_gradebook
from kt_core.explain import METHODS
from kt_core.school.scales import PERCENTAGES


def rehearse_default() -> None:
    """The default model, and its explanation by both methods."""
    answers = read_gradebook(b"student,item,score\nA,1,1\nA,2,0\nB,1,0\nB,2,1").answers
    tracer = make_tracer().fit(answers)
    tracer.standing(answers)
    tracer.trajectory(answers)
    for method in METHODS:
        explanation = explain(tracer, answers, "A", "Overall", method)
        weights(explanation.contributions, PERCENTAGES).to_json()


def rehearse_all() -> None:
    """Every model but the networks."""
    # A running app rehearses the default alone, and need not load these.
    from kt_core.evaluation import compare
    from kt_core.simulation.students import simulate_class

    rehearse_default()
    answers = simulate_class(students=10, concepts=2).answers
    models = [name for name, model in TRACERS.items() if not model.neural]
    for trial in compare(answers, models).trials.values():
        explain(trial.tracer, answers, "S0001", "Concept 1")


if __name__ == "__main__":
    rehearse_all()
