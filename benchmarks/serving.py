"""Start a server, and find the way round its pages in a browser."""

import http.client
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Locator, Page

from dashboard.navigation import MENU

MASTERYMAP = (sys.executable, "-c", "from dashboard.cli import main; main()")


def status(port: int, path: str = "/", host: str = "127.0.0.1") -> int:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", path, headers={"Host": f"{host}:{port}"})
        return connection.getresponse().status
    finally:
        connection.close()


@contextmanager
def served(command: Sequence[str], folder: Path, **environment: str) -> Iterator[tuple[int, int]]:
    """Runs the command with a free port added, and gives that port and the process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = subprocess.Popen(
        [*command, str(port)], cwd=folder, env=os.environ | environment, stdout=subprocess.DEVNULL
    )
    try:
        for _ in range(3000):
            with suppress(OSError):
                if status(port, "/_stcore/health") == 200:
                    break
            time.sleep(0.02)
        yield port, process.pid
    finally:
        process.terminate()
        process.wait()


def link_to(page: Page, title: str) -> Locator:
    """Opens the menu that holds the link, if it is in one."""
    menu = next(menu for menu, pages in MENU.items() if title in dict(pages.values()))
    if menu:
        page.get_by_test_id("stTopNavSection").filter(has_text=menu).click()
    kind = "stTopNavDropdownLink" if menu else "stTopNavLink"
    return page.get_by_test_id(kind).filter(has_text=title)


def memory(process: int, kind: str = "VmRSS") -> float:
    """In MB, on Linux. The peak is VmHWM."""
    return int(Path(f"/proc/{process}/status").read_text().split(f"{kind}:")[1].split()[0]) / 1024
