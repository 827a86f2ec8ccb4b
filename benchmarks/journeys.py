"""Seconds that a teacher waits in Chromium at each step of a job: python -m benchmarks.journeys

It needs the test extra, `chromium` on PATH, and Linux.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from os import environ
from pathlib import Path
from statistics import median

import pandas as pd
from playwright.sync_api import Browser, Page

from benchmarks.serving import link_to
from benchmarks.stopwatch import chromium, started, timed
from benchmarks.stores import STORES, WEEKS, fill
from dashboard.server import rehearsal
from kt_core.gradebooks.export import to_csv
from kt_core.school import School

Steps = Iterator[tuple[str, float]]
"""What was done, and the seconds that it took."""
SAVE_AND_PLAN = "Save it and see the plan again"


def click(page: Page, button: str) -> float:
    return timed(page, page.get_by_role("button", name=button).first.click).whole


def visit(page: Page, title: str) -> float:
    return timed(page, link_to(page, title).click).whole


def demo_clicks(browser: Browser) -> Steps:
    """Each on an empty store. The first follows `start.py`'s last step, with nothing compiled."""
    with tempfile.TemporaryDirectory() as compiled:
        began, cache = time.perf_counter(), {"NUMBA_CACHE_DIR": compiled}
        subprocess.run([sys.executable, "-m", rehearsal.__name__], env=environ | cache, check=True)
        yield "Compiling, at the end of the installation", time.perf_counter() - began
        for when in ("a fresh install", "a later start"):
            with (
                tempfile.TemporaryDirectory() as folder,
                started(browser, Path(folder), NUMBA_CACHE_DIR=compiled) as tab,
            ):
                yield f"Start to first screen, on {when}", tab.start.whole
                yield f"Demo click, on {when}", click(tab.page, "Try the demo class")


def one_mark(page: Page, number: int) -> Steps:
    """Changes this cell of the latest quiz in the grid, and goes back to the plan."""
    timed(page, page.get_by_role("link", name="Type marks").click)
    page.get_by_role("combobox", name="Assessment").fill(f"Quiz {WEEKS}")
    yield "Open a quiz in the grid", timed(page, lambda: page.keyboard.press("Enter")).whole
    cell = page.locator("tbody input").nth(number)
    other = "2" if cell.input_value() == "1" else "1"
    cell.click()
    began = time.perf_counter()
    page.keyboard.press(other)
    page.evaluate("new Promise(requestAnimationFrame)")
    yield "Type a mark", time.perf_counter() - began
    saving = click(page, "Save marks")
    yield "Save it", saving
    yield SAVE_AND_PLAN, saving + visit(page, "This week")


def upload(page: Page, folder: Path, number: int) -> Steps:
    """A new quiz for every class of the open course, in one file."""
    school = School(folder=folder)
    classes = school.classes()
    answers = school.course_records(classes[0].course).answers()
    quiz = answers[answers["assessment"] == f"Quiz {number + 1}"].drop(columns="kind")
    quiz = quiz.assign(
        assessment=f"Check {number + 1}",
        item=quiz["item"].str.replace("Quiz", "Check"),
        time=quiz["time"] + pd.Timedelta(weeks=WEEKS),
    )
    (path := folder / f"check-{number + 1}.csv").write_text(to_csv(quiz), "utf-8")
    visit(page, "Add marks")
    chooser, save = page.locator("input[type=file]").first, page.get_by_role("button", name="Save ")

    def choose() -> None:
        chooser.set_input_files(path)
        save.wait_for()

    yield "Upload a quiz, to its preview", timed(page, choose).whole
    yield "Save the upload and see the plan", timed(page, save.click).whole
    if len(school.classes()) != len(classes):
        raise RuntimeError("The quiz went to new classes, so its times say nothing.")


def downloads(page: Page) -> Steps:
    for label in ("Plan", "Slips", "Excel"):
        button = page.get_by_test_id("stDownloadButton").get_by_role("button", name=label)
        button.hover()
        began = time.perf_counter()
        with page.expect_download() as download:
            button.click()
        download.value.path()
        yield f"Download: {label}", time.perf_counter() - began


def heatmap_click(page: Page, row: int) -> Steps:
    visit(page, "Heatmap")
    columns = len(set(page.locator(".xtick text").all_text_contents()))
    cell = page.locator(".textpoint").nth(row * columns + 2)
    cell.hover(force=True)
    page.wait_for_selector(".hovertext")

    def follow() -> None:
        cell.click(force=True)
        page.get_by_text("A second opinion").wait_for()

    yield "Click a heatmap cell, to its explanation", timed(page, follow).whole


def jobs(browser: Browser, folder: Path, rounds: int) -> Steps:
    """Every round changes the marks, so nothing is timed that an earlier one has worked out."""
    with started(browser, folder) as (page, *_):
        for number in range(rounds):
            yield from one_mark(page, number)
            yield from downloads(page)
            yield from heatmap_click(page, number + 1)
            yield from upload(page, folder, number)
        visit(page, "Models")
        yield "Compare eight models, once", click(page, "Compare")


def medians(steps: Steps) -> pd.Series:
    taken = defaultdict(list)
    for step, seconds in steps:
        taken[step].append(seconds)
    return pd.Series({step: median(seconds) for step, seconds in taken.items()}).round(2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    choices = ["demo", *STORES]
    parser.add_argument("stores", nargs="*", default=choices, help=", ".join(choices))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=100)
    given = parser.parse_args()
    rehearsal.rehearse_all()
    with chromium() as browser:
        for store in given.stores:
            with tempfile.TemporaryDirectory() as temporary:
                if store == "demo":
                    found = medians(demo_clicks(browser))
                else:
                    fill(Path(temporary), STORES[store], given.seed)
                    found = medians(jobs(browser, Path(temporary), given.rounds))
            print(store, found.to_string(), sep="\n", flush=True)
