from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from kt_core import make_tracer
from kt_core.demo import demo_class

settings.register_profile(
    "quick", max_examples=30, deadline=None, derandomize=True, suppress_health_check=HealthCheck
)
settings.load_profile("quick")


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
