"""Seconds from click to drawn in Chromium, and the server's memory: python -m benchmarks.pages

It needs the test extra, `chromium` on PATH, and Linux.
"""

import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.speed import COMMAND
from benchmarks.timing import SIZES, simulated
from kt_core.gradebooks.export import to_csv

DRAWN = {
    "Trajectories": ".barlayer .point",
    "Tags": "[data-testid=stDataFrame] canvas",
    "Heatmap": ".heatmaplayer image",
}
EXPLAINED = "[aria-label^=LIME] .barlayer .point"


def journey(page: Page, path: Path) -> dict[str, float]:
    times: dict[str, list[float]] = {}

    def timed(name: str, act: Callable[[], object], drawn: str) -> None:
        start = time.perf_counter()
        act()
        page.wait_for_function("drawn => document.querySelector(drawn)", arg=drawn)
        times.setdefault(name, []).append(time.perf_counter() - start)
        page.wait_for_selector("[data-test-script-state=notRunning]")
        time.sleep(0.5)

    upload = page.locator("input[type=file]").first
    page.get_by_text("Just looking?").wait_for()
    timed(
        "upload to preview", lambda: upload.set_input_files(path), "[data-testid=stMarkdown] strong"
    )
    save = page.get_by_role("button", name="Save and open")
    save.wait_for()
    timed("save to first heatmap", save.click, DRAWN["Heatmap"])
    for visit in range(6):
        box = page.locator(".textpoint").nth(45 + visit).bounding_box() or {"x": 0, "y": 0}
        page.mouse.move(box["x"] + 2, box["y"] + 4)
        page.wait_for_selector(".hovertext")
        name = "cell to explanation" + ("" if visit else ", first")
        timed(name, partial(page.mouse.click, box["x"] + 2, box["y"] + 4), EXPLAINED)
        for name, drawn in DRAWN.items():
            timed(name, page.get_by_test_id("stTopNavLink").filter(has_text=name).click, drawn)
    return {name: median(values) for name, values in times.items()}


def figures(page: Page, answers: pd.DataFrame, folder: Path) -> dict[str, float]:
    (path := folder / "marks.csv").write_text(to_csv(answers), encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    start = time.perf_counter()
    flags = ["--no-browser", "--port", str(port), "--data-dir", str(folder)]
    server = subprocess.Popen([COMMAND, *flags], stdout=subprocess.DEVNULL)
    try:
        for _ in range(600):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        page.goto(f"http://127.0.0.1:{port}")
        page.get_by_text("Just looking?").wait_for()
        found = {"start to first screen": time.perf_counter() - start} | journey(page, path)
        peak = Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        return found | {"peak memory, MB": int(peak) / 1024}
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    table = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, size in SIZES.items():
            with tempfile.TemporaryDirectory() as folder:
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                table[name] = figures(page, simulated(*size), Path(folder))
    print(pd.DataFrame(table).round(2).to_string())
