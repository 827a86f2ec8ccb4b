"""A race with pyBKT on a school's answers: python -m benchmarks.bkt DATA_FOLDER PYBKT_PYTHON

Both fit four-parameter BKT to the `fit` rows of the assist09 split, from a table in memory, and
are scored on the `test` rows. pyBKT takes a set of concepts as one skill. It runs with its default
of five random starts, and with one.

It needs an environment of its own, whose Python is PYBKT_PYTHON, to get its C++ build:

    pip install 'numpy<2' 'pandas<2.3' scikit-learn==1.5.2 requests setuptools wheel
    pip install --no-deps --no-binary pyBKT --no-build-isolation pyBKT==1.4.3
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.accuracy import auc, load
from benchmarks.timing import seconds
from kt_core import make_tracer

REPEATS = 5
RIVAL = """
import json, sys, time
import pandas as pd
from pyBKT.fit import E_step  # Only the C++ build has this module.
from pyBKT.models import Model

data, times = pd.read_csv(sys.argv[1]), []
for _ in range(int(sys.argv[2]) + 1):
    model, rows = Model(seed=0, num_fits=int(sys.argv[3])), data[data["part"] == "fit"].copy()
    start = time.perf_counter()
    model.fit(data=rows)
    times.append(time.perf_counter() - start)
predicted = model.predict(data=data).sort_values("order_id")["correct_predictions"]
print(json.dumps({"times": times[1:], "expected": predicted.tolist()}))
"""


def ours(data: pd.DataFrame) -> tuple[float, np.ndarray]:
    """The seconds that a fit takes, and each row's expected score."""
    answers, tracer = data[data["part"] == "fit"], make_tracer("bkt")
    return seconds(lambda: tracer.fit(answers), REPEATS), tracer.predict(data)


def theirs(data: pd.DataFrame, python: Path, starts: int) -> tuple[float, np.ndarray]:
    """The same for pyBKT. Where it predicts nothing, it is given the mean of the `fit` rows."""
    table = pd.DataFrame(
        {
            "order_id": np.arange(len(data)),
            "user_id": pd.factorize(data["student"])[0],
            "skill_name": data["concepts"],
            "correct": data["score"].astype(int),
            "part": data["part"],
        }
    )
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "answers.csv", index=False)
        command = [str(part) for part in (python, "-c", RIVAL, path, REPEATS, starts)]
        output = subprocess.check_output(command, text=True)
    result = json.loads(output.splitlines()[-1])
    mean = data["score"][data["part"] == "fit"].mean()
    return median(result["times"]), np.nan_to_num(result["expected"], nan=mean)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="the folder that holds splits/")
    parser.add_argument("python", type=Path, help="a Python that has pyBKT's C++ build")
    given = parser.parse_args()
    school = load(given.folder, "splits", "assist09")
    results = {
        "bkt": ours(school),
        "pyBKT, five starts": theirs(school, given.python, 5),
        "pyBKT, one start": theirs(school, given.python, 1),
    }
    for name, (time, expected) in results.items():
        scored = school.assign(expected=expected)[school["part"] == "test"]
        ratio = time / results["bkt"][0]
        print(f"{name}: fit {time:.3f} s ({ratio:.1f} × bkt's), AUC {auc(scored):.4f}")
