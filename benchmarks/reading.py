"""A million simulated marks, beside pandas.read_csv: python -m benchmarks.reading

The times are by the wall clock, and both readers use every core, so run it on an idle machine.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import simulated, wall_seconds
from kt_core import read_gradebook

SAMPLE = Path(__file__).parents[1] / "tests" / "samples" / "assistments.csv"


def logs() -> Iterator[tuple[str, pd.DataFrame]]:
    answers = simulated(2500, 10, 10, 4)
    yield "answers table, dates", answers
    ticks = pd.to_timedelta(np.arange(len(answers)), unit="s")
    yield "answers table, timestamps", answers.assign(time=(times := answers["time"] + ticks))
    written = times.dt.strftime("%m/%d/%Y %I:%M:%S %p")
    yield "answers table, American timestamps", answers.assign(time=written)
    yield "answers table, accents", answers.assign(student="Zoë " + answers["student"])

    wide = answers.pivot_table("score", "student", "item").add_suffix(" /1")
    yield "a row per student", wide.reset_index()

    random = np.random.default_rng(7)
    log = pd.read_csv(SAMPLE, encoding="latin-1").sample(len(answers), replace=True, random_state=7)
    yield (
        "ASSISTments, 30 columns",
        log.assign(
            order_id=random.permutation(len(log)),
            user_id=pd.factorize(answers["student"])[0],
            problem_id=pd.factorize(answers["item"])[0],
            skill_id=pd.factorize(answers["concepts"])[0],
            skill_name=answers["concepts"].to_numpy(),
            ms_first_response=random.integers(1000, 99_000, len(log)),
        ),
    )


def read(path: Path) -> pd.DataFrame:
    return read_gradebook(path).answers


if __name__ == "__main__":
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, log in logs():
            log.to_csv(path := Path(folder) / "log.csv", index=False)
            ours, theirs = wall_seconds(partial(read, path), partial(pd.read_csv, path), repeats=7)
            table[name] = {"read_gradebook": ours, "read_csv": theirs, "ratio": ours / theirs}
    print(pd.DataFrame(table).T.round(2).to_string())
