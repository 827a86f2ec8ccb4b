"""In real Chromium: what one tab does to another that is already open."""

import pytest
from browsing import downloaded, server, settle, visit
from builders import merged
from playwright.sync_api import expect

from dashboard.store import Store
from kt_core.records.teaching import set_note

FILE = "Name,Quiz /10,Test /10\nTopic,Ratio,Angles\nAnn Quux,4,2\nBo Roy,6,9"


@pytest.fixture
def tabs(page, tmp_path):
    def fill(records):
        records = merged(FILE, records=records).records
        for student in (1, 2):
            records = set_note(records, student, "Overall", "Was unwell", "")
        return records

    Store(tmp_path / "classes").change("7B", "upload", fill)
    with server(tmp_path) as port:
        both = page, page.context.browser.new_page()
        for tab in both:
            tab.goto(f"http://127.0.0.1:{port}/student")
            expect(tab.get_by_text("Your note: Was unwell")).to_be_visible()
            settle(tab)
        yield both


def test_projector_mode_reaches_an_open_tab_and_its_downloads(tabs):
    one, other = tabs
    for hidden in (True, False):
        one.get_by_text("Projector mode", exact=True).click()
        expect(other.get_by_text("Your note: Was unwell")).to_have_count(1 - hidden, timeout=15_000)
        settle(other)
        assert ("Quux" not in other.content()) == hidden

    visit(other, "This week")
    assert b"Was unwell" in downloaded(other, "CSV")
    # This tab no longer hears of the switch, so its buttons stay as they were drawn.
    other.route("**/projector", lambda route: route.abort())
    files = []
    other.on("download", lambda file: files.append(file))
    one.get_by_text("Projector mode", exact=True).click()
    expect(one.get_by_text("hidden in projector mode")).to_be_visible()
    for refused, name in enumerate(("Plan", "Slips", "Excel", "CSV"), start=1):
        other.get_by_test_id("stDownloadButton").get_by_role("button", name=name).click()
        expect(other.get_by_text("Failed to generate file")).to_have_count(refused)
    assert not files

    other.unroute("**/projector")
    expect(other.get_by_role("switch", name="Projector mode")).to_be_checked()
    settle(other)
    table = downloaded(other, "CSV")
    assert b"Comet 1" in table
    assert b"Quux" not in table
    assert b"unwell" not in table
