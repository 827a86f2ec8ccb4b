"""Seconds from click to drawn in Chromium, beside a bare app: python -m benchmarks.pages

The bare app replays what ours sent, under the same server settings. `useful` and `first` are of a
page's first visit, and `again` is the median of later ones. It needs the test extra, `chromium` on
PATH, and Linux.
"""

import argparse
import json
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import pandas as pd
from playwright.sync_api import Browser, Page
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.serving import link_to, memory
from benchmarks.stopwatch import OURS, Tab, Wait, chromium, started, timed
from benchmarks.stores import STORES, fill
from dashboard import navigation
from dashboard.server.rehearsal import rehearse_all

ROOT = Path(__file__).parents[1]
BARE = (
    sys.executable,
    "-m",
    "streamlit",
    "run",
    "bare.py",
    "--server.headless=1",
    "--logger.level=error",
    "--server.port",
)
TITLES = {name: t for pages in navigation.MENU.values() for name, (t, _) in pages.items()}
START = "Start to first screen"
STARTS = 3
"""Of each app in turn. The median counts."""


class Recorder:
    """Keeps what the server sends to a tab, and writes it down for the bare app."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._frames = folder, list[bytes]()
        self._by_hash = dict[str, ForwardMsg]()
        shutil.copy(ROOT / "benchmarks" / "bare.py", folder)
        shutil.copytree(ROOT / ".streamlit", folder / ".streamlit")
        (folder / "menu.json").write_text(json.dumps(navigation.MENU), "utf-8")

    def listen(self, page: Page) -> None:
        page.on("websocket", lambda socket: socket.on("framereceived", self._received))

    def write(self, name: str) -> None:
        """The page as it now stands, without the spinners that came and went."""
        shown: dict[tuple[int, ...], bytes] = {}
        for message in map(ForwardMsg.FromString, self._frames):
            place = tuple(message.metadata.delta_path)
            if known_as := message.ref_hash or message.hash:
                message = self._by_hash.setdefault(known_as, message)
            if message.HasField("new_session"):
                shown.clear()
            elif message.delta.WhichOneof("type") in ("new_element", "add_block"):
                copy = ForwardMsg(delta=message.delta)
                copy.metadata.delta_path.extend(place)
                shown[place] = copy.SerializeToString()
        self._frames.clear()
        (self._folder / f"{name}.pickle").write_bytes(pickle.dumps(list(shown.values())))

    def _received(self, frame: bytes | str) -> None:
        self._frames.append(frame if isinstance(frame, bytes) else frame.encode())


def visits(tab: Tab, names: list[str], rounds: int, after: Callable[[str], None]) -> pd.DataFrame:
    """Goes round the pages, and ends each round on This week, where the app started."""
    waits: dict[str, list[Wait]] = {}
    for _ in range(rounds):
        for name in [*names, "week"]:
            wait = timed(tab.page, link_to(tab.page, TITLES[name]).click)
            waits.setdefault(TITLES[name], []).append(wait)
            after(name)
    rows = {
        title: (*first, median([wait.whole for wait in later] or [float("nan")]))
        for title, (first, *later) in waits.items()
    }
    return pd.DataFrame(rows, index=["useful", "first", "again"]).T


def start(browser: Browser, folder: Path, command: Sequence[str]) -> Wait:
    with started(browser, folder, command, reading=0) as tab:
        return tab.start


def beside_bare(browser: Browser, folder: Path, names: list[str], rounds: int) -> pd.DataFrame:
    recorder = Recorder(folder)
    with started(browser, folder, prepare=recorder.listen) as tab:
        ours = visits(tab, names, rounds, recorder.write)
        print(f"The server holds {memory(tab.process):.0f} MB.")
    # Listening takes the browser some time, so the bare app is listened to as well.
    with started(browser, folder, BARE, recorder.listen) as tab:
        bare = visits(tab, names, rounds, lambda name: None)
    starts = pd.DataFrame(
        [(*start(browser, folder, OURS), start(browser, folder, BARE).whole) for _ in range(STARTS)]
    ).median()
    ours.loc[START, ["useful", "first"]], bare.loc[START, "first"] = starts[:2].tolist(), starts[2]
    ratio = ours / bare.assign(useful=bare["first"])
    return pd.concat({"ours": ours, "bare": bare[["first", "again"]], "ratio": ratio}, axis=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", nargs="*", default=list(STORES), help=", ".join(STORES))
    parser.add_argument("--pages", nargs="+", choices=list(TITLES)[1:], default=list(TITLES)[1:])
    parser.add_argument("--rounds", type=int, default=3, help="each visits every page")
    parser.add_argument("--seed", type=int, default=100)
    given = parser.parse_args()
    rehearse_all()
    with chromium() as browser:
        for store in given.stores:
            with tempfile.TemporaryDirectory() as temporary:
                fill(Path(temporary), STORES[store], given.seed)
                table = beside_bare(browser, Path(temporary), given.pages, given.rounds)
            print(store, table.round(2).to_string(), sep="\n", flush=True)
