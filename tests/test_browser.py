"""The main journeys, in a real server and a real Chromium."""

import subprocess
import sys
import zipfile
from pathlib import Path

from browsing import click_cell, downloaded, save, server, settle, upload, visit
from builders import SAMPLES
from playwright.sync_api import expect

from benchmarks.serving import status
from kt_core.gradebooks.export import to_csv


def test_from_a_file_to_the_reason_for_a_weak_cell(page, demo, tmp_path):
    (tmp_path / "7B.csv").write_text(to_csv(demo), encoding="utf-8")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with server(tmp_path) as port:
        page.goto(f"http://127.0.0.1:{port}")
        upload(page, tmp_path / "7B.csv")
        save(page)
        number = click_cell(page, "▽")
        expect(page.get_by_role("heading", name=f"last checked, at {number}%")).to_be_visible()
        expect(page.get_by_text(f"Carys M. is at {number}% on Decimals")).to_be_visible()
        expect(page.get_by_text("where classmates typically got").first).to_be_visible()
        expect(page.get_by_text("Can I trust this?")).to_be_visible()
        expect(page.locator(".js-plotly-plot")).to_have_count(2)
        page.get_by_role("tab", name="What would change it").click()
        expect(page.get_by_text("It would be secure after")).to_be_visible()
        page.get_by_role("spinbutton", name="more right answers").fill("50")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="It would be ✓ secure")).to_be_visible()

        visit(page, "Topic")
        page.get_by_text("Why some are weak").click()
        expect(page.get_by_text("Each dot is a student")).to_be_visible()
        settle(page)
        page.locator(".st-key-beeswarm .scatterlayer .point").first.hover(force=True)
        expect(page.locator(".hovertext")).to_contain_text("points")
        name = page.locator(".hovertext").text_content().split(":")[0]
        page.mouse.down()
        page.mouse.up()
        expect(page.get_by_role("combobox", name="Student")).to_have_value(name)

        visit(page, "Topic")
        expect(page.get_by_role("heading", name="How the class has moved")).to_be_visible()
        expect(page.get_by_role("combobox", name="Concept")).to_have_value("Decimals")
        visit(page, "Heatmap")
        expect(page.get_by_role("heading", name="Who has mastered what")).to_be_visible()
        page.reload()
        expect(page.locator(".textpoint")).to_have_count(31 * 12)
    local = (f"http://127.0.0.1:{port}", "data:", "blob:")
    assert [url for url in requested if not url.startswith(local)] == []


def test_two_weeks_with_a_restart_between(page, tmp_path):
    week_2 = (SAMPLES / "canvas_gradebook.csv").read_text("utf-8").splitlines()
    marks = ["Ratio test (88399)", "20.00", *(f"{mark}.00" for mark in range(11, 19))]
    longer = "\n".join(f"{row},{mark}" for row, mark in zip(week_2, marks, strict=True))
    (tmp_path / "longer.csv").write_text(longer, encoding="utf-8")
    with server(tmp_path) as port:
        page.goto(f"http://127.0.0.1:{port}")
        upload(page, SAMPLES / "canvas_gradebook.csv")
        expect(
            page.get_by_text("Read as: Canvas gradebook. 32 marks for 7 students")
        ).to_be_visible()
        save(page)
        page.get_by_role("link", name="Tag the questions").click()
        page.get_by_role("button", name="Save tags").click()
        expect(page.get_by_text("4 of 5 questions tagged")).to_be_visible()

    with server(tmp_path) as port:
        page.goto(f"http://127.0.0.1:{port}/heatmap")
        expect(page.locator(".xtick text")).to_have_text(
            ["Overall", "Fractions", "Decimals", "Ratio"]
        )
        visit(page, "Add marks")
        upload(page, tmp_path / "longer.csv")
        expect(
            page.get_by_text("7 new marks, 1 new question. Already saved: 32 marks.")
        ).to_be_visible()
        save(page)
        expect(page.get_by_text("7 students, 39 marks")).to_be_visible()

        visit(page, "Classes")
        assert downloaded(page, "Back up this class").startswith(b"SQLite format 3")


def test_what_users_type_stays_text(page, tmp_path):
    name, concept = "![x](/pixel.png) **b** -> :red[r]", "<a href='/pixel'>%{y}</a>"
    (tmp_path / "odd.csv").write_text(f"Name,{name} /9\nTopic,{concept}\n{name},0\nBo,1", "utf-8")
    (tmp_path / "bad.csv").write_text(f"Name,{name} /9\nBo,www.1.example", "utf-8")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with server(tmp_path) as port:
        page.goto(f"http://127.0.0.1:{port}")
        upload(page, tmp_path / "bad.csv")
        expect(message := page.get_by_test_id("stAlert")).to_contain_text("**b**")
        assert name in message.text_content().replace("\u2060", "")
        expect(message.locator("a, img, strong")).to_have_count(0)
        page.reload()
        upload(page, tmp_path / "odd.csv")
        save(page)
        expect(page.locator(".xtick text").last).to_contain_text("<a")
        click_cell(page, "▼")
        expect(page.get_by_text(f"{name}: Bo got 1 of 9 marks")).to_be_visible()
        expect(page.get_by_text("Can I trust this?")).to_be_visible()
        expect(page.locator(".js-plotly-plot a")).to_have_count(0)
    assert not [url for url in requested if "pixel" in url]


def test_a_wheel_has_its_pages_and_settings_and_answers_only_to_local_names(page, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    (tmp_path / "elsewhere").mkdir()
    with server(tmp_path / "elsewhere", PYTHONPATH=str(tmp_path / "installed")) as port:
        assert status(port, "/_stcore/health", host="localhost") == 200
        for path in ("/", "/media/any.csv", "/_stcore/stream"):
            assert status(port, path, host="rebound.example") == 400
        page.goto(f"http://127.0.0.1:{port}/student")
        expect(page.get_by_text("No class is open yet")).to_be_visible()
        expect(page.locator("html")).to_have_css("font-size", "15px")
    assert (tmp_path / "elsewhere" / "classes" / "classes.sqlite").exists()
