"""Seconds through the library and the command, on simulated classes: python -m benchmarks.speed"""

import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

import pandas as pd

from benchmarks.timing import SIZES, seconds, simulated
from dashboard.store import Store
from kt_core import explain, make_tracer, read_gradebook
from kt_core.gradebooks.export import to_csv
from kt_core.records.importing import import_gradebook
from kt_core.records.tagging import suggest_tags

COMMAND = Path(sys.executable).with_name("masterymap")


def figures(answers: pd.DataFrame, folder: Path) -> dict[str, float]:
    path = folder / "marks.csv"
    path.write_text(to_csv(answers), encoding="utf-8")
    tracer, gradebook, store = make_tracer().fit(answers), read_gradebook(path), Store(folder)
    names = map(str, count())

    def save() -> int:
        return store.change(next(names), "upload", lambda r: import_gradebook(r, gradebook).records)

    def command(*arguments: str) -> float:
        return seconds(lambda: subprocess.run([COMMAND, *arguments], capture_output=True), 3)

    cell = (tracer, answers, "S0003", "Concept 2")
    records = store.load(class_id := save())
    return {
        "read_gradebook": seconds(lambda: read_gradebook(path).answers),
        "fit and mastery": seconds(lambda: make_tracer().fit(answers).mastery(answers)),
        "explain, SHAP": seconds(lambda: explain(*cell)),
        "explain, LIME": seconds(lambda: explain(*cell, method="lime")),
        "explain with stability": seconds(lambda: explain(*cell).stability),
        "suggest tags": seconds(lambda: suggest_tags(records)),
        "open a saved class": seconds(lambda: store.load(class_id).answers()),
        "preview a second upload": seconds(lambda: import_gradebook(records, gradebook)),
        "save an upload": seconds(save, 3),
        "masterymap --help": command("--help"),
        "masterymap read": command("read", str(path)),
        "masterymap trace": command("trace", str(path)),
    }


if __name__ == "__main__":
    table = {}
    for name, size in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            table[name] = figures(simulated(*size), Path(folder))
    print(pd.DataFrame(table).round(3).to_string())
