import os
from pathlib import Path

import pytest
from builders import built_once, change_named, demo_records
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright
from printing import program

from kt_core import TRACERS, make_tracer
from kt_core.school import School
from kt_core.simulation.demo import demo_class

settings.register_profile(
    "quick", max_examples=30, deadline=None, derandomize=True, suppress_health_check=HealthCheck
)
settings.load_profile("quick")


def pytest_itemcollected(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    networks = [name for name, model in TRACERS.items() if model.neural]
    neural = any(isinstance(value, str) and value in networks for value in parameters)
    if neural or "chromium" in getattr(item, "fixturenames", ()):
        item.add_marker("slow")


@pytest.fixture(scope="session")
def demo():
    return demo_class()


@pytest.fixture(scope="session")
def demo_tracer(demo):
    return make_tracer().fit(demo)


@pytest.fixture(scope="session")
def shared():
    """Data that may not be passed on, and so lies beside the project where it is to be had."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this project")
    return folder


@pytest.fixture(autouse=True)
def scratch_data_dir(tmp_path, monkeypatch):
    """No test may touch a real teacher's classes."""
    monkeypatch.setenv("MASTERYMAP_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
@built_once
def with_demo():
    return change_named(School(), "Demo", "upload", demo_records, simulated=True)


@pytest.fixture
def chromium():
    return program(os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")


@pytest.fixture
def page(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(90_000)
        yield page
