"""Saving a mark and seeing the plan, in a course of 20 classes and in a lone class.

python -m benchmarks.saving

The two take turns in Chromium, so a change in the machine's speed touches both. It needs what
`benchmarks.journeys` does.
"""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.journeys import SAVE_AND_PLAN, Steps, medians, one_mark
from benchmarks.stopwatch import chromium, started
from benchmarks.stores import Size, fill
from dashboard.server.rehearsal import rehearse_all

CLASSES, ROUNDS, SEED = (1, 20), 9, 100


def in_turns(pages: Sequence[Page]) -> Steps:
    """Each round changes another mark, so no fit is one that was kept."""
    for number in range(ROUNDS):
        for classes, page in zip(CLASSES, pages, strict=True):
            yield f"A course of {classes}", dict(one_mark(page, number))[SAVE_AND_PLAN]


if __name__ == "__main__":
    rehearse_all()
    with chromium() as browser, ExitStack() as stack:
        pages = []
        for classes in CLASSES:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            fill(folder, Size(1, classes), SEED)
            pages.append(stack.enter_context(started(browser, folder)).page)
        seconds = medians(in_turns(pages))
    print(seconds.to_string(), f"Ratio: {seconds.iloc[1] / seconds.iloc[0]:.1f}", sep="\n")
