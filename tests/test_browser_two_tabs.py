"""In real Chromium: what one tab does to another that is already open."""

import pytest
from browsing import downloaded, server, settle, type_in_table, visit
from builders import change_named, merged
from playwright.sync_api import expect

from kt_core.school import School
from kt_core.school.teaching import set_note

FILE = "Name,Quiz /10,Test /10\nTopic,Ratio,Angles\nAnn Quux,4,2\nBo Roy,6,9"


@pytest.fixture
def tabs(page, tmp_path):
    def fill(records):
        records = merged(FILE, records=records).records
        for student in (1, 2):
            records = set_note(records, student, "Overall", "Was unwell", "")
        return records

    change_named(School(folder=tmp_path / "classes"), "7B", "upload", fill)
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


def test_an_erasure_reaches_an_open_tab(tabs):
    one, other = tabs
    visit(one, "Students")
    one.get_by_role("tab", name="Export or erase").click()
    one.get_by_text("I want to erase this student").click()
    expect(one.get_by_text("Ann Quux will be erased")).to_be_visible()
    assert "Quux" in other.content()
    one.get_by_role("button", name="Erase the student").click()
    expect(other.get_by_text("Bo Roy is at")).to_be_visible()
    settle(other)
    assert "Quux" not in other.content()
    expect(other.get_by_role("combobox", name="Student")).to_have_value("Bo Roy")


def test_what_is_typed_outlasts_another_tabs_save(tabs, tmp_path):
    one, other = tabs

    def saved():
        return School(folder=tmp_path / "classes").records(1)

    def press(tab, button, answer):
        tab.get_by_role("button", name=button).click()
        expect(tab.get_by_text(answer).first).to_be_visible()
        settle(tab)

    def save_note_in_other(text):
        if not (box := other.get_by_role("textbox", name="Note")).is_visible():
            other.get_by_text("Add a note").click()
        box.fill(text)
        press(other, "Save the note", f"Your note: {text}")

    one.get_by_text("Add a note").click()
    one.get_by_role("textbox", name="Note").fill("Mine")
    save_note_in_other("Theirs")
    press(one, "Save the note", "meanwhile saved the note “Theirs”")
    expect(one.get_by_role("textbox", name="Note")).to_have_value("Mine")
    press(one, "Save the note", "Your note: Mine")

    visit(one, "Tags")
    settle(one)
    type_in_table(one, 1, 2, "Shape")
    other.reload()
    save_note_in_other("Later")
    press(one, "Save tags", "Saved: change of tags")
    assert saved().questions["concepts"].tolist() == ["Ratio", "Shape"]

    visit(one, "Records")
    one.get_by_role("spinbutton", name="Should be").fill("12")
    press(one, "Correct the mark", "between 0 and the marks available")
    one.get_by_role("spinbutton", name="Should be").fill("7")
    save_note_in_other("Again")
    press(one, "Correct the mark", "Saved: correction")
    assert saved().marks["score"][2] == 0.7

    one.get_by_role("tab", name="dates and order").click()
    type_in_table(one, 0, 1, "3")
    type_in_table(one, 0, 2, "2026-10-05")
    save_note_in_other("And again")
    press(one, "Save dates, order", "Saved: change of dates")
    assert saved().own_sittings["position"].tolist() == [2, 1]
    assert str(saved().own_sittings["day"][1].date()) == "2026-10-05"
