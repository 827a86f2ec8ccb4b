"""Drive a real server from Chromium."""

import http.client
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from playwright.sync_api import expect

from dashboard.navigation import MENU

expect.set_options(timeout=60_000)


def status(port, path="/", host="127.0.0.1"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", path, headers={"Host": f"{host}:{port}"})
        return connection.getresponse().status
    finally:
        connection.close()


@contextmanager
def server(folder, flags=("--no-browser",), **environment):
    """`masterymap`, started in a folder that has nothing to do with the project."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from dashboard.cli import main; main()", *flags]
    command += ["--port", str(port), "--data-dir", "classes"]
    process = subprocess.Popen(command, cwd=folder, env=os.environ | environment)
    try:
        for _ in range(600):
            with suppress(OSError):
                if status(port, "/_stcore/health") == 200:
                    break
            time.sleep(0.1)
        yield port
    finally:
        process.terminate()
        process.wait()


def visit(page, name):
    menu = next(menu for menu, pages in MENU.items() if name in dict(pages.values()))
    if menu:
        page.get_by_test_id("stTopNavSection").filter(has_text=menu).click()
    kind = "stTopNavDropdownLink" if menu else "stTopNavLink"
    page.get_by_test_id(kind).filter(has_text=name).click()


def settle(page):
    page.wait_for_timeout(300)
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def upload(page, path):
    expect(page.get_by_text("Just looking?")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(path)


def save(page):
    page.get_by_role("button", name="Save and open the class").click()
    expect(page.get_by_role("heading", name="This week")).to_be_visible()
    visit(page, "Heatmap")
    expect(page.locator(".textpoint").first).to_be_visible()


def click_cell(page, sign):
    """Clicks the first cell with this sign, off its centre, and returns its number."""
    cell = page.locator(".textpoint text", has_text=sign).first
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    cell.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("95% interval")
    box, number = cell.bounding_box(), cell.text_content().split()[0]
    page.mouse.click(box["x"] - 10, box["y"] + box["height"] / 2)
    return number
