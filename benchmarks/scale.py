"""What ten times the answers cost `masterymap trace`: python -m benchmarks.scale

Each simulated file is traced in a process of its own. The figures for a tiny file, which are those
of loading the libraries, are taken off before dividing. It needs Linux.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import simulated
from kt_core.gradebooks.export import to_csv

TINY, BASE = (5, 2, 2, 2), (500, 20, 10, 5)
GROWN = {
    "students": (5000, 20, 10, 5),
    "concepts": (500, 200, 10, 5),
    "questions in a quiz": (500, 20, 10, 50),
    "weeks of history": (500, 20, 100, 5),
}
TRACE = """
import sys, time
start = time.perf_counter()
from dashboard.cli import main
main(["trace", sys.argv[1]])
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(time.perf_counter() - start, int(peak) / 1024, file=sys.stderr)
"""


def cost(size: tuple[int, int, int, int]) -> pd.Series:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "marks.csv").write_text(to_csv(simulated(*size)), "utf-8")
        done = subprocess.run([sys.executable, "-c", TRACE, path], capture_output=True, check=True)
    return pd.Series(map(float, done.stderr.split()[-2:]), ["seconds", "peak MB"])


if __name__ == "__main__":
    cost(TINY)
    tiny, base = cost(TINY), cost(BASE)
    print("A tiny file:", tiny.round(1).to_dict(), "\n500,000 answers:", base.round(1).to_dict())
    grown = pd.DataFrame({name: cost(size) for name, size in GROWN.items()}).T
    print(grown.join((grown - tiny) / (base - tiny), suffixes=("", ", ratio")).round(1).to_string())
