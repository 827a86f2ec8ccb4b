"""The commands that read files and save nothing. Tables go to stdout, and notes to stderr.

Each imports what it alone needs, so that the others start sooner.
"""

from argparse import Namespace

from dashboard.cli import files
from dashboard.cli.files import print_table, say
from kt_core.tracers import DEFAULT_TRACER, TRACERS, installed, model_called


def run(options: Namespace) -> None:
    """Raises ValueError with a message for whoever typed the command."""
    if options.command == "trace":
        from dashboard.cli.trace import trace

        trace(options)
    elif options.command == "report":
        from dashboard.cli.report import report

        report(options)
    else:
        {"read": read, "compare": compare}[options.command](options)


def read(options: Namespace) -> None:
    print_table(files.answers_in(options.files, options, say).drop(columns="kind", errors="ignore"))


def compare(options: Namespace) -> None:
    from tqdm import tqdm

    from dashboard.wording.models import advice
    from kt_core.evaluation.comparison import Contest
    from kt_core.evaluation.splits import split_answers

    named = (options.models or "").lower().replace(",", " ").split()
    models = installed() if named == ["all"] else named
    models = models or [name for name, model in TRACERS.items() if not model.neural]
    for name in models:
        model_called(name)
    if not 0 < options.standard < 100:
        raise ValueError("--standard must be between 0 and 100.")
    answers = files.answers_in(options.files, options, say)
    contest = Contest(split_answers(answers, options.split), options.standard / 100)
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", disable=None, leave=False) as bar:
        comparison = contest.compare(models, lambda share: bar.update(share - bar.n))
    say("\n".join(comparison.sentences))
    if not comparison.trials:
        raise ValueError("No model could be compared.")
    if DEFAULT_TRACER in comparison.trials:
        say(advice(comparison, DEFAULT_TRACER))
    print_table(comparison.table.round(4).reset_index())
