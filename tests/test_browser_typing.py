"""The mark grid, in Chromium."""

from datetime import date

import numpy as np
import pytest
from browsing import server, settle, type_in_table
from builders import change_named
from playwright.sync_api import expect

from kt_core.school import School
from kt_core.school.assessments import NewQuestion, set_new
from kt_core.school.mark_sheets import MarkSheet, enter_marks
from kt_core.school.registers import read_register, with_register
from kt_core.simulation.demo import FIRST_NAMES

ODD = "<img src=x> **Di**"
POINTS = (3, 10, 1)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typing")
    with server(folder) as port:
        yield School(folder=folder / "classes"), f"http://127.0.0.1:{port}"


@pytest.fixture
def sheet(served, page, request):
    """Opens an unmarked ticket of a new class of four, and gives a way to read what is saved."""
    school, address = served

    def edit(records):
        records = with_register(records, read_register(f"Ann Lee\nBo Roy\nCy Fox\n{ODD}"))
        return set_new(records, "Ticket", [NewQuestion("Ratio", points) for points in POINTS])

    school.mark_opened(class_id := change_named(school, request.node.name[:70], "class", edit))
    page.goto(f"{address}/type_marks")
    expect(cell(page, "Ann Lee", 1)).to_be_focused()
    return lambda: saved(school, "Ticket", class_id)


def saved(school, title, class_id):
    sheet = MarkSheet.of(school.records(class_id), title)
    return [[sheet.cells[person, at] for at in sheet.columns] for person in sheet.names.index]


def cell(page, name, number):
    return page.get_by_role("textbox", name=f"{name}, Q{number}", exact=True)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")


def expect_saved(page):
    expect(page.get_by_text("Saved: typed marks").last).to_be_visible()
    expect(page.get_by_role("button", name="Save marks")).to_be_disabled()


def test_a_pasted_register_and_150_marks_take_151_keys(served, page):
    school, address = served
    page.goto(f"{address}/upload" if school.classes() else address)
    page.get_by_role("button", name="Start a class from its names").click()
    page.get_by_role("textbox", name="Name of the class").fill("7B")
    page.get_by_role("textbox", name="Students, one to a line").fill("\n".join(FIRST_NAMES.split()))
    page.keyboard.press("Tab")
    expect(page.get_by_text("30 students: Amara")).to_be_visible()
    page.get_by_role("button", name="Start the class").click()
    page.get_by_role("combobox", name="Concepts of Q1").fill("Ratio")
    press(page, "Enter Escape")
    page.get_by_role("spinbutton", name="Marks for Q5").fill("4")
    press(page, "Enter")
    settle(page)
    page.get_by_role("button", name="Start typing").click()
    expect(cell(page, "Amara", 1)).to_be_focused()

    marks = np.random.default_rng(0).integers(0, [2, 2, 2, 2, 5], (30, 5)).astype(str)
    page.evaluate("window.keys = 0; addEventListener('keydown', () => window.keys++, true)")
    page.keyboard.type("".join(marks.flat) + "\n")
    expect_saved(page)
    assert page.evaluate("window.keys") == marks.size + 1
    records = school.records(class_id := school.classes()[0].id)
    assert saved(school, records.questions["assessment"].iloc[0], class_id) == marks.tolist()
    assert set(records.answers()["concepts"]) == {"Ratio"}
    assert set(records.answers()["time"].dt.date) == {date.today()}


def test_halves_tens_absence_habits_and_an_impossible_mark(sheet, page):
    press(page, "2 . 5 1 0 1   a   3 Enter 1 Enter Space   7 Tab 9 0 Backspace 1 Enter")
    expect(page.locator(".status")).to_contain_text(f"Not saved. {ODD}, Q1: “7” is not 0 to 3.")
    expect(cell(page, ODD, 1)).to_have_attribute("aria-invalid", "true")
    assert not np.any(np.array(sheet()) != "")
    assert not page.locator("table img").count()
    press(page, "0 Control+Enter")
    expect_saved(page)
    assert sheet() == [["2.5", "10", "1"], ["abs"] * 3, ["3", "1", ""], ["0", "9", "1"]]

    cell(page, "Bo Roy", 1).click()
    press(page, "1 4 0 ArrowUp ArrowUp 2 Delete Control+Enter")
    expect(page.get_by_role("button", name="Save marks")).to_be_disabled()
    assert sheet()[:2] == [["2", "", "1"], ["1", "4", "0"]]

    # The very last mark takes the cursor on to the button.
    page.locator("table input").last.click()
    press(page, "0 Control+Enter")
    expect(page.get_by_role("button", name="Save marks")).to_be_disabled()
    assert sheet()[-1] == ["0", "9", "0"]


def test_a_block_is_pasted_by_position_or_by_name_and_a_question_typed_downward(sheet, page):
    paste(page, "1\n" * 5)
    expect(page.locator(".status")).to_contain_text("Nothing was pasted")
    paste(page, "Q1\tQ2\r\n1\t7,5\r\nAbsent\tAbsent\r\n")
    paste(page, "Surname\tName\tQ1\nFox\tCy\t3\t10\nPoe\tEd\t2\t2\nLEE\tann\t2\t")
    expect(page.locator(".status")).to_contain_text("no one student fits: Poe Ed.")
    page.get_by_role("combobox", name="Direction of typing").select_option("down")
    cell(page, "Ann Lee", 3).click()
    press(page, "1 a 0 1 Enter")
    expect_saved(page)
    assert sheet() == [["2", "7.5", "1"], ["abs"] * 3, ["3", "10", "0"], ["", "", "1"]]


def test_typing_outlasts_another_page_and_another_tabs_save_and_a_clash_is_shown(
    served, sheet, page
):
    school, _ = served
    press(page, "1 5 0")

    def elsewhere(records):
        cells = list(MarkSheet.of(records, "Ticket").cells)
        return enter_marks(records, "Ticket", {cells[0]: "3", cells[3]: "2"}, date(2026, 10, 5))

    page.get_by_role("link", name="Make a starter").click()
    expect(cell(page, "Ann Lee", 1)).not_to_be_attached()
    page.go_back()
    expect(cell(page, "Ann Lee", 2)).to_have_value("5")
    settle(page)
    school.change(school.classes()[0].id, "typed marks", elsewhere)
    page.get_by_role("button", name="Save marks").click()
    expect(page.get_by_text("meanwhile saved 3 for Ann Lee on Q1")).to_be_visible()
    expect(cell(page, "Ann Lee", 1)).to_have_class("clash")
    expect(cell(page, "Ann Lee", 1)).to_have_value("1")
    expect(cell(page, "Bo Roy", 1)).to_have_value("2")
    assert sheet()[:2] == [["3", "", ""], ["2", "", ""]]
    page.get_by_role("button", name="Save marks").click()
    expect_saved(page)
    assert sheet()[:2] == [["1", "5", "0"], ["2", "", ""]]


def test_the_marks_available_are_put_right_without_losing_what_is_typed(sheet, page):
    press(page, "4 2")
    page.get_by_role("button", name="Questions").click()
    settle(page)
    type_in_table(page, 0, 2, "5")
    page.get_by_role("button", name="Save the questions").click()
    expect(cell(page, "Ann Lee", 1)).to_have_attribute("aria-invalid", "false")
    settle(page)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Save marks").click()
    expect_saved(page)
    assert sheet()[0] == ["4", "2", ""]


def test_typing_outlasts_a_reload_and_the_browser_asks_before_it_is_left(sheet, page):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    press(page, "2 7 1")
    page.reload()
    expect(cell(page, "Ann Lee", 2)).to_have_value("7")
    assert asked == ["beforeunload"]
    assert sheet()[0] == ["", "", ""]
    page.get_by_role("button", name="Save marks").click()
    expect_saved(page)
    assert sheet()[0] == ["2", "7", "1"]
    assert "unsaved marks" not in page.evaluate("Object.keys(sessionStorage).join()")
    page.reload()
    assert asked == ["beforeunload"]
